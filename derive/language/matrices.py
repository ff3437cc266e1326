"""Matrices and vectors of symbolic size. A vector is a column, and indices start at 1."""

from collections.abc import Callable, Sequence

from derive.errors import InputError, ShapeError
from derive.language.shapes import described, is_vector, shape
from derive.language.symbols import SIGNS
from derive.language.terms import ONE, Operand, Term, Variable, as_term, call

PROPERTIES = {
    "symmetric": "symmetric",
    "positive_definite": "positive definite",
    "positive_semidefinite": "positive semidefinite",
    "invertible": "invertible",
    "full_column_rank": "of full column rank",
}


def settled(term: Term) -> Term:
    """A 1×1 matrix serves as a scalar."""
    return Term("scalar", (term,)) if term.shape == (ONE, ONE) else term


def matrix(
    name: str, rows: Operand, columns: Operand, *properties: str, latex: str | None = None
) -> Term:
    """A real matrix. Properties, such as "positive_definite", hold wherever it is free."""
    for quality in properties:
        if quality not in PROPERTIES:
            raise InputError(f"unknown property {quality!r}; choose from {', '.join(PROPERTIES)}")
    data = Variable(name, "matrix", latex, properties)
    symbol = Term("symbol", (as_term(rows), as_term(columns)), data)
    for quality in properties:
        has_property(symbol, quality)  # refuses a shape that cannot have it
    return settled(symbol)


def vector(name: str, size: Operand, latex: str | None = None, *, sign: str | None = None) -> Term:
    """A real column vector. A `sign` such as "positive" holds for every entry."""
    if sign is not None and sign not in SIGNS:
        raise InputError(f"unknown sign {sign!r}; choose from {', '.join(SIGNS)}")
    data = Variable(name, "matrix", latex, (sign,) if sign else ())
    return settled(Term("symbol", (as_term(size), ONE), data))


def Matrix(rows: Sequence[Sequence[Operand]]) -> Term:
    """The matrix with these rows."""
    listed = isinstance(rows, Sequence) and all(isinstance(row, Sequence) for row in rows)
    if not listed or len({len(row) for row in rows}) != 1 or not rows[0]:
        raise ShapeError("Matrix takes a list of rows of one length, such as [[1, 2], [3, 4]]")
    return settled(Term("explicit", tuple(as_term(x) for row in rows for x in row), len(rows[0])))


def identity(size: Operand) -> Term:
    """The identity matrix of this size."""
    return settled(call("identity", size))


def zeros(rows: Operand, columns: Operand = 1) -> Term:
    """A matrix of zeros, which by default is a column."""
    return settled(call("zeros", rows, columns))


def ones(size: Operand) -> Term:
    """A column vector of ones."""
    return settled(call("ones", size))


def multiply(left: Term, right: Term) -> Term:
    """`left @ right`."""
    if left.shape and right.shape:
        return settled(Term("matmul", (*(left.args if left.op == "matmul" else [left]), right)))
    if (left.shape or (ONE, ONE))[1] is not (right.shape or (ONE, ONE))[0]:
        raise ShapeError(f"cannot multiply: {described(left)} and {described(right)}; to scale, *")
    return left * right


def _unary(op: str, of_scalar: Callable[[Term], Term], doc: str) -> Callable[[Operand], Term]:
    def function(value: Operand) -> Term:
        term = as_term(value)
        return Term(op, (term,)) if term.shape else of_scalar(term)

    function.__name__ = function.__qualname__ = op
    function.__doc__ = doc
    return function


transpose = _unary("transpose", as_term, "The transpose of a matrix.")
trace = _unary("trace", as_term, "The sum of the diagonal of a square matrix.")
det = _unary("det", as_term, "The determinant of a square matrix.")
diag = _unary("diag", as_term, "The diagonal matrix of a vector, or the diagonal of a matrix.")
inverse = _unary("inverse", lambda x: 1 / x, "The inverse of a square matrix.")
squared_norm = _unary("squared_norm", lambda x: x**2, "The sum of the squared entries.")


def hadamard(first: Operand, second: Operand) -> Term:
    """The product of two matrices, entry by entry."""
    left, right = as_term(first), as_term(second)
    return call("hadamard", left, right) if left.shape or right.shape else left * right


def entry_at(term: Term, indices: Sequence[Operand]) -> Term:
    """`term[i, j]`, or `term[i]` for a vector, or a row or a column, or a member of a family."""
    if term.op == "symbol" and term.data.indices:
        if len(indices) != term.data.indices:
            raise InputError(f"`{term}` was not declared with {len(indices)} index(es)")
        return settled(call("index", term, *indices))
    if any(isinstance(i, slice) and (i != slice(None) or len(indices) != 2) for i in indices):
        raise InputError("the only slices are a row, A[i, :], and a column, A[:, j]")
    if len(indices) == 1 and is_vector(term):
        indices = (indices[0], 1) if shape(term)[1] is ONE else (1, indices[0])
    if len(indices) == 2 and slice(None) in indices:
        i, j = indices
        rows, columns = shape(term)
        picked = term if isinstance(j, slice) else term @ call("unit", columns, j)
        return picked if isinstance(i, slice) else call("unit", rows, i).T @ picked
    if len(indices) != 2:
        raise ShapeError(f"{described(term)}, so it does not take {len(indices)} index(es)")
    return call("entry", term, *indices)


def has_property(value: Operand, quality: str) -> Term:
    term = as_term(value)
    return Term(
        "property", (term if term.shape else Term("explicit", (term,), 1),), PROPERTIES[quality]
    )


def _hypothesis(quality: str) -> Callable[[Operand], Term]:
    def hypothesis(value: Operand) -> Term:
        return has_property(value, quality)

    hypothesis.__name__ = hypothesis.__qualname__ = quality
    hypothesis.__doc__ = f"The assumption that a matrix is {PROPERTIES[quality]}."
    return hypothesis


symmetric, invertible = _hypothesis("symmetric"), _hypothesis("invertible")
positive_definite = _hypothesis("positive_definite")
positive_semidefinite = _hypothesis("positive_semidefinite")
full_column_rank = _hypothesis("full_column_rank")
