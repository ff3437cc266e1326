"""What the commands share: an option, exit statuses, errors and signs of progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.text import Text

from derive.errors import InputError, InternalError

FAILED, BAD_INPUT, INTERNAL_ERROR = 1, 2, 3


def repeated(flag: str, metavar: str, words: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{words} May be repeated.")


Given = Annotated[list[str] | None, repeated("--given", "TEX", "A declaration for the document.")]


def say_what_was_written(
    folder: Path | None, names: Sequence[str], no_pdf: str, err: bool = False
) -> None:
    if names:
        typer.echo(f"Wrote to {folder}: {', '.join(names)}", err=err)
    if no_pdf:
        typer.echo(f"No PDF: {no_pdf}", err=True)


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from error
    except InternalError as error:
        typer.echo(f"internal error, please report it: {error}", err=True)
        raise typer.Exit(INTERNAL_ERROR) from error


@contextmanager
def status() -> Iterator[Callable[[str], None]]:
    """One line that changes in a terminal, and a line per message in a log."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda message: typer.echo(message, err=True)
        return
    with console.status("starting") as status:
        yield lambda message: status.update(Text(message))


@contextmanager
def bar(things: str, total: int | None = None) -> Iterator[Callable[[int, int], None]]:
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
