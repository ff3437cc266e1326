"""Documents side by side: threads read the pages, and the workers decide their claims."""

import gc
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from derive.checking.cache import DAY, LONGEST, Cache, Kept
from derive.checking.sources import Note
from derive.documents.document import Maths
from derive.documents.findings import Finding, Question
from derive.engine.dispatch import TIMEOUT, Manner, ask
from derive.engine.workers import Crew, WorkerError, cores
from derive.errors import InputError, InternalError, explain
from derive.results import Result, Verdict

_SETTLED = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.REFUTED)
# At Python's own thresholds, a fifth of the reader's time goes on looking for garbage.
_COLLECTIONS = (100_000, 20, 50)


@dataclass(frozen=True)
class CheckedNote:
    source: Note
    steps: tuple[Finding, ...] = ()  # in source order
    failures: tuple[str, ...] = ()  # derive's own, beside steps whose code is `internal`


def check(
    notes: Sequence[Note], timeout: float | None, progress: Callable[[int, int], None]
) -> list[CheckedNote]:
    """`timeout`, if given, has each attempt at a step judged thoroughly, for so long."""
    run, thresholds = Run(timeout), gc.get_threshold()
    gc.set_threshold(*_COLLECTIONS)
    # While one page is being read, others keep the workers supplied.
    pages = ThreadPoolExecutor(cores() + 1)
    try:
        futures = [pages.submit(run.check, note) for note in notes]
        for done, _ in enumerate(as_completed(futures), start=1):
            progress(done, len(notes))
        run.cache.sweep()
        return [future.result() for future in futures]
    finally:
        gc.set_threshold(*thresholds)
        run.stop()
        pages.shutdown(wait=False, cancel_futures=True)


def check_one(note: Note, timeout: float | None = None) -> CheckedNote:
    return check([note], timeout, lambda done, total: None)[0]


def judged(note: Note, answers: "Answers", judge: Callable[[], Iterable[Finding]]) -> CheckedNote:
    """The findings in source order, or else one that says how derive failed."""
    try:
        found = judge()
    except CancelledError:
        raise
    except Exception as error:
        answers.until = 0
        reason = f"no step of this document was checked: derive failed with {explain(error)}"
        place = next(one for one in note.document.blocks if isinstance(one, Maths)).places[0]
        whole = Finding(place, "unread", -1, code="internal", reason=reason, fault=place)
        return CheckedNote(note, (whole,))
    steps = tuple(sorted(found, key=lambda step: note.document.atlas.order(step.position)))
    return CheckedNote(note, steps, tuple(answers.failures))


class Answers:
    """To the questions of one document. `wait` gives a worker's answer, or raises to give up."""

    def __init__(self, run: "Run", wait: Callable[[Future[Kept]], Kept] = Future.result) -> None:
        self._run, self._wait = run, wait
        self._outcomes: dict[Question, Kept] = {}
        self.until = time.time() + LONGEST  # when the first of them expires; 0 after a failure
        self.failures: list[str] = []

    def to(self, questions: Sequence[Question]) -> list[Result | InputError]:
        known = {one: self._run.recalled(one) for one in questions if one not in self._outcomes}
        asked = {one: self._run.submit(one) for one, kept in known.items() if kept is None}
        for one, kept in known.items():
            try:
                self._outcomes[one] = kept or self._wait(asked[one])
            except (InternalError, WorkerError) as error:
                self._outcomes[one] = Kept(Result(one.claim, Verdict.UNKNOWN, str(error)), 0)
                if isinstance(error, InternalError):
                    self.failures.append(str(error))
        self.until = min([self.until, *(self._outcomes[one].until for one in questions)])
        return [self._outcomes[one].value for one in questions]


class Run:
    def __init__(self, timeout: float | None) -> None:
        self.cache, self._timeout = Cache(), timeout
        self._crew, self._threads = Crew(), ThreadPoolExecutor(cores())

    def stop(self, grace: float = 0) -> None:
        """A worker that is still busy after so many seconds is killed. The others stay warm."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        if grace:
            timer = threading.Timer(grace, self._crew.stop)
            timer.daemon = True
            timer.start()
        else:
            self._crew.stop()

    def check(self, note: Note) -> CheckedNote:
        if not any(isinstance(block, Maths) for block in note.document.blocks):
            return CheckedNote(note)
        key = "page", note.document.atlas.digest(), repr(self._timeout)
        if kept := self.cache.get(key):
            return CheckedNote(note, kept.value)
        from derive.documents.verdicts import judge_document

        answers = Answers(self)
        checked = judged(note, answers, lambda: judge_document(note.document.blocks, answers.to))
        self.cache.put(key, Kept(checked.steps, answers.until))
        return checked

    def submit(self, question: Question) -> Future[Kept]:
        return self._threads.submit(self._decided, question)

    def _manner(self, question: Question) -> Manner:
        return "judge" if self._timeout else "look" if question.is_close else "glance"

    def _key(self, question: Question) -> object:
        return question.claim, self._manner(question), repr(self._timeout)

    def recalled(self, question: Question) -> Kept | None:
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
