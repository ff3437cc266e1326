"""What SymPy's objects declare is either carried over or refused; it is never dropped."""

import pytest
import sympy

from derive import InputError
from derive.language.claims import Claim
from tests.claims import assert_not_accepted, assert_proved

x, n = sympy.Symbol("x", real=True), sympy.Symbol("n", integer=True, positive=True)


@pytest.mark.parametrize(
    ("declaration", "relation"),
    [({"negative": False}, ">="), ({"extended_positive": True}, ">"), ({"positive": False}, "<=")],
)
def test_a_declared_sign(declaration, relation):
    assert_proved(sympy.Symbol("u", **declaration), relation, 0)
    assert_not_accepted(sympy.Symbol("u"), relation, 0)


def test_a_free_index_keeps_its_range():
    i = sympy.Idx("i", (1, n))
    assert_proved(i, "<=", n)
    assert_not_accepted(i, "<", n)


def test_a_bound_index_takes_the_range_of_its_sum():
    i, v = sympy.Idx("i", (1, 2)), sympy.IndexedBase("v", real=True)
    assert_proved(sympy.Sum(v[i], (i, 1, 2)), "=", v[1] + v[2])


def test_an_undefined_function_can_be_a_whole_side():
    assert_proved(sympy.Function("f")(x), "=", sympy.Function("f")(x))


@pytest.mark.parametrize(
    ("lhs", "rhs", "complaint"),
    [
        (sympy.Function("f", positive=True)(x), 0, "give a hypothesis"),
        (sympy.Idx("i", (1, 2)), sympy.Idx("i", (5, 6)), "two symbols are named i"),
        (x, sympy.Symbol("x", positive=True), "two symbols are named x"),
        (sympy.Symbol("r", rational=True), 0, "rational"),
        (sympy.Symbol("w", complex=True), 0, "over the reals"),
        (sympy.Symbol("w", finite=False), 0, "real"),
    ],
)
def test_what_cannot_be_carried_over_is_named(lhs, rhs, complaint):
    with pytest.raises(InputError, match=complaint):
        Claim.of(lhs, "=", rhs)


def test_a_negative_index_counts_from_the_end():
    a = sympy.MatrixSymbol("A", 3, 3)
    assert_proved(a[-1, 0], "=", a[2, 0])
    assert_not_accepted(a[-1, 0], "=", a[1, 0])


def test_a_diagonal_goes_by_its_class():
    v, row, a = (sympy.MatrixSymbol(*one) for one in (("v", 2, 1), ("w", 1, 2), ("A", 2, 2)))
    assert_proved(sympy.Trace(sympy.DiagMatrix(v)), "=", v[0, 0] + v[1, 0])
    assert_proved(sympy.Trace(sympy.DiagMatrix(row)), "=", row[0, 0] + row[0, 1])
    assert_proved(sympy.DiagonalOf(a).T * v, "=", a[0, 0] * v[0, 0] + a[1, 1] * v[1, 0])
    with pytest.raises(InputError, match="DiagonalOf a square"):
        Claim.of(sympy.Trace(sympy.DiagonalOf(v)), "=", 0, [])


def test_what_would_change_its_meaning_on_the_way_is_refused():
    y, k = sympy.Symbol("y", real=True), sympy.Symbol("k", integer=True)
    for node in (sympy.KroneckerDelta(n, k, (0, 2)), sympy.Subs(x - y, (x, y), (y, x))):
        with pytest.raises(InputError):
            Claim.of(node, "=", 0, [])
