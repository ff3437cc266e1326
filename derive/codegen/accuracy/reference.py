"""A term's true values at a sample, in ball arithmetic, and the error of any form against them."""

import operator
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
from flint import arb

from derive.codegen.accuracy.floats import Array
from derive.codegen.accuracy.operations import GAMMAS, constant_of
from derive.codegen.accuracy.sampling import Sample
from derive.evaluation.balls import Undecided, Undefined, evaluate_node, precision, settle
from derive.kernel.scope import needed_parts
from derive.language.binding import contains
from derive.language.operators import spellings
from derive.language.terms import ZERO, Term, half

LOST = 2.0**60  # the error, in ulps, of a result that has nothing to do with the truth
_PRECISIONS = (128, 384, 1280, 2560, 5120)
_STEP = 56  # derivatives are differences over a relative step of 2**-56
_ACCURATE = _STEP + 8
_NEGLIGIBLE, _HUGE = arb(2) ** -1100, arb(2) ** 1100

_STEPS = ("sign", "floor", "ceiling")  # these are left to the careful evaluator
_DIRECT: dict[str, Callable[..., Any]] = {
    **{op: getattr(arb, method) for op, method in spellings("arb").items() if op not in _STEPS},
    **{"add": operator.add, "mul": operator.mul, "neg": operator.neg, "div": operator.truediv},
}


class _Balls:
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
            return _Balls({}, 1)(term) * self._count
        if op in ("add", "mul", "min", "max"):
            return reduce(lambda a, b: list(map(_DIRECT[op], a, b)), map(self, args))
        if op in _DIRECT:
            return list(map(_DIRECT[op], *map(self, args)))
        if op == "pow" and args[1] is half:
            return list(map(arb.sqrt, self(args[0])))
        if op == "pow" and constant_of(args[1]) == 2:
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


class Reference:
    """Errors are in ulps of the true value. `excess` divides them by the condition number."""

    def __init__(self, term: Term, sample: Sample) -> None:
        self.term, self.sample = term, sample
        self.values = np.full(sample.count, np.nan)  # NaN where there is no value, or none is known
        self.undefined = np.zeros(sample.count, bool)
        self.bits = np.zeros(sample.count, int)  # the precision that each point needed
        self._levels: list[tuple[int, Array, _Balls]] = []
        self._sensitivity = np.full(sample.count, np.nan)
        pending = np.arange(sample.count)
        for bits in _PRECISIONS[:3] if contains(term, *GAMMAS) else _PRECISIONS:  # these are slow
            if len(pending):
                with precision(bits):
                    pending = self._evaluate(bits, pending)
        sizes, tiny = np.abs(self.values), sample.by_dtype("tiny")
        self._largest = sample.by_dtype("max")
        self.known, self._overflows = ~np.isnan(sizes), sizes > self._largest
        self.normal = (sizes >= tiny) & ~self._overflows
        self.finite = sizes <= self._largest
        self._ulps = np.where(
            self.normal, np.ldexp(sample.by_dtype("eps"), np.frexp(sizes)[1] - 1), tiny / 2
        )
        self._relative = np.where(self.normal, self._ulps / sizes, sample.by_dtype("eps"))

    def _evaluate(self, bits: int, places: Array) -> Array:
        """Fill in the values that this precision settles, and give the other places."""
        columns = {
            x: list(map(arb, own[places].tolist())) for x, own in self.sample.columns.items()
        }
        balls, left = _Balls(columns, len(places)), []
        parts = list(needed_parts(self.term))
        for own, (place, ball) in enumerate(zip(places.tolist(), balls(self.term), strict=True)):
            if ball.rel_accuracy_bits() >= _ACCURATE and ball.is_finite():
                self.values[place] = float(ball)
            elif not ball.is_finite():
                if balls.is_undefined(parts, own):
                    self.undefined[place] = True
                else:
                    left.append(place)
            elif ball.abs_upper() < _NEGLIGIBLE:
                self.values[place] = 0
            elif ball.abs_lower() > _HUGE:
                self.values[place] = np.inf if ball > 0 else -np.inf
            else:
                left.append(place)
        self.bits[places] = bits
        self._levels.append((bits, places, balls))
        return np.array(left, int)

    def normal_places(self, dtype: str) -> Array:
        """Those of the dtype's points at which the value is a normal number."""
        own = np.arange(self.sample.count)[self.sample.places(dtype)]
        return own[self.normal[own]]

    def error(self, values: Array) -> Array:
        """A result below the normal numbers need only be as small, and one above them as large."""
        errors = np.fmin(np.abs(values - self.values) / self._ulps, LOST)
        is_large = values * np.sign(self.values) >= self._largest / 2
        return np.where(self.finite, errors, np.where(self._overflows & ~is_large, LOST, 0))

    def excess(self, values: Array, above: float = 0) -> Array:
        """The error over the condition number. Errors up to `above` may be left undivided."""
        errors = self.error(values)
        return errors / self.allowance(errors > above)

    @cached_property
    def allowances(self) -> Array:
        return self.allowance(self.known)

    def allowance(self, wanted: Array) -> Array:
        """The condition number, at least 1; infinite where rounding an argument changes all."""
        missing = wanted & self.finite & np.isnan(self._sensitivity)
        for bits, places, balls in self._levels:
            if len(own := np.flatnonzero(missing[places] & (self.bits[places] == bits))):
                with precision(bits):
                    self._sensitivity[places[own]] = self._differences(
                        balls, own.tolist(), places[own]
                    )
        numbers = np.fmax(self._sensitivity, 1)
        return np.where(self.normal & (numbers * self._relative > 1 / 16), np.inf, numbers)

    def _differences(self, balls: _Balls, own: list[int], places: Array) -> Array:
        """Σ |x ∂f/∂x|, over |f| or the least size that counts."""
        known = {term: [column[i] for i in own] for term, column in balls.known.items()}
        units = list(map(arb, (self._ulps / self._relative)[places].tolist()))
        factor, total = 1 + arb(2) ** -_STEP, np.zeros(len(own))
        for symbol in (x for x in self.sample.columns if x in self.term.free):
            same = {term: column for term, column in known.items() if symbol not in term.free}
            moved = _Balls(same | {symbol: [x * factor for x in known[symbol]]}, len(own))
            triples = zip(moved(self.term), known[self.term], units, strict=True)
            changes = np.abs([float((after - before) / unit) for after, before, unit in triples])
            total += np.where(np.isnan(changes), 0, changes)
        return total * 2.0**_STEP
