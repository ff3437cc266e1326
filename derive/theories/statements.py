"""A lemma as one statement. The kernel, the report and the numeric tests all read this record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from derive.evidence import Lemma
from derive.language.binding import contains, free_symbols, subterms
from derive.language.claims import declarations
from derive.language.latex import to_latex
from derive.language.logic import conjuncts
from derive.language.terms import Term
from derive.language.text import to_text
from derive.language.unfold import unfold


class Lambda(NamedTuple):
    """What stands for a family or a function in an instance."""

    parameters: tuple[Term, ...]
    body: Term


@dataclass(frozen=True)
class Statement:
    """Wherever the hypotheses are true and the conclusion is defined, the conclusion is true.

    Its variables are its free symbols, families and abstract functions, and go by their names.
    """

    name: str
    conclusion: Term
    given: tuple[Term, ...]
    triggers: tuple[Term, ...]  # the prover tries it on a goal that has all of these shapes

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys([*declarations(self.conclusion, *self.given), *self.given]))

    @cached_property
    def symbols(self) -> list[Term]:
        """The variables that take neither indices nor arguments."""
        return [x for x in free_symbols(self.conclusion, *self.given) if not x.data.indices]

    @cached_property
    def lemma(self) -> Lemma:
        sized = declarations(*(Term("ones", (n,)) for x in self.symbols for n in x.args))
        shown = [to_text(fact, typeset=True) for fact in self.hypotheses if fact not in sized]
        return Lemma(self.name, to_latex(self.conclusion), f"If {'; '.join(shown)}." * bool(shown))


STATEMENTS: dict[str, Statement] = {}


def state(
    name: str, conclusion: Term, given: Iterable[Term] = (), triggers: Iterable[Term] = ()
) -> Statement:
    """Enter a general textbook fact."""
    statement = Statement(name, conclusion, tuple(given), tuple(triggers))
    if name in STATEMENTS:
        raise ValueError(f"two lemmas are named {name!r}")
    if flaw := next(_flaws(statement), None):
        raise ValueError(f"the lemma {name!r} {flaw}")
    STATEMENTS[name] = statement
    return statement


def _flaws(statement: Statement) -> Iterator[str]:
    """What would not survive putting a formula, defined or not, in the place of a function."""
    conclusion, *given = map(unfold, (statement.conclusion, *statement.given))
    free = free_symbols(conclusion, *given)
    functions = {part.data for part in subterms(conclusion, *given) if part.op == "apply"}
    names = [*(x.data.name for x in free), *(function.label.name for function in functions)]
    if len(set(names)) < len(names):
        yield "has two variables of one name"
    if any(x.data.indices and (x.data.kind != "real" or x.args) for x in free):
        yield "has a family of something other than real numbers"
    if any(f.is_density or f.is_random or any(f.orders) for f in functions):
        yield "has a function that is not arbitrary"
    if any(contains(term, "smooth", "dominated", "normalised") for term in (conclusion, *given)):
        yield "has a hypothesis that only an abstract function can meet"
    if contains(conclusion, "finite") or any(map(_denies_finite, given)):
        yield "uses `finite` other than to demand it"


def _denies_finite(formula: Term) -> bool:
    match formula:
        case Term("forall", (body, _)):
            return _denies_finite(body)
        case Term("implies", (premise, conclusion)):
            return contains(premise, "finite") or _denies_finite(conclusion)
        case Term("and"):
            return any(map(_denies_finite, conjuncts(formula)))
    return any(contains(part, "finite") for part in formula.args)
