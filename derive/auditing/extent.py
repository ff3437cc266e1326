"""How far the function follows the formula, in its widest dtype: clamps, guards and branches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from derive.auditing.comparing import Comparison
from derive.auditing.findings import Finding, Severity, listed, shown
from derive.auditing.libraries import FORMATS
from derive.auditing.points import intricacy
from derive.auditing.rays import Ray, rays
from derive.auditing.reference import Point


@dataclass(frozen=True)
class Edge:
    """Past `bound` on this ray, the function is not the formula."""

    ray: Ray
    bound: float
    example: Point
    level: float | None = None  # what it gives there, if that is constant

    def excludes(self, point: Point) -> bool:
        return self.ray.sign * (point[self.ray.column] - self.bound) > 0


def edges_of(comparison: Comparison) -> list[Edge]:
    subject = comparison.subject
    lines = rays(subject.reference, comparison.points.ordinary[0], FORMATS[subject.dtype])
    return [edge for ray in lines if (edge := _edge(comparison, ray)) is not None]


def _edge(comparison: Comparison, ray: Ray) -> Edge | None:
    subject, kind, points = comparison.subject, FORMATS[comparison.subject.dtype], ray.points
    finite = [x for x in points if subject.at(x).is_finite]
    if not (wrong := comparison.differing(finite, grossly=True)):
        return None

    def is_wrong(point: Point) -> bool:
        return bool(comparison.differing([point], grossly=True))

    def is_level(point: Point) -> bool:
        return np.array_equal(subject.at(point).values, subject.at(wrong[0]).values)

    index = points.index(wrong[0])
    if wrong[1:] and all(map(is_level, wrong[1:])):
        start = index
        while start and is_level(points[start - 1]):
            start -= 1
        bound = ray.first(start, kind, is_level)
        # An added epsilon also levels off, but it has left the formula long before.
        if not is_wrong(ray.at(bound)):
            return Edge(ray, float(f"{bound:.4g}"), wrong[0], subject.at(wrong[0]).values[0])
    bound = ray.first(index, kind, is_wrong)
    return Edge(ray, bound, ray.plain(bound, kind, is_wrong))


def check_extent(comparison: Comparison, edges: Sequence[Edge]) -> list[Finding]:
    """For a function that is right at ordinary inputs."""
    subject, points = comparison.subject, comparison.points
    findings = clamps(comparison, edges, "warning")
    clamped = [edge for edge in edges if edge.level is not None]
    levels = [edge.level for edge in clamped]
    free = [
        x
        for x in points.wide
        if not any(edge.excludes(x) for edge in clamped) and subject.at(x).values[0] not in levels
    ]
    lines = rays(subject.reference, points.ordinary[0], FORMATS[subject.dtype])
    moderate = [*free, *(x for ray in lines for x in ray.points if points.is_moderate(x))]
    if subject.dtype == "float16":  # there, an overflow is to be expected
        free, moderate = [x for x in free if subject.at(x).is_finite], []
    if failed := [x for x in moderate if subject.at(x).failed]:
        message = "It fails at an input of moderate size that the formula allows."
        example = subject.example(min(failed, key=intricacy))
        return [*findings, Finding("error", "exception", message, example)]
    departures = [edge for edge in edges if edge.level is None]
    where = listed([edge.ray.beyond(edge.bound) for edge in departures] or ["larger inputs"])
    if wrong := comparison.differing(free, grossly=True):
        message = f"It is right at ordinary inputs, but not for {where}."
        first = departures[0].example if departures else wrong[0]
        return [*findings, Finding("error", "value", message, subject.example(first))]
    if departures:
        message = f"It departs from the formula for {where}, as a guard or an added epsilon would."
        example = subject.example(departures[0].example)
        findings.append(Finding("warning", "guard", message, example))
    return findings


def clamps(comparison: Comparison, edges: Sequence[Edge], severity: Severity) -> list[Finding]:
    clamped = [edge for edge in edges if edge.level is not None]
    names = list(dict.fromkeys(edge.ray.name for edge in clamped))
    if len(names) > 1 and len({edge.level for edge in clamped}) == 1:
        message = f"It clamps its result at {shown(clamped[0].level)}, and so leaves the formula."
        return [Finding(severity, "clamp", message, comparison.subject.example(clamped[0].example))]
    findings = []
    for name in names:
        own = [edge for edge in clamped if edge.ray.name == name]
        ends = {-1: "(-inf", 1: "inf)"}
        ends |= {e.ray.sign: ("{:g}]" if e.ray.sign > 0 else "[{:g}").format(e.bound) for e in own}
        message = (
            f"It clamps {name} to {ends[-1]}, {ends[1]}. Outside that range it is not the formula, "
            f"and it does not respond to {name}."
        )
        example = comparison.subject.example(own[0].example)
        findings.append(Finding(severity, "clamp", message, example))
    return findings
