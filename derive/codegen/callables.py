"""Emitted code as a function that can be called at once."""

import hashlib
import importlib.util
import linecache
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, cast

from derive.codegen.accuracy import Improved, Shortfall
from derive.codegen.axes import arguments_of
from derive.codegen.modules import accurate, load, write_module
from derive.codegen.specifications import Specification, as_written
from derive.codegen.targets import Target, target_named
from derive.errors import InputError
from derive.language.chains import Chain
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


class Module(NamedTuple):
    source: str
    shortfalls: tuple[Shortfall, ...]


def emit(
    expr: Operand | Chain,
    args: Sequence[Operand] | None = None,
    given: Iterable[Operand] = (),
    target: str = "numpy",
) -> Emitted:
    """Array code for `expr` as a function of the symbols `args`, for use where `given` holds.

    Without `args`, they are its symbols as they first appear. A chain stands for its last line
    under its assumptions, and is not checked here.
    """
    library = target_named(target)
    written = _written(expr, args, given)
    function, value = _load(written, library), written.value
    if function.shortfalls:
        listed = "".join(f"\n- {shortfall}" for shortfall in function.shortfalls)
        message = f"the code for `{value}` falls short of the promised accuracy:{listed}"
        warnings.warn(message, ShortfallWarning, stacklevel=2)
    return function


def module_of(
    expr: Operand,
    args: Sequence[Operand] | None,
    given: Iterable[Operand],
    target: str,
    name: str,
    summary: str = "",
    notes: Sequence[str] = (),
) -> Module:
    """As `emit`, but only the text, for which the target's library need not be installed."""
    library = target_named(target)
    written = replace(_written(expr, args, given), name=name, summary=summary, notes=tuple(notes))
    found = accurate(written)
    return Module(write_module(found, library), found.improved.shortfalls)


def _written(
    expr: Operand | Chain, args: Sequence[Operand] | None, given: Iterable[Operand]
) -> Specification:
    if not isinstance(args, list | tuple | None):
        raise InputError(f"emit takes its arguments as a list of symbols, not `{args}`")
    chain = expr if isinstance(expr, Chain) else None
    value, facts = as_value(expr) if chain is None else chain.end, as_assumptions(given)
    facts = facts if chain is None else (*chain.hypotheses, *facts)
    assumptions = tuple(dict.fromkeys([*declarations(value, *facts), *facts]))
    named = {symbol.data.name: symbol for symbol in value.free}
    if unknown := [x for x in args or () if isinstance(x, str) and x not in named]:
        raise InputError(f"`{value}` has no symbol {unknown[0]!r}, only {', '.join(sorted(named))}")
    listed = arguments_of(value) if args is None else args
    arguments = tuple(named[x] if isinstance(x, str) else as_symbol(x) for x in listed)
    written = Specification("formula", arguments, value, assumptions, Improved(value))
    if chain is None:
        return written
    if chain.relation != "=":
        raise InputError("emit needs a chain of equalities; for the bound itself, give `chain.end`")
    return replace(written, summary=chain.title, definition=chain.start if chain.steps else None)


def emit_formula(formula: Formula, target: str = "numpy") -> Emitted:
    """The function that `formulas.py` holds for `formula`. This does not check its chain."""
    return _load(as_written(formula), target_named(target))


def _load(written: Specification, target: Target) -> Emitted:
    if importlib.util.find_spec(target.name) is None:
        raise InputError(f"the target {target.name} needs that library: pip install {target.name}")
    specification = accurate(written)
    source = write_module(specification, target)
    filename = f"<derive {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    # Tracebacks and `inspect` read the text from here.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    function = load(source, filename)[specification.name]
    function.source, function.shortfalls = source, specification.improved.shortfalls
    return cast(Emitted, function)
