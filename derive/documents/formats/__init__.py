"""Bytes to blocks: the prose and the formulas of a document, whatever its format."""

import os
import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from derive.documents.document import Block, Maths
from derive.documents.formats import latex, markdown, notebook, sites
from derive.documents.formats.builder import Builder, Document
from derive.documents.formats.excerpts import Excerpt, decode
from derive.documents.formats.project import Project, top_of
from derive.documents.syntax.statements import statements_of
from derive.errors import InputError

if TYPE_CHECKING:
    from derive.documents.formats.docstrings import Docstring

__all__ = [
    "GIVEN",
    "Document",
    "Project",
    "blocks_of",
    "document_in",
    "document_of",
    "require_readable",
    "top_of",
]

GIVEN = Path("--given")  # where declarations from the command line are said to stand
_LOOKS_LIKE_LATEX = re.compile(r"^\\(documentclass|begin\{document\}|section)|^% *derive:", re.M)
_LOOKS_LIKE_RST = re.compile(r"\A(?!.*```).*^\.\. (math::|derive:)", re.M | re.S)


def blocks_of(path: Path, content: bytes) -> list[Block]:
    return document_of(path, content).blocks


def document_of(
    path: Path, content: bytes, given: Sequence[str] = (), project: Project | None = None
) -> Document:
    """The suffix names the format; without one, the text does. Raises `InputError`."""
    text, suffix = decode(content), path.suffix.lower()
    builder = _builder(path, given, project)
    if suffix == ".ipynb" or (not suffix and re.match(r'\s*\{\s*"', text)):
        notebook.read(path, text, builder)
    elif suffix in (".tex", ".ltx") or (not suffix and _LOOKS_LIKE_LATEX.search(text)):
        latex.read(path, text, builder)
    elif suffix == ".rst" or (not suffix and _LOOKS_LIKE_RST.search(text)):
        from derive.documents.formats import restructured

        restructured.read(builder.atlas.excerpt(path, text), builder)
    else:
        markdown.read(builder.atlas.excerpt(path, text), builder, is_plain=suffix in ("", ".txt"))
    return builder.finish()


def document_in(
    path: Path,
    text: str,
    docstring: "Docstring",
    given: Sequence[str] = (),
    project: Project | None = None,
) -> Document:
    """One docstring of the Python file with this text, as a document of its own."""
    from derive.documents.formats import restructured

    builder = _builder(path, given, project)
    builder.names = docstring.parameters
    start = builder.atlas.add(path, text)
    offsets = array("i", (start + offset for offset in docstring.source.offsets))
    builder.atlas.span = (*offsets[:1], *offsets[-1:])
    restructured.read(Excerpt(docstring.source.text, offsets), builder)
    return builder.finish()


def require_readable(given: Sequence[str]) -> None:
    for block in document_of(Path("empty.md"), b"", given).blocks if given else ():
        if isinstance(block, Maths):
            operands = (node for one in statements_of(block.text) for node in one.operands)
            if cause := block.fault or next((n.text for n in operands if n.kind == "unread"), ""):
                shown = "".join(c if c.isprintable() else " " for c in block.text)
                raise InputError(f"cannot read --given {shown}: {cause}")


def _builder(path: Path, given: Sequence[str], project: Project | None) -> Builder:
    """With the declarations of the command line, and the macros of the file's site."""
    builder = Builder(path, project or Project(top_of(path)))
    declarations = "\n".join(" ".join(one.split()) for one in given)
    if given:
        source = builder.atlas.excerpt(GIVEN, declarations)
        for line in re.finditer(".+", declarations):
            builder.directive(source[line.start() : line.end()])
            builder.prose("\n\n")
    if path.suffix.lower() not in (".tex", ".ltx", ".txt") and os.path.isfile(path):
        sites.read(path, builder)
    return builder
