"""`%%derive` for IPython and Jupyter: a cell of LaTeX or Markdown, checked and typeset."""

import io
import shlex
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand
from rich.console import Console

from derive import service
from derive.checking import printing
from derive.checking.documents import CheckedNote
from derive.checking.outcome import Outcome
from derive.display import html
from derive.documents.findings import Finding
from derive.engine.dispatch import as_timeout
from derive.errors import InputError
from derive.language.chains import Chain
from derive.report import note_html
from derive.report.notes import NoteView

_CELL = Path("<cell>")  # with no suffix, the text itself tells LaTeX from Markdown


@dataclass(frozen=True, repr=False)
class CheckedCell:
    note: CheckedNote

    @property
    def steps(self) -> tuple[Finding, ...]:
        return self.note.steps

    def __bool__(self) -> bool:
        """As `derive check --strict`, so that an assertion cannot pass by accident."""
        outcome = Outcome([self.note], [_CELL], is_strict=True)
        return not (outcome.has_failed or outcome.all_errors())

    def __repr__(self) -> str:
        text, outcome = io.StringIO(), Outcome([self.note])
        console = Console(file=text, force_jupyter=False, color_system=None)
        printing.show(console, outcome, is_verbose=True)
        errors = (printing.line(problem, "error: ") for problem in outcome.all_errors())
        return "\n".join([*errors, text.getvalue().rstrip()])

    def _repr_html_(self) -> str:
        errors = [problem.message for problem in Outcome([self.note]).all_errors()]
        return note_html.fragment(NoteView(_CELL, self.note.source.document, self.steps, errors))


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(_derive, "cell", "derive")
    shell.display_formatter.formatters["text/html"].for_type(Chain, html.unchecked)


@no_var_expand  # or IPython would fill in TeX's {x} and $x
def _derive(line: str, cell: str) -> CheckedCell:
    """Check a cell of LaTeX or Markdown, and show it with a verdict on each row.

    %%derive [--given TEX]... [--timeout S]

    --given TEX   A declaration, such as "\\sigma > 0". May be repeated.
    --timeout S   Seconds for each attempt at a step.
    """
    try:
        options = _options(line)
        seconds = None if options.timeout is None else as_timeout(options.timeout)
        return CheckedCell(service.check_text(cell, _CELL, options.given, seconds))
    except InputError as error:
        raise UsageError(str(error)) from None


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"""{message}; write %%derive [--given "TEX"]... [--timeout S]""")


def _options(line: str) -> Namespace:
    parser = _Parser(add_help=False)
    parser.add_argument("--given", action="append", default=[])
    parser.add_argument("--timeout", type=float)
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""  # a backslash is TeX's
    try:
        arguments = list(words)
    except ValueError:
        parser.error("a quotation mark is never closed")
    return parser.parse_args(arguments)
