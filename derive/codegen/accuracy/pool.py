"""Forms of one term, each with its measured cost at every point, and the search for more."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from derive.codegen.accuracy.algebra import tidy
from derive.codegen.accuracy.operations import replaced, size
from derive.codegen.accuracy.polish import open_parts, polished, strategies
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.rules import alternatives, in_range
from derive.errors import TooLargeError
from derive.evaluation.floats import Array
from derive.language.terms import Term

GOOD = 5  # ulps, times the condition number: a form that stays within this is left alone
_FINE = 2.5  # no error up to this has a cost
_FAILURE = 60  # the least cost of a point that is well outside the promise
_SPILL = 12  # of a point at which the value is right, but a gradient would be NaN
_SHORTLIST = 24


class Pool:
    def __init__(self, reference: Reference, budget: int, known: dict[Term, Term]) -> None:
        """`budget` is how many forms may be measured. Counting them keeps the search deterministic.

        `known` has finished forms of subterms, which are tried wherever those turn up.
        """
        self._reference, self._budget, self._known = reference, budget, known
        self._floats = reference.sample.floats
        self.costs: dict[Term, Array] = {}
        self.best = np.full(reference.sample.count, np.inf)
        self._queue: list[tuple[float, int, int, Term]] = []
        self._seen: set[Term] = set()
        self._largest = 3 * size(reference.term) + 64

    def cost(self, form: Term) -> Array:
        """Mostly by error over condition number; a little by error alone, and by overflow."""
        reference = self._reference
        errors = reference.error(self._floats(form))
        excess = errors / reference.allowances
        bits = np.log2(np.maximum(excess, _FINE) / _FINE)
        costs = 6 * np.minimum(bits, 2) + np.where(excess > 10, _FAILURE + np.minimum(bits, 20), 0)
        costs += np.log2(np.clip(errors, 3, 96) / 3) * np.isfinite(reference.allowances)
        costs += _SPILL * (self._floats.spills(form) & reference.finite)
        return np.rint(costs)

    def add(self, form: Term) -> float:
        """Measure a form, and give by how much it lowers the best costs."""
        if form in self.costs or size(form) > self._largest:
            return 0
        self._budget -= 1
        costs = self.costs[form] = self.cost(form)
        gain = np.minimum(self.best - costs, 100).clip(0)
        self.best = np.minimum(self.best, costs)
        return float(gain[gain > 5].sum())

    def offer(self, form: Term, depth: int = 0) -> float:
        """Measure a form and its polish, and queue it to be rewritten further."""
        if form in self._seen or size(form) > self._largest:
            return 0
        self._seen.add(form)
        finished = replaced(form, self._known) if self._known else form
        variants = dict.fromkeys([form, polished(form), polished(finished)])
        gains = {variant: self.add(variant) for variant in variants}
        gain = sum(gains.values())
        rank = size(form) + 4 * depth - (1000 if gain else 0)
        heapq.heappush(self._queue, (rank, len(self._seen), depth, form))
        for variant in variants:
            if gains[variant] and variant not in self._seen:
                self._seen.add(variant)
                heapq.heappush(self._queue, (rank, len(self._seen), depth, variant))
        return gain

    def explore(self, ignored: Array, max_idle: int) -> None:
        """Rewrite until each point has a good form, or so many forms in a row bring nothing."""
        idle, rounds = 0, 0
        while self._queue and idle < max_idle and self._budget > 0:
            if rounds and not np.any((self.best >= _SPILL) & ~ignored):
                return
            *_, depth, form = heapq.heappop(self._queue)
            gain = 0.0
            with suppress(TooLargeError, ZeroDivisionError):
                for other in _rewrites(form, whole=depth == 0):
                    gain += self.offer(other, depth + 1)
                    if self._budget <= 0:
                        break
            idle, rounds = (0 if gain > _FAILURE else idle + 1), rounds + 1

    def shortlist(self, banned: Iterable[Term]) -> list[Term]:
        """The forms that are best overall, and those that mend what the others leave."""
        excluded = set(banned)
        forms = sorted((form for form in self.costs if form not in excluded), key=size)
        costs = np.array([self.costs[form] for form in forms])
        totals = costs.sum(axis=1) + [price(form) for form in forms]
        chosen = dict.fromkeys(np.argsort(totals, kind="stable")[:6].tolist())
        rough = costs // 4 * 10**6
        for ranks in (totals, np.arange(len(forms))):  # at each point the best, and the simplest
            winners = np.bincount((rough + ranks[:, None]).argmin(axis=0))
            order = np.argsort(-winners, kind="stable")[: _SHORTLIST // 2]
            chosen |= dict.fromkeys(order[winners[order] > 0].tolist())
        return [forms[place] for place in sorted(chosen)]


def price(form: Term) -> int:
    return 2 * size(form)


def _rewrites(form: Term, whole: bool) -> Iterator[Term]:
    plain = tidy(form)
    yield plain
    if whole:
        yield from strategies(plain)
    parts = open_parts(plain)
    for part in parts:
        for other in alternatives(part):
            yield tidy(replaced(plain, {part: other}))
    # A product's own numerator and denominator are no products of their own.
    inner = {arg for part in parts if part.op in ("mul", "div") for arg in part.args}
    products = [part for part in parts if part.op in ("mul", "div", "pow") and part not in inner]
    ranged = {part: list(in_range(part)) for part in products}
    for part, others in ranged.items():
        yield from (replaced(plain, {part: other}) for other in others)
    if len(safest := {part: others[-1] for part, others in ranged.items() if others}) > 1:
        yield replaced(plain, safest)
