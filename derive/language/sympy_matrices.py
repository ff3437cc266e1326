"""SymPy's matrix expressions to terms. Its indices start at 0, and ours at 1."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import sympy
from sympy.matrices.expressions import HadamardPower, HadamardProduct, OneMatrix
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.diagonal import DiagMatrix, DiagonalOf
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.errors import InputError
from derive.language import matrices
from derive.language.binding import fresh, substitute
from derive.language.logic import Eq
from derive.language.matrix_meaning import entry, tabulate
from derive.language.symbols import real
from derive.language.terms import Term, number, product, total

Convert = Callable[[Any], Term]

_PREDICATES: dict[str, Callable[[Term], Term]] = {
    "symmetric": matrices.symmetric,
    "invertible": matrices.invertible,
    "positive_definite": matrices.positive_definite,
    "orthogonal": lambda q: Eq(q.T @ q, matrices.identity(q.shape[1]) if q.shape else 1),
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "negative": lambda x: x < 0,
    "nonpositive": lambda x: x <= 0,
}


def _predicate(node: Any, convert: Convert) -> Term:
    name = str(node.function.name)
    if name not in _PREDICATES:
        raise InputError(f"derive does not know SymPy's Q.{name}")
    return _PREDICATES[name](convert(node.arguments[0]))


def _product(node: Any, convert: Convert) -> Term:
    scalars = [convert(arg) for arg in node.args if not arg.is_Matrix]
    whole = reduce(matrices.multiply, (convert(arg) for arg in node.args if arg.is_Matrix))
    return product([*scalars, whole])


def _index(index: Any, size: Any, convert: Convert) -> Term:
    """A negative one counts from the end."""
    term = convert(index + size if index.is_negative else index)
    return number(term.data + 1) if term.op == "number" else term + 1


def _element(node: Any, convert: Convert) -> Term:
    if (parent := convert(node.parent)).shape is None:
        parent = Term("explicit", (parent,), 1)
    i, j = (_index(*pair, convert) for pair in zip(node.indices, node.parent.shape, strict=True))
    return entry(parent, i, j)


def _diagonal(node: Any, convert: Convert) -> Term:
    """`diag` goes by the shape, and SymPy by the class."""
    rows, columns = node.args[0].shape
    if not (rows == columns if isinstance(node, DiagonalOf) else 1 in (rows, columns)):
        raise InputError("derive takes DiagonalOf a square matrix, and DiagMatrix of a vector")
    inner = convert(node.args[0])
    return matrices.diag(inner.T if rows == 1 else inner)


def _each(term: Term, body: Term, x: Term) -> Term:
    """The matrix of body(x) for each entry x."""
    if term.shape is None:
        return substitute(body, {x: term})
    taken = term.free | body.free
    return tabulate(term.shape, lambda i, j: substitute(body, {x: entry(term, i, j)}), taken)


def _applied(node: Any, convert: Convert) -> Term:
    x = convert(node.function.variables[0])
    plain = Term("symbol", (), replace(x.data, declared=()))
    return _each(convert(node.expr), substitute(convert(node.function.expr), {x: plain}), plain)


def _entry_power(base: Term, exponent: Term) -> Term:
    x = fresh(real("x"), exponent.free)
    return _each(base, x**exponent, x)


def _explicit(node: Any, convert: Convert) -> Term:
    return matrices.Matrix([list(map(convert, row)) for row in node.tolist()])


# Each of these takes the node's arguments, as terms.
MATRIX_OPERATORS: dict[Any, Callable[..., Term]] = {
    sympy.MatAdd: lambda *terms: total(list(terms)),
    sympy.MatPow: operator.pow,
    sympy.Transpose: matrices.transpose,
    sympy.Adjoint: matrices.transpose,
    sympy.Inverse: lambda matrix, *_: matrices.inverse(matrix),
    sympy.Trace: matrices.trace,
    sympy.Determinant: matrices.det,
    sympy.Identity: matrices.identity,
    sympy.ZeroMatrix: matrices.zeros,
    OneMatrix: lambda rows, columns: matrices.ones(rows) @ matrices.ones(columns).T,
    HadamardProduct: lambda *factors: reduce(matrices.hadamard, factors),
    HadamardPower: _entry_power,
}
MATRIX_NODES: dict[Any, Callable[[Any, Convert], Term]] = {
    sympy.MatrixSymbol: lambda node, convert: matrices.matrix(
        node.name, convert(node.rows), convert(node.cols)
    ),
    sympy.MatMul: _product,
    MatrixElement: _element,
    **dict.fromkeys([DiagMatrix, DiagonalOf], _diagonal),
    sympy.AppliedPredicate: _predicate,
    ElementwiseApplyFunction: _applied,
    **dict.fromkeys([sympy.Matrix, sympy.ImmutableMatrix], _explicit),
    **dict.fromkeys([sympy.SparseMatrix, sympy.ImmutableSparseMatrix], _explicit),
}
