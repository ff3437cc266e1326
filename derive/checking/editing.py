"""Documents that are checked again and again while they are written."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace

from derive.checking.cache import Kept
from derive.checking.documents import Answers, CheckedNote, Run, judged
from derive.checking.sources import Note
from derive.notes.findings import Finding

_POLL = 0.01  # seconds between looks at whether the work is still wanted
_GRACE = 2  # seconds in which a stale claim may still be decided, as a new worker takes as long


class Superseded(BaseException):
    """The text has changed again. The reader would report an `Exception` as its own failure."""


class Rechecker:
    """Gives what `documents.check` would, from the sections that it has seen. For one thread."""

    def __init__(self) -> None:
        from derive.notes.verdicts.revisions import Memory

        self._memory = Memory()

    def check(
        self,
        note: Note,
        is_stale: threading.Event | None = None,
        meanwhile: Callable[[CheckedNote], None] | None = None,
        earlier: CheckedNote | None = None,
    ) -> CheckedNote:
        """Raises `Superseded` soon after `is_stale` is set.

        While sections remain, `meanwhile` is given those that are done, and for the steps of the
        others what they had in `earlier`.
        """
        from derive.notes.verdicts.revisions import Revision

        def pause() -> None:
            if is_stale and is_stale.is_set():
                raise Superseded

        def awaited(future: Future[Kept]) -> Kept:
            while not wait([future], _POLL).done:
                pause()
            return future.result()

        def judge() -> list[Finding]:
            blocks = note.document.blocks
            revision = Revision(blocks, self._memory, answers.to, pause, lambda: answers.until > 0)
            while revision.pending:
                answers.until = math.inf  # a failure spoils only the sections that met it
                revision.advance()
                if meanwhile and revision.pending:
                    found = revision.findings() + _as_before(revision.awaited(), earlier)
                    meanwhile(judged(note, answers, found.copy))
            return revision.findings()

        run = Run(None)
        answers = Answers(run, awaited)
        try:
            checked = judged(note, answers, judge)
        except Superseded:
            run.stop(_GRACE)
            raise
        run.stop()
        run.cache.sweep()
        return checked


def _as_before(blanks: list[Finding], earlier: CheckedNote | None) -> list[Finding]:
    """So that messages do not flicker. A step is known by its sides, and by its turn among such."""
    known: dict[tuple[str, str, str], list[Finding]] = {}
    for step in earlier.steps if earlier else ():
        known.setdefault((step.lhs, step.relation, step.rhs), []).append(step)
    found: list[Finding] = []
    for blank in reversed(blanks):
        if steps := known.get((blank.lhs, blank.relation, blank.rhs)):
            step, place = steps.pop(), blank.position
            found.append(replace(step, position=place, chain=blank.chain, suspect=None, fault=None))
    return found
