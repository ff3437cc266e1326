"""The series of a term as its variable approaches a point from one side."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import factorial
from operator import add, mul

from derive.kernel.algebra.poly import Poly, constant, to_term
from derive.kernel.calculus.asymptotics.scales import CONSTANT, T, UnknownSignError, power
from derive.kernel.calculus.asymptotics.series import (
    ImpreciseError,
    NoExpansionError,
    Remainder,
    Series,
)
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.lemmas import lemma
from derive.kernel.scope import Scope
from derive.kernel.tables import Table
from derive.language.binding import instantiate, substitute
from derive.language.functions import cases_of
from derive.language.logic import ALLOWED_SIGNS, is_integer
from derive.language.symbols import real
from derive.language.terms import BINDERS, TRUE, Term, infinity_sign, number, oo

TAYLOR = lemma(
    "Taylor's theorem",
    r"f(c + h) = \sum_{k=0}^n \frac{f^{(k)}(c)}{k!} h^k + o(h^n)",
    "As h → 0, for f with n ≥ 1 derivatives at c.",
)
GROWTH = lemma(
    "Orders of growth",
    r"\lim_{t \to \infty} \frac{\log t}{t} = 0",
    "So a product of powers, logs and exponentials behaves as its fastest factor does.",
)
_MAX_POWER = 12  # that is multiplied out
_ROUNDS = 4  # of finding conditions that hold near the point

# The series of a term that depends on the variable. It vouches that the term is defined there.
SERIES: Table[Callable[[Approach, Term], Series]] = Table()


class UndefinedError(Exception):
    """A part that is free of the variable is not known to be defined."""

    def __init__(self, part: Term) -> None:
        self.part = part


class Approach:
    """A fresh x tends to a defined or infinite target: from above if `side` is 1, else below."""

    def __init__(self, scope: Scope, x: Term, target: Term, side: int, order: int) -> None:
        self.scope, self.x, self.target, self.side, self.order = scope, x, target, side, order
        self.zero = Series(scope, {})
        self._body: Term | None = None
        self._normalised: set[Term] = set()
        if infinity_sign(target):
            self._series = {x: self.zero.like(infinity_sign(target), T)}
        else:
            self._series = {x: self.zero.like(side, power(T, -1)) + scope.value(target)}
        scope.uses(GROWTH)

    def __call__(self, term: Term) -> Series:
        if self._body is None:
            self._body = term
        if term not in self._series:
            self._series[term] = self._expand(term)
        return self._series[term]

    def _expand(self, term: Term) -> Series:
        if term.shape:
            raise NoExpansionError
        if self.x not in term.free:
            if self.scope.gaps(term):
                raise UndefinedError(term)
            return self.zero + self.scope.value(term)
        try:
            return SERIES.get(term.op, Approach.by_general_rules)(self, term)
        except (NoExpansionError, ImpreciseError):
            if (limit := self._assumed_limit(term)) is None:
                raise
        return self.bounded().bound(little=True) + self.scope.value(limit)

    def _assumed_limit(self, term: Term) -> Term | None:
        """A limit of this very term, of which the facts speak."""
        side = "+" if self.side > 0 else "-"
        for limit in self.scope.defined:
            if limit.op == "limit" and limit.args[2] is self.target and side in limit.data:
                covers = limit.args[1].data.kind in ("real", self.x.data.kind)
                # The limit of the whole body is what is being asked.
                if covers and term is not self._body and instantiate(limit, self.x) is term:
                    return limit
        return None

    def by_general_rules(self, term: Term) -> Series:
        moving = {arg for arg in term.args if self.x in arg.free}
        if term.op not in BINDERS and len(moving) == 1 and not any(a.shape for a in moving):
            [inner], y = moving, self.real_variable(term)
            args = tuple(y if arg is inner else arg for arg in term.args)
            with suppress(NoExpansionError):
                return self.taylor(Term(term.op, args, term.data), y, self(inner))
        with suppress(NoExpansionError):
            return self.normalised(term)
        return self.taylor(term, self.x, self(self.x))

    def taylor(self, function: Term, y: Term, argument: Series) -> Series:
        """function(y) at y = argument, if that tends to a point where it has a derivative."""
        if y.data.kind != "real" or argument.escape():
            raise NoExpansionError
        _, level, h = argument.parts()
        coefficients: list[Poly] = []
        for k in range(self.order + 1):
            there = substitute(function, {y: to_term(level)})
            if self.scope.gaps(there):
                break
            coefficients.append(self.scope.value(there) * Fraction(1, factorial(k)))
            function = derivative(function, y)
        if len(coefficients) < 2:
            raise NoExpansionError
        self.scope.uses(TAYLOR)
        return h.polynomial(coefficients, h.bound(len(coefficients) - 1, little=True))

    def normalised(self, term: Term) -> Series:
        """By the normal form that the term has near the point."""
        if term in self._normalised:
            raise NoExpansionError
        self._normalised.add(term)
        near = self.near(term)
        if near.gaps(term):
            raise NoExpansionError
        return self(to_term(near.value(term)))

    def near(self, term: Term) -> Scope:
        """With facts that hold close to the point, and may help to define the term."""
        x, near = self.x, self.scope
        if infinity_sign(self.target):
            candidates = [x > 2, x < -2]
        else:
            candidates = [x > self.target, x < self.target]
            candidates += [x > 0, x < 0, x > self.target - 1, x < self.target + 1]
        for _ in range(_ROUNDS):
            for fact in candidates:
                with suppress(NoExpansionError, ImpreciseError, UndefinedError, UnknownSignError):
                    near = near.assume(fact) if x in fact.free and self.holds(fact) else near
            candidates = near.gaps(term)
        return near

    def holds(self, formula: Term) -> bool:
        """Whether a formula is true for all x near enough. If not, it is false for all of them."""
        match formula:
            case Term("truth"):
                return formula is TRUE
            case Term("relation", (lhs, rhs), sign):
                return self(lhs - rhs).sign() in ALLOWED_SIGNS[sign]
            case Term("not", (inner,)):
                return not self.holds(inner)
            case Term("and" | "or" as op, parts):
                return (all if op == "and" else any)(map(self.holds, parts))
            case Term("implies", (premise, conclusion)):
                return not self.holds(premise) or self.holds(conclusion)
        if self.scope.establishes(formula):
            return True
        raise NoExpansionError

    def real_variable(self, term: Term) -> Term:
        return self.scope.fresh(real("y"), term, self.x, self.target)

    def bounded(self) -> Series:
        return Series(self.scope, {}, [Remainder(CONSTANT)])


SERIES["add"] = lambda near, term: reduce(add, map(near, term.args))
SERIES["mul"] = lambda near, term: reduce(mul, map(near, term.args))
SERIES["neg"] = lambda near, term: near(term.args[0]) * -1
SERIES["div"] = lambda near, term: near(term.args[0]) * near(term.args[1]).reciprocal(near.order)
SERIES["exp"] = lambda near, term: near(term.args[0]).exp(near.order)
SERIES["log"] = lambda near, term: near(term.args[0]).log(near.order)
SERIES["group"] = SERIES["radicand"] = lambda near, term: near(term.args[0])


@SERIES.on("pow")
def _power(near: Approach, term: Term) -> Series:
    base, exponent = map(near, term.args)
    count = near.scope.value(term.args[1]).rational if not term.args[1].free else None
    if count is not None and count.denominator == 1 and abs(count) <= _MAX_POWER:
        factor = base if count >= 0 else base.reciprocal(near.order)
        return reduce(mul, [factor] * abs(int(count)), near.zero + 1)
    sign = base.sign()
    if not sign:
        if (exponent_sign := exponent.sign()) < 0:
            raise NoExpansionError
        return near.zero + constant(1 - exponent_sign)
    size = (exponent * (base * sign).log(near.order)).exp(near.order)
    if sign > 0:
        return size
    if not near.scope.establishes(is_integer(term.args[1])):
        raise NoExpansionError
    parity = near.scope.value(number(-1) ** term.args[1])
    return size.bound() if near.x in parity.free else size * parity


@SERIES.on("abs")
def _absolute(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    try:
        return inner * inner.sign()
    except ImpreciseError:
        return inner.bound()


@SERIES.on("sign")
def _sign(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    try:
        return near.zero + inner.sign()
    except ImpreciseError:
        return near.bounded()


@SERIES.on("min", "max")
def _extreme(near: Approach, term: Term) -> Series:
    best, *others = map(near, term.args)
    for other in others:
        try:
            best = other if (other - best).sign() == (1 if term.op == "max" else -1) else best
        except ImpreciseError:
            best += (other - best).bound()
    return best


@SERIES.on("piecewise")
def _piecewise(near: Approach, term: Term) -> Series:
    for value, condition in cases_of(term):
        if near.holds(condition):
            return near(value)
    raise NoExpansionError


@SERIES.on("provided")
def _provided(near: Approach, term: Term) -> Series:
    value, condition = term.args
    if near.x not in condition.free and not near.scope.establishes(condition):
        raise UndefinedError(Term("provided", (number(0), condition)))
    if not near.holds(condition):
        raise NoExpansionError
    return near(value)


@SERIES.on("sum", "integral")
def _partial(near: Approach, term: Term) -> Series:
    """Partial sums and integrals tend to the whole, if that converges."""
    with suppress(NoExpansionError):
        return near.by_general_rules(term)
    body, variable, *ends = term.args
    if near.x in body.free - {variable}:
        raise NoExpansionError
    for place, end in enumerate(ends):
        if near.x in end.free:
            is_whole = term.op == "integral" or near.scope.establishes(is_integer(end))
            if not is_whole or near(end).escape() != (1 if place else -1):
                raise NoExpansionError
            ends[place] = oo if place else -oo
    whole = near(Term(term.op, (body, variable, *ends)))
    return whole + near.bounded().bound(little=True)
