"""Sampling from a law that is known only by its density."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.special import ndtr

from numeric.errors import ConvergenceError
from numeric.estimates import Floats

# Distances from each landmark at which the table has an edge: finest at ordinary scales.
_OFFSETS = np.concatenate([np.logspace(-150, 150, 601), np.logspace(-8, 8, 641)])
_ZOOMS = 3
_GUIDES = 2**14  # a search for every draw would take longer than most integrands
_TAIL_SHARE = 0.05


class Proposal:
    """A piecewise constant law close to a density, with the weights that make up the difference.

    The mean of weight × f(x) over its draws is ∫ f, with no bias from the table. For a `discrete`
    law it is the sum of f over the integers from `lower` to `upper`.
    """

    def __init__(
        self,
        log_density: Callable[[Floats], Floats],
        lower: float,
        upper: float,
        landmarks: Iterable[float] = (),
        discrete: bool = False,
    ) -> None:
        self._discrete = discrete
        anchors = [0.0, lower, upper + discrete, *landmarks]
        for _ in range(_ZOOMS):
            edges = self._edges(anchors, lower, upper + discrete)
            centres = self._snap((edges[:-1] + edges[1:]) / 2)
            with np.errstate(all="ignore"):
                heights = np.broadcast_to(log_density(centres), centres.shape)
            heights = np.where(np.isfinite(heights), heights, -np.inf)
            if not np.isfinite(heights).any():
                raise ConvergenceError("the density is nowhere positive and finite")
            anchors.append(float(centres[heights.argmax()]))

        # A cell at the brink of a jump takes its neighbour's height, so that none is left out.
        padded = np.pad(heights, 1, constant_values=-np.inf)
        heights = np.where(np.isfinite(heights), heights, np.maximum(padded[:-2], padded[2:]))
        log_masses = heights + np.log(np.diff(edges))
        masses = np.exp(log_masses - log_masses.max())
        # Heavier tails than the density's keep the weighted values from being skewed.
        tails = np.sqrt(masses)
        masses = (1 - _TAIL_SHARE) * masses / masses.sum() + _TAIL_SHARE * tails / tails.sum()
        levels = np.concatenate([[0], np.cumsum(masses)])
        kept = np.diff(levels) > 0
        self._levels, self._starts = levels[:-1][kept], edges[:-1][kept]
        self._weights = np.diff(edges)[kept] / np.diff(levels)[kept]
        # The cell of each 1/_GUIDES of the levels, or -1 where there are several.
        firsts = np.searchsorted(self._levels, np.arange(_GUIDES + 2) / _GUIDES, side="right") - 1
        self._guide = np.where(firsts[:-1] == firsts[1:], firsts[:-1], -1)
        self._range = (lower, upper) if discrete else np.nextafter([lower, upper], [upper, lower])

    def draw(self, normals: Floats) -> tuple[Floats, Floats]:
        """Points and their weights, from as many standard normals."""
        levels = ndtr(normals)
        cells = self._guide[(levels * _GUIDES).astype(np.intp)]
        unsure = np.flatnonzero(cells < 0)
        cells[unsure] = np.searchsorted(self._levels, levels[unsure], side="right") - 1
        weights = self._weights[cells]
        points = self._starts[cells] + (levels - self._levels[cells]) * weights
        return np.clip(self._snap(points), self._range[0], self._range[1]), weights

    def _edges(self, anchors: list[float], lower: float, upper: float) -> Floats:
        finite = np.array([anchor for anchor in anchors if np.isfinite(anchor)])
        edges = self._snap(np.add.outer(finite, np.concatenate([-_OFFSETS, [0], _OFFSETS])))
        return np.unique(edges[(lower <= edges) & (edges <= upper)])

    def _snap(self, points: Floats) -> Floats:
        return np.floor(points) if self._discrete else points
