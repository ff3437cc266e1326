"""That values, conditions and variables stand in their proper places."""

from functools import lru_cache

from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.logic import FORMULAS
from derive.language.shapes import ELEMENTWISE
from derive.language.terms import BINDERS, Term

_RANGES_OVER = {
    "integral": ("real",),
    "derivative": ("real", "matrix"),
    "limit": ("real", "integer"),
    "measure": ("point",),
    "sum": ("integer",),
    "product": ("integer",),
    "greatest": ("integer",),
    "least": ("integer",),
    "independent": ("integer",),
}
_CONNECTIVES = ("and", "or", "not", "implies")
_ARITHMETIC = ELEMENTWISE | {"neg", "relation", "stop_gradient", "greatest", "least"}


@lru_cache(maxsize=1 << 12)
def check_sorts(term: Term) -> None:
    """Raise `InputError` for a term that the kernel's rules were not written for."""
    if any(symbol.data.serial < 0 for symbol in term.free):
        raise InputError("negative serial numbers are kept for bound variables")
    for part in subterms(term):
        if part.op in BINDERS:
            _check_variable(part)
        for place, arg in enumerate(part.args):
            if (arg.op in FORMULAS) != _takes_formula(part, place) and part.op != "finite":
                found, wanted = ("value", "condition")[:: -1 if arg.op in FORMULAS else 1]
                raise InputError(f"`{arg}` is a {found}, but stands where a {wanted} belongs")
            if part.op in _ARITHMETIC and part.data not in ("=", "!=") and _is_point(arg):
                raise InputError(f"`{arg}` is a point of a space, not a number")
            if arg.op == "symbol" and arg.data.indices and not _takes_family(part, place):
                raise InputError(f"`{arg}` is a family of symbols, and needs an index here")


def _check_variable(binder: Term) -> None:
    variable = binder.args[1]
    if variable.op != "symbol":
        raise InputError(f"a {binder.op} binds a symbol, not `{variable}`")
    kinds = _RANGES_OVER.get(binder.op)
    if kinds and (variable.data.kind not in kinds or variable.data.indices):
        raise InputError(f"a {binder.op} cannot range over `{variable}`")


def _takes_formula(term: Term, place: int) -> bool:
    if term.op in ("piecewise", "provided"):
        return place % 2 == 1
    return term.op in _CONNECTIVES or (term.op == "forall" and place == 0)


def _takes_family(term: Term, place: int) -> bool:
    match term.op:
        case "index":
            return place == 0
        case "distribution":
            return bool(term.data[0].parameters[place].data.indices)
        case "forall" | "sample_expectation":
            return place == 1
        case "named":
            return place > 0
    return term.op == "apply"


def _is_point(term: Term) -> bool:
    symbol = term.args[0] if term.op == "index" else term
    return symbol.op == "symbol" and symbol.data.kind == "point"
