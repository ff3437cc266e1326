"""What `check` prints: messages as a compiler gives them, or JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from derive.checking import messages
from derive.checking.chains import CheckedStep
from derive.checking.documents import CheckedNote
from derive.checking.outcome import Outcome
from derive.checking.sources import Place, Problem
from derive.checking.steps import Checked, Step, file_of, is_docstring
from derive.display.maths import Maths
from derive.display.prose import counted, printable
from derive.display.text import styled
from derive.display.theorems import findings, plain
from derive.documents.document import Position
from derive.report.json import FORMAT, check_fields, result_fields
from derive.report.notes import VERDICTS, left_out, tally
from derive.report.view import Report


def line(problem: Problem, label: str = "") -> str:
    return f"{_where(problem.path or Path(), problem.place)}: {label}{printable(problem.message)}"


def show(console: Console, outcome: Outcome, is_verbose: bool = False) -> None:
    """The steps that fail the run, what was skipped, and then how many have each verdict."""

    def is_shown(step: Step) -> bool:
        return outcome.fails(step) or (is_verbose and not step.is_silenced)

    def say(*lines: Text) -> None:
        console.print(*lines, sep="\n", soft_wrap=True)

    skipped: set[tuple[Position, str]] = set()  # the pages of a site share its configuration
    for file in outcome.files:
        path = file.source.path
        is_expected = is_docstring(file) and path not in outcome.named  # most code has no maths
        if not file.steps and not file.source.problems and not is_expected:
            is_bare = isinstance(file, CheckedNote) and not file.source.document.has_maths
            say(Text(f"{_where(path, None)}: no {'maths' if is_bare else 'steps'} found"))
        if not isinstance(file, CheckedNote):
            for step in filter(is_shown, file.steps):
                say(*_message(path, step, outcome.history(step)))
            continue
        for group in messages.groups(s for s in file.steps if is_shown(s) or outcome.has_caveat(s)):
            if is_shown(group[0]):
                say(messages.in_full(file, group, outcome.history(group[0])))
            else:
                say(messages.in_a_line(file, group[0]))
        for part in file.source.document.skipped:
            if part not in skipped:
                skipped.add(part)
                say(messages.skipping(file, *part))
    for problem in outcome.unchecked:
        say(Text(line(problem, "regression: ")))
    say(Text(summary(outcome)))


def summary(outcome: Outcome) -> str:
    files = outcome.files
    steps: list[Step] = [step for file in files for step in file.steps]
    skipped = {p for f in files if isinstance(f, CheckedNote) for p in f.source.document.skipped}
    words = f"{counted(len(steps), 'step')} in {counted(len(set(map(file_of, files))), 'file')}"
    words += f": {tally(step.verdict for step in steps)}" if steps else ""
    words += left_out(sum(step.is_silenced for step in steps), len(skipped))
    if errors := len(list(outcome.errors())):
        words += f"; {counted(errors, 'error')}"
    if outcome.comparison:
        words += f"; {counted(outcome.faults, 'regression')} against the baseline"
        if not outcome.faults and not errors and not outcome.comparison.is_current:
            words += ", which --update-baseline would change"
    return words


def document(outcome: Outcome, report: Report | None) -> str:
    counts = Counter[str](step.verdict for file in outcome.files for step in file.steps)
    found: dict[str, Any] = {
        "format": FORMAT,
        "files": [_file(file, outcome) for file in outcome.files],
        "counts": {verdict: counts[verdict] for verdict in VERDICTS},
    }
    if outcome.comparison:
        unchecked = list(map(_error, outcome.unchecked))
        found["baseline"] = {"regressions": outcome.faults, "unchecked": unchecked}
    if report is not None:
        found["checks"] = list(map(check_fields, report.checks))
    return json.dumps(found, indent=2)


def _where(path: Path, place: Place | None) -> str:
    return ":".join([printable(str(path)), *map(str, place or ())])


def _message(path: Path, step: CheckedStep, more: Sequence[str]) -> Iterator[Text]:
    result, claim = step.result, step.result.claim
    reason = f": {printable(step.reason)}" if step.reason else ""
    place = Text(_where(path, step.place), "bold")
    yield Text.assemble(place, ": ", styled(result.verdict), reason)
    yield Text(f"    {Maths.of(claim.lhs)}")
    yield Text(f"  {Maths.sign(claim.relation)} {Maths.of(claim.rhs)}")
    if result.hypotheses:
        yield Text(f"  given {'; '.join(str(Maths.of(fact)) for fact in result.hypotheses)}", "dim")
    for finding in findings(result):
        yield Text("  " + plain(finding))
    if step.suspect not in (None, step.place):
        yield Text(f"  Suspect the row at {_where(path, step.suspect)}, which breaks both steps.")
    yield from (Text(f"  {printable(sentence)}") for sentence in more)


def _error(problem: Problem) -> dict[str, Any]:
    path = {"path": str(problem.path)} if problem.path else {}
    return {**path, **_fields(problem.place), "message": problem.message}


def _file(file: Checked, outcome: Outcome) -> dict[str, Any]:
    if isinstance(file, CheckedNote):
        steps = [messages.fields(file, step) for step in file.steps]
        skipped = messages.skipped_fields(file)
    else:
        steps, skipped = [_step(step) for step in file.steps], []
    for number, fields in enumerate(steps if outcome.comparison else ()):
        fields["regression"] = outcome.fails(file.steps[number])
    errors = list(map(_error, file.source.problems))
    return {"path": str(file.source.path), "steps": steps, "errors": errors, "skipped": skipped}


def _fields(place: Place | None) -> dict[str, int]:
    return place._asdict() if place else {}


def _step(step: CheckedStep) -> dict[str, Any]:
    suspect = {"suspect_line": step.suspect.line} if step.suspect else {}
    return {**_fields(step.place), **result_fields(step.result), **suspect, "reason": step.reason}
