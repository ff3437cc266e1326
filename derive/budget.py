"""A limit on work. Work is counted and not timed, so a search ends alike on every machine.

The unit is about a microsecond of a laptop's time. A budget can only stop a search.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum

SECOND = 1_000_000
_BACKSTOP = 4  # times the budget, in the processor's time, for work that nothing counts
_LOADING = 0.1  # seconds more, as a first use may load a library


class Cost(IntEnum):
    """Fitted to the times of claims from real documents."""

    WORD = 3  # of a product of matrices
    EVALUATION = 6  # of one operator at a point
    STEP = 10  # a term of a sum, or a value of an integrand
    MONOMIAL = 25
    NORMAL_FORM = 50
    SIGN = 80
    PART = 90  # of a problem that the refuter sets up
    FACT = 550
    SOLVER = 3000


class OutOfWorkError(TimeoutError):
    """The budget is spent. Any other `TimeoutError` means that a clock struck."""


@dataclass
class _Account:
    left: float = math.inf
    ends: float = math.inf  # on the processor's clock
    earliest: float = math.inf  # that can be on the wall's, which is cheaper to read


_account = ContextVar("account", default=_Account())  # noqa: B039


def backstop(work: float) -> float:
    """The seconds of the processor's time after which so much work is stopped, counted or not."""
    return _BACKSTOP * work / SECOND + _LOADING


@contextmanager
def at_most(work: float) -> Iterator[None]:
    seconds, outer = backstop(work), _account.get()
    inner = _Account(work, time.process_time() + seconds, time.monotonic() + seconds)
    token = _account.set(inner)
    try:
        yield
    finally:
        _account.reset(token)
        outer.left -= work - inner.left if work < math.inf else 0


def remaining() -> float:
    return _account.get().left


def count(work: float) -> None:
    _account.get().left -= work


def is_exhausted() -> bool:
    own = _account.get()
    return own.left < 0 or (time.monotonic() > own.earliest and time.process_time() > own.ends)


def spend(work: float) -> None:
    count(work)
    if is_exhausted():
        raise OutOfWorkError if remaining() < 0 else TimeoutError
