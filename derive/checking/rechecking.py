"""Documents that are checked again and again while they are written."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace

from derive.checking.cache import Kept
from derive.checking.documents import Answers, CheckedNote, Run, judged
from derive.checking.sources import Note
from derive.documents.findings import Finding

_POLL = 0.01  # seconds between looks at whether the work is still wanted
_GRACE = 2  # seconds in which a stale claim may still be decided, as a new worker takes as long


class Superseded(BaseException):
    """The text has changed again. The reader would report an `Exception` as its own failure."""


class Rechecker:
    """Gives what `documents.check` would, from the sections that it has seen. For one thread."""

    def __init__(self) -> None:
        from derive.documents.verdicts.revisions import Memory

        self._memory = Memory()

    def check(
        self,
        note: Note,
        is_stale: threading.Event | None = None,
        meanwhile: Callable[[CheckedNote], None] | None = None,
        earlier: CheckedNote | None = None,
    ) -> CheckedNote:
        """Raises `Superseded` soon after `is_stale` is set.

        While work remains, `meanwhile` is given the steps that are done, the edited ones first, and
        for the others what they had in `earlier`.
        """
        from derive.documents.verdicts.revisions import Revision

        def pause() -> None:
            if is_stale and is_stale.is_set():
                raise Superseded

        def awaited(future: Future[Kept]) -> Kept:
            while not wait([future], _POLL).done:
                pause()
            return future.result()

        def judge() -> list[Finding]:
            blocks, before = note.document.blocks, earlier.steps if earlier else ()
            revision = Revision(blocks, self._memory, answers.to, pause, lambda: answers.until > 0)

            def show(fresh: list[Finding]) -> None:
                chains = {step.chain for step in fresh}
                blanks = [blank for blank in revision.awaited() if blank.chain not in chains]
                found = revision.findings() + fresh + _as_before(blanks, before)
                if meanwhile:
                    meanwhile(judged(note, answers, found.copy))

            known = set(map(_sides, before))
            is_edit = meanwhile and known and revision.pending
            if is_edit and (fresh := revision.preview(lambda blank: _sides(blank) not in known)):
                show(fresh)
            while revision.pending:
                revision.advance()
                answers.until = math.inf  # a failure spoils only the sections that met it
                if meanwhile and revision.pending:
                    show([])
            return revision.findings()

        run = Run()
        answers = Answers(run, awaited)
        try:
            checked = judged(note, answers, judge)
        except Superseded:
            run.stop(_GRACE)
            raise
        run.stop()
        run.cache.sweep()
        return checked


def _sides(step: Finding) -> tuple[str, str, str]:
    return step.lhs, step.relation, step.rhs


def _as_before(blanks: list[Finding], before: Sequence[Finding]) -> list[Finding]:
    """So that messages do not flicker. A step is known by its sides, and by its turn among such."""
    known: dict[tuple[str, str, str], list[Finding]] = {}
    for step in before:
        known.setdefault(_sides(step), []).append(step)
    found: list[Finding] = []
    for blank in reversed(blanks):
        if steps := known.get(_sides(blank)):
            step, place = steps.pop(), blank.position
            signs = (one.position for one in reversed(blanks) if one.chain == blank.chain)
            above = next((one for one in signs if one < place), place) if step.suspect else None
            suspect = place if step.suspect == step.position else above
            moved = replace(step, position=place, chain=blank.chain, fault=None)
            found.append(replace(moved, suspect=suspect))
    return found
