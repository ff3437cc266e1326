"""One claim that a step may amount to."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import islice
from typing import Literal

from derive.documents.claims.cancellation import layers
from derive.documents.claims.premises import Premise, arbitrary_in, premise_of
from derive.documents.claims.proportion import Leeway
from derive.documents.claims.rewriting import (
    Rule,
    head_of,
    names_in,
    parts_with,
    rewrite,
    stands_alone,
)
from derive.documents.names.context import Said
from derive.documents.syntax.nodes import Node, UnreadError
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import made, mentions
from derive.documents.terms.calculus import CONVERGENCE, is_abstract_series
from derive.documents.terms.reading import Reading
from derive.errors import InputError
from derive.language.binding import free_symbols, subterms
from derive.language.claims import Claim
from derive.language.logic import ForAll, all_of, conjuncts, finite, implies, relation
from derive.language.matrices import zeros
from derive.language.terms import BINDERS, ZERO, Term

Use = Literal["forwards", "backwards", "unrolled", "assumed", "followed"]


@dataclass(frozen=True, eq=False)
class Attempt:
    """A step under one reading, with some of the page's equations."""

    reading: Reading
    relation: str
    leeway: Leeway | None
    sides: tuple[Term, Term]  # after the rules
    rules: tuple[Rule, ...] = ()
    uses: tuple[tuple[Premise, Use], ...] = ()
    extras: tuple[tuple[Term | Rule, str], ...] = ()  # guesses made on seeing it fail
    is_curved: bool = False  # it uses that a function is convex or smooth
    depth: int = 0  # so many layers that the sides share are taken off them

    @staticmethod
    def bare(reading: Reading, sign: str, leeway: Leeway | None) -> Attempt:
        return Attempt(reading, sign, leeway, (reading.terms[0], reading.terms[1]))

    @property
    def premises(self) -> list[Premise]:
        return [premise for premise, _ in self.uses]

    @property
    def readings(self) -> list[Reading]:
        return [self.reading, *(premise.reading for premise in self.premises)]

    @property
    def keys(self) -> list[Node]:
        return list(dict.fromkeys(key for reading in self.readings for key in reading.keys))

    @property
    def regularity(self) -> set[str]:
        return {words for reading in self.readings for words in reading.regularity}

    @property
    def is_excuse(self) -> bool:
        return self.reading.is_excuse or bool(self.leeway and self.leeway.is_excuse)

    @cached_property
    def claim(self) -> Claim:
        facts = dict.fromkeys(fact for reading in self.readings for fact in reading.facts)
        facts |= dict.fromkeys(self._curvatures)
        assumed = [_as_fact(one) for one, use in self.uses if use in ("assumed", "followed")]
        extras = [extra for extra, _ in self.extras if isinstance(extra, Term)]
        if CONVERGENCE in self.regularity:
            series = (p for side in self.sides for p in subterms(side) if p.free <= side.free)
            extras += map(finite, filter(is_abstract_series, series))
        parts = [part for fact in assumed for part in conjuncts(fact)]
        given = _relevant([*map(self.rewritten, [*facts, *parts]), *extras], self.sides)
        lhs, rhs = self.sides
        if self.leeway is not None:
            (lhs, rhs), given = self.leeway.compared(self.sides, given, self.readings)
        for layer in islice(layers(lhs, self.relation, rhs, given), self.depth):
            lhs, rhs, given = layer
        return Claim.of(lhs, self.relation, rhs, given)

    @cached_property
    def guesses(self) -> dict[str, Said | None]:
        """Those that its readings made, and can do without."""
        for reading in self.readings:
            reading.facts, self._curvatures  # noqa: B018
        return {words: s for one in self.readings for words, s in one.choices.guesses.items()}

    @property
    def _curvatures(self) -> list[Term]:
        return self.reading.curvatures if self.is_curved and self.relation != "=" else []

    def rewritten(self, term: Term) -> Term:
        for rule in self.rules:
            with suppress(InputError):
                term = rewrite(term, rule)
        return term

    def using(self, premise: Premise, use: Use = "forwards") -> Attempt | None:
        """None if it changes nothing."""
        if any(premise.said is used.said for used in self.premises) and use != "forwards":
            return None
        is_variable = self.leeway and premise.said.subject in self.leeway.variables
        if is_variable and (len(premise.rhs.free) != 1 or premise.said.role != "definition"):
            return None
        said, frame = premise.said, self.reading.frame
        for name in frame.variables if frame else ():  # what holds at one of its values
            is_about = mentions(made("list", ",", said.subject, said.value), name)
            if said.subject == name or (is_about and said.role == "solution"):
                return None
        uses = (*self.uses, (premise, use))
        try:
            if use in ("assumed", "followed"):
                _as_fact(premise)
                return replace(self, uses=uses)
            old, new = (premise.lhs, premise.rhs)[:: -1 if use == "backwards" else 1]
            new = _shaped_like(old, self.rewritten(new))
            is_general = use == "unrolled" or (said.role != "solution" and not premise.is_recursive)
            is_general &= not (old.op == "index" and premise.hides_an_index)
            rule = Rule(old, new, is_general, said.role == "definition")
            lhs = rewrite(self.sides[0], rule)
            rhs = self.sides[1] if use == "unrolled" else rewrite(self.sides[1], rule)
        except InputError:
            return None
        # What holds at one point says nothing of the slope there.
        is_pointwise = premise.said.role == "solution" or not new.free
        if is_pointwise and not names_in(old).keys().isdisjoint(_differentiated(self.sides)):
            return None
        followed = map(self.rewritten, self.followed)
        is_idle = (lhs, rhs) == self.sides and all(rewrite(one, rule) is one for one in followed)
        if is_idle or old.shape != new.shape or premise.said.relation != "=":
            return None
        rules = self.rules if use == "unrolled" else (*self.rules, rule)
        return replace(self, sides=(lhs, rhs), rules=rules, uses=uses)

    def following(self, sayings: Iterable[Said]) -> Attempt:
        attempt = self
        for premise in filter(None, (premise_of(said, self.reading) for said in sayings)):
            attempt = attempt.using(premise, "followed") or attempt
        return attempt

    def guessing(self, extra: Term | Rule, words: str) -> Attempt:
        further = replace(self, extras=(*self.extras, (extra, words)))
        if isinstance(extra, Term):
            return further
        sides = rewrite(self.sides[0], extra), rewrite(self.sides[1], extra)
        return replace(further, sides=sides, rules=(*self.rules, extra))

    def under(self, reading: Reading) -> Attempt:
        """The same use of premises, for another reading or for changed sides."""
        sides = reading.terms[0], reading.terms[1]
        attempt = replace(self, reading=reading, sides=sides, rules=(), uses=(), extras=())
        for premise, use in self.uses:
            again = premise_of(premise.said, reading)
            attempt = (again and attempt.using(again, use)) or attempt
        return reduce(lambda done, extra: done.guessing(*extra), self.extras, attempt)

    def without(self, guesses: Iterable[str]) -> Attempt | None:
        try:
            reading = self.reading.without(guesses)
            weaker = self.under(reading) if reading else None
            return weaker if weaker and weaker.claim else None
        except (InputError, UnreadError):
            return None

    @cached_property
    def names(self) -> dict[object, Term]:
        return names_in(*self.sides, *map(self.rewritten, self.followed))

    @property
    def followed(self) -> list[Term]:
        """What the step is said to follow from."""
        return [_as_fact(premise) for premise, use in self.uses if use == "followed"]

    @cached_property
    def lopsided(self) -> dict[object, Term]:
        """The names on one side only."""
        left, right = map(names_in, self.sides)
        return {n: use for n, use in (left | right).items() if (n in left) != (n in right)}

    @cached_property
    def loose(self) -> list[Term]:
        """The names that occur just once, and that nothing could cancel."""
        facts = subterms(*self.claim.given)
        equations = [f for f in facts if f.op == "same" or (f.op == "relation" and f.data == "=")]
        sizes = [size for symbol in parts_with("symbol", *self.sides) for size in symbol.args]
        tied = names_in(*equations, *sizes)
        return [
            use
            for name, use in self.lopsided.items()
            if name not in tied and not (use.op == "apply" and use.data.margin)
            if stands_alone(name, *self.sides)
        ]

    @property
    def is_hopeless(self) -> bool:
        return self.relation == "=" and self.leeway is None and bool(self.loose)

    def is_wiped_by(self, premise: Premise) -> bool:
        """Whether it puts a number for a name that the author keeps, which may hide a slip."""
        is_kept = all(head_of(premise.lhs) in names_in(side) for side in self.reading.terms)
        return is_kept and not names_in(premise.rhs) and premise.said.relation == "="


