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
from derive.auditing.names import spelled
from derive.auditing.targets import Target, role_of
from derive.checking.equations import Located, located, located_in, split_reference
from derive.checking.readers import read_all
from derive.checking.sources import Note
from derive.errors import InputError
from derive.language.terms import Term
from derive.notes.document import Maths
from derive.notes.equations import Equation, equation_of, equations_of
from derive.notes.formats import document_in
from derive.notes.formats.docstrings import docstrings_of, unplaced

_OR_AGAINST = "name a formula with --against"


def from_document(address: str, given: Sequence[str], facts: Sequence[Term]) -> Target:
    """Of a Python file, the label is a line in one of its docstrings."""
    path, label = split_reference(address)
    if path.suffix.lower() != ".py":
        return _target(address, located(path, label, given), facts)
    for note in read_all([path], given, docstrings=True):
        assert isinstance(note, Note)
        for problem in note.problems if not note.document.blocks else ():
            raise InputError(f"{path}: {problem.message}")
        if any(x.places[0].line <= int(label) <= x.places[-1].line for x in _formulas(note)):
            return _target(address, located_in(Note(path, note.document), label), facts)
    raise InputError(f"line {label} of {path} holds no formula of a docstring")


def from_docstring(
    function: Any, label: str, given: Sequence[str], facts: Sequence[Term]
) -> Iterator[Target]:
    """Its equations, the likeliest first. There is at least one, or else an `InputError`."""
    read_all([], given)  # refuses a declaration that cannot be read
    documented = list(_documented(function))
    notes = [note for one in documented if (note := _note_of(one, given)).document.has_maths]
    if not notes:
        raise InputError(f"{label} has no formula in its docstring; {_OR_AGAINST}")
    names = {spelled(getattr(one, "__name__", "")).lower() for one in documented}
    found = [(note, x) for note in notes for x in _wholes(note)]
    if not found:
        raise InputError(f"the docstring of {label} {_fault(notes[0])}; {_OR_AGAINST}")
    named = [pair for pair in found if spelled(pair[1].name).lower() in names]
    for note, equation in named or found:
        name = f"{note.path}:{equation.position.line}"
        yield _target(name, _judged(note, equation), facts)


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


def _note_of(owner: Any, given: Sequence[str]) -> Note:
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


def _formulas(note: Note) -> list[Maths]:
    return [x for x in note.document.blocks if isinstance(x, Maths) and not x.is_declaration]


def _wholes(note: Note) -> list[Equation]:
    """Without constants, the definitions that another uses, and asides such as `M = N/2`."""
    equations = equations_of(note.document.blocks)
    formulas = _formulas(note)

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


def _fault(note: Note) -> str:
    for formula in (x for x in _formulas(note) if x.is_display or "=" in x.text):
        line = formula.places[0].line
        try:
            equation_of(note.document.blocks, f"L{line}")
        except InputError as error:
            return f"has a formula at {note.path}:{line}, but {error}"
    return "has no equation with arguments"


def _judged(note: Note, equation: Equation) -> Located:
    if equation.is_definition:
        return Located(equation, "definition")
    found = located_in(Note(equation.position.path, note.document), f"L{equation.position.line}")
    if found.equation.steps != equation.steps:
        raise InputError(f"{note.path}:{equation.position.line} holds several equations")
    return found


def _target(name: str, found: Located, facts: Sequence[Term]) -> Target:
    equation, is_refuted = found.equation, found.verdict == "refuted"
    standing = found.standing
    words = f"The equation is {equation.source.rstrip('.,')}. {standing[0].upper()}{standing[1:]}"
    findings = [Finding("error" if is_refuted else "note", "equation", words.rstrip(".") + ".")]
    if equation.guesses:
        findings.append(Finding("note", "reading", f"As read, {'; '.join(equation.guesses)}."))
    return Target(
        name,
        equation.arguments,
        equation.term,
        (*equation.given, *facts),
        found.verdict == "proved",
        role_of(equation.term, f"{equation.name} {equation.label.rpartition(':')[2]}"),
        is_written=True,
        verdict=str(found.verdict),
        findings=tuple(findings),
    )
