"""Emitted code as a function that can be called at once."""

import hashlib
import importlib.util
import linecache
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, cast

from derive.accuracy import Improved, Shortfall
from derive.codegen.modules import accurate, write_module
from derive.codegen.specifications import Specification, as_written
from derive.codegen.targets import Target, target_named
from derive.errors import InputError
from derive.language.claims import as_assumptions, as_value, declarations
from derive.language.derivations import Formula
from derive.language.symbols import as_symbol
from derive.language.terms import Operand


class ShortfallWarning(UserWarning):
    """An emitted function is less accurate than promised somewhere."""


class Emitted(Protocol):
    """A function of arrays. `source` is a standalone module that defines it."""

    source: str
    shortfalls: tuple[Shortfall, ...]  # where it was found to be less accurate than promised

    def __call__(self, *arguments: Any, **named: Any) -> Any: ...


def emit(
    expr: Operand, args: Sequence[Operand], given: Iterable[Operand] = (), target: str = "numpy"
) -> Emitted:
    """Array code for `expr` as a function of the symbols `args`, for use where `given` holds."""
    library = target_named(target)
    if not isinstance(args, list | tuple):
        raise InputError(f"emit takes its arguments as a list of symbols, not `{args}`")
    value, facts = as_value(expr), as_assumptions(given)
    assumptions = tuple(dict.fromkeys([*declarations(value, *facts), *facts]))
    arguments = tuple(map(as_symbol, args))
    written = Specification("formula", arguments, value, assumptions, Improved(value))
    function = _load(written, library)
    if function.shortfalls:
        listed = "".join(f"\n- {shortfall}" for shortfall in function.shortfalls)
        message = f"the code for `{value}` falls short of the promised accuracy:{listed}"
        warnings.warn(message, ShortfallWarning, stacklevel=2)
    return function


def emit_formula(formula: Formula, target: str = "numpy") -> Emitted:
    """The function that `formulas.py` holds for `formula`. This does not check its chain."""
    return _load(as_written(formula), target_named(target))


def _load(written: Specification, target: Target) -> Emitted:
    if importlib.util.find_spec(target.name) is None:
        raise InputError(f"the target {target.name} needs that library: pip install {target.name}")
    specification = accurate(written)
    source = write_module([specification], "Emitted by derive.", target)
    filename = f"<derive {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    # Tracebacks and `inspect` read the text from here.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": "derive.formulas"}
    exec(compile(source, filename, "exec"), namespace)
    function = namespace[specification.name]
    function.source, function.shortfalls = source, specification.improved.shortfalls
    return cast(Emitted, function)
