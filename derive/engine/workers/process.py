"""One worker, as its parent sees it.

It is a plain subprocess. Those of `multiprocessing` run the user's main module again, or fork a
process that has threads, and a daemon process may not start them.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

_PROGRAM = """
import sys
lifeline, *sys.path = sys.argv[1:]
from derive.engine.workers.serve import serve
serve(int(lifeline))
"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # a fixed order of sets makes searches repeatable
    "OPENBLAS_NUM_THREADS": "1",  # spare threads would use up address space, as would arenas
    "MALLOC_ARENA_MAX": "2",
    "SYMPY_CACHE_SIZE": "20000",  # with its own 1,000, SymPy takes a quarter longer
}
_LAST_WORDS = 300  # bytes


class WorkerError(Exception):
    """The worker gave no answer. The message says why."""


class Reply(NamedTuple):
    value: Any = None
    error: Exception | None = None
    is_last: bool = False


class Worker:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb", buffering=0)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, str(theirs), *_search_path()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=os.environ | _ENVIRONMENT,
                pass_fds=[theirs] if sys.platform == "linux" else [],
                start_new_session=True,  # Ctrl-C is for the parent, which knows who is busy
            )
        finally:
            os.close(theirs)
        self.seconds_busy = 0.0
        self.trade = ""  # the module of the function that it ran last
        self._requests: Any = self._process.stdin
        self._replies: Any = self._process.stdout

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, request: bytes, seconds: float) -> Reply:
        """The reply to a request. After so many seconds, kill it and raise `TimeoutError`."""
        is_late = threading.Event()

        def expire() -> None:
            is_late.set()
            self.kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        start = time.monotonic()
        try:
            self._requests.write(request)
            self._requests.flush()
            reply: Reply = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            if is_late.is_set():
                raise TimeoutError from None
            raise WorkerError(self._cause_of_death()) from None
        finally:
            timer.cancel()
            self.seconds_busy += time.monotonic() - start
        timer.join()
        return reply._replace(is_last=True) if is_late.is_set() else reply

    def kill(self) -> None:
        """Any thread may call this."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self.let_go()

    def let_go(self) -> None:
        """Close this process's ends of the pipes, without their locks, which a fork may hold."""
        for stream in (self._requests.raw, self._replies.raw, self._lifeline, self._log):
            stream.close()

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
        self.kill()
        status = self._process.returncode
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - _LAST_WORDS))
        words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        how = f"signal {-status}" if status < 0 else f"status {status}"
        return ": ".join([f"the worker process ended with {how}", *map(str.strip, words)])


def _search_path() -> list[str]:
    """The parent's, so that both run the same derive, wherever the working folder now is."""
    folders = [os.path.abspath(folder) for folder in sys.path if folder]
    root = str(Path(__file__).parents[3])
    return folders if root in folders else [root, *folders]
