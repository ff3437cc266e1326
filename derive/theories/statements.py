"""A lemma as one statement. The kernel, the report and the numeric tests all read this record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from derive.evidence import Lemma
from derive.language.binding import contains, free_symbols, subterms
from derive.language.claims import declarations
from derive.language.latex import to_latex
from derive.language.logic import Eq, all_of, conjuncts
from derive.language.terms import ZERO, Term
from derive.language.text import to_text
from derive.language.unfold import unfold

Record = TypeVar("Record", bound="Statement")


class Lambda(NamedTuple):
    """What stands for a family or a function in an instance."""

    parameters: tuple[Term, ...]
    body: Term


@dataclass(frozen=True, eq=False)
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
        rows = [to_latex(row) for row in conjuncts(self.conclusion)]
        latex = r"\begin{array}{l}" + r" \\ ".join(rows) + r"\end{array}" if rows[1:] else rows[0]
        return Lemma(
            self.name, latex, " ".join([f"If {'; '.join(shown)}."] * bool(shown) + self.notes)
        )

    @property
    def notes(self) -> list[str]:
        whole = [x for x in self.symbols if x.data.kind == "integer"]
        sizes = {size for x in self.symbols for size in x.args}
        names = sorted(to_text(x) for x in whole if x not in sizes)
        return [f"Integers: {', '.join(names)}."] * bool(names)


@dataclass(frozen=True, eq=False)
class Entry(Statement):
    """An integral or a sum, and its value.

    Wherever the hypotheses are true and the value is defined, it converges absolutely to that.
    """

    orders: tuple[Term, ...]  # integers that must be given as numbers
    parameters: tuple[Term, ...]  # both sides may be differentiated in these, any number of times

    @property
    def notes(self) -> list[str]:
        names = " and ".join(to_text(x, typeset=True) for x in self.parameters)
        return super().notes + [f"Both sides may be differentiated in {names}."] * bool(names)


@dataclass(frozen=True, eq=False)
class Expansion(Statement):
    """Wherever the hypotheses are true and the value is defined, so is the call, and near it."""

    call: Term
    value: Term
    error: Term
    at: str  # it is used if the last argument tends to "∞", "−∞" or "0", or else always


STATEMENTS: dict[str, Statement] = {}  # for the rules `theorem` and `lemma`
TABLE: dict[str, Entry] = {}  # for the normal form of sums and integrals
AXIOMS: dict[str, list[Statement]] = {}  # for z3, by the operator that they describe
EXPANSIONS: dict[str, list[Expansion]] = {}  # for limits, by operator; the first that fits is used
_NAMES: set[str] = set()


def state(
    name: str, conclusion: Term, given: Iterable[Term] = (), triggers: Iterable[Term] = ()
) -> Statement:
    """Enter a general textbook fact."""
    STATEMENTS[name] = _checked(Statement(name, conclusion, tuple(given), tuple(triggers)))
    return STATEMENTS[name]


def tabulate(
    name: str,
    equation: Term,
    given: Iterable[Term] = (),
    orders: Iterable[Term] = (),
    parameters: Iterable[Term] = (),
) -> Entry:
    """Enter the value of an integral or a sum."""
    TABLE[name] = _checked(
        Entry(name, equation, tuple(given), (), tuple(orders), tuple(parameters))
    )
    return TABLE[name]


def describe(call: Term, name: str, *facts: Term) -> None:
    """Enter polynomial facts about a function's value, such as that of `log(u)`.

    They must stay true if the call is given some suitable value where it is undefined.
    """
    AXIOMS.setdefault(call.op, []).append(_checked(Statement(name, all_of(facts), (), (call,))))


def expand(
    name: str, call: Term, value: Term, given: Iterable[Term] = (), at: str = "", error: Term = ZERO
) -> None:
    """Enter a function's value in simpler functions, exactly or to within an error."""
    conclusion = Eq(call, value) if error is ZERO else abs(call - value) <= error
    record = Expansion(name, conclusion, tuple(given), (), call, value, error, at)
    EXPANSIONS.setdefault(call.op, []).append(_checked(record))


def _checked(statement: Record) -> Record:
    if statement.name in _NAMES:
        raise ValueError(f"two lemmas are named {statement.name!r}")
    if flaw := next(_flaws(statement), None):
        raise ValueError(f"the lemma {statement.name!r} {flaw}")
    _NAMES.add(statement.name)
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
