"""Rigorous values of closed terms: exact rationals while they stay small, and Arb's balls beyond.

A result holds for every choice of points in the argument balls. So does `Undefined`.
"""

import math
import operator
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, reduce
from typing import Any, TypeAlias

from flint import acb, arb, ctx, fmpq, fmpz

from derive.language.binding import instantiate
from derive.language.functions import cases_of
from derive.language.logic import ALLOWED_SIGNS
from derive.language.operators import OPERATORS, Interval, spellings
from derive.language.terms import Term, number

Number: TypeAlias = Any  # an fmpq, or a finite arb

EXACT_BITS = 16384  # a longer rational becomes a ball
PRECISIONS = (64, 256, 1024, 4096)
_MAX_ORDER = 1000  # of polygamma, of a binomial's falling factorial and of a maximum's range
_LOCK = threading.RLock()


class Undefined(ArithmeticError):
    """The term certainly has no value."""


class Undecided(ArithmeticError):
    """The term is unsupported or too large, or the balls are too wide to tell."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Flint has one precision for the whole process, so threads take turns."""
    with _LOCK, ctx.workprec(bits):
        yield


def settle(x: Number) -> Number:
    """The same number, as a rational if it is exact and short."""
    if type(x) is fmpq:
        return x if x.height_bits() <= EXACT_BITS else arb(x)
    if not x.is_finite():
        raise Undecided
    if x.is_exact():
        mantissa, exponent = x.man_exp()
        if mantissa.bit_length() + abs(exponent) <= EXACT_BITS:
            return mantissa * fmpq(2) ** int(exponent)
    return x


def satisfies(x: Number, relation: str) -> bool:
    """Whether `x relation 0`. Arb's comparisons are true only if they hold on the whole ball."""
    if type(x) is fmpq:
        return (1 if x.p > 0 else -1 if x else 0) in ALLOWED_SIGNS[relation]
    excluded = ((-1, x >= 0), (0, x != 0), (1, x <= 0))
    possible = {sign for sign, is_excluded in excluded if not is_excluded}
    if possible <= ALLOWED_SIGNS[relation]:
        return True
    if possible.isdisjoint(ALLOWED_SIGNS[relation]):
        return False
    raise Undecided


def is_whole(x: Number) -> bool:
    if type(x) is fmpq:
        return bool(x.q == 1)
    if x.contains_integer() and not x.is_integer():
        raise Undecided
    return bool(x.is_integer())


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise Undefined(reason)


def _divide(x: Number, y: Number) -> Number:
    _require(satisfies(y, "!="), "division by zero")
    return x / y


def _power(x: Number, y: Number) -> Number:
    if type(y) is fmpq and y.q == 1:
        _require(y >= 0 or satisfies(x, "!="), "division by zero")
        if type(x) is fmpq and (x.height_bits() * abs(y) <= 2 * EXACT_BITS):
            return x ** int(y.p)
        if type(x) is arb and x.contains(0) and y > 0:  # where Arb's own power gives up
            bound = x.abs_upper() ** y
            return arb(0, bound) if y.p % 2 else bound.union(0).nonnegative_part()
    elif x == 0:
        _require(satisfies(y, ">="), "division by zero")
        return fmpq(int(satisfies(y, "=")))
    elif satisfies(x, "<"):
        _require(is_whole(y), "a fractional power of a negative number")
    elif type(x) is type(y) is fmpq and y.q <= 64:
        root = fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
        if root ** int(y.q) == x:
            return _power(root, fmpq(y.p))
    return arb(x) ** arb(y)


def _off_poles(x: Number) -> Any:
    _require(bool(x > 0) or not is_whole(x) or satisfies(x, ">"), "a pole of the Gamma function")
    return arb(x)


def _gamma(x: Number) -> Number:
    if type(x) is fmpq and x.q == 1 and 0 < x <= _MAX_ORDER:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return _off_poles(x).gamma()


def _polygamma(order: Number, x: Number) -> Number:
    if not (type(order) is fmpq and order.q == 1 and 0 <= order <= _MAX_ORDER):
        raise Undecided
    ball = _off_poles(x)
    if order > 0 and not ball > -_MAX_ORDER:  # Arb would take a step per unit
        raise Undecided
    return ball.digamma() if order == 0 else acb(ball).polygamma(order).real


def _binomial(n: Number, k: Number) -> Number:
    if is_whole(k):
        if k < 0 or (type(n) is fmpq and n.q == 1 and 0 <= n < k):
            return fmpq(0)
        if k <= _MAX_ORDER:
            return _fold(operator.mul)(fmpq(1), *((n - i) / (i + 1) for i in range(int(k.p))))
        return arb(n - k + 1).rising(arb(k)) / _gamma(k + 1)
    return _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1))


