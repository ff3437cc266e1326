"""Whatever can be emitted also runs on mpmath's numbers."""

import pytest

from derive import Eq, Min, Piecewise, Product, exp, indexed, integer, log, pi, real
from derive.language import functions
from derive.language.operators import OPERATORS
from derive.language.terms import call, euler_gamma

x, y, j, K, v = real("x"), real("y"), integer("j"), integer("K"), indexed("v")
TERMS = [
    *(call(op, y if op == "acosh" else x) for op, one in OPERATORS.items() if one.arity == 1),
    functions.sqrt(x) + functions.digamma(x),
    functions.polygamma(2, x),
    functions.binomial(y, x),
    functions.beta_function(x, y),
    abs(x - y) * pi * euler_gamma * exp(1) + Min(x, y, 1),
    Piecewise((log(x - y) / (y - 2), (x > y) | Eq(x, 1)), (x / 3, (x > 0) & ~(y > 3))),
    Product(v[j] * x + j / K, (j, 1, K)),
]


@pytest.mark.parametrize("term", TERMS, ids=str)
def test_to_fifty_digits(checks_of, term):
    (check,) = checks_of(term, term, {x: 0.3, y: 2, v: [0.1, 7]})
    assert (check.failure, check.digits) == ("", 50)
