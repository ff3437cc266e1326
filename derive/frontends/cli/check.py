"""`derive check`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from derive.decide import TIMEOUT, as_timeout
from derive.errors import InputError
from derive.frontends.cli.console import (
    BAD_INPUT,
    FAILED,
    bar,
    reporting_errors,
    say_what_was_written,
    status,
)
from derive.results import Verdict
from derive.workers import warm


def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Markdown, LaTeX, notebooks, text, Python, folders, or - for standard input.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print every step, as JSON.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail unless there are steps, and all are proved.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also write a report there.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="TEX", help="A declaration for every document. May be repeated."),
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every step.")] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Seconds for each attempt at a step.")
    ] = None,
) -> None:
    """Decide every step in your notes and files. A Python file that you name is executed."""
    warm()
    from derive import service
    from derive.checking import printing
    from derive.checking.documents import CheckedNote
    from derive.report import terminal
    from derive.report.notes import PASSING, VERDICTS

    with reporting_errors():
        seconds = None if timeout is None else as_timeout(timeout)
        if report is not None:
            from derive.checking import reporting

            reporting.prepare(paths, report)
        files = service.check_paths(paths, given or (), seconds, bar)
    errors = [printing.error_line(f.source.path, p) for f in files for p in printing.problems(f)]
    documents = [file for file in files if isinstance(file, CheckedNote)]
    programs = [file for file in files if not isinstance(file, CheckedNote)]
    run, notes, written = None, list[str](), list[tuple[Path, Sequence[str], str]]()
    try:
        if report is not None and any(file.steps for file in programs):
            with status() as progress:
                run, notes = reporting.write(programs, report, seconds or TIMEOUT, progress)
            written.append((report, run.written, run.no_pdf))
        if report is not None and any(file.source.document.blocks for file in documents):
            folder = report / reporting.BESIDE_PYTHON if run else report
            written.append((folder, *reporting.write_documents(documents, folder)))
    except InputError as error:
        errors.append(f"error: no report was written: {error}")
    omitted = [
        *printing.early_exits(files),
        *printing.without_steps(paths if strict else (), files),
    ]
    remarks = [*omitted, *(f"note: {note}" for note in notes), *printing.failures(documents)]
    for line in [*errors, *remarks]:
        typer.echo(line, err=True)
    failing = set(VERDICTS) - PASSING if strict else {Verdict.REFUTED}
    if as_json:
        typer.echo(printing.document(files, run.report if run else None))
    else:
        printing.show(Console(), files, VERDICTS if verbose else failing)
        if run:
            terminal.summarise_checks(Console(), run.report)
    for each in written:
        say_what_was_written(*each, err=as_json)
    has_failed = not failing.isdisjoint(printing.verdicts(files, with_silenced=False))
    has_failed |= strict and bool(omitted)
    if run:
        has_failed |= any(s.checks_failed or s.experiments_failed for s in run.report.sections)
    raise typer.Exit(BAD_INPUT if errors else FAILED if has_failed else 0)
