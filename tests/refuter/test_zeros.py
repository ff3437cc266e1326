import math
from fractions import Fraction

import pytest

from derive import Integral
from derive.evaluation.balls import precision
from derive.language.functions import Max, cos, erf, erfc, exp, gamma, log, sin, sqrt, tanh
from derive.language.symbols import real
from derive.language.terms import half, number, pi
from derive.refuter.budget import BITS, Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.zeros import is_zero

x, third = real("x"), number(Fraction(1, 3))
unseen = exp(-1000)  # far below the radius of the balls


def vanishes(term):
    with precision(BITS):
        return is_zero(term, Evaluator({}, Budget(math.inf, 10000)))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sqrt(2) * sqrt(3), sqrt(6)),
        (1 / (sqrt(2) - 1), sqrt(2) + 1),
        (sqrt(1 + pi) ** 2, 1 + pi),
        (sqrt((1 - pi) ** 2), pi - 1),
        (log(12 * pi), 2 * log(2) + log(3) + log(pi)),
        (log(1 + exp(2)), 2 + log(1 + exp(-2))),
        (exp(-1) * log(exp(-1)), -1 / exp(1)),
        (exp(log(3) / 2 + 1), exp(1) * sqrt(3)),
        (tanh(1), 2 / (1 + exp(-2)) - 1),
        (sin(1) ** 2 + cos(1) ** 2, 1),
        (sin(1 + pi), -sin(1)),
        (cos(3 * pi / 2), 0),
        (gamma(-3 * half), 4 * sqrt(pi) / 3),
        (gamma(2 + third), 4 * gamma(third) / 9),
        (erf(sqrt(8)) + erfc(2 * sqrt(2)), 1),
        (Max(pi, 3) + abs(1 - pi), 2 * pi - 1),
        (Integral(x**2 * exp(-(x**2) / 2), x), sqrt(2 * pi)),
    ],
    ids=str,
)
def test_equal_numbers_cancel_and_close_ones_do_not(left, right):
    assert vanishes(left - right)
    assert not vanishes(left - right + unseen)
    assert not vanishes(left * (1 + unseen) + unseen - right)


def test_signs_and_domains_are_not_lost():
    assert not vanishes(1 + unseen * (sqrt((1 - pi) ** 2) - (1 - pi)) - 1)
    assert not vanishes(1 + unseen * (sin(1) + sin(1 + 2 * pi)) - 1)
    assert not vanishes(log(-pi) - log(-pi))
