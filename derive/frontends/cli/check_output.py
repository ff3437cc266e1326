"""What `derive check` prints and writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import typer
from rich.console import Console

from derive.checking import annotations, printing
from derive.checking.baseline import Baseline
from derive.checking.documents import CheckedNote
from derive.checking.outcome import Outcome
from derive.checking.steps import Checked
from derive.engine.dispatch import TIMEOUT
from derive.errors import InputError
from derive.frontends.cli.console import reporting_errors, say_what_was_written, status
from derive.report import terminal
from derive.report.view import Report


@dataclass
class Written:
    """What came of `--report`."""

    folders: list[tuple[Path, Sequence[str], str]] = field(default_factory=list)
    report: Report | None = None  # on the Python files
    notes: Sequence[str] = ()
    error: str = ""

    @property
    def has_failed(self) -> bool:
        sections = self.report.sections if self.report else ()
        return any(section.checks_failed or section.experiments_failed for section in sections)


def write_report(folder: Path | None, files: Sequence[Checked], timeout: float | None) -> Written:
    written = Written()
    if folder is None:
        return written
    from derive.frontends.cli import check_report

    seconds = timeout or TIMEOUT
    documents = [file for file in files if isinstance(file, CheckedNote)]
    programs = [file for file in files if not isinstance(file, CheckedNote)]
    try:
        if any(file.steps for file in programs):
            with status() as progress:
                run, written.notes = check_report.write(programs, folder, seconds, progress)
            written.report = run.report
            written.folders.append((folder, run.written, run.no_pdf))
            folder /= check_report.BESIDE_PYTHON
        if any(file.source.document.blocks for file in documents):
            written.folders.append((folder, *check_report.write_documents(documents, folder)))
    except InputError as error:
        written.error = f"error: no report was written: {error}"
    return written


def show(outcome: Outcome, written: Written, form: str, is_verbose: bool) -> None:
    errors = [printing.line(problem, "error: ") for problem in outcome.errors()]
    remarks = list(map(printing.line, (*outcome.omissions(), *outcome.internal_errors())))
    # GitHub obeys commands on standard error too, so there a file's text goes only in annotations.
    lines = [] if form == "github" else errors + remarks
    for line in filter(None, [*lines, written.error, *(f"note: {n}" for n in written.notes)]):
        typer.echo(line, err=True)
    if form == "json":
        typer.echo(printing.document(outcome, written.report))
    elif form == "text":
        printing.show(Console(), outcome, is_verbose)
    else:
        is_sarif = form == "sarif"
        for line in [annotations.sarif(outcome)] if is_sarif else annotations.github(outcome):
            typer.echo(line)
        typer.echo(printing.summary(outcome), err=True)
    if written.report and form != "json":
        terminal.summarise_checks(Console(stderr=form != "text"), written.report)
    for each in written.folders:
        say_what_was_written(*each, err=form != "text")


def update_baseline(baseline: Baseline, outcome: Outcome) -> None:
    with reporting_errors():
        if any(outcome.errors()) or any(outcome.internal_errors()):
            raise InputError(f"{baseline.path} is left as it was, as not every step was checked")
        baseline.update(outcome.files, outcome.named)
    typer.echo(f"Wrote the baseline {baseline.path}", err=True)
