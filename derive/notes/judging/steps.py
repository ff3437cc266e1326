"""A step, the inquiry into it, and what comes of that.

An inquiry is a generator that yields questions and is sent their answers, so that a whole page's
inquiries can be decided together.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from derive.errors import InputError
from derive.notes.findings import Question
from derive.notes.judging.attempts import Attempt
from derive.notes.meaning import Entry
from derive.results import Result, Verdict

Answer = TypeVar("Answer")
Inquiry: TypeAlias = Generator[list[Question], list[Result | InputError], Answer]

ACCEPTED = (Verdict.PROVED, Verdict.CONDITIONAL)


@dataclass(frozen=True)
class Step:
    entry: Entry
    link: int
    readings: list[Attempt]  # bare
    may_be_supposed: bool  # an equation to solve, a case or a constraint
    is_certainly_supposed: bool
    excuses: list[Attempt]  # too far-fetched to accept it by, but it is not refuted if one holds
    hedge: str  # why a counterexample alone does not refute it
    waiver: str  # why nothing does


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    attempt: Attempt | None = None
    result: Result | None = None
    reason: str = ""
    suggestion: str = ""
    blames_left: bool = False
