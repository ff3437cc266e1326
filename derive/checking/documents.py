"""Documents side by side: threads read the pages, and the workers decide their claims."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from derive.checking.cache import HOUR, LONGEST, Cache, Kept
from derive.checking.sources import Note
from derive.decide import ask
from derive.errors import InputError, InternalError, explain
from derive.language.claims import Claim
from derive.notes.document import Maths
from derive.notes.findings import Finding
from derive.results import Result, Verdict
from derive.workers import Crew, WorkerError, cores

_SETTLED = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.REFUTED)


@dataclass(frozen=True)
class CheckedNote:
    source: Note
    steps: tuple[Finding, ...] = ()  # in source order
    failures: tuple[str, ...] = ()  # derive's own


def check(
    notes: Sequence[Note], timeout: float | None, progress: Callable[[int, int], None]
) -> list[CheckedNote]:
    """`timeout`, if given, replaces the time that each attempt at a step would have."""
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
        from derive.notes.judging import judge_document

        expiries, failures = [time.time() + LONGEST], []

        def decide_all(claims: Sequence[Claim], timeout: float) -> list[Result | InputError]:
            seconds = self._timeout or timeout
            known = {claim: self._recalled(claim, seconds) for claim in claims}
            asked = {
                claim: self._threads.submit(self._decided, claim, seconds)
                for claim, kept in known.items()
                if kept is None
            }
            outcomes = {}
            for claim, kept in known.items():
                try:
                    outcomes[claim], until = kept or asked[claim].result()
                except (InternalError, WorkerError) as error:
                    outcomes[claim], until = Result(claim, Verdict.UNKNOWN, str(error)), 0
                    if isinstance(error, InternalError):
                        failures.append(str(error))
                expiries.append(until)
            return [outcomes[claim] for claim in claims]

        try:
            found = judge_document(note.document.blocks, decide_all)
        except CancelledError:
            raise
        except Exception as error:
            reason = f"no step of this document was checked: derive failed with {explain(error)}"
            place = formulas[0].places[0]
            whole = Finding(place, "unread", -1, "", "", "", reason=reason, fault=place)
            return CheckedNote(note, (whole,), (reason,))
        steps = tuple(sorted(found, key=lambda step: note.document.atlas.order(step.position)))
        self.cache.put(key, Kept(steps, min(expiries)))
        return CheckedNote(note, steps, tuple(failures))

    def _recalled(self, claim: Claim, seconds: float) -> Kept | None:
        if kept := self.cache.get(claim):
            outcome, milliseconds = kept.value
            if milliseconds is None or milliseconds >= int(1000 * seconds):
                return Kept(
                    InputError(outcome) if isinstance(outcome, str) else outcome, kept.until
                )
        return None

    def _decided(self, claim: Claim, seconds: float) -> Kept:
        start = time.monotonic()
        try:
            outcome: Result | InputError = ask(self._crew, claim, seconds)
        except InputError as error:
            outcome = error
        # No search is cut short before a quarter of the time. After that, a retry may do better.
        is_final = time.monotonic() - start < seconds / 4 or (
            isinstance(outcome, Result) and outcome.verdict in _SETTLED
        )
        until = time.time() + (LONGEST if is_final else HOUR)
        stored = outcome if isinstance(outcome, Result) else str(outcome)
        self.cache.put(claim, Kept((stored, None if is_final else int(1000 * seconds)), until))
        return Kept(outcome, until)
