"""A limit on the processor's time, which a busy machine does not hurry. It can only stop work."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# On the processor's clock, and the earliest that can be on the wall's, which is cheaper to read.
_ends = ContextVar("ends", default=(math.inf, math.inf))


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    token = _ends.set((time.process_time() + seconds, time.monotonic() + seconds))
    try:
        yield
    finally:
        _ends.reset(token)


def remaining() -> float:
    return _ends.get()[0] - time.process_time()


def is_exhausted() -> bool:
    return time.monotonic() > _ends.get()[1] and remaining() < 0


def mind_the_time() -> None:
    if is_exhausted():
        raise TimeoutError
