"""Documents side by side: threads read the pages, and the workers decide their claims."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from derive.checking.cache import DAY, LONGEST, Cache, Kept
from derive.checking.sources import Note
from derive.documents.document import Maths
from derive.documents.findings import ACCEPTED, Finding, Question
from derive.engine.dispatch import TIMEOUT, Manner, ask
from derive.engine.workers import Crew, WorkerError, cores
from derive.errors import InputError, InternalError, explain
from derive.results import Result, Verdict

_SETTLED = (*ACCEPTED, Verdict.REFUTED)
# At Python's own thresholds, a fifth of the reader's time goes on looking for garbage.
_COLLECTIONS = (100_000, 20, 50)


@dataclass(frozen=True)
class CheckedNote:
    source: Note
    steps: tuple[Finding, ...] = ()  # in source order
    failures: tuple[str, ...] = ()  # derive's own, beside steps whose code is `internal`


def check(
    notes: Sequence[Note],
    timeout: float | None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    limit: float = math.inf,
) -> list[CheckedNote]:
    """`timeout`, if given, has each attempt at a step judged thoroughly, for so long.

    After `limit` seconds in all, no further claim is decided.
    """
    run, thresholds = Run(timeout, limit), gc.get_threshold()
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


def check_one(note: Note, timeout: float | None = None, limit: float = math.inf) -> CheckedNote:
    return check([note], timeout, limit=limit)[0]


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
    return CheckedNote(note, steps, tuple(dict.fromkeys(answers.failures)))


class Answers:
    """To the questions of one document. `wait` gives a worker's answer, or raises to give up."""

    def __init__(self, run: "Run", wait: Callable[[Future[Kept]], Kept] = Future.result) -> None:
        self._run, self._wait = run, wait
        self._futures: dict[Question, Future[Kept]] = {}
        self.until = time.time() + LONGEST  # when the first of them expires; 0 after a failure
        self.failures: list[str] = []

    def to(self, questions: Iterable[Question]) -> list[Result]:
        """The workers start on the first while the reader makes the others."""
        asked = [(one, self._started(one)) for one in questions]
        found = [self._awaited(*pair) for pair in asked]
        self.until = min([self.until, *(kept.until for kept in found)])
        return [kept.value for kept in found]

    def _started(self, question: Question) -> Future[Kept]:
        if question not in self._futures:
            self._futures[question] = self._run.submit(question)
        return self._futures[question]

    def _awaited(self, question: Question, future: Future[Kept]) -> Kept:
        try:
            return self._wait(future)
        except (InternalError, WorkerError) as error:
            self.failures += [str(error)] * isinstance(error, InternalError)
            return Kept(Result(question.claim, Verdict.UNKNOWN, str(error)), 0)


class Run:
    def __init__(self, timeout: float | None = None, limit: float = math.inf) -> None:
        self.cache, self._timeout, self._deadline = Cache(), timeout, time.monotonic() + limit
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

    def _decided(self, question: Question) -> Kept:
        claim, seconds = question.claim, self._timeout or TIMEOUT
        manner: Manner = "judge" if self._timeout else "look" if question.is_close else "glance"
        if kept := self.cache.get(key := (claim, manner, repr(self._timeout))):
            return kept
        if time.monotonic() > self._deadline:
            raise WorkerError("the time ran out for the whole document")
        try:
            result = ask(self._crew, claim, seconds, manner=manner)
        except InputError as error:
            result = Result(claim, Verdict.UNKNOWN, str(error))
        # A search that ran out of time may do better on another day.
        kept = Kept(result, time.time() + (LONGEST if result.verdict in _SETTLED else DAY))
        self.cache.put(key, kept)
        return kept
