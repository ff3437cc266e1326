"""Points at which the assumptions hold: on every scale of a dtype, and near where terms cancel."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from derive.codegen.accuracy.operations import constant_of
from derive.codegen.accuracy.simulation import Simulation
from derive.evaluation.floats import Array, Floats
from derive.evaluation.points import TRIES, bounds_on, draw_columns
from derive.language.binding import subterms
from derive.language.terms import ZERO, Term, pi

_LARGEST_COUNT = 2.0**40  # of an integer argument


@dataclass(frozen=True)
class Sample:
    """The first `singles` points are float32 numbers, and the others float64."""

    columns: dict[Term, Array]
    count: int
    singles: int

    @cached_property
    def floats(self) -> Simulation:
        return Simulation(self.columns, self.count, self.singles)

    def by_dtype(self, name: str) -> Array:
        """For each point, this attribute of its dtype's `finfo`."""
        single, double = (float(getattr(np.finfo(kind), name)) for kind in (np.float32, np.float64))
        return np.where(np.arange(self.count) < self.singles, single, double)

    def joined(self, other: "Sample", places: Array) -> "Sample":
        """With these points of another sample, given in order."""
        singles = int(np.sum(places < other.singles))
        before = np.repeat([0, self.count], [singles, len(places) - singles])
        columns = {
            x: np.insert(own, before, other.columns[x][places]) for x, own in self.columns.items()
        }
        return Sample(columns, self.count + len(places), self.singles + singles)

    def places(self, dtype: str) -> slice:
        return slice(self.singles) if dtype == "float32" else slice(self.singles, None)


def draw(
    term: Term, symbols: Sequence[Term], facts: Sequence[Term], count: int, seed: int
) -> Sample:
    """Up to `count` points in each dtype. A symbol on its own also takes every edge."""
    numbers = [value for part in subterms(term, *facts) if (value := constant_of(part))]
    anchors = [float(value) for value in dict.fromkeys(map(abs, numbers)) if 1e-30 < value < 1e30]
    anchors = [1.0, 1.0, 1.0, 0.5, *anchors[:4], *[np.pi, np.pi / 2] * (pi in subterms(term))]
    # SciPy takes a step for each unit below 0, so code that is run there would all but hang.
    slow = [part for part in subterms(term) if part.op == "polygamma" and part.args[0] is not ZERO]
    facts = (*facts, *(part.args[1] > -1000 for part in slow))
    # A copy, so that the values in its `floats` are not kept.
    return replace(_drawn(tuple(symbols), facts, tuple(anchors), count, seed))


@lru_cache(maxsize=256)  # many terms have the same symbols, facts and anchors
def _drawn(
    symbols: Sequence[Term], facts: Sequence[Term], anchors: Sequence[float], count: int, seed: int
) -> Sample:
    rng = np.random.default_rng(seed)
    single, double = (
        _Drawing(rng, kind, anchors, facts).points(symbols, count)
        for kind in (np.float32, np.float64)
    )
    columns = {x: np.concatenate([single[x], double[x]]) for x in symbols}
    return Sample(columns, len(columns[symbols[0]]), len(single[symbols[0]]))


@cache
def _edges(dtype: Any) -> Array:
    """Sizes at which a power, an exponential or a Gamma function just leaves the dtype's range."""
    largest, least = float(np.finfo(dtype).max), float(np.finfo(dtype).tiny)
    high, low = np.log(largest), -np.log(least)
    logs = np.array([low - 0.3, low + 1, high - 0.2, high + 0.3, high + 0.6, high + 3, 1.1 * high])
    roots = [
        end ** (1 / n) * k for end in (largest, least) for n in (2, 3) for k in (0.6, 1.2, 1.9)
    ]
    ends = [0.9 * largest, 0.6 * largest, largest / 5, largest / high, 1.1 * least, 5 * least]
    rare = [high / 2 + 0.2, 1.9 * high, np.sqrt(high + 1), np.sqrt(2 * high + 2), 36, 172.5]
    return np.array([*logs, *roots, *ends, *rare, 1, 2, 0.5, 0])


