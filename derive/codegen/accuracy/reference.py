"""A term's true values at a sample, in ball arithmetic, and the error of any form against them."""

from functools import cached_property

import numpy as np
from flint import arb

from derive.codegen.accuracy.operations import GAMMAS
from derive.codegen.accuracy.sampling import Sample
from derive.evaluation.ball_columns import Balls
from derive.evaluation.balls import precision
from derive.evaluation.floats import Array
from derive.kernel.scope import needed_parts
from derive.language.binding import contains
from derive.language.terms import Term

LOST = 2.0**60  # the error, in ulps, of a result that has nothing to do with the truth
_PRECISIONS = (128, 384, 1280, 2560, 5120)
_STEP = 56  # derivatives are differences over a relative step of 2**-56
_ACCURATE = _STEP + 8
_NEGLIGIBLE, _HUGE = arb(2) ** -1100, arb(2) ** 1100


class Reference:
    """Errors are in ulps of the true value. `excess` divides them by the condition number."""

    def __init__(self, term: Term, sample: Sample) -> None:
        self.term, self.sample = term, sample
        self.values = np.full(sample.count, np.nan)  # NaN where there is no value, or none is known
        self.undefined = np.zeros(sample.count, bool)
        self.bits = np.zeros(sample.count, int)  # the precision that each point needed
        self._levels: list[tuple[int, Array, Balls]] = []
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
        balls, left = Balls(columns, len(places)), []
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

    def _differences(self, balls: Balls, own: list[int], places: Array) -> Array:
        """Σ |x ∂f/∂x|, over |f| or the least size that counts."""
        known = {term: [column[i] for i in own] for term, column in balls.known.items()}
        units = list(map(arb, (self._ulps / self._relative)[places].tolist()))
        factor, total = 1 + arb(2) ** -_STEP, np.zeros(len(own))
        for symbol in (x for x in self.sample.columns if x in self.term.free):
            same = {term: column for term, column in known.items() if symbol not in term.free}
            moved = Balls(same | {symbol: [x * factor for x in known[symbol]]}, len(own))
            triples = zip(moved(self.term), known[self.term], units, strict=True)
            changes = np.abs([float((after - before) / unit) for after, before, unit in triples])
            total += np.where(np.isnan(changes), 0, changes)
        return total * 2.0**_STEP
