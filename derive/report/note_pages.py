"""The report on documents: index.html, derivations.tex and its PDF."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from derive.report import html, latex, written
from derive.report.folder import ensure_writable, publish
from derive.report.mathml import to_mathml
from derive.report.maths import Maths
from derive.report.notes import NoteView
from derive.report.pdf import PdfError, compile_pdf

HTML, TEX, PDF = FILES = "index.html", "derivations.tex", "derivations.pdf"
_LONGEST = 1500  # characters of a side that is typeset: TeX's boxes have a greatest width


def write(notes: Sequence[NoteView], folder: Path) -> tuple[list[str], str]:
    """The names of the files written, and why there is no PDF, if so."""
    ensure_writable(folder, FILES)
    source = latex.render("notes.tex", notes=notes, side=_side, sign=_sign)
    page = html.render("notes.html", notes=notes, side=_html_side, sign=_sign)
    files: dict[str, bytes | None] = {HTML: page.encode(), TEX: source.encode()}
    try:
        files[PDF], no_pdf = compile_pdf(source)[0], ""
    except PdfError as error:
        files[PDF], no_pdf = None, str(error)
    publish(folder, files)
    return sorted(name for name, content in files.items() if content), no_pdf


def _side(source: str) -> str | None:
    return written.typeset(source) if len(source) <= _LONGEST else None


def _html_side(source: str) -> Markup:
    if formula := _side(source):
        with suppress(Exception):  # the converter's errors have no common base
            return Markup(to_mathml(formula, True))
    return Markup("<code>{}</code>").format(source)


def _sign(name: str) -> Maths | str:
    return Maths(formula, name) if (formula := written.sign(name)) else name
