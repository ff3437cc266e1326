"""What the tools answer. The descriptions reach the agent, in each tool's schema."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from derive.checking import messages, printing
from derive.checking.documents import CheckedNote
from derive.checking.outcome import Outcome
from derive.documents.findings import Finding, claiming
from derive.report.notes import PASSING
from derive.results import Verdict, weakest

_TIMED_OUT = re.compile("the time ran out|no answer within")


class _Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Step(_Answer):
    """A relation between two sides. It has the keys of a step in `derive check --json`."""

    model_config = ConfigDict(extra="allow")

    verdict: Verdict | Literal["definition", "assumption", "unread"]
    code: str
    lhs: str
    relation: str
    rhs: str
    message: str
    """The counterexample, the conditions or the reason; how it was read; and a suggested mend."""


class Judgement(_Answer):
    verdict: Verdict
    """That of the weakest step. At best `unknown` if nothing is claimed, or something is unread."""
    proved: bool
    timed_out: bool
    """A step's reason says that its time ran out. A longer timeout may decide it."""
    counts: dict[str, int]
    steps: list[Step]
    errors: list[str]
    skipped: list[str]
    """What was not read."""


class Code(_Answer):
    source: str
    """A standalone Python module."""
    function: str
    arguments: list[str]
    verdict: str
    """On the equation itself: a verdict, `unread`, or `definition` if it claims nothing."""
    standing: str
    readings: list[str]
    """What derive took the notation to mean, where it had to choose."""
    shortfalls: list[str]
    """Where the code is less accurate than derive promises."""
    errors: list[str]


def judgement(note: CheckedNote, has_every_step: bool, faults: Sequence[str] = ()) -> Judgement:
    errors = [*map(printing.line, Outcome([note]).all_errors()), *faults]
    claims = claiming(note.steps)
    verdicts = [s.verdict if isinstance(s.verdict, Verdict) else Verdict.UNKNOWN for s in claims]
    verdict = weakest(verdicts + [Verdict.UNKNOWN] * bool(errors))
    skipped = dict.fromkeys(note.source.document.skipped)
    return Judgement(
        verdict=verdict,
        proved=bool(verdict),
        timed_out=any(_has_timed_out(step) for step in claims),
        counts=Counter(str(step.verdict) for step in note.steps),
        steps=[_step(note, s) for s in note.steps if has_every_step or s.verdict not in PASSING],
        errors=errors,
        skipped=[f"{messages.where(place)}: {words}" for place, words in skipped],
    )


def _has_timed_out(step: Finding) -> bool:
    reasons: Sequence[str] = step.reason, step.result.reason if step.result is not None else ""
    return any(map(_TIMED_OUT.search, reasons))


def _step(note: CheckedNote, step: Finding) -> Step:
    return Step(**messages.fields(note, step), message="\n".join(messages.sentences([step])))
