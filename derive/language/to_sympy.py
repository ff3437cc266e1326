"""Terms to SymPy, which may simplify them. Nothing that is proved depends on this direction."""

from typing import Any

import sympy

from derive.errors import InputError
from derive.language.binding import fresh, instantiate
from derive.language.foreign import is_foreign
from derive.language.from_sympy import NODES
from derive.language.functions import cases_of
from derive.language.sympy_matrices import matrix_to_sympy
from derive.language.terms import Term, number
from derive.language.unfold import unfold

_CLASSES = {name: cls for cls, name in NODES.items()} | {"mul": sympy.Mul, "pow": sympy.Pow}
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
            return matrix_to_sympy(part, convert)
        if part.op == "greatest":
            return sympy.Max(*map(convert, _terms_of(part, convert)))
        if part.op in (*_RANGED, "limit") and part.args[1].data.declared:
            plain = fresh(part.args[1], part.args[0].free)  # a declaration binds only where free
            part = Term(part.op, (instantiate(part, plain), plain, *part.args[2:]), part.data)
        return _compound(part, [convert(arg) for arg in part.args], convert)

    return convert(unfold(term))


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


def _compound(term: Term, args: list[Any], convert: Any) -> Any:
    match term.op:
        case "number" | "decimal":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        case "constant":
            return sympy.pi if term.data == "pi" else sympy.EulerGamma
        case "infinity":
            return sympy.oo
        case "truth":
            return sympy.true if term.data else sympy.false
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "relation":
            return sympy.Rel(*args, "==" if term.data == "=" else term.data)
        case "is_integer":
            return sympy.Eq(args[0], sympy.floor(args[0]))
        case "piecewise":
            return sympy.Piecewise(*((convert(v), convert(c)) for v, c in cases_of(term)))
        case "index":
            return args[0][tuple(args[1:])]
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
        case op if op in _CLASSES:
            return _CLASSES[op](*args)
    raise InputError(f"SymPy has no counterpart of `{term}`")
