"""Orders of growth as t → ∞, and their comparison.

A scale is a positive function of t. The integer k stands for log applied k times to t. A set of
pairs (scale, coefficient) stands for the exponential of that linear combination, in which every
scale tends to ∞. The quotient of two scales tends to 0, tends to ∞, or is 1.
"""

from collections.abc import Mapping
from typing import TypeAlias

from derive.kernel.algebra.factors import canonical
from derive.kernel.algebra.poly import Poly, constant
from derive.kernel.scope import Scope

Scale: TypeAlias = "int | frozenset[tuple[Scale, Poly]]"

T: Scale = 0
CONSTANT: Scale = frozenset()


class UnknownSignError(Exception):
    """The answer depends on the sign of a quantity, which the facts leave open."""

    def __init__(self, poly: Poly) -> None:
        self.poly = poly


def sign_of(scope: Scope, poly: Poly) -> int:
    for relation, sign in ((">", 1), ("<", -1), ("=", 0)):
        if scope.has_sign(poly, relation):
            return sign
    raise UnknownSignError(poly)


def log_of(scale: Scale) -> dict[Scale, Poly]:
    return {scale + 1: constant(1)} if isinstance(scale, int) else dict(scale)


def exp_of(exponent: Mapping[Scale, Poly]) -> Scale:
    pairs = [(scale, short) for scale, value in exponent.items() if (short := canonical(value))]
    match pairs:
        case [(int(k), value)] if k > 0 and value.rational == 1:
            return k - 1
    return frozenset(pairs)


def times(one: Scale, other: Scale) -> Scale:
    if CONSTANT in (one, other):
        return other if one == CONSTANT else one
    exponent = log_of(one)
    for scale, value in log_of(other).items():
        exponent[scale] = exponent[scale] + value if scale in exponent else value
    return exp_of(exponent)


def power(scale: Scale, exponent: int) -> Scale:
    return exp_of({inner: value * exponent for inner, value in log_of(scale).items()})


def compare(scope: Scope, one: Scale, other: Scale = CONSTANT) -> int:
    """1, 0 or -1, as one/other tends to ∞, is 1, or tends to 0."""
    if one == other:
        return 0
    if isinstance(one, int) and isinstance(other, int):
        return 1 if one < other else -1

    def growth() -> int:
        lead = leading(scope, log_of(times(one, power(other, -1))))
        return 0 if lead is None else sign_of(scope, lead[1])

    return scope.remember(("growth", one, other), growth)


def leading(scope: Scope, terms: Mapping[Scale, Poly]) -> tuple[Scale, Poly] | None:
    """The scale and the nonzero coefficient to which a sum is asymptotic, unless it is 0."""
    rest = dict(terms)
    while rest:
        top = next(iter(rest))
        for scale in rest:
            top = scale if compare(scope, scale, top) > 0 else top
        value = constant(0)
        for scale in [scale for scale in rest if not compare(scope, scale, top)]:
            value += rest.pop(scale)
        if scope.has_sign(value, "!=") or sign_of(scope, value):
            return top, value
    return None
