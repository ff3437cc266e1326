"""Terms to SymPy, which may simplify them. Nothing that is proved depends on this direction."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from derive.errors import InputError
from derive.language.binding import fresh, instantiate
from derive.language.foreign import is_foreign
from derive.language.from_sympy import CONSTANTS, NODES
from derive.language.matrix_meaning import column
from derive.language.terms import Term, number
from derive.language.unfold import unfold

_CONSTANTS = {term: constant for constant, term in CONSTANTS.items() if not term.args}
_OPERATORS: dict[str, Callable[..., Any]] = {name: cls for cls, name in NODES.items()} | {
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "neg": operator.neg,
    "div": operator.truediv,
    "is_integer": lambda x: sympy.Eq(x, sympy.floor(x)),
    "index": lambda family, *indices: family[indices],
    "piecewise": lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
}
_RANGED = {"integral": sympy.Integral, "sum": sympy.Sum, "product": sympy.Product}
_MOST_TERMS = 64  # of a maximum that is written out


def to_sympy(term: Term, symbols: dict[Term, Any] | None = None) -> Any:
    """`symbols` overrides the SymPy symbol of any subterm, and receives those that are made."""
    known = {} if symbols is None else symbols

    def convert(part: Term) -> Any:
        if part in known:
            return known[part]
        if part.op == "symbol":
            return known.setdefault(part, _symbol(part, convert))
        if part.op in ("provided", "group", "radicand", "supported"):
            return convert(part.args[0])
        if part.shape or any(arg.shape for arg in part.args):
            return _matrix(part, convert)
        if part.op == "greatest":
            return sympy.Max(*map(convert, _terms_of(part, convert)))
        if part.op in (*_RANGED, "limit") and part.args[1].data.declared:
            plain = fresh(part.args[1], part.args[0].free)  # a declaration binds only where free
            part = Term(part.op, (instantiate(part, plain), plain, *part.args[2:]), part.data)
        return _compound(part, [convert(arg) for arg in part.args])

    try:
        return convert(unfold(term))
    except InputError:
        raise
    except ValueError as error:  # as for a condition that holds a Piecewise with no last case
        raise InputError(f"SymPy has no counterpart of `{term}`") from error


def _terms_of(greatest: Term, convert: Any) -> list[Term]:
    first, last = map(convert, greatest.args[2:])
    if not (first.is_Integer and last.is_Integer and 0 <= last - first < _MOST_TERMS):
        raise InputError(f"SymPy has no counterpart of `{greatest}`, unless its range is short")
    return [instantiate(greatest, number(place)) for place in range(int(first), int(last) + 1)]


def _symbol(term: Term, convert: Any) -> Any:
    data = term.data
    if term.shape:
        return sympy.MatrixSymbol(data.name, *map(convert, term.shape))
    qualities = dict.fromkeys(["integer" if data.kind == "integer" else "real"], True)
    qualities |= dict.fromkeys(data.declared, True)
    if data.indices:
        return sympy.IndexedBase(data.name, **qualities)
    return (sympy.Dummy if data.serial else sympy.Symbol)(data.name, **qualities)


def _compound(term: Term, args: list[Any]) -> Any:
    match term.op:
        case "number" | "decimal":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        case _ if term in _CONSTANTS:
            return _CONSTANTS[term]
        case "relation":
            return sympy.Rel(*args, "==" if term.data == "=" else term.data)
        case "apply" if is_foreign(term):
            function = getattr(sympy, term.data.label.name, None)
            # The lists that these two take were flattened on the way in.
            if isinstance(function, type) and function not in (sympy.hyper, sympy.meijerg):
                return function(*args)
        case "apply" if not any(term.data.orders):
            # The marginals of a joint density share its name, but are different functions.
            members = term.data.margin.members if term.data.margin else ()
            name = "_".join([term.data.label.name, *(str(member + 1) for member in members)])
            return sympy.Function(name, real=True)(*args)
        case "derivative":
            derivative = sympy.Derivative(args[0], args[1])
            return derivative if args[1] == args[2] else sympy.Subs(derivative, *args[1:])
        case "limit":
            return sympy.Limit(*args, dir=term.data)
        case op if op in _RANGED:
            return _RANGED[op](args[0], tuple(args[1:]))
        case op if op in _OPERATORS:
            return _OPERATORS[op](*args)
    raise InputError(f"SymPy has no counterpart of `{term}`")


_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "identity": sympy.Identity,
    "zeros": sympy.ZeroMatrix,
    "ones": lambda size: sympy.OneMatrix(size, 1),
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


def _matrix(term: Term, convert: Callable[[Term], Any]) -> Any:
    """An unfolded term that is a matrix, or takes one. SymPy's indices start at 0."""
    match term:
        case Term("explicit", entries, columns):
            return sympy.ImmutableMatrix(len(entries) // columns, columns, [*map(convert, entries)])
        case Term("matmul", (Term("diagonal", (body, i, size)), Term("ones"))):
            return _tabulated(convert(size), 1, lambda row, _: convert(body).subs(convert(i), row))
        case Term("diagonal", (body, i, size)):
            return sympy.DiagMatrix(convert(column(body, i, size)))
        case Term("table", (vector, j, size)):
            each, index = convert(vector), convert(j)
            return _tabulated(each.rows, convert(size), lambda r, c: each[r - 1, 0].subs(index, c))
        case Term(op, args) if op in _OF_MATRICES:
            return _OF_MATRICES[op](*map(convert, args))
    raise InputError(f"SymPy has no counterpart of `{term}`")


def _tabulated(rows: Any, columns: Any, at: Callable[[Any, Any], Any]) -> Any:
    """The matrix of at(i, j), for indices from 1."""
    i, j = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)
    return sympy.FunctionMatrix(rows, columns, sympy.Lambda((i, j), at(i + 1, j + 1)))
