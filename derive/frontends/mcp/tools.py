"""The tools. They read documents under one folder, and execute nothing of the user's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from derive.checking import equations, printing, readers
from derive.checking.documents import CheckedNote, check_one
from derive.checking.outcome import Outcome
from derive.checking.settings import settings_for
from derive.checking.sources import Note
from derive.display.prose import printable
from derive.documents.document import Maths
from derive.documents.findings import claiming
from derive.documents.formats import GIVEN, Project
from derive.documents.formats.limits import MAX_FORMULA, MAX_TEXT
from derive.documents.syntax.statements import statements_of
from derive.engine.workers import Crew, WorkerError
from derive.errors import InputError
from derive.frontends.mcp.results import Code, Judgement, judgement
from derive.results import Verdict

_LONGEST_TIMEOUT, _EMIT_TIMEOUT, _MOST_GIVEN = 600, 120, 200
_DOCUMENT_LIMIT = 600  # seconds, after which no further claim is decided
_DELIMITERS = re.compile(r"\A(?:\$\$?|\\[\[(])|(?:\$\$?|\\[\])])\Z")
_SUFFIXES = {"markdown": ".md", "latex": ".tex", "rst": ".rst", "notebook": ".ipynb"}

Tex = Annotated[str, Field(max_length=MAX_FORMULA, description="One formula in TeX.")]
File = Annotated[str, Field(description="A document under the server's folder.")]
_GIVEN = r"Declarations in TeX, such as \sigma > 0 or X \sim \mathcal N(0, 1)."
_Declaration = Annotated[str, Field(max_length=MAX_FORMULA)]
Given = Annotated[tuple[_Declaration, ...], Field(max_length=_MOST_GIVEN, description=_GIVEN)]
_seconds = partial(Field, gt=0, le=_LONGEST_TIMEOUT)
Timeout = Annotated[float | None, _seconds(description="Seconds for each attempt at a step.")]
Seconds = Annotated[float, _seconds(description="Seconds to search for accurate code.")]
EveryStep = Annotated[bool, Field(description="List the proved steps and the definitions too.")]
Target = Literal["numpy", "torch", "jax"]


class Tools:
    def __init__(self, top: Path) -> None:
        self._top = top  # it is also the working folder

    def check_text(
        self,
        text: Annotated[str, Field(max_length=MAX_TEXT)],
        format: Literal["markdown", "latex", "rst", "notebook"] = "markdown",
        given: Given = (),
        timeout: Timeout = None,
        every_step: EveryStep = False,
    ) -> Judgement:
        """Check every step of the derivations in a text. Lists the steps that are not proved."""
        path = Path(f"<text>{_SUFFIXES[format]}")
        note = self._note(path, (*self._declarations(path), *given), text)
        return judgement(check_one(note, timeout, _DOCUMENT_LIMIT), every_step)

    def check_file(
        self, path: File, given: Given = (), timeout: Timeout = None, every_step: EveryStep = False
    ) -> Judgement:
        """Check every step of a Markdown, LaTeX or reStructuredText file, or of a notebook."""
        return judgement(check_one(self._file(path, given), timeout, _DOCUMENT_LIMIT), every_step)

    def decide(self, claim: Tex, given: Given = (), timeout: Timeout = None) -> Judgement:
        """Prove or refute an equation or an inequality, for all the values that `given` allows."""
        note = self._formula(claim, given)
        formula = _only_formula(note)
        statements = statements_of(formula)
        if len(statements) != 1 or not statements[0].links:
            raise InputError("a claim is one equation or inequality; put what is assumed in given")
        links = statements[0].links

        def is_claimed(found: CheckedNote) -> bool:
            return len(claiming(found.steps)) == len(found.steps) >= len(links)

        checked = _own_steps(check_one(note, timeout))
        if not is_claimed(checked) or any(step.code == "equation" for step in checked.steps):
            # A lone a = b may define a, or be there to solve. In a = a = b it is a claim.
            chain = self._formula(f"{formula[: links[0].start]} = {formula}", given)
            again = _own_steps(check_one(chain, timeout))
            checked = replace(again, steps=again.steps[1:])
        fault = "not all of it reads as a claim; relate its sides by =, <, ≤, > or ≥"
        return judgement(checked, True, [] if is_claimed(checked) else [fault])

    def emit_formula(
        self,
        tex: Tex,
        given: Given = (),
        target: Target = "numpy",
        allow_refuted: bool = False,
        timeout: Seconds = _EMIT_TIMEOUT,
    ) -> Code:
        """Write an expression, or `f(x) = ...`, as code that avoids cancellation and overflow."""
        formula = _only_formula(self._formula(tex, given))
        if len(statements_of(formula)) != 1:
            raise InputError("give one formula; put what is assumed in given")
        note = self._formula(" ".join(formula.split()), given)  # so that line 1 is the whole chain
        return _code(note, "1", target, allow_refuted, timeout)

    def emit_equation(
        self,
        path: File,
        label: Annotated[str | int, Field(description=r"A \label, a \tag or a line number.")],
        given: Given = (),
        target: Target = "numpy",
        allow_refuted: bool = False,
        timeout: Seconds = _EMIT_TIMEOUT,
    ) -> Code:
        """Write an equation of a document as accurate code, with the document's definitions."""
        return _code(self._file(path, given), str(label), target, allow_refuted, timeout)

    def _file(self, name: str, given: Sequence[str]) -> Note:
        try:
            place = (self._top / name).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"{name!r} is not a path that can be followed") from error
        if not place.is_relative_to(self._top):
            raise InputError(f"{printable(name)} is outside the folder that derive mcp serves")
        if place.suffix.lower() not in readers.DOCUMENTS:
            endings = ", ".join(readers.DOCUMENTS)
            raise InputError(f"derive mcp runs no code, and reads only files ending in {endings}")
        path = place.relative_to(self._top)
        return self._note(path, (*self._declarations(path), *given))

    def _formula(self, tex: str, given: Sequence[str]) -> Note:
        lines = "\n".join(filter(str.strip, _DELIMITERS.sub("", tex.strip()).splitlines()))
        return self._note(Path("<formula>.tex"), given, f"\\[{lines}\n\\]")

    def _note(self, path: Path, given: Sequence[str], text: str | None = None) -> Note:
        readers.require_declarations(given)
        note = readers.note_at(path, given, Project(self._top), text)  # files change between calls
        if note.problems and not note.document.blocks:
            raise InputError(_errors(note)[0])
        return note

    def _declarations(self, path: Path) -> tuple[str, ...]:
        return settings_for(path, Project(self._top)).declarations


