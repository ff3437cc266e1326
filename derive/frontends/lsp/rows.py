"""Where the steps of a checked document stand in the text that its author sees."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from derive.documents.document import Maths, Position
from derive.documents.formats import Document
from derive.documents.outline import statements_in
from derive.documents.syntax.nodes import Node

LINE_END = re.compile(r"\r\n|\r|\n")
_TOKEN = re.compile(r"\\[A-Za-z@]+|\\?.?")
_PREFIX = re.compile(r"\\(left|[bB]igg?l?|arg(\s*\\[,!])?)\s*$")  # outside its node's span
_BRACE = re.compile(r"\\.|[{}]")


class Span(NamedTuple):
    start: Position
    end: Position  # just after it


class Row(NamedTuple):
    """A relation sign and its two sides, as they were parsed."""

    maths: Maths
    sign: int
    left: Node
    right: Node
    is_first: bool


class Rows:
    def __init__(self, document: Document, text_of: Callable[[Path], str]) -> None:
        self.text_of = text_of
        self._lines: dict[Path, list[str]] = {}
        self._formulas: dict[Path, list[Maths]] = defaultdict(list)
        for block in document.blocks:
            if isinstance(block, Maths):
                self._formulas[block.places[0].path].append(block)

    def lines(self, path: Path) -> list[str]:
        """Without a byte order mark, which the reader does not count."""
        if path not in self._lines:
            self._lines[path] = LINE_END.split(self.text_of(path).removeprefix("\ufeff"))
        return self._lines[path]

    def line(self, place: Position) -> str:
        return "".join(self.lines(place.path)[place.line - 1 : place.line])

    def formula(self, place: Position) -> Maths | None:
        """The last to start at or before it."""
        formulas = self._formulas[place.path]
        count = bisect_right(formulas, place, key=lambda maths: maths.places[0])
        return formulas[count - 1] if count else None

    def row(self, sign: Position) -> Row | None:
        maths = self.formula(sign)
        for statement in statements_in(maths.text) if maths and not maths.fault else ():
            for number, link in enumerate(statement.links):
                if maths and maths.places[link.start] == sign:
                    left, right = statement.operands[number : number + 2]
                    return Row(maths, link.start, left, right, number == 0)
        return None

    def extent(self, sign: Position, with_opening: bool = False) -> Span:
        """From a sign to the end of its right side; perhaps with the side that opens its chain."""
        if (row := self.row(sign)) is None:
            return self.token(sign)
        is_opened = with_opening and row.is_first and row.left.kind != "empty"
        start = row.left.start if is_opened else row.sign
        return self.span(row.maths, start, max(row.right.end, row.sign + 1)) or self.token(sign)

    def token(self, place: Position) -> Span:
        found = _TOKEN.match(self.line(place), place.column - 1)
        return Span(place, Position(place.path, place.line, found.end() + 1 if found else 1))

    def span(self, maths: Maths, start: int, end: int) -> Span | None:
        """What was written for a part of a formula's text, with its macros whole."""
        if prefix := _PREFIX.search(maths.text, max(0, start - 12), start):
            start = prefix.start()
        places = list(maths.places[start:end])
        if not places or len({place.path for place in places}) > 1:
            return None
        span = Span(min(places), self.token(max(places)).end)
        braces = _BRACE.findall(self.text(span))
        missing = braces.count("{") - braces.count("}")
        closers = re.compile(rf"(\s*\}}){{,{max(missing, 0)}}}")
        found = closers.match(self.line(span.end), span.end.column - 1)
        column = max(span.end.column, found.end() + 1 if found else 0)
        return Span(span.start, Position(span.end.path, span.end.line, column))

    def text(self, span: Span) -> str:
        start, end = span
        lines = self.lines(start.path)[start.line - 1 : end.line]
        if lines:
            lines[-1] = lines[-1][: end.column - 1]
        return "\n".join(lines)[start.column - 1 :]
