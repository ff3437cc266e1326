"""From a pool of forms to one piecewise form, every branch of which is proved or bounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derive.codegen.accuracy import proofs, taylor
from derive.codegen.accuracy.algebra import literal, tidy
from derive.codegen.accuracy.operations import FUNCTIONS, constant_of, finished, size
from derive.codegen.accuracy.pool import Pool, price
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.regimes import BRANCH_COST, Conditions, Plan, plan
from derive.codegen.accuracy.simulation import Simulation
from derive.evaluation.floats import Array
from derive.language.binding import contains, subterms
from derive.language.functions import Piecewise
from derive.language.logic import Ne, negate
from derive.language.terms import TRUE, ZERO, Term, number

_RADII = [Fraction(2) ** -n for n in (-1, 0, 1, 2, 3, 5, 8, 12)]
_MOST_QUANTITIES, _ATTEMPTS = 8, 8


@dataclass(frozen=True)
class Series:
    """A term of one symbol, near a centre. The centre None is infinity."""

    symbol: Term
    centre: Fraction | None
    truncation: taylor.Truncation
    is_needed: bool  # the term is 0/0 there, so only a series gives the limit and a gradient

    @property
    def form(self) -> Term:
        step = 1 / self.symbol if self.centre is None else tidy(self.symbol - literal(self.centre))
        return self.truncation.at(step)

    @property
    def condition(self) -> Term:
        radius = self.truncation.radius
        if self.centre is None:
            return abs(self.symbol) > number(1 / radius)
        return abs(tidy(self.symbol - literal(self.centre))) < number(radius)


def centres(reference: Reference) -> list[Fraction]:
    """The round numbers, and the term's own, that the sample comes close to."""
    if len(reference.term.free) != 1:
        return []
    [symbol] = reference.term.free
    numbers = [value for part in subterms(reference.term) if (value := constant_of(part))]
    listed = [Fraction(0), Fraction(1), Fraction(1, 2), Fraction(2), *numbers[:4]]
    signed = dict.fromkeys(s * x for x in listed for s in (1, -1) if x == float(x) and abs(x) < 1e6)
    column = reference.sample.columns[symbol][reference.known]
    return [x for x in signed if np.any(np.abs(column - float(x)) < 2**-8 * max(1, abs(float(x))))]


def holes(form: Term, reference: Reference) -> list[Fraction]:
    """The centres at which `form` is NaN."""
    listed = centres(reference)
    columns = dict.fromkeys(reference.term.free, np.array(listed, float))
    values: Array = Simulation(columns, len(listed))(form) if listed else []
    return [centre for centre, value in zip(listed, values, strict=True) if np.isnan(value)]


def series_options(reference: Reference, costs: Array) -> list[list[Series]]:
    """For each centre near which these costs are high, a series for each of a few radii."""
    term, found = reference.term, []
    if len(term.free) != 1 or next(iter(term.free)).data.kind == "integer":
        return []
    [symbol], missing = term.free, holes(term, reference)
    column = reference.sample.columns[symbol]
    for centre in [*centres(reference), None]:
        steps = np.abs(1 / column if centre is None else column - float(centre))
        if centre in missing or np.sum(costs[steps < 2**-6] > 20) > 1:
            listed = taylor.estimates(taylor.about(term, symbol, centre), _RADII)
            options = [
                Series(symbol, centre, x, centre in missing and x.order >= 0) for x in listed
            ]
            found += [options] * bool(options)
    return found


