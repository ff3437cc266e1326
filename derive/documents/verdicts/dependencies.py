"""What a verdict rests on: the page's sure words, guesses, and earlier claims."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import differing, is_multiple
from derive.documents.claims.premises import arbitrary_in, premise_of
from derive.documents.claims.rewriting import names_in
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Finding
from derive.documents.names.context import Said
from derive.documents.names.extents import is_left_out
from derive.documents.names.roles import Link
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, is_restricted_set, made, mentions, nodes_in
from derive.documents.verdicts.guesses import commuting, is_signed, taken_as_real
from derive.documents.verdicts.outcomes import Outcome
from derive.documents.verdicts.wording import DEFINED, condition_in_words, in_authors_terms
from derive.language.binding import contains
from derive.language.terms import Term
from derive.results import Verdict

_MEANINGS = ("value", "function", "law", "pattern")


class Needs(NamedTuple):
    guesses: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    grounds: tuple[Said, ...] = ()  # what the page surely says there
    flaw: str = ""  # why it cannot stand

    def __or__(self, other: "Needs") -> "Needs":
        merged = (tuple(dict.fromkeys([*self[n], *other[n]])) for n in range(3))
        return Needs._make([*merged, self.flaw or other.flaw])


class Dependencies:
    def __init__(
        self,
        steps: dict[Link, Step],
        outcomes: dict[Link, Outcome],
        consult: Callable[[Link], None] = lambda key: None,
    ) -> None:
        """`consult` is called before the outcome of another statement is looked for."""
        self.steps, self.outcomes, self._consult = steps, outcomes, consult
        self._known: dict[Link, Needs | None] = {}

    def finding(self, key: Link, blank: Finding) -> Finding:
        outcome = self.outcomes[key]
        finding = replace(blank, verdict=outcome.verdict, code=outcome.code, reason=outcome.reason)
        if (attempt := outcome.attempt) is None:
            return finding
        needs = self._of_step(key) or Needs()
        used = map(_quoted, [*needs.grounds, *(premise.said for premise in attempt.premises)])
        notes = [words for reading in attempt.readings for words in reading.choices.conventions]
        notes += [attempt.leeway.words] if attempt.leeway else []
        finding = replace(finding, conventions=tuple(dict.fromkeys([*notes, *used])))
        if outcome.verdict is Verdict.REFUTED:
            needs |= Needs(flaw=next(self._unsure_of(self.steps[key], attempt, outcome), ""))
        if needs.flaw and outcome.verdict is not Verdict.UNKNOWN:
            return replace(finding, verdict=Verdict.UNKNOWN, code="premise", reason=needs.flaw)
        finding = replace(finding, result=in_authors_terms(outcome.result))
        finding = replace(finding, suggestion=outcome.suggestion, change=outcome.change)
        if outcome.verdict not in ACCEPTED:
            return finding
        meaning = (outcome.reason,) * (outcome.code == "approximation")
        conditions = (*meaning, *needs.guesses, *needs.conditions)
        return replace(
            finding,
            verdict=Verdict.CONDITIONAL if conditions else Verdict.PROVED,
            code=outcome.code or ("guess" if needs.guesses else "condition" if conditions else ""),
            conditions=conditions,
            reason=f"it is proved only if {'; '.join(needs.guesses)}" if needs.guesses else "",
        )

    def _outcome(self, key: Link) -> Outcome | None:
        self._consult(key)
        return self.outcomes.get(key)

    def _unsure_of(self, step: Step, attempt: Attempt, outcome: Outcome) -> Iterator[str]:
        """The premises that a refutation depends on, and that may not be in force."""
        for said in _touching(attempt, outcome):
            if self._is_overruled(said, step):
                yield f"{_quoted(said)} may no longer hold"
        for said in filter(step.is_unsure_of, _decisive(attempt, outcome)):
            yield f"{_quoted(said)} may not hold here"

    def _of_step(self, key: Link) -> Needs | None:
        """None while it is being worked out, as claims may rest on each other."""
        if key not in self._known:
            self._known[key] = None
            step, outcome = self.steps[key], self.outcomes[key]
            self._known[key] = self._of_attempt(step, outcome) if outcome.attempt else Needs()
        return self._known[key]

    def _of_attempt(self, step: Step, outcome: Outcome) -> Needs:
        attempt, result = outcome.attempt, outcome.result
        assert attempt is not None
        mild = attempt.regularity
        own = [words for words, source in attempt.guesses.items() if source is None]
        guesses = [words for reading in attempt.readings for words in reading.choices.departures]
        guesses += [words for words in own if words not in mild] + commuting(attempt)
        guesses += [words for _, words in attempt.extras if words] + taken_as_real(attempt)
        guesses += [attempt.leeway.words] if attempt.leeway and attempt.leeway.is_unusual else []
        conditions = [words for words in own if words in mild]
        unworded = (one for one, words in attempt.extras if isinstance(one, Term) and not words)
        conditions += [condition_in_words(attempt, one) for one in unworded]
        conditions += [DEFINED] * bool(attempt.depth)
        if result is not None:
            conditions += [condition_in_words(attempt, one) for one in result.conditions]
        needs = Needs(tuple(guesses), tuple(conditions))
        sources = [premise.said for premise in attempt.premises]
        sources += [said for said in attempt.guesses.values() if said]
        sources += [said for reading in attempt.readings for said in reading.grounds]
        for said in dict.fromkeys(sources):
            needs |= self._of_source(said, step, attempt)
        return needs

    def _of_source(self, said: Said, step: Step, attempt: Attempt) -> Needs:
        at, where = step.at, _quoted(said)
        if said.role in ("definition", "assumption"):
            if (stretch := _at_other_members(said, step, attempt)) != Needs():
                return stretch
            if said.is_sure(at) and not self._is_overruled(said, step):
                return Needs(grounds=(said,))
            return Needs(guesses=(where,))
        is_cited = not set(step.cited).isdisjoint(said.entry.statement.labels)
        rows = (*step.antecedents, *step.earlier_rows())
        is_cited |= any(said.entry is one.entry for one in rows)
        needs = _at_other_members(said, step, attempt) if said.kind == "equation" else Needs()
        is_shown = bool(said.links) and said.kind != "draw"
        for key in ((said.entry.index, link) for link in said.links):
            if (outcome := self._outcome(key)) is None:
                role = step.names.page.roles.get(key)
                is_shown &= role == "definition" or (role == "assumption" and at < said.reach.sure)
                continue
            own = self._of_step(key) if outcome.verdict in ACCEPTED else None
            is_constraint = not all_names(said.value) and said.value.text != "0"
            # Under a row that follows from nothing, a row may belong to another case.
            is_loose = step.hints.follows == "column" and outcome.verdict not in ACCEPTED
            is_loose &= self.outcomes[step.at, step.link].verdict is Verdict.REFUTED
            if is_loose and said.entry.index == step.at - 1:
                return Needs(flaw=f"it contradicts {where}, but may be another case")
            if outcome.verdict is Verdict.REFUTED or (
                outcome.is_false and not (is_cited or is_constraint)
            ):
                return Needs(flaw=f"it rests on {where}, which has a counterexample")
            is_shown &= own is not None and not own.flaw
            needs |= own or Needs()
        if said.kind == "stationary":
            slope = spelled(step.names.trees[said.entry][0])
            rest = needs if is_shown else Needs(conditions=(where,))
            return rest | Needs(conditions=(f"{slope} = 0",) * is_shown)
        if is_shown:
            for ground in needs.grounds:
                if not (ground.is_sure(at) and ground.reach.since <= at < ground.reach.until):
                    needs |= Needs(guesses=(_quoted(ground),))
            return needs._replace(grounds=tuple(g for g in needs.grounds if g.is_sure(at)))
        is_applied = bool(arbitrary_in(said, step.names)) and said.subject not in step.trees
        if not is_cited and not is_applied and _is_over_again(said, step, attempt):
            return Needs(flaw=f"it only repeats {where}, which is not proved")
        return Needs(conditions=(where,))

    def _is_overruled(self, said: Said, step: Step) -> bool:
        """A later equation for the name, which is not shown to agree, may give it a new meaning."""
        if said.kind not in ("value", "function", "equation") or said.role != "definition":
            return False
        alike = step.names.sayings_like(said, step.at)
        later = (one for one in alike if one.entry.index > said.entry.index)
        hints = step.names.page.hints
        return any(
            (outcome := self._outcome((one.entry.index, 0))) and outcome.verdict not in ACCEPTED
            for one in later
            if one.subject == said.subject and one.role == "claim" and one.entry is not step.entry
            if not hints[one.entry.index].is_concluded
            if len(one.entry.signs) == 1 or not all_names(one.value)
        )


def _quoted(said: Said) -> str:
    return f"{said.words} (line {said.line})"


def _decisive(attempt: Attempt, outcome: Outcome) -> list[Said]:
    """The premises of a refuted step without which it might be right."""
    guessed = [said for said in attempt.guesses.values() if said]
    meanings = [*_bearing(attempt), *(said for said in guessed if said.kind in _MEANINGS)]
    if (mended := outcome.mended) and (change := outcome.change):
        # Those that the mend needs, and those that may make the changed part what was written.
        old, new = change.old.walk(), change.new.walk()
        changed = {n for n in all_names(change.old, change.new) if old.count(n) != new.count(n)}
        needed = [*_bearing(mended), *filter(None, mended.guesses.values())]
        round_it = (call for call in nodes_in(change.sides, "call") if change.old in call.walk())
        if any(round_it) or nodes_in((change.old, change.new), "call"):  # at another argument
            needed += [said for said in meanings if said.kind == "function"]
        return needed + [one for one in meanings if not changed.isdisjoint(all_names(one.subject))]
    if contains(attempt.claim.formula, "expectation"):
        return meanings + guessed
    return meanings + [said for said in guessed if said.kind != "draw" and is_signed(attempt.claim)]


def _touching(attempt: Attempt, outcome: Outcome) -> list[Said]:
    """Its bearing premises, less those that neither the mend's proof nor its change involves."""
    if not (outcome.mended and (change := outcome.change)):
        return _bearing(attempt)
    near = set(all_names(change.old, change.new, *(one.said.value for one in attempt.premises)))
    needed = [premise.said for premise in outcome.mended.premises]
    return [one for one in _bearing(attempt) if one in needed or near & {*all_names(one.subject)}]


