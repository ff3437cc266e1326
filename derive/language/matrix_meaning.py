"""What the notation for matrices means, in a few operators. The kernel trusts these definitions.

identity(n), zeros(n, m), ones(n), unit(n, i), explicit(...), symbols
add, neg, mul and div by a scalar, matmul, transpose, inverse
diagonal(f, i, n)     the diagonal matrix of f(1), ..., f(n)
table(v, j, m)        the matrix whose columns are v(1), ..., v(m)
entry(A, i, j), trace(A), det(A)
gaussian(f, z, mean, covariance), volume(f, z)     an expectation, and an integral over ℝⁿ
same(A, B), definite(A)                            formulas; the data says whether strictly
"""

from collections.abc import Callable
from functools import lru_cache

from derive.errors import TooLargeError
from derive.language.binding import fresh, instantiate
from derive.language.logic import ForAll, Ne, relation
from derive.language.shapes import ELEMENTWISE, ENTRYWISE, is_vector, shape, side
from derive.language.symbols import integer, real
from derive.language.terms import ONE, ZERO, Shape, Term, call

_MAX_POWER = 64
_I, _J, _T = integer("i"), integer("j"), real("t")


@lru_cache(maxsize=1 << 14)
def _has_matrix(term: Term) -> bool:
    return term.shape is not None or any(map(_has_matrix, term.args))


def has_matrices(*terms: Term) -> bool:
    return any(map(_has_matrix, terms))


def matmul(*factors: Term) -> Term:
    return Term("matmul", factors) if len(factors) > 1 else factors[0]


def entry(matrix: Term, i: Term = ONE, j: Term = ONE) -> Term:
    return Term("entry", (matrix, i, j))


def unit(size: Term, i: Term) -> Term:
    return Term("unit", (size, i))


def column(body: Term, i: Term, size: Term) -> Term:
    """The vector of body(1), ..., body(size)."""
    return matmul(Term("diagonal", (body, i, size)), Term("ones", (size,)))


def tabulate(size: Shape, at: Callable[[Term, Term], Term], taken: frozenset[Term]) -> Term:
    """The matrix of the entries at(i, j), where i and j are none of `taken`."""
    rows, columns = size
    i = fresh(_I, taken)
    if columns is ONE:
        return column(at(i, ONE), i, rows)
    if rows is ONE:
        return column(at(ONE, i), i, columns).T
    j = fresh(_J, taken | {i})
    return Term("table", (column(at(i, j), i, rows), j, columns))


def basis(size: Shape, i: Term, j: Term) -> Term:
    """The matrix with a single 1, in row i and column j."""
    down, across = unit(size[0], i), unit(size[1], j).T
    return down if size[1] is ONE else across if size[0] is ONE else matmul(down, across)


def _at(term: Term, i: Term, j: Term) -> Term:
    return entry(term, i, j) if term.shape else term


def _elementwise(term: Term) -> Term:
    op = "mul" if term.op == "hadamard" else term.op
    return tabulate(
        shape(term), lambda i, j: Term(op, tuple(_at(arg, i, j) for arg in term.args)), term.free
    )


def _is_linear(term: Term) -> bool:
    count = sum(arg.shape is not None for arg in term.args)
    if term.op == "add":
        return count == len(term.args)
    return (term.op == "mul" and count == 1) or (term.op == "div" and not term.args[1].shape)


def _power(term: Term) -> Term:
    base, count = term.args[0], int(term.args[1].data)
    if abs(count) > _MAX_POWER:
        raise TooLargeError(f"a matrix is raised to a power above {_MAX_POWER}")
    if not count:
        return call("identity", side(base)) + 0 * base
    return matmul(*[base if count > 0 else call("inverse", base)] * abs(count))


def _gradient(term: Term) -> Term:
    """The partial derivatives, each entry varying alone, in the shape of the variable."""

    def partial(i: Term, j: Term) -> Term:
        t = fresh(_T, term.free | i.free | j.free)
        moved = instantiate(term, term.args[2] + t * basis(shape(term), i, j))
        return Term("derivative", (moved, t, ZERO), "d")

    return tabulate(shape(term), partial, term.free)


def _diag(term: Term) -> Term:
    [inner], size, i = term.args, shape(term)[0], fresh(_I, term.free)
    if is_vector(inner):
        return Term("diagonal", (inner[i], i, size))
    return column(entry(inner, i, i), i, size)


def _relation(term: Term) -> Term:
    size = next(arg.shape for arg in term.args if arg.shape)
    if term.data == "=" or (term.data == "!=" and ONE not in size):
        same = Term("same", tuple(arg if arg.shape else Term("zeros", size) for arg in term.args))
        return same if term.data == "=" else ~same
    if term.data == "!=":
        return ~_relation(Term("relation", term.args, "="))
    i = fresh(_I, term.free)
    lhs, rhs = (arg[i] if arg.shape else arg for arg in term.args)
    return ForAll(relation(lhs, term.data, rhs), (i, 1, size[size[0] is ONE]))


def definite(matrix: Term, strictly: bool = True) -> Term:
    """It is symmetric, and its quadratic form is positive, or at least not negative."""
    return Term("definite", (matrix,), strictly)


def _property(term: Term) -> Term:
    [matrix] = term.args
    match term.data:
        case "symmetric":
            return Term("same", (matrix.T, matrix))
        case "invertible":
            return Ne(call("det", matrix), 0)
        case "of full column rank":
            rows, columns = shape(matrix)
            return (rows >= columns) & definite(matmul(matrix.T, matrix))
    return definite(matrix, term.data == "positive definite")


_MEANINGS: dict[str, Callable[[Term], Term]] = {
    "scalar": lambda term: entry(term.args[0]),
    "squared_norm": lambda term: call("trace", matmul(term.args[0].T, term.args[0])),
    "hadamard": _elementwise,
    "diag": _diag,
    "relation": _relation,
    "property": _property,
}


def matrix_meaning(term: Term, otherwise: Callable[[Term], Term]) -> Term:
    """The meaning of an operator that is given a matrix. Its arguments are unfolded."""
    if term.op in _MEANINGS:
        return _MEANINGS[term.op](term)
    if term.op == "derivative" and term.args[1].shape:
        return _gradient(term)
    if term.op in ENTRYWISE and term.shape:
        body, *rest = term.args
        return tabulate(
            term.shape,
            lambda i, j: otherwise(Term(term.op, (entry(body, i, j), *rest), term.data)),
            term.free | rest[0].free,
        )
    if term.op in ELEMENTWISE and not _is_linear(term):
        return _elementwise(term) if is_vector(term) else _power(term)
    return otherwise(term)
