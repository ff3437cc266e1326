"""One step: is it accepted under some reading, and if not, is a counterexample a refutation?

An inquiry is a generator that yields claims and is sent their outcomes, so that a whole page's
inquiries can be decided together.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from typing import TypeAlias, TypeVar

from derive.errors import InputError
from derive.language.binding import contains, subterms
from derive.language.claims import Claim
from derive.language.logic import MIRRORED, ForAll
from derive.language.symbols import integer
from derive.language.terms import Term
from derive.notes.judging.attempts import Attempt, attempts_at, with_definitions
from derive.notes.judging.estimates import may_meet
from derive.notes.judging.mending import Mend, mends_of
from derive.notes.judging.premises import Premises
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.meaning import Entry
from derive.results import Result, Verdict

Answer = TypeVar("Answer")
Inquiry: TypeAlias = Generator[list[Claim], list[Result | InputError], Answer]

ACCEPTED = (Verdict.PROVED, Verdict.CONDITIONAL)
_MOST_OPEN = 3  # attempts that end without an answer; they are the dear ones
_MOST_REFUTED, _MOST_LONG_SHOTS = 8, 2
_MEND_BATCHES = (1, 1, 2, 4, 8, 8)
_MEND_BATCHES_IN_DOUBT = 3
_MOST_MENDS = 120


@dataclass(frozen=True)
class Step:
    entry: Entry
    link: int
    readings: list[Attempt]  # bare
    may_be_supposed: bool  # an equation to solve, a case or a constraint
    is_certainly_supposed: bool


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    attempt: Attempt | None = None
    result: Result | None = None
    reason: str = ""
    suggestion: str = ""
    blames_left: bool = False


@dataclass
class _Record:
    refuted: list[tuple[Attempt, Result]] = field(default_factory=list)
    open: list[tuple[Attempt, Result]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    is_complete: bool = True


def inquire(step: Step, premises: Premises) -> Inquiry[Outcome]:
    record = _Record()
    for attempt, claim in _in_order(step, premises, record):
        if len(record.open) == _MOST_OPEN or len(record.refuted) == _MOST_REFUTED:
            record.is_complete = False
            break
        attempt, result = yield from _decided(attempt, claim)
        if isinstance(result, InputError):
            record.errors.append(str(result))
        elif result.verdict in ACCEPTED:
            return (yield from _strongest(attempt, result, step, premises))
        elif not attempt.reading.is_weaker:
            kept = record.refuted if result.verdict is Verdict.REFUTED else record.open
            kept.append((attempt, result))
    return (yield from _unaccepted(step, record, premises))


def bridge(first: Outcome, second: Outcome) -> Inquiry[Outcome]:
    """Whether two refuted steps are still false when the row between them is left out."""
    one, other = first.attempt, second.attempt
    if one is None or other is None or one.reading is not other.reading:
        return Outcome(Verdict.UNKNOWN)
    relation = one.relation if other.relation == "=" else other.relation
    rewrites, used = (*one.rewrites, *other.rewrites), (*one.premises, *other.premises)
    merged = replace(one, relation=relation, rewrites=rewrites, premises=used)
    [result] = yield [merged.with_sides(one.written[0], other.written[1]).claim()]
    return Outcome(result.verdict if isinstance(result, Result) else Verdict.UNKNOWN)


def _in_order(step: Step, premises: Premises, record: _Record) -> Iterator[tuple[Attempt, Claim]]:
    """The readings take turns. One with an arbitrary function on one side only is a long shot."""
    cited = step.entry.statement.links[step.link].cited
    seen: set[Claim] = set()
    long_shots = []
    rounds = zip_longest(
        *(attempts_at(bare, premises, step.entry, cited) for bare in step.readings)
    )
    for attempt in filter(None, chain.from_iterable(rounds)):
        try:
            claim = attempt.claim()
        except InputError as error:
            record.errors.append(str(error))
            continue
        if claim not in seen and not _is_circular(attempt, cited):
            seen.add(claim)
            if any(use.op == "apply" for use in attempt.lopsided.values()):
                long_shots.append((attempt, claim))
            else:
                yield attempt, claim
    if len(long_shots) > _MOST_LONG_SHOTS:
        record.is_complete = False
    yield from long_shots[:_MOST_LONG_SHOTS]


def _strongest(
    attempt: Attempt, result: Result, step: Step, premises: Premises
) -> Inquiry[Outcome]:
    """The definitions of its names may meet its conditions."""
    fuller = with_definitions(attempt, premises, step.entry) if result.conditions else attempt
    if fuller is not attempt:
        [second] = yield [fuller.claim()]
        if isinstance(second, Result) and second.verdict is Verdict.PROVED:
            attempt, result = fuller, second
    return Outcome(result.verdict, attempt, result)


def _is_circular(attempt: Attempt, cited: tuple[str, ...]) -> bool:
    """Whether an unproved premise, which the step does not cite, just says what the step says."""
    return any(
        {premise.lhs, premise.rhs} == set(attempt.written)
        and not premise.is_definition
        and set(cited).isdisjoint(premise.entry.statement.labels)
        for premise in attempt.premises
    )


def _decided(attempt: Attempt, claim: Claim) -> Inquiry[tuple[Attempt, Result | InputError]]:
    """Where it fails only because an undeclared symbol is not positive, assume that it is."""
    stated = claim
    [result] = yield [claim]
    for _ in range(3):
        signs = list(_signs_against(claim, result))
        if not signs:
            break
        positive = replace(attempt, signs=(*attempt.signs, *signs))
        claim = positive.claim()
        [second] = yield [claim]
        if isinstance(second, InputError):
            break
        attempt, result = positive, second
    if isinstance(result, Result) and result.witness is not None:
        result = replace(result, claim=stated)
    return attempt, result


def _signs_against(claim: Claim, result: Result | InputError) -> Iterator[Term]:
    if isinstance(result, InputError) or result.witness is None:
        return
    rooted = any(
        part.op == "pow" and (part.args[1].op != "number" or part.args[1].data.denominator > 1)
        for part in subterms(claim.formula)
    )
    kinked = contains(claim.formula, "abs", "min", "max", "piecewise", "sign", "integral")
    if claim.relation == "=" and not (rooted or kinked or contains(claim.formula, "expectation")):
        return
    bounded = [fact for fact in claim.facts if contains(fact, "relation")]
    for name, value in result.witness.point:
        symbol = name.args[0] if name.op == "index" else name
        is_positive = value.op in ("number", "decimal") and value.data > 0
        if symbol.op != "symbol" or symbol.shape or symbol.data.kind == "point" or is_positive:
            continue
        if symbol.data.indices <= 1 and not any(_bounds(fact, symbol) for fact in bounded):
            k = integer("k")
            yield ForAll(symbol[k] > 0, k) if symbol.data.indices else symbol > 0


def _bounds(fact: Term, symbol: Term) -> bool:
    relations = (part for part in subterms(fact) if part.op == "relation")
    return any(head_of(side) is symbol for part in relations for side in part.args)


def _unaccepted(step: Step, record: _Record, premises: Premises) -> Inquiry[Outcome]:
    if not record.refuted and not record.open:
        return Outcome(Verdict.UNKNOWN, reason=next(iter(record.errors), "it only repeats a claim"))
    tested = [pair for pair in record.open if pair[1].verdict is Verdict.TESTED]
    if tested or not record.refuted:
        attempt, result = (tested or record.open)[0]
        return Outcome(result.verdict, attempt, result, result.reason)
    ranked = sorted(record.refuted, key=lambda pair: len(_unexplained(pair[0], premises)))
    attempt, result = ranked[0]
    doubt = _doubt(step, record, premises, attempt, result)
    if not step.is_certainly_supposed:
        fullest = max(
            ranked, key=lambda pair: (-len(_unexplained(pair[0], premises)), len(pair[0].premises))
        )
        for candidate, witnessed in [ranked[0], *([fullest] if fullest is not ranked[0] else [])]:
            is_whole = not _unexplained(candidate, premises)
            thorough = is_whole and (step.link > 0 or not doubt)
            if (mended := (yield from _mend(candidate, witnessed, thorough))) is not None:
                return Outcome(Verdict.REFUTED, candidate, witnessed, "", *mended)
    if doubt:
        return Outcome(Verdict.UNKNOWN, attempt, reason=doubt)
    return Outcome(Verdict.REFUTED, attempt, result, result.reason)


def _unexplained(attempt: Attempt, premises: Premises) -> list[Term]:
    """The names on one side only that the page does not declare to be free."""
    return [use for name, use in attempt.lopsided.items() if name not in premises.declared]


def _doubt(
    step: Step, record: _Record, premises: Premises, attempt: Attempt, result: Result
) -> str:
    """What on the page, or off it, could explain the counterexample away."""
    if step.may_be_supposed:
        return "it is no identity; it may be an equation to solve, a case or an assumption"
    if lopsided := _unexplained(attempt, premises):
        side = "left" if head_of(lopsided[0]) in names_in(attempt.sides[0]) else "right"
        return f"`{lopsided[0]}` appears on the {side} only; define it"
    opaque = [term for reading in attempt.readings for term in reading.opaque]
    if unknown := [term for term in opaque if head_of(term) in attempt.names]:
        return f"it does not hold for an arbitrary `{unknown[0]}`; say what that is"
    if record.open or not record.is_complete:
        return "it fails as first read, but another reading could not be decided"
    if result.witness is None and attempt.premises:
        return f"with the page's other equations, {result.reason}"
    for name, use in names_in(*attempt.written).items():
        if premises.is_reused(name):
            return f"it fails for one of the values that the page gives `{use}`"
    for name, use in attempt.names.items():
        if premises.mentioned(name, step.entry) and not premises.about(name, step.entry):
            return f"it fails for an arbitrary `{use}`, which the page fixes only later"
        is_density = use.op == "apply" and use.data.density_on is not None
        if is_density and premises.speaks_of_independence:
            return f"it fails for an arbitrary `{use}`; write the independence as an equation"
        if name not in premises.declared and not is_density and (use.shape or use.op == "apply"):
            return f"it fails for an arbitrary `{use}`; declare what is known of it"
    return ""


def _mend(attempt: Attempt, result: Result, thorough: bool) -> Inquiry[tuple[str, bool] | None]:
    """A small change with which the kernel proves the step, and whether it is on the left."""
    options, undecided = _mended(attempt, result, thorough), 0
    for size in _MEND_BATCHES[: None if thorough else _MEND_BATCHES_IN_DOUBT]:
        batch = list(islice(options, size))
        results = yield [claim for claim, _, _ in batch]
        for (_, words, is_left), mended in zip(batch, results, strict=True):
            if isinstance(mended, Result) and mended.verdict in ACCEPTED:
                return words, is_left
            undecided += isinstance(mended, Result) and mended.verdict is not Verdict.REFUTED
        if undecided >= _MOST_OPEN:
            break
    return None


def _mended(attempt: Attempt, result: Result, thorough: bool) -> Iterator[tuple[Claim, str, bool]]:
    lhs, rhs = attempt.written
    if attempt.relation != "=":
        flipped = replace(attempt, relation=MIRRORED[attempt.relation])
        yield flipped.claim(), f"write {flipped.relation} for {attempt.relation}", False
        return
    for side, is_left in [(rhs, False), (lhs, True)][: 1 + thorough]:
        count = 0
        for mend in islice(mends_of(side, thorough), _MOST_MENDS):
            with suppress(InputError):
                changed = attempt.with_sides(*((mend.whole, rhs) if is_left else (lhs, mend.whole)))
                if may_meet(changed.sides[not is_left], result.witness, is_left):
                    yield changed.claim(), _in_words(mend), is_left
                    count += 1
            if count == sum(_MEND_BATCHES) // 2:
                break


def _in_words(mend: Mend) -> str:
    if mend.old.op == "neg" and mend.new is mend.old.args[0]:
        return f"write + for - before {mend.new}"
    if mend.new.op == "neg" and mend.old is mend.new.args[0]:
        return f"write - before {mend.old}"
    return f"write {mend.new} for {mend.old}"
