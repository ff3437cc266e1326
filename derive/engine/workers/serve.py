"""A worker's own loop: read a request, call the function that it names, write the reply."""

import gc
import os
import pickle
import sys
from importlib import import_module
from pkgutil import resolve_name

from derive.engine.workers import limits
from derive.engine.workers.process import Reply, WorkerError
from derive.errors import InputError, InternalError, explain

_RECURSION_LIMIT = 5000  # the kernel takes several frames for each level of a term
_SPARE_SECONDS = 5
# At Python's own thresholds, a worker with full caches spends a sixth of its time going over them.
# Most garbage dies with its request, so it is collected once, between requests.
_COLLECTIONS = (100_000, 200, 5)


def serve(lifeline: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # FLINT prints its errors to standard output
    limits.impose(lifeline)
    sys.setrecursionlimit(_RECURSION_LIMIT)
    gc.set_threshold(*_COLLECTIONS)
    import_module("derive.engine.judge")
    gc.freeze()
    reply = pickle.dumps(Reply())
    while True:
        replies.write(reply)
        replies.flush()
        gc.collect(0)
        try:
            seconds, request = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        limits.end_after(seconds + _SPARE_SECONDS)
        reply = _answer(request, seconds)


def _answer(request: bytes, seconds: float) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        value = resolve_name(function)(*arguments, seconds)
        return pickle.dumps(Reply(value, is_last=limits.was_interrupted()))
    except (InputError, InternalError) as error:
        return pickle.dumps(Reply(error=error, is_last=limits.was_interrupted()))
    except MemoryError:
        cause = f"it needs more than {limits.MEMORY_LIMIT / 2**30:g} GiB of memory"
    except RecursionError:
        cause = "it is nested too deeply"
    except Exception as error:
        cause = f"derive failed with {explain(error)}"
    return pickle.dumps(Reply(error=WorkerError(cause), is_last=True))