class _Drawing:
    def __init__(
        self, rng: np.random.Generator, dtype: Any, anchors: Sequence[float], facts: Sequence[Term]
    ) -> None:
        self._rng, self._dtype, self._anchors, self._facts = rng, dtype, anchors, facts
        self._info = np.finfo(dtype)

    def points(self, symbols: Sequence[Term], count: int) -> dict[Term, Array]:
        edges = np.concatenate([_edges(self._dtype), -_edges(self._dtype)[:-1]])
        rows = count + len(edges) if len(symbols) == 1 else count + count // 4
        # In one point of four every coordinate is ordinary, and in another most are.
        wildness = self._rng.choice([0, 0.4, 0.8, 1], rows) if len(symbols) > 1 else np.ones(rows)

        def propose(symbol: Term, earlier: Floats, facts: list[Term]) -> Array:
            values = self._proposals(symbol, earlier, facts, np.tile(wildness, TRIES))
            if len(symbols) == 1:
                values[: len(edges)] = edges
            if symbol.data.kind == "integer":
                values = np.where(np.abs(values) < _LARGEST_COUNT, np.round(values), np.nan)
            values = values.astype(self._dtype).astype(float)
            return np.where((np.abs(values) >= self._info.tiny) | (values == 0), values, np.nan)

        columns = draw_columns(symbols, self._facts, rows, propose, Simulation)
        return {x: column[: rows if len(symbols) == 1 else count] for x, column in columns.items()}

    def _proposals(
        self, symbol: Term, earlier: Floats, facts: list[Term], wildness: Array
    ) -> Array:
        rng, count = self._rng, len(wildness)
        signs = rng.choice([-1.0, 1.0], (3, count))
        is_wild, kind = rng.random(count) < wildness, rng.random(count)
        sizes = np.where(is_wild, self._sizes(count), 2 ** rng.uniform(-5, 4, count))
        nearness = signs[1] * 2 ** (-(self._info.nmant + 1) * rng.random(count) ** 2)
        values = signs[0] * sizes
        anchors = signs[2] * rng.choice(self._anchors, count)
        values = np.where(is_wild & (kind < 0.2), anchors * (1 + nearness), values)
        if columns := list(earlier.columns.values()):
            other = np.array(columns)[rng.integers(len(columns), size=count), range(count)]
            other *= np.where(rng.random(count) < 0.2, -1, 1)
            ratios = np.where(kind > 0.8, 1 + nearness, 2 ** rng.uniform(-6, 6, count))
            values = np.where(kind > 0.68, other * ratios, values)
        bounds = bounds_on(symbol, earlier, facts)
        # The last proposals start from the bounds, so that a narrow region is met too.
        is_late = np.arange(count) >= count // 2
        for bound in bounds:
            near = np.where((kind < 0.5) & (bound != 0), bound * (1 + nearness), bound + values)
            values = np.where(is_late & (rng.random(count) < 0.5), near, values)
        if len(bounds) > 1:
            inside = bounds[0] + rng.random(count) * (bounds[-1] - bounds[0])
            values = np.where(rng.random(count) < 0.1 + 0.3 * is_late, inside, values)
        return values

    def _sizes(self, count: int) -> Array:
        info, rng = self._info, self._rng
        bands = np.array(
            [(info.minexp, info.maxexp), (-info.nmant - 8, -3), (-4, 1), (0, 4), (3, 11), (10, 64)]
        )
        low, high = bands[rng.choice(6, count, p=[0.2, 0.15, 0.25, 0.2, 0.12, 0.08])].T
        edges = rng.choice(_edges(self._dtype), count)
        return np.where(rng.random(count) < 0.1, edges, 2 ** rng.uniform(low, high))
