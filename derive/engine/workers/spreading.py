"""A list of jobs, over every core."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from derive.engine.workers.pool import Crew, cores

_Job = TypeVar("_Job")
_Value = TypeVar("_Value")


def spread(work: Callable[[Crew, _Job], _Value], jobs: Sequence[_Job]) -> list[_Value]:
    """What `work` makes of each job, in order. An exception stops every call of the crew."""
    crew, threads = Crew(), ThreadPoolExecutor(cores())
    try:
        return list(threads.map(partial(work, crew), jobs))
    finally:
        crew.stop()
        threads.shutdown(wait=False, cancel_futures=True)
