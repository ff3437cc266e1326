"""Functions for workers to run. Each takes, last, the seconds that it has."""

import os
import time
from pathlib import Path

from derive.engine.workers.limits import MEMORY_LIMIT, before
from derive.errors import InputError, InternalError


def pid(seconds):
    print("noise that must not reach the replies")
    return os.getpid()


def hog(note, seconds):
    """Holds the GIL for hours, and looks at no signal."""
    Path(note + ".new").write_text(str(os.getpid()))
    Path(note + ".new").rename(note)
    return sum(range(10**15))


def spin(seconds):
    def for_ever():
        while True:
            pass

    try:
        before(time.monotonic(), for_ever)
    except TimeoutError:
        return os.getpid()


def allocate(seconds):
    return len(bytearray(MEMORY_LIMIT))


def abort(seconds):
    os.write(1, b"out of limbs\n")
    os.abort()


def fail(kind, seconds):
    raise {"input": InputError, "internal": InternalError, "other": KeyError}[kind]("the cause")
