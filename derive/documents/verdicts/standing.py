"""What a verdict rests on: the page's sure words, guesses, and earlier claims."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import differing, is_multiple
from derive.documents.claims.premises import arbitrary_in, premise_of
from derive.documents.claims.rewriting import names_in
from derive.documents.claims.steps import Step
from derive.documents.findings import Finding
from derive.documents.names.context import Said
from derive.documents.names.extents import is_left_out
from derive.documents.names.roles import Link
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    EMPTY,
    all_names,
    is_name,
    is_restricted_set,
    made,
    mentions,
)
from derive.documents.verdicts.guesses import commuting
from derive.documents.verdicts.outcomes import ACCEPTED, Outcome
from derive.documents.verdicts.wording import DEFINED, condition_in_words, in_authors_terms
from derive.language.terms import Term
from derive.results import Verdict


class Standing(NamedTuple):
    guesses: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    grounds: tuple[Said, ...] = ()  # what the page surely says there
    flaw: str = ""  # why it cannot stand

    def __or__(self, other: "Standing") -> "Standing":
        return Standing(
            tuple(dict.fromkeys(self.guesses + other.guesses)),
            tuple(dict.fromkeys(self.conditions + other.conditions)),
            tuple(dict.fromkeys(self.grounds + other.grounds)),
            self.flaw or other.flaw,
        )


class Standings:
    def __init__(self, steps: Mapping[Link, Step], outcomes: Mapping[Link, Outcome]) -> None:
        self._steps, self._outcomes = steps, outcomes
        self._known: dict[Link, Standing | None] = {}

    def finding(self, key: Link, blank: Finding) -> Finding:
        outcome = self._outcomes[key]
        finding = replace(blank, verdict=outcome.verdict, code=outcome.code, reason=outcome.reason)
        if (attempt := outcome.attempt) is None:
            return finding
        standing = self._of_step(key) or Standing()
        used = [
            f"{said.words} (line {said.line})"
            for said in dict.fromkeys([*standing.grounds, *(p.said for p in attempt.premises)])
        ]
        notes = [words for reading in attempt.readings for words in reading.choices.conventions]
        notes += [attempt.leeway.words] if attempt.leeway else []
        finding = replace(finding, conventions=tuple(dict.fromkeys([*notes, *used])))
        for premise in attempt.premises if outcome.verdict is Verdict.REFUTED else ():
            met = names_in(*differing(*attempt.reading.terms), *(p.rhs for p in attempt.premises))
            is_met = not met.keys().isdisjoint(names_in(premise.lhs))
            if is_met and self._is_overruled(premise.said, self._steps[key]):
                flaw = f"{premise.said.words} (line {premise.said.line}) may no longer hold"
                standing |= Standing(flaw=flaw)
        sources = (*(premise.said for premise in attempt.premises), *attempt.guesses.values())
        for said in filter(None, sources) if outcome.verdict is Verdict.REFUTED else ():
            step = self._steps[key]
            is_hedged = (
                step.names.page.hints[said.entry.index].is_hedged and said.kind != "condition"
            )
            if is_hedged and said.entry.sentence is not step.entry.sentence:
                standing |= Standing(flaw=f"{said.words} (line {said.line}) may not hold here")
        if standing.flaw and outcome.verdict is not Verdict.UNKNOWN:
            return replace(finding, verdict=Verdict.UNKNOWN, code="premise", reason=standing.flaw)
        finding = replace(
            finding,
            result=in_authors_terms(outcome.result),
            suggestion=outcome.suggestion,
            change=outcome.change,
        )
        if outcome.verdict not in ACCEPTED:
            return finding
        meaning = (outcome.reason,) * (outcome.code == "approximation")
        conditions = (*meaning, *standing.guesses, *standing.conditions)
        return replace(
            finding,
            verdict=Verdict.CONDITIONAL if conditions else Verdict.PROVED,
            code=outcome.code
            or ("guess" if standing.guesses else "condition" if conditions else ""),
            conditions=conditions,
            reason=f"it is proved only if {'; '.join(standing.guesses)}"
            if standing.guesses
            else "",
        )

    def _of_step(self, key: Link) -> Standing | None:
        """None while it is being worked out, as claims may rest on each other."""
        if key not in self._known:
            self._known[key] = None
            step, outcome = self._steps[key], self._outcomes[key]
            self._known[key] = self._of_attempt(step, outcome) if outcome.attempt else Standing()
        return self._known[key]

    def _of_attempt(self, step: Step, outcome: Outcome) -> Standing:
        attempt, result = outcome.attempt, outcome.result
        assert attempt is not None
        mild = {words for reading in attempt.readings for words in reading.regularity}
        own = [words for words, source in attempt.guesses.items() if source is None]
        guesses = [words for reading in attempt.readings for words in reading.choices.departures]
        guesses += [words for words in own if words not in mild] + commuting(attempt)
        guesses += [words for _, words in attempt.extras if words]
        guesses += [attempt.leeway.words] if attempt.leeway and attempt.leeway.is_unusual else []
        conditions = [words for words in own if words in mild]
        conditions += [
            condition_in_words(attempt, one)
            for one, words in attempt.extras
            if isinstance(one, Term) and not words
        ]
        conditions += [DEFINED] * bool(attempt.depth)
        standing = Standing(
            tuple(guesses),
            (
                *conditions,
                *(
                    condition_in_words(attempt, one)
                    for one in (() if result is None else result.conditions)
                ),
            ),
        )
        sources = [premise.said for premise in attempt.premises]
        sources += [said for said in attempt.guesses.values() if said]
        sources += [said for reading in attempt.readings for said in reading.grounds]
        for said in dict.fromkeys(sources):
            standing |= self._of_source(said, step, attempt)
        return standing

    def _of_source(self, said: Said, step: Step, attempt: Attempt) -> Standing:
        at, where = step.entry.index, f"{said.words} (line {said.line})"
        if said.role in ("definition", "assumption"):
            if _is_overstretched(said, step):
                return Standing(flaw=f"{where} is said of only some of the members that it has")
            if member := _stretched(said, step, attempt):
                return Standing(guesses=(f"{member} (line {said.line}) holds at every index",))
            if said.is_sure(at) and not self._is_overruled(said, step):
                return Standing(grounds=(said,))
            return Standing(guesses=(where,))
        member = _stretched(said, step, attempt) if said.kind == "equation" else ""
        is_cited = not set(step.cited).isdisjoint(said.entry.statement.labels)
        rows = (*step.antecedents, *step.earlier_rows())
        is_cited |= any(said.entry is one.entry for one in rows)
        standing = Standing(
            guesses=(f"{member} (line {said.line}) holds at every index",) * bool(member)
        )
        is_shown = bool(said.links) and said.kind != "draw"
        for key in ((said.entry.index, link) for link in said.links):
            if key not in self._outcomes:
                role = step.names.page.roles.get(key)
                is_shown &= role == "definition" or (role == "assumption" and at < said.reach.sure)
                continue
            outcome = self._outcomes[key]
            own = self._of_step(key) if outcome.verdict in ACCEPTED else None
            is_constraint = not all_names(said.value) and said.value.text != "0"
            # Under a row that follows from nothing, a row may belong to another case.
            is_loose = step.hints.follows == "column" and outcome.verdict not in ACCEPTED
            is_loose &= self._outcomes[step.entry.index, step.link].verdict is Verdict.REFUTED
            if is_loose and said.entry.index == step.entry.index - 1:
                return Standing(flaw=f"it contradicts {where}, but may be another case")
            if outcome.verdict is Verdict.REFUTED or (
                outcome.is_false and not (is_cited or is_constraint)
            ):
                return Standing(flaw=f"it rests on {where}, which has a counterexample")
            is_shown &= own is not None and not own.flaw
            standing |= own or Standing()
        if said.kind == "stationary":
            slope = spelled(step.names.trees[said.entry][0])
            rest = standing if is_shown else Standing(conditions=(where,))
            return rest | Standing(conditions=(f"{slope} = 0",) * is_shown)
        if is_shown:
            for ground in (
                one
                for one in standing.grounds
                if not one.is_sure(at) or at >= one.reach.until or at < one.reach.since
            ):
                standing |= Standing(guesses=(f"{ground.words} (line {ground.line})",))
            return standing._replace(grounds=tuple(g for g in standing.grounds if g.is_sure(at)))
        is_applied = bool(arbitrary_in(said, step.names)) and said.subject not in step.trees
        if not is_cited and not is_applied and _is_over_again(said, step, attempt):
            return Standing(flaw=f"it only repeats {where}, which is not proved")
        return Standing(conditions=(where,))

    def _is_overruled(self, said: Said, step: Step) -> bool:
        """A later equation for the name, which is not shown to agree, may give it a new meaning."""
        if said.kind not in ("value", "function", "equation") or said.role != "definition":
            return False
        later = (
            s
            for s in step.names.sayings_like(said, step.entry.index)
            if s.entry.index > said.entry.index
        )
        hints = step.names.page.hints
        return any(
            (outcome := self._outcomes.get((one.entry.index, 0)))
            and outcome.verdict not in ACCEPTED
            for one in later
            if one.subject == said.subject and one.role == "claim" and one.entry is not step.entry
            if not hints[one.entry.index].is_concluded
            if len(one.entry.signs) == 1 or not all_names(one.value)
        )


def _is_overstretched(said: Said, step: Step) -> bool:
    """Whether it is used at an index for which its own sentence does not give it."""
    if said.kind not in ("value", "condition") or said.entry is step.entry:
        return False
    if said.value.text == "in" and not is_restricted_set(said.value.children[1]):
        return False  # the members of a family have one size
    survey, written = step.names.survey, step.names.trees[said.entry]
    members = [name for name in all_names(*written) if all_names(*survey.split(name)[1])]
    is_recurrence = len({survey.key(name) for name in members}) < len(set(members))
    if not members or is_recurrence or members[0].kind != "sub":
        return False
    others = (n for n in all_names(*step.trees) if survey.key(n) == survey.key(members[0]))
    is_bound = any(
        members[0] in tree.walk() and not all(mentions(tree, i) for i in all_names(members[0])[1:])
        for tree in step.trees
    )
    hints = step.names.page.hints[said.entry.index]
    has_others = is_bound or any(name != members[0] for name in others)
    return has_others and is_left_out(said.entry, hints, members[0], step.trees)


def _stretched(said: Said, step: Step, attempt: Attempt) -> str:
    """What may be said of one member, as y_k = 1 is, if the step has other members too."""
    survey, extent = step.names.survey, step.names.page.hints[said.entry.index].extent
    if said.kind not in ("value", "condition", "equation") or extent == "all":
        return ""
    if said.kind == "condition":
        sides = said.value.children
    elif not said.links:
        return ""
    else:  # as written, though it may be used one step on
        subject, value = sides = tuple(step.names.trees[said.entry][end] for end in said.ends)
        said = replace(said, subject=subject, value=value)
    whole = made("list", ",", *sides)
    free = {
        name: [i for i in all_names(*survey.split(name)[1]) if mentions(whole, i)]
        for name in all_names(whole)
    }
    subject, indices = next((pair for pair in free.items() if pair[1]), (EMPTY, []))
    is_one_sided = not all(mentions(side, index) for side in sides for index in indices)
    is_doubtful = extent == "one" or (is_one_sided and (extent or said.kind == "value"))
    if not indices or not is_doubtful:
        return ""
    trees = (tree for reading in attempt.readings for tree in reading.trees)
    members = {name for name in all_names(*trees) if survey.key(name) == survey.key(subject)}
    if said.kind == "equation":  # the index of its own sum may have any name
        place = [index in indices for index in survey.split(subject)[1]]
        kept = [*compress(survey.split(subject)[1], place)]
        members = {n for n in members if [*compress(survey.split(n)[1], place)] != kept}
    is_bound = any(
        subject in tree.walk() and not all(mentions(tree, i) for i in indices)
        for tree in step.trees
    )
    return said.words if is_bound or members - {subject} else ""


def _is_over_again(said: Said, step: Step, attempt: Attempt) -> bool:
    if {said.subject, said.value} == set(step.trees):
        return True
    is_equation = said.kind != "draw" and said.relation == "="
    premise = premise_of(said, attempt.reading) if is_equation else None
    is_value = is_name(said.subject) and not step.is_opening  # to put in a value is a real step
    return bool(
        premise and not is_value and is_multiple(premise.reading.terms, attempt.reading.terms)
    )
