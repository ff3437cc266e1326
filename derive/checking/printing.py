"""What `check` prints: messages as a compiler gives them, or JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from derive.checking.sources import Place, Problem
from derive.checking.verdicts import CheckedFile, CheckedStep
from derive.report import terminal
from derive.report.json import FORMAT, check_fields, result_fields
from derive.report.maths import Maths
from derive.report.prose import counted, printable
from derive.report.theorems import findings
from derive.report.view import Report
from derive.results import Verdict


def error_line(path: Path, problem: Problem) -> str:
    return f"{_where(path, problem.place)}: error: {printable(problem.message)}"


def show(console: Console, files: Sequence[CheckedFile], shown: set[Verdict]) -> None:
    """The steps that have these verdicts, and then how many have each."""
    for file in files:
        path = file.source.path
        if not file.steps and not file.problems:
            console.print(Text(f"{_where(path, None)}: no steps found"), soft_wrap=True)
        for step in file.steps:
            if step.result.verdict in shown:
                console.print(*_message(path, step), sep="\n", soft_wrap=True)
    counts = _counts(files)
    listed = ", ".join(f"{count} {verdict}" for verdict, count in counts.items() if count)
    summary = f"{counted(sum(counts.values()), 'step')} in {counted(len(files), 'file')}"
    summary += f": {listed}" if listed else ""
    if errors := sum(len(file.problems) for file in files):
        summary += f"; {counted(errors, 'error')}"
    console.print(Text(summary), soft_wrap=True)


def document(files: Sequence[CheckedFile], report: Report | None) -> str:
    content: dict[str, Any] = {
        "format": FORMAT,
        "files": [
            {
                "path": str(file.source.path),
                "steps": [_step(step) for step in file.steps],
                "errors": [{**_fields(p.place), "message": p.message} for p in file.problems],
            }
            for file in files
        ],
        "counts": _counts(files),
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


def _counts(files: Sequence[CheckedFile]) -> dict[Verdict, int]:
    counts = Counter(step.result.verdict for file in files for step in file.steps)
    return {verdict: counts[verdict] for verdict in Verdict}


def _fields(place: Place | None) -> dict[str, int]:
    return place._asdict() if place else {}


def _step(step: CheckedStep) -> dict[str, Any]:
    suspect = {"suspect_line": step.suspect.line} if step.suspect else {}
    return {**_fields(step.place), **result_fields(step.result), **suspect, "reason": step.reason}
