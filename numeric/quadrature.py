"""Integrals, series, derivatives and limits at mpmath's working precision.

`mpmath.quad` misses a narrow peak far from 0 and still reports a tiny error. Here the peaks are
found first, and the range is cut at them.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import lru_cache
from itertools import count, pairwise
from typing import Any, TypeAlias

from mpmath import mp

from numeric.errors import ConvergenceError

Real: TypeAlias = Any  # an mpmath number
Function: TypeAlias = Callable[[Real], Real]

GUARD_DIGITS = 15  # a result is good to the working precision less these
MAX_TERMS = 200_000
_FIRST_LEVELS, _MAX_LEVEL = 3, 9
_MAX_BISECTIONS = 24
_MAX_PEAKS = 8
_LIMIT_DIGITS = 2000  # enough for what cancels in a quotient by t⁷


def normal_mean(polynomial: Function, degree: int) -> Real:
    """E[polynomial(ε)] for a standard normal ε, by the Gauss–Hermite rule that is exact for it."""
    return sum(weight * polynomial(node) for node, weight in hermite_rule(degree, mp.prec))


@lru_cache(maxsize=256)
def hermite_rule(degree: int, precision: int) -> tuple[tuple[Real, Real], ...]:
    with mp.workprec(precision + 30):
        nodes, weights = mp.gauss_quadrature(degree // 2 + 1, "hermite")
        pairs = zip(nodes, weights, strict=True)
        return tuple((node * mp.sqrt(2), weight / mp.sqrt(mp.pi)) for node, weight in pairs)


def differentiate(f: Function, at: Real) -> Real:
    """The central difference, at a precision that makes up for what it cancels."""
    step = mp.ldexp(1, -(mp.prec // 2)) * max(min(abs(at), 1), mp.mpf(10) ** -10)
    with mp.extraprec(-mp.mag(step)):
        return (f(at + step) - f(at - step)) / (2 * step)


def limit(f: Function) -> Real:
    """The limit of f(t) as t falls to 0, if f comes close to it as fast as a power of t does."""
    with mp.workdps(_LIMIT_DIGITS):
        near, nearer = (_finite(f, mp.mpf(10) ** -places) for places in (150, 250))
        if abs(near - nearer) > max(abs(nearer), 1) * mp.mpf(10) ** -40:
            raise ConvergenceError("the limit is approached too slowly, or not at all")
    return +nearer


def integrate(
    f: Function,
    lower: Real,
    upper: Real,
    landmarks: Iterable[Real] = (),
    switches: Iterable[Function] = (),
) -> Real:
    """The integral of `f`.

    Its kinks and jumps must be among `landmarks`, or where one of `switches` changes sign. So must
    a peak that is too narrow to show above a broad background.
    """
    lower, upper = mp.mpf(lower), mp.mpf(upper)
    if lower >= upper:
        return mp.zero if lower == upper else -integrate(f, upper, lower, landmarks, switches)
    cuts = {lower, upper, *(mp.mpf(mark) for mark in landmarks if lower < mark < upper)}
    for switch in switches:
        cuts.update(_sign_changes(switch, _grid(lower, upper, cuts, 0.25)))
    peaks = _peaks(f, lower, upper, cuts)
    for centre, width in peaks:
        if all(abs(centre - cut) > width for cut in cuts):
            cuts.add(centre)
        cuts.update(x for x in (centre - 12 * width, centre + 12 * width) if lower < x < upper)
    if not any(map(mp.isfinite, cuts)):
        cuts.add(mp.zero)
    size = max((abs(f(centre)) * width for centre, width in peaks), default=mp.zero)
    stride = max((width for _, width in peaks), default=mp.one)
    accuracy = mp.mpf(10) ** (min(GUARD_DIGITS, mp.dps // 3) - mp.dps)

    total, pending, bisections = mp.zero, list(pairwise(sorted(cuts))), 0
    while pending:
        a, b = pending.pop()
        value = _double_exponential(f, a, b, stride, accuracy, size)
        if value is not None:
            total += value
            continue
        bisections += 1
        if bisections > _MAX_BISECTIONS:
            raise ConvergenceError(f"the integral does not settle near {mp.nstr(a, 6)}")
        if mp.isfinite(b - a):
            middle = (a + b) / 2
        else:
            stride *= 4
            middle = a + stride if b == mp.inf else b - stride
        pending += [(a, middle), (middle, b)]
    return total


def add_up(f: Function, first: Real, last: Real) -> Real:
    """The sum over the integers of a range. An infinite tail must decay about geometrically."""
    first, last = mp.mpf(first), mp.mpf(last)
    if last - first < MAX_TERMS:
        return mp.fsum(f(first + k) for k in range(int(last - first) + 1))
    if first == -mp.inf:
        split = min(last, 0)
        return add_up(lambda k: f(-k), -split, mp.inf) + add_up(f, split + 1, last)
    peaks = _peaks(lambda x: f(mp.floor(x)), first, last, {first}, resolution=1)
    last_peak = max((centre for centre, _ in peaks), default=first)
    total, size, negligible = mp.zero, mp.zero, 0
    for k in range(MAX_TERMS if last_peak - first < MAX_TERMS else 0):
        term = _finite(f, first + k)
        total, size = total + term, size + abs(term)
        negligible = negligible + 1 if abs(term) <= size * mp.eps else 0
        if negligible >= 20 and first + k > last_peak:
            return total
    raise ConvergenceError(f"the series does not settle within {MAX_TERMS} terms")


def _finite(f: Function, x: Real) -> Real:
    value = f(x)
    if type(value) is mp.mpf and mp.isnormal(value):  # the usual case, at a fraction of the cost
        return value
    value = mp.convert(value)
    if mp.im(value) != 0 or not mp.isfinite(value):
        raise ConvergenceError(f"the integrand is {mp.nstr(value, 6)} at {mp.nstr(x, 6)}")
    return mp.re(value)


def _grid(lower: Real, upper: Real, anchors: set[Real], octaves: float) -> list[Real]:
    """Points at distances from about 1e-6 to 1e15 from 0 and from each anchor, `octaves` apart."""
    distances = [1.1 * 2.0 ** (k * octaves - 20) for k in range(int(70 / octaves) + 1)]
    centres = {mp.zero, *filter(mp.isfinite, anchors)}
    points = {c + sign * distance for c in centres for distance in distances for sign in (-1, 1)}
    return sorted(x for x in points if lower < x < upper)


def _sign_changes(f: Function, grid: list[Real]) -> Iterator[Real]:
    def positive(x: Real) -> bool | None:
        try:
            return bool(_finite(f, x) > 0)
        except ArithmeticError:
            return None

    for (a, left), (b, right) in pairwise(zip(grid, map(positive, grid), strict=True)):
        if {left, right} == {True, False}:
            for _ in range(mp.prec):
                middle = (a + b) / 2
                a, b = (middle, b) if positive(middle) == left else (a, middle)
            yield a


def _peaks(
    f: Function, lower: Real, upper: Real, anchors: set[Real], resolution: int = 0
) -> list[tuple[Real, Real]]:
    """The centre and width of the highest local maxima of |f|.

    mpmath does not underflow, so even the far tail of a narrow peak shows which way it lies.
    """

    def height(x: Real) -> Real:
        try:
            return abs(_finite(f, x))
        except ArithmeticError:
            return mp.zero

    grid = _grid(lower, upper, anchors, 2)
    heights = [height(x) for x in grid]
    tops = [i for i in range(1, len(grid) - 1) if heights[i - 1] < heights[i] >= heights[i + 1]]
    peaks = []
    for top in sorted(tops, key=heights.__getitem__, reverse=True)[:_MAX_PEAKS]:
        (a, b, c), (left, middle, right) = grid[top - 1 : top + 2], heights[top - 1 : top + 2]
        for _ in range(mp.prec):
            if 3 * min(left, right) >= middle or c - a <= resolution:
                break
            x = (a + b) / 2 if b - a > c - b else (b + c) / 2
            value = height(x)
            if value > middle:
                a, left, c, right = (a, left, b, middle) if x < b else (b, middle, c, right)
                b, middle = x, value
            elif x < b:
                a, left = x, value
            else:
                c, right = x, value
        width = c - a  # too small, if the grid was already fine there
        for _ in range(2 * mp.prec):
            sides = (x for x in (b - width, b + width) if lower < x < upper)
            if all(3 * height(x) < middle for x in sides):
                break
            width *= 2
        peaks.append((b, width))
    return peaks


def _double_exponential(
    f: Function, a: Real, b: Real, stride: Real, accuracy: Real, size: Real
) -> Real | None:
    """The tanh-sinh or exp-sinh rule, halving the step until it settles; None if it does not."""
    end, direction = (a, 1) if mp.isfinite(a) else (b, -1)
    length = b - a
    is_bounded = mp.isfinite(length)

    def term(t: float) -> Real:
        if is_bounded:
            # Measured from the nearer end, where a singularity needs every digit of the offset.
            share, density = _inner_node(t, mp.prec)
            near, offset = (a, share * length) if t < 0 else (b, -share * length)
            weight = density * length
        else:
            growth, slope = _node(t, mp.prec)
            near, offset, weight = end, direction * stride * growth, stride * growth * slope
        lost = min(mp.mag(near) - mp.mag(offset), 8 * mp.prec) if near else 0
        # In whole words, as mpmath and the integrand keep their constants for each precision.
        with mp.extraprec(-(-lost // 64) * 64) if lost > 10 else nullcontext():
            return weight * _finite(f, near + offset)

    def outwards(sign: int) -> Iterator[Real]:
        largest = size
        for whole in count(1):
            value = term(sign * whole)
            yield value
            largest = max(largest, abs(value))
            if whole >= 4 and abs(value) <= accuracy * largest:
                return
            if whole > mp.log(5 * mp.prec):
                raise ConvergenceError("the integral diverges, or decays too slowly at an end")

    below, above = list(outwards(-1)), list(outwards(1))
    terms = dict(enumerate([*below[::-1], term(0), *above], -len(below)))
    total, mass = mp.fsum(terms.values()), mp.fsum(terms.values(), absolute=True)
    first, last, change = -len(below), len(above), mp.one
    for level in range(1, _MAX_LEVEL + mp.prec // 300):
        step, first, last = 2.0**-level, 2 * first, 2 * last
        terms = {k: term(k * step) for k in range(first + 1, last, 2)}
        previous, total = total, total / 2 + step * mp.fsum(terms.values())
        mass = mass / 2 + step * mp.fsum(terms.values(), absolute=True)
        scale = max(mass, size)
        earlier, change = change, abs(total - previous) / scale if scale else mp.zero
        if level < _FIRST_LEVELS:
            continue
        # Once each level all but doubles the digits, no further one is needed to confirm that.
        if change <= accuracy or (change <= earlier**1.75 and change**1.5 <= accuracy):
            return total
        # The finer levels leave out the ends at which nothing was found.
        if felt := [k for k, value in terms.items() if abs(value) > mp.eps * scale]:
            first, last = max(first, felt[0] - 2), min(last, felt[-1] + 2)
    return None


@lru_cache(maxsize=2**15)
def _node(t: float, precision: int) -> tuple[Real, Real]:
    """exp(π/2 sinh t) and its logarithmic derivative."""
    with mp.workprec(precision):
        return mp.exp(mp.pi / 2 * mp.sinh(t)), mp.pi / 2 * mp.cosh(t)


@lru_cache(maxsize=2**15)
def _inner_node(t: float, precision: int) -> tuple[Real, Real]:
    """On a range of length 1, the distance to the nearer end, and the weight."""
    growth, slope = _node(t, precision)
    with mp.workprec(precision):
        share = min(growth, 1) / (1 + growth)
        return share, share * (1 - share) * slope
