"""A definition, with its expectations and divergences, as integrals that can be computed."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

import sympy

from derive.crosscheck.gaussians import normal_log_density, normal_mean, standard_mean, volume
from derive.crosscheck.nodes import (
    INTEGRALS,
    JUMPS,
    Approach,
    Area,
    Bound,
    Expression,
    Series,
    Slope,
    degree,
    logarithm,
)
from derive.crosscheck.scalar_arrays import OPERATORS, each, filled, hashable, picked, power
from derive.errors import InputError
from derive.language.binding import contains
from derive.language.distributions import Law
from derive.language.shapes import is_vector
from derive.language.symbols import real
from derive.language.terms import Term, Variable
from derive.language.to_sympy import to_sympy
from derive.language.unfold import DEFINITIONS, unfold

# The value of each symbol: an expression, an array of them, or a dict of them by index.
Scope: TypeAlias = Mapping[Term, Any]

MAX_UNROLLED = 64  # terms of a sum or product, or independent coordinates


class Lowering:
    """Converts terms. One instance gives every bound variable a name of its own."""

    def __init__(self) -> None:
        self._serials = count()
        self._known: dict[Any, Any] = {}

    def variable(self, integer: bool = False) -> Expression:
        return sympy.Symbol(f"v{next(self._serials)}", **{"integer" if integer else "real": True})

    def lower(self, term: Term, scope: Scope) -> Any:
        """An expression, or for a matrix an array of them."""
        key = (term, *(hashable(scope.get(symbol)) for symbol in term.free))
        if key not in self._known:
            if contains(term, "stop_gradient"):
                return self.lower(unfold(term), scope)
            self._known[key] = self._lower(term, scope)
        return self._known[key]

    def _lower(self, term: Term, scope: Scope) -> Any:
        args = term.args
        match term.op:
            case "symbol":
                if term not in scope:
                    raise InputError(f"the definition uses {term}, which is not an argument")
                return scope[term]
            case "index":
                if len(args) > 2:
                    raise InputError(f"the point gives no value for `{term}`")
                return picked(self.lower(args[0], scope), self.lower(args[1], scope))
            case "named" | "statistic" | "provided":
                return self.lower(args[0], scope)
            case "density" if args[1].shape:
                return sympy.exp(self.lower(Term("log", (term,)), scope))
            case "log" if args[0].op == "density" and args[0].args[1].shape:
                law, x = args[0].args
                return self._log_density(law, scope, self.lower(x, scope))
            case "density" | "partial":
                return self.lower(DEFINITIONS[term.op](term), scope)
            case "log":
                is_density = _is_made_of_densities(args[0])
                return each(lambda x: logarithm(x, is_density), self.lower(args[0], scope))
            case "expectation":
                return self._mean(
                    args[2], scope, lambda x: self.lower(args[0], {**scope, args[1]: x})
                )
            case "sample_expectation":
                return self._joint_mean(term, scope)
            case "kl":
                return self._divergence(args[0], scope, args[1], scope)
            case "derivative":
                return self._derivative(term, scope)
            case "greatest" | "least":
                parts = [self.lower(args[0], inner) for inner in self._unrolled(term, scope)]
                return (sympy.Max if term.op == "greatest" else sympy.Min)(*parts)
            case "integral" | "sum" | "product":
                return self._ranged(term, scope)
            case "volume":
                x = self.variables(args[1], scope)
                body = self.lower(args[0], {**scope, args[1]: x})
                return each(lambda entry: volume(entry, x), body)
            case "limit":
                return self._limit(term, scope)
            case "apply" | "measure" | "forall":
                raise InputError(f"`{term}` cannot be computed at a point")
        values = [self.lower(arg, scope) for arg in args]
        if term.op in OPERATORS:
            return OPERATORS[term.op](term, *values)
        if term.op == "pow" and term.shape and not is_vector(term):
            return power(*values)
        slots = tuple(real(f"slot{position}") for position in range(len(args)))
        scalar = Term(term.op, slots, term.data)

        def convert(*entries: Expression) -> Expression:
            return to_sympy(scalar, dict(zip(slots, entries, strict=True)))

        return each(convert, *values) if term.shape else convert(*values)

    def variables(self, symbol: Term, scope: Scope) -> Any:
        """A new variable for a symbol, or for each of its entries."""
        if not symbol.shape:
            return self.variable()
        rows, columns = (self.lower(size, scope) for size in symbol.shape)
        return filled(rows, columns, lambda i, j: self.variable())

    def _derivative(self, term: Term, scope: Scope) -> Any:
        body, variable, place = term.args
        t, at = self.variable(), self.lower(place, scope)

        def slope(value: Expression, at: Expression) -> Expression:
            if value.has(*INTEGRALS):
                return Slope(Bound(t, value), at)
            return value.diff(t).xreplace({t: at})

        def partial(i: int, j: int) -> Expression:
            moved = at.copy()
            moved[i, j] = t
            return slope(self.lower(body, {**scope, variable: moved}), at[i, j])

        if variable.shape:
            return filled(at.shape[0], at.shape[1], partial)
        return each(slope, self.lower(body, {**scope, variable: t}), at)

    def _limit(self, term: Term, scope: Scope) -> Any:
        """From both sides it is the mean of two limits, and their gap counts as an error."""
        body, variable, target = term.args
        t, end, limits = self.variable(), self.lower(target, scope), []
        for side in term.data:
            step = t if side == "+" else -t
            x = -1 / step if end.is_infinite else end + step
            x = sympy.floor(x) if variable.data.kind == "integer" else x
            value = self.lower(body, {**scope, variable: x})
            limits.append(each(lambda entry: Approach(Bound(t, entry)), value))
        return each(lambda one, other: (one + other) / 2 + abs(one - other), limits[0], limits[-1])

    def _ranged(self, term: Term, scope: Scope) -> Any:
        body, variable = term.args[:2]
        lower, upper = (self.lower(end, scope) for end in term.args[2:])
        short = lower.is_Integer and upper.is_Integer and upper - lower < MAX_UNROLLED
        if term.op == "product" or (term.op == "sum" and short):
            parts = [self.lower(body, inner) for inner in self._unrolled(term, scope)]
            if term.shape:
                return sum(parts, self.lower(Term("zeros", term.shape), scope))
            return (sympy.Add if term.op == "sum" else sympy.Mul)(*parts)
        x = self.variable(integer=term.op == "sum")

        def over_range(value: Expression) -> Expression:
            factors = sympy.Mul.make_args(value)
            nested = [factor for factor in factors if factor.has(*INTEGRALS)]
            weight = sympy.Mul(*(factor for factor in factors if factor not in nested))
            node = Series if term.op == "sum" else Area
            return node(Bound(x, weight), Bound(x, sympy.Mul(*nested)), lower, upper)

        return each(over_range, self.lower(body, {**scope, variable: x}))

    def _unrolled(self, ranged: Term, scope: Scope) -> list[Scope]:
        """The scope at each index of a range."""
        first, last = (self.lower(end, scope) for end in ranged.args[2:])
        if not (first.is_Integer and last.is_Integer and last - first < MAX_UNROLLED):
            raise InputError(f"`{ranged}` needs a fixed range of at most {MAX_UNROLLED} indices")
        return [{**scope, ranged.args[1]: sympy.Integer(j)} for j in range(first, last + 1)]

    def _parameters(self, distribution: Term, scope: Scope) -> dict[Term, Expression]:
        law: Law = distribution.data[0]
        if law.is_abstract:
            raise InputError(f"the abstract density {distribution} cannot be computed at a point")
        values = (self.lower(arg, scope) for arg in distribution.args)
        return dict(zip(law.parameters, values, strict=True))

    def _log_density(self, distribution: Term, scope: Scope, x: Any) -> Expression:
        """At an `x` that is inside the support."""
        law: Law = distribution.data[0]
        if law.variable.shape:  # the multivariate normal is the one law of a vector
            mean, covariance = self._parameters(distribution, scope).values()
            return normal_log_density(x, mean, covariance)
        inner = {**self._parameters(distribution, scope), law.variable: x}
        return logarithm(self.lower(law.density, inner), density=True)

    def _mean(self, distribution: Term, scope: Scope, body: Callable[[Any], Any]) -> Any:
        law: Law = distribution.data[0]
        parameters = self._parameters(distribution, scope)
        if law.variable.shape:
            mean, covariance = parameters.values()
            x = filled(len(mean), 1, lambda i, j: self.variable())
            return normal_mean(body(x), x, mean, covariance)
        discrete = law.variable.data.kind == "integer"
        x = self.variable(integer=discrete)

        def mean_of(value: Expression) -> Expression:
            # Moving the samples with the parameters would miss what a jump adds to a derivative.
            has_jump = any(x in jump.free_symbols for jump in value.atoms(*JUMPS))
            if not has_jump and (gaussian := _as_gaussian(law)):
                symbols, *moments = gaussian
                values = dict(zip(symbols, parameters.values(), strict=True))
                mean, variance = (moment.xreplace(values) for moment in moments)
                return standard_mean(value.xreplace({x: mean + sympy.sqrt(variance) * x}), x)
            weight = sympy.exp(self._log_density(distribution, scope, x))
            if law.may_vanish:  # 0·log 0 = 0
                mass = self.lower(law.density, {**parameters, law.variable: x})
                cases = mass.args if mass.is_Piecewise else [(mass, True)]
                known = [(size, at) for size, at in cases if size is not sympy.nan]
                value = sympy.Piecewise(
                    *((sympy.Piecewise((value, size > 0), (0, True)), at) for size, at in known)
                )
            ends = (self.lower(end, parameters) for end in law.support)
            return (Series if discrete else Area)(Bound(x, weight), Bound(x, value), *ends)

        return each(mean_of, body(x))

    def _joint_mean(self, term: Term, scope: Scope) -> Expression:
        body, draws, coordinates = term.args
        scopes = self._unrolled(coordinates, scope)

        def remaining(drawn: dict[Expression, Expression]) -> Expression:
            if len(drawn) == len(scopes):
                return self.lower(body, {**scope, draws: drawn})
            inner = scopes[len(drawn)]
            index = inner[coordinates.args[1]]
            return self._mean(coordinates.args[0], inner, lambda x: remaining({**drawn, index: x}))

        return remaining({})

    def _divergence(self, q: Term, q_scope: Scope, p: Term, p_scope: Scope) -> Expression:
        if q.op == "independent":
            pairs = zip(self._unrolled(q, q_scope), self._unrolled(p, p_scope), strict=True)
            return sympy.Add(*(self._divergence(q.args[0], a, p.args[0], b) for a, b in pairs))
        at = Term("symbol", (), Variable("at", serial=-1))

        def log_ratio(x: Expression) -> Expression:
            if q.data[0].variable.shape:
                return self._log_density(q, q_scope, x) - self._log_density(p, p_scope, x)
            other = self.lower(Term("density", (p, at)), {**p_scope, at: x})
            return self._log_density(q, q_scope, x) - logarithm(other, density=True)

        return self._mean(q, q_scope, log_ratio)


def _is_made_of_densities(term: Term) -> bool:
    if term.op in ("mul", "div"):
        return all(map(_is_made_of_densities, term.args))
    if term.op in ("product", "named"):
        return _is_made_of_densities(term.args[0])
    return term.op == "density"


@lru_cache(maxsize=64)
def _as_gaussian(law: Law) -> tuple[list[Expression], Expression, Expression] | None:
    """(parameters, mean, variance), read off a density that is a normalised exp(quadratic)."""
    lowering = Lowering()
    scope = {symbol: sympy.Dummy(real=True) for symbol in (*law.parameters, law.variable)}
    *symbols, x = scope.values()
    ends = tuple(lowering.lower(end, scope) for end in law.support)
    log_density = logarithm(lowering.lower(law.density, scope))
    if law.variable.data.kind != "real" or ends != (-sympy.oo, sympy.oo):
        return None
    if degree(log_density, x) != 2 or log_density.has(*INTEGRALS):
        return None
    variance = sympy.cancel(-1 / log_density.diff(x, 2))
    mean = sympy.cancel(variance * log_density.diff(x).subs(x, 0))
    squared_mass = sympy.exp(2 * sympy.expand(log_density.subs(x, mean))) * 2 * sympy.pi * variance
    return (symbols, mean, variance) if sympy.cancel(squared_mass) == 1 else None
