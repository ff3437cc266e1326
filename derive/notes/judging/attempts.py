"""One claim that a step may amount to."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.claims import Claim
from derive.language.logic import Eq
from derive.language.matrices import zeros
from derive.language.terms import BINDERS, ZERO, Term
from derive.notes.judging.premises import Premise
from derive.notes.judging.proportion import Leeway
from derive.notes.judging.rewriting import head_of, names_in, rewrite, stands_alone
from derive.notes.reading import Reading

_DERIVATIVES = ("derivative", "partial")


@dataclass(frozen=True, eq=False)
class Attempt:
    """A step under one reading, with some of the page's equations."""

    reading: Reading
    written: tuple[Term, Term]
    relation: str
    sides: tuple[Term, Term]  # after the rewrites
    rewrites: tuple[tuple[Term, Term], ...] = ()
    premises: tuple[Premise, ...] = ()
    equations: tuple[Term, ...] = ()  # premises that are assumed, not substituted
    signs: tuple[Term, ...] = ()  # ranges and regularity that the page does not declare
    leeway: Leeway | None = None
    unrolled: Premise | None = None  # a recurrence, put once into the left side

    @property
    def readings(self) -> list[Reading]:
        return [self.reading, *(premise.reading for premise in self.premises)]

    @cached_property
    def claim(self) -> Claim:
        facts = dict.fromkeys(fact for reading in self.readings for fact in reading.facts)
        given = [*map(self._rewritten, [*facts, *self.equations]), *self.signs]
        (lhs, rhs), given = self.sides, _relevant(given, self.sides)
        if self.leeway is not None:
            (lhs, rhs), given = self.leeway.compared(self.sides, given)
        return Claim.of(lhs, self.relation, rhs, given)

    def _rewritten(self, term: Term) -> Term:
        for old, new in self.rewrites:
            with suppress(InputError):
                term = rewrite(term, old, new)
        return term

    def with_sides(self, lhs: Term, rhs: Term) -> Attempt:
        left = rewrite(lhs, self.unrolled.lhs, self.unrolled.rhs) if self.unrolled else lhs
        sides = self._rewritten(left), self._rewritten(rhs)
        return replace(self, written=(lhs, rhs), sides=sides)

    def unrolling(self, recurrence: Premise) -> Attempt:
        further = replace(self, unrolled=recurrence, premises=(*self.premises, recurrence))
        return further.with_sides(*self.written)

    def substituting(self, premise: Premise, backwards: bool = False) -> Attempt | None:
        old, new = (premise.lhs, premise.rhs)[:: -1 if backwards else 1]
        # What holds at one point says nothing of the slope there.
        slopes = [part.args[0] for part in subterms(*self.sides) if part.op in _DERIVATIVES]
        if premise.is_supposed and head_of(old) in names_in(*slopes):
            return None
        if old.shape != new.shape:
            if new is not ZERO or old.shape is None:
                return None
            new = zeros(*old.shape)
        new = self._rewritten(new)  # it may use a name that has been put in already
        try:
            lhs, rhs = (rewrite(side, old, new) for side in self.sides)
        except InputError:
            return None
        if (lhs, rhs) == self.sides or premise in self.premises:
            return None
        rewrites, premises = (*self.rewrites, (old, new)), (*self.premises, premise)
        return replace(self, sides=(lhs, rhs), rewrites=rewrites, premises=premises)

    def assuming(self, premise: Premise) -> Attempt:
        if premise not in self.premises:
            with suppress(InputError):
                equations = (*self.equations, Eq(premise.lhs, premise.rhs))
                return replace(self, equations=equations, premises=(*self.premises, premise))
        return self

    @property
    def names(self) -> dict[object, Term]:
        return names_in(*self.sides)

    @property
    def sizes(self) -> set[Term]:
        return {size for part in subterms(*self.sides) if part.op == "symbol" for size in part.args}

    @property
    def lopsided(self) -> dict[object, Term]:
        """The names on one side only."""
        left, right = map(names_in, self.sides)
        return {
            name: use for name, use in (left | right).items() if (name in left) != (name in right)
        }

    def is_wiped_by(self, premise: Premise) -> bool:
        """Whether it puts 0 for a name that the author keeps, which may hide a slip."""
        is_kept = all(head_of(premise.lhs) in names_in(side) for side in self.written)
        return premise.rhs is ZERO and is_kept

    @cached_property
    def is_hopeless(self) -> bool:
        """Whether it is an equation in which a name occurs just once, and nothing can cancel it."""
        if self.relation != "=" or self.leeway is not None:
            return False
        return any(stands_alone(name, *self.sides) for name in self.lopsided.keys() - self.tied)

    @cached_property
    def tied(self) -> set[object]:
        """The names that an assumed equation, a joint density or a shape relates to others."""
        facts = (part for fact in self.claim.given for part in subterms(fact))
        equations = [f for f in facts if f.op == "same" or (f.op == "relation" and f.data == "=")]
        margins = {
            name for name, use in self.names.items() if use.op == "apply" and use.data.margin
        }
        return margins | names_in(*equations, *self.sizes).keys()


def _concerns(term: Term) -> set[object]:
    """Its symbols and functions. The parts of a joint density count as one, in laws too."""
    parts = list(subterms(term))
    laws = {part.data[1] for part in parts if part.op == "distribution"}
    return laws | {part.data.label for part in parts if part.op == "apply"} | term.free


def _relevant(facts: list[Term], sides: tuple[Term, Term]) -> list[Term]:
    reached, size = _concerns(sides[0]) | _concerns(sides[1]), -1
    # The range of a bound letter, where it stands free elsewhere, is beside the point.
    bound = {part.args[1].data.name for part in subterms(*sides) if part.op in BINDERS}
    stray = {s for fact in facts for s in fact.free if s.data.name in bound and s not in reached}
    implied = {
        f.args[0] ** 2 > 0
        for f in facts
        if f.data == ">" and f.args[1] is ZERO and not f.args[0].shape
    }
    facts = [fact for fact in facts if stray.isdisjoint(fact.free) and fact not in implied]
    names = {fact: _concerns(fact) for fact in facts}
    while size != len(reached):
        size = len(reached)
        reached.update(*(own for own in names.values() if not own.isdisjoint(reached)))
    return [fact for fact, own in names.items() if own <= reached]
