"""`derive check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from derive.engine.dispatch import as_timeout
from derive.engine.workers import warm
from derive.errors import InputError
from derive.frontends.cli.console import BAD_INPUT, FAILED, reporting_errors

_PATHS = "Documents, Python files, folders, or - for standard input. Settings may name them."
_DOCSTRINGS = "Check the docstrings of Python files, and run nothing."
_STRICT = "Fail unless there are steps, and all are proved."
_GIVEN = "A declaration for every document. May be repeated."
_TIMEOUT = "Seconds for each attempt at a step."
_BASELINE = "Fail only on a new refutation, or on a step that is no longer accepted."
_UPDATE = "Record the verdicts in the baseline."
_FORMAT = "Plain messages, or annotations for a pull request."


class Format(StrEnum):
    text = "text"
    github = "github"
    sarif = "sarif"


def check(
    paths: Annotated[list[Path] | None, Argument(metavar="PATH", help=_PATHS)] = None,
    docstrings: Annotated[bool, Option("--docstrings", help=_DOCSTRINGS)] = False,
    given: Annotated[list[str] | None, Option(metavar="TEX", help=_GIVEN)] = None,
    timeout: Annotated[float | None, Option(metavar="S", help=_TIMEOUT)] = None,
    strict: Annotated[bool, Option("--strict", help=_STRICT)] = False,
    baseline: Annotated[Path | None, Option(metavar="FILE", help=_BASELINE)] = None,
    update: Annotated[bool, Option("--update-baseline", help=_UPDATE)] = False,
    output_format: Annotated[Format, Option(help=_FORMAT)] = Format.text,
    as_json: Annotated[bool, Option("--json", help="Print every step, as JSON.")] = False,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Show every step.")] = False,
    report: Annotated[Path | None, Option(metavar="DIR", help="Also write a report there.")] = None,
) -> None:
    """Decide every step in your notes and files. A Python file that you name is executed."""
    warm()
    from derive.checking.outcome import Outcome
    from derive.checking.regressions import Comparison
    from derive.frontends.cli import check_input, check_output

    with reporting_errors():
        if as_json and output_format != Format.text:
            raise InputError(f"choose either --json or --output-format {output_format}")
        seconds = None if timeout is None else as_timeout(timeout)
        paths = paths or check_input.default_paths()
        stored = check_input.baseline_for(paths, baseline, update)
        if report is not None:
            from derive.frontends.cli import check_report

            check_report.prepare(paths, report, docstrings)
        files = check_input.checked(paths, given or (), seconds, docstrings)
    comparison = Comparison(stored, files) if stored and not update else None
    outcome = Outcome(files, paths, strict, comparison)
    written = check_output.write_report(report, files, seconds)
    check_output.show(outcome, written, "json" if as_json else output_format, verbose)
    if stored and update:
        check_output.update_baseline(stored, outcome)
    if written.error or any(outcome.errors()):
        raise Exit(BAD_INPUT)
    raise Exit(FAILED if written.has_failed or (outcome.has_failed and not update) else 0)
