"""Which row of which statement a label, a tag or a line number means."""

import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from derive.documents.outline import Entry
from derive.documents.syntax.tokens import tokens_of
from derive.documents.syntax.trees import EQUALITIES
from derive.errors import InputError

SIGNS = (*EQUALITIES, "leftarrow", "<", "<=", ">", ">=", "approx", "propto")
_DOCUMENT = re.compile(r"(.+?\.(?:tex|ltx|md|markdown|qmd|rmd|mdx|rst|txt|ipynb|py)):(.+)", re.I)
_ANY_FILE = re.compile(r"((?:[A-Za-z]:[\\/])?+[^:]+):(.+)")
_LAYOUT = re.compile(r"\\(?:begin|end)\b|\\\\")
_ONE_NUMBER = re.compile(r"\s*\\begin\s*\{(equation|multline)")
_MOST_LISTED = 5


class Row(NamedTuple):
    entry: Entry
    operand: int
    label: str = ""
    others: tuple[Entry, ...] = ()  # further equations that the label may have meant


def split_reference(reference: str) -> tuple[Path, str]:
    """`paper.tex:eq:loss` as the document and the label. Both may hold colons."""
    for colon in re.finditer(":(?=.)", reference):
        if os.path.isfile(reference[: colon.start()]):
            return Path(reference[: colon.start()]), reference[colon.end() :]
    found = _DOCUMENT.fullmatch(reference) or _ANY_FILE.fullmatch(reference)
    if found is None:
        raise InputError(f"{reference!r} names no equation; write DOCUMENT:LABEL or DOCUMENT:LINE")
    return Path(found[1]), found[2]


def is_equation(entry: Entry) -> bool:
    """A chain of values, or a display with no relation at all."""
    if not entry.signs:
        return entry.maths.is_display and entry.statement.is_new_row and not entry.statement.lead
    return entry.signs[0] in SIGNS


def whole(entry: Entry) -> Row:
    """Its last row."""
    last = next((n for n, sign in enumerate(entry.signs) if sign not in SIGNS), len(entry.signs))
    return Row(entry, last, next(iter(entry.statement.labels[-1:]), ""))


def row_of(entries: Sequence[Entry], label: str, path: Path | None = None) -> Row:
    """A tag goes before a line of that number, which is one of `path` if that is given."""
    entries = [entry for entry in entries if not entry.maths.is_declaration]
    for wanted in (label, label.removeprefix("(").removesuffix(")")):
        if labelled := [entry for entry in entries if wanted in entry.statement.labels]:
            return _labelled(labelled, entries, wanted)
    if line := re.fullmatch(r"L?([0-9]{1,9})", label):
        own = [entry for entry in entries if path in (None, entry.place(0).path)]
        return _on_line(own, int(line[1]))
    known = list(dict.fromkeys(name for entry in entries for name in entry.statement.labels))
    if not known:
        raise InputError(f"no equation is labelled {label!r}, or at all; give a line number")
    nearest = [name for name in known if label.lower() in name.lower()]
    nearest += get_close_matches(label, known, _MOST_LISTED, 0)
    listed = ", ".join(list(dict.fromkeys(nearest))[:_MOST_LISTED])
    raise InputError(f"no equation is labelled {label!r}; the nearest labels are {listed}")


def line_of(entry: Entry) -> int:
    links = entry.statement.links
    return entry.place(links[0].start if links else entry.statement.operands[0].start).line


def _labelled(labelled: list[Entry], entries: Sequence[Entry], label: str) -> Row:
    maths = labelled[0].maths
    if any(entry.maths is not maths for entry in labelled):
        lines = ", ".join(dict.fromkeys(str(line_of(entry)) for entry in labelled))
        raise InputError(f"the label {label!r} is used on the lines {lines}; give a line number")
    tokens, _ = tokens_of(maths.text)
    place = next((t.start for t in tokens if (t.kind, t.text) == ("label", label)), None)
    own = [entry for entry in entries if entry.maths is maths]
    start, end = (0, len(maths.text)) if place is None else _row_round(maths.text, place)
    rows = [row for entry in own if (row := _within(entry, start, end))]
    return _first(rows, f"the formula labelled {label!r}")._replace(label=label)


def _row_round(text: str, place: int) -> tuple[int, int]:
    """The part of a display that shares the number at this place."""
    if _ONE_NUMBER.match(text):
        return 0, len(text)
    depth, own, breaks = 0, 0, []
    for found in _LAYOUT.finditer(text):
        depth += (found[0] == r"\begin") - (found[0] == r"\end")
        own = depth if found.start() < place else own
        breaks += [(found.start(), depth)] * (found[0] == "\\\\")
    ends = [start for start, depth in breaks if depth <= own]
    before = max((end for end in ends if end < place), default=0)
    return before, min((end for end in ends if end > place), default=len(text))


def _within(entry: Entry, start: int, end: int) -> Row | None:
    """Up to its last operand in this part of the text."""
    operands, last = entry.statement.operands, whole(entry).operand
    inside = [n for n, node in enumerate(operands) if node.start < end and start < node.end]
    return Row(entry, min(max(*inside, 1), last)) if inside and is_equation(entry) else None


def _on_line(entries: Sequence[Entry], line: int) -> Row:
    near = [e for e in entries if e.maths.places[0].line <= line <= e.maths.places[-1].line]
    rows = []
    for entry in near:
        offsets = [n for n, place in enumerate(entry.maths.places) if place.line == line]
        if offsets and (row := _within(entry, offsets[0], offsets[-1] + 1)):
            rows.append(row)
    rows = rows or [whole(entry) for entry in near if is_equation(entry)]
    if not rows and (lines := {line_of(entry) for entry in entries if is_equation(entry)}):
        nearest = sorted(sorted(lines, key=lambda other: abs(other - line))[:_MOST_LISTED])
        listed = ", ".join(map(str, nearest))
        raise InputError(f"line {line} holds no equation; the nearest lines that do are {listed}")
    return _first([row for row in rows if row.entry.maths.is_display] or rows, f"line {line}")


def _first(rows: list[Row], words: str) -> Row:
    """The others are most often its side conditions."""
    if not rows:
        raise InputError(f"{words} holds no equation")
    rows = [row for row in rows if row.entry.signs] or rows
    others = [row.entry for row in rows[1:] if not row.entry.statement.lead]
    others = [entry for entry in others if entry.signs[:1] and entry.signs[0] in EQUALITIES]
    lines = dict.fromkeys(line_of(e) for e in (rows[0].entry, *others) if e.statement.is_new_row)
    if len(lines) > 1:
        listed = ", ".join(map(str, lines))
        raise InputError(f"{words} holds several equations; give one of the lines {listed}")
    return rows[0]._replace(others=tuple(others))
