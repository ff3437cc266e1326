"""The command line. Each command imports what it needs, so that `--help` starts at once."""

import io
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from derive.errors import InputError
from derive.language.derivations import Derivation
from derive.results import Verdict

FAILED, BAD_INPUT = 1, 2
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
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the cross-checks.")] = 0,
) -> None:
    """Prove, emit, cross-check and report the catalogue."""
    with _reporting_bad_input():
        derivations = _from_catalogue(names or ())
        folder = DEFAULT_FOLDER if out is None and not names else out
        with _progress() as progress:
            from derive import pipeline
            from derive.report import terminal

            run = pipeline.run(derivations, folder, seed, progress)
    terminal.summarise(Console(), run.report)
    if run.written:
        typer.echo(f"Wrote to {folder}: {', '.join(run.written)}")
    if run.no_pdf:
        typer.echo(f"No PDF: {run.no_pdf}", err=True)
    raise typer.Exit(0 if run.report.passed else FAILED)


@app.command("list")
def list_derivations() -> None:
    """Name the derivations in the catalogue."""
    derivations = _from_catalogue(())
    width = max(len(derivation.name) for derivation in derivations)
    for derivation in derivations:
        typer.echo(f"{derivation.name:{width}}  {derivation.title}")


@app.command()
def show(name: Annotated[str, typer.Argument(metavar="NAME", help="As `list` gives it.")]) -> None:
    """Prove one derivation and print it step by step."""
    with _reporting_bad_input():
        (derivation,) = _from_catalogue([name])
        with _progress() as progress:
            progress(f"proving {name}")
            from derive.decide import check_derivation
            from derive.report import terminal

            result = check_derivation(derivation)
    terminal.show(Console(), result)
    raise typer.Exit(FAILED if result.verdict is Verdict.REFUTED else 0)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ∇
    # Unwind as for Ctrl-C, so that workers stop and a half-made report is taken back.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    app(prog_name="derive")


def _from_catalogue(names: Sequence[str]) -> list[Derivation]:
    """Those named, or else all."""
    from derive.catalogue import CATALOGUE

    for name in names:
        if name not in CATALOGUE:
            raise InputError(f"no derivation is named {name!r}; choose from {', '.join(CATALOGUE)}")
    return [CATALOGUE[name] for name in dict.fromkeys(names or CATALOGUE)]


@contextmanager
def _reporting_bad_input() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from error


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One line that changes in a terminal, and a line per message in a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda message: typer.echo(message, err=True)
        return
    with console.status("starting") as status:
        yield lambda message: status.update(Text(message))
