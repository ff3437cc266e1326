"""Bytes to blocks: the prose and the formulas of a document, whatever its format."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from derive.notes.document import Block
from derive.notes.formats import latex, markdown, notebook, sites
from derive.notes.formats.builder import Builder, Document
from derive.notes.formats.excerpts import decode
from derive.notes.formats.project import Project, top_of

__all__ = ["GIVEN", "Document", "Project", "blocks_of", "document_of", "top_of"]

GIVEN = Path("--given")  # where declarations from the command line are said to stand
_LOOKS_LIKE_LATEX = re.compile(r"^\\(documentclass|begin\{document\}|section)|^% *derive:", re.M)


def blocks_of(path: Path, content: bytes) -> list[Block]:
    return document_of(path, content).blocks


def document_of(
    path: Path, content: bytes, given: Sequence[str] = (), project: Project | None = None
) -> Document:
    """The suffix names the format; without one, the text does. Raises `InputError`."""
    builder = Builder(path, project or Project(top_of(path)))
    text, suffix = decode(content), path.suffix.lower()
    declarations = "\n".join(" ".join(one.split()) for one in given)
    if given:
        source = builder.atlas.excerpt(GIVEN, declarations)
        for line in re.finditer(".+", declarations):
            builder.directive(source[line.start() : line.end()])
            builder.prose("\n\n")
    if suffix not in (".tex", ".ltx", ".txt") and os.path.isfile(path):
        sites.read(path, builder)
    if suffix == ".ipynb" or (not suffix and re.match(r'\s*\{\s*"', text)):
        notebook.read(path, text, builder)
    elif suffix in (".tex", ".ltx") or (not suffix and _LOOKS_LIKE_LATEX.search(text)):
        latex.read(path, text, builder)
    else:
        markdown.read(builder.atlas.excerpt(path, text), builder, is_plain=suffix in ("", ".txt"))
    return builder.finish()
