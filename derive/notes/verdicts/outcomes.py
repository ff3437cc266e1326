"""The inquiry into a step, and what comes of it.

An inquiry is a generator that yields questions and is sent their answers, so that a whole page's
inquiries can be decided together.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from derive.errors import InputError
from derive.notes.claims.attempts import Attempt
from derive.notes.findings import Code, Question
from derive.results import Result, Verdict

Answer = TypeVar("Answer")
Inquiry: TypeAlias = Generator[list[Question], list[Result | InputError], Answer]

ACCEPTED = (Verdict.PROVED, Verdict.CONDITIONAL)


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


def unknown(
    code: Code, reason: str, attempt: Attempt | None = None, is_false: bool = False
) -> Outcome:
    return Outcome(Verdict.UNKNOWN, attempt, None, code, reason, is_false=is_false)


def asked(attempt: Attempt, is_close: bool = False) -> Inquiry[Result]:
    """A claim that cannot be judged is `unknown`."""
    [answer] = yield [Question(attempt.claim, is_close)]
    return (
        answer
        if isinstance(answer, Result)
        else Result(attempt.claim, Verdict.UNKNOWN, str(answer))
    )
