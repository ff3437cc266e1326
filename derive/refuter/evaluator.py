"""The certified value of an unfolded term at a point."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from derive.budget import Cost, count
from derive.evaluation.balls import Number, Undecided, evaluate_node
from derive.language.binding import contains
from derive.language.terms import Term
from derive.refuter import hypotheses, integrals, limits, series
from derive.refuter.budget import Budget
from derive.refuter.germs import Divergent

# Operators beyond the scalar ones. A rule returns a value that is certain, or raises
# `Undefined` if there is certainly none, or else `Undecided`.
RULES: dict[str, Callable[[Term, Evaluator], Any]] = {
    "sum": series.summation,
    "product": series.product,
    "integral": integrals.integral,
    "limit": limits.limit,
    "derivative": limits.derivative,
    "forall": hypotheses.forall,
    "finite": hypotheses.finite,
    "dominated": hypotheses.dominated,
}


class Evaluator:
    """Call it on a term, inside `balls.precision`. It remembers the values of subterms."""

    def __init__(self, point: Mapping[Term, Number], budget: Budget) -> None:
        self.budget = budget
        self.presumed: set[Term] = set()  # bodies whose limit was enclosed, but may not exist
        self.is_absolute = False  # if so, a series has a value only if it converges absolutely
        self._point = point
        self._known: dict[Term, Any] = dict(point)
        self._outer: tuple[Term, Evaluator] | None = None

    def bind(self, variable: Term, number: Number) -> Evaluator:
        inner = Evaluator({variable: number}, self.budget)
        inner._outer, inner.presumed = (variable, self), self.presumed
        inner.is_absolute = self.is_absolute
        return inner

    def absolute(self, term: Term) -> Evaluator:
        """For this term, at the same point. It forgets the series that were summed in pairs."""
        if self.is_absolute or not contains(term, "sum", "product"):
            return self
        strict = Evaluator(self._point, self.budget)
        if self._outer is not None:
            strict._outer = self._outer[0], self._outer[1].absolute(term)
        strict.is_absolute, strict.presumed = True, self.presumed
        return strict

    def __call__(self, term: Term) -> Any:
        found = self._known.get(term)
        if found is None:
            if self._outer is not None and self._outer[0] not in term.free:
                return self._outer[1](term)
            rule = RULES.get(term.op)
            found = self._known[term] = rule(term, self) if rule else self._scalar(term)
        return found

    def _scalar(self, term: Term) -> Any:
        count(Cost.EVALUATION)
        try:
            return evaluate_node(term, self)
        except Divergent as divergence:
            if term.op in ("neg", "provided"):
                raise Divergent(divergence.direction * (-1 if term.op == "neg" else 1)) from None
            if term.op == "div":
                self._require_finite(term.args[1])
            elif term.op not in ("add", "mul"):
                raise Undecided from None  # the author may well mean exp(-∞) = 0
            raise Divergent(0) from None

    def _require_finite(self, term: Term) -> None:
        try:
            self(term)
        except Divergent:
            raise Undecided from None
