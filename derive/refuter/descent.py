"""Moves from a point: towards the failure of an inequality, and towards simpler numbers."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.evaluation.balls import Number, precision
from derive.refuter.budget import BITS
from derive.refuter.points import SIMPLE
from derive.refuter.trials import Point, Status, Trial

Attempt: TypeAlias = Callable[[Point], Trial]


def margin(outcome: Trial, is_relative: bool) -> Any:
    """How comfortably an inequality holds."""
    with precision(BITS):
        gap = abs(arb(outcome.lhs - outcome.rhs))
        size = abs(arb(outcome.lhs)) + abs(arb(outcome.rhs))
        return (gap / size if is_relative and size > 0 else gap).mid()


def _rounded(x: Number, denominator: int) -> Number:
    near = Fraction(int(x.p), int(x.q)).limit_denominator(denominator)
    return fmpq(near.numerator, near.denominator)


def descend(start: Point, attempt: Attempt, is_relative: bool, tries: int) -> None:
    """A pattern search on the margin. `attempt` sees, and records, any failure on the way."""
    point, outcome = start, attempt(start)
    if outcome.status is not Status.AGREES:
        return
    best = margin(outcome, is_relative)
    steps = {x: max(abs(v) / 2, fmpq(1, 2)) for x, v in point.items()}
    while tries > 0:
        for x, step in steps.items():
            stride = (
                step if x.data.kind == "real" else fmpq(abs(step).ceil() * (1 if step > 0 else -1))
            )
            for sign in (1, -1):
                tries -= 1
                moved = point | {x: point[x] + sign * stride}
                outcome = attempt(moved)
                if outcome.status is Status.FAILS:
                    return
                if outcome.status is Status.AGREES and (gap := margin(outcome, is_relative)) < best:
                    point, best, steps[x] = moved, gap, 2 * sign * step
                    break
            else:
                steps[x] = step / 4
    for denominator in (1, 4, 12, 100):  # a strict inequality may fail at the very bottom alone
        attempt({x: _rounded(v, denominator) for x, v in point.items()})


def _simpler(v: Number, count: int) -> Iterator[Number]:
    for candidate in SIMPLE[:count]:
        if candidate == v:
            return
        yield candidate
    digits = len(str(abs(v).floor())) - len(str((1 / abs(v)).floor()))
    powers = [fmpq(10) ** (digits * k // 8) * (1 if v > 0 else -1) for k in (1, 2, 4, 6, 8)]
    for candidate in (*(_rounded(v, 10**k) for k in (0, 1, 2, 4, 8)), *powers):
        if candidate.height_bits() < v.height_bits():
            yield candidate


def simplified(point: Point, still_fails: Callable[[Point], bool], count: int) -> Point:
    """Give each unknown in turn the simplest value at which the claim still fails."""
    for _ in range(2):
        before = point
        for x in before:
            tied = [y for y in point if point[y] == point[x]]
            for group in (tied, [x])[len(tied) == 1 :]:  # the failure may need them equal
                moves = [point | dict.fromkeys(group, v) for v in _simpler(point[x], count)]
                point = next(filter(still_fails, moves), point)
        if point is before:
            break
    return point