def _bearing(attempt: Attempt) -> list[Said]:
    """Its premises about the names in which the sides differ."""
    parts = [*differing(*attempt.reading.terms), *(one.rhs for one in attempt.premises)]
    met = names_in(*parts).keys()
    return [one.said for one in attempt.premises if not met.isdisjoint(names_in(one.lhs))]


def _at_other_members(said: Said, step: Step, attempt: Attempt) -> Needs:
    """What it costs to use at other indices what is said of one member, as y_k = 1 is."""
    survey, hints = step.names.survey, step.names.page.hints[said.entry.index]
    if said.kind == "condition":
        sides = said.value.children
    elif said.kind in ("value", "equation") and said.links:  # as written, not one step on
        sides = tuple(step.names.trees[said.entry][end] for end in said.ends)
        said = replace(said, subject=sides[0], value=sides[1])
    else:
        return Needs()
    whole = made("list", ",", *sides)
    free = {
        name: [i for i in all_names(*survey.split(name)[1]) if mentions(whole, i)]
        for name in all_names(whole)
    }
    members = [name for name in free if free[name]]
    if not members or not _has_other_members(members[0], free[members[0]], said, step, attempt):
        return Needs()
    is_recurrence = len(set(map(survey.key, members))) < len(members)
    is_size = said.value.text == "in" and not is_restricted_set(said.value.children[1])
    is_exempt = is_recurrence or is_size or said.kind == "equation" or said.entry is step.entry
    where = _quoted(said)
    is_exempt |= members[0].kind != "sub"
    if not is_exempt and is_left_out(said.entry, hints, members[0], step.trees):
        return Needs(flaw=f"{where} is said of only some of the members that it has")
    is_one_sided = not all(mentions(side, index) for side in sides for index in free[members[0]])
    is_doubtful = is_one_sided and bool(hints.extent or said.kind == "value")
    is_doubtful |= hints.extent == "one"
    ends = {last for _, last in survey.ranges.values()} - survey.indices
    is_doubtful |= set(free[members[0]]) <= ends and not nodes_in(sides, "over")  # as G_T = r_T
    is_guess = is_doubtful and hints.extent != "all"
    return Needs(guesses=(f"{where} holds at every index",) * is_guess)


def _has_other_members(
    member: Node, indices: list[Node], said: Said, step: Step, attempt: Attempt
) -> bool:
    """Whether the step has another of its family, or sums over one of these indices."""
    survey = step.names.survey
    trees = (tree for reading in attempt.readings for tree in reading.trees)
    others = {name for name in all_names(*trees) if survey.key(name) == survey.key(member)}
    if said.kind == "equation":  # the index of its own sum may have any name
        place = [index in indices for index in survey.split(member)[1]]
        kept = [*compress(survey.split(member)[1], place)]
        others = {n for n in others if [*compress(survey.split(n)[1], place)] != kept}
    return bool(others - {member}) or any(
        member in tree.walk() and not all(mentions(tree, i) for i in indices) for tree in step.trees
    )


def _is_over_again(said: Said, step: Step, attempt: Attempt) -> bool:
    if {said.subject, said.value} == set(step.trees):
        return True
    is_equation = said.kind != "draw" and said.relation == "="
    premise = premise_of(said, attempt.reading) if is_equation else None
    is_value = said.subject.is_name and not step.is_opening  # to put in a value is a real step
    if premise is None or is_value:
        return False
    return is_multiple(premise.reading.terms, attempt.reading.terms)
