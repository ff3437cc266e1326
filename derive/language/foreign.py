"""Functions that SymPy has and derive lacks. They can be printed, but not reasoned about."""

from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.abstract import Signature
from derive.language.binding import subterms
from derive.language.terms import Term, Variable


@dataclass(frozen=True)
class _Foreign(Signature):
    """Unlike an abstract function, it has a meaning: no example may stand for it."""


def foreign(name: str, *arguments: Term) -> Term:
    return Term("apply", arguments, _Foreign(Variable(name), (0,) * len(arguments)))


def is_foreign(term: Term) -> bool:
    return isinstance(term.data, _Foreign)


def foreign_names(*terms: Term) -> Iterator[str]:
    """Those in the terms, and in the laws that they use."""
    for part in subterms(*terms):
        if is_foreign(part):
            yield part.data.label.name
        elif part.op in ("distribution", "normalised"):
            law = part.data[0] if part.op == "distribution" else part.data
            yield from foreign_names(law.density, law.requires, *law.support)
