"""Whether the function is the formula at ordinary inputs, and if not, what it is."""

from collections.abc import Sequence

import numpy as np

from derive.auditing.comparing import Comparison
from derive.auditing.explaining import explanation
from derive.auditing.findings import Finding, shown
from derive.auditing.reference import Point
from derive.display.prose import counted


def check_values(comparison: Comparison, held: Sequence[str | None]) -> list[Finding]:
    subject, points = comparison.subject, comparison.points.ordinary
    failed = [point for point in points if subject.at(point).failed]
    findings = []
    if failed:
        message = f"It fails at {len(failed)} of {counted(len(points), 'ordinary input')}."
        findings.append(Finding("error", "exception", message, subject.example(failed[0])))
    points = [point for point in points if point not in failed]
    if not (differing := comparison.differing(points)):
        return findings
    gross = comparison.differing(points, grossly=True)
    example = subject.example((gross or differing)[0])
    found = explanation(comparison, held)
    if found and (gross or len(found.mistakes) == 1):
        *first, (kind, words) = found.mistakes
        if found.computes is not None and (first or kind not in ("sign", "factor")):
            words += f" In all, it computes {found.computes}."
        findings += [Finding("error", *mistake) for mistake in first]
        return [*findings, Finding("error", kind, words + _weight(comparison), example)]
    if gross:
        kind, message = _unexplained(comparison, points, differing)
        return [*findings, Finding("error", kind, message, example)]
    worst = np.abs(comparison.got(points) - comparison.expected(points)).max()
    message = (
        f"It differs from the formula by up to {worst:.2g} at ordinary inputs: more than rounding "
        "explains, but no more than an added epsilon or a rounded constant would."
    )
    return [*findings, Finding("warning", "approximation", message, example)]


def _weight(comparison: Comparison) -> str:
    """A factor that is a default, a setting or an attribute of the function, or a unit."""
    subject, points = comparison.subject, comparison.points.generic
    got, expected = comparison.got(points), comparison.expected(points)
    sources = {
        "setting": subject.binding.ready.settings,
        "default": {p.name: p.default for p in subject.binding.parameters},
        "attribute": getattr(subject.binding.ready.owner, "__dict__", {}),
    }
    for source, values in sources.items():
        for name, weight in values.items():
            is_factor = type(weight) in (int, float) and weight
            if is_factor and np.allclose(got / weight, expected, 1e-4):
                return f" The factor is its {source} {name} = {weight}."
    if np.allclose(got * np.log(2), expected, 1e-4):
        return " The factor is 1/log 2, which turns nats into bits."
    size = np.abs(expected).sum() / np.abs(got).sum()
    if 4 < size < 1e9 and np.allclose(got * round(size), expected, 1e-5):
        return f" If {round(size)} is a size that is written into it, give that shape with --shape."
    return ""


def _unexplained(
    comparison: Comparison, points: Sequence[Point], differing: Sequence[Point]
) -> tuple[str, str]:
    share = f"{len(differing)} of {counted(len(points), 'ordinary input')}"
    got, expected = comparison.got(differing), comparison.expected(differing)
    if not np.isfinite(got).any():
        return "value", f"It gives no finite number at {share}."
    if got.size > 2 and np.ptp(got) == 0:
        level, rest = got.flat[0], comparison.expected([x for x in points if x not in differing])
        if np.ptp(comparison.got(points)) == 0:
            return "value", f"It gives the constant {shown(level)} at every input tried."
        either = f"it gives the formula or {shown(level)}"
        if rest.size and (expected < level).all() and (rest >= level - 1e-3).all():
            return "clamp", f"It has a floor: {either}, whichever is more."
        if rest.size and (expected > level).all() and (rest <= level + 1e-3).all():
            return "clamp", f"It has a cap: {either}, whichever is less."
        return "value", f"It gives the constant {shown(level)} at {share}."
    return "value", (
        f"It differs from the formula at {share}, by up to {np.nanmax(np.abs(got - expected)):.2g}."
        " No change of sign, factor, offset, argument or single term explains that."
    )
