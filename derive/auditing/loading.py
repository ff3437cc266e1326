"""`MODULE:NAME` or `FILE.py:NAME` to the object that it names. This runs the user's module."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from derive.errors import InputError, Terminated, explain


@contextmanager
def imported(address: str) -> Iterator[tuple[ModuleType, str]]:
    """The module and the name. Meanwhile its folder, or the current one, can be imported from."""
    place, _, name = address.rpartition(":")
    if not place or not name:
        raise InputError(f"expected MODULE:NAME or FILE.py:NAME, not {address!r}")
    path = Path(place).resolve() if place.endswith(".py") else None
    if path is not None and not path.is_file():
        raise InputError(f"there is no file {place}")
    folders = [*([str(_root(path))] if path else []), str(Path.cwd())]
    arguments, sys.argv = sys.argv, [place]  # a script may parse them as it is imported
    sys.path[:0] = folders
    try:
        yield _import(place, path), name
    finally:
        sys.argv = arguments
        for folder in folders:
            if folder in sys.path:
                sys.path.remove(folder)


def attribute(module: ModuleType, name: str) -> Any:
    """`name` may have dots, as in `model.kl`."""
    found: Any = module
    for part in name.split("."):
        with as_bad_input(f"{module.__name__} has no {name}", brief=AttributeError):
            found = getattr(found, part)
    return found


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """From Python 3.14, annotations are evaluated here, and may name what was never imported."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


@contextmanager
def as_bad_input(context: str, brief: type[Exception] | tuple[()] = ()) -> Iterator[None]:
    """Whatever the user's code raises, `sys.exit` included, as one line."""
    try:
        yield
    except (KeyboardInterrupt, Terminated):
        raise
    except brief as error:
        raise InputError(context) from error
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.name == "<module>"]
        where = f" ({Path(own[0].filename).name}, line {own[0].lineno})" if own else ""
        raise InputError(f"{context}: {explain(error)}{where}") from error


def _root(path: Path) -> Path:
    """The folder above the file's outermost package."""
    packages = (folder for folder in path.parents if not (folder / "__init__.py").is_file())
    return next(packages, path.parent)


def _import(place: str, path: Path | None) -> ModuleType:
    importlib.invalidate_caches()
    with as_bad_input(f"cannot import {place}"):
        if path is None:
            return importlib.import_module(place)
        name = ".".join(path.relative_to(_root(path)).with_suffix("").parts)
        if _root(path) != path.parent:
            return importlib.import_module(name)
        if getattr(sys.modules.get(name), "__file__", None) == str(path):
            return sys.modules[name]
        return _execute(path, f"{name}_" if name in sys.modules else name)


def _execute(path: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
