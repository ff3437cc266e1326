"""The warm workers of this process, which all its threads share."""

import atexit
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

from derive.engine.workers.process import Worker, WorkerError

_START_SECONDS = 120
# Both are within the second by which a call may pass its timeout.
_FREE_WAIT = 0.5  # so much of the wait for a worker is not taken from the function's time
_GRACE = 0.7  # after its timeout, until a worker is killed
_LONG_SERVICE = 8  # seconds of work, beside which the start of a new worker is cheap

_Job = TypeVar("_Job")
_Value = TypeVar("_Value")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Pool:
    """A caller takes the first worker to be free, be it new or back from another caller."""

    def __init__(self) -> None:
        self.workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._failures: list[str] = []
        self._starting = self._waiting = 0
        self._changed = threading.Condition()

    def take(self, trade: str, deadline: float, check: Callable[[], None]) -> Worker:
        """`check` raises if the caller no longer wants one; `wake` makes it look."""
        with self._changed:
            self._waiting += 1
            try:
                return self._wait(trade, deadline, check)
            finally:
                self._waiting -= 1
                if not self._waiting:
                    self._failures.clear()

    def warm(self) -> None:
        with self._changed, suppress(WorkerError):  # the first call would meet it again
            if not self.workers:
                self._start()

    def renew(self) -> None:
        with self._changed:
            for worker in [one for one in self._idle if one.seconds_busy > _LONG_SERVICE]:
                self._idle.remove(worker)
                self.discard(worker)

    def wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def _wait(self, trade: str, deadline: float, check: Callable[[], None]) -> Worker:
        while True:
            check()
            # The latest of its trade first: a caller gets its own back, with imports and caches.
            self._idle.sort(key=lambda worker: worker.trade == trade)
            while self._idle:
                if (worker := self._idle.pop()).is_alive:
                    worker.trade = trade
                    return worker
                self.discard(worker)
            if self._failures:
                raise WorkerError(self._failures.pop())
            if self._starting < min(self._waiting, cores()):
                self._start()
            if not self._changed.wait(deadline - time.monotonic()):
                raise WorkerError("the time ran out while a worker process was starting")

    def _start(self) -> None:
        try:
            worker = Worker()
        except OSError as error:
            raise WorkerError(f"no worker process could be started: {error}") from error
        self.workers.add(worker)
        self._starting += 1
        threading.Thread(target=self._welcome, args=[worker], daemon=True).start()

    def _welcome(self, worker: Worker) -> None:
        failure = ""
        try:
            worker.exchange(b"", _START_SECONDS)
        except (WorkerError, TimeoutError) as error:
            failure = str(error) or "a worker process did not start"
            self.discard(worker)
        with self._changed:
            self._starting -= 1
            if not failure:
                self.give_back(worker)
            elif self._waiting:
                self._failures.append(failure)
            self._changed.notify_all()

    def give_back(self, worker: Worker) -> None:
        with self._changed:
            self._idle.append(worker)
            if len(self._idle) > cores() * 3 // 2 + self._waiting:  # a report uses so many
                self.discard(self._idle.pop(0))
            self._changed.notify_all()

    def discard(self, worker: Worker) -> None:
        worker.close()
        self.workers.discard(worker)


_pool = _Pool()
_inherited: list[_Pool] = []  # kept, as collecting a parent's process objects would warn


def warm() -> None:
    """Start a worker, without waiting for it, so that it loads while the caller prepares."""
    _pool.warm()


def renew() -> None:
    """Before work of another kind, end the idle workers that have had time to fill their caches."""
    _pool.renew()


@atexit.register
def _kill_all() -> None:
    for worker in list(_pool.workers):
        worker.kill()


def _start_afresh() -> None:
    global _pool
    for worker in _pool.workers:
        worker.let_go()
    _inherited.append(_pool)
    _pool = _Pool()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_afresh)


class Crew:
    """Calls, from any threads, that can be stopped together."""

    def __init__(self, size: int | None = None) -> None:
        """`map` runs `size` jobs at a time, by default one for each core."""
        self._size = size or cores()
        self._busy: set[Worker] = set()
        self._is_stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def map(self, work: Callable[[_Job], _Value], jobs: Iterable[_Job]) -> Iterator[_Value]:
        """What `work`, which makes calls, gives for each job. An exception stops the crew."""
        threads = ThreadPoolExecutor(self._size)
        try:
            for value in threads.map(work, jobs):
                self._check()
                yield value
        except BaseException:
            self.stop()
            raise
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def call(
        self, function: str, *arguments: object, timeout: float, since: float | None = None
    ) -> Any:
        """Run `module:name` on the arguments and, last, the seconds that it has.

        The timeout counts from `since` on `time.monotonic`, or else from when a worker is ready.
        Raises `TimeoutError`, `WorkerError`, or the function's `InputError` or `InternalError`.
        """
        try:
            request = pickle.dumps((function, arguments))
        except RecursionError:
            raise WorkerError("it is nested too deeply") from None
        pool, trade = _pool, function.partition(":")[0]
        latest = time.monotonic() + _START_SECONDS if since is None else since + timeout
        worker, is_reusable = pool.take(trade, latest + _FREE_WAIT, self._check), False
        try:
            self._busy.add(worker)
            self._check()
            left = timeout if since is None else latest - time.monotonic()
            seconds = max(0.0, min(timeout, left + _FREE_WAIT))
            reply = worker.exchange(pickle.dumps((seconds, request)), left + _GRACE)
            is_reusable = not reply.is_last
        finally:
            self._busy.discard(worker)
            (pool.give_back if is_reusable and not self._is_stopped else pool.discard)(worker)
        if reply.error is not None:
            raise reply.error
        return reply.value

    def stop(self) -> None:
        self._is_stopped = True
        _pool.wake()
        for worker in list(self._busy):
            worker.kill()

    def _check(self) -> None:
        if self._is_stopped:
            raise WorkerError("it was stopped")
