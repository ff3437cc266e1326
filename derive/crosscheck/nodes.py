"""What a definition is lowered to: SymPy's scalar expressions and these four nodes.

The nodes are undefined functions, so SymPy never evaluates one.
"""

from typing import Any, TypeAlias

import sympy

Expression: TypeAlias = Any

# NormalMean(Lambda(ε, body)): the mean of a continuous body over a standard normal ε.
NormalMean = sympy.Function("NormalMean", real=True)
# Area(Lambda(x, weight), Lambda(x, body), lower, upper): the integral of weight × body.
Area = sympy.Function("Area", real=True)
# Series(Lambda(k, weight), Lambda(k, body), first, last): the sum of weight × body.
Series = sympy.Function("Series", real=True)
# Slope(Lambda(t, body), at): the derivative of a body that holds one of the nodes above.
Slope = sympy.Function("Slope", real=True)

INTEGRALS = (NormalMean, Area, Series)
JUMPS = (sympy.Piecewise, sympy.sign, sympy.floor, sympy.ceiling)


def opened(function: Expression) -> tuple[Expression, Expression]:
    """The variable and the body of a Lambda."""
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


def landmarks(expr: Expression, x: Expression) -> list[Expression]:
    """Where a part of `expr` that is linear in `x` changes sign: its likely kinks and peaks."""
    parts = [part for part in expr.atoms(sympy.Add) if not part.has(*INTEGRALS)] + [x]
    parts += [relation.lhs - relation.rhs for relation in expr.atoms(sympy.Rel)]
    for extreme in expr.atoms(sympy.Min, sympy.Max):
        parts += [u - v for u in extreme.args for v in extreme.args]
    roots = {
        -part.subs(x, 0) / slope
        for part in parts
        if part.free_symbols <= expr.free_symbols
        and not part.has(*INTEGRALS)
        and degree(part, x) == 1
        and (slope := part.diff(x)) != 0
        and x not in slope.free_symbols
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
