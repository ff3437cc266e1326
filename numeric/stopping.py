"""Sampling until the standard error is small enough.

To stop as soon as it looks small would favour the runs that have missed the rare large values,
and so bias the mean. Here each round draws afresh, at a size that the round before it chose, and
only a round that was planned as the last is reported.
"""

import math
from dataclasses import replace
from itertools import count

import numpy as np

from numeric.estimates import Estimate
from numeric.streaming import Stream

_PILOT = 2**14
_GROWTH = 4  # of a round that is not planned as the last
_FLAT = 2**20  # equal values, before it is believed that there are no others


def to_tolerance(stream: Stream, tol: float, budget: int, seed: int) -> Estimate:
    """`budget` bounds the samples of all rounds together."""
    size, is_planned = stream.at_least(_PILOT), False
    for number in count():
        if 2 * size > budget:  # no larger round could follow this one
            size = stream.at_most(budget)
        found = stream.estimate(size, (seed, number))
        budget -= size
        excess = float(np.max(found.stderr)) / tol
        is_flat = size < _FLAT and not np.all(found.stderr)
        is_met = excess <= 1
        if (is_met and is_planned and not is_flat) or budget <= size or not math.isfinite(excess):
            break
        wanted = size * max(1.0, min(_caution(found) * excess, budget)) ** 2
        wanted = max(wanted, _FLAT) if is_flat else wanted
        # Sobol points gain faster than the 1/√n that plans a round, so they look again on the way.
        is_planned = stream.scrambles is None or wanted <= _GROWTH * size
        size = stream.at_least(math.ceil(min(wanted if is_planned else _GROWTH * size, budget)))
    return replace(found, converged=is_met)


def _caution(found: Estimate) -> float:
    """How many times too small the standard error may be: three of its own standard errors.

    A round that is planned with this seldom has to be repeated, and only a repeat can add a bias.
    """
    if found.scrambles:
        return 1 + 3 / math.sqrt(2 * (found.scrambles - 1))
    # The square of this ratio bounds the kurtosis.
    ratios = np.divide(found.extreme, np.where(found.sd, found.sd, np.inf))
    return 1 + 3 * float(np.max(ratios)) / (2 * math.sqrt(found.samples))
