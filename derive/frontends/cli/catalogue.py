"""`derive all`, `list` and `show`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from derive.engine.dispatch import check_derivation
from derive.errors import InputError
from derive.frontends.cli.console import FAILED, reporting_errors, say_what_was_written, status
from derive.language.derivations import Derivation
from derive.results import Verdict

DEFAULT_FOLDER = Path("reports")
_NAMES = typer.Argument(metavar="NAME", help="Run only these derivations.")
_OUT = "Where to write the report. By default `reports`; with names, nowhere."
_FORMULAS = typer.Option("--formulas", help="Name their formulas, with the arguments.")


def run_all(
    names: Annotated[list[str] | None, _NAMES] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help=_OUT)] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of all sampling.")] = 0,
) -> None:
    """Prove, emit, cross-check and report the catalogue."""
    with reporting_errors():
        derivations = _from_catalogue(names or ())
        folder = DEFAULT_FOLDER if out is None and not names else out
        with status() as progress:
            from derive import pipeline
            from derive.report import terminal
            from derive.report.folder import pictures_in, require_replaceable

            if folder is not None:
                require_replaceable(folder, pictures_in(folder))
            run = pipeline.run(derivations, folder, seed, progress)
    terminal.summarise(Console(), run.report)
    say_what_was_written(folder, run.written, run.no_pdf)
    raise typer.Exit(0 if run.report.passed else FAILED)


def list_derivations(formulas: Annotated[bool, _FORMULAS] = False) -> None:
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


def show(name: Annotated[str, typer.Argument(metavar="NAME", help="As `list` gives it.")]) -> None:
    """Prove one derivation and print it step by step."""
    with reporting_errors():
        (derivation,) = _from_catalogue([name])
        with status() as progress:
            progress(f"proving {name}")
            from derive.report import terminal

            result = check_derivation(derivation)
    terminal.show(Console(), result)
    raise typer.Exit(FAILED if result.verdict is Verdict.REFUTED else 0)


def _from_catalogue(names: Sequence[str]) -> list[Derivation]:
    """Those named, or else all."""
    from derive.catalogue import CATALOGUE

    for name in names:
        if name not in CATALOGUE:
            raise InputError(f"no derivation is named {name!r}; choose from {', '.join(CATALOGUE)}")
    return [CATALOGUE[name] for name in dict.fromkeys(names or CATALOGUE)]
