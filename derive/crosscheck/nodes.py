"""What a definition is lowered to: SymPy's scalar expressions and these five nodes.

The nodes are undefined functions, so SymPy never evaluates one.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, TypeAlias

import sympy

Expression: TypeAlias = Any

# NormalMean(Bound(ε, body)): the mean of a continuous body over a standard normal ε.
NormalMean = sympy.Function("NormalMean", real=True)
# Area(Bound(x, weight), Bound(x, body), lower, upper): the integral of weight × body.
Area = sympy.Function("Area", real=True)
# Series(Bound(k, weight), Bound(k, body), first, last): the sum of weight × body.
Series = sympy.Function("Series", real=True)
# Slope(Bound(t, body), at): the derivative of a body that holds one of the nodes above.
Slope = sympy.Function("Slope", real=True)
# Approach(Bound(t, body)): the limit of the body as t falls to 0.
Approach = sympy.Function("Approach", real=True)

INTEGRALS = (NormalMean, Area, Series)
JUMPS = (sympy.Piecewise, sympy.sign, sympy.floor, sympy.ceiling)


class Bound(sympy.Lambda):  # type: ignore[misc]
    """A function of one variable. Unlike `Lambda`, the identity keeps its own variable."""

    def __new__(cls, variable: Expression, body: Expression) -> Expression:
        signature = variable if isinstance(variable, sympy.Tuple) else sympy.Tuple(variable)
        return sympy.Expr.__new__(cls, signature, body)


def opened(function: Expression) -> tuple[Expression, Expression]:
    """The variable and the body of a `Bound`."""
    return function.variables[0], function.expr


def degree(expr: Expression, x: Expression) -> int | None:
    """A bound on the degree of `expr` as a polynomial in `x`; None if it is not plainly one."""
    if x not in expr.free_symbols:
        return 0
    if expr == x:
        return 1
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        inner = degree(expr.base, x)
        return None if inner is None else inner * int(expr.exp)
    if expr.func == NormalMean:
        return degree(expr.args[0].expr, x)
    if expr.is_Add or expr.is_Mul:
        parts = [degree(arg, x) for arg in expr.args]
        known = [part for part in parts if part is not None]
        if len(known) == len(parts):
            return max(known) if expr.is_Add else sum(known)
    return None


def quadratic_exponent(
    product: Expression, variables: Sequence[Expression]
) -> tuple[Expression, Expression]:
    """(q, rest), where the product is exp(q) × rest and q is at most quadratic in each variable."""
    exponents, rest = [], []
    for factor in sympy.Mul.make_args(product):
        if factor.func == sympy.exp and all(degree(factor.exp, x) in (0, 1, 2) for x in variables):
            exponents.append(factor.exp)
        else:
            rest.append(factor)
    return sympy.Add(*exponents), sympy.Mul(*rest)


def switches(expr: Expression, x: Expression) -> list[Expression]:
    """Functions of `x` that change sign where `expr` has a kink or a jump."""
    gaps = {part.args[0] for part in expr.atoms(sympy.Abs, sympy.sign)}
    gaps |= {relation.lhs - relation.rhs for relation in expr.atoms(sympy.Rel)}
    for extreme in expr.atoms(sympy.Min, sympy.Max):
        gaps |= {u - v for u, v in combinations(extreme.args, 2)}
    visible = (gap for gap in gaps if {x} <= gap.free_symbols <= expr.free_symbols)
    return sorted(visible, key=sympy.default_sort_key)


def is_line(expr: Expression, x: Expression) -> bool:
    return degree(expr, x) == 1 and not expr.has(*INTEGRALS)


def landmarks(expr: Expression, x: Expression) -> list[Expression]:
    """Where a part of `expr` that is linear in `x` changes sign: its likely kinks and peaks."""
    roots = {
        -part.subs(x, 0) / slope
        for part in [x, *expr.atoms(sympy.Add), *switches(expr, x)]
        if part.free_symbols <= expr.free_symbols
        and is_line(part, x)
        and (slope := part.diff(x)) != 0
    }
    return sorted(roots, key=sympy.default_sort_key)


def logarithm(expr: Expression, density: bool = False) -> Expression:
    """log(expr), with the factors that would underflow or overflow taken out of the logarithm.

    More factors can be taken from a `density`, where each power and Gamma function is positive.
    """
    if expr == 0:
        return -sympy.oo
    outside, inside = [], []
    for factor in sympy.Mul.make_args(expr):
        base, exponent = factor.as_base_exp()
        if base is sympy.E:
            outside.append(exponent)
        elif base.func == sympy.Piecewise and base.args[1:] == ((0, True),):
            value, condition = base.args[0]
            cases = (logarithm(value, density), condition), (-sympy.oo, True)
            outside.append(exponent * sympy.Piecewise(*cases))
        elif base.func == sympy.factorial:
            outside.append(exponent * sympy.loggamma(base.args[0] + 1))
        elif density and base.func == sympy.gamma:
            outside.append(exponent * sympy.loggamma(base.args[0]))
        elif density and not exponent.is_number:
            outside.append(exponent * sympy.log(abs(base)))
        else:
            inside.append(factor)
    return sympy.Add(*outside, sympy.log(sympy.Mul(*inside)))
