"""Balls at many points at once. It is `balls.evaluate_node`, less the checks that Arb repeats."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from flint import arb

from derive.evaluation.balls import Undecided, Undefined, evaluate_node, settle
from derive.language.operators import spellings
from derive.language.terms import ZERO, Term, half

_STEPS = ("sign", "floor", "ceiling")  # these are left to the careful evaluator
_DIRECT: dict[str, Callable[..., Any]] = {
    **{op: getattr(arb, method) for op, method in spellings("arb").items() if op not in _STEPS},
    **{"add": operator.add, "mul": operator.mul, "neg": operator.neg, "div": operator.truediv},
}


class Balls:
    """Columns of balls at the working precision. What is undefined or undecided is NaN."""

    def __init__(self, known: dict[Term, list[Any]], count: int) -> None:
        self.known, self._count = known, count

    def __call__(self, term: Term) -> list[Any]:
        if term not in self.known:
            self.known[term] = self._column(term)
        return self.known[term]

    def _column(self, term: Term) -> list[Any]:
        op, args = term.op, term.args
        if not term.free and self._count > 1:
            return Balls({}, 1)(term) * self._count
        if op in ("add", "mul", "min", "max"):
            return reduce(lambda a, b: list(map(_DIRECT[op], a, b)), map(self, args))
        if op in _DIRECT:
            return list(map(_DIRECT[op], *map(self, args)))
        if op == "pow" and args[1] is half:
            return list(map(arb.sqrt, self(args[0])))
        if op == "pow" and not args[1].args and args[1].data == 2:
            return [x * x for x in self(args[0])]
        if op == "pow":
            return list(map(operator.pow, *map(self, args)))
        if op == "polygamma" and args[0] is ZERO:
            return list(map(arb.digamma, self(args[1])))
        return [self._carefully(term, place) for place in range(self._count)]

    def _carefully(self, term: Term, place: int) -> Any:
        def value(part: Term) -> Any:
            found = self(part)[place]
            return found if isinstance(found, bool) else settle(found)

        try:
            found = evaluate_node(term, value)
        except (Undefined, Undecided):
            return arb.nan()
        return found if isinstance(found, bool) else arb(found)

    def is_undefined(self, parts: Sequence[Term], place: int) -> bool:
        """Whether more precision is certain not to help."""
        part = next(p for p in parts if not arb(self(p)[place]).is_finite())
        try:
            evaluate_node(part, lambda arg: settle(arb(self(arg)[place])))
        except Undefined:
            return True
        except Undecided:
            pass
        return False
