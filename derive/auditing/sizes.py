"""Whether what holds for small arrays holds for real batches, latents and vocabularies."""

import math
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from derive.auditing.calling import Outcome, Shape, attempt
from derive.auditing.comparing import GROSS, Comparison
from derive.auditing.findings import Example, Finding, Reduction
from derive.auditing.gradients import Gradients, detached
from derive.auditing.libraries import FORMATS
from derive.auditing.points import Points
from derive.auditing.reductions import palette_of, places_in
from derive.auditing.reference import Floats, Point, with_entry
from derive.auditing.sampling import Sampler

_LENGTHS = (331, 5003, 80021)  # primes, so that a loop over blocks has some left over
_RUN = 64
_MOST_ENTRIES = 2**20
_AFFORDABLE = 0.05  # seconds of the processor for a call, past which no longer axis is tried


def check_axes(
    comparison: Comparison, reduction: Reduction, is_tied: bool, gradients: Sequence[Gradients]
) -> list[Finding]:
    """With each axis long in turn, it must reduce its own values as it did before."""
    base = reduction.shape if is_tied else (2,) * len(reduction.shape)
    axes = reversed(range(len(base)))
    return _first(_long_axis(comparison, reduction, base, axis, gradients) for axis in axes)


def check_vectors(comparison: Comparison) -> list[Finding]:
    """A formula cannot be written out for long vectors. But if their order is nothing to it, then
    reversing them must reverse the function's result, or leave it as it was."""
    return _first(
        _long_vectors(comparison, size)
        for size in comparison.reference.formula.free_sizes
        if all(_is_symmetric(comparison, point, size) for point in comparison.points.generic[:4])
    )


def check_draws(sampler: Sampler, points: Points) -> list[Finding]:
    """With the draws held fixed, the last entry of a long axis must matter if the first does."""
    own = sampler.subject.shape
    bases = dict.fromkeys([own, (2, 2)] if own else [])
    return _first(_long_draws(sampler, points, x, axis) for x in bases for axis in range(len(x)))


def _first(findings: Iterable[Finding | None]) -> list[Finding]:
    return list(islice(filter(None, findings), 1))


def _long_axis(
    comparison: Comparison,
    reduction: Reduction,
    base: Shape,
    axis: int,
    gradients: Sequence[Gradients],
) -> Finding | None:
    subject, palette = comparison.subject, palette_of(comparison, comparison.points.generic)[:16]
    resized: Callable[[int], Shape] = partial(with_entry, base, axis)

    def misfit(length: int) -> Example | None:
        return _misreduced(comparison, palette, reduction, resized(length))

    def call(length: int) -> Outcome:
        return subject.whole(palette[0], resized(length))

    most = _MOST_ENTRIES // (math.prod(resized(1)) * len(palette[0]))
    for length in _affordable(call, most if FORMATS[subject.dtype].bits >= 24 else _LENGTHS[0]):
        if misfit(length):
            least = bisect_left(range(length), True, base[axis] + 1, key=lambda n: bool(misfit(n)))
            message = (
                f"It is right for small arrays, but not when axis {axis} has {least:,} entries: "
                "its result is then no sum or mean of all its own values."
            )
            return Finding("error", "size", message, misfit(least))
    shape = resized(_LENGTHS[0])
    found = (_untrained(comparison, palette, reduction, shape, each) for each in gradients)
    return next(filter(None, found), None)


