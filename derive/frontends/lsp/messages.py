"""Findings as diagnostics, and as the words of a hover. All of it is plain text."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lsprotocol import types

from derive.checking import messages
from derive.checking.documents import CheckedNote
from derive.display.prose import printable
from derive.display.theorems import plain
from derive.documents.document import Position
from derive.documents.findings import Finding
from derive.frontends.lsp.rows import Rows, Span
from derive.report import remarks
from derive.results import Verdict

Severity = types.DiagnosticSeverity
Units = Callable[[str], int]  # how long a text is, as the editor counts


def groups(note: CheckedNote) -> list[list[Finding]]:
    """The steps of each message. All those that a wrong row breaks share one."""
    return messages.groups(step for step in note.steps if step.code and not step.is_silenced)


def span_of(step: Finding, rows: Rows) -> Span:
    if step.fault:
        return rows.token(step.fault)
    return rows.extent(step.suspect or step.position)


def range_of(span: Span, rows: Rows, units: Units) -> types.Range:
    def converted(place: Position) -> types.Position:
        has_mark = place.line == 1 and rows.text_of(place.path).startswith("\ufeff")
        before = "\ufeff" * has_mark + rows.line(place)[: place.column - 1]
        return types.Position(place.line - 1, units(before))

    return types.Range(converted(span.start), converted(span.end))


def diagnostics(note: CheckedNote, rows: Rows, units: Units) -> dict[Path, list[types.Diagnostic]]:
    """For the document and each file that it includes. The rest is told on its first line."""
    path, document = note.source.path, note.source.document
    found = {one: list[types.Diagnostic]() for one in (path, *document.included)}

    def add(span: Span, severity: Severity, code: str | None, words: str) -> None:
        if span.start.path not in found:
            span, words = rows.token(Position(path, 1, 1)), f"{messages.where(span.start)}: {words}"
        one = types.Diagnostic(range_of(span, rows, units), words, severity, code, source="derive")
        found[span.start.path].append(one)

    for problem in note.source.problems:
        span = rows.token(Position(problem.path or path, *(problem.place or (1, 1))))
        add(span, Severity.Error, None, printable(problem.message))
    for failure in note.failures:
        words = f"internal error, please report it: {printable(failure)}"
        add(rows.token(Position(path, 1, 1)), Severity.Warning, "internal", words)
    for place, words in dict.fromkeys(document.skipped):
        add(rows.token(place), Severity.Hint, None, f"skipped: {printable(words)}")
    for first, *others in groups(note):
        add(span_of(first, rows), _severity(first), first.code, _message(first, others))
    return found


def hover(step: Finding) -> str:
    code = f" [{step.code}]" if step.code else ""
    lines = [f"{step.verdict}{code}{' (silenced)' * step.is_silenced}"]
    if step.suspect and step.suspect != step.position:
        lines.append(f"Suspect the row on line {step.suspect.line}.")
    return "\n".join([*lines, *map(plain, remarks.remarks(step))])


def _severity(step: Finding) -> Severity:
    if step.verdict is Verdict.REFUTED:
        return Severity.Error
    if step.verdict == "unread" or step.code in ("guess", "restriction", "internal"):
        return Severity.Warning
    return Severity.Information if step.verdict is Verdict.UNKNOWN else Severity.Hint


def _message(step: Finding, others: list[Finding]) -> str:
    suggestion = next((one.suggestion for one in (step, *others) if one.suggestion), "")
    why = " ".join(map(plain, remarks.outcome(step))).removeprefix("Why: ")
    lines = [f"{step.verdict}: {why}" if why else str(step.verdict)]
    lines += map(plain, remarks.suggestion(replace(step, suggestion=suggestion)))
    lines += [
        f"This row {'also ' * (one is not step)}breaks the step on line {one.position.line}."
        for one in (step, *others)
        if one.suspect not in (None, one.position)
    ]
    return "\n".join(lines)
