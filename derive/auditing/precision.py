"""Range and precision in one dtype, for a function that is the formula."""

import math
from collections.abc import Sequence

import numpy as np

from derive.auditing.calling import shortest
from derive.auditing.comparing import Comparison
from derive.auditing.extent import Edge
from derive.auditing.findings import Finding, assignments, listed
from derive.auditing.libraries import FORMATS
from derive.auditing.points import intricacy
from derive.auditing.rays import Ray, near_zeros, rays
from derive.auditing.reference import Floats, Point

_ULPS = 32  # allowed, times the condition number
_VISIBLE = 0.01  # the relative error of an example, if there is one so large
_RUINOUS = 0.1  # an error, beside the size of the result and of ordinary ones
_HEADROOM = 4  # a result so near the end of float32's range is of no use


class Scan:
    def __init__(
        self, comparison: Comparison, edges: Sequence[Edge], dtype: str, is_asked: bool
    ) -> None:
        self.is_trained_in = is_asked or dtype in ("float64", "float32")
        self._points, self._typical = comparison.points, comparison.typical
        self.subject, self.reference, self.dtype = comparison.subject, comparison.reference, dtype
        self._kind, self._edges, points = FORMATS[dtype], edges, comparison.points
        self.format = self.subject.format(self.subject.at(points.ordinary[0], dtype), dtype)
        self._rays = rays(self.reference, points.ordinary[0], self._kind)
        zeros = near_zeros(self.reference, points, self._kind)
        self._headroom = 1 if dtype == "float16" else _HEADROOM
        others = (*points.ordinary, *zeros, *points.wide, *points.far)
        self._others = [x for x in others if self._fits(x)]
        along = (x for ray in self._rays for x in ray.points if self._is_representable(x))
        self.points = [
            x
            for x in dict.fromkeys([*self._others, *along])
            if self._is_finite(x) and not any(edge.excludes(x) for edge in edges)
        ]

    def findings(self) -> list[Finding]:
        return [*self._overflow(), *self._cancellation(), *self._negative()]

    def is_met(self, point: Point) -> bool:
        """Whether training would meet a fault here. A result too large to square is past saving."""
        is_modest = self._is_representable(point, math.sqrt(self.format.largest))
        return self.is_trained_in and is_modest and self._points.is_realistic(point)

    def is_near(self, got: Floats, expected: Floats) -> bool:
        return bool((np.abs(got - expected) <= _RUINOUS * (np.abs(expected) + self._typical)).all())

    def is_accurate(self, point: Point) -> bool:
        """Within what rounding the inputs alone would cost. Below the normal numbers, all is."""
        expected = self.reference.value(point)
        error = np.abs(self.subject.at(point, self.dtype).values - expected).max()
        allowed = _ULPS * self.format.eps * np.abs(expected).max() + self.format.tiny
        if error <= allowed:
            return True
        slopes = np.abs(np.array(point) * self.reference.slopes(point))
        return bool(
            np.isnan(slopes).any() or error <= allowed + _ULPS * self.format.eps * slopes.sum()
        )

    def _fits(self, point: Point) -> bool:
        return all(self._kind.rounded(x) == x for x in point) and self._is_representable(point)

    def _is_representable(self, point: Point, headroom: float = 1) -> bool:
        return bool((np.abs(self.reference.value(point)) <= self.format.largest / headroom).all())

    def _is_finite(self, point: Point) -> bool:
        return self.subject.at(point, self.dtype).is_finite

    def _onset(self, ray: Ray) -> Point | None:
        """The first point without a finite value, if it ought to have one."""
        index = next((i for i, x in enumerate(ray.points) if not self._is_finite(x)), None)
        if index is None:
            return None
        value = ray.first(index, self._kind, lambda x: not self._is_finite(x))
        is_clamped = self._clamp(ray) is not None  # and so meant to stay finite

        def is_faulty(point: Point) -> bool:
            return not self._is_finite(point) and self._is_representable(point, self._headroom)

        if not self.reference.allows(ray.at(value)) or not (is_clamped or is_faulty(ray.at(value))):
            return None
        return ray.plain(value, self._kind, is_faulty)

    def _clamp(self, ray: Ray) -> Edge | None:
        own = (e for e in self._edges if (e.ray.column, e.ray.sign) == (ray.column, ray.sign))
        return next((edge for edge in own if edge.level is not None), None)

    def _overflow(self) -> list[Finding]:
        onsets = [(ray, x) for ray in self._rays if (x := self._onset(ray)) is not None]
        onsets.sort(key=lambda onset: (not self.is_met(onset[1]), intricacy(onset[1])[1]))

        others = (x for x in self._others if self._is_representable(x, self._headroom))
        along = (x for ray in self._rays for x in ray.points if self.is_met(x))
        broken = [x for _, x in onsets] + [x for x in (*others, *along) if not self._is_finite(x)]
        broken.sort(key=lambda x: not self.is_met(x))
        if not broken:
            return []
        outcome = self.subject.at(broken[0], self.dtype)
        verb = "raises an exception" if outcome.failed else "overflows"
        verb = "gives NaN" if not outcome.failed and np.isnan(outcome.values).any() else verb
        limits = [(ray.name, shortest(x[ray.column], self._kind)) for ray, x in onsets]
        places = dict.fromkeys(
            f"{name} = ±{abs(x):.8g}" if x and (name, -x) in limits else f"{name} = {x:.8g}"
            for name, x in limits
        )
        message = f"In {self.dtype} it {verb}" + (f" from {listed(places, 'or')}" if places else "")
        is_representable = self._is_representable(broken[0])
        message += ", where the true result is representable." if is_representable else "."
        for ray, _ in onsets:
            if (clamp := self._clamp(ray)) is not None:
                message += f" The clamp of {ray.name} at {clamp.bound:g} does not prevent that."
        kind = "exception" if outcome.failed else "overflow"
        return [self._finding(kind, message, broken[0], self.is_met(broken[0]))]

    def _cancellation(self) -> list[Finding]:
        def relative(point: Point) -> float:
            expected = self.reference.value(point)
            error = np.abs(self.subject.at(point, self.dtype).values - expected).max()
            return float(error / np.abs(expected).max())

        normal = [
            x for x in self.points if np.abs(self.reference.value(x)).max() >= self.format.tiny
        ]
        if not (lossy := [x for x in normal if not self.is_accurate(x)]):
            return []
        ruined = [
            x
            for x in lossy
            if self.is_met(x)
            and not self.is_near(self.subject.at(x, self.dtype).values, self.reference.value(x))
        ]
        if ruined:
            message = f"In {self.dtype} it is far from the formula at an input that training meets."
            return [self._finding("precision", message, min(ruined, key=self.plainness), True)]
        visible = [x for x in lossy if relative(x) > _VISIBLE]
        point = min(visible, key=self.plainness) if visible else max(lossy, key=relative)
        zero = next((z for z in self._points.ordinary if self._is_near_zero(point, z)), None)
        cause = ""
        if zero is not None:
            cause = f" to cancellation near {assignments(self.subject.inputs(zero))}"
        extent = "more than 1%" if visible else f"up to {relative(point):.2g} of its value"
        message = f"In {self.dtype} it loses precision{cause}: it is off by {extent}."
        return [self._finding("cancellation" if cause else "precision", message, point)]

    def _is_near_zero(self, point: Point, zero: Point) -> bool:
        return not self.reference.value(zero).any() and np.allclose(point, zero, 0, 0.3)

    def _negative(self) -> list[Finding]:
        if any((self.reference.value(x) < 0).any() for x in self.points):
            return []
        below = [x for x in self.points if (self.subject.at(x, self.dtype).values < 0).any()]
        if not below:
            return []
        message = f"In {self.dtype} it goes negative, which the formula does at no input tried."
        return [self._finding("negative", message, min(below, key=self.plainness))]

    def plainness(self, point: Point) -> tuple[int, float]:
        return intricacy(tuple(shortest(x, self._kind) for x in point))

    def _finding(self, kind: str, message: str, point: Point, is_error: bool = False) -> Finding:
        example = self.subject.example(point, self.dtype)
        return Finding("error" if is_error else "warning", kind, message, example, self.dtype)