def _long_vectors(comparison: Comparison, size: int) -> Finding | None:
    subject, formula = comparison.subject, comparison.reference.formula
    points = comparison.points.generic

    def call(length: int, step: int = 1) -> Outcome:
        with subject.library.computing_in(subject.dtype):
            arrays = subject.arrays(subject.filled(points[0]), subject.dtype)
            for each, columns in subject.reference.layout:
                if size in each.shape:
                    blocks = np.array(points)[:, columns].reshape(-1, *each.shape)
                    joined = _joined(blocks, size, length // size)[_stepped(each.shape, size, step)]
                    whole = np.broadcast_to(joined, subject.shape + joined.shape)
                    arrays[each.name] = subject.library.array(whole, subject.dtype)
            return attempt(lambda: subject.binding.call(arrays))

    has_matrices = len(formula.shape) > 1 or any(len(x.shape) > 1 for x in formula.arguments)
    for length in _affordable(call, _LENGTHS[0 if has_matrices else 1]):
        entries = length - length % size
        shape = tuple(entries if n == size else n for n in formula.shape)
        ahead, behind = call(length).values, call(length, -1).values
        if ahead.size == behind.size and not ahead.size % math.prod(shape):
            turned = behind.reshape(-1, *shape)[:, *_stepped(formula.shape, size, -1)]
            scale = np.abs(ahead).max() + comparison.typical
            gaps = np.abs(ahead.ravel() - turned.ravel())
            if not (gaps > max(GROSS, 8 * comparison.unit) * scale).any():
                continue
        message = (
            f"It is right for short vectors, but of {entries:,} entries it does not count all."
        )
        return Finding("error", "size", f"{message} The formula treats them alike.")
    return None


def _long_draws(sampler: Sampler, points: Points, base: Shape, axis: int) -> Finding | None:
    subject, (point, *others) = sampler.subject, points.generic[:4]

    def drawn(length: int, place: slice = slice(0), other: Point = point) -> Outcome:
        shape = with_entry(base, axis, length)
        inputs = subject.filled(point, shape).copy()
        np.moveaxis(inputs, axis, 0)[place] = other
        sized = replace(sampler, subject=replace(subject, shape=shape), noise=shape)
        return sized.draw(inputs, 0)

    def matters(length: int, place: slice) -> Iterator[bool]:
        plain = drawn(length).values
        return (not np.array_equal(plain, drawn(length, place, x).values) for x in others)

    for length in _affordable(drawn, _LENGTHS[1]):
        # A discrete draw may stay as it was by chance, so a whole run of entries is moved.
        if any(matters(length, slice(_RUN))) and not any(matters(length, slice(-_RUN, None))):
            shape = with_entry(base, axis, length)
            message = f"In arrays of shape {shape}, it ignores the end of axis {axis}."
            return Finding("error", "size", message)
    return None


def _affordable(call: Callable[[int], Outcome], most: int) -> Iterator[int]:
    """The lengths that it takes. A refusal is no fault: a user would see it at once."""
    for length in (length for length in _LENGTHS if length <= most):
        if call(length).failed:
            return
        yield length
        start = time.process_time()  # of a later call, since the first may compile
        call(length)
        if time.process_time() - start > _AFFORDABLE:
            return


def _misreduced(
    comparison: Comparison, palette: Sequence[Point], reduction: Reduction, shape: Shape
) -> Example | None:
    subject, places = comparison.subject, places_in(palette, shape)
    outcome = subject.on(np.array(palette)[places], subject.dtype)
    if outcome.failed:
        return None
    values, sizes = comparison.got(palette), comparison.sizes(palette)
    axes = reduction.summed + reduction.averaged
    count = math.prod(shape[i] for i in reduction.averaged)
    expected, scale, size = (
        x[places].sum(axis=axes).ravel() / count for x in (values, np.abs(values), sizes)
    )
    # A long sum in float32 drifts, if it is added up one entry at a time.
    drift = FORMATS["float32"].eps * math.prod(shape[i] for i in axes) / 8
    if outcome.values.size != expected.size:
        text = f"the result has {outcome.values.size:,} entries, not {expected.size:,}"
        return Example({}, unusable=text, shape=shape)
    got = outcome.values.ravel()
    wrong = ~(np.abs(got - expected) <= 4 * comparison.unit * size + drift * scale)
    i = int(wrong.argmax())
    return Example({}, float(got[i]), float(expected[i]), shape=shape) if wrong.any() else None


def _untrained(
    comparison: Comparison,
    palette: Sequence[Point],
    reduction: Reduction,
    shape: Shape,
    gradients: Gradients,
) -> Finding | None:
    """Each entry of a large array must get the gradient that it gets alone."""
    dtype, places = comparison.subject.dtype, places_in(palette, shape)
    outcome = gradients.on(np.array(palette)[places], dtype)
    alone = [gradients.at(point, dtype) for point in palette]
    if outcome.failed or any(each.failed for each in alone):
        return None
    count = math.prod(shape[i] for i in reduction.averaged)
    got, expected = outcome.values * count, np.array([x.values for x in alone])[places.ravel()]
    allowed = max(GROSS, 8 * comparison.unit) * (np.abs(expected) + gradients.typical.max() + 1)
    if not (wrong := np.argwhere(np.abs(got - expected) > allowed)).size:
        return None
    row, column = wrong[0]
    entry = tuple(map(int, np.unravel_index(row, shape)))
    message = (
        f"Its gradient in {gradients.owners[column]} is right for one entry, but not for entry "
        f"{entry} of a large array.{detached(got[row, column])}"
    )
    slope, true = (float(x[row, column]) / count for x in (got, expected))
    example = Example({}, slope, true, shape=shape, of="gradient")
    return Finding(gradients.severity, "gradient", message, example)


def _stepped(shape: Shape, size: int, step: int) -> tuple[slice, ...]:
    return tuple(slice(None, None, step if n == size else 1) for n in shape)


def _is_symmetric(comparison: Comparison, point: Point, size: int) -> bool:
    reference, formula = comparison.reference, comparison.reference.formula

    def turned(values: Any, shape: Shape) -> Floats:
        return np.ravel(np.reshape(values, shape)[_stepped(shape, size, -1)])

    parts = [turned(point[columns], each.shape) for each, columns in reference.layout]
    other = tuple(np.concatenate(parts).tolist())
    expected = turned(reference.value(point), formula.shape)
    return reference.allows(other) and np.allclose(reference.value(other), expected, 1e-9, 1e-12)


def _joined(blocks: Floats, size: int, count: int) -> Floats:
    """One large array of small ones. Probabilities stay such, and so do definite matrices."""
    from scipy.linalg import block_diag

    chosen, shape = blocks[places_in(blocks.tolist(), (count,))], blocks.shape[1:]
    if shape.count(size) > 1:
        return np.asarray(block_diag(*chosen))
    is_simplex = (blocks.sum(axis=1 + shape.index(size)) == 1).all()
    joined: Floats = np.concatenate(list(chosen), axis=shape.index(size))
    return joined / count if is_simplex else joined
