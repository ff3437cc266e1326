"""The normal form has the value of the term, wherever the term has one."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive import Max, Min, exp, log, real, sqrt
from derive.errors import TooLargeError
from derive.evaluation.balls import enclose
from derive.kernel.algebra.factors import canonical, factored, is_zero
from derive.kernel.algebra.poly import from_powers, read, to_term
from derive.kernel.proofs import RejectedError
from derive.language.binding import substitute
from derive.language.terms import number
from derive.prover import scope_of

x, y = real("x"), real("y")
EXPONENTS = [number(Fraction(n)) for n in ("2", "3", "-1", "-2", "1/2", "-1/2", "3/2", "2/3")]
UNARY = [exp, log, sqrt, abs, lambda t: -t]
BINARY = [lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b, Min, Max]


def larger(terms):
    return (
        st.builds(lambda f, t: f(t), st.sampled_from(UNARY), terms)
        | st.builds(lambda f, a, b: f(a, b), st.sampled_from(BINARY), terms, terms)
        | st.builds(pow, terms, st.sampled_from([*EXPONENTS, x, y + 1]))
    )


TERMS = st.recursive(st.sampled_from([x, y, *map(number, (1, 2, -3, 6))]), larger, max_leaves=7)
VALUES = [number(Fraction(n)) for n in ("0", "1", "-1", "-2", "1/3", "-5/2")]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TERMS)
def test_it_keeps_the_value_and_gaps_cover_every_undefined_point(term):
    scope = scope_of()
    try:
        normal, gaps = to_term(scope.value(term)), scope.gaps(term)
    except (RejectedError, TooLargeError):
        return
    for point in ({x: a, y: b} for a in VALUES for b in VALUES[::2]):
        written, computed = (enclose(substitute(t, point), 200) for t in (term, normal))
        if written.is_finite() and computed.is_finite():
            assert written.overlaps(computed)
        elif not gaps and "exp" not in str(term):
            assert written.is_finite() == computed.is_finite()


@pytest.mark.parametrize(
    "term",
    [
        (x + 10**30) * (x + 10**31),
        (x**2 - y**2) / (3 * x + 6),
        1 - exp(-2 * x),
        (sqrt(2) * x - 1) ** 2,
        4 / x - y / 6,
    ],
)
def test_factors_multiply_back(term):
    poly = scope_of().value(term)
    coefficient, powers = factored(poly)
    assert is_zero(from_powers(dict(powers)) * coefficient - poly)
    assert not is_zero(from_powers(dict(powers)) * -coefficient - poly)


def test_reading_undoes_writing():
    poly = scope_of([x > 0]).value(sqrt(x + 1) / (x + y) - exp(-x / 2) * abs(y) + log(6 * x))
    assert read(to_term(poly)) == poly


def test_equal_fractions_have_one_canonical_form():
    value = scope_of().value
    assert canonical(value(1 / x - 1 / (x + 1))) == canonical(value(1 / (x**2 + x)))
    assert canonical(value(1 / x + 1 / (x + 1))) != canonical(value(1 / (x**2 + x)))


@pytest.mark.parametrize("term", [number(10) ** 10**10, (x + y + 1) ** 5000])
def test_huge_work_is_refused(term):
    with pytest.raises(TooLargeError):
        scope_of().value(term)
