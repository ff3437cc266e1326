"""A real formula continued to complex balls, as Arb's quadrature needs it.

A step gives None unless it is certain that the real formula is defined on the real points of the
ball and, where Arb asks for it, that the continuation is holomorphic on the whole ball.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import acb

from derive.evaluation.balls import OPERATIONS, Undecided, satisfies
from derive.language.functions import gamma
from derive.language.terms import Term
from derive.refuter.differentiation import gamma_quotient
from derive.refuter.values import Values

_NOT_FINITE = acb(1) / 0  # its radius is infinite too, which is what makes Arb bisect
_EITHER = "either"  # a condition that is defined, but may be true at some points and not at others


def _guarded(method: str, is_safe: Callable[[Any], bool]) -> Callable[[Any], Any]:
    return lambda z: getattr(z, method)() if is_safe(z) else None


def _power(z: Any, exponent: Any) -> Any:
    whole = exponent.is_exact() and exponent.real.is_integer() and exponent.imag.is_zero()
    return z**exponent if whole or z.real > 0 else None


_MEROMORPHIC = ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc", "gamma")
_SMOOTH: dict[str, Callable[..., Any]] = {
    **{op: getattr(acb, op) for op in _MEROMORPHIC},
    **{op: _guarded(op, lambda z: abs(z.real) < 1) for op in ("asin", "acos", "atanh")},
    **{op: _guarded(op, lambda z: abs(z.imag) < 1 or z.real != 0) for op in ("atan", "asinh")},
    "acosh": _guarded("acosh", lambda z: z.real > 1),
    "log": _guarded("log", lambda z: z.real > 0),
    "loggamma": _guarded("lgamma", lambda z: z.real > 0),
    "polygamma": lambda n, z: z.polygamma(n) if z.real > 0 and n.is_exact() else None,
    "add": lambda *args: reduce(operator.add, args),
    "mul": lambda *args: reduce(operator.mul, args),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": _power,
    "group": operator.pos,
    "radicand": operator.pos,
}


def _winner(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    return lambda *args: next(
        (a for a in args if all(b is a or beats(a.real, b.real) for b in args)), None
    )


def _step(rounded: Any) -> Any:
    return acb(rounded) if rounded.is_exact() else None


# Each gives the one smooth branch that is in force on the ball, if there is one.
_KINKED: dict[str, Callable[..., Any]] = {
    "abs": lambda z: z if z.real > 0 else -z if z.real < 0 else None,
    "sign": lambda z: _step(z.real.sgn()),
    "floor": lambda z: _step(z.real.floor()),
    "ceiling": lambda z: _step(z.real.ceil()),
    "min": _winner(operator.lt),
    "max": _winner(operator.gt),
}
_REWRITES: dict[str, Callable[[Term], Term]] = {
    "factorial": lambda term: gamma(term.args[0] + 1),
    "binomial": gamma_quotient,
    "beta": gamma_quotient,
    "implies": lambda term: ~term.args[0] | term.args[1],
    "provided": lambda term: Term("piecewise", term.args),
}


def _relation(sign: str, args: list[Any]) -> Any:
    try:
        return satisfies((args[0] - args[1]).real, sign)
    except Undecided:
        return _EITHER


def _connective(decisive: bool, args: list[Any]) -> Any:
    result: Any = not decisive
    for truth in args:
        if truth is None or truth is decisive:
            return truth
        result = _EITHER if truth is _EITHER else result
    return result


def _piecewise(args: list[Any], holomorphic: bool) -> Any:
    possible = []
    for branch, truth in zip(args[::2], args[1::2], strict=True):
        if truth is False:
            continue
        if truth is None or branch is None or (truth is _EITHER and holomorphic):
            return None
        possible.append(branch)
        if truth is True:
            return reduce(acb.union, possible)
    return None


def _apply(term: Term, args: list[Any], holomorphic: bool) -> Any:
    op = term.op
    if op == "piecewise":
        return _piecewise(args, holomorphic)
    if op in ("and", "or"):
        return _connective(op == "or", args)
    for arg in args:
        if arg is None:
            return None
    if op in _SMOOTH:
        result = _SMOOTH[op](*args)
        return result if result is not None and result.is_finite() else None
    if op in _KINKED:
        branch = _KINKED[op](*args)
        if branch is None and not holomorphic:
            return acb(OPERATIONS[op](*(z.real for z in args)))
        return branch
    if op == "not":
        return args[0] if args[0] is _EITHER else not args[0]
    return _relation(term.data, args)


class Integrand:
    """A flattened term as the function (z, holomorphic) that `acb.integral` calls."""

    def __init__(self, body: Term, x: Term, value: Values) -> None:
        self._x, self._value = x, value
        self._slots: list[Any] = [None]
        self._places = {x: 0}
        self._program: list[tuple[int, Term, list[int]]] = []
        self._result = self._place(body)

    def _place(self, term: Term) -> int:
        if term not in self._places:
            if self._x not in term.free:
                found = self._value.or_none(term)
                self._slots.append(found if isinstance(found, bool | None) else acb(found))
            elif term.op in _REWRITES:
                return self._place(_REWRITES[term.op](term))
            elif term.op in {*_SMOOTH, *_KINKED, "piecewise", "and", "or", "not", "relation"}:
                places = [self._place(arg) for arg in term.args]
                self._program.append((len(self._slots), term, places))
                self._slots.append(None)
            else:
                raise Undecided
            self._places[term] = len(self._slots) - 1
        return self._places[term]

    def __call__(self, z: Any, holomorphic: bool) -> Any:
        slots = self._slots
        slots[0] = z
        try:  # an exception must not cross Arb's C code
            self._value.budget.spend(1 + len(self._program) // 16)
            for place, term, places in self._program:
                slots[place] = _apply(term, [slots[i] for i in places], holomorphic)
        except Undecided:
            return _NOT_FINITE
        return _NOT_FINITE if slots[self._result] is None else slots[self._result]
