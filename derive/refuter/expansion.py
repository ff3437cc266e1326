"""The germ of a formula as its variable tends to ∞."""

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import Any

from flint import arb, fmpq

from derive.evaluation.balls import (
    OPERATIONS,
    Number,
    Undecided,
    Undefined,
    evaluate_node,
    satisfies,
)
from derive.language import functions as fn
from derive.language.terms import Term, Variable, call, half, pi, product
from derive.refuter.differentiation import differentiate, gamma_quotient
from derive.refuter.flattening import whole
from derive.refuter.germs import Algebra, Divergent, Germ, constant
from derive.refuter.roots import rational_near
from derive.refuter.scales import UNIT, Atom, Scale
from derive.refuter.values import Values

FAR = 2**20000  # a horizon beyond every constant that is worth probing
_COST = 5  # steps of the budget for each term of each germ
_U = Term("symbol", (), Variable("u", serial=-1))
_THETA = Term("symbol", (), Variable("theta", serial=-1))  # each use is some number in [0, 1]


def _stirling(u: Term) -> Term:
    leading = (u - half) * fn.log(u) - u + fn.log(2 * pi) / 2
    return leading + 1 / (12 * u) - _THETA / (360 * u**3)


def _polygamma(order: int, u: Term) -> Term:
    if not 0 <= order <= 20:
        raise Undecided
    first = factorial(order - 1) / u**order if order else -fn.log(u)
    rest = factorial(order) / (2 * u ** (order + 1))
    size: Term = first + rest + _THETA * factorial(order + 1) / (12 * u ** (order + 2))
    return size if order % 2 else -size


# What a function of u is for u > 0, and for u < 0, in terms that can be expanded when u is large.
_Rewrite = Callable[[Term], Term]
_BOUNDED: tuple[_Rewrite, _Rewrite] = (lambda u: 2 * _THETA - 1,) * 2
_AT_INFINITY: dict[str, tuple[_Rewrite, _Rewrite | None]] = {
    "sin": _BOUNDED,
    "cos": _BOUNDED,
    "atan": (lambda u: pi / 2 - fn.atan(1 / u), lambda u: -fn.atan(-u)),
    "sinh": (lambda u: (fn.exp(u) - fn.exp(-u)) / 2, lambda u: -fn.sinh(-u)),
    "cosh": (lambda u: (fn.exp(u) + fn.exp(-u)) / 2, lambda u: fn.cosh(-u)),
    "tanh": (lambda u: 1 - 2 / (1 + fn.exp(2 * u)), lambda u: -fn.tanh(-u)),
    "asinh": (lambda u: fn.log(u + fn.sqrt(u**2 + 1)), lambda u: -fn.asinh(-u)),
    "acosh": (lambda u: fn.log(u + fn.sqrt(u**2 - 1)), None),
    "erf": (lambda u: 1 - fn.erfc(u), lambda u: fn.erfc(-u) - 1),
    "erfc": (
        lambda u: fn.exp(-(u**2)) / (u * fn.sqrt(pi)) * (1 - _THETA / (2 * u**2)),
        lambda u: 2 - fn.erfc(-u),
    ),
    "loggamma": (_stirling, None),
    "gamma": (lambda u: fn.exp(fn.loggamma(u)), None),
}
_AT_ZERO: dict[str, _Rewrite] = {
    "gamma": lambda u: fn.gamma(1 + u) / u,
    "loggamma": lambda u: fn.loggamma(1 + u) - fn.log(u),
}