def _own_steps(note: CheckedNote) -> CheckedNote:
    return replace(note, steps=tuple(step for step in note.steps if step.position.path != GIVEN))


def _only_formula(note: Note) -> str:
    found = [b for b in note.document.blocks if isinstance(b, Maths) and b.places[0].path != GIVEN]
    if len(found) != 1 or found[0].fault:
        raise InputError(found[0].fault if len(found) == 1 else "give one formula, in TeX")
    return found[0].text


def _errors(note: Note) -> list[str]:
    return list(map(printing.line, Outcome([CheckedNote(note)]).errors()))


def _code(note: Note, label: str, target: str, allow_refuted: bool, timeout: float) -> Code:
    found = equations.located_in(note, label)
    if found.verdict == Verdict.REFUTED and not allow_refuted:
        raise InputError(f"{found.standing}. No code was written; allow_refuted writes it anyway")
    try:
        module = Crew().call("derive.checking.equations:emitted", found, target, timeout=timeout)
    except TimeoutError:
        raise InputError(f"the time ran out after {timeout:g} s, and no code was written") from None
    except WorkerError as error:
        raise InputError(f"no code was written: {error}") from error
    return Code(
        source=module.source,
        function=found.equation.name,
        arguments=[symbol.data.name for symbol in found.equation.arguments],
        verdict=found.verdict,
        standing=found.standing,
        readings=list(found.equation.guesses),
        shortfalls=list(map(str, module.shortfalls)),
        errors=_errors(note),
    )
