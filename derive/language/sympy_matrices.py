"""SymPy's matrix expressions to terms, and back. Its indices start at 0, and ours at 1."""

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
from derive.language.matrix_meaning import column, entry, tabulate
from derive.language.symbols import real
from derive.language.terms import ONE, Term, number, product, total

Convert = Callable[[Any], Term]

_PREDICATES: dict[str, Callable[[Term], Term]] = {
    "symmetric": matrices.symmetric,
    "invertible": matrices.invertible,
    "positive_definite": matrices.positive_definite,
    "orthogonal": lambda q: Term("relation", (q.T @ q, _identity_like(q)), "="),
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "negative": lambda x: x < 0,
    "nonpositive": lambda x: x <= 0,
}


def _identity_like(term: Term) -> Term:
    return matrices.identity(term.shape[1]) if term.shape else ONE


def _predicate(node: Any, convert: Convert) -> Term:
    name = str(node.function.name)
    if name not in _PREDICATES:
        raise InputError(f"derive does not know SymPy's Q.{name}")
    return _PREDICATES[name](convert(node.arguments[0]))


def _product(node: Any, convert: Convert) -> Term:
    scalars = [convert(arg) for arg in node.args if not arg.is_Matrix]
    whole = reduce(matrices.multiply, (convert(arg) for arg in node.args if arg.is_Matrix))
    return product([*scalars, whole])


def _power(node: Any, convert: Convert) -> Term:
    return convert(node.base) ** convert(node.exp)


def _index(index: Term) -> Term:
    return number(index.data + 1) if index.op == "number" else index + 1


def _element(node: Any, convert: Convert) -> Term:
    parent, i, j = map(convert, node.args)
    if parent.shape is None:
        parent = Term("explicit", (parent,), 1)
    return entry(parent, _index(i), _index(j))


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


def _entry_power(node: Any, convert: Convert) -> Term:
    exponent = convert(node.exp)
    x = fresh(real("x"), exponent.free)
    return _each(convert(node.base), x**exponent, x)


def _ones(node: Any, convert: Convert) -> Term:
    rows, columns = map(convert, node.shape)
    return matrices.ones(rows) @ matrices.ones(columns).T


def _of_argument(build: Callable[[Term], Term]) -> Callable[[Any, Convert], Term]:
    return lambda node, convert: build(convert(node.args[0]))


def _explicit(node: Any, convert: Convert) -> Term:
    return matrices.Matrix([list(map(convert, row)) for row in node.tolist()])


MATRIX_NODES: dict[Any, Callable[[Any, Convert], Term]] = {
    sympy.MatrixSymbol: lambda node, convert: matrices.matrix(
        node.name, convert(node.rows), convert(node.cols)
    ),
    sympy.MatMul: _product,
    sympy.MatAdd: lambda node, convert: total(list(map(convert, node.args))),
    sympy.MatPow: _power,
    sympy.Transpose: _of_argument(matrices.transpose),
    sympy.Adjoint: _of_argument(matrices.transpose),
    sympy.Inverse: _of_argument(matrices.inverse),
    sympy.Trace: _of_argument(matrices.trace),
    sympy.Determinant: _of_argument(matrices.det),
    sympy.Identity: _of_argument(matrices.identity),
    sympy.ZeroMatrix: lambda node, convert: matrices.zeros(*map(convert, node.shape)),
    sympy.AppliedPredicate: _predicate,
    DiagMatrix: _of_argument(matrices.diag),
    DiagonalOf: _of_argument(matrices.diag),
    OneMatrix: _ones,
    HadamardProduct: lambda node, convert: reduce(matrices.hadamard, map(convert, node.args)),
    HadamardPower: _entry_power,
    ElementwiseApplyFunction: _applied,
    MatrixElement: _element,
    **dict.fromkeys([sympy.Matrix, sympy.ImmutableMatrix], _explicit),
    **dict.fromkeys([sympy.SparseMatrix, sympy.ImmutableSparseMatrix], _explicit),
}


_TO_SYMPY: dict[str, Callable[..., Any]] = {
    "identity": sympy.Identity,
    "zeros": sympy.ZeroMatrix,
    "ones": lambda size: OneMatrix(size, 1),
    "unit": lambda size, i: _tabulated(size, 1, lambda row, _: sympy.KroneckerDelta(row, i)),
    "add": lambda *terms: reduce(operator.add, terms),
    "neg": operator.neg,
    "mul": lambda *factors: reduce(operator.mul, factors),
    "matmul": lambda *factors: reduce(operator.mul, factors),
    "div": operator.truediv,
    "transpose": sympy.transpose,
    "inverse": lambda matrix: matrix**-1,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "entry": lambda matrix, i, j: matrix[i - 1, j - 1],
    "same": sympy.Eq,
}


def matrix_to_sympy(term: Term, convert: Callable[[Term], Any]) -> Any:
    """An unfolded term that is a matrix, or takes one."""
    match term:
        case Term("explicit", entries, columns):
            return sympy.ImmutableMatrix(len(entries) // columns, columns, [*map(convert, entries)])
        case Term("matmul", (Term("diagonal", (body, i, size)), Term("ones"))):
            return _tabulated(convert(size), 1, lambda row, _: convert(body).subs(convert(i), row))
        case Term("diagonal", (body, i, size)):
            return DiagMatrix(convert(column(body, i, size)))
        case Term("table", (vector, j, size)):
            each, index = convert(vector), convert(j)
            return _tabulated(each.rows, convert(size), lambda r, c: each[r - 1, 0].subs(index, c))
        case Term(op, args) if op in _TO_SYMPY:
            return _TO_SYMPY[op](*map(convert, args))
    raise InputError(f"SymPy has no counterpart of `{term}`")


def _tabulated(rows: Any, columns: Any, at: Callable[[Any, Any], Any]) -> Any:
    """The matrix of at(i, j), for indices from 1."""
    i, j = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)
    return sympy.FunctionMatrix(rows, columns, sympy.Lambda((i, j), at(i + 1, j + 1)))
