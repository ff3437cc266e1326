"""Expectations over standard normals, streamed in blocks."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

BLOCK = 2**14  # rows at a time: an integrand's temporaries stay in the cache
SCRAMBLES = 16
_SOBOL_BITS = 52

Floats: TypeAlias = NDArray[np.float64]
Integrand: TypeAlias = Callable[[Floats], ArrayLike]


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error: floats, or arrays of shape (k,) for k outputs."""

    mean: Any
    stderr: Any
    samples: int


@dataclass(frozen=True)
class _Moments:
    count: int
    mean: Floats
    squares: Floats  # the sum of squared deviations from the mean

    @staticmethod
    def of(values: Floats) -> _Moments:
        mean = values.mean(axis=0)
        return _Moments(len(values), mean, np.square(values - mean).sum(axis=0))

    def merge(self, other: _Moments) -> _Moments:
        """Chan's update, which never subtracts one large sum from another."""
        count, gap = self.count + other.count, other.mean - self.mean
        share = other.count / count
        squares = self.squares + other.squares + gap**2 * self.count * share
        return _Moments(count, self.mean + gap * share, squares)


def expect(
    g: Integrand,
    dim: int,
    samples: int = 2**20,
    seed: int = 0,
    method: Literal["mc", "rqmc"] = "mc",
) -> Estimate:
    """Estimate E[g(ε)], where `g` maps (n, dim) standard normals to shape (n,) or (n, k).

    "rqmc" averages 16 independent scrambles of Sobol points, and rounds `samples` up to 16 times
    a power of two. A NaN or an infinity among the values makes the estimate non-finite.
    """
    for name, value, least in (("dim", dim, 1), ("samples", samples, 2), ("seed", seed, 0)):
        if not isinstance(value, numbers.Integral) or value < least:
            raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    if method == "mc":
        moments = _accumulate(g, _random_blocks(dim, samples, seed))
    elif method == "rqmc":
        each = 1 << (-(-int(samples) // SCRAMBLES) - 1).bit_length()
        runs = [_accumulate(g, _sobol_blocks(dim, each, seed, run)) for run in range(SCRAMBLES)]
        with np.errstate(invalid="ignore", over="ignore"):
            moments = _Moments.of(np.array([run.mean for run in runs]))
        samples = each * SCRAMBLES
    else:
        raise ValueError(f"method must be 'mc' or 'rqmc', not {method!r}")
    stderr = np.sqrt(moments.squares / (moments.count - 1) / moments.count)
    if np.ndim(stderr) == 0:
        return Estimate(float(moments.mean), float(stderr), samples)
    return Estimate(moments.mean, stderr, samples)


def _accumulate(g: Integrand, blocks: Iterator[Floats]) -> _Moments:
    def moments(block: Floats) -> _Moments:
        values = np.asarray(g(block))
        if values.ndim not in (1, 2) or len(values) != len(block) or np.iscomplexobj(values):
            raise ValueError(
                f"g must map shape {block.shape} to real values of shape ({len(block)},) or "
                f"({len(block)}, k), but gave {values.dtype} of shape {values.shape}"
            )
        return _Moments.of(values.astype(np.float64, copy=False))

    with np.errstate(invalid="ignore", over="ignore"):
        return reduce(_Moments.merge, map(moments, blocks))


def _generator(seed: int, stream: int) -> np.random.Generator:
    """Each stream has its own seed, so its numbers do not depend on who draws them, or when."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(stream,))))


def _random_blocks(dim: int, samples: int, seed: int) -> Iterator[Floats]:
    for index, start in enumerate(range(0, samples, BLOCK)):
        # Transposed, so that each coordinate is contiguous.
        yield _generator(seed, index).standard_normal((dim, min(BLOCK, samples - start))).T


def _sobol_blocks(dim: int, samples: int, seed: int, scramble: int) -> Iterator[Floats]:
    from scipy.special import ndtri
    from scipy.stats import qmc

    points = qmc.Sobol(dim, bits=_SOBOL_BITS, seed=_generator(seed, scramble))
    for _ in range(0, samples, BLOCK):
        # The centre of each cell is never 0, whose quantile is infinite.
        yield ndtri(points.random(min(BLOCK, samples)) + 2.0 ** -(_SOBOL_BITS + 1))
