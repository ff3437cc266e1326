"""One estimate from a fixed number of samples, in constant memory.

The pieces depend on the problem alone and are merged in order, so the workers change no bit.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from numeric.estimates import Estimate, Floats
from numeric.normals import Piece, Seed, power_of_two_below, random_pieces, sobol_pieces
from numeric.scheduling import in_order
from numeric.summaries import Moments, Summary, summarise
from numeric.tails import heavy_tail_index

Integrand: TypeAlias = Callable[[Floats], ArrayLike]


@dataclass(frozen=True)
class Stream:
    g: Integrand
    dim: int
    scrambles: int | None = None  # None for plain Monte Carlo
    workers: int | None = None
    executor: Executor | None = None

    def at_least(self, samples: int) -> int:
        """The nearest size that the method can take."""
        if self.scrambles is None:
            return samples
        return self.scrambles << (-(-samples // self.scrambles) - 1).bit_length()

    def at_most(self, samples: int) -> int:
        if self.scrambles is None:
            return samples
        return self.scrambles * power_of_two_below(samples // self.scrambles)

    def estimate(self, samples: int, seed: Seed) -> Estimate:
        samples = self.at_least(samples)
        if self.scrambles is None:
            pieces = random_pieces(self.dim, samples, seed)
        else:
            pieces = sobol_pieces(self.dim, samples // self.scrambles, self.scrambles, seed)
        return self.estimate_from(pieces, samples)

    def estimate_from(self, pieces: Iterable[Piece], samples: int) -> Estimate:
        run_length = samples // (self.scrambles or 1)
        work = partial(_summary, self.g, np.geterr(), run_length)
        with closing(in_order(work, pieces, self.workers, self.executor)) as summaries:
            whole = reduce(partial(Summary.merge, run_length=run_length), summaries)
        with np.errstate(all="ignore"):
            pooled = independent = reduce(Moments.merge, whole.runs)
            if self.scrambles:  # the points of one are not independent, but their means are
                independent = reduce(Moments.merge, map(Moments.as_one_value, whole.runs))
            found = independent.mean, independent.stderr, pooled.sd, whole.largest[:, -1].copy()
            indices = map(heavy_tail_index, whole.largest, whole.shoulder.tolist(), repeat(samples))
            tail_index = min(filter(None, indices), default=None)
        mean, stderr, sd, extreme = (array if whole.shape else float(array[0]) for array in found)
        return Estimate(mean, stderr, samples, self.scrambles, None, tail_index, sd, extreme)


def _summary(
    g: Integrand, errors: Any, run_length: int, piece: Piece, stop: threading.Event | None
) -> Summary:
    """`errors` are the caller's settings for NumPy, which a worker does not inherit."""

    def values_at(normals: Floats) -> Floats:
        if stop is not None and stop.is_set():
            raise CancelledError
        values, rows = np.asarray(g(normals)), len(normals)
        is_real = values.dtype.kind in "biuf"
        if values.ndim not in (1, 2) or len(values) != rows or not values.size or not is_real:
            raise ValueError(
                f"g must map shape {normals.shape} to real values of shape ({rows},) or "
                f"({rows}, k), but gave {values.dtype} of shape {values.shape}"
            )
        return values.astype(np.float64, copy=False)

    with np.errstate(**errors):
        return summarise(map(values_at, piece.blocks()), run_length)
