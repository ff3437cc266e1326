"""The limits that a worker puts on itself. They hold even while it is inside a C library."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import TypeVar

MEMORY_LIMIT = 2 * 2**30  # bytes of address space, for each worker
_REPEAT = 0.05  # seconds between interruptions, in case a destructor swallows one

_Value = TypeVar("_Value")
_can_interrupt = False
_interruptions = 0


def was_interrupted() -> bool:
    """Then a library may have been left half way, so the worker retires."""
    return _interruptions > 0


def impose(lifeline: int) -> None:
    """`lifeline` is a pipe that nothing is written to. It closes when the parent ends."""
    global _can_interrupt
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, _interrupt)
        signal.signal(signal.SIGVTALRM, _interrupt)
        _can_interrupt = True
    if sys.platform == "linux":
        import fcntl

        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        if inherited == resource.RLIM_INFINITY or inherited > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
        # A watchdog thread could wait for ever for the GIL; SIGIO ends the process without it.
        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def end_after(seconds: float) -> None:
    """End this process after so much more CPU time, should the parent be unable to."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def before(deadline: float, work: Callable[[], _Value], seconds: float = math.inf) -> _Value:
    """In a worker, raise `TimeoutError` in the midst of Python code that passes the deadline.

    It is raised too once the work has had `seconds` of the processor's time.
    """
    if sys.platform == "win32" or not _can_interrupt:
        return work()
    interruptions = _interruptions
    try:
        signal.setitimer(signal.ITIMER_REAL, max(deadline - time.monotonic(), _REPEAT), _REPEAT)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds if seconds < math.inf else 0, _REPEAT)
        return work()
    except Exception as error:
        if _interruptions > interruptions:  # ctypes wraps what it meets
            raise TimeoutError from error
        raise
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _interrupt(number: int, frame: object) -> None:
    global _interruptions
    _interruptions += 1
    raise TimeoutError
