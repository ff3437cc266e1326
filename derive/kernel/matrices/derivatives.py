"""Derivatives of matrices in a scalar. A gradient is defined as a table of these."""

from derive.kernel.calculus.derivatives import NO_RULE, derivative, derivative_at
from derive.kernel.tables import DERIVATIVES
from derive.language.binding import fresh, substitute
from derive.language.matrix_meaning import entry, matmul
from derive.language.shapes import shape
from derive.language.symbols import real
from derive.language.terms import ZERO, Term, call, total


def slope(term: Term, x: Term) -> Term:
    """As `derivative`, for a scalar or a matrix."""
    if term.shape is None:
        return derivative(term, x)
    if x not in term.free:
        return Term("zeros", term.shape)
    op, args = term.op, term.args
    match op:
        case _ if any(x in size.free for size in shape(term)):
            pass
        case "add" | "neg" | "transpose" | "explicit":
            return Term(op, tuple(slope(arg, x) for arg in args), term.data)
        case "mul" | "matmul":
            moving = [place for place, arg in enumerate(args) if x in arg.free]
            return total([Term(op, (*args[:k], slope(args[k], x), *args[k + 1 :])) for k in moving])
        case "div":
            return slope(Term("mul", (1 / args[1], args[0])), x)
        case "inverse":
            return -matmul(term, slope(args[0], x), term)
        case "diagonal" | "table":
            return Term(op, (slope(args[0], x), *args[1:]))
    return NO_RULE * term


def along(body: Term, variable: Term, direction: Term) -> Term:
    """The derivative of a scalar as a matrix moves in a direction."""
    t = fresh(real("t"), body.free | direction.free | variable.free)
    return derivative_at(substitute(body, {variable: variable + t * direction}), t, ZERO)


@DERIVATIVES.on("entry")
def _entry(term: Term, x: Term) -> Term:
    matrix, i, j = term.args
    return NO_RULE if x in i.free | j.free else entry(slope(matrix, x), i, j)


@DERIVATIVES.on("trace")
def _trace(term: Term, x: Term) -> Term:
    return call("trace", slope(term.args[0], x))


@DERIVATIVES.on("det")
def _jacobi(term: Term, x: Term) -> Term:
    [matrix] = term.args
    return term * call("trace", matmul(call("inverse", matrix), slope(matrix, x)))
