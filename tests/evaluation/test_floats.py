import numpy as np
import pytest

from derive import Eq, Piecewise, Sum, integer, log, real
from derive.documents.verdicts.estimates import Point
from derive.evaluation.floats import Floats
from derive.language.matrices import matrix
from derive.language.terms import ZERO, Term, number

x, n = real("x"), integer("n")


def test_each_point_takes_its_own_case():
    floats = Floats({x: np.array([-2.0, 1.0])}, 2)
    with np.errstate(all="ignore"):
        assert floats(Piecewise((log(x), x > 0), (x**2, True))).tolist() == [4, 0]


def test_a_number_beyond_the_floats_keeps_its_sign():
    assert Floats({}, 1)(number(-(10**400)))[0] == -np.inf


def test_a_sum_is_refused():
    with pytest.raises(LookupError):
        Floats({x: np.ones(1), n: np.ones(1)}, 1)(Sum(x, (n, 1, 3)))


def test_an_estimate_meets_equations_with_a_matrix_that_is_zero():
    A, B = matrix("A", n, n), matrix("B", n, n)
    point = Point(0, [Term("relation", (A - B, ZERO), "="), Eq(x + x**2, 1)])
    assert point.of(A - B).shape[0] > 1


def test_an_estimate_gives_no_value_to_a_sum_whose_term_has_no_case():
    assert Point(0).of(Sum(Piecewise((x, n > 5)), (n, 1, 3))) is None
