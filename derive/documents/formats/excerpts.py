"""Text that remembers where each of its characters was written, however it is cut and joined."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, overload

from derive.documents.document import Position
from derive.documents.formats.limits import MAX_TEXT
from derive.errors import InputError

# Decoded text holds neither, so they can fence what one pass tells the next.
DIRECTIVE, FAULT = "\0", "\1"


@dataclass(frozen=True)
class Excerpt:
    text: str
    offsets: array[int]  # of each character, in an atlas

    @staticmethod
    def at(text: str, offset: int) -> Excerpt:
        """Text that was not written, and stands for what is at the offset."""
        return Excerpt(text, array("i", [offset]) * len(text))

    @staticmethod
    def join(parts: Iterable[Excerpt]) -> Excerpt:
        texts, offsets = [], array("i")
        for part in parts:
            texts.append(part.text)
            offsets += part.offsets
        return Excerpt("".join(texts), offsets)

    def __getitem__(self, part: slice) -> Excerpt:
        return Excerpt(self.text[part], self.offsets[part])

    def strip(self) -> Excerpt:
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def sub(
        self, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str | Excerpt]
    ) -> Excerpt:
        parts, done = [], 0
        for found in pattern.finditer(self.text):
            if (new := change(found)) != found[0]:
                new = Excerpt.at(new, self.offsets[found.start()]) if isinstance(new, str) else new
                parts += [self[done : found.start()], new]
                done = found.end()
        return Excerpt.join([*parts, self[done:]]) if parts else self

    def part(self, found: re.Match[str], group: int | str = 0) -> Excerpt:
        return self[found.start(group) : found.end(group)]


class Row(NamedTuple):
    """A line as its author sees it, and a column in it."""

    text: str
    column: int
    line: int
    cell: int | None = None  # in a notebook, `line` counts within the cell


class Atlas:
    """The files of one document, laid end to end, so that a number names a place in them."""

    def __init__(self) -> None:
        self.size = 0
        self.span: tuple[int, ...] = ()  # the first and last offset, if only a part is the document
        self._starts: list[int] = []
        self._lines: list[tuple[Path, int]] = []
        self._files: dict[Path, tuple[int, list[str]]] = {}
        self._inclusions: dict[Path, tuple[int, ...]] = {}  # the offsets that lead to each file
        self._cells: list[tuple[int, Excerpt]] = []

    @property
    def paths(self) -> list[Path]:
        return list(self._files)

    def add(self, path: Path, text: str) -> int:
        """Returns the offset of the text's first character."""
        start, lines = self.size, text.split("\n")
        self._files[path] = len(self._starts), lines
        for number, line in enumerate(lines, start=1):
            self._starts.append(self.size)
            self._lines.append((path, number))
            self.size += len(line) + 1
        return start

    def excerpt(self, path: Path, text: str) -> Excerpt:
        check_length(self.size + len(text))
        start = self.add(path, text)
        return Excerpt(text, array("i", range(start, start + len(text))))

    def add_cell(self, number: int, source: Excerpt) -> None:
        self._cells.append((number, source))

    def add_inclusion(self, path: Path, offset: int) -> None:
        self._inclusions[path] = self.order(self.position(offset))

    def digest(self) -> str:
        """A hash of every file's name and text."""
        return sha256(ascii((self._files, self.span)).encode()).hexdigest()

    def order(self, position: Position) -> tuple[int, ...]:
        """A key that sorts positions as a reader meets them."""
        return *self._inclusions.get(position.path, ()), self._offset(position)

    def _offset(self, position: Position) -> int:
        return self._starts[self._files[position.path][0] + position.line - 1] + position.column - 1

    def position(self, offset: int) -> Position:
        index = bisect_right(self._starts, offset) - 1
        return Position(*self._lines[index], offset - self._starts[index] + 1)

    def row(self, position: Position) -> Row:
        lines, offset = self._files[position.path][1], self._offset(position)
        found = bisect_right(self._cells, offset, key=lambda cell: cell[1].offsets[0])
        if not found or self.position(self._cells[found - 1][1].offsets[0]).path != position.path:
            return Row(lines[position.line - 1], position.column, position.line)
        number, cell = self._cells[found - 1]
        index = bisect_right(cell.offsets, offset) - 1
        start = cell.text.rfind("\n", 0, index) + 1
        text = cell.text[start:].partition("\n")[0]
        return Row(text, index - start + 1, cell.text.count("\n", 0, start) + 1, number)


class Places(Sequence[Position]):
    """Few of a formula's positions are ever asked for."""

    def __init__(self, atlas: Atlas, offsets: Sequence[int]) -> None:
        self._atlas, self._offsets = atlas, offsets

    def __len__(self) -> int:
        return len(self._offsets)

    @overload
    def __getitem__(self, index: int) -> Position: ...
    @overload
    def __getitem__(self, index: slice) -> Places: ...
    def __getitem__(self, index: int | slice) -> Position | Places:
        if isinstance(index, slice):
            return Places(self._atlas, self._offsets[index])
        return self._atlas.position(self._offsets[index])


def decode(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line, byte = error.object.count(b"\n", 0, error.start) + 1, error.object[error.start]
        cause = f"line {line} has the byte 0x{byte:02X}"
        raise InputError(f"its encoding is not UTF-8 ({cause}); save it as UTF-8") from error
    if "\0" in text:
        raise InputError("it holds NUL bytes, so its encoding is not UTF-8; save it as UTF-8")
    return re.sub(r"\r\r?\n|\r", "\n", text).replace(FAULT, " ")


def check_length(characters: int) -> None:
    if characters > MAX_TEXT:
        raise InputError(f"it is longer than {MAX_TEXT:,} characters; split it")
