"""Lines of inputs that leave a simple point, from the least step of a dtype to its greatest."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from derive.auditing.calling import shortest
from derive.auditing.libraries import Format
from derive.auditing.points import Points
from derive.auditing.reference import Point, Reference, with_entry

_POWERS = (5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 37, 80, 160, 300)
_LARGE = (2, 3, 5, 10, 20, 30, 50, 100, 300, 1e3, 1e4, *(10.0**power for power in _POWERS))
_DISTANCES = sorted({1, *_LARGE, *(float(f"{1 / x:.1g}") for x in _LARGE)})
_MOST_ENTRIES = 2  # of an array that are moved
_MANY_COLUMNS = 6  # with more, rays have fewer points


@dataclass(frozen=True)
class Ray:
    """Points that differ from `start` in one entry, nearest first."""

    name: str
    column: int
    sign: int
    start: Point
    values: tuple[float, ...]

    def at(self, value: float) -> Point:
        return with_entry(self.start, self.column, value)

    @property
    def points(self) -> list[Point]:
        return [self.at(value) for value in self.values]

    def beyond(self, value: float) -> str:
        return f"{self.name} {'above' if self.sign > 0 else 'below'} {value:.4g}"

    def first(self, index: int, kind: Format, test: Callable[[Point], bool]) -> float:
        """The first value at which `test` holds, between the one before `index` and that one."""
        near, far = (self.start[self.column], *self.values)[index : index + 2]
        for _ in range(40):
            is_wide = near * far > 0 and not 1 / 4 < near / far < 4
            mean = math.sqrt(abs(near)) * math.sqrt(abs(far)) if is_wide else near / 2 + far / 2
            middle = kind.rounded(math.copysign(mean, far) if is_wide else mean)
            if middle in (near, far) or abs(far - near) < 1e-6 * abs(far):
                break
            near, far = (near, middle) if test(self.at(middle)) else (middle, far)
        return far

    def plain(self, value: float, kind: Format, test: Callable[[Point], bool]) -> Point:
        """A point just past `value`, with as few digits as let `test` hold."""
        for digits in range(2, 8):
            unit = 10.0 ** (math.floor(math.log10(abs(value) or 1)) - digits + 1)
            if unit and math.isfinite(steps := self.sign * shortest(value, kind) / unit):
                rounded = kind.rounded(float(f"{self.sign * math.ceil(steps) * unit:.{digits}g}"))
                if math.isfinite(rounded) and test(self.at(rounded)):
                    return self.at(rounded)
        return self.at(value)


@lru_cache(maxsize=64)
def rays(reference: Reference, start: Point, kind: Format) -> list[Ray]:
    found, columns = [], list(_columns(reference))
    distances = _DISTANCES if len(columns) <= _MANY_COLUMNS else _DISTANCES[::3]
    for name, column in columns:
        centres = {0.0, start[column], *([1.0] if start[column] == 0.5 else [])}
        moved = {kind.rounded(c + sign * d) for c in centres for d in distances for sign in (1, -1)}
        for sign in (1, -1):
            values = [
                x for x in moved if sign * x > sign * start[column] and not 0 < abs(x) < kind.tiny
            ]
            values = [x for x in values if has_value(reference, with_entry(start, column, x))]
            values.sort(reverse=sign < 0)
            found.append(Ray(name, column, sign, start, tuple(values)))
    return [ray for ray in found if ray.values]


@lru_cache(maxsize=64)
def near_zeros(reference: Reference, points: Points, kind: Format) -> list[Point]:
    """Around simple points at which the formula is 0, where its terms are apt to cancel."""
    zeros = [point for point in points.simple if not reference.value(point).any()][:2]
    columns = [column for _, column in _columns(reference)]
    moves: list[Sequence[int]] = [*([column] for column in columns), columns]
    near = (
        tuple(
            kind.rounded(x + sign * step * 10.0**-power * (i in move)) for i, x in enumerate(zero)
        )
        for power in (1, 2, 3, 4, 5, 6, 8, 10)
        for step in (1, 2.5)
        for zero in zeros
        for move in moves
        for sign in (1, -1)
    )
    return [point for point in dict.fromkeys(near) if has_value(reference, point)]


def has_value(reference: Reference, point: Point) -> bool:
    return reference.allows(point) and not any(map(math.isnan, reference.value(point)))


def _columns(reference: Reference) -> Iterator[tuple[str, int]]:
    for each, columns in reference.layout:
        if not each.is_integer:
            name = f"an entry of {each.name}" if each.shape else each.name
            yield from ((name, i) for i in range(columns.start, columns.stop)[:_MOST_ENTRIES])