class Assembly:
    def __init__(self, reference: Reference, facts: Sequence[Term], pool: Pool) -> None:
        self._reference, self._facts, self._pool = reference, facts, pool
        self._term = reference.term
        self._floats = reference.sample.floats
        self._doubles = Simulation(reference.sample.columns, reference.sample.count)
        self._banned: list[Term] = []

    def best(self, options: list[list[Series]], fallback: Term) -> Term:
        """Whatever the kernel does not accept is set aside, and the choice is made again."""
        for _ in range(_ATTEMPTS):
            forms = self._pool.shortlist(self._banned)
            conditions = Conditions(self._quantities(forms), self._floats)
            series, chosen = self._choose(forms, conditions, options)
            bounded = [self._certified(one) for one in series]
            if failed := [a for a, b in zip(series, bounded, strict=True) if b is None]:
                options = [[one for one in own if one not in failed] for own in options]
                continue
            cases = [(forms[form], conditions[place]) for place, form in chosen.cases]
            cases.append((forms[chosen.default], TRUE))
            if self._are_proved(cases, series):
                near = [(one.form, one.condition) for one in bounded if one is not None]
                return Piecewise(*near, *cases) if near or cases[1:] else cases[0][0]
        return fallback

    def _choose(
        self, forms: list[Term], conditions: Conditions, options: list[list[Series]]
    ) -> tuple[list[Series], Plan]:
        costs = np.array([self._pool.costs[form] for form in forms])
        prices = np.array([price(form) for form in forms])

        def planned(series: list[Series]) -> tuple[float, list[Series], Plan]:
            left, cost = np.ones(costs.shape[1], bool), 0.0
            for one in series:
                inside = left & self._floats(one.condition)
                terms = len(one.truncation.polynomial.coefficients)
                cost += self._pool.cost(one.form)[inside].sum() + BRANCH_COST + 10 + terms / 2
                left &= ~inside
            found = plan(costs * left, prices, conditions)
            return cost + found.cost, series, found

        best = planned([])
        for own in filter(None, options):
            # Round a hole, a wide series keeps the gradient accurate too.
            listed = own[: 2 if own[0].is_needed else 4]
            tried = [planned([*best[1], one]) for one in listed]
            best = min([*[best] * (not own[0].is_needed), *tried], key=lambda one: one[0])
        return best[1:]

    def _certified(self, series: Series) -> Series | None:
        function = taylor.about(self._term, series.symbol, series.centre)
        found = taylor.certified(function, series.truncation.radius)
        if found is None or not all(
            proofs.tends_to(part / taylor.STEP ** literal(order), taylor.STEP, ZERO, "+", ZERO, ())
            for part, order in found.vanishing
        ):
            return None
        return Series(series.symbol, series.centre, found, series.is_needed)

    def _are_proved(self, cases: list[tuple[Term, Term]], series: list[Series]) -> bool:
        """The exact branches must hold under a series too: the cross-checks compare the two."""
        facts = [*self._facts]
        facts += [Ne(one.symbol, literal(one.centre)) for one in series if one.centre is not None]
        count = len(self._banned)
        for form, condition in cases:
            own = facts if condition is TRUE else [*facts, condition]
            if not proofs.is_same(form, self._term, own):
                self._banned.append(form)
            if condition is not TRUE:
                side = condition.args[0]
                side = side.args[0] if side.op == "abs" else side
                if not proofs.is_defined(side, self._term, facts):
                    self._banned.append(side)
                facts.append(negate(condition))
        return len(self._banned) == count

    def _is_steady(self, quantity: Term) -> bool:
        """A condition on something that itself cancels or overflows would only fit the sample."""
        own = self._reference.normal_places("float32")
        single, double = (f(quantity)[own].clip(-1e31, 1e31) for f in (self._floats, self._doubles))
        return np.allclose(single, double, rtol=1 / 4, atol=1e-31, equal_nan=True)

    def _quantities(self, forms: list[Term]) -> list[Term]:
        """The symbols, and what the forms' functions and conditions are applied to."""
        symbols = list(self._reference.sample.columns)
        found = symbols.copy()
        for part in subterms(self._term, *map(finished, forms)):
            if part.op in (*FUNCTIONS, "relation", "min", "max") or (
                part.op == "pow" and part.args[0].op == "add"
            ):
                found += [arg.args[0] if arg.op in ("neg", "abs") else arg for arg in part.args]
        found += [a - b for a in symbols for b in symbols[symbols.index(a) + 1 :]][:1]
        plain = [
            x
            for x in dict.fromkeys(found)
            if x.free and x not in self._banned and not contains(x, "piecewise", "series")
            if self._is_steady(x)
        ]
        most = 3 if len(symbols) == 1 else len(symbols) + _MOST_QUANTITIES
        return sorted(plain, key=size)[:most]
