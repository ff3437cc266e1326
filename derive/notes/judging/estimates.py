"""Floats at a counterexample, to discard mends without asking the prover."""

import math
from collections.abc import Callable, Mapping

from derive.language.terms import Term
from derive.results import Witness

_FUNCTIONS: dict[str, Callable[..., float]] = {
    "add": lambda *parts: math.fsum(parts),
    "mul": lambda *parts: math.prod(parts),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": math.pow,
    "abs": abs,
    **{name: getattr(math, name) for name in ("exp", "log", "tanh", "sin", "cos", "gamma")},
}


def _value(term: Term, point: Mapping[Term, Term]) -> float:
    if term.op in ("number", "decimal"):
        return float(term.data)
    if term.op == "constant" and term.data == "pi":
        return math.pi
    if term in point:
        return _value(point[term], {})
    return _FUNCTIONS[term.op](*(_value(arg, point) for arg in term.args))


def is_zero(side: Term) -> bool:
    try:
        return _value(side, {}) == 0
    except (KeyError, ValueError, ArithmeticError):
        return False


def as_float(value: str) -> float:
    """A side's value as a counterexample shows it. Raises `ValueError` if it is no number."""
    above, _, below = value.partition("/")
    return float(above) / float(below or 1)


def may_meet(side: Term, witness: Witness | None, is_left: bool) -> bool:
    """False only if `side` is elementary and plainly differs there from the other side."""
    if witness is None:
        return True
    try:
        wanted = as_float(witness.rhs if is_left else witness.lhs)
        found = _value(side, dict(witness.point))
    except (KeyError, ValueError, ArithmeticError):
        return True
    return math.isclose(found, wanted, rel_tol=1e-3, abs_tol=1e-9)