class Expansion(Algebra):
    """Germs of flattened terms in `t`, valid for every t ≥ start (every integer, if t is one)."""

    def __init__(self, t: Term, start: int, value: Values) -> None:
        super().__init__(start)
        self._t, self._value = t, value
        self.has_waves = False  # if so, a coefficient may wander in its ball for ever
        unit_interval = arb(1).union(0).nonnegative_part()
        self._known: dict[Term, Any] = {t: {Scale.power(1): fmpq(1)}, _THETA: {UNIT: unit_interval}}
        self._logarithms: dict[Number, Atom] = {}

    def germ(self, term: Term) -> Germ:
        """If this returns, the term is defined past the horizon."""
        try:
            return self._expand(term)
        except Undefined:
            raise Undecided from None

    def holds(self, condition: Term) -> bool:
        """The truth value that a formula keeps past the horizon."""
        if self._t not in condition.free:
            return bool(self._value(condition))
        if condition.op == "relation":
            difference = self.germ(condition.args[0] - condition.args[1])
            return satisfies(self.leading(difference)[1], condition.data)
        if condition.op == "is_integer" and self._is_whole(self.germ(condition.args[0])):
            return True
        if condition.op in ("and", "or", "not", "implies"):
            return bool(evaluate_node(condition, self.holds))
        raise Undecided

    def limit(self, germ: Germ) -> Number:
        if all(scale.trend <= 0 for scale in germ):
            return germ.get(UNIT, fmpq(0))
        scale, c = self.leading(germ)
        if scale.trend > 0 and c != 0:
            raise Divergent(1 if c > 0 else -1)
        raise Undecided

    def require_summable(self, germ: Germ) -> None:
        """Raise `Divergent` if the germ keeps one sign and is at least 1/(t log t) in size."""
        scale, c = self.leading(germ)
        if c != 0 and (scale * Scale.power(1, 1)).trend >= 0:
            raise Divergent(1 if c > 0 else -1)

    def _expand(self, term: Term) -> Germ:
        if term not in self._known:
            if self._t not in term.free and _THETA not in term.free:
                return constant(self._value(term))
            self._value.budget.spend(_COST)
            self._known[term] = _RULES.get(term.op, Expansion._function)(self, term)
            self._value.budget.steps -= _COST * len(self._known[term])
        germ: Germ = self._known[term]
        return germ

    def _is_whole(self, germ: Germ, modulus: int = 1) -> bool:
        """Whether it is a polynomial in an integer t, with coefficients divisible by `modulus`."""
        return self._t.data.kind == "integer" and all(
            (rank := scale.as_rank()) is not None
            and rank[0] >= 0
            and (rank[0].denominator, rank[1]) == (1, 0)
            and type(c) is fmpq
            and (c / modulus).q == 1
            for scale, c in germ.items()
        )

    def _function(self, term: Term) -> Germ:
        if term.op not in OPERATIONS or any(self._t in arg.free for arg in term.args[:-1]):
            raise Undecided
        *fixed, u = term.args
        germ = self._expand(u)
        if any(scale.trend > 0 for scale in germ):
            is_positive = self.holds(u > 0)
            if term.op == "polygamma" and is_positive:
                return self._expand(_polygamma(whole(fixed[0], self._value), u))
            rewrite = _AT_INFINITY.get(term.op, (None, None))[not is_positive]
            if rewrite is None or not (is_positive or self.holds(u < 0)):
                raise Undecided
            self.has_waves |= rewrite in _BOUNDED
            return self._expand(rewrite(u))
        if UNIT not in germ and term.op == "polygamma":
            order = whole(fixed[0], self._value)
            pole = fn.factorial(order) / (-u) ** (order + 1)
            return self._expand(call("polygamma", order, 1 + u) + pole)
        if UNIT not in germ and term.op in _AT_ZERO:
            return self._expand(_AT_ZERO[term.op](u))

        def coefficient(k: int, x: Number) -> Number:
            derivative = call(term.op, *fixed, _U)
            for _ in range(k):
                derivative = differentiate(derivative, _U)
            return self._value.bind(_U, x)(derivative / fn.factorial(k))

        return self.taylor(coefficient, germ)

    def _power(self, term: Term) -> Germ:
        base, exponent = map(self._expand, term.args)
        offset = exponent.get(UNIT, fmpq(0))
        if exponent.keys() <= {UNIT} and type(offset) is fmpq:
            return self.power(base, offset)
        if self.holds(term.args[0] < 0):
            varying = {scale: c for scale, c in exponent.items() if scale != UNIT}
            if not (self._is_whole(exponent) and self._is_whole(varying, 2)):
                raise Undecided
            size = self._expand((-term.args[0]) ** term.args[1])
            return self.multiply(size, constant(fmpq(-1 if offset.p % 2 else 1)))
        if not base and self.holds(term.args[1] > 0):
            return {}
        ratio = base.get(UNIT)
        if len(base) == 1 and type(ratio) is fmpq and ratio != 1:  # so that 2^t / 2^(t+1) cancels
            atom = self._logarithms.setdefault(ratio, Atom(arb(ratio).log()))
            return self.exp(exponent, atom)
        return self.exp(self.multiply(exponent, self.log(base)))

    def _sign(self, term: Term) -> Germ:
        u = term.args[0]
        return constant(fmpq(self.holds(u > 0) - self.holds(u < 0)))

    def _floor(self, term: Term) -> Germ:
        u = term.args[0]
        germ = self._expand(u)
        if self._is_whole(germ):
            return germ
        if any(scale.trend > 0 for scale in germ):
            self.has_waves = True
            return self._expand(u - _THETA)
        centre = germ.get(UNIT, fmpq(0))
        nearest = int(rational_near(centre).floor())
        for n in (nearest, nearest - 1):
            if self.holds((u >= n) & (u < n + 1)):
                return constant(fmpq(n))
        raise Undecided

    def _extremum(self, term: Term) -> Germ:
        def better(a: Term, b: Term) -> Term:
            return a if self.holds(a <= b if term.op == "min" else a >= b) else b

        return self._expand(reduce(better, term.args))

    def _piecewise(self, term: Term) -> Germ:
        for branch, condition in fn.cases_of(term):
            if self.holds(condition):
                return self._expand(branch)
        raise Undecided

    def _absolute(self, term: Term) -> Germ:
        u = term.args[0]
        scale, c = self.leading(self._expand(u))
        if c >= 0 or c <= 0:
            return self._expand(u if c >= 0 else -u)
        return {scale: OPERATIONS["abs"](c)}

    def _binomial(self, term: Term) -> Germ:
        n, k = term.args
        if self._t not in k.free:
            count = self._value(k)
            if type(count) is fmpq and count.q == 1 and 0 <= count <= 12:
                return self._expand(product([(n - i) / (i + 1) for i in range(int(count.p))]))
        elif all(self._is_whole(self._expand(u)) for u in (n, k)) and self.holds(
            (n >= 0) & (n < k)
        ):
            return {}
        return self._expand(gamma_quotient(term))


_RULES: dict[str, Callable[[Expansion, Term], Germ]] = {
    "add": lambda e, term: e.add(*map(e._expand, term.args)),
    "mul": lambda e, term: reduce(e.multiply, map(e._expand, term.args)),
    "neg": lambda e, term: {scale: -c for scale, c in e._expand(term.args[0]).items()},
    "div": lambda e, term: e._expand(Term("mul", (term.args[0], term.args[1] ** -1))),
    "exp": lambda e, term: e.exp(e._expand(term.args[0])),
    "log": lambda e, term: e.log(e._expand(term.args[0])),
    "factorial": lambda e, term: e._expand(fn.gamma(term.args[0] + 1)),
    "beta": lambda e, term: e._expand(gamma_quotient(term)),
    "binomial": Expansion._binomial,
    "pow": Expansion._power,
    "abs": Expansion._absolute,
    "sign": Expansion._sign,
    "floor": Expansion._floor,
    "ceiling": lambda e, term: e._expand(-fn.floor(-term.args[0])),
    "min": Expansion._extremum,
    "max": Expansion._extremum,
    "piecewise": Expansion._piecewise,
    "provided": Expansion._piecewise,
}
