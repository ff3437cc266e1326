"""What `check` prints: messages as a compiler gives them, or JSON."""

import json
import os
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from derive.checking import messages
from derive.checking.documents import CheckedNote
from derive.checking.readers import named_paths
from derive.checking.sources import Place, Problem
from derive.checking.verdicts import CheckedFile, CheckedStep
from derive.notes.document import Position
from derive.report import terminal
from derive.report.json import FORMAT, check_fields, result_fields
from derive.report.maths import Maths
from derive.report.notes import VERDICTS, left_out, tally
from derive.report.prose import counted, printable
from derive.report.theorems import findings
from derive.report.view import Report

Checked = CheckedFile | CheckedNote


def problems(file: Checked) -> tuple[Problem, ...]:
    return file.problems if isinstance(file, CheckedFile) else file.source.problems


def verdicts(files: Sequence[Checked], with_silenced: bool = True) -> list[str]:
    return [
        step.result.verdict if isinstance(step, CheckedStep) else step.verdict
        for file in files
        for step in file.steps
        if with_silenced or isinstance(step, CheckedStep) or not step.is_silenced
    ]


def error_line(path: Path, problem: Problem) -> str:
    return f"{_where(problem.path or path, problem.place)}: error: {printable(problem.message)}"


def early_exits(files: Sequence[Checked]) -> Iterator[str]:
    for file in files:
        if isinstance(file, CheckedFile) and (leaving := file.source.early_exit):
            yield f"{_where(file.source.path, leaving.place)}: {leaving.message}"


def without_steps(paths: Sequence[Path], files: Sequence[Checked]) -> Iterator[str]:
    """Each named file that has no step, and each named folder in which no file has one."""
    checked = [file.source.path for file in files if file.steps or problems(file)]
    for path in named_paths(paths):
        is_folder = os.path.isdir(path)
        if not any(one == path or (is_folder and _is_in(one, path)) for one in checked):
            yield f"{_where(path, None)}: --strict found no step to check"


def _is_in(path: Path, folder: Path) -> bool:
    return path.absolute().is_relative_to(folder.absolute())


def failures(notes: Sequence[CheckedNote]) -> Iterator[str]:
    for note in notes:
        places = dict.fromkeys(note.failures, _where(note.source.path, None))
        for step in reversed(note.steps):
            if step.code == "internal":
                places[step.reason] = messages.where(step.position)
        for failure, where in places.items():
            yield f"{where}: internal error, please report it: {printable(failure)}"


def show(console: Console, files: Sequence[Checked], shown: Container[str]) -> None:
    """The steps that have these verdicts, what was skipped, and then how many have each."""
    skipped: set[tuple[Position, str]] = set()  # the pages of a site share its configuration
    for file in files:
        path = file.source.path
        if not file.steps and not problems(file):
            is_bare = isinstance(file, CheckedNote) and not file.source.document.has_maths
            absent = "maths" if is_bare else "steps"
            console.print(Text(f"{_where(path, None)}: no {absent} found"), soft_wrap=True)
        if isinstance(file, CheckedNote):
            for message in messages.messages(file, shown):
                console.print(message, soft_wrap=True)
            for part in file.source.document.skipped:
                if part not in skipped:
                    skipped.add(part)
                    console.print(messages.skipping(file, *part), soft_wrap=True)
            continue
        for step in file.steps:
            if step.result.verdict in shown:
                console.print(*_message(path, step), sep="\n", soft_wrap=True)
    found = verdicts(files)
    summary = f"{counted(len(found), 'step')} in {counted(len(files), 'file')}"
    silenced = len(found) - len(verdicts(files, with_silenced=False))
    summary += f": {tally(found)}" if found else ""
    summary += left_out(silenced, len(skipped))
    if errors := sum(len(problems(file)) for file in files):
        summary += f"; {counted(errors, 'error')}"
    console.print(Text(summary), soft_wrap=True)


def document(files: Sequence[Checked], report: Report | None) -> str:
    counts = Counter(verdicts(files))
    content: dict[str, Any] = {
        "format": FORMAT,
        "files": [
            {
                "path": str(file.source.path),
                "steps": _steps(file),
                "errors": [_error(problem) for problem in problems(file)],
                "skipped": messages.skipped_fields(file) if isinstance(file, CheckedNote) else [],
            }
            for file in files
        ],
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
    }
    if report is not None:
        content["checks"] = [check_fields(c) for part in report.sections for c in part.checks]
    return json.dumps(content, indent=2)


def _where(path: Path, place: Place | None) -> str:
    return ":".join([printable(str(path)), *map(str, place or ())])


def _message(path: Path, step: CheckedStep) -> Iterator[Text]:
    result, claim = step.result, step.result.claim
    reason = f": {printable(step.reason)}" if step.reason else ""
    place = Text(_where(path, step.place), "bold")
    yield Text.assemble(place, ": ", terminal.styled(result.verdict), reason)
    yield Text(f"    {Maths.of(claim.lhs)}")
    yield Text(f"  {Maths.sign(claim.relation)} {Maths.of(claim.rhs)}")
    if result.hypotheses:
        yield Text(f"  given {'; '.join(str(Maths.of(fact)) for fact in result.hypotheses)}", "dim")
    for finding in findings(result):
        yield Text("  " + "".join(map(str, finding)))
    if step.suspect not in (None, step.place):
        yield Text(f"  Suspect the row at {_where(path, step.suspect)}, which breaks both steps.")


def _error(problem: Problem) -> dict[str, Any]:
    path = {"path": str(problem.path)} if problem.path else {}
    return {**path, **_fields(problem.place), "message": problem.message}


def _steps(file: Checked) -> list[dict[str, Any]]:
    if isinstance(file, CheckedNote):
        return [messages.fields(file, step) for step in file.steps]
    return [_step(step) for step in file.steps]


def _fields(place: Place | None) -> dict[str, int]:
    return place._asdict() if place else {}


def _step(step: CheckedStep) -> dict[str, Any]:
    suspect = {"suspect_line": step.suspect.line} if step.suspect else {}
    return {**_fields(step.place), **result_fields(step.result), **suspect, "reason": step.reason}