def _differentiated(sides: tuple[Term, Term]) -> dict[object, Term]:
    """The names in what its derivatives are taken of."""
    return names_in(*(p.args[0] for p in subterms(*sides) if p.op in ("derivative", "partial")))


def _shaped_like(term: Term, value: Term) -> Term:
    return zeros(*term.shape) if term.shape and value is ZERO else value


def _as_fact(premise: Premise) -> Term:
    """A constraint such as Σ_k γ_nk = 1 holds at each value of its free index."""
    fact = relation(premise.lhs, premise.said.relation, _shaped_like(premise.lhs, premise.rhs))
    if names := arbitrary_in(premise.said, premise.reading.view.names):
        labels = set(map(spelled, names))
        symbols = (s for s in free_symbols(fact) if s.data.name in labels and not s.data.indices)
        return reduce(ForAll, symbols, fact)
    places = (p for part in subterms(fact) if part.op == "index" for p in part.args[1:])
    ends = {p for part in subterms(fact) if part.op in ("sum", "product") for p in part.args[2:]}
    free = [p for p in dict.fromkeys(places) if p in fact.free - ends]
    if len(free) != 1 or premise.said.role == "solution" or premise.hides_an_index:
        return fact
    is_given = premise.said.role == "assumption"  # a claim was shown only under what was known
    known = [] if is_given else [one for one in premise.reading.facts if free[0] in one.free]
    general = ForAll(implies(all_of(known), fact), free[0])
    return general if is_given else fact & general


