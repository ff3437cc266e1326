"""`derive emit`."""

from typing import Annotated

import typer

from derive.display.prose import printable
from derive.frontends.cli.console import FAILED, Given, reporting_errors
from derive.results import Verdict

_REFERENCE = r"LABEL is a \label, a \tag or a line number."
_ALLOW = "Write the code even if a step is refuted."


def emit(
    reference: Annotated[str, typer.Argument(metavar="DOCUMENT:LABEL", help=_REFERENCE)],
    target: Annotated[str, typer.Option(metavar="LIBRARY", help="numpy, torch or jax.")] = "numpy",
    given: Given = None,
    allow_refuted: Annotated[bool, typer.Option("--allow-refuted", help=_ALLOW)] = False,
) -> None:
    """Write an equation of a document as a module of accurate code, on standard output."""
    from derive.checking import equations
    from derive.codegen.targets import target_named
    from derive.documents.equations import split_reference

    def say(words: str) -> None:
        typer.echo(printable(f"{reference}: {words}"), err=True)

    with reporting_errors():
        target_named(target)
        found = equations.located(*split_reference(reference), given or ())
        say(found.standing)
        if found.verdict == Verdict.REFUTED and not allow_refuted:
            say("no code was written; --allow-refuted writes it all the same")
            raise typer.Exit(FAILED)
        module = equations.emitted(found, target)
    for words in found.equation.guesses:
        say(f"reading: {words}")
    for shortfall in module.shortfalls:
        say(f"accuracy falls short: {shortfall}")
    typer.echo(module.source.encode(), nl=False)  # Python reads a module as UTF-8 everywhere
