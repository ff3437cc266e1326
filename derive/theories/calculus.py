"""Calculus of a function that is known only through hypotheses."""

from derive.language.abstract import Function
from derive.language.calculus import Derivative, Integral
from derive.language.logic import Eq, ForAll, Implies, finite
from derive.language.symbols import real
from derive.theories.statements import state

a, b, s = map(real, "abs")
g = Function("g")
slope = Derivative(g(s), s)

INTEGRAL_OF_A_SLOPE = state(
    "Integral of a derivative",
    Eq(Integral(slope, (s, a, b)), g(b) - g(a)),
    given=[
        a <= b,
        ForAll(Implies((a <= s) & (s <= b), finite(slope)), s),
        finite(Integral(slope, (s, a, b))),
    ],
)
