"""The gradient that automatic differentiation gives, wherever the value is finite."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from derive.auditing.calling import Outcome, Subject, attempt
from derive.auditing.comparing import GROSS, Comparison
from derive.auditing.findings import Example, Finding, Severity
from derive.auditing.libraries import FORMATS, Gradient, as_floats
from derive.auditing.points import Points
from derive.auditing.precision import Scan
from derive.auditing.reference import Floats, Point

_HEADROOM = 4
_LABEL = re.compile(r"(?<![^_])(targets?|labels?|true|teacher)(?![^_\d])", re.IGNORECASE)
_NUDGE = 2.0**-8  # of the way to another point: off a kink, and still an allowed input


class Gradients:
    """In the arguments that are named. `severity` is that of a fault which training would meet."""

    def __init__(
        self, subject: Subject, points: Points, names: list[str], severity: Severity
    ) -> None:
        self.subject, self.points, self.names, self.severity = subject, points, names, severity
        # The argument that each entry of a point belongs to.
        self.owners = [x.name for x in subject.reference.formula.arguments for _ in x.entries]
        self._is_named = [name in names for name in self.owners]
        self._known: dict[tuple[Any, ...], Gradient] = {}

    def check(self, comparison: Comparison, scans: Sequence[Scan]) -> list[Finding]:
        point = self.points.generic[0]
        if (outcome := self.at(point, self.subject.dtype)).failed:
            return [self.refused(outcome, point)]
        reached = [
            x
            for scan in scans[:1]
            for x in scan.points
            if self.points.is_realistic(x)
            and scan.is_near(self.subject.at(x).values, self.subject.reference.value(x))
        ]
        wrong = self._wrong(comparison, list(dict.fromkeys([*self.points.ordinary, *reached])))
        return [*wrong, *(finding for scan in scans for finding in self._not_finite(scan))]

    def on(self, points: Floats, dtype: str) -> Outcome:
        """The gradient of the sum of the result, laid out as `points` are."""
        with self.subject.library.computing_in(dtype):
            return self.of(self.subject.arrays(points, dtype))

    def of(self, arrays: Mapping[str, Any], may_compile: bool = True) -> Outcome:
        """Compiling would freeze any draws that the function is not handed."""
        subject = self.subject
        counts = {name: value for name, value in arrays.items() if isinstance(value, int)}
        others = {x: arrays[x] for x in arrays if x not in self.names and x not in counts}
        if (key := (may_compile, *counts.values())) not in self._known:
            self._known[key] = subject.library.gradient(partial(self._call, counts), may_compile)
        gradient = self._known[key]
        return attempt(lambda: self._laid_out(gradient([arrays[x] for x in self.names], others)))

    def at(self, point: Point, dtype: str) -> Outcome:
        """For each entry of the point, the slope of the result for one copy of it."""
        outcome = self.on(self.subject.filled(point), dtype)
        if outcome.failed:
            return outcome
        total = outcome.values.reshape(-1, len(point)).sum(axis=0)
        return Outcome(total / (self._copies * self.subject.weight))

    def expected(self, point: Point) -> Floats:
        return np.where(self._is_named, self.subject.reference.slopes(point), 0)

    def along_inputs(self, slopes: Floats) -> Floats:
        """The part that allowed inputs can feel. Right code differs off a simplex, for example."""
        return np.asarray(np.nan_to_num(slopes, posinf=0, neginf=0) @ self._projection)

    @cached_property
    def typical(self) -> Floats:
        slopes = [self.expected(point) for point in self.points.ordinary]
        return np.asarray(np.abs(np.nan_to_num(slopes)).mean(axis=0))

    def refused(self, outcome: Outcome, point: Point) -> Finding:
        example = outcome.example(self.subject.inputs(point), self.subject.shape)
        return Finding(self.severity, "gradient", "Its gradient cannot be taken.", example)

    def _call(self, counts: dict[str, int], arrays: Sequence[Any], others: dict[str, Any]) -> Any:
        varied = dict(zip(self.names, arrays, strict=True))
        return self.subject.binding.call(counts | others | varied)

    def _laid_out(self, gradients: Sequence[Any]) -> Floats:
        reference, found = self.subject.reference, dict(zip(self.names, gradients, strict=True))
        parts = [
            (columns, as_floats(found[each.name])[0].reshape(-1, len(each.entries)))
            for each, columns in reference.layout
            if each.name in found
        ]
        rows = np.zeros((len(parts[0][1]), len(reference.symbols)))
        for columns, part in parts:
            rows[:, columns] = part
        return rows

    @cached_property
    def _copies(self) -> int:
        result = self.subject.whole(self.points.generic[0])
        return max(1, result.values.size // len(self.subject.reference.formula.values))

    @cached_property
    def _projection(self) -> Floats:
        """For each array, onto the directions in which the allowed inputs differ."""
        steps = np.subtract(self.points.generic, self.points.generic[0])
        projection = np.eye(steps.shape[1])
        for _, columns in self.subject.reference.layout:
            if (own := steps[:, columns]).shape[1] > 1:
                projection[columns, columns] = (np.linalg.pinv(own, 1e-10) @ own).round(12)
        return projection

    def _wrong(self, comparison: Comparison, points: Sequence[Point]) -> list[Finding]:
        dtype, reference = self.subject.dtype, self.subject.reference
        # An added epsilon moves the slope further than the value.
        slack = float(np.median(comparison.errors(self.points.ordinary)))

        def column_at(point: Point) -> int | None:
            got, expected = self.at(point, dtype).values, self.expected(point)
            if comparison.differing([point]) and point not in self.points.ordinary:
                return None
            error = max(slack, *comparison.errors([point]))
            size = np.abs(np.nan_to_num(expected)) + self.typical
            size += min(comparison.sizes([point]).sum(), usual)
            allowed = max(GROSS, 8 * comparison.unit, 32 * error) * size
            is_known = np.isfinite(got - expected) @ (self._projection != 0).astype(int)
            wrong = np.abs(self.along_inputs(got - expected)) > allowed
            wrong &= is_known == (self._projection != 0).sum(axis=0)
            return int(wrong.argmax()) if wrong.any() else None

        def is_isolated(point: Point) -> bool:
            nudged = point + _NUDGE * np.subtract(self.points.generic[:4], point)
            near = (reference.with_integers(x, point) for x in nudged.tolist())
            return all(column_at(x) is None for x in near if reference.allows(x))

        usual = float(comparison.sizes(self.points.ordinary).sum(axis=1).max())
        faults = ((x, column) for x in points if (column := column_at(x)) is not None)
        isolated = []
        for point, column in faults:
            message = f"Its value is right, but its gradient in {self.owners[column]} is not"
            if not is_isolated(point):
                message += f".{detached(self.at(point, dtype).values[column])}"
                return [self._finding(self.severity, "gradient", message, point, column, dtype)]
            message += ", at a kink in the code. It is right on each side."
            isolated.append(self._finding("warning", "gradient", message, point, column, dtype))
        return isolated[:1]

    def _not_finite(self, scan: Scan) -> list[Finding]:
        limit = min(FORMATS[scan.dtype].largest, scan.format.largest) / _HEADROOM
        for point in sorted(scan.points, key=lambda x: (not scan.is_met(x), scan.plainness(x))):
            outcome = self.at(point, scan.dtype)
            if outcome.failed or outcome.is_finite:
                continue
            slopes = np.abs(self.expected(point))
            broken = ~np.isfinite(outcome.values) & (slopes < limit)
            if broken.any() and np.abs(self.subject.reference.value(point)).max() < limit:
                column = int(broken.argmax())
                what = "NaN" if np.isnan(outcome.values[column]) else "infinite"
                message = (
                    f"In {scan.dtype} its gradient in {self.owners[column]} is {what} "
                    "where its value and the true gradient are finite."
                )
                is_met = scan.is_met(point) and (slopes < math.sqrt(limit)).all()
                severity = self.severity if is_met else "warning"
                return [self._finding(severity, "nan-gradient", message, point, column, scan.dtype)]
        return []

    def _finding(
        self, severity: Severity, kind: str, message: str, point: Point, column: int, dtype: str
    ) -> Finding:
        got, expected = self.at(point, dtype).values, self.expected(point)
        inputs = self.subject.inputs(point, dtype)
        example = Example(inputs, float(got[column]), float(expected[column]), of="gradient")
        return Finding(severity, kind, message, example, dtype)


def detached(slope: float) -> str:
    return "" if slope else " It is 0, as after a detach(), a stop_gradient() or a sample()."


def gradients_of(
    subject: Subject, points: Points, result: Outcome, constants: Collection[str]
) -> list[Gradients]:
    """Labels are seldom trained, and nor is a formula that is itself a gradient."""
    formula = subject.reference.formula
    if not subject.library.has_gradients or result.library is not subject.library:
        return []
    reals = [x.name for x in formula.arguments if not x.is_integer and x.name not in constants]

    def is_label(name: str) -> bool:
        """By its name, or because the library takes it for one."""
        if _LABEL.search(name) or subject.binding.source or subject.library.name != "torch":
            return bool(_LABEL.search(name))
        alone = Gradients(subject, points, [name], "note").at(points.generic[0], subject.dtype)
        return "not differentiable with respect to" in (alone.raised or "")

    groups: dict[Severity, list[str]] = {"error": [], "warning": []}
    for name in reals:
        is_trained = formula.role != "gradient" and not is_label(name)
        groups["error" if is_trained else "warning"].append(name)
    return [Gradients(subject, points, x, severity) for severity, x in groups.items() if x]
