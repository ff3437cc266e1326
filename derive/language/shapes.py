"""The shape of each operator's result. No term can be built whose shapes do not fit.

So a scalar operator never receives a matrix, except where `matrix_meaning` says what that means.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from derive.errors import InputError, ShapeError
from derive.language.binding import contains
from derive.language.operators import OPERATORS
from derive.language.terms import BINDERS, ONE, ZERO, Shape, Term, number

ELEMENTWISE = frozenset({*OPERATORS, "add", "mul", "div", "pow"})
# Binders that act on each entry of their body.
ENTRYWISE = frozenset(
    {"sum", "integral", "measure", "limit", "derivative", "volume"}
    | {"expectation", "sample_expectation"}
)
_OVER_MATRICES = ("derivative", "expectation", "gaussian", "volume")

Args = tuple[Term, ...]


def is_vector(term: Term) -> bool:
    return term.shape is not None and ONE in term.shape


def shape(term: Term) -> Shape:
    if term.shape is None:
        raise ShapeError(f"expected a matrix, but `{term}` is a scalar")
    return term.shape


def described(term: Term) -> str:
    return f"`{term}` is " + ("a scalar" if term.shape is None else "{}×{}".format(*term.shape))


def _misfit(action: str, *terms: Term, advice: str = "") -> ShapeError:
    return ShapeError(f"cannot {action}: {' and '.join(map(described, terms))}{advice}")


def side(term: Term, action: str = "use it as a square matrix") -> Term:
    """The size of a square matrix."""
    if term.shape is None or term.shape[0] is not term.shape[1]:
        raise _misfit(action, term, advice=", which is not square")
    return term.shape[0]


def _common(action: str, terms: Args) -> Shape:
    for other in terms[1:]:
        if other.shape != terms[0].shape:
            raise _misfit(action, terms[0], other)
    return shape(terms[0])


def _scalars(action: str, *terms: Term) -> None:
    for term in terms:
        if term.shape:
            raise _misfit(action, term)


def _sizes(*sizes: Term) -> Shape:
    for size in sizes:
        is_number = size.op in ("number", "decimal")
        if size.shape or (is_number and (size.op != "number" or size.data % 1 or size.data < 1)):
            raise ShapeError(f"the size of a matrix is a positive integer, not {size}")
    return sizes[0], sizes[-1]


def _elementwise(op: str, args: Args) -> Shape:
    matrices = tuple(arg for arg in args if arg.shape)
    if all(map(is_vector, matrices)):
        return _common("add" if op == "add" else "combine them entry by entry", matrices)
    if op == "add":
        return _common("add", args)
    if (op == "mul" and len(matrices) == 1) or (op == "div" and not args[1].shape):
        return shape(matrices[0])
    if op == "pow" and args[1].op == "number" and args[1].data.denominator == 1:
        return (side(args[0], "raise it to a power"),) * 2
    if op == "mul":
        raise _misfit("multiply with *", *matrices, advice="; write A @ B or hadamard(A, B)")
    raise _misfit(f"apply {op}", *matrices, advice="; only vectors are taken entry by entry")


def _product(args: Args, data: Any) -> Shape:
    for left, right in pairwise(args):
        if shape(left)[1] is not shape(right)[0]:
            raise _misfit("multiply", left, right)
    return shape(args[0])[0], shape(args[-1])[1]


def _relation(args: Args, sign: str) -> None:
    matrices = tuple(arg for arg in args if arg.shape)
    if sign in ("=", "!="):
        _common("compare", matrices if ZERO in args else args)
    elif all(map(is_vector, matrices)):
        _common("compare", matrices)
    else:
        raise _misfit(f"compare with {sign}", *args, advice="; write positive_definite(A - B)")


def _binder(op: str, args: Args) -> Shape | None:
    body, variable, *rest = args
    if variable.shape is None:
        _scalars(f"use a matrix as a bound of a {op}", *rest)
    elif op == "forall":
        return None
    elif op not in _OVER_MATRICES or (op != "derivative" and variable.shape[1] is not ONE):
        raise _misfit(f"use it as the variable of a {op}", variable)
    elif op == "derivative":
        _scalars("take a gradient of anything but a scalar", body)
        return _common("take the gradient at that point", args[1:])
    if any(variable in size.free for size in body.shape or ()):
        raise _misfit(f"take a {op} over `{variable}`", body, advice=", so its shape varies")
    if op == "table":
        return shape(body)[0], rest[0]
    if op not in ENTRYWISE:
        _scalars(f"take a {op} of a matrix", body)
    return _sizes(rest[0]) if op == "diagonal" else body.shape


def _distribution(args: Args, data: Any) -> None:
    law = data[0]
    if any(contains(part, "stop_gradient") for part in (law.density, *law.support)):
        raise InputError("a family's formula cannot hold stop_gradient; put it in an argument")
    for given, wanted in zip(args, data[0].parameters, strict=True):
        if given.shape != wanted.shape:
            raise _misfit(f"use it as a parameter of {data[0].name.name}", given, wanted)


def _density(args: Args, data: Any) -> None:
    point, variable = args[1], args[0].data[0].variable
    if point.shape != variable.shape:
        raise _misfit("evaluate the density there", point, variable)


def _symbol(args: Args, data: Any) -> Shape:
    if data.kind != "matrix":
        raise ShapeError(f"`{data.name}` is a matrix, but a scalar variable is needed here")
    if not args:
        raise ShapeError(f"`{data.name}` is a vector, and there are no samples of them")
    return _sizes(*args)


def _diag(args: Args, data: Any) -> Shape:
    rows, columns = shape(args[0])
    if is_vector(args[0]):
        return (rows if columns is ONE else columns,) * 2
    return side(args[0], "take its diagonal"), ONE


def _square(action: str) -> Callable[[Args, Any], None]:
    def check(args: Args, data: Any) -> None:
        side(args[0], action)

    return check


def _indices(args: Args, data: Any) -> None:
    shape(args[0])
    _scalars("use it as an index", *args[1:])


def _member(args: Args, data: Any) -> Shape | None:
    _scalars("use it as an index", *args[1:])
    return args[0].shape


def _same(args: Args, data: Any) -> None:
    _common("compare", args)


def _explicit(args: Args, columns: int) -> Shape:
    _scalars("use it as an entry", *args)
    return number(len(args) // columns), number(columns)


def _property(args: Args, name: str) -> None:
    if name != "of full column rank":
        side(args[0], f"call it {name}")


_RULES: dict[str, Callable[[Args, Any], Shape | None]] = {
    "symbol": _symbol,
    "identity": lambda args, data: _sizes(*args),
    "zeros": lambda args, data: _sizes(*args),
    "ones": lambda args, data: _sizes(args[0], ONE),
    "unit": lambda args, data: _sizes(args[0], ONE),
    "explicit": _explicit,
    "matmul": _product,
    "transpose": lambda args, data: shape(args[0])[::-1],
    "inverse": lambda args, data: (side(args[0], "invert it"),) * 2,
    "hadamard": lambda args, data: _common("multiply them entry by entry", args),
    "diag": _diag,
    **dict.fromkeys(("neg", "stop_gradient", "named", "statistic"), lambda args, _: args[0].shape),
    "trace": _square("take its trace"),
    "det": _square("take its determinant"),
    "definite": _square("call it definite"),
    "property": _property,
    "index": _member,
    "apply": lambda args, data: None,
    **dict.fromkeys(("entry", "scalar", "squared_norm", "finite"), _indices),
    "same": _same,
    "relation": _relation,
    "distribution": _distribution,
    "density": _density,
}


def shape_of(op: str, args: Args, data: Any) -> Shape | None:
    """For an operator that makes a matrix or is given one. None stands for a scalar."""
    if op in _RULES:
        return _RULES[op](args, data)
    if op in BINDERS:
        return _binder(op, args)
    if op in ELEMENTWISE:
        return _elementwise(op, args)
    raise _misfit(f"use a matrix in `{op}`", *(arg for arg in args if arg.shape))
