"""The command line. Each command imports what it needs, so that `--help` starts at once."""

import ast
import io
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.text import Text

from derive.decide import TIMEOUT, as_timeout, check_derivation
from derive.errors import InputError, InternalError, Terminated
from derive.language.derivations import Derivation
from derive.results import Verdict
from derive.workers import warm

if TYPE_CHECKING:
    from derive.checking.printing import Checked
    from derive.checking.sources import Note, Source

FAILED, BAD_INPUT, INTERNAL_ERROR = 1, 2, 3
DEFAULT_FOLDER = Path("reports")

app = typer.Typer(
    help="A verifier for the mathematics of machine learning and statistics.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command("all")
def run_all(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="NAME", help="Run only these derivations.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where to write the report. By default `reports`; with names, nowhere.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of all sampling.")] = 0,
) -> None:
    """Prove, emit, cross-check and report the catalogue."""
    with _reporting_errors():
        derivations = _from_catalogue(names or ())
        folder = DEFAULT_FOLDER if out is None and not names else out
        with _progress() as progress:
            from derive import pipeline
            from derive.report import terminal
            from derive.report.folder import pictures_in, require_replaceable

            if folder is not None:
                require_replaceable(folder, pictures_in(folder))
            run = pipeline.run(derivations, folder, seed, progress)
    terminal.summarise(Console(), run.report)
    _say_what_was_written(folder, run.written, run.no_pdf)
    raise typer.Exit(0 if run.report.passed else FAILED)


@app.command()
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
    from derive.checking import printing, readers
    from derive.checking.documents import CheckedNote
    from derive.report import terminal
    from derive.report.notes import PASSING, VERDICTS

    with _reporting_errors():
        seconds = None if timeout is None else as_timeout(timeout)
        if report is not None:
            from derive.checking import reporting

            reporting.prepare(paths, report)
        sources = readers.read_all(paths, given or ())
        files = _checked(sources, seconds)
    errors = [printing.error_line(f.source.path, p) for f in files for p in printing.problems(f)]
    documents = [file for file in files if isinstance(file, CheckedNote)]
    programs = [file for file in files if not isinstance(file, CheckedNote)]
    run, notes, written = None, list[str](), list[tuple[Path, Sequence[str], str]]()
    try:
        if report is not None and any(file.steps for file in programs):
            with _progress() as progress:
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
        _say_what_was_written(*each, err=as_json)
    has_failed = not failing.isdisjoint(printing.verdicts(files, with_silenced=False))
    has_failed |= strict and bool(omitted)
    if run:
        has_failed |= any(s.checks_failed or s.experiments_failed for s in run.report.sections)
    raise typer.Exit(BAD_INPUT if errors else FAILED if has_failed else 0)


def _checked(sources: Sequence["Source | Note"], timeout: float | None) -> list["Checked"]:
    from derive.checking import documents, verdicts
    from derive.checking.sources import Note, Source

    files: list[Checked] = []
    if programs := [source for source in sources if isinstance(source, Source)]:
        with _bar("steps") as progress:
            files += verdicts.check(programs, timeout or TIMEOUT, progress)
    if notes := [source for source in sources if isinstance(source, Note)]:
        with _bar("documents", len(notes)) as progress:
            files += documents.check(notes, timeout, progress)
    by_path = {file.source.path: file for file in files}
    return [by_path[source.path] for source in sources]


