"""The inquiry into a step, and what comes of it.

An inquiry is a generator that yields each question and is sent its answer, so that a whole page's
inquiries can be decided together.
"""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import layers
from derive.documents.findings import ACCEPTED, Change, Code, Question
from derive.documents.syntax.nodes import UnreadError
from derive.documents.verdicts.estimates import estimate
from derive.errors import InputError
from derive.results import Result, Verdict

Answer = TypeVar("Answer")
Inquiry: TypeAlias = Generator[Question, Result, Answer]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    attempt: Attempt | None = None
    result: Result | None = None
    code: Code = ""
    reason: str = ""
    suggestion: str = ""
    blames_left: bool = False
    is_false: bool = False  # as an identity, though it may have been meant otherwise
    change: Change | None = None
    mended: Attempt | None = None  # the step after that change, with what its proof needs
    fault: UnreadError | None = None  # where reading stopped
    bridge: "Outcome | None" = None  # of the step over its left row, if the step before fails too


def unknown(
    code: Code, why: str, attempt: Attempt | None = None, is_false: bool = False
) -> Outcome:
    return Outcome(Verdict.UNKNOWN, attempt, None, code, why, is_false=is_false)


def refuted(attempt: Attempt, result: Result) -> Outcome:
    return Outcome(Verdict.REFUTED, attempt, result, "false-step")


def by_its_core(attempt: Attempt, result: Result) -> Inquiry[tuple[Attempt, Result]]:
    """If undecided, it is tried without the sums, means and functions that its sides share."""
    if result.verdict not in (Verdict.TESTED, Verdict.UNKNOWN):
        return attempt, result
    claim = attempt.claim
    count = sum(1 for _ in layers(claim.lhs, claim.relation, claim.rhs, [*claim.given]))
    for depth in range(count, 0, -1):
        with suppress(InputError):
            guide = estimate((core := replace(attempt, depth=depth)).claim)
            if guide.holds is not False:
                second = yield Question(core.claim, bool(guide.holds) and claim.relation == "=")
                return (core, second) if second.verdict in ACCEPTED else (attempt, result)
    return attempt, result
