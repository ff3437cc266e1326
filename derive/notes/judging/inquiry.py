"""One step: is it accepted under some reading, and if not, is a counterexample a refutation?"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from derive.errors import InputError
from derive.language.claims import Claim
from derive.notes.findings import Question
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.doubts import doubt_about, is_rounded, unexplained
from derive.notes.judging.exchanges import with_absolute_convergence
from derive.notes.judging.plans import attempts_at, with_definitions
from derive.notes.judging.premises import Premise, Premises
from derive.notes.judging.repairs import repair
from derive.notes.judging.signs import decided
from derive.notes.judging.steps import ACCEPTED, Inquiry, Outcome, Step
from derive.results import Result, Verdict

_MOST_OPEN = 2  # attempts that end without an answer; they are the dear ones
_MOST_REFUTED, _MOST_LONG_SHOTS = 8, 2
_MENDED_ATTEMPTS = 3
_THOROUGH_TRIES, _TRIES_IN_DOUBT = 24, 2


@dataclass
class _Record:
    """The attempts that were not accepted. One that is hopeless was not even asked about."""

    results: dict[Attempt, Result | None] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    is_complete: bool = True

    def having(self, *verdicts: Verdict) -> list[tuple[Attempt, Result]]:
        return [(a, r) for a, r in self.results.items() if r is not None and r.verdict in verdicts]

    @property
    def open(self) -> list[tuple[Attempt, Result]]:
        return self.having(Verdict.TESTED, Verdict.UNKNOWN)


def inquire(step: Step, premises: Premises) -> Inquiry[Outcome]:
    record, cited = _Record(), step.entry.statement.links[step.link].cited
    for attempt in _in_order(step, premises, record):
        if len(record.open) == _MOST_OPEN or len(record.having(Verdict.REFUTED)) == _MOST_REFUTED:
            record.is_complete = False
            break
        result = None
        if not attempt.is_hopeless:
            attempt, result = yield from decided(attempt)
        if isinstance(result, InputError):
            record.errors.append(str(result))
        elif result is not None and result.verdict in ACCEPTED:
            for zero in filter(attempt.is_wiped_by, _uncited(attempt, cited)):
                return Outcome(Verdict.UNKNOWN, attempt, reason=f"it holds only if {zero.text}")
            return (yield from _strongest(attempt, result, step, premises))
        elif not attempt.reading.is_weaker:
            record.results[attempt] = result
    outcome = yield from _unaccepted(step, record, premises)
    if outcome.verdict is Verdict.REFUTED and (excuse := (yield from _excuse(step, premises))):
        return Outcome(Verdict.UNKNOWN, outcome.attempt, reason=excuse)
    return outcome


def _excuse(step: Step, premises: Premises) -> Inquiry[str]:
    for bare in step.excuses:
        attempt = with_definitions(bare, premises, step.entry)
        try:
            _, result = yield from decided(attempt)
        except InputError:
            continue
        if isinstance(result, Result) and result.verdict in (*ACCEPTED, Verdict.TESTED):
            words = attempt.leeway.premise if attempt.leeway else attempt.reading.conventions[-1]
            return f"it holds only if {words}; say so"
    return ""


def bridge(first: Outcome, second: Outcome) -> Inquiry[Outcome]:
    """Whether two refuted steps are still false when the row between them is left out."""
    one, other = first.attempt, second.attempt
    if one is None or other is None or one.reading is not other.reading:
        return Outcome(Verdict.UNKNOWN)
    relation = one.relation if other.relation == "=" else other.relation
    rewrites, used = (*one.rewrites, *other.rewrites), (*one.premises, *other.premises)
    leeway = one.leeway or other.leeway
    merged = replace(one, relation=relation, rewrites=rewrites, premises=used, leeway=leeway)
    [result] = yield [Question(merged.with_sides(one.written[0], other.written[1]).claim, True)]
    return Outcome(result.verdict if isinstance(result, Result) else Verdict.UNKNOWN)


def _in_order(step: Step, premises: Premises, record: _Record) -> Iterator[Attempt]:
    """The readings take turns. One with an arbitrary function on one side only is a long shot."""
    cited = step.entry.statement.links[step.link].cited
    seen: set[Claim] = set()
    long_shots = []
    rounds = zip_longest(
        *(attempts_at(bare, premises, step.entry, cited) for bare in step.readings)
    )
    for attempt in filter(None, chain.from_iterable(rounds)):
        try:
            claim = attempt.claim
        except InputError as error:
            record.errors.append(str(error))
            continue
        if claim not in seen and not _is_circular(attempt, cited):
            seen.add(claim)
            if not attempt.is_hopeless and any(
                use.op == "apply" for use in attempt.lopsided.values()
            ):
                long_shots.append(attempt)
            else:
                yield attempt
    if len(long_shots) > _MOST_LONG_SHOTS:
        record.is_complete = False
    yield from long_shots[:_MOST_LONG_SHOTS]


def _strongest(
    attempt: Attempt, result: Result, step: Step, premises: Premises
) -> Inquiry[Outcome]:
    """The definitions of its names may meet its conditions."""
    fuller = with_definitions(attempt, premises, step.entry) if result.conditions else attempt
    if fuller is not attempt:
        [second] = yield [Question(fuller.claim)]
        if isinstance(second, Result) and second.verdict is Verdict.PROVED:
            attempt, result = fuller, second
    return Outcome(result.verdict, attempt, result)


def _is_circular(attempt: Attempt, cited: tuple[str, ...]) -> bool:
    """Whether an unproved premise, which the step does not cite, just says what the step says."""
    return any(
        {premise.lhs, premise.rhs} == set(attempt.written) and not premise.is_definition
        for premise in _uncited(attempt, cited)
    )


def _uncited(attempt: Attempt, cited: tuple[str, ...]) -> list[Premise]:
    return [one for one in attempt.premises if set(cited).isdisjoint(one.entry.statement.labels)]


def _unaccepted(step: Step, record: _Record, premises: Premises) -> Inquiry[Outcome]:
    if not record.results:
        return Outcome(Verdict.UNKNOWN, reason=next(iter(record.errors), "it only repeats a claim"))
    for attempt, _ in record.having(Verdict.TESTED)[:1]:
        if (regular := with_absolute_convergence(attempt)) is not None:
            [second] = yield [Question(regular.claim, is_close=True)]
            if isinstance(second, Result) and second.verdict in ACCEPTED:
                return Outcome(second.verdict, regular, second)
    for attempt, tested in record.having(Verdict.TESTED):
        if not attempt.equations:  # these may leave the probes only points at which all agree
            return Outcome(Verdict.TESTED, attempt, tested, tested.reason)
    ranked = sorted(record.results, key=lambda one: len(unexplained(one, premises)))
    likeliest = ranked[0]
    for attempt, refuted in record.having(Verdict.REFUTED):
        if refuted.witness and is_rounded(step, attempt, refuted.witness):
            reason = "the sides agree only to the digits shown; write ≈"
            return Outcome(Verdict.UNKNOWN, attempt, reason=reason)
    doubt = doubt_about(step, likeliest, premises)
    if not doubt and (outcome := (yield from _looked_at(step, likeliest, record, premises))):
        return outcome
    if mended := (yield from _mended(step, ranked, record, premises, doubt)):
        return mended
    result = record.results[likeliest]
    if result is not None and result.verdict is Verdict.UNKNOWN:
        return Outcome(result.verdict, likeliest, result, result.reason)
    if doubt or result is None:
        return Outcome(Verdict.UNKNOWN, likeliest, reason=doubt or "it could not be decided")
    if record.open or not record.is_complete:
        reason = "it fails as first read, but another reading could not be decided"
        return Outcome(Verdict.UNKNOWN, likeliest, reason=reason)
    if result.witness is None and likeliest.premises:
        reason = f"with the page's other equations, {result.reason}"
        return Outcome(Verdict.UNKNOWN, likeliest, reason=reason)
    return Outcome(Verdict.REFUTED, likeliest, result, result.reason)


def _looked_at(
    step: Step, likeliest: Attempt, record: _Record, premises: Premises
) -> Inquiry[Outcome | None]:
    """A closer look at what a refutation would rest on, until something stays open."""
    for attempt in dict.fromkeys([likeliest, *(attempt for attempt, _ in record.open)]):
        signed, result = yield from decided(attempt, is_close=True)
        if isinstance(result, InputError):
            break
        if result.verdict in ACCEPTED:
            return (yield from _strongest(signed, result, step, premises))
        if result.verdict is Verdict.TESTED and not attempt.equations:
            return Outcome(result.verdict, signed, result, result.reason)
        record.results[attempt] = result
        if result.verdict is not Verdict.REFUTED:
            break
    return None


def _mended(
    step: Step, ranked: list[Attempt], record: _Record, premises: Premises, doubt: str
) -> Inquiry[Outcome | None]:
    """A refutation, if one small change makes the step right and it fails as it stands."""
    if step.is_certainly_supposed or step.waiver:
        return None
    hopeful = [attempt for attempt in ranked if not attempt.is_hopeless or not doubt]
    for place, attempt in enumerate(hopeful[:_MENDED_ATTEMPTS]):
        result = record.results[attempt]
        is_whole = not place and not unexplained(attempt, premises)
        tries = _THOROUGH_TRIES if is_whole and (step.link > 0 or not doubt) else _TRIES_IN_DOUBT
        if found := (yield from repair(attempt, None if result is None else result.witness, tries)):
            signed, closer = yield from decided(attempt, is_close=True)
            if isinstance(closer, Result) and closer.verdict is Verdict.REFUTED:
                return Outcome(Verdict.REFUTED, signed, closer, "", found.words, found.is_left)
    return None
