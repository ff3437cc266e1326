"""One step: is it accepted under some reading, and if not, what is to be said of it?"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, zip_longest

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.plans import attempts_at, with_definitions
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Question
from derive.documents.names.choices import WEAKENINGS
from derive.documents.prose.caveats import UNREAD
from derive.documents.syntax.spelling import written
from derive.documents.verdicts.approximations import approximation
from derive.documents.verdicts.estimates import estimate
from derive.documents.verdicts.explanations import explanations_of, opaque_in, unexplained
from derive.documents.verdicts.guesses import (
    commuting,
    decided,
    key_of,
    without_guesses,
    without_needless,
)
from derive.documents.verdicts.obligations import Unmet, with_converse, with_obligations
from derive.documents.verdicts.optima import slip_in_optimum
from derive.documents.verdicts.outcomes import (
    Inquiry,
    Outcome,
    by_its_core,
    refuted,
    unknown,
)
from derive.documents.verdicts.refuting import refutation, undecided_role
from derive.documents.verdicts.regularity import regularity_of
from derive.documents.verdicts.wording import shape_in_words
from derive.errors import InputError, ShapeError
from derive.language.binding import contains
from derive.language.claims import Claim
from derive.results import Result, Verdict

_MOST_OPEN, _MOST_ASKED = 4, 10  # attempts that end without an answer are the dear ones
_NO_VARIABLE = "it does not say what varies; open the chain with a function such as p(θ | x)"


def inquire(step: Step, may_refute: bool = True) -> Inquiry[Outcome]:
    if step.sign == "approx":
        return (yield from approximation(step))
    failed, undecided, errors = list[Attempt](), list[tuple[Attempt, Result]](), list[str]()
    count, is_complete, first = 0, True, None
    for attempt in _in_order(step, errors):
        first, guide = first or attempt, estimate(attempt.claim)
        if guide.fails or (attempt.is_hopeless and not guide.holds):
            failed.append(attempt)
            continue
        if len(undecided) >= _MOST_OPEN - 2 * (not guide.holds) or count >= _MOST_ASKED:
            is_complete = False
            continue
        plain = without_guesses(attempt) if guide.holds and not count else None
        if plain and (result := (yield Question(plain.claim))).verdict in ACCEPTED:
            return (yield from _accepted(step, plain, result))
        count += 1
        may_guess = bool(attempt.followed) or not step.is_consequence
        guessed, result = yield from decided(attempt, may_guess=may_guess)
        guessed, result = yield from by_its_core(guessed, result)
        if result.verdict in ACCEPTED:
            return (yield from _accepted(step, guessed, result))
        if result.verdict is Verdict.REFUTED:
            failed.append(attempt)
        else:
            undecided.append((guessed, result))
    if first is None:
        return unknown("undeclared", next(iter(errors), _NO_VARIABLE))
    if may_refute and step.has_optimum:
        slip = yield from slip_in_optimum(step, partial(inquire, may_refute=False))
        if slip is not None:
            return slip
    is_pertinent = partial(_bears_on, step)
    failed = list(filter(is_pertinent, failed))
    undecided = [pair for pair in undecided if is_pertinent(pair[0]) or _seems_to_hold(*pair)]
    # A reading that only forgets what the first one knows shows nothing by failing.
    forgetting = set(WEAKENINGS) - first.reading.passage.taken.keys()
    for attempt, result in undecided:
        is_telling = not failed or forgetting.isdisjoint(attempt.reading.passage.taken)
        if _seems_to_hold(attempt, result) and (is_telling or regularity_of(attempt)):
            outcome = yield from _looked_at(step, attempt, result)
            if is_telling or outcome.verdict in ACCEPTED:
                return outcome
    fair = [a for a in failed if not a.is_excuse and forgetting.isdisjoint(a.reading.passage.taken)]
    undecided = [pair for pair in undecided if forgetting.isdisjoint(pair[0].reading.passage.taken)]
    fair.sort(key=lambda one: (one.reading is not first.reading, len(unexplained(one))))
    is_open = any(attempt.reading is first.reading and not attempt.uses for attempt, _ in undecided)
    if undecided and (not fair or is_open):
        attempt, result = undecided[0]
        is_bleak = unexplained(attempt) or (attempt.lopsided and opaque_in(attempt))
        doubt = next(explanations_of(step, attempt), "") if is_bleak else ""
        if doubt or not may_refute:
            return unknown("undeclared", doubt, attempt)
        attempt, result = yield from decided(attempt, is_close=True)
        if result.verdict in ACCEPTED:
            return (yield from _accepted(step, attempt, result))
        if result.verdict is not Verdict.REFUTED:
            is_tested = result.verdict is Verdict.TESTED and not attempt.reading.frame
            verdict = Verdict.TESTED if is_tested else Verdict.UNKNOWN
            result = replace(result, verdict=verdict)
            return Outcome(verdict, attempt, result, "undecided", result.reason)
        fair, undecided = [attempt, *fair], undecided[1:]
    if not fair and (step.has_optimum or step.is_consequence):
        return unknown(*undecided_role(step), first)
    if not may_refute or not fair:
        is_false = bool(fair) and not any(explanations_of(step, fair[0]))
        return unknown("undecided", "it could not be decided", first, is_false)
    return (yield from refutation(step, fair, is_complete and not undecided))


def _bears_on(step: Step, attempt: Attempt) -> bool:
    """Whether the step is false if this claim is."""
    frame = attempt.reading.frame
    is_whole = frame is None or (frame.is_exact and not attempt.reading.unread_domain())
    return is_whole and bool(attempt.followed) == step.is_implied


def _seems_to_hold(attempt: Attempt, result: Result) -> bool:
    is_equation = attempt.relation == "=" and not attempt.followed
    return result.verdict is Verdict.TESTED or bool(is_equation and estimate(attempt.claim).holds)


def _in_order(step: Step, errors: list[str]) -> Iterator[Attempt]:
    """The usual reading has its first few attempts, and then all readings take turns."""
    seen: set[Claim] = set()
    plans = (attempts_at(step, bare) for bare in step.attempts())
    usual = next(plans, iter(()))

    def taking_turns() -> Iterator[Attempt | None]:
        yield from chain.from_iterable(zip_longest(usual, *plans))

    for attempt in filter(None, chain((next(usual, None) for _ in range(2)), taking_turns())):
        try:
            if attempt.claim not in seen:
                seen.add(attempt.claim)
                yield attempt
        except InputError as error:
            errors.append(_misfit(attempt) if isinstance(error, ShapeError) else str(error))


def _misfit(attempt: Attempt) -> str:
    left, right = map(shape_in_words, attempt.sides)
    kinds = "differ in size" if left == right else f"are read as {left} and {right}"
    return f"its sides {kinds}; declare the sizes of its vectors and matrices"


def _accepted(step: Step, attempt: Attempt, result: Result) -> Inquiry[Outcome]:
    for premise in filter(attempt.is_wiped_by, attempt.premises):
        if set(step.cited).isdisjoint(premise.said.entry.statement.labels):
            return _only_if(premise.said.words, attempt)
    for mention in (one for one in step.mentions if not one.custom.is_lenient):
        reason = "it holds only if its notation has the usual meaning"
        return unknown("restriction", f'{reason}; the page says "{mention.words}"', attempt)
    names = attempt.reading.view.names
    if step.hints.omission == UNREAD and (pairs := commuting(attempt, among=names.spoken_of)):
        return _only_if(pairs[0], attempt)
    if attempt.is_excuse:
        leeway = attempt.leeway.words if attempt.leeway else ""
        words = next(iter(attempt.reading.choices.departures), leeway)
        return _only_if(f"{words}; say so", attempt)
    attempt, result = yield from _without_conditions(attempt, result)
    attempt, result = yield from without_needless(attempt, result)
    for bound in (one for one in result.conditions if one.op == "relation" and one.data != "!="):
        keys = [key_of(attempt, symbol) for symbol in bound.free]
        if keys and all(key and names.context.at("general", key, step.at) for key in keys):
            return _only_if(written(bound), attempt)
    whole = yield from with_obligations(attempt)
    if step.hints.follows == "<=>" and not isinstance(whole, Unmet):
        whole = yield from with_converse(whole)
    if isinstance(whole, Unmet):
        if whole.result is None:
            return unknown(undecided_role(step)[0], whole.reason, attempt)
        return replace(refuted(attempt, whole.result), suggestion=whole.reason)
    return Outcome(result.verdict, whole, result)


def _only_if(words: str, attempt: Attempt) -> Outcome:
    return unknown("restriction", f"it is proved only if {words}", attempt)


def _without_conditions(attempt: Attempt, result: Result) -> Inquiry[tuple[Attempt, Result]]:
    """The definitions of its names may settle their signs, as τ = 1/σ² does that of τ."""
    conditions = result.conditions
    if conditions and all(c.op == "relation" and not contains(c, "det") for c in conditions):
        with suppress(InputError):
            fuller = with_definitions(attempt)
            if any(fuller.rewritten(one) is not one for one in conditions):
                second = yield Question(fuller.claim)
                return (fuller, second) if second.verdict is Verdict.PROVED else (attempt, result)
    return attempt, result


def _looked_at(step: Step, attempt: Attempt, result: Result) -> Inquiry[Outcome]:
    """It seems to hold, and may be proved if the author's usual liberties are allowed."""
    regular = reduce(lambda done, fact: done.guessing(fact, ""), regularity_of(attempt), attempt)
    if (second := (yield Question(regular.claim, is_close=True))).verdict in ACCEPTED:
        return (yield from _accepted(step, regular, second))
    is_free = all(use not in ("assumed", "followed") for _, use in attempt.uses)
    is_plain = is_free and not attempt.is_excuse and not attempt.reading.frame
    if result.verdict is Verdict.TESTED and is_plain:
        return Outcome(Verdict.TESTED, attempt, result, "undecided", result.reason)
    return unknown("undecided", result.reason or "no proof was found", attempt)
