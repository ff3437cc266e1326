"""A limit on the processor's time, which a busy machine does not hurry. It can only stop work."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ends = ContextVar("ends", default=math.inf)


@contextmanager
def at_most(seconds: float) -> Iterator[None]:
    token = _ends.set(time.process_time() + seconds)
    try:
        yield
    finally:
        _ends.reset(token)


def remaining() -> float:
    return _ends.get() - time.process_time()


def is_exhausted() -> bool:
    return (ends := _ends.get()) < math.inf and time.process_time() > ends


def mind_the_time() -> None:
    if is_exhausted():
        raise TimeoutError
