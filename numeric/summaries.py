"""All that is kept of a stream of values. Its size does not depend on their number."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from numeric import tails
from numeric.estimates import Floats

_FOR_THE_MIDDLE = 255  # values whose median the tails are measured from
_SMALLEST_NORM = 1e-140  # at which no square that matters has underflowed


@dataclass(frozen=True)
class Moments:
    """Of each output. The mean is `origin + offset`, so that merging rounds only the offset."""

    count: int
    origin: Floats
    offset: Floats
    norm: Floats  # of the deviations from the mean. Its square could leave the range of floats

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    @property
    def sd(self) -> Floats:
        return self.norm / math.sqrt(self.count - 1)

    @property
    def stderr(self) -> Floats:
        return self.sd / math.sqrt(self.count)

    def merge(self, other: Moments) -> Moments:
        """Chan's update, which never subtracts one large sum from another."""
        count = self.count + other.count
        gap = (other.origin - self.origin) + (other.offset - self.offset)
        share = other.count / count
        norm = np.hypot(np.hypot(self.norm, other.norm), gap * math.sqrt(self.count * share))
        return Moments(count, self.origin, self.offset + gap * share, norm)

    def as_one_value(self) -> Moments:
        return Moments(1, self.origin, self.offset, np.zeros_like(self.norm))


@dataclass(frozen=True)
class Summary:
    shape: tuple[int, ...]  # of one value
    runs: tuple[Moments, ...]  # one for each scramble, or one for all
    largest: Floats  # distances from the middle, a row for each output
    shoulder: Floats

    def merge(self, other: Summary, run_length: int) -> Summary:
        _require_same(self.shape, other.shape)
        ours, theirs = (sum(run.count for run in one.runs) for one in (self, other))
        with np.errstate(all="ignore"):
            shoulder = self.shoulder + (other.shoulder - self.shoulder) * theirs / (ours + theirs)
            largest = tails.largest(other.largest, self.largest)
            runs = _continued(self.runs, other.runs, run_length)
        return Summary(self.shape, runs, largest, shoulder)


def summarise(blocks: Iterable[Floats], run_length: int) -> Summary:
    """Of one or more blocks of shape (n,) or (n, k), none of which straddles two runs."""
    summary = None
    for block in blocks:
        with np.errstate(all="ignore"):
            summary = _with_block(summary, block, run_length)
    assert summary is not None
    return summary


def _with_block(summary: Summary | None, block: Floats, run_length: int) -> Summary:
    count, shape = len(block), block.shape[1:]
    _require_same(summary.shape if summary else shape, shape)
    rows = block.reshape(count, -1).T
    origin = summary.runs[0].origin if summary else _middle(rows)
    gaps = np.subtract(rows, origin[:, None], order="C")  # NumPy sums a contiguous row pairwise
    distances, offset = np.abs(gaps), gaps.sum(axis=1) / count
    gaps -= offset[:, None]
    runs = (Moments(count, origin, offset, _norms(gaps)),)
    if summary is None:
        largest = tails.largest(distances, np.empty((len(rows), 0)))
        return Summary(shape, runs, largest, tails.shoulder(distances))
    largest = tails.largest(distances, summary.largest)
    return Summary(shape, _continued(summary.runs, runs, run_length), largest, summary.shoulder)


def _norms(rows: Floats) -> Floats:
    norms: Floats = np.sqrt(np.square(rows).sum(axis=1))
    for index in np.flatnonzero((norms < _SMALLEST_NORM) | (norms == np.inf)):
        if scale := np.abs(rows[index]).max():
            norms[index] = scale * np.sqrt(np.square(rows[index] / scale).sum())
    return norms


def _continued(
    runs: tuple[Moments, ...], later: tuple[Moments, ...], run_length: int
) -> tuple[Moments, ...]:
    if runs[-1].count == run_length:
        return runs + later
    return (*runs[:-1], runs[-1].merge(later[0]), *later[1:])


def _middle(rows: Floats) -> Floats:
    """A median, since under a heavy tail the mean lies far from most values."""
    first = np.sort(rows[:, :_FOR_THE_MIDDLE], axis=1)
    middle = first[:, first.shape[1] // 2]
    return np.where(np.isfinite(middle), middle, 0.0)


def _require_same(shape: tuple[int, ...], other: tuple[int, ...]) -> None:
    if shape != other:
        raise ValueError(f"g must give each sample the same shape, but gave {shape} and {other}")