@lru_cache(maxsize=1 << 12)
def _concerns(term: Term) -> set[object]:
    """Its symbols and functions. The parts of a joint density count as one, in laws too."""
    parts = list(subterms(term))
    laws = {part.data[1] for part in parts if part.op == "distribution"}
    smooth = {part.data.function.label for part in parts if part.op == "smooth"}
    return laws | smooth | {part.data.label for part in parts if part.op == "apply"} | term.free


def _relevant(facts: list[Term], sides: tuple[Term, Term]) -> list[Term]:
    reached, size = _concerns(sides[0]) | _concerns(sides[1]), -1
    # The range of a bound letter, where it stands free elsewhere, is beside the point.
    bound = {part.args[1].data.name for part in subterms(*sides) if part.op in BINDERS}
    stray = {s for fact in facts for s in fact.free if s.data.name in bound and s not in reached}
    positive = (fact.args[0] for fact in facts if fact.data == ">" and fact.args[1] is ZERO)
    implied = {one**2 > 0 for one in positive if not one.shape}
    facts = [fact for fact in facts if stray.isdisjoint(fact.free) and fact not in implied]
    names = {fact: _concerns(fact) for fact in facts}
    while size != len(reached):
        size = len(reached)
        reached.update(*(own for own in names.values() if not own.isdisjoint(reached)))
    return [fact for fact, own in names.items() if own <= reached]
