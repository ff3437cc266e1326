"""Which form to use where: a short list of conditions, chosen by measured cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from derive.codegen.accuracy.algebra import literal
from derive.codegen.accuracy.simulation import Simulation
from derive.evaluation.floats import Array
from derive.language.logic import relation
from derive.language.terms import Term

BRANCH_COST = 30
_MOST_BRANCHES = 4
# Where several thresholds do as well, the first is taken.
_SIZES = [Fraction(x) for x in ("1", "2", "1/2", "4", "1/4", "8", "1/8", "16", "32", "1/32")]
_SIZES += [Fraction(10) ** n for n in (3, -3, 6, -6, 9, -9, 15, -15, 30, -30)]
_SIGNED = [Fraction(0), *_SIZES, *(-x for x in _SIZES[:9])]


class Conditions:
    """Comparisons of a few quantities with round numbers. Each divides the sample its own way."""

    def __init__(self, quantities: Sequence[Term], floats: Simulation) -> None:
        self._listed: list[tuple[Term, str, Fraction]] = []
        rows, seen = [], set()
        for quantity in quantities:
            for side, bounds in ((quantity, _SIGNED), (abs(quantity), _SIZES)):
                column, values = np.array(bounds, float)[:, None], floats(side)
                for sign, masks in ((">", values > column), ("<", values < column)):
                    for bound, mask in zip(bounds, masks, strict=True):
                        if (key := mask.tobytes()) not in seen:
                            seen.add(key)
                            rows.append(mask)
                            self._listed.append((side, sign, bound))
        self.masks = np.array(rows)
        self.weights = self.masks.astype(np.float32).T.copy()

    def __getitem__(self, place: int) -> Term:
        side, sign, bound = self._listed[place]
        is_round = (bound.denominator == 1 and bound < 1000) or 1 / 100 < abs(bound) < 1
        return relation(side, sign, literal(bound) if is_round else Term("decimal", (), bound))


@dataclass(frozen=True)
class Plan:
    cases: tuple[tuple[int, int], ...]  # a condition and a form; the first that holds is taken
    default: int
    cost: float


def plan(costs: Array, prices: Array, conditions: Conditions) -> Plan:
    """`costs` has a row for each form and a column for each point; `prices` is for having a form.

    Costs are small whole numbers, so that sums are exact and the choice is the same everywhere.
    """
    planner = _Planner(costs.astype(np.float32), prices.astype(np.float32), conditions)
    best = planner.completed(())
    if best.cost - prices.min() > BRANCH_COST:
        best = min(best, planner.split(), key=lambda one: one.cost)
    while True:
        options = planner.neighbours(best)
        if (found := min(options, key=lambda one: one.cost)).cost >= best.cost:
            return best
        best = found


class _Planner:
    def __init__(self, costs: Array, prices: Array, conditions: Conditions) -> None:
        self._costs, self._prices, self._conditions = costs, prices, conditions

    def completed(self, cases: tuple[tuple[int, int], ...]) -> Plan:
        """These cases, and the best form for the points that they leave."""
        left, cost = np.ones(self._costs.shape[1], bool), 0.0
        for condition, form in cases:
            mask = self._conditions.masks[condition]
            cost += self._costs[form, left & mask].sum() + self._prices[form] + BRANCH_COST
            left &= ~mask
        totals = self._costs[:, left].sum(axis=1) + self._prices
        return Plan(cases, int(totals.argmin()), float(cost + totals.min()))

    def split(self) -> Plan:
        """The best plan with one condition."""
        inside = self._costs @ self._conditions.weights
        outside = self._costs.sum(axis=1, keepdims=True) - inside + self._prices[:, None]
        inside += self._prices[:, None]
        condition = int((inside.min(axis=0) + outside.min(axis=0)).argmin())
        return self.completed(((condition, int(inside[:, condition].argmin())),))

    def neighbours(self, current: Plan) -> list[Plan]:
        """With a case dropped, replaced or added."""
        cases, found = current.cases, [current]
        for place in range(len(cases) + 1):
            before = cases[:place]
            if place < len(cases):
                found.append(self.completed(before + cases[place + 1 :]))
                found.append(self._between(before, cases[place + 1 :], current.default))
            if len(cases) < _MOST_BRANCHES:
                found.append(self._between(before, cases[place:], current.default))
        return found

    def _between(
        self, before: tuple[tuple[int, int], ...], after: tuple[tuple[int, int], ...], default: int
    ) -> Plan:
        masks, later = self._conditions.masks, self._costs[default]
        for condition, form in reversed(after):
            later = np.where(masks[condition], self._costs[form], later)
        reached = ~np.any(masks[[condition for condition, _ in before]], axis=0)
        changes = ((self._costs - later) * reached) @ self._conditions.weights
        condition, form = divmod(int((changes.T + self._prices).argmin()), len(self._prices))
        return self.completed((*before, (condition, form), *after))
