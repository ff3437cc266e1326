"""Documents side by side: threads read the pages, and the workers decide their claims."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from derive.checking.cache import DAY, LONGEST, Cache, Kept
from derive.checking.sources import Note
from derive.decide import TIMEOUT, Manner, ask
from derive.errors import InputError, InternalError, explain
from derive.notes.document import Maths
from derive.notes.findings import Finding, Question
from derive.results import Result, Verdict
from derive.workers import Crew, WorkerError, cores

_SETTLED = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.REFUTED)


@dataclass(frozen=True)
class CheckedNote:
    source: Note
    steps: tuple[Finding, ...] = ()  # in source order
    failures: tuple[
        str, ...
    ] = ()  # derive's own, beside those of the steps whose code is `internal`


def check(
    notes: Sequence[Note], timeout: float | None, progress: Callable[[int, int], None]
) -> list[CheckedNote]:
    """`timeout`, if given, has each attempt at a step judged thoroughly, for so long."""
    run = _Run(timeout)
    # While one page is being read, others keep the workers supplied.
    pages = ThreadPoolExecutor(cores() + 1)
    try:
        futures = [pages.submit(run.check, note) for note in notes]
        for done, _ in enumerate(as_completed(futures), start=1):
            progress(done, len(notes))
        run.cache.sweep()
        return [future.result() for future in futures]
    finally:
        run.stop()
        pages.shutdown(wait=False, cancel_futures=True)


class _Run:
    def __init__(self, timeout: float | None) -> None:
        self.cache, self._timeout = Cache(), timeout
        self._crew, self._threads = Crew(), ThreadPoolExecutor(cores())

    def stop(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._crew.stop()

    def check(self, note: Note) -> CheckedNote:
        formulas = [block for block in note.document.blocks if isinstance(block, Maths)]
        if not formulas:
            return CheckedNote(note)
        key = "page", note.document.atlas.digest(), repr(self._timeout)
        if kept := self.cache.get(key):
            return CheckedNote(note, kept.value)
        from derive.notes.verdicts import judge_document

        expiries, failures = [time.time() + LONGEST], []
        outcomes: dict[Question, Result | InputError] = {}

        def decide_all(questions: Sequence[Question]) -> list[Result | InputError]:
            known = {one: self._recalled(one) for one in questions if one not in outcomes}
            asked = {
                one: self._threads.submit(self._decided, one)
                for one, kept in known.items()
                if kept is None
            }
            for one, kept in known.items():
                try:
                    outcomes[one], until = kept or asked[one].result()
                except (InternalError, WorkerError) as error:
                    outcomes[one], until = Result(one.claim, Verdict.UNKNOWN, str(error)), 0
                    if isinstance(error, InternalError):
                        failures.append(str(error))
                expiries.append(until)
            return [outcomes[one] for one in questions]

        try:
            found = judge_document(note.document.blocks, decide_all)
        except CancelledError:
            raise
        except Exception as error:
            reason = f"no step of this document was checked: derive failed with {explain(error)}"
            place = formulas[0].places[0]
            whole = Finding(place, "unread", -1, code="internal", reason=reason, fault=place)
            return CheckedNote(note, (whole,))
        steps = tuple(sorted(found, key=lambda step: note.document.atlas.order(step.position)))
        self.cache.put(key, Kept(steps, min(expiries)))
        return CheckedNote(note, steps, tuple(failures))

    def _manner(self, question: Question) -> Manner:
        return "judge" if self._timeout else "look" if question.is_close else "glance"

    def _key(self, question: Question) -> object:
        return question.claim, self._manner(question), repr(self._timeout)

    def _recalled(self, question: Question) -> Kept | None:
        kept = self.cache.get(self._key(question))
        if kept and isinstance(kept.value, str):
            return Kept(InputError(kept.value), kept.until)
        return kept

    def _decided(self, question: Question) -> Kept:
        seconds, manner = self._timeout or TIMEOUT, self._manner(question)
        try:
            outcome: Result | InputError = ask(self._crew, question.claim, seconds, manner=manner)
        except InputError as error:
            outcome = error
        # A search that ran out of time may do better on another day.
        is_final = isinstance(outcome, InputError) or outcome.verdict in _SETTLED
        until = time.time() + (LONGEST if is_final else DAY)
        stored = outcome if isinstance(outcome, Result) else str(outcome)
        self.cache.put(self._key(question), Kept(stored, until))
        return Kept(outcome, until)