def _beta(a: Number, b: Number) -> Number:
    _require(satisfies(a, ">") and satisfies(b, ">"), "the Beta function of a number ≤ 0")
    return _gamma(a) * _gamma(b) / _gamma(a + b)


def _fold(combine: Callable[[Number, Number], Number]) -> Callable[..., Number]:
    return lambda *args: reduce(lambda x, y: settle(combine(x, y)), args)


def _arb(method: str, domain: Interval) -> Callable[..., Number]:
    signs = (">=", "<=") if domain.is_closed else (">", "<")
    ends = zip((domain.lower, domain.upper), signs, strict=True)
    bounds = [(fmpq(*end.as_integer_ratio()), sign) for end, sign in ends if math.isfinite(end)]

    def function(x: Number) -> Number:
        for end, sign in bounds:
            _require(satisfies(x - end if end else x, sign), f"{method} outside its domain")
        return getattr(arb(x), method)()

    return function


# Each takes the values of all its arguments. Those written out here are exact where they can be.
OPERATIONS: dict[str, Callable[..., Number]] = {
    **{op: _arb(method, OPERATORS[op].domain) for op, method in spellings("arb").items()},
    "add": _fold(operator.add),
    "mul": _fold(operator.mul),
    "min": _fold(lambda x, y: x if x <= y else y if y <= x else arb(x).min(arb(y))),
    "max": _fold(lambda x, y: x if x >= y else y if y >= x else arb(x).max(arb(y))),
    "neg": operator.neg,
    "div": _divide,
    "pow": _power,
    "abs": lambda x: abs(x) if type(x) is fmpq else abs(x).nonnegative_part(),
    "floor": lambda x: fmpq(x.floor()) if type(x) is fmpq else x.floor(),
    "ceiling": lambda x: fmpq(x.ceil()) if type(x) is fmpq else x.ceil(),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "polygamma": _polygamma,
    "binomial": _binomial,
    "beta": _beta,
    "group": lambda x: x,
    "radicand": lambda x: x,
}


def _terms_of(greatest: Term, value: Callable[[Term], Any]) -> list[Term]:
    first, last = map(value, greatest.args[2:])
    _require(is_whole(first) and is_whole(last), "the ends of a range are not integers")
    _require(satisfies(last - first, ">="), "the greatest of no terms")
    if type(first) is not fmpq or type(last) is not fmpq or last - first > _MAX_ORDER:
        raise Undecided
    return [instantiate(greatest, number(k)) for k in range(int(first.p), int(last.p) + 1)]


@lru_cache(maxsize=1 << 10)
def _rational(term: Term) -> Number:
    return fmpq(*term.data.as_integer_ratio())


def evaluate_node(term: Term, value: Callable[[Term], Any]) -> Any:
    """The number or truth value of `term`, asking `value` for just the arguments it needs."""
    op, args = term.op, term.args
    if op in OPERATIONS:
        return settle(OPERATIONS[op](*map(value, args)))
    match op:
        case "number" | "decimal":
            return settle(_rational(term))
        case "constant":
            return {"pi": arb.pi, "euler_gamma": arb.const_euler}[term.data]()
        case "truth":
            return term.data
        case "relation":
            return satisfies(value(args[0]) - value(args[1]), term.data)
        case "is_integer":
            return is_whole(value(args[0]))
        case "not":
            return not value(args[0])
        case "and":
            return all(map(value, args))
        case "or":
            return any(map(value, args))
        case "implies":
            return not value(args[0]) or value(args[1])
        case "provided":
            _require(value(args[1]), "a requirement fails")
            return value(args[0])
        case "piecewise":
            for branch, condition in cases_of(term):
                if value(condition):
                    return value(branch)
            raise Undefined("no case holds")
        case "greatest":
            return settle(OPERATIONS["max"](*map(value, _terms_of(term, value))))
    raise Undecided


def enclose(term: Term, bits: int) -> Any:
    """A ball around a closed, unfolded, binder-free term. If finite, the term is defined."""
    value: Callable[[Term], Any] = cache(lambda part: evaluate_node(part, value))
    with precision(bits):
        try:
            return arb(value(term))
        except (Undefined, Undecided):
            return arb.nan()


def sign_of(term: Term) -> int | None:
    """The sign of such a term, which is then defined, or None where it cannot be certified."""
    for bits in PRECISIONS:
        ball = enclose(term, bits)
        if ball.is_finite() and (ball.is_zero() or not ball.contains(0)):
            return int(ball > 0) - int(ball < 0)
    return None
