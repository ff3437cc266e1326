"""Tasks over an executor: a bounded number at a time, with their results in order."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, lru_cache, partial
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

import numpy as np

_Job = TypeVar("_Job")
_Value = TypeVar("_Value")
# It is called with a job and, where it shares our memory, an event that asks it to give up.
Work: TypeAlias = Callable[[_Job, threading.Event | None], _Value]

_UNSEEN_WORKERS = 32  # assumed of an executor, which does not tell how many it has
_HEAP_BYTES = 2**24


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_order(
    work: Work[_Job, _Value], jobs: Iterable[_Job], workers: int | None, executor: Executor | None
) -> Generator[_Value, None, None]:
    """An exception, or closing the generator, cancels what has not finished."""
    if executor is not None:
        yield from _submitted(work, jobs, workers or max(cores(), _UNSEEN_WORKERS), executor)
        return
    rest = iter(jobs)
    first = list(islice(rest, workers or cores()))
    with one_blas_thread:
        if len(first) < 2:
            yield from (_perform(work, job, None) for job in chain(first, rest))
            return
        threads, is_interrupted = ThreadPoolExecutor(len(first), "expect"), False
        try:
            yield from _submitted(work, chain(first, rest), len(first), threads)
        except KeyboardInterrupt:
            is_interrupted = True
            raise
        finally:
            threads.shutdown(wait=not is_interrupted)


def _submitted(
    work: Work[_Job, _Value], jobs: Iterable[_Job], workers: int, executor: Executor
) -> Iterator[_Value]:
    stop = threading.Event() if isinstance(executor, ThreadPoolExecutor) else None
    pending: deque[Future[_Value]] = deque()
    try:
        for job in jobs:
            # Bound, not passed: Dask would look inside an argument for futures of its own.
            pending.append(executor.submit(partial(_perform, work, job, stop)))
            if len(pending) > 2 * workers:
                yield pending[0].result()
                pending.popleft()
        while pending:
            yield pending[0].result()
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()
        if stop is not None:
            stop.set()


def _perform(work: Work[_Job, _Value], job: _Job, stop: threading.Event | None) -> _Value:
    _keep_freed_memory()
    with one_blas_thread:
        return work(job, stop)


@cache
def _keep_freed_memory() -> None:
    """glibc hands a block's temporaries back to the system, and faults them in for the next block.

    It stops doing so for sizes below that of an array which it has seen freed.
    """
    np.empty(_HEAP_BYTES, np.uint8)


class _OneBlasThread:
    """The cores are taken already, and a product's last bits depend on the threads that share it.

    The limit is the whole process's, so the first to enter sets it and the last to leave lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limits = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limits.enter_context(_libraries(len(sys.modules)).limit(limits=1))
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limits.close()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """Looking for them takes milliseconds, and only an import can have added one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _OneBlasThread()
