"""An equation of a document with the verdict on it, and its code."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.checking import documents, readers
from derive.checking.sources import Note
from derive.codegen import Module, module_of
from derive.codegen.targets import target_named
from derive.display.theorems import plain
from derive.documents.equations import Equation, equation_of
from derive.documents.findings import Finding, claiming, weakest
from derive.errors import InputError
from derive.report.remarks import outcome, suggestion
from derive.results import Verdict


@dataclass(frozen=True)
class Located:
    equation: Equation
    verdict: str  # a `Verdict` or "unread": that of its weakest step; or else "definition"
    steps: tuple[Finding, ...] = ()  # those that claim something, up to its row

    @property
    def standing(self) -> str:
        """The verdict as a clause, with the conditions or the reason."""
        if self.verdict == "definition":
            return "it is a definition, so there is nothing to prove"
        if not self.steps:
            return "it was not proved: its steps were not checked"
        if self.verdict == Verdict.PROVED:
            return "it was proved"
        if self.verdict == Verdict.CONDITIONAL:
            conditions = dict.fromkeys(one for step in self.steps for one in step.conditions)
            return f"it was proved, provided that {'; '.join(conditions)}"
        step = next(step for step in self.steps if step.verdict == self.verdict)
        opening = "it was refuted" if self.verdict == Verdict.REFUTED else "it was not proved"
        sentences = (plain(one) for one in (*outcome(step), *suggestion(step)))
        place = f"{opening}: the step on line {step.position.line} is {step.verdict}."
        return " ".join([place, *sentences]).removesuffix(".")


def located(path: Path, label: str, given: Sequence[str] = ()) -> Located:
    """Nothing is executed. Raises `InputError`."""
    if path.suffix.lower() == ".py":
        raise InputError(f"{path} is a program, but a document is needed")
    readers.require_declarations(given)
    return located_in(readers.note_at(path, given), label)


def located_in(note: Note, label: str) -> Located:
    """For a document that was read already."""
    if note.problems and not note.document.blocks:
        raise InputError(f"{note.path}: {note.problems[0].message}")
    try:
        equation = equation_of(note.document.blocks, label, note.path)
    except InputError as error:
        raise InputError(f"{note.path}:{label}: {error}") from None
    return with_verdict(equation, note)


def with_verdict(equation: Equation, note: Note) -> Located:
    """Unless it is a definition, the document is checked as `derive check` would."""
    if equation.is_definition:
        return Located(equation, "definition")
    checked = documents.check_one(note)
    own = [step for step in checked.steps if step.position in equation.steps]
    steps = tuple(claiming(own))
    if not steps and any(step.code == "internal" for step in checked.steps):
        raise InputError(f"{note.path}: {checked.steps[0].reason}")
    if not own:
        return Located(equation, Verdict.UNKNOWN)
    worst = weakest(steps)
    return Located(equation, worst.verdict if worst else "definition", steps)


def emitted(found: Located, target: str = "numpy", seconds: float = 0) -> Module:
    """Whatever its verdict, which the docstring gives. An `InputError` says if it has no code.

    A worker passes the `seconds` that it has, and keeps to them itself.
    """
    equation = found.equation
    place = equation.position
    where = f"Equation {equation.label}" if equation.label else f"Line {place.line}"
    notes = [
        f"It is written: {equation.source}",
        *(f"The page defines {words}." for words in equation.definitions),
        *(f"Reading: {words}." for words in equation.guesses),
    ]
    summary = f"{where} of {place.path.name}: {found.standing}."
    target_named(target)
    try:
        return module_of(
            equation.term, equation.arguments, equation.given, target, equation.name, summary, notes
        )
    except InputError as error:
        raise InputError(f"{where} cannot be written as code: {error}") from None
