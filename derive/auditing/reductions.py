"""Which axes the function sums or averages, at each rank.

The values that are reduced are the function's own, so this holds even if its formula is wrong.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from derive.auditing.axes import described, left_axis
from derive.auditing.calling import Shape, subsets
from derive.auditing.comparing import Comparison
from derive.auditing.findings import Example, Finding, Reduction, listed
from derive.auditing.hypotheses import terms_of, written
from derive.auditing.reference import Floats, Point
from derive.auditing.tolerances import Sized

# No two sets of axes have the same number of entries, so a factor names its axes.
SHAPES = ((3, 5), (3, 5, 7), (3, 4, 5, 7), (3, 4, 2, 5, 7))
_VECTOR = (7,)


class _Trial:
    """One call, on arrays that hold the palette's point of each of these places."""

    def __init__(self, comparison: Comparison, palette: Sequence[Point], places: Any) -> None:
        self.shape: Shape = places.shape
        self.points = np.array(palette)[places]
        self.values = comparison.got(palette)[places]  # the function's own, point by point
        self.outcome = comparison.subject.on(self.points, comparison.subject.dtype)
        allowed = 4 * comparison.unit * (comparison.sizes(palette)[places] + np.abs(self.values))
        self.reduction = self._fitting(allowed, comparison.subject.weight)

    def _fitting(self, errors: Floats, weight: float) -> Reduction | None:
        shape, got = self.shape, self.outcome.values.ravel()
        for reduced in () if self.outcome.failed else sorted(subsets(len(shape)), key=self._misfit):
            total, allowed = (x.sum(axis=reduced).ravel() for x in (self.values, errors))
            if total.size != got.size:
                continue
            for chosen in subsets(len(reduced)):
                averaged = tuple(reduced[i] for i in chosen)
                count = math.prod(shape[i] for i in averaged)
                is_weighed = weight == 1 or count * weight * total.size == self.values.size
                if is_weighed and (np.abs(got * count - total) <= allowed).all():
                    return _reduction(shape, reduced, averaged)
        return None

    def _misfit(self, reduced: Shape) -> bool:
        """With axes of length 1, only the result's shape tells which are reduced."""
        kept = tuple(size for axis, size in enumerate(self.shape) if axis not in reduced)
        return kept != self.outcome.values.shape


def check_reductions(
    comparison: Comparison, fixed: Shape | None
) -> tuple[list[Finding], list[Reduction]]:
    subject, is_fixed = comparison.subject, fixed is not None
    palette = palette_of(comparison, comparison.points.generic)[:16]
    if len(palette) < 2 or not subject.reference.symbols:
        return [], []
    trials = [_tried(comparison, palette, x) for x in (SHAPES if fixed is None else [fixed])]
    if not is_fixed and not any(trial.reduction for trial in trials):
        trials.append(_tried(comparison, palette, _VECTOR))
    found = [trial.reduction for trial in trials if trial.reduction]
    odd = [trial for trial in trials if not trial.reduction and not trial.outcome.failed]
    if not found and not odd:
        return [_single(comparison, palette[0], trials[0])], []
    refused = [trial.shape for trial in trials if trial.outcome.failed]
    is_kl = subject.reference.formula.role == "kl"
    has_arrays = subject.reference.formula.has_arrays
    if has_arrays and not any(each.summed or each.averaged for each in found):
        findings = [Finding("note", "reduction", "It keeps leading batch axes.")] if found else []
    else:
        findings = described(found, refused, is_kl)
    if odd:
        is_partly_right = any(has_arrays or len(each.shape) > 1 for each in found)
        ranks = sorted(len(trial.shape) for trial in odd)
        message = (
            f"With {listed(ranks, 'or')} axes, its result is no sum or mean "
            f"of its own values at single entries.{_hint(comparison, odd[0])}"
        )
        example = _smallest(comparison, odd[0], is_fixed)
        findings.append(
            Finding("warning" if is_partly_right else "error", "reduction", message, example)
        )
    lower = _one_axis_fewer(comparison, palette, found[0]) if is_fixed and found else []
    return [*findings, *left_axis([*lower, *found], is_kl)], found


