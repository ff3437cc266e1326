"""Whether a step that has a counterexample is refuted."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import uncancelled
from derive.documents.claims.optima import is_optimum
from derive.documents.claims.plans import with_all_that_is_given
from derive.documents.claims.premises import Premise
from derive.documents.claims.rewriting import Rule, count_of, head_of, names_in, parts_with
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Change, Code, Question
from derive.documents.names.densities import is_divergence
from derive.documents.names.ranks import averaged
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, nodes_in
from derive.documents.verdicts.corrections import Mend, mends_of
from derive.documents.verdicts.estimates import Estimate, Estimator, Point, estimate
from derive.documents.verdicts.explanations import (
    SOLVING,
    differ_by_a_number,
    explanations_of,
    is_rounded,
    is_universal,
    never_refuted,
    opaque_in,
    unexplained,
)
from derive.documents.verdicts.guesses import decided, without_needless
from derive.documents.verdicts.obligations import Unmet, with_obligations
from derive.documents.verdicts.outcomes import (
    Inquiry,
    Outcome,
    by_its_core,
    refuted,
    unknown,
)
from derive.documents.verdicts.restrictions import restriction
from derive.errors import InputError
from derive.language.binding import contains
from derive.language.logic import MIRRORED
from derive.language.terms import ZERO
from derive.results import Result, Verdict

_MOST_MENDS, _MOST_BLIND, _MOST_ROUGH, _MOST_UNDECIDED = 400, 14, 4, 2
_MOST_WORK, _MOST_READING = 40_000, 3000  # parts estimated and read, for the mends of one attempt
_OPERATORS = ("over", "integral", "derivative")
_WORK = (*_OPERATORS, "bracket", "call", "apply", "fraction", "root", "transpose")
_SIGNS = {"<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_ROUNDED = "the sides agree only to the digits shown; write ≈"
Candidate = tuple[Mend, bool, Attempt]  # whether it changes the left side, and the step after it


class Repair(NamedTuple):
    attempt: Attempt  # before the change
    words: str
    change: Change
    mended: tuple[Attempt, Result]  # after it, and accepted
    is_left: bool = False
    is_sign: bool = False  # or a factor


def refutation(step: Step, failed: Sequence[Attempt], is_complete: bool) -> Inquiry[Outcome]:
    """`failed` are the attempts that do not hold, the likeliest first."""
    likeliest = with_all_that_is_given(failed[0])
    doubt = next(explanations_of(step, likeliest), "")
    is_false = not likeliest.loose and not opaque_in(likeliest)
    if is_rounded(step, likeliest):
        return unknown("approximation", _ROUNDED, likeliest)
    is_solved_for = step.trees[0].is_name and bool(likeliest.premises)
    is_open = step.is_consequence and not is_solved_for and not likeliest.followed
    if is_open or (step.has_optimum and not likeliest.reading.frame):
        return unknown(*undecided_role(step), likeliest)
    excuse = never_refuted(step, likeliest)
    if excuse and (step.is_lone or never_refuted(step, likeliest, is_sign=True)):
        return unknown("equation", excuse, likeliest)
    hints = step.hints
    is_aside = hints.is_aside or (hints.is_naming and not step.entry.maths.is_display)
    is_aside |= bool(hints.doubt and not step.is_consequence)
    is_setting = hints.is_aside and all(t.is_name or t.kind == "number" for t in step.trees)
    # "The lines cross at y = 2x + 1 = 1 − 2x" only gives a lone equation a name.
    opener = step.names.trees[step.entry][0].uncalled
    is_setting |= hints.is_solved and step.link == 1 == len(step.entry.signs) - 1 and opener.is_name
    is_lone = step.is_lone and not likeliest.followed
    if is_setting or (is_lone and (is_aside or _may_be_to_solve(step, likeliest))):
        return unknown("equation", SOLVING, likeliest, is_false and not is_aside)
    repair = yield from _repair(step, failed)
    if excuse and not (repair and repair.is_sign):
        return unknown("equation", excuse, likeliest)
    if repair is None and (doubt or not is_complete):
        reason = doubt or "it fails as first read, but another reading could not be decided"
        code: Code = "equation" if reason == SOLVING else "undeclared"
        return unknown(code, reason, likeliest, is_false)
    full = with_all_that_is_given(repair.attempt if repair else likeliest)
    full, result = yield from decided(full, is_close=True)
    is_undefined = result.verdict is Verdict.REFUTED and repair and all_names(*step.trees)
    if result.witness is None and not is_undefined:
        reason = result.reason or "it holds only by further equations of the page"
        return unknown("undecided", reason, likeliest, is_false and repair is not None)
    if special := (yield from restriction(step, full)):
        return unknown("restriction", f"it holds if {special}, but not in general", likeliest)
    stated = replace(full, extras=tuple(one for one in full.extras if isinstance(one[0], tuple)))
    outcome = refuted(stated, replace(result, claim=stated.claim))
    if repair is None:
        return outcome
    mended = repair.mended[0]
    if any(said and step.is_unsure_of(said) for said in mended.guesses.values()):
        mended, _ = yield from without_needless(*repair.mended)
    outcome = replace(outcome, suggestion=repair.words, change=repair.change)
    return replace(outcome, blames_left=repair.is_left, mended=mended)


def undecided_role(step: Step) -> tuple[Code, str]:
    if step.has_optimum:
        return "optimum", "derive could not show it from what is optimised"
    if step.is_implied:
        return "consequence", "derive could not show it from the equation before"
    return "equation", SOLVING


def _may_be_to_solve(step: Step, attempt: Attempt) -> bool:
    """Where both sides are multiplied out, as in 2x + 3 = x + 3, nothing is being derived."""
    is_worked = nodes_in(step.trees, *_WORK)
    is_solved_for = step.trees[0].is_name and bool(attempt.premises)
    is_linear = not any(contains(side, "pow", "index") for side in attempt.sides)
    is_solved_for |= bool(attempt.premises) and not is_linear
    lhs, rhs = attempt.sides
    has_no_root = lhs.shape is None and differ_by_a_number((lhs - rhs, ZERO))
    return not (is_worked or is_solved_for or is_universal(step) or has_no_root)


def _repair(step: Step, failed: Sequence[Attempt]) -> Inquiry[Repair | None]:
    """One small change with which the kernel accepts the step."""
    sound = (one for one in failed if not any(_is_far_fetched(step, p) for p in one.premises))
    for place, attempt in enumerate(islice(sound, 3)):
        if step.sign != "=" and attempt.relation != "=":
            if attempt.reading is not failed[0].reading:
                continue
            flipped = replace(attempt, relation=MIRRORED[attempt.relation])
            result = None if estimate(flipped.claim).fails else (yield Question(flipped.claim))
            if result is not None and result.verdict in ACCEPTED:
                at = step.entry.statement.links[step.link].start
                old, new = (Node("sign", a.relation, (), at, at + 1) for a in (attempt, flipped))
                words = f"write {_SIGNS[new.text]} for {_SIGNS[old.text]}"
                return Repair(attempt, words, Change(old, new), (flipped, result))
        elif repair := (yield from _mend(step, attempt, is_likeliest=not place)):
            return repair
    return None


def _is_far_fetched(step: Step, premise: Premise) -> bool:
    """A probability or a mean that some other case gave shows no step to be wrong."""
    said = premise.said
    is_case = said.role == "claim" and said.subject.kind != "sup" and not said.subject.is_name
    is_apart = said.entry.index > step.at or said.subject in step.trees
    return is_case and is_apart and not all_names(said.value)


def _mend(step: Step, attempt: Attempt, is_likeliest: bool) -> Inquiry[Repair | None]:
    undecided = 0
    for mend, is_left, mended in _promising(step, attempt, is_likeliest):
        result = yield Question(mended.claim)
        _, result = yield from by_its_core(mended, result)
        if result.verdict in ACCEPTED and isinstance((yield from with_obligations(mended)), Unmet):
            continue
        # Whatever derive takes for a constant has slope 0, so 0 = 0 shows nothing.
        value = Point(0).of(mended.sides[0]) if all_names(*step.trees) else None
        if result.verdict in ACCEPTED and (value is None or np.any(abs(value) > 1e-7)):
            change = Change(mend.old, mend.new, tuple(attempt.reading.written))
            return Repair(attempt, mend.words, change, (mended, result), is_left, mend.rank <= 1)
        if (undecided := undecided + (result.verdict is not Verdict.REFUTED)) == _MOST_UNDECIDED:
            break
    return None


def _promising(step: Step, attempt: Attempt, is_likeliest: bool) -> Iterator[Candidate]:
    """Estimates pick out the changes to ask about. Where they cannot, the commonest are tried."""
    guide, estimator = estimate(attempt.claim), Estimator(attempt.claim.given)
    has_value = [Point(0).of(side) is not None for side in attempt.sides]
    can_tell = guide.holds is False or (guide.holds is None and is_likeliest and any(has_value))
    most = 0 if guide.fails else _MOST_BLIND if is_likeliest else 2
    most = min(most, _MOST_ROUGH) if guide.holds is False and guide.is_allowed else most
    blind: list[Candidate] = []
    for mend, is_left, mended in _mended(step, attempt, is_thorough=can_tell and is_likeliest):
        with suppress(InputError):
            lhs, rhs = mended.sides
            claim = replace(attempt.claim, lhs=lhs, rhs=rhs) if not mended.leeway else mended.claim
            guess = estimator.of(claim) if can_tell else Estimate(None)
            is_void = guess.holds is None and guide.holds is False  # as √(−x²) is
            is_open = len(blind) < most and not (mend.is_bold or guess.fails or is_void)
            is_worth_asking = (guess.holds or is_open) and not mended.is_hopeless
            if is_worth_asking and not _is_empty(step, attempt, mended, mend.is_bold):
                if guess.holds:
                    yield mend, is_left, mended
                else:
                    blind.append((mend, is_left, mended))
        if estimator.work > _MOST_WORK or not (can_tell or len(blind) < most):
            break
    yield from blind


def _mended(step: Step, attempt: Attempt, is_thorough: bool) -> Iterator[Candidate]:
    reading, strays = attempt.reading, unexplained(attempt)
    lhs, rhs = reading.written
    # A name that occurs just once cancels against nothing, so only that name can be the slip.
    is_sloped = any(contains(side, "derivative", "partial") for side in attempt.sides)
    once = (use for use in strays if not is_sloped and count_of(use, *attempt.sides) == 1)
    wiped = (part for part in parts_with("mul", *attempt.sides) if ZERO in part.args)
    excused = names_in(*wiped) | names_in(*attempt.followed)
    single = [use for use in attempt.loose or once if head_of(use) not in excused]
    single = [u for u in single if not (reading.frame or (u.op == "apply" and u.data.margin))]
    if single[1:] or (single and (single[0].op == "apply" or not is_thorough)):
        return
    # If it only guesses that d is a size, the true one may be 2d or d + 1, but never −d.
    rules = (guess for guess, _ in attempt.extras if isinstance(guess, Rule))
    is_sized = any(rule.old.op == "symbol" for rule in rules)
    budget = _MOST_READING // (1 + 2 * bool(strays) + 3 * (not is_thorough))
    for mend, is_left in _options(step, attempt):
        trees = (mend.whole, rhs) if is_left else (lhs, mend.whole)
        is_renaming = mend.rank == 3 and mend.old.is_name
        if single and not (is_renaming and str(single[0])[0] == spelled(mend.old)[0]):
            continue
        if is_sized and not mend.old.kind == mend.new.kind == "signed":
            continue
        if mend.is_bold and not (is_thorough and _is_fair(step, mend, trees)):
            continue
        other = reading.variant(*trees)
        if (budget := budget - 5 - (other.work - reading.work if other else 0)) < 0:
            return
        with suppress(InputError):
            if other and other.terms[0].shape == reading.terms[0].shape:
                yield mend, is_left, attempt.under(other)


def _options(step: Step, attempt: Attempt) -> Iterator[tuple[Mend, bool]]:
    """Each change, and whether it is on the left. Most are never needed, so none is made early."""
    (lhs, rhs), survey = attempt.reading.written, step.names.survey
    above = [tree for said in step.antecedents for tree in (said.subject, said.value)]
    right = islice(mends_of(rhs, lhs, survey, above), _MOST_MENDS * (not is_optimum(rhs)))
    # To make `… = 0` an identity by a change on its left shows nothing: it may be set to 0.
    is_open = bool(all_names(rhs) or not all_names(lhs) or attempt.followed) and not is_optimum(lhs)
    left: Iterator[Mend] = islice(mends_of(lhs, rhs, survey), _MOST_MENDS * is_open)
    if step.is_opening and lhs.is_name:  # it may be a new name for the right side
        left = (mend for mend in left if lhs in mend.whole.walk())
    return heapq.merge(
        zip(right, repeat(False)),
        zip(left, repeat(True)),
        key=lambda option: option[0].rank + option[1] * (1.5 + 2 * option[0].rank),
    )


def _is_empty(step: Step, attempt: Attempt, mended: Attempt, is_bold: bool) -> bool:
    """Whether the mended step says nothing, so that the step as written may say something else."""
    written = mended.reading.terms
    if all(map(is_divergence, step.trees)) and _is_exchange(*step.trees):
        return False
    if attempt.followed:  # a consequence that is true by itself, or repeats its antecedent
        is_repeated = any(set(fact.args) == set(written) for fact in attempt.followed)
        return is_repeated or uncancelled(*mended.sides) == ([], [])
    is_bare = uncancelled(*written) == ([], []) and not differ_by_a_number(attempt.reading.terms)
    if is_bare and (step.is_lone or (is_bold and opaque_in(attempt))):
        return True
    is_repeated = len(set(mended.reading.trees)) == 1  # nobody writes one row twice
    if is_repeated and (is_bold or opaque_in(attempt)):
        return True
    is_named = step.trees[0].is_name or step.trees[0].is_square or written[0].op == "named"
    if step.is_opening and is_named:
        meanings = (side.args[0] if side.op == "named" else side for side in mended.sides)
        return uncancelled(*meanings) == ([], [])  # the name may have been given a new meaning
    return False


def _is_exchange(one: Node, other: Node) -> bool:
    """Of the two laws of a divergence, which nobody supposes to be symmetric."""
    return one.children[1].children == other.children[1].children[::-1]


def _is_fair(step: Step, mend: Mend, trees: tuple[Node, Node]) -> bool:
    """Whether the change is none that an unsaid substitution, independence or sum could explain."""
    if step.hints.omission:
        return False
    key, heads = step.names.survey.key, step.names.densities.heads
    before, after = (set(map(key, all_names(*pair))) for pair in (step.trees, trees))
    if mend.is_addition or step.is_implied:
        return True
    if mend.old.kind == "product" == mend.new.kind and {*mend.old.children} == {*mend.new.children}:
        return True
    lost = set(mend.old.factors) ^ set(mend.new.factors)
    may_be_one = any(node.kind in _OPERATORS or averaged(node) for node in nodes_in(lost))
    is_density = any(call.head in heads for call in nodes_in(step.trees, "call"))
    is_swap = mend.old.kind in ("call", "list") and mend.new.kind == mend.old.kind and is_density
    if may_be_one or (is_swap and (mend.old.kind == "list" or mend.old.children[0] in heads)):
        return False
    is_renamed = mend.old.is_name and mend.new.is_name and key(mend.old) != key(mend.new)
    if is_renamed and is_density and step.is_lone:  # it may be a change of variable
        return False
    is_member = mend.old.is_name and step.names.survey.is_running(mend.old)
    if is_member and mend.new.is_name and not is_renamed and not all_names(mend.new)[1:]:
        return False  # all members of the family may be equal
    gone = set(all_names(step.trees[0])) - set(all_names(step.trees[1]))
    if any(name.kind == "sub" and name.children[1].text == "0" for name in gone):
        return False  # x_0 may be 1, or π_0 may be π_1, by some words of the page
    own = step.trees[trees[0] == step.trees[0]]
    return before == after or (mend.old.is_name and mend.new in own.walk())
