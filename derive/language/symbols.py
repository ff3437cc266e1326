"""Symbols, indexed symbols and names for expressions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from derive.errors import InputError
from derive.language.binding import substitute, transform
from derive.language.terms import Kind, Operand, Term, Variable, as_term

SIGNS = {
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
    "nonzero": "!=",
}


@dataclass(frozen=True)
class Definition:
    """The data of a `named` term, whose arguments are its meaning and then those it shows."""

    label: Variable
    parameters: tuple[Term, ...] = field(repr=False)
    body: Term = field(repr=False)


def real(name: str, latex: str | None = None) -> Term:
    """A real symbol. Without `latex`, the name is typeset: `sigma_q` as σ with a subscript."""
    return Term("symbol", (), Variable(name, "real", latex))


def positive(name: str, latex: str | None = None) -> Term:
    """A real symbol that is assumed positive wherever it is free."""
    return Term("symbol", (), Variable(name, "real", latex, ("positive",)))


def integer(name: str, latex: str | None = None) -> Term:
    return Term("symbol", (), Variable(name, "integer", latex))


def point(name: str, latex: str | None = None) -> Term:
    """A point of a fixed but arbitrary measure space: discrete, continuous or mixed."""
    return Term("symbol", (), Variable(name, "point", latex, space=name))


def indexed(
    name: str,
    latex: str | None = None,
    *,
    indices: int = 1,
    kind: Kind = "real",
    sign: str | None = None,
) -> Term:
    """A family of symbols `x[i]`. A `sign` such as "positive" holds for every member."""
    if sign is not None and sign not in SIGNS:
        raise InputError(f"unknown sign {sign!r}; choose from {', '.join(SIGNS)}")
    return Term("symbol", (), Variable(name, kind, latex, (sign,) if sign else (), indices))


def as_symbol(value: Operand) -> Term:
    term = as_term(value)
    if term.op != "symbol":
        raise InputError(f"expected a symbol, not `{term}`")
    return term


def named(name: str, value: Operand, latex: str | None = None) -> Term:
    """`value`, printed as `name`. Reports list the definition beside the theorem."""
    body = as_term(value)
    return Term("named", (body,), Definition(Variable(name, latex=latex), (), body))


def _with_bound_slope(term: Term) -> Term:
    """A derivative in x[k] binds nothing as written, so an argument that uses x would move too."""
    from derive.language.unfold import unfold

    return unfold(term) if term.op == "partial" else term


def define(
    name: str, parameters: Sequence[Operand], value: Operand, latex: str | None = None
) -> Callable[..., Term]:
    """A function whose calls mean `value` and print as `name(arguments)`."""
    symbols, body = tuple(map(as_symbol, parameters)), as_term(value)
    definition = Definition(Variable(name, latex=latex), symbols, body)

    def apply(*arguments: Operand) -> Term:
        if len(arguments) != len(symbols):
            raise InputError(f"{name} takes {len(symbols)} argument(s), not {len(arguments)}")
        terms = tuple(map(as_term, arguments))
        meaning = substitute(
            transform(body, _with_bound_slope), dict(zip(symbols, terms, strict=True))
        )
        return Term("named", (meaning, *terms), definition)

    return apply
