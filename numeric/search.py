"""The global maximum of a function: many starts in floats, then Newton's method in mpmath."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, TypeAlias

import numpy as np
from mpmath import mp

from numeric.errors import ConvergenceError
from numeric.quadrature import Real

# Called as objective(point, larger), with floats or with mpmath numbers. It calls larger(u, v)
# for max(u, v), always in the same order, which is how the search learns of its kinks.
Objective: TypeAlias = Callable[[Sequence[Real], Callable[[Real, Real], Real]], Real]
Vector: TypeAlias = Any  # an mpmath column

STARTS = 12
_FINALISTS = 3
_NEAR_KINK = 1e-3
_MAX_KINKS = 3
_RUNAWAY = 1e9


@dataclass(frozen=True)
class Optimum:
    point: tuple[Real, ...]
    value: Real


def maximise(
    objective: Objective, box: Sequence[tuple[float, float]], seed: int, digits: int
) -> Optimum:
    """Search from random starts in `box`, and locate the best maximum found to `digits` digits."""
    lower, upper = np.transpose(box)
    starts = np.random.default_rng(seed).uniform(lower, upper, (STARTS, len(box)))
    rough = sorted(_climb(objective, start, 1e-3) for start in starts)
    loss, best = min(_refine(objective, point) for _, point in rough[:_FINALISTS])
    if not math.isfinite(loss):
        raise ConvergenceError("the objective is undefined wherever the search went")
    if np.abs(best).max() > _RUNAWAY * np.abs(box).max():
        raise ConvergenceError("the objective keeps rising far outside the range of the starts")
    # Where the Hessian is singular, the value pins down only a fraction of the point's digits.
    for precision, iterations in ((2 * digits, 6), (7 * digits, 60)):
        with mp.workdps(precision):
            if optimum := _polish(objective, mp.matrix(best), digits, iterations):
                return optimum
    raise ConvergenceError("the search did not settle on a maximum")


def _climb(objective: Objective, start: Any, tolerance: float) -> tuple[float, list[float]]:
    """Nelder and Mead's method, which needs no derivative and so is not stopped by a kink."""
    from scipy.optimize import minimize  # slow to load, and most formulas have no maximum

    def loss(point: Any) -> float:
        try:
            value = objective(point.tolist(), max)
        except (ArithmeticError, ValueError):
            return math.inf
        return -value if not isinstance(value, complex) and math.isfinite(value) else math.inf

    options = {"xatol": tolerance, "fatol": tolerance, "adaptive": True}
    with np.errstate(all="ignore"):
        found = minimize(loss, start, method="Nelder-Mead", options=options)
    return float(found.fun), found.x.tolist()


def _refine(objective: Objective, point: list[float]) -> tuple[float, list[float]]:
    """Climb again from each end point, because a simplex can collapse on a ridge."""
    previous = math.inf
    for _ in range(8):
        loss, point = _climb(objective, point, 1e-7)
        if not previous - loss > 1e-9 * abs(loss):
            break
        previous = loss
    return loss, point


def _branch(objective: Objective, point: Vector, sides: dict[int, int]) -> tuple[Real, list[Real]]:
    """The value when kink k takes its argument `sides[k]`, and each kink's u - v."""
    gaps: list[Real] = []

    def larger(*pair: Real) -> Real:
        side = sides.get(len(gaps))
        gaps.append(pair[0] - pair[1])
        return max(pair) if side is None else pair[side]

    return mp.mpf(objective(list(point), larger)), gaps


def _polish(objective: Objective, start: Vector, digits: int, iterations: int) -> Optimum | None:
    """Try the smooth pieces that meet near `start`, and then the ridges between them."""
    floor, gaps = _branch(objective, start, {})
    slack = mp.mpf(10) ** -digits * max(1, abs(floor))
    near = [k for k, gap in enumerate(gaps) if abs(gap) < _NEAR_KINK][:_MAX_KINKS]
    for held in range(len(near) + 1):
        found = []
        for ridges in combinations(near, held):
            for choice in product(*((0,) if k in ridges else (0, 1) for k in near)):
                sides = dict(zip(near, choice, strict=True))
                try:
                    point = _newton(objective, start, sides, ridges, digits, iterations)
                    value, piece = (_branch(objective, point, s)[0] for s in ({}, sides))
                except (ArithmeticError, TypeError, ValueError):  # it left the domain
                    continue
                if value >= floor - slack and abs(value - piece) <= slack:
                    found.append(Optimum(tuple(point), value))
        if found:
            return max(found, key=lambda optimum: optimum.value)
    return None


