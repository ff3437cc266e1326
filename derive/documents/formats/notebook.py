"""Jupyter notebooks: the Markdown cells, each character placed where the file holds it."""

import json
import re
from array import array
from json.decoder import scanstring  # type: ignore[attr-defined]
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from pathlib import Path
from typing import Any

from derive.documents.formats import markdown
from derive.documents.formats.builder import Builder
from derive.documents.formats.excerpts import DIRECTIVE, FAULT, Excerpt, check_length
from derive.errors import InputError

_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|.", re.DOTALL)
_UNWANTED = re.compile(rf"\r\n?|[{DIRECTIVE}{FAULT}\ud800-\udfff]")


class _String(str):
    span: tuple[int, int]  # in the file, between its quotes


def read(path: Path, text: str, builder: Builder) -> None:
    cells = _markdown_cells(text)
    check_length(sum(len(string) for strings in cells.values() for string in strings))
    start = builder.atlas.add(path, text)
    for number, strings in cells.items():
        written = (found for string in strings for found in _CHARACTER.finditer(text, *string.span))
        source = Excerpt("".join(strings), array("i", (start + one.start() for one in written)))
        source = source.sub(_UNWANTED, lambda found: "\n" if found[0][0] == "\r" else " ")
        if source.text:
            builder.atlas.add_cell(number, source)
            markdown.read(source, builder)


def _markdown_cells(text: str) -> dict[int, list[_String]]:
    decoder: Any = json.JSONDecoder()
    decoder.parse_string = _located
    decoder.scan_once = py_make_scanner(decoder)
    try:
        notebook = decoder.decode(text)
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "it is nested too deeply"
        raise InputError(f"it is not a notebook's JSON: {cause}") from error
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise InputError("it has no list of cells, as notebooks have from version 4 on")
    cells = {}
    for number, cell in enumerate(notebook["cells"], start=1):
        kind = cell.get("cell_type") if isinstance(cell, dict) else None
        if kind not in ("markdown", "code", "raw"):
            raise InputError(f"the cell_type of cell {number} is not markdown, code or raw")
        if kind == "markdown":
            source = cell.get("source", [])
            cells[number] = source if isinstance(source, list) else [source]
            if not all(isinstance(string, _String) for string in cells[number]):
                raise InputError(f"the source of cell {number} is not text")
    return cells


def _located(text: str, start: int, strict: bool) -> tuple[_String, int]:
    value, end = scanstring(text, start, strict)
    string = _String(value)
    string.span = start, end - 1
    return string, end
