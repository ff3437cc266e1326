"""A target that is written on a page: an equation of a document, or of a docstring."""

import inspect
import re
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from os.path import relpath
from pathlib import Path
from typing import Any

from derive.auditing.findings import Finding
from derive.auditing.methods import Prepared
from derive.auditing.names import spelled
from derive.auditing.targets import Target, role_of
from derive.checking.equations import with_verdict
from derive.checking.sources import Note
from derive.documents.document import Maths
from derive.documents.equations import Equation, equation_of, equations_of, split_reference
from derive.documents.formats import document_in, document_of, require_readable
from derive.documents.formats.docstrings import docstrings_of, unplaced
from derive.documents.formats.excerpts import decode
from derive.documents.formats.limits import MAX_FILE
from derive.documents.formats.project import FAILURES
from derive.errors import InputError
from derive.language.binding import contains, subterms
from derive.language.terms import ONE, RANGED, ZERO, Term

_OR_AGAINST = "name a formula with --against"


def from_document(address: str, given: Sequence[str], facts: Sequence[Term]) -> Target:
    """Of a Python file, the label is a line in one of its docstrings."""
    require_readable(given)
    path, label = split_reference(address)
    try:
        page = _page_at(path, label, given)
        equation = equation_of(page.document.blocks, label, path)
    except FAILURES as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{address}: {cause}") from None
    return _target(address, page, equation, facts)


def _page_at(path: Path, label: str, given: Sequence[str]) -> Note:
    if not path.is_file():
        raise InputError("there is no such file")
    if path.stat().st_size > MAX_FILE:
        raise InputError(f"it is larger than {MAX_FILE:,} bytes")
    if path.suffix.lower() != ".py":
        return Note(path, document_of(path, path.read_bytes(), given))
    for docstring in docstrings_of(text := decode(path.read_bytes())):
        page = Note(path, document_in(path, text, docstring, given))
        if any(x.places[0].line <= int(label) <= x.places[-1].line for x in _formulas(page)):
            return page
    raise InputError("that line holds no formula of a docstring")


def from_docstring(ready: Prepared, given: list[str], facts: Sequence[Term]) -> Iterator[Target]:
    """Its equations, the likeliest first. There is at least one, or else an `InputError`."""
    require_readable(given)
    documented = list(_documented(ready.function))
    pages = [page for one in documented if (page := _page_of(one, given)).document.has_maths]
    if not pages:
        raise InputError(f"{ready.label} has no formula in its docstring; {_OR_AGAINST}")
    names = {spelled(getattr(one, "__name__", "")).lower() for one in documented}
    found = [(page, x) for page in pages for x in _wholes(page)]
    if not found:
        raise InputError(f"the docstring of {ready.label} {_fault(pages[0])}; {_OR_AGAINST}")
    named = [pair for pair in found if spelled(pair[1].name).lower() in names]
    for page, equation in named or found:
        name = f"{page.path}:{equation.position.line}"
        yield _target(name, page, equation, facts)


def _documented(function: Any) -> Iterator[Any]:
    """The function. If it is what calling an object runs, the object's class too."""
    while isinstance(function, partial):
        function = function.func
    owner = getattr(function, "__self__", function)
    if inspect.ismethod(function) and function.__name__ in ("forward", "__call__"):
        yield from (function, type(owner))
    elif inspect.isroutine(function) or hasattr(function, "__wrapped__"):
        yield function
    else:
        yield from (getattr(function, "forward", function.__call__), type(function))


def _page_of(owner: Any, given: Sequence[str]) -> Note:
    """From its file if that still holds it: there it has its lines, and its backslashes."""
    value = owner.__doc__ if isinstance(owner.__doc__, str) else ""
    with suppress(TypeError, OSError, ValueError, SyntaxError, InputError):
        path = Path(inspect.getsourcefile(inspect.unwrap(owner)) or "")
        path = Path(relpath(path)) if path.is_relative_to(Path.cwd()) else path
        if value:
            with tokenize.open(path) as file:
                text = file.read()
            alike = [x for x in docstrings_of(text) if x.value.split() == value.split()]
            for one in sorted(alike, key=lambda x: x.name != owner.__qualname__):
                return Note(path, document_in(path, text, one, given))
    path, one = Path("<docstring>"), unplaced(value)
    return Note(path, document_in(path, one.source.text, one, given))


def _formulas(page: Note) -> list[Maths]:
    return [x for x in page.document.blocks if isinstance(x, Maths) and not x.is_declaration]


def _wholes(page: Note) -> list[Equation]:
    """Without constants, the definitions that another uses, and asides such as `M = N/2`."""
    equations = equations_of(page.document.blocks)
    formulas = _formulas(page)

    def is_aside(one: Equation) -> bool:
        if sum("=" in x.text or x.is_display for x in formulas) == 1:
            return False
        is_shown = any(x.is_display and one.position in x.places for x in formulas)
        return not is_shown and "(" not in one.source.partition("=")[0]

    def is_part(one: Equation) -> bool:
        head = re.escape(re.split(r"[(=]", one.source)[0].strip())
        others = (x.source.partition("=")[2] for x in equations if x.name != one.name)
        return bool(head) and any(re.search(rf"(?<![\w\\]){head}(?!\w)", x) for x in others)

    return [one for one in equations if one.arguments and not is_part(one) and not is_aside(one)]


def _fault(page: Note) -> str:
    for formula in (x for x in _formulas(page) if x.is_display or "=" in x.text):
        line = formula.places[0].line
        try:
            equation_of(page.document.blocks, f"L{line}")
        except InputError as error:
            return f"has a formula at {page.path}:{line}, but {error}"
    return "has no equation with arguments"


def _require_whole_arrays(name: str, equation: Equation) -> None:
    """The array of a page is x_1, …, x_n, though a sum may leave some of it out."""
    ranged = (part for part in subterms(equation.term) if part.op in RANGED)
    for part in (part for part in ranged if contains(part.args[0], "index")):
        first, last = part.args[2:]
        is_whole = first is ZERO or (first is ONE and last.op in ("symbol", "number"))
        if not is_whole or equation.is_running:
            raise InputError(f"{name}: `{part}` runs over part of an array, which has no audit")


def _target(name: str, page: Note, equation: Equation, facts: Sequence[Term]) -> Target:
    _require_whole_arrays(name, equation)
    found = with_verdict(equation, page)
    verdict, standing = str(found.verdict), found.standing
    words = f"The equation is {equation.source.rstrip('.,')}. {standing[0].upper()}{standing[1:]}."
    findings = [Finding("error" if verdict == "refuted" else "note", "equation", words)]
    if assumed := "; ".join(str(x) for x in equation.given if x.free & set(equation.arguments)):
        findings.append(Finding("note", "reading", f"The page assumes {assumed}."))
    if equation.guesses:
        findings.append(Finding("note", "reading", f"As read, {'; '.join(equation.guesses)}."))
    return Target(
        name,
        equation.arguments,
        equation.term,
        (*equation.given, *facts),
        verdict == "proved",
        role_of(equation.term, f"{equation.name} {equation.label.rpartition(':')[2]}"),
        is_written=True,
        verdict=verdict,
        findings=tuple(findings),
    )