def _newton(
    objective: Objective,
    start: Vector,
    sides: dict[int, int],
    ridges: tuple[int, ...],
    digits: int,
    iterations: int,
) -> Vector:
    """A stationary point of one smooth piece, with Lagrange multipliers to stay on `ridges`."""

    def values(point: Vector) -> list[Real]:
        value, gaps = _branch(objective, point, sides)
        return [value, *(gaps[k] for k in ridges)]

    point, reach = start, 1 + mp.norm(start)
    multipliers: list[Real] = []
    lengths: list[Real] = []
    tolerance, singular = reach / mp.mpf(10) ** digits, False
    for _ in range(iterations):
        # The slight damping leaves a direction in which nothing changes where it is.
        step, multipliers = _step(values, point, multipliers, mp.cbrt(mp.eps))
        length = mp.norm(step)
        # Off the floor of a flat valley, one short step does not show that the maximum is near.
        if max([length, *lengths[-1:]] if singular else [length]) <= tolerance:
            return point + step
        singular = singular or (len(lengths) > 1 and length > 0.4 * lengths[-1])
        lengths.append(length)
        multiplicity = _multiplicity(lengths)
        point = point + multiplicity * step
        if mp.norm(point - start) > reach / 10:
            break
        if multiplicity > 1:
            lengths = [reach]
        # A flat maximum lies in a curved valley. Damped steps return to its floor without moving
        # along it, and only on the floor do Newton's steps show the multiplicity.
        for _ in range(2 * singular):
            point = point + _step(values, point, multipliers, length)[0]
    raise ConvergenceError("Newton's method did not settle")


def _step(
    values: Callable[[Vector], list[Real]], point: Vector, multipliers: list[Real], damping: Real
) -> tuple[Vector, list[Real]]:
    """Newton's step for the first of `values`, the others being held at 0, and new multipliers."""
    (_, *gaps), (slope, *normals), (hessian, *curvatures) = _derivatives(values, point)
    size = len(point)
    system = mp.zeros(size + len(gaps))
    if gaps:
        rows = mp.matrix([list(normal) for normal in normals])
        multipliers = multipliers or list(mp.lu_solve(rows * rows.T, -rows * slope))
        for multiplier, curvature in zip(multipliers, curvatures, strict=True):
            hessian += multiplier * curvature
        system[size:, :size], system[:size, size:] = rows, rows.T
    system[:size, :size] = hessian - damping * mp.eye(size)
    solution = list(mp.lu_solve(system, -mp.matrix([*slope, *gaps])))
    return mp.matrix(solution[:size]), solution[size:]


def _multiplicity(lengths: list[Real]) -> int:
    """Near a root of multiplicity m the steps shrink by 1 - 1/m, and m times one lands on it."""
    if len(lengths) < 2 or not 0.4 < (ratio := lengths[-1] / lengths[-2]) < 0.95:
        return 1
    estimate = float(1 / (1 - ratio))
    return round(estimate) if abs(estimate - round(estimate)) < 0.02 else 1


def _derivatives(
    values: Callable[[Vector], list[Real]], point: Vector
) -> tuple[list[Real], list[Vector], list[Any]]:
    """Each function's value, gradient and Hessian, by differences."""
    size, step = len(point), mp.cbrt(mp.eps)
    moves = [mp.eye(size)[:, i] * step for i in range(size)]
    centre = values(point)
    ahead, behind = ([values(point + sign * move) for move in moves] for sign in (1, -1))
    corners = {(i, j): values(point + moves[i] + moves[j]) for i, j in combinations(range(size), 2)}
    slopes, curvatures = [], []
    for k, middle in enumerate(centre):
        slopes.append(mp.matrix([ahead[i][k] - behind[i][k] for i in range(size)]) / (2 * step))
        second = mp.diag([ahead[i][k] - 2 * middle + behind[i][k] for i in range(size)])
        for (i, j), corner in corners.items():
            second[i, j] = second[j, i] = corner[k] - ahead[i][k] - ahead[j][k] + middle
        curvatures.append(second / step**2)
    return centre, slopes, curvatures
