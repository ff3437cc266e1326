"""What nested integrals cost by quadrature, and exact ways to make them cheaper."""

import math
from collections import defaultdict

import sympy

from derive.crosscheck.nodes import (
    INTEGRALS,
    Bound,
    Expression,
    NormalMean,
    Series,
    Slope,
    degree,
    opened,
    quadratic_exponent,
)

MAX_DEGREE = 60
_AFFORDABLE = 20_000  # evaluations


def exact_order(mean: Expression) -> int | None:
    """The degree of a `NormalMean` that the Gauss–Hermite rule gives exactly."""
    order = degree(*reversed(opened(mean.args[0])))
    return order if order is not None and order <= MAX_DEGREE else None


def _nodes(expr: Expression) -> int:
    if expr.func == NormalMean and (order := exact_order(expr)) is not None:
        return order // 2 + 1
    if expr.func == Series and (span := expr.args[3] - expr.args[2]).is_Integer:
        return max(1, int(span) + 1)
    return {Series: 200, Slope: 2}.get(expr.func, 2000)


def evaluations(expr: Expression, loops: tuple[tuple[Expression, int], ...] = ()) -> int:
    """About how often the busiest integrand is evaluated.

    An integral is computed anew only when a variable that it uses has changed.
    """
    if expr.func in (*INTEGRALS, Slope):
        while loops and loops[-1][0] not in expr.free_symbols:
            loops = loops[:-1]
        loops = (*loops, (opened(expr.args[0])[0], _nodes(expr)))
    inner = [evaluations(arg, loops) for arg in expr.args if arg.has(*INTEGRALS)]
    return max([math.prod(nodes for _, nodes in loops), *inner])


def untangled(expr: Expression) -> Expression:
    """The same value, in fewer evaluations if there were many."""
    if evaluations(expr) <= _AFFORDABLE:
        return expr
    return min(expr, _from_within(expr), key=evaluations)


def _from_within(expr: Expression) -> Expression:
    if not expr.has(*INTEGRALS):
        return expr
    expr = expr.func(*map(_from_within, expr.args))
    if expr.func not in INTEGRALS or (expr.func == NormalMean and exact_order(expr) is not None):
        return expr
    if expr.func == NormalMean:
        x, body = opened(expr.args[0])
        moved = [_recentred(term, x) for term in sympy.Add.make_args(body)]
        if None not in moved:
            return sympy.Add(*moved)
    return _separated(expr)


def _recentred(body: Expression, x: Expression) -> Expression | None:
    """The mean of polynomial × exp(quadratic), by a rule that is centred on the product's peak."""
    exponent, polynomial = quadratic_exponent(body, [x])
    curvature = 1 - exponent.diff(x, 2)
    if degree(polynomial, x) is None or curvature.is_positive is False:
        return None
    height, slope = (part.xreplace({x: sympy.S.Zero}) for part in (exponent, exponent.diff(x)))
    width = 1 / sympy.sqrt(curvature)
    if x in polynomial.free_symbols:
        polynomial = NormalMean(Bound(x, polynomial.xreplace({x: slope / curvature + width * x})))
    return width * sympy.exp(height + slope**2 / (2 * curvature)) * polynomial


def _separated(integral: Expression) -> Expression:
    """By linearity, with every factor that is free of the variable outside."""
    place = 0 if integral.func == NormalMean else 1
    x, body = opened(integral.args[place])
    inner = sorted(body.atoms(*INTEGRALS, Slope), key=sympy.default_sort_key)
    masks = {part: sympy.Symbol(f"inner{index}", real=True) for index, part in enumerate(inner)}
    moving = [x, *(mask for part, mask in masks.items() if x in part.free_symbols)]
    unmasked = {mask: part for part, mask in masks.items()}
    factors = defaultdict(list)
    for term in sympy.Add.make_args(body.xreplace(masks).expand(log=False, power_base=False)):
        outside, inside = term.as_independent(*moving, as_Add=False)
        factors[inside.xreplace(unmasked)].append(outside.xreplace(unmasked))
    before, after = integral.args[:place], integral.args[place + 1 :]
    return sympy.Add(
        *(
            sympy.Add(*outside) * integral.func(*before, Bound(x, inside), *after)
            for inside, outside in factors.items()
        )
    )
