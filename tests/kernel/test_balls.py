from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx

from derive.evaluation.balls import enclose, precision, sign_of
from derive.language import functions as fn
from derive.language.logic import Eq
from derive.language.symbols import real
from derive.language.terms import call, half, oo, pi
from derive.language.terms import number as n

third = n(Fraction(1, 3))
blurred_zero = fn.sqrt(2) ** 2 - 2


@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("gamma", [-2.5]),
        ("polygamma", [0, -0.5]),
        ("polygamma", [2, 1.5]),
        ("binomial", [2.5, 1.25]),
        ("binomial", [-2.5, 3]),
        ("binomial", [4000, 2000]),
    ],
)
def test_functions_agree_with_mpmath(op, args):
    with mpmath.workdps(80), precision(300):
        expected = arb(str(getattr(mpmath, op)(*args)))
        assert abs(enclose(call(op, *args), 200) / expected - 1) < 1e-50


@pytest.mark.parametrize(
    "term",
    [
        third * 3 - 1,
        n(0) ** 0 - 1,
        n(0) ** pi,
        n(-2) ** 3 + 8,
        n(Fraction(8, 27)) ** third - 2 * third,
        fn.log(1),
        fn.sign(0),
        fn.floor(-third) + fn.ceiling(pi) - 3,
        fn.binomial(-3, 2) - 6,
        fn.binomial(3, -1),
        fn.binomial(3, 5),
        fn.factorial(30) / fn.factorial(29) - 30,
        fn.Min(third, pi) + fn.Max(-third, -pi),
        fn.Piecewise((1 / n(0), n(1) < 0), (0, True)),
        fn.Piecewise((1, (n(-1) > 0) & (fn.log(-1) > 0)), (0, True)),
        call("group", call("radicand", 0)),
    ],
)
def test_exact_zeros(term):
    assert sign_of(term) == 0
    assert sign_of(term + n(10) ** -40) == 1


@pytest.mark.parametrize(
    "term",
    [
        0 * (1 / n(0)),
        fn.log(-1) ** 0,
        fn.sign(fn.log(0)),
        n(-8) ** third,
        n(0) ** -half,
        n(-2) ** (2 + blurred_zero),
        fn.gamma(-2),
        fn.digamma(0),
        fn.loggamma(-1.5),
        fn.beta_function(-half, 2),
        fn.asin(2),
        fn.atanh(1),
        fn.tan(pi / 2),
        1 / blurred_zero,
        fn.sqrt(blurred_zero),
        fn.Piecewise((1, n(1) < 0)),
        fn.Piecewise((1, Eq(blurred_zero, 0)), (2, True)),
        fn.provided(1, n(1) < 0),
        fn.atan(oo),
        real("x"),
        n(10) ** n(10) ** n(10) ** n(10) ** 10,
    ],
)
def test_no_enclosure_without_certain_definedness(term):
    assert not enclose(term, 128).is_finite()
    assert sign_of(term) is None


def test_precision_rises_until_the_sign_shows():
    assert sign_of(fn.exp(pi * fn.sqrt(163)) - 640320**3 - 744) == -1
    assert sign_of(fn.log(1 + fn.exp(1000)) - 1000) == 1
    assert sign_of(blurred_zero) is None


def test_huge_numbers_stay_balls():
    assert sign_of(n(10) ** n(10) ** 10 - fn.factorial(10**8)) == 1


def test_threads_keep_their_own_precision():
    before, wanted = ctx.prec, [64, 2000] * 20
    with ThreadPoolExecutor(4) as pool:
        balls = list(pool.map(lambda bits: enclose(fn.exp(pi), bits), wanted))
    assert all(abs(b.rel_accuracy_bits() - bits) < 9 for b, bits in zip(balls, wanted, strict=True))
    assert ctx.prec == before
