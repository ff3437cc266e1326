"""Integrals and sums that linearity reduces to the moments of a simple weight.

The result is a formula in the other variables, so it serves an inner integral too. Where it is
defined, the original converges absolutely and equals it. Elsewhere it says nothing, and quadrature
or summation has to decide. Nothing is simplified away, so an undefined body leaves it undefined.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple, TypeAlias

from flint import fmpq_poly

from derive.errors import TooLargeError
from derive.evaluation.balls import Undecided, sign_of
from derive.language import functions as fn
from derive.language.binding import contains, fresh, instantiate, substitute, subterms, transform
from derive.language.logic import ALLOWED_SIGNS, all_of, is_integer, relation
from derive.language.symbols import real
from derive.language.terms import (
    BINDERS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Term,
    half,
    infinity_sign,
    number,
    oo,
    total,
)
from derive.refuter.differentiation import differentiate, formula_for, needs_neighbourhood
from derive.refuter.roots import rational

_MOST_PRODUCTS, _HIGHEST_POWER, _MOST_DERIVATIVES, _MOST_KINKS = 1000, 24, 4, 3


class Shape(NamedTuple):
    """A product of functions of x. The first four fields count factors, and the rest are terms.

    x^degree · log(x)^logs · log(1 - x)^cologs / x!^factorials
    · x^power · (1 - x)^copower · exp(linear · x + square · x²)
    """

    degree: int = 0
    logs: int = 0
    cologs: int = 0
    factorials: int = 0
    power: Term = ZERO
    copower: Term = ZERO
    linear: Term = ZERO
    square: Term = ZERO

    def times(self, other: Shape) -> Shape:
        counts = map(operator.add, self[:4], other[:4])
        return Shape._make([*counts, *map(_plus, self[4:], other[4:])])

    def has_only(self, *fields: str) -> bool:
        return self == Shape(**{field: getattr(self, field) for field in fields})


Combination: TypeAlias = dict[Shape, Term]  # the coefficients are free of x
# What each comes to where its first argument less its second, or less 0, has this sign.
KINKS: dict[str, Callable[[Term, int], Term]] = {
    "abs": lambda term, sign: sign * term.args[0],
    "sign": lambda term, sign: number(sign),
    "min": lambda term, sign: term.args[sign > 0],
    "max": lambda term, sign: term.args[sign < 0],
    "relation": lambda term, sign: TRUE if sign in ALLOWED_SIGNS[term.data] else FALSE,
}
_FLAT, _X, _SQUARE, _LOG, _COLOG = Shape(), Shape(1), Shape(2), Shape(logs=1), Shape(cologs=1)


@lru_cache(maxsize=1024)
def by_moments(binder: Term) -> Term | None:
    _, variable, lower, upper = binder.args
    x = fresh(variable, binder.free | {variable})
    with suppress(Undecided, TooLargeError):
        return _formula(Term(binder.op, (instantiate(binder, x), x, lower, upper)))
    if binder.op == "integral" and lower is ZERO and upper is oo:
        with suppress(Undecided, TooLargeError):
            in_logarithm = instantiate(binder, fn.exp(x)) * fn.exp(x)
            return _formula(Term("integral", (in_logarithm, x, -oo, oo)))
    return None


def _formula(binder: Term) -> Term:
    body, x, lower, upper = binder.args
    if infinity_sign(lower) > 0 or infinity_sign(upper) < 0:
        raise Undecided
    reader, moment = _Reader(binder), _integral if binder.op == "integral" else _sum
    try:
        parts = reader.expand(body).items()
    except Undecided:
        return _cut_at_a_kink(binder)
    return reader.guarded(total([c * moment(shape, x, lower, upper) for shape, c in parts]))


def gathered(formula: Term, x: Term) -> Term:
    """With like terms in x brought together, which keeps a wide ball for x from swelling."""
    reader = _Reader(Term("integral", (formula, x, -oo, oo)))
    try:
        parts = reader.expand(formula).items()
    except Undecided:
        return formula
    terms = [c * x**s.degree * fn.exp((s.linear + s.square * x) * x) for s, c in parts]
    return reader.guarded(total(terms))


def _cut_at_a_kink(integral: Term) -> Term:
    """The sum over each side of the point where a linear function of x decides between cases."""
    body, x, lower, upper = integral.args
    kinks = [part for part in subterms(body) if part.op in KINKS and x in part.free]
    if integral.op == "sum" or not 0 < len(kinks) <= _MOST_KINKS or contains(body, *BINDERS):
        raise Undecided
    kink, reader = kinks[-1], _Reader(integral)
    first, second = (*kink.args, ZERO)[:2]
    line = reader.expand(first - second)
    if len(kink.args) > 2 or line.keys() != {_FLAT, _X} or line[_X].free:
        raise Undecided
    if not (slope := sign_of(line[_X])):
        raise Undecided
    cut = -line[_FLAT] / line[_X]
    cut = cut if infinity_sign(lower) else fn.Max(cut, lower)
    cut = cut if infinity_sign(upper) else fn.Min(cut, upper)

    def piece(sign: int, *ends: Term) -> Term:
        branch = KINKS[kink.op](kink, sign)
        smooth = transform(body, lambda part: branch if part is kink else part, [kink.op])
        return _formula(Term("integral", (smooth, x, *ends)))

    value = piece(-slope, lower, cut) + piece(slope, cut, upper)
    return reader.guarded(fn.provided(value, reader.is_forwards()))


def _plus(a: Term, b: Term) -> Term:
    return b if a is ZERO else a if b is ZERO else a + b


def _collected(terms: Iterable[tuple[Shape, Term]]) -> Combination:
    found: dict[Shape, list[Term]] = {}
    for shape, c in terms:
        found.setdefault(shape, []).append(c)
    return {shape: total(parts) for shape, parts in found.items()}


def _multiply(a: Combination, b: Combination) -> Combination:
    if len(a) * len(b) > _MOST_PRODUCTS:
        raise Undecided
    return _collected(
        (s.times(r), d if c is ONE else c if d is ONE else Term("mul", (c, d)))
        for s, c in a.items()
        for r, d in b.items()
    )


def _exp(exponent: Combination) -> Combination:
    if not exponent.keys() <= {_FLAT, _LOG, _COLOG, _X, _SQUARE}:
        raise Undecided
    shape = Shape(0, 0, 0, 0, *(exponent.get(part, ZERO) for part in (_LOG, _COLOG, _X, _SQUARE)))
    return {shape: fn.exp(exponent[_FLAT]) if _FLAT in exponent else ONE}


class _Reader:
    """Writes an integrand as a combination of shapes, which is right under `conditions`."""

    def __init__(self, binder: Term) -> None:
        _, self._x, self._lower, self._upper = binder.args
        self._is_sum = binder.op == "sum"  # if so, the ends belong to the range
        self.conditions: dict[Term, None] = {}
        self._done: dict[Term, Combination] = {self._x: {_X: ONE}}

    def expand(self, term: Term) -> Combination:
        if self._x not in term.free:
            return {_FLAT: term}
        if term not in self._done:
            self._done[term] = self._expand(term)
        return self._done[term]

    def _expand(self, term: Term) -> Combination:
        args = term.args
        match term.op:
            case "add":
                return _collected(item for arg in args for item in self.expand(arg).items())
            case "neg":
                return {shape: -c for shape, c in self.expand(args[0]).items()}
            case "mul":
                return reduce(_multiply, map(self.expand, args))
            case "div":
                return _multiply(self.expand(args[0]), self._reciprocal(args[1]))
            case "pow" if args[1].op == "number" and args[1].data in range(1, _HIGHEST_POWER + 1):
                return reduce(_multiply, [self.expand(args[0])] * int(args[1].data))
            case "pow":
                return _exp(_multiply(self.expand(args[1]), self._log(args[0])))
            case "exp":
                return _exp(self.expand(args[0]))
            case "log":
                return self._log(args[0])
            case "provided" | "piecewise":
                return self.expand(self._first_case(term))
            case "derivative" if not needs_neighbourhood(term):
                return self.expand(formula_for(term))
            case "integral" | "sum" if (formula := by_moments(term)) is not None:
                return self.expand(formula)
        raise Undecided

    def guarded(self, value: Term) -> Term:
        return fn.provided(value, all_of(self.conditions)) if self.conditions else value

    def _first_case(self, term: Term) -> Term:
        if term.args[1] is FALSE and len(term.args) > 2:
            return Term("piecewise", term.args[2:])
        self._require(term.args[1])
        return term.args[0]

    def _require(self, condition: Term) -> None:
        """Add what makes it hold at every x inside the range."""
        x = self._x
        match condition:
            case _ if x not in condition.free:
                self.conditions |= {} if condition is TRUE else {condition: None}
            case Term("and", parts):
                for part in parts:
                    self._require(part)
            case Term("is_integer", (u,)) if u is x and self._is_sum:
                pass
            case Term("relation", sides, "<" | "<=" | ">" | ">=" as sign):
                less, more = sides if "<" in sign else sides[::-1]
                within = sign.replace(">", "<") if self._is_sum else "<="
                if more is x and x not in less.free and not infinity_sign(self._lower):
                    self._require(relation(less, within, self._lower) & self.is_forwards())
                elif less is x and x not in more.free and not infinity_sign(self._upper):
                    self._require(relation(self._upper, within, more) & self.is_forwards())
                elif less is ZERO:
                    for c in self._log(more).values():  # it is positive if these are defined
                        self.conditions[fn.exp(c) > 0] = None
                else:
                    raise Undecided
            case _:
                raise Undecided

    def is_forwards(self) -> Term:
        is_infinite = infinity_sign(self._lower) or infinity_sign(self._upper)
        return TRUE if is_infinite else self._lower <= self._upper

    def _reciprocal(self, term: Term) -> Combination:
        if self._x not in term.free:
            return {_FLAT: 1 / term}
        if self._is_sum and term is fn.factorial(self._x):
            return {Shape(factorials=1): ONE}
        return _exp({shape: -c for shape, c in self._log(term).items()})

    def _log(self, term: Term) -> Combination:
        """Of a term that is then positive inside the range."""
        x, args = self._x, term.args
        if x not in term.free:
            return {_FLAT: fn.log(term)}
        if not self._is_sum and self._lower is ZERO and self._upper in (ONE, oo):
            if term is x:
                return {_LOG: ONE}
            if self._upper is ONE and term in (1 - x, -x + 1):
                return {_COLOG: ONE}
        match term.op:
            case "exp":
                return self.expand(args[0])
            case "mul":
                return _collected(item for arg in args for item in self._log(arg).items())
            case "div":
                return self._log(args[0] * args[1] ** -1)
            case "pow":
                return _multiply(self.expand(args[1]), self._log(args[0]))
            case "provided" | "piecewise":
                return self._log(self._first_case(term))
            case "integral" if (formula := by_moments(term)) is not None:
                return self._log(formula)
        raise Undecided


def _integral(shape: Shape, x: Term, lower: Term, upper: Term) -> Term:
    if shape.has_only("degree", "linear", "square"):
        return _by_parts(shape, lower, upper)
    if lower is not ZERO or shape.logs + shape.cologs > _MOST_DERIVATIVES:
        raise Undecided
    # Euler's integrals in p and q. A derivative in one of them brings down a logarithm.
    p = fresh(x, frozenset({x}).union(*(part.free for part in shape[4:])))
    q = fresh(x, frozenset({p}))
    at = {p: shape.power + (shape.degree + 1), q: shape.copower + 1}
    if upper is ONE and shape.linear is ZERO is shape.square:
        value, positive = fn.beta_function(p, q), [p, q]
    elif upper is oo and shape.has_only("degree", "power", "logs", "linear"):
        value, positive = fn.gamma(p) / (-shape.linear) ** p, [p, -shape.linear]
    elif upper is oo and shape.has_only("degree", "power", "logs", "square"):
        value, positive = fn.gamma(p / 2) / (2 * (-shape.square) ** (p / 2)), [p, -shape.square]
    else:
        raise Undecided
    for exponent in [p] * shape.logs + [q] * shape.cologs:
        value = differentiate(value, exponent)
    return substitute(fn.provided(value, all_of(u > 0 for u in positive)), at)


def _by_parts(shape: Shape, lower: Term, upper: Term) -> Term:
    """Of x^degree · w for w = exp(tilt·x - rate·x²). Each moment follows from those before it."""
    tilt, rate = shape.linear, -shape.square
    sides = [side for side in map(infinity_sign, (lower, upper)) if side]

    def edges(n: int) -> Term:
        """The change in xⁿ·w from end to end."""
        at = (
            ZERO if infinity_sign(u) else u**n * fn.exp((tilt - rate * u) * u)
            for u in (upper, lower)
        )
        return next(at) - next(at)

    if shape.square is not ZERO:
        centre = tilt / (2 * rate)
        start, stop = (
            number(side) if (side := infinity_sign(u)) else fn.erf(fn.sqrt(rate) * (u - centre))
            for u in (lower, upper)
        )
        last = ZERO
        moment = fn.exp(tilt * centre / 2) * fn.gamma(half) * rate**-half * (stop - start) / 2
        for n in range(shape.degree):
            last, moment = moment, centre * moment + (n * last - edges(n)) / (2 * rate)
        return moment
    if tilt is ZERO:
        if sides:
            raise Undecided
        return (upper ** (shape.degree + 1) - lower ** (shape.degree + 1)) / (shape.degree + 1)
    moment = ZERO
    for n in range(shape.degree + 1):
        moment = (edges(n) - n * moment) / tilt
    return fn.provided(moment, all_of(side * tilt < 0 for side in sides))


def _sum(shape: Shape, k: Term, first: Term, last: Term) -> Term:
    if infinity_sign(first) or shape.degree > (_MOST_DERIVATIVES if last is oo else _HIGHEST_POWER):
        raise Undecided
    if not infinity_sign(last):
        if not shape.has_only("degree"):
            raise Undecided
        # A Bernoulli polynomial of degree n rises by n·kⁿ⁻¹ from k to k + 1.
        rising = fmpq_poly.bernoulli_poly(shape.degree + 1) / (shape.degree + 1)
        steps = enumerate(map(rational, rising.coeffs()))
        value = total([c * ((last + 1) ** n - first**n) for n, c in steps if n])
        return fn.provided(value, is_integer(first) & is_integer(last) & (first <= last + 1))
    # The sum of exp(t·k) times the weight. A derivative in t brings down a factor k.
    t = fresh(real("t"), first.free | shape.linear.free)
    if shape.has_only("degree", "linear"):
        value, converges = fn.exp(t * first) / (1 - fn.exp(t)), is_integer(first) & (t < 0)
    elif (
        shape.has_only("degree", "linear", "factorials") and shape.factorials == 1 and first is ZERO
    ):
        value, converges = fn.exp(fn.exp(t)), TRUE
    else:
        raise Undecided
    for _ in range(shape.degree):
        value = differentiate(value, t)
    return substitute(fn.provided(value, converges), {t: shape.linear})
