"""Points at which to cross-check a chain whose author gave none. This runs in a worker."""

import time
from collections.abc import Mapping, Sequence

from derive.evaluation.points import ordinary_points
from derive.language.chains import Chain
from derive.language.derivations import Point
from derive.language.logic import Eq, conjuncts, finite
from derive.language.terms import ONE, Term, number
from derive.refuter import find_model

_POINTS = 3
_LENGTH = 3  # of an indexed argument
_CANDIDATES = 12  # for each unknown


def choose(
    chain: Chain, arguments: Sequence[Term], axes: Mapping[Term, tuple[int, Term]], seconds: float
) -> list[Point]:
    """`axes` gives each indexed argument its first index and the symbol for its length."""
    deadline = time.monotonic() + seconds
    entries = {x: [x[first + n] for n in range(_LENGTH)] for x, (first, _) in axes.items()}
    unknowns = [entry for x in arguments if not x.shape for entry in entries.get(x, [x])]
    facts = [*chain.hypotheses, *(Eq(length, _LENGTH) for _, length in axes.values())]
    facts += [finite(x) for x in arguments if x.shape]  # so that the model gives them values
    points: list[Point] = []
    for seed in range(_POINTS):
        values = _generic_model(facts, unknowns, seed, deadline)
        if values is not None:
            point = [
                [values[e] for e in entries[x]] if x in axes else _listed(x, values[x])
                for x in arguments
            ]
            points += [point] * (point not in points)
    return points


def _listed(symbol: Term, value: Term) -> object:
    """A vector as a list, and a matrix as a list of rows."""
    if not symbol.shape:
        return value
    cells, width = list(value.args), value.data
    rows = [cells[start : start + width] for start in range(0, len(cells), width)]
    return cells if ONE in symbol.shape else rows


def _generic_model(
    facts: Sequence[Term], unknowns: Sequence[Term], seed: int, deadline: float
) -> Mapping[Term, Term] | None:
    """Fix each unknown in turn at a random value, if the facts can then still hold."""
    fixed: dict[Term, Term] = {}

    def model(values: Mapping[Term, Term]) -> Mapping[Term, Term] | None:
        return find_model([*facts, *(Eq(x, value) for x, value in values.items())], deadline)

    if model(fixed) is None:
        return None
    plain = [part for fact in facts for part in conjuncts(fact)]
    candidates = ordinary_points(unknowns, plain, _CANDIDATES, 100, seed)
    for x in unknowns:
        # 0 and 1, where a search for a model starts, hide mistakes.
        for drawn in (point[x] for point in candidates if point[x] not in (0, 1)):
            value = number(drawn) if drawn.denominator == 1 else Term("decimal", (), drawn)
            if model(fixed | {x: value}) is not None:
                fixed[x] = value
                break
    found = model(fixed)
    if found is None or not all(x in fixed or x in found for x in unknowns):
        return None
    return {**found, **fixed}
