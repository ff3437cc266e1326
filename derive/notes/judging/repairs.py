"""The search for a small change with which the kernel proves a step."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derive.errors import InputError
from derive.language.logic import MIRRORED
from derive.notes.findings import Question
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.estimates import is_zero, may_meet
from derive.notes.judging.mending import Mend, mends_of
from derive.notes.judging.steps import ACCEPTED, Inquiry
from derive.results import Result, Verdict, Witness

_MOST_MENDS = 120
_MOST_UNDECIDED = 2


class Repair(NamedTuple):
    attempt: Attempt  # after the change
    words: str
    is_left: bool


def repair(attempt: Attempt, witness: Witness | None, tries: int) -> Inquiry[Repair | None]:
    """Beyond a few tries, the rarer slips and the left side are among them."""
    undecided = 0
    for option in islice(_options(attempt, witness, tries), tries):
        [result] = yield [Question(option.attempt.claim)]
        if isinstance(result, Result) and result.verdict in ACCEPTED:
            return option
        undecided += isinstance(result, Result) and result.verdict is not Verdict.REFUTED
        if undecided == _MOST_UNDECIDED:
            break
    return None


def _options(attempt: Attempt, witness: Witness | None, tries: int) -> Iterator[Repair]:
    if attempt.relation != "=":
        flipped = replace(attempt, relation=MIRRORED[attempt.relation])
        yield Repair(flipped, f"write {flipped.relation} for {attempt.relation}", False)
        return
    is_thorough = tries > 4
    for is_left in (False, True)[: 1 + is_thorough]:
        yield from islice(_of_side(attempt, witness, is_left, is_thorough), 12)


def _of_side(
    attempt: Attempt, witness: Witness | None, is_left: bool, is_thorough: bool
) -> Iterator[Repair]:
    (lhs, rhs), witness = attempt.written, None if attempt.leeway else witness
    for mend in islice(mends_of(lhs if is_left else rhs, is_thorough), _MOST_MENDS):
        if is_zero(mend.whole):
            continue  # whatever derive takes for a constant has slope 0, so that shows nothing
        with suppress(InputError):
            changed = attempt.with_sides(*((mend.whole, rhs) if is_left else (lhs, mend.whole)))
            if may_meet(changed.sides[not is_left], witness, is_left) and not changed.is_hopeless:
                yield Repair(changed, _in_words(mend), is_left)


def _in_words(mend: Mend) -> str:
    if mend.old.op == "neg" and mend.new is mend.old.args[0]:
        return f"write + for - before {mend.new}"
    if mend.new.op == "neg" and mend.old is mend.new.args[0]:
        return f"write - before {mend.old}"
    return f"write {mend.new} for {mend.old}"
