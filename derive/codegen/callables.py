"""Emitted code as a function that can be called at once."""

import hashlib
import linecache
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, cast

from derive.codegen.modules import Specification, formula_specification, write_module
from derive.errors import InputError
from derive.language.claims import as_assumptions, as_value, declarations
from derive.language.derivations import Formula
from derive.language.symbols import as_symbol
from derive.language.terms import Operand

TARGETS = ("numpy",)


class Emitted(Protocol):
    """A function of arrays. `source` is a standalone module that defines it."""

    source: str

    def __call__(self, *arguments: Any, **named: Any) -> Any: ...


def emit(
    expr: Operand, args: Sequence[Operand], given: Iterable[Operand] = (), target: str = "numpy"
) -> Emitted:
    """Array code for `expr` as a function of the symbols `args`, for use where `given` holds."""
    if target not in TARGETS:
        raise InputError(f"unknown target {target!r}; choose from {', '.join(TARGETS)}")
    if not isinstance(args, list | tuple):
        raise InputError(f"emit takes its arguments as a list of symbols, not `{args}`")
    value, facts = as_value(expr), as_assumptions(given)
    assumptions = tuple(dict.fromkeys([*declarations(value, *facts), *facts]))
    return _load(Specification("formula", tuple(map(as_symbol, args)), value, assumptions))


def emit_formula(formula: Formula) -> Emitted:
    """The function that `formulas.py` holds for `formula`. This does not check its chain."""
    return _load(formula_specification(formula))


def _load(specification: Specification) -> Emitted:
    source = write_module([specification], "Emitted by derive.")
    filename = f"<derive {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    # Tracebacks and `inspect` read the text from here.
    linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
    namespace: dict[str, Any] = {"__name__": "derive.formulas"}
    exec(compile(source, filename, "exec"), namespace)
    function = namespace[specification.name]
    function.source = source
    return cast(Emitted, function)
