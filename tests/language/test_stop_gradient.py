"""stop_gradient(u) equals u, but nothing may carry that equation under a derivative."""

import pytest

from derive import (
    Derivative,
    E,
    Eq,
    Family,
    ForAll,
    Function,
    Grad,
    Hessian,
    InputError,
    Integral,
    Jacobian,
    Normal,
    Sum,
    define,
    diag,
    exp,
    identity,
    indexed,
    integer,
    log,
    matrix,
    oo,
    positive,
    prove,
    real,
    squared_norm,
    trace,
    vector,
    zeros,
)
from derive import stop_gradient as sg
from tests.claims import assert_not_accepted, assert_proved, assert_refuted

x, y, z, p = real("x"), real("y"), real("z"), positive("p")
j, k, n = integer("j"), integer("k"), integer("n")
u, v, w, A = indexed("u"), vector("v", n), vector("w", n), matrix("A", n, n)
f = Function("f")
squares = Sum(u[j] ** 2 * sg(u[j]), (j, 1, n))
slope = define("slope", [y], y * Derivative(squares, u[k]))
IN_RANGE = [k >= 1, k <= n]


def d(term):
    return Derivative(term, x)


# A term, its value, what it would be without the stop_gradient, and the assumptions.
CASES = {
    "slope": (d(sg(x)), 0, 1, []),
    "product": (d(x * sg(x)), x, 2 * x, []),
    "straight through": (d(x + sg(x**2 - x)), 1, 2 * x, []),
    "zero in value": (d(x - sg(x)), 1, 0, []),
    "ratio": (Derivative(p / sg(p), p), Derivative(log(p), p), 0, []),
    "second": (d(d(x**2 * sg(x))), 2 * x, 6 * x, []),
    "at a point": (Derivative(x * sg(x), x, at=x + y), x + y, 2 * (x + y), []),
    "through the point": (d(Derivative(y * sg(y), y, at=x)), 0, 2, []),
    "of a derivative": (d(x * sg(d(x**2))), 2 * x, 4 * x, []),
    "nested": (d(sg(x * sg(x)) + x), 1, 2 * x + 1, []),
    "capture": (Derivative(Integral(x * sg(x * y), (y, 0, 1)), x, at=y), y / 2, y, []),
    "shadowed": (d(x * Integral(sg(x), (x, 0, 2)) + sg(x)), 2, 3, []),
    "defined": (d(define("g", [y], y * sg(y))(x**2)), 2 * x**3, 4 * x**3, []),
    "in a law": (d(E(Normal(z, sg(x), sd=1), x * z)), x, 2 * x, []),
    "equal by assumption": (d(y * x * sg(x)), x**2, 2 * x**2, [Eq(y, sg(x))]),
    "member": (Derivative(squares, u[k]), 2 * u[k] ** 2, 3 * u[k] ** 2, IN_RANGE),
    "member twice": (Derivative(slope(1), u[k]), 2 * u[k], 6 * u[k], IN_RANGE),
    "vector": (Grad(squared_norm(v - sg(v + w)), v), -2 * w, zeros(n), []),
    "Jacobian": (Jacobian(v * sg(v), v), diag(v), 2 * diag(v), []),
    "Hessian": (Hessian(v.T @ sg(v), v), zeros(n, n), 2 * identity(n), []),
    "matrix": (Grad(trace(sg(A).T @ A), A), A, 2 * A, []),
}


@pytest.mark.parametrize("name", CASES)
def test_a_derivative_takes_it_for_a_constant(name):
    term, value, unstopped, given = CASES[name]
    assert_proved(term, "=", value, given)
    assert_refuted(term, "=", unstopped, given)


def test_it_has_the_value_and_the_domain_of_its_argument():
    assert_proved(sg(x) * exp(sg(y)), "=", x * exp(y))
    assert_proved(d(x * sg(f(x))), "=", f(x))  # f need not be smooth
    assert_not_accepted(d(sg(x)), "=", 1, [ForAll(Eq(sg(y), y), y)])
    assert_not_accepted(d(sg(log(-(x**2)))), "=", 0)


def test_no_abstract_function_or_family_can_hide_one():
    with pytest.raises(InputError, match="lose the stop_gradient"):
        prove(d(f(x)), "=", 1, given=[ForAll(Eq(f(y), sg(y)), y)])
    with pytest.raises(InputError, match="cannot hold stop_gradient"):
        Family("Held", z, [p], sg(p) * exp(-p * z), support=(0, oo))(z, p)
