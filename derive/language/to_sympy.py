"""Terms to SymPy, which may simplify them. Nothing that is proved depends on this direction."""

from typing import Any

import sympy

from derive.errors import InputError
from derive.language.from_sympy import OPERATORS
from derive.language.functions import cases_of
from derive.language.terms import Term
from derive.language.unfold import unfold

_CLASSES = {name: cls for cls, name in OPERATORS.items()} | {"mul": sympy.Mul, "pow": sympy.Pow}
_RANGED = {"integral": sympy.Integral, "sum": sympy.Sum, "product": sympy.Product}


def to_sympy(term: Term, symbols: dict[Term, Any] | None = None) -> Any:
    """`symbols` overrides the SymPy symbol of any subterm, and receives those that are made."""
    known = {} if symbols is None else symbols

    def convert(part: Term) -> Any:
        if part in known:
            return known[part]
        if part.shape:
            raise InputError(f"`{part}` is a matrix, but only scalars can be handed to SymPy")
        if part.op == "symbol":
            return known.setdefault(part, _symbol(part))
        return _compound(part, [convert(arg) for arg in part.args], convert)

    return convert(unfold(term))


def _symbol(term: Term) -> Any:
    data = term.data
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
        case "provided" | "group" | "radicand":
            return args[0]
        case "relation":
            return sympy.Rel(*args, "==" if term.data == "=" else term.data)
        case "is_integer":
            return sympy.Eq(args[0], sympy.floor(args[0]))
        case "piecewise":
            return sympy.Piecewise(*((convert(v), convert(c)) for v, c in cases_of(term)))
        case "index":
            return args[0][tuple(args[1:])]
        case "apply" if not any(term.data.orders):
            return sympy.Function(term.data.label.name, real=True)(*args)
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
