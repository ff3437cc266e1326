"""Matrices of a known size, as two-dimensional arrays of scalar expressions."""

from collections.abc import Callable
from functools import cache, reduce
from typing import Any, TypeAlias

import numpy as np
import sympy

from derive.crosscheck.nodes import Expression
from derive.errors import InputError
from derive.language.shapes import is_vector
from derive.language.terms import Term

Array: TypeAlias = Any


def each(function: Callable[..., Expression], *values: Any) -> Any:
    """Entry by entry, if any of the values is a matrix."""
    return np.frompyfunc(function, len(values), 1)(*values)


def entries(value: Any) -> list[Expression]:
    return list(value.flat) if isinstance(value, np.ndarray) else [value]


def hashable(value: Any) -> Any:
    """A symbol's value as a key: an expression, an array of them, or a dict of them by index."""
    if isinstance(value, np.ndarray):
        return tuple(map(tuple, value))
    return tuple(value.items()) if isinstance(value, dict) else value


def filled(rows: Any, columns: Any, at: Callable[[int, int], Any]) -> Array:
    cells = [[sympy.sympify(at(i, j)) for j in range(int(columns))] for i in range(int(rows))]
    return np.array(cells, dtype=object)


def _identity(size: Any) -> Array:
    return filled(size, size, lambda i, j: int(i == j))


def _minors(matrix: Array) -> Callable[[tuple[int, ...], tuple[int, ...]], Expression]:
    """By Laplace's expansion, which divides by nothing that could vanish at the point."""

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Expression:
        terms = [
            (-1) ** k * matrix[rows[0], j] * minor(rows[1:], columns[:k] + columns[k + 1 :])
            for k, j in enumerate(columns)
            if matrix[rows[0], j] != 0
        ]
        return sympy.Add(*terms) if rows else sympy.S.One

    return minor


def determinant(matrix: Array) -> Expression:
    places = tuple(range(len(matrix)))
    return _minors(matrix)(places, places)


def inverse(matrix: Array) -> Array:
    minor, size = _minors(matrix), len(matrix)
    places = tuple(range(size))
    without = [places[:k] + places[k + 1 :] for k in places]
    if (whole := minor(places, places)) == 0:
        raise InputError("a matrix that is inverted is singular at this point")
    return filled(size, size, lambda i, j: (-1) ** (i + j) * minor(without[j], without[i]) / whole)


def cholesky(matrix: Array) -> Array:
    root = filled(len(matrix), len(matrix), lambda i, j: 0)
    for i, j in zip(*np.tril_indices(len(matrix)), strict=True):
        rest = matrix[i, j] - sympy.Add(*(root[i, :j] * root[j, :j]))
        if i == j and rest.is_positive is False:
            raise InputError("a covariance is not positive definite at this point")
        root[i, j] = sympy.sqrt(rest) if i == j else rest / root[j, j]
    return root


def _entry(matrix: Array, i: Expression, j: Expression) -> Expression:
    rows = [picked(dict(enumerate(row, 1)), j) for row in matrix]
    return picked(dict(enumerate(rows, 1)), i)


def picked(options: dict[Any, Expression], index: Expression) -> Expression:
    """The option at an index, which may be a variable."""
    if index in options:
        return options[index]
    if index.is_number:
        raise InputError(f"the point gives no value at the index {index}")
    cases = ((value, sympy.Eq(index, place)) for place, value in options.items())
    return sympy.Piecewise(*cases, (sympy.nan, True))


def _diag(term: Term, matrix: Array) -> Array:
    if is_vector(term.args[0]):
        return filled(matrix.size, matrix.size, lambda i, j: matrix.flat[i] if i == j else 0)
    return filled(len(matrix), 1, lambda i, j: matrix[i, i])


def power(matrix: Array, exponent: Expression) -> Array:
    factors = [matrix if exponent > 0 else inverse(matrix)] * abs(int(exponent))
    return reduce(np.matmul, factors, _identity(len(matrix)))


# By operator: a term's value, from the term and the values of its arguments.
OPERATORS: dict[str, Callable[..., Any]] = {
    "identity": lambda term, n: _identity(n),
    "zeros": lambda term, rows, columns: filled(rows, columns, lambda i, j: 0),
    "ones": lambda term, n: filled(n, 1, lambda i, j: 1),
    "unit": lambda term, n, k: filled(
        n, 1, lambda i, j: sympy.Piecewise((1, sympy.Eq(k, i + 1)), (0, True))
    ),
    "explicit": lambda term, *cells: np.array(cells, dtype=object).reshape(-1, term.data),
    "matmul": lambda term, *factors: reduce(np.matmul, factors),
    "transpose": lambda term, matrix: matrix.T,
    "inverse": lambda term, matrix: inverse(matrix),
    "det": lambda term, matrix: determinant(matrix),
    "trace": lambda term, matrix: sympy.Add(*matrix.diagonal()),
    "squared_norm": lambda term, matrix: sympy.Add(*(x**2 for x in matrix.flat)),
    "hadamard": lambda term, left, right: left * right,
    "scalar": lambda term, matrix: matrix[0, 0],
    "entry": lambda term, *arguments: _entry(*arguments),
    "diag": _diag,
}
