"""Gaussian means, and integrals over vectors, as nested means over standard normals."""

from functools import reduce
from typing import Any

import sympy

from derive.crosscheck.nodes import Area, Bound, Expression, NormalMean, degree, quadratic_exponent
from derive.crosscheck.scalar_arrays import Array, cholesky, determinant, each, filled, inverse

_WIDENING = 2  # of the variance, so that the weights of `volume` are bounded but not constant


def standard_mean(body: Expression, x: Expression) -> Expression:
    """The mean over a standard normal `x`, with the terms that are free of it outside."""
    parts = sympy.Add.make_args(body)
    moving, fixed = sympy.sift(parts, lambda part: x in part.free_symbols, binary=True)
    return sympy.Add(*fixed) + NormalMean(Bound(x, sympy.Add(*moving)))


def normal_mean(body: Any, x: Array, mean: Array, covariance: Array) -> Any:
    """The mean of each entry of `body`, when the column of variables `x` has this normal law."""
    moved = dict(zip(x.flat, (mean + cholesky(covariance) @ x).flat, strict=True))

    def mean_of(value: Expression) -> Expression:
        standardised = value.xreplace(moved)
        used = [one for one in x.flat if one in standardised.free_symbols]
        return reduce(standard_mean, used, standardised)

    return each(mean_of, body)


def normal_log_density(x: Array, mean: Array, covariance: Array) -> Expression:
    distance = ((x - mean).T @ inverse(covariance) @ (x - mean))[0, 0]
    return -(distance + len(x) * sympy.log(2 * sympy.pi) + sympy.log(determinant(covariance))) / 2


def volume(body: Expression, x: Array) -> Expression:
    """The integral over every value of `x`. A Gaussian factor shows where to look."""
    variables, size = list(x.flat), len(x)
    exponent, rest = quadratic_exponent(body, variables)
    slopes = filled(size, 1, lambda i, j: exponent.diff(variables[i]))
    if degree(exponent, variables[0]) == 2:
        precision = filled(size, size, lambda i, j: -slopes[i, 0].diff(variables[j]))
        is_constant = not any(entry.has(*variables) for entry in precision.flat)
        if is_constant and determinant(precision) != 0:
            covariance, origin = inverse(precision), dict.fromkeys(variables, sympy.S.Zero)
            law = covariance @ each(lambda s: s.xreplace(origin), slopes), _WIDENING * covariance
            ratio = rest * sympy.exp(exponent - normal_log_density(x, *law))
            return normal_mean(ratio, x, *law)
    weight, body = body, sympy.S.One
    for one in variables:
        weight, body = sympy.S.One, Area(Bound(one, weight), Bound(one, body), -sympy.oo, sympy.oo)
    return body
