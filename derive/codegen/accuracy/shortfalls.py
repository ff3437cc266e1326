"""Where a form misses the promise, in words."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from itertools import combinations

import numpy as np

from derive.codegen.accuracy.operations import meaning
from derive.codegen.accuracy.outcomes import DTYPES, PROMISED_ULPS, Shortfall
from derive.codegen.accuracy.problems import Problem
from derive.codegen.accuracy.reference import Reference
from derive.evaluation.floats import Array

_MOST_BOUNDS = 3
_EXTREME = 6  # decades from 1


def shortfalls(
    values: Array, reference: Reference, problem: Problem, part: str = ""
) -> Iterator[Shortfall]:
    """`values` were computed at the points of the reference."""
    sample, sources = reference.sample, dict(problem.sources)
    excess = reference.excess(values, PROMISED_ULPS)
    for dtype in DTYPES:
        own = reference.normal_places(dtype)
        if (is_bad := excess[own] > PROMISED_ULPS).any():
            columns = {str(meaning(leaf)): sample.columns[x][own] for x, leaf in sources.items()}
            worst = excess[own].argmax()
            point = written({name: x[worst] for name, x in columns.items()}, dtype)
            ulps, share = float(excess[own][worst]), float(is_bad.mean())
            yield Shortfall(
                dtype, region(columns, is_bad), point, ulps, share, part, problem.length
            )


def written(point: Mapping[str, float], dtype: str) -> str:
    return ", ".join(f"{name} = {np.dtype(dtype).type(x)!s}" for name, x in point.items())


def region(columns: Mapping[str, Array], is_bad: Array) -> str:
    """A few bounds that hold at every bad point, chosen to leave out the most good ones."""
    bounds, chosen, left = dict(_bounds(columns, is_bad)), [], ~is_bad
    sizes = np.abs(list(columns.values()))
    decades = np.abs(np.log10(np.where(sizes > 0, sizes, 1))).max(axis=0)
    if len(columns) > 1 and (least := int(decades[is_bad].min())) >= _EXTREME:
        chosen.append(f"some size is beyond 1e±{least}")
        left &= decades >= least
    while len(chosen) < _MOST_BOUNDS:
        best = min(bounds, key=lambda text: np.sum(left & bounds[text]))
        if 4 * np.sum(left & bounds[best]) >= 3 * np.sum(left):
            break
        chosen.append(best)
        left &= bounds[best]
    if not chosen and (typical := int(np.quantile(decades[is_bad], 1 / 4, method="lower"))):
        return f"at three in four, some size is beyond 1e±{typical}"
    return " and ".join(chosen)


def _bounds(columns: Mapping[str, Array], is_bad: Array) -> Iterator[tuple[str, Array]]:
    quantities = dict(columns) | {f"|{name}|": np.abs(x) for name, x in columns.items()}
    for name, values in quantities.items():
        low = _outwards(values[is_bad].min(), ROUND_FLOOR)
        high = _outwards(values[is_bad].max(), ROUND_CEILING)
        yield f"{name} ≥ {low:g}", values >= low
        yield f"{name} ≤ {high:g}", values <= high
    for a, b in combinations(columns, 2):
        gaps = np.abs(columns[a] / columns[b] - 1)
        if (widest := _outwards(gaps[is_bad].max(), ROUND_CEILING)) < 0.1:
            yield f"|{a}/{b} - 1| ≤ {widest:g}", gaps <= widest


def _outwards(value: float, rounding: str) -> float:
    return float(Context(prec=2, rounding=rounding).create_decimal(repr(float(value))))