def _one_axis_fewer(
    comparison: Comparison, palette: Sequence[Point], own: Reduction
) -> list[Reduction]:
    """What it does at the rank for which it may have been written."""
    if len(own.shape) < 4:
        return []
    subject = replace(comparison.subject, shape=(1,) * (len(own.shape) - 1), weight=1)
    if any(subject.at(x).failed for x in (*comparison.points.ordinary, *palette)):
        return []
    trial = _tried(Comparison(subject, comparison.points), palette, SHAPES[len(own.shape) - 3])
    return [trial.reduction] if trial.reduction else []


def palette_of(comparison: Comparison, points: Sequence[Point]) -> list[Point]:
    """Points with a value that share their integers, since those are passed as one number."""
    shared = (comparison.reference.with_integers(point, points[0]) for point in points)
    allowed = (x for x in dict.fromkeys(shared) if comparison.reference.allows(x))
    return [x for x in allowed if comparison.subject.at(x).is_finite]


def places_in(palette: Sequence[Point], shape: Shape) -> Any:
    return np.random.default_rng(0).integers(len(palette), size=shape)


def _tried(comparison: Comparison, palette: Sequence[Point], shape: Shape) -> _Trial:
    return _Trial(comparison, palette, places_in(palette, shape))


def _reduction(shape: Shape, reduced: Shape, averaged: Shape) -> Reduction:
    summed = tuple(axis for axis in reduced if axis not in averaged)
    kept = tuple(axis for axis in range(len(shape)) if axis not in reduced)
    if len(shape) == 1:  # one sample
        return Reduction(shape, summed, averaged, kept, 1 / shape[0] if averaged else 1.0)
    factor = (shape[0] if 0 in summed else 1) / math.prod(shape[i] for i in averaged if i)
    return Reduction(shape, summed, averaged, kept, factor)


def _single(comparison: Comparison, point: Point, trial: _Trial) -> Finding:
    subject = comparison.subject
    if not subject.at(point).failed and not subject.whole(point, ()).failed:
        return Finding("note", "reduction", "It takes one input at a time, so it has no reduction.")
    example = trial.outcome.example(subject.inputs(point), trial.shape)
    message = "It fails on every array of more than one entry. If it needs one shape, give --shape."
    return Finding("error", "exception", message, example)


def _hint(comparison: Comparison, trial: _Trial) -> str:
    """The usual causes: a constant or a term that is reduced unlike the rest."""
    formula, got = comparison.reference.formula, trial.outcome.values.ravel()
    if not np.isfinite(got).all():
        return " It is not even finite."
    if formula.shape or formula.has_arrays:
        return ""
    floats = Sized.at(
        comparison.reference, trial.points.reshape(-1, trial.points.shape[-1]).tolist()
    )
    terms = terms_of(formula.values[0])
    parts = [float(c) * floats(x).reshape(trial.shape) for c, x in terms]
    if not np.allclose(sum(parts), trial.values[..., 0], 1e-3, 1e-3):
        return ""
    for reduced in subsets(len(trial.shape))[1:]:
        sums = [part.sum(axis=reduced).ravel() for part in parts]
        if sums[0].size != got.size:
            continue
        count = parts[0].size // got.size
        for chosen in subsets(len(terms))[1:-1] if len(terms) <= 8 else ():
            mixed = sum(part / (count if i in chosen else 1) for i, part in enumerate(sums))
            if np.allclose(mixed, got, 100 * comparison.unit, 0):
                apart, rest = (
                    [x for i, x in enumerate(terms) if (i in chosen) == side]
                    for side in (True, False)
                )
                once = "counts {} once" if all(not x.free for _, x in apart) else "averages {}"
                return f" It sums {written(rest)}, but {once.format(written(apart))}."
    return ""


def _smallest(comparison: Comparison, trial: _Trial, is_fixed: bool) -> Example | None:
    """Two entries, if two show it."""
    rank, subject = len(trial.shape), comparison.subject
    palette = palette_of(comparison, comparison.points.ordinary)[:4]
    for axis in () if is_fixed else reversed(range(rank)):
        shape = tuple(2 if i == axis else 1 for i in range(rank))
        for pair in combinations(range(len(palette)), 2):
            small = _Trial(comparison, palette, np.reshape(pair, shape))
            if not small.reduction and not small.outcome.failed:
                values = small.values.reshape(2, *subject.reference.formula.shape)
                expected = (
                    values if small.outcome.values.size >= values.size else values.sum(axis=0)
                )
                got = small.outcome.values.squeeze().tolist()
                return Example(subject.named(small.points), got, expected.tolist())
    return None
