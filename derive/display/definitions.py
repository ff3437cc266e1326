"""What the names in a theorem stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.display.maths import Maths
from derive.language.binding import subterms
from derive.language.printing import is_labelled
from derive.language.terms import Term


class Notation(NamedTuple):
    name: Maths
    meaning: Maths
    variable: Maths | None  # for a law: what is averaged under it

    @property
    def equation(self) -> Maths:
        drawn = [self.variable, Maths.sign("~")] if self.variable else []
        return Maths.join(*drawn, self.name, Maths.sign("="), self.meaning)


def notation(terms: Sequence[Term], deep: bool = True) -> list[Notation]:
    """The names that the terms show and, if `deep`, before each those that its meaning uses."""
    expectations = [term for term in subterms(*terms) if term.op == "expectation"]
    variables = {term.args[2]: Maths.of(term.args[1]) for term in reversed(expectations)}
    found: dict[tuple[Maths, Maths], Notation] = {}
    seen: set[Term] = set()

    def visit(term: Term) -> None:
        if term in seen:
            return
        seen.add(term)
        sides = _sides(term)
        # A name hides its meaning, but a call shows its arguments.
        shown = term.args[1:] if term.op == "named" else () if sides else term.args
        for part in (*shown, sides[1]) if sides and deep else shown:
            visit(part)
        if sides:
            name, meaning = map(Maths.of, sides)
            found.setdefault((name, meaning), Notation(name, meaning, variables.get(term)))

    for term in terms:
        visit(term)
    return list(found.values())


def _sides(term: Term) -> tuple[Term, Term] | None:
    if term.op == "named":
        return Term("named", (term.data.body, *term.data.parameters), term.data), term.data.body
    if term.op == "independent" and is_labelled(term):
        return term, Term(term.op, term.args)
    if term.op == "distribution" and is_labelled(term) and not term.data[0].is_abstract:
        return term, Term(term.op, term.args, (term.data[0], None))
    return None
