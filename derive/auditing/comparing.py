"""Whether the function's value at a point is the formula's, to within what rounding explains."""

from collections.abc import Sequence

import numpy as np

from derive.auditing.calling import Subject
from derive.auditing.libraries import FORMATS
from derive.auditing.points import Points
from derive.auditing.reference import Floats, Point
from derive.auditing.tolerances import Sized

GROSS = 1e-3  # of the size of the formula's terms. An added epsilon changes less


class Comparison:
    """Arrays here have a row for each point, and a column for each entry of the result."""

    def __init__(self, subject: Subject, points: Points) -> None:
        self.subject, self.points, self.reference = subject, points, subject.reference
        # Code often computes in float32, whatever it is given.
        eps = max(subject.format(subject.at(x)).eps for x in points.ordinary)
        self.unit = 8 * FORMATS["float32"].eps if eps <= FORMATS["float32"].eps else 2 * eps
        self.typical = float(np.abs(self.expected(points.generic)).mean()) or 1.0
        self._floor = 0.0
        self._floor = float(np.median(self.sizes(points.generic))) / 16 or 1.0

    def got(self, points: Sequence[Point]) -> Floats:
        return np.array([self.subject.at(point).values for point in points])

    def expected(self, points: Sequence[Point]) -> Floats:
        return np.array([self.reference.value(point) for point in points])

    def sizes(self, points: Sequence[Point]) -> Floats:
        floats = Sized.at(self.reference, points)
        sizes = np.array([floats.size(value) for value in self.reference.formula.values]).T
        return np.asarray(np.fmax(sizes, np.abs(self.expected(points))) + self._floor)

    def errors(self, points: Sequence[Point]) -> Floats:
        """For each point, relative to the size of the terms. Infinite where there is no number."""
        if not points:
            return np.zeros(0)
        errors = np.abs(self.got(points) - self.expected(points)) / self.sizes(points)
        return np.asarray(np.where(np.isnan(errors), np.inf, errors).max(axis=1))

    def differing(self, points: Sequence[Point], grossly: bool = False) -> list[Point]:
        tolerance = max(GROSS, 2 * self.unit) if grossly else self.unit
        return [
            x for x, error in zip(points, self.errors(points), strict=True) if error > tolerance
        ]
