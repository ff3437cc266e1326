"""A definition, with its expectations and divergences, as integrals that can be computed."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

import sympy

from derive.crosscheck.nodes import (
    INTEGRALS,
    JUMPS,
    Area,
    Bound,
    Expression,
    NormalMean,
    Series,
    Slope,
    degree,
    logarithm,
)
from derive.errors import InputError
from derive.language.distributions import Law
from derive.language.symbols import real
from derive.language.terms import Term, Variable
from derive.language.to_sympy import to_sympy
from derive.language.unfold import DEFINITIONS

# The value of each symbol: an expression, or for an indexed symbol a dict of them by index.
Scope: TypeAlias = Mapping[Term, Any]

MAX_UNROLLED = 64  # terms of a sum or product, or independent coordinates


class Lowering:
    """Converts terms. One instance gives every bound variable a name of its own."""

    def __init__(self) -> None:
        self._serials = count()

    def variable(self, integer: bool = False) -> Expression:
        return sympy.Symbol(f"v{next(self._serials)}", **{"integer" if integer else "real": True})

    def lower(self, term: Term, scope: Scope) -> Expression:
        args = term.args
        match term.op:
            case "symbol":
                if term not in scope:
                    raise InputError(f"the definition uses {term}, which is not an argument")
                return scope[term]
            case "index":
                entries, index = self.lower(args[0], scope), self.lower(args[1], scope)
                if len(args) > 2 or index not in entries:
                    raise InputError(f"the point gives no value for `{term}` at the index {index}")
                return entries[index]
            case "named" | "statistic" | "provided":
                return self.lower(args[0], scope)
            case "density":
                return self.lower(DEFINITIONS["density"](term), scope)
            case "log":
                return logarithm(self.lower(args[0], scope), _is_made_of_densities(args[0]))
            case "expectation":
                return self._mean(
                    args[2], scope, lambda x: self.lower(args[0], {**scope, args[1]: x})
                )
            case "sample_expectation":
                return self._joint_mean(term, scope)
            case "kl":
                return self._divergence(args[0], scope, args[1], scope)
            case "derivative":
                t, at = self.variable(), self.lower(args[2], scope)
                body = self.lower(args[0], {**scope, args[1]: t})
                if body.has(*INTEGRALS):
                    return Slope(Bound(t, body), at)
                return body.diff(t).xreplace({t: at})
            case "integral" | "sum" | "product":
                return self._ranged(term, scope)
            case "apply" | "measure" | "limit" | "forall":
                raise InputError(f"`{term}` cannot be computed at a point")
        slots = tuple(real(f"slot{position}") for position in range(len(args)))
        values = {slot: self.lower(arg, scope) for slot, arg in zip(slots, args, strict=True)}
        return to_sympy(Term(term.op, slots, term.data), values)

    def _ranged(self, term: Term, scope: Scope) -> Expression:
        body, variable = term.args[:2]
        lower, upper = (self.lower(end, scope) for end in term.args[2:])
        short = lower.is_Integer and upper.is_Integer and upper - lower < MAX_UNROLLED
        if term.op == "product" or (term.op == "sum" and short):
            parts = [self.lower(body, inner) for inner in self._unrolled(term, scope)]
            return (sympy.Add if term.op == "sum" else sympy.Mul)(*parts)
        x = self.variable(integer=term.op == "sum")
        factors = sympy.Mul.make_args(self.lower(body, {**scope, variable: x}))
        nested = [factor for factor in factors if factor.has(*INTEGRALS)]
        weight = sympy.Mul(*(factor for factor in factors if factor not in nested))
        node = Series if term.op == "sum" else Area
        return node(Bound(x, weight), Bound(x, sympy.Mul(*nested)), lower, upper)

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

    def _log_density(self, distribution: Term, scope: Scope, x: Expression) -> Expression:
        """At an `x` that is inside the support."""
        law: Law = distribution.data[0]
        inner = {**self._parameters(distribution, scope), law.variable: x}
        return logarithm(self.lower(law.density, inner), density=True)

    def _mean(
        self, distribution: Term, scope: Scope, body: Callable[[Expression], Expression]
    ) -> Expression:
        law: Law = distribution.data[0]
        parameters = self._parameters(distribution, scope)
        discrete = law.variable.data.kind == "integer"
        x = self.variable(integer=discrete)
        value = body(x)
        if gaussian := _as_gaussian(law):
            symbols, *moments = gaussian
            values = dict(zip(symbols, parameters.values(), strict=True))
            mean, variance = (moment.xreplace(values) for moment in moments)
            # Moving the samples with the parameters would miss what a jump adds to a derivative.
            if not any(x in jump.free_symbols for jump in value.atoms(*JUMPS)):
                standardised = value.xreplace({x: mean + sympy.sqrt(variance) * x})
                fixed, moving = _split(standardised, x)
                return fixed + NormalMean(Bound(x, moving))
        weight = sympy.exp(self._log_density(distribution, scope, x))
        ends = (self.lower(end, parameters) for end in law.support)
        return (Series if discrete else Area)(Bound(x, weight), Bound(x, value), *ends)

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
            other = self.lower(Term("density", (p, at)), {**p_scope, at: x})
            return self._log_density(q, q_scope, x) - logarithm(other, density=True)

        return self._mean(q, q_scope, log_ratio)


def _is_made_of_densities(term: Term) -> bool:
    if term.op in ("mul", "div"):
        return all(map(_is_made_of_densities, term.args))
    if term.op in ("product", "named"):
        return _is_made_of_densities(term.args[0])
    return term.op == "density"


def _split(expr: Expression, x: Expression) -> tuple[Expression, Expression]:
    """The terms of a sum that are free of `x`, and the others."""
    parts = sympy.Add.make_args(expr)
    moving = [part for part in parts if x in part.free_symbols]
    return sympy.Add(*(part for part in parts if part not in moving)), sympy.Add(*moving)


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
