"""Expectations and the quantities built from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from derive.errors import InputError
from derive.language.binding import fresh
from derive.language.distributions import Distribution, bind
from derive.language.logic import rebind
from derive.language.symbols import as_symbol, integer
from derive.language.terms import Operand, Term, Variable, as_term


class Independent:
    """Independent coordinates z[j] for (j, first, last), whose law may depend on j."""

    def __init__(self, coordinate: Distribution, over: Operand, name: str | None = None) -> None:
        law, index = rebind(coordinate.term, as_symbol(over[0]), "integer")
        label = None if name is None else Variable(name)
        self.term = Term("independent", (law, index, as_term(over[1]), as_term(over[2])), label)
        kind = law.data[0].variable.data.kind
        data = replace(coordinate.variable.data, kind=kind, declared=(), indices=1)
        self.variable = Term("symbol", (), data)

    def __getitem__(self, index: Operand) -> Term:
        return self.variable[index]


def Sample(distribution: Distribution, size: Operand) -> Independent:
    """`size` independent draws from one distribution: `sample[1]` to `sample[size]`."""
    return Independent(distribution, (fresh(integer("l"), distribution.term.free), 1, size))


Source: TypeAlias = Distribution | Independent


def E(over: Source | Sequence[Source], body: Operand) -> Term:
    """The expectation of `body`. In a list, a law may depend on the variables before it."""
    term = as_term(body)
    for source in reversed(over if isinstance(over, Sequence) else [over]):
        if isinstance(source, Independent):
            term = Term("sample_expectation", (term, source.variable, source.term))
        elif isinstance(source, Distribution):
            term = Term("expectation", (*bind(term, source), source.term))
        else:
            raise InputError(f"E takes a distribution and then the body; `{source}` is not one")
    return term


def _space(law: Term) -> tuple[object, ...]:
    if law.op == "independent":
        return (*_space(law.args[0]), *law.args[2:])
    template = law.data[0].variable.data
    return template.kind, template.space


def KL(q: Source, p: Source) -> Term:
    """KL(q ‖ p) = E_q[log(q/p)]."""
    if _space(q.term) != _space(p.term):
        raise InputError(f"KL needs two laws on one space, but got `{q.term}` and `{p.term}`")
    return Term("kl", (q.term, p.term))
