"""The gradient that automatic differentiation gives, wherever the value is finite."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from derive.auditing.calling import Outcome, attempt, shortest
from derive.auditing.comparing import Comparison
from derive.auditing.findings import Example, Finding
from derive.auditing.libraries import FORMATS, as_floats
from derive.auditing.points import intricacy
from derive.auditing.precision import Scan
from derive.auditing.reference import Point

_HEADROOM = 4


class Gradients:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._subject = comparison, comparison.subject
        self._reference = comparison.reference
        self._names = [
            each.name for each in self._reference.formula.arguments for _ in each.entries
        ]
        self._reals = [x.name for x in self._reference.formula.arguments if not x.is_integer]
        self._by_counts: dict[tuple[Any, ...], Any] = {}

    def check(self, scans: Sequence[Scan]) -> list[Finding]:
        if not self._subject.library.has_gradients or not self._reals:
            return []
        point = self._comparison.points.generic[0]
        if self._subject.at(point).library is not self._subject.library:
            return [Finding("note", "gradient", "It returns no tensor, so it has no gradient.")]
        if (outcome := self._at(point, self._subject.dtype)).failed:
            example = outcome.example(self._subject.inputs(point), self._subject.shape)
            return [Finding("warning", "gradient", "Its gradient cannot be taken.", example)]
        return [*self._wrong(), *(finding for scan in scans for finding in self._not_finite(scan))]

    def _at(self, point: Point, dtype: str) -> Outcome:
        """For each entry of the point, the slope of the result for one copy of it."""
        subject = self._subject
        with subject.library.computing_in(dtype):
            arrays = subject.arrays(subject.filled(point), dtype)
            counts = {name: value for name, value in arrays.items() if name not in self._reals}
            if (key := tuple(map(str, counts.values()))) not in self._by_counts:
                self._by_counts[key] = subject.library.gradient(partial(self._call, counts))
            return attempt(
                lambda: self._slopes(self._by_counts[key]([arrays[x] for x in self._reals]))
            )

    def _call(self, counts: dict[str, Any], *arrays: Any) -> Any:
        result = self._subject.call(counts | dict(zip(self._reals, arrays, strict=True)))
        copies = math.prod(result.shape) // len(self._reference.formula.values)
        return result if copies == 1 else result.reshape(copies, -1)[0]

    def _slopes(self, gradients: Sequence[Any]) -> Any:
        found, parts = dict(zip(self._reals, gradients, strict=True)), []
        for each in self._reference.formula.arguments:
            values = as_floats(found[each.name])[0] if each.name in found else np.zeros(each.shape)
            parts.append(values.reshape(-1, len(each.entries)).sum(axis=0))
        return np.concatenate(parts) / self._subject.weight

    def _wrong(self) -> list[Finding]:
        comparison, dtype = self._comparison, self._subject.dtype
        points = comparison.points.ordinary
        typical = np.abs(np.nan_to_num([self._reference.slopes(x) for x in points])).mean(axis=0)
        for point, sizes in zip(points, comparison.sizes(points), strict=True):
            got, expected = self._at(point, dtype).values, self._reference.slopes(point)
            allowed = max(1e-3, 8 * comparison.unit) * (np.abs(expected) + typical + sizes.sum())
            if (wrong := np.isfinite(got) & (np.abs(got - expected) > allowed)).any():
                column = int(wrong.argmax())
                message = f"Its value is right, but its gradient in {self._names[column]} is not."
                return [self._finding("gradient", message, point, column, dtype)]
        return []

    def _not_finite(self, scan: Scan) -> list[Finding]:
        kind = FORMATS[scan.dtype]
        limit = min(kind.largest, scan.format.largest) / _HEADROOM
        for point in sorted(
            scan.points, key=lambda p: intricacy(tuple(shortest(x, kind) for x in p))
        ):
            outcome = self._at(point, scan.dtype)
            if outcome.failed or np.isfinite(outcome.values).all():
                continue
            broken = ~np.isfinite(outcome.values) & (np.abs(self._reference.slopes(point)) < limit)
            if broken.any() and np.abs(self._reference.value(point)).max() < limit:
                column = int(broken.argmax())
                what = "NaN" if np.isnan(outcome.values[column]) else "infinite"
                message = (
                    f"In {scan.dtype} its gradient in {self._names[column]} is {what} "
                    "where its value and the true gradient are finite."
                )
                return [self._finding("nan-gradient", message, point, column, scan.dtype)]
        return []

    def _finding(self, kind: str, message: str, point: Point, column: int, dtype: str) -> Finding:
        got, expected = self._at(point, dtype).values, self._reference.slopes(point)
        inputs = self._subject.inputs(point, dtype)
        example = Example(inputs, float(got[column]), float(expected[column]), of="gradient")
        return Finding("warning", kind, message, example, dtype)