@app.command()
def audit(
    function: Annotated[
        str, typer.Argument(metavar="MODULE:FUNCTION", help="Or FILE.py:FUNCTION.")
    ],
    against: Annotated[
        str,
        typer.Option(metavar="FORMULA", help="As `list --formulas` gives it, or FILE.py:NAME."),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A further argument or attribute. May be repeated."
        ),
    ] = None,
    output: Annotated[
        str | None, typer.Option(metavar="KEY", help="The part to audit, of a tuple or a dict.")
    ] = None,
    dtypes: Annotated[
        list[str] | None,
        typer.Option("--dtype", metavar="NAME", help="Judge precision in this. May be repeated."),
    ] = None,
    shape: Annotated[
        str | None, typer.Option(metavar="N,N,...", help="The one shape to call it with.")
    ] = None,
    library: Annotated[
        str | None, typer.Option(metavar="NAME", help="numpy, torch or jax. By default, found.")
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option(
            "--constant",
            metavar="NAME",
            help="A parameter that is meant to get no gradient. May be repeated.",
        ),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", help="Draws of an estimator at each input.")
    ] = None,
) -> None:
    """Run your NumPy, PyTorch or JAX function against a proved formula. Its module is executed."""
    warm()
    from derive import auditing
    from derive.checking.execution import output_to_stderr

    with _reporting_errors(), output_to_stderr():
        result = auditing.audit(
            function,
            against,
            strict=strict,
            settings=dict(map(_setting, settings or ())),
            output=output,
            shape=_sizes(shape),
            dtypes=dtypes or (),
            library=library,
            samples=samples,
            constants=constants or (),
        )
    typer.echo(result.to_json() if as_json else repr(result))
    raise typer.Exit(0 if result.passed else FAILED)


def _setting(text: str) -> tuple[str, object]:
    """The value is a Python literal, or else a string."""
    name, sign, value = text.partition("=")
    if not sign or not name.isidentifier():
        raise InputError(f"--set takes NAME=VALUE, such as beta=1, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, value


def _sizes(shape: str | None) -> list[int] | None:
    try:
        return None if shape is None else [int(n) for n in shape.strip("()[],").split(",")]
    except ValueError:
        raise InputError(f"--shape takes sizes such as 8,4,16,16, not {shape!r}") from None


@app.command("list")
def list_derivations(
    formulas: Annotated[
        bool, typer.Option("--formulas", help="Name their formulas, with the arguments.")
    ] = False,
) -> None:
    """Name the derivations in the catalogue."""
    derivations = _from_catalogue(())
    if formulas:
        for each in (each for derivation in derivations for each in derivation.formulas):
            arguments = ", ".join(map(str, each.arguments))
            typer.echo(f"{each.name}({arguments})  {each.summary}")
        return
    width = max(len(derivation.name) for derivation in derivations)
    for derivation in derivations:
        typer.echo(f"{derivation.name:{width}}  {derivation.title}")


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="NAME", help="As `list` gives it.")]) -> None:
    """Prove one derivation and print it step by step."""
    with _reporting_errors():
        (derivation,) = _from_catalogue([name])
        with _progress() as progress:
            progress(f"proving {name}")
            from derive.report import terminal

            result = check_derivation(derivation)
    terminal.show(Console(), result)
    raise typer.Exit(FAILED if result.verdict is Verdict.REFUTED else 0)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ∇
    # Unwind as for Ctrl-C, so that workers stop and a half-made report is taken back.
    signal.signal(signal.SIGTERM, _terminate)
    app(prog_name="derive")


def _terminate(number: int, frame: object) -> None:
    raise Terminated(128 + number)


def _say_what_was_written(
    folder: Path | None, names: Sequence[str], no_pdf: str, err: bool = False
) -> None:
    if names:
        typer.echo(f"Wrote to {folder}: {', '.join(names)}", err=err)
    if no_pdf:
        typer.echo(f"No PDF: {no_pdf}", err=True)


def _from_catalogue(names: Sequence[str]) -> list[Derivation]:
    """Those named, or else all."""
    from derive.catalogue import CATALOGUE

    for name in names:
        if name not in CATALOGUE:
            raise InputError(f"no derivation is named {name!r}; choose from {', '.join(CATALOGUE)}")
    return [CATALOGUE[name] for name in dict.fromkeys(names or CATALOGUE)]


@contextmanager
def _reporting_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from error
    except InternalError as error:
        typer.echo(f"internal error, please report it: {error}", err=True)
        raise typer.Exit(INTERNAL_ERROR) from error


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line that changes in a terminal, and a line per message in a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda message: typer.echo(message, err=True)
        return
    with console.status("starting") as status:
        yield lambda message: status.update(Text(message))


@contextmanager
def _bar(things: str, total: int | None = None) -> Iterator[Callable[[int, int], None]]:
    """Shown only in a terminal, and gone when the work is done."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda done, total: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "checking", BarColumn(), MofNCompleteColumn(), things, TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, total: bar.update(task, completed=done, total=total)
