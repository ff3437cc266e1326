"""Running a user's Python file, so that it disturbs neither the output nor the next file."""

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import NoReturn

_NAME = "__derive_check__"  # not __main__, so that the file's own program does not start


@contextmanager
def module_for(path: Path) -> Iterator[ModuleType]:
    """A module to execute the file in. Meanwhile, the files beside it can be imported."""
    module = ModuleType(_NAME)
    module.__file__ = str(path.absolute())
    folder = path.resolve().parent
    arguments, search_path, loaded = sys.argv, sys.path, set(sys.modules)
    sys.argv, sys.path = [str(path)], [str(folder), *sys.path]
    sys.modules[_NAME] = module
    try:
        with chdir("."), output_to_stderr(), _exits_raised():
            yield module
    finally:
        sys.argv, sys.path = arguments, search_path
        added = set(sys.modules) - loaded
        # Another folder may have its own module of the same name.
        local = {name for name in added if _is_beside(name, folder)} | {_NAME}
        for name in added:
            if name.partition(".")[0] in local:
                del sys.modules[name]


@contextmanager
def _exits_raised() -> Iterator[None]:
    """`os._exit(0)` would end the whole check, as if it had passed."""
    process, leave = os.getpid(), os._exit

    def leave_file(status: int) -> NoReturn:
        if os.getpid() != process:  # a fork
            leave(status)
        raise SystemExit(status)

    os._exit = leave_file
    try:
        yield
    finally:
        os._exit = leave


def _is_beside(name: str, folder: Path) -> bool:
    attributes = getattr(sys.modules[name], "__dict__", {})
    places = [attributes.get("__file__"), *attributes.get("__path__", ())]
    return str(folder / f"{name}.py") in places or str(folder / name) in places


@contextmanager
def output_to_stderr() -> Iterator[None]:
    """Also that of C libraries and child processes."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
