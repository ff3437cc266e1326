"""Whether the largest values of a sample look like those of a law with no variance."""

import math

import numpy as np

from numeric.estimates import Floats

KEPT = 256  # largest values of each output
_FEWEST = 16  # that say anything of a tail
_CONFIDENCE = 1.645  # standard errors by which Hill's estimate must pass the border
_CORROBORATION = 0.3  # what each of the noisier estimates must reach
_SHOULDER = 8  # the shoulder of a law is where its largest eighth lies
_FOR_THE_SHOULDER = 2**11  # values
_THINNING = 1.6  # times as steep as at the shoulder, where a power law is about as steep


def largest(distances: Floats, known: Floats) -> Floats:
    """For each row, the `KEPT` largest of both arrays in ascending order. `known` is so ordered."""
    outputs, count = distances.shape
    if count < 4 * KEPT:
        return np.sort(np.hstack([known, distances]), axis=1)[:, -KEPT:]
    # Sorting a block would cost as much as drawing it, so what cannot count is dropped first.
    if known.shape[1] == KEPT:
        floors = known[:, 0]
    else:
        groups = distances[:, : count - count % KEPT].reshape(outputs, -1, KEPT)
        floors = groups.max(axis=1).min(axis=1)
        known = np.maximum(known, floors[:, None])
    found = np.empty((outputs, KEPT))
    for row, values, old, floor in zip(found, distances, known, floors, strict=True):
        ties = np.full(KEPT - len(old), floor)
        candidates = np.concatenate([ties, old, values[values > floor]])
        row[:] = np.sort(np.partition(candidates, -KEPT)[-KEPT:])
    return found


def shoulder(distances: Floats) -> Floats:
    """For each row, 1/α as it appears well short of the tail. Ties and gaps do not raise it."""
    first = distances[:, :_FOR_THE_SHOULDER]
    top = np.sort(first, axis=1)[:, ::-1][:, : first.shape[1] // _SHOULDER]
    if top.shape[1] < 2:
        return np.zeros(len(top))
    spacings = _spacings(np.log(top))
    spacings[~np.isfinite(spacings)] = 0
    spacings.sort(axis=1)
    return spacings[:, spacings.shape[1] // 2] / math.log(2)


def heavy_tail_index(ascending: Floats, at_shoulder: float, samples: int) -> float | None:
    """The α of P(X > x) ~ x^−α if it seems below 2, from the largest distances of one output."""
    top = ascending[::-1][: math.isqrt(samples)]
    logs = np.log(top[top > 0])
    if len(logs) < _FEWEST or not np.isfinite(logs).all():
        return None
    spacings = _spacings(logs)
    hill, quarter = float(spacings.mean()), len(spacings) // 4
    if hill <= (1 + _CONFIDENCE / math.sqrt(len(spacings))) / 2:
        return None
    # Hill's estimate is also large if the values start near 0, as those of a hinge do. That of
    # Dekkers, Einmahl and de Haan is not. And one wide gap, below a rare event, is no tail.
    unevenness = 1 - hill**2 / np.mean((logs[:-1] - logs[-1]) ** 2)
    moment = hill + 1 - 1 / (2 * unevenness) if unevenness > 0 else -math.inf
    parts = spacings[:quarter].mean(), spacings[quarter:].mean()
    if min(moment, *parts) <= _CORROBORATION:
        return None
    index = 1 / hill
    if at_shoulder > _THINNING * hill:
        # The tail of a polynomial steepens steadily. What counts is where the samples end.
        behind, ahead = math.log(samples / len(logs) / _SHOULDER), math.log(len(logs)) - 1
        index += (index - 1 / at_shoulder) * ahead / behind
    return index if index < 2 else None


def _spacings(logs: Floats) -> Floats:
    """Of descending values. Under a power law they are independent exponentials of mean 1/α."""
    return -np.diff(logs) * np.arange(1, logs.shape[-1])
