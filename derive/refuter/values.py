"""The certified values of scalar terms at a point. `evaluator` adds the other operators."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from derive.budget import Cost, count
from derive.evaluation.balls import Number, Undecided, Undefined, evaluate_node, settle
from derive.language.binding import contains
from derive.language.terms import Term
from derive.refuter.budget import Budget
from derive.refuter.germs import Divergent

_COST = Cost.EVALUATION.value  # an enum is slow to look into
_FOLDS = {"add": operator.add, "mul": operator.mul}


class Values:
    """Call it on a term, inside `balls.precision`. It remembers the values of subterms."""

    # A subclass adds its own operators here. A rule returns a value that is certain, or raises
    # `Undefined` if there is certainly none, or else `Undecided`.
    rules: ClassVar[Mapping[str, Callable[[Term, Values], Any]]] = {}

    def __init__(self, point: Mapping[Term, Number], budget: Budget) -> None:
        self.budget = budget
        self.presumed: set[Term] = set()  # bodies whose limit was enclosed, but may not exist
        self.is_absolute = False  # if so, a series has a value only if it converges absolutely
        self._point = point
        self._known: dict[Term, Any] = dict(point)
        self._outer: tuple[Term, Values] | None = None

    def bind(self, variable: Term, number: Number) -> Values:
        inner = type(self)({variable: number}, self.budget)
        inner._outer, inner.presumed = (variable, self), self.presumed
        inner.is_absolute = self.is_absolute
        return inner

    def absolute(self, term: Term) -> Values:
        """For this term, at the same point. It forgets the series that were summed in pairs."""
        if self.is_absolute or not contains(term, "sum", "product"):
            return self
        strict = type(self)(self._point, self.budget)
        if self._outer is not None:
            strict._outer = self._outer[0], self._outer[1].absolute(term)
        strict.is_absolute, strict.presumed = True, self.presumed
        return strict

    def __call__(self, term: Term) -> Any:
        found = self._known.get(term)
        return self._new(term) if found is None else found

    def or_none(self, term: Term) -> Any:
        """None where the term is undefined or undecided."""
        try:
            return self(term)
        except (Undefined, Undecided):
            return None

    def _new(self, term: Term) -> Any:
        if self._outer is not None and self._outer[0] not in term.free:
            return self._outer[1](term)
        if rule := self.rules.get(term.op):
            found = self._known[term] = rule(term, self)
            return found
        count(_COST)
        try:
            if combine := _FOLDS.get(term.op):
                # Most nodes are sums and products. This spares them a call for each argument.
                known, found = self._known.get, None
                for arg in term.args:
                    if (part := known(arg)) is None:
                        part = self._new(arg)
                    found = part if found is None else combine(found, part)
                found = settle(found)
            else:
                found = evaluate_node(term, self.__call__)
        except Divergent as divergence:
            raise self._divergence_of(term, divergence.direction) from None
        self._known[term] = found
        return found

    def _divergence_of(self, term: Term, direction: int) -> ArithmeticError:
        """What it means for a term that one of its arguments diverges."""
        if term.op in ("neg", "provided"):
            return Divergent(-direction if term.op == "neg" else direction)
        if term.op == "div":
            try:
                self(term.args[1])
            except Divergent:
                return Undecided()
        # Of any other operator, the author may well mean exp(-∞) = 0.
        return Divergent(0) if term.op in ("add", "mul", "div") else Undecided()
