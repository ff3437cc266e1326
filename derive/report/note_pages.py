"""The report on documents: index.html, derivations.tex and its PDF."""

from collections.abc import Sequence
from pathlib import Path

from derive.report import note_html, note_latex
from derive.report.folder import ensure_writable, publish
from derive.report.notes import NoteView
from derive.report.pdf import PdfError, compile_pdf

HTML, TEX, PDF = FILES = "index.html", "derivations.tex", "derivations.pdf"


def write(notes: Sequence[NoteView], folder: Path) -> tuple[list[str], str]:
    """The names of the files written, and why there is no PDF, if so."""
    ensure_writable(folder, FILES)
    source, page = note_latex.document(notes), note_html.page(notes)
    files: dict[str, bytes | None] = {HTML: page.encode(), TEX: source.encode()}
    try:
        files[PDF], no_pdf = compile_pdf(source)[0], ""
    except PdfError as error:
        files[PDF], no_pdf = None, str(error)
    publish(folder, files)
    return sorted(name for name, content in files.items() if content), no_pdf
