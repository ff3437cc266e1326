"""Integrals and sums, term by term: SymPy does in an instant what takes it minutes in one piece."""

from collections import defaultdict
from functools import lru_cache, reduce
from typing import TypeAlias

import sympy
from sympy.core.function import AppliedUndef
from sympy.simplify.fu import TR8

from derive.crosscheck.nodes import Expression, degree
from derive.crosscheck.symbolic.context import BeyondSympyError
from derive.crosscheck.symbolic.relations import KINKS

# The coefficient of each part that depends on a variable.
Terms: TypeAlias = dict[Expression, Expression]

_MOST_TERMS = 64
_LARGEST_INTEGRAND = 16  # operations in one term
_U = sympy.Symbol("standardised", real=True)


def termwise(expression: Expression, x: Expression) -> Terms:
    """Multiply out only what depends on x."""
    if x not in expression.free_symbols:
        return {sympy.S.One: expression}
    if expression.is_Add:
        total: Terms = defaultdict(int)
        for term in expression.args:
            for part, coefficient in termwise(term, x).items():
                total[part] += coefficient
        return total
    if expression.is_Mul:
        return reduce(_times, (termwise(factor, x) for factor in expression.args))
    base, power = expression.as_base_exp()
    if base.is_Add and power.is_Integer and 0 < power < _MOST_TERMS:
        return reduce(_times, [termwise(base, x)] * int(power))
    return {expression: sympy.S.One}


def _times(left: Terms, right: Terms) -> Terms:
    product: Terms = defaultdict(int)
    for one, first in left.items():
        for other, second in right.items():
            product[one * other] += first * second
    if len(product) > _MOST_TERMS:
        raise BeyondSympyError(f"an integrand has more than {_MOST_TERMS} terms")
    return product


@lru_cache(maxsize=1024)
def integral(body: Expression, x: Expression, lower: Expression, upper: Expression) -> Expression:
    """Of one term. That of an abstract function stays as it is."""
    if any(application.has(x) for application in body.atoms(AppliedUndef)):
        return sympy.Integral(body, (x, lower, upper))
    if (lower, upper) == (-sympy.oo, sympy.oo) and (found := _gaussian(body, x)) is not None:
        return found
    return _integrate(body, x, lower, upper)


def _gaussian(body: Expression, x: Expression) -> Expression | None:
    """Under exp(quadratic), centre and scale x, so that the parameters leave the integral."""
    waves = [factor for factor in sympy.Mul.make_args(body) if isinstance(factor, sympy.exp)]
    exponent = sympy.Add(*(wave.exp for wave in waves))
    curvature = sympy.factor(-exponent.diff(x, 2))
    if curvature.has(x) or curvature == 0:
        return None
    if not curvature.is_positive:
        raise BeyondSympyError("it did not find a variance to be positive")
    peak = sympy.expand(exponent.diff(x).subs(x, 0) / curvature)
    height = sympy.factor(sympy.expand(exponent.subs(x, 0) + curvature * peak**2 / 2))
    width = 1 / sympy.sqrt(curvature)
    rest = (body / sympy.Mul(*waves)).xreplace({x: peak + width * _U})
    ripples = dict.fromkeys(rest.atoms(sympy.sin, sympy.cos), sympy.Dummy())
    if ripples and rest.xreplace(ripples).is_polynomial(_U, *ripples.values()):
        rest = TR8(rest)  # products of sines and cosines as sums, each of whose terms converges
    moments = (
        coefficient * _integrate(part * sympy.exp(-(_U**2) / 2), _U, -sympy.oo, sympy.oo)
        for part, coefficient in termwise(rest, _U).items()
    )
    return sympy.exp(height) * width * sympy.Add(*moments)


def _integrate(body: Expression, x: Expression, lower: Expression, upper: Expression) -> Expression:
    if (found := _closed_form(body, x, lower, upper)) is None:
        raise BeyondSympyError("it found no closed form for an integral")
    return found


@lru_cache(maxsize=1024)
def _closed_form(
    body: Expression, x: Expression, lower: Expression, upper: Expression
) -> Expression | None:
    if _is_hopeless(body, x):
        return None
    # By its other methods it is slow to give up.
    method = {"meijerg": True} if sympy.oo in (-lower, upper) else {"heurisch": False}
    found = sympy.integrate(body, (x, lower, upper), **method)
    return None if found.has(sympy.Integral, sympy.meijerg, sympy.hyper, sympy.nan) else found


def _is_hopeless(body: Expression, x: Expression) -> bool:
    """Whether SymPy would search long and in vain.

    It does on two symbolic powers, as in xᵃ(1 − x)ᵇ, on the exponential of a cubic with lower
    terms, and on a condition that it cannot solve for x, such as log x < t.
    """
    powers = [one for one in body.atoms(sympy.Pow) if one.base.has(x) and not one.exp.is_number]
    exponent = sympy.Add(*(one.exp for one in sympy.Mul.make_args(body) if one.func == sympy.exp))
    degrees = {degree(part, x) or 0 for part in termwise(exponent, x)} - {0}
    is_cubic = len(degrees) > 1 and max(degrees) > 2
    gaps = (condition.lhs - condition.rhs for condition in body.atoms(sympy.Rel))
    is_implicit = any(
        gap.free_symbols > {x} and not gap.has(*KINKS) and not gap.is_rational_function(x)
        for gap in gaps
    )
    return sympy.count_ops(body) > _LARGEST_INTEGRAND or len(powers) > 1 or is_cubic or is_implicit


def series(body: Expression, k: Expression, first: Expression, last: Expression) -> Expression:
    """Of one term. That of an abstract sequence stays as it is."""
    if any(part.has(k) for part in body.atoms(AppliedUndef, sympy.Indexed)):
        return sympy.Sum(body, (k, first, last))
    if sympy.count_ops(body) <= _LARGEST_INTEGRAND:
        found = sympy.summation(body, (k, first, last))
        if not found.has(sympy.Sum, sympy.hyper, sympy.nan):
            return found
    raise BeyondSympyError("it found no closed form for a sum")
