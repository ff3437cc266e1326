"""Symbols, indexed symbols and names for expressions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from derive.errors import InputError
from derive.language.binding import substitute, subterms, transform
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
    """A symbol that ranges over the integers."""
    return Term("symbol", (), Variable(name, "integer", latex))


def point(name: str, latex: str | None = None, *, space: Term | None = None) -> Term:
    """A point of a fixed but arbitrary measure space: discrete, continuous or mixed.

    The space is its own, or else that of the point `space`.
    """
    if space is not None and as_symbol(space).data.kind != "point":
        raise InputError(f"`space` takes another point, not `{space}`")
    own = name if space is None else space.data.space
    return Term("symbol", (), Variable(name, "point", latex, space=own))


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


def as_parameters(name: str, values: Sequence[Operand]) -> tuple[Term, ...]:
    symbols = tuple(map(as_symbol, values))
    if len(set(symbols)) < len(symbols):
        raise InputError(f"{name} names one of its arguments twice")
    return symbols


def as_arguments(
    name: str, parameters: Sequence[Term], values: Sequence[Operand]
) -> tuple[Term, ...]:
    """Only a family of symbols can stand for one, as the body gives it indices."""
    terms = tuple(map(as_term, values))
    for parameter, term in zip(parameters, terms, strict=True):
        count = parameter.data.indices
        if count and (term.op != "symbol" or term.data.indices != count):
            raise InputError(f"{name} takes a symbol with {count} index(es), not `{term}`")
    return terms


def named(name: str, value: Operand, latex: str | None = None) -> Term:
    """A name for `value`, which prints in its place. Reports list the definition."""
    body = as_term(value)
    return Term("named", (body,), Definition(Variable(name, latex=latex), (), body))


def define(
    name: str, parameters: Sequence[Operand], value: Operand, latex: str | None = None
) -> Callable[..., Term]:
    """A function whose calls mean `value` and print as `name(arguments)`."""
    from derive.language.random_variables import CHANCE, OUTCOME  # these two import this module
    from derive.language.unfold import unfold_part

    symbols, body = as_parameters(name, parameters), as_term(value)
    definition = Definition(Variable(name, latex=latex), symbols, body)
    means = (part for part in subterms(body) if part.op == "expectation")
    averaged = body.free & {x for mean in means if mean.args[2] is CHANCE.term for x in mean.free}

    def apply(*arguments: Operand) -> Term:
        if len(arguments) != len(symbols):
            raise InputError(f"{name} takes {len(symbols)} argument(s), not {len(arguments)}")
        values = dict(zip(symbols, as_arguments(name, symbols, arguments), strict=True))
        for symbol, term in values.items():
            # Under E, a random argument might be meant to be averaged, or to be held fixed.
            if symbol in averaged and OUTCOME in term.free:
                raise InputError(
                    f"{name} has its parameter under an expectation, so it cannot take the random "
                    f"`{term}`; write it as a Python function"
                )
        # A derivative in x[k] binds nothing as written, so an argument that uses x would move too.
        meaning = substitute(transform(body, unfold_part, ["partial"]), values)
        return Term("named", (meaning, *values.values()), definition)

    return apply
