"""Collects a document's blocks, as its reader comes upon them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from derive.documents.document import Block, Maths, Position, Prose
from derive.documents.formats.delimiters import closer_of, closing
from derive.documents.formats.excerpts import DIRECTIVE, FAULT, Atlas, Excerpt, Places
from derive.documents.formats.limits import MAX_DEPTH, MAX_FORMULA, MAX_INPUTS
from derive.documents.formats.macros import Macros
from derive.documents.formats.project import FAILURES, MissingError, Project
from derive.errors import InputError

_FAULT = re.compile(f"{FAULT}([^{FAULT}]*){FAULT}")
_DIRECTIVE = re.compile(f"{DIRECTIVE}([^{DIRECTIVE}]*){DIRECTIVE}")
_NAME = r"[A-Za-z](?:[A-Za-z\d]|\\?_(?=[A-Za-z\d]))*+"
_WORD = re.compile(
    rf"\\text\{{ *(?P<text>{_NAME}) *\}}(?!\()"
    r"|\\(?:text[a-z]*|math[a-z]+|operatorname|label|tag|begin|end)\*?\{[^{}]*\}|\\[A-Za-z]+"
    r"|[_^][A-Za-z]"
    rf"|(?P<bare>{_NAME})(?!\()|[A-Za-z]+"
)
_OPERATORS = ("min", "max", "log", "exp", "sum", "det")
_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi"
_GREEK += " psi omega"
_PUNCTUATION = re.compile(r"\\.|[(\[{]|[)\]}]|;|$", re.DOTALL)


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    atlas: Atlas = field(default_factory=Atlas)
    problems: list[tuple[Position, str]] = field(default_factory=list)  # files not included
    skipped: list[tuple[Position, str]] = field(default_factory=list)  # what was not read, and why
    included: list[Path] = field(default_factory=list)  # the other files whose text it holds

    @property
    def has_maths(self) -> bool:
        return any(isinstance(block, Maths) and not block.is_declaration for block in self.blocks)


class Builder:
    def __init__(self, path: Path, project: Project) -> None:
        self.path, self.project = path, project
        self.document = Document()
        self.atlas = self.document.atlas
        self.macros = Macros()
        self.names: frozenset[str] = frozenset()  # of the code that the document describes
        self.level = 0  # of the heading that is being read
        self._parts: list[str] = []
        self._boxes: list[int] = []
        self._numbers = count()
        self._words: list[str] = []
        self._skips = False
        self._inputs, self._within = 0, list[Path]()

    def include(
        self, names: Sequence[str], folders: Sequence[Path], offset: int, is_optional: bool = False
    ) -> Iterator[tuple[Path, str]]:
        """The first such file, which counts as open until the loop ends; or none, with a message.

        The message is an error, unless the file is optional.
        """
        self._inputs += 1
        if self._inputs > MAX_INPUTS:
            raise InputError(f"it includes more than {MAX_INPUTS:,} files")
        try:
            path = self.project.find(names, folders)
            if path.resolve() in (*self._within, self.atlas.position(offset).path.resolve()):
                raise InputError("it includes itself")
            if len(self._within) >= MAX_DEPTH:
                raise InputError(f"files are nested more than {MAX_DEPTH} deep")
            text = self.project.read(path)
        except FAILURES as error:
            cause = error.strerror if isinstance(error, OSError) else error
            is_optional |= isinstance(error, MissingError) and self.macros.is_preamble
            messages = self.document.skipped if is_optional else self.document.problems
            messages.append((self.atlas.position(offset), f"cannot include {names[-1]}: {cause}"))
            return
        self.atlas.add_inclusion(path, offset)
        self._within.append(self.atlas.position(offset).path.resolve())
        yield path, text
        self._within.pop()

    def included(self, name: str, folders: Sequence[Path], offset: int) -> Iterator[Excerpt]:
        """The text of a file for a directive. A name with a leading slash is sought upwards."""
        here = self.atlas.position(offset).path
        own = self.project.folders(here) if name[0] == "/" else [here.parent]
        for path, text in self.include([name.lstrip("/")], [*own, *folders], offset):
            self.document.included.append(path)
            yield self.atlas.excerpt(path, text)

    def prose(self, text: str) -> None:
        self._words.append(text)

    def heading(self, level: int) -> None:
        """Start one; with 0, end it."""
        if not level:
            self._flush()
        self.prose("\n\n")
        if level:
            self._flush()
        self.level = level

    def open(self, kind: str) -> None:
        """Start a part. One of no kind is a box."""
        if not kind:
            self.box(True)
        self._parts.append(kind)
        self._mark(Prose("", opens=kind))

    def close(self) -> None:
        if self._parts:
            if not self._parts[-1]:
                self.box(False)
            self._mark(Prose("", closes=self._parts.pop()))

    def box(self, is_opening: bool) -> None:
        """Start or end a passage that is set off from the running text."""
        self._boxes = [*self._boxes, next(self._numbers)] if is_opening else self._boxes[:-1]

    def skip(self, offset: int, what: str) -> None:
        self.document.skipped.append((self.atlas.position(offset), what))

    def maths(self, source: Excerpt, is_display: bool, fault: str = "") -> None:
        for found in _DIRECTIVE.finditer(source.text):
            self.directive(source.part(found, 1))
        if self._add(source.sub(_DIRECTIVE, lambda _: ""), fault, is_display):
            self._skips = False

    def directive(self, source: Excerpt) -> None:
        """What follows `derive:` in a comment: `skip`, or declarations between semicolons."""
        start = depth = 0
        for found in _PUNCTUATION.finditer(source.text):
            depth += (found[0][-1:] in tuple("([{")) - (found[0][-1:] in tuple(")]}"))
            if not found[0] or (found[0] == ";" and depth <= 0):
                self._declare(source[start : found.start()].strip())
                start = found.end()

    def finish(self) -> Document:
        while self._parts:
            self.close()
        self._flush()
        return self.document

    def _mark(self, mark: Prose) -> None:
        self.prose("\n\n")
        if mark.opens or mark.closes:
            self._flush()
            self.document.blocks.append(mark)

    def _declare(self, source: Excerpt) -> None:
        if re.match(r"skip\b", source.text, re.IGNORECASE):
            self._skips = True
        elif "$" not in source.text:
            self._add(source, is_declaration=True)
        else:  # words and formulas, as on the page
            for number, found in enumerate(re.finditer(r"([^$]*)(\$+|$)", source.text)):
                if number % 2:
                    self._add(source.part(found, 1), is_declaration=True)
                else:
                    self.prose(found[1])

    def _add(
        self,
        source: Excerpt,
        fault: str = "",
        is_display: bool = False,
        is_declaration: bool = False,
    ) -> bool:
        source = source.strip().sub(_WORD, self._named) if self.names else source.strip()
        if not source.text:
            return False
        if found := _FAULT.search(source.text):
            fault, source = found[1], Excerpt.at(found[1].split()[0], source.offsets[found.start()])
        elif len(source.text) > MAX_FORMULA:
            fault = fault or f"it is longer than {MAX_FORMULA:,} characters"
        if fault:
            source = source[:80]
        offsets = source.offsets[:]
        offsets.append(offsets[-1] + 1)
        places = Places(self.atlas, offsets)
        self._flush()
        is_skipped, boxes = self._skips and not is_declaration, tuple(self._boxes[-MAX_DEPTH:])
        self.document.blocks.append(
            Maths(source.text, places, is_display, is_declaration, is_skipped, fault, boxes)
        )
        return True

    def _named(self, found: re.Match[str]) -> str:
        """A parameter such as `margin` is one name: no product of letters, and no word of prose."""
        name = (found["text"] or found["bare"] or "").replace("\\", "")
        if re.fullmatch(r"[A-Za-z]\d", found[0]):  # x1, as code spells it
            return f"{name[0]}_{name[1]}"
        if name not in self.names or name in _OPERATORS or not re.search("[a-z]{2}", name):
            return found[0]
        if name in _GREEK.split():
            return rf"\{name} "
        return found[0] if len(name) < 3 else r"\mathrm{" + name.replace("_", r"\_") + "}"

    def _flush(self) -> None:
        text = re.sub(r"[^\S\n]+", " ", "".join(self._words))
        if text := re.sub(r" ?\n ?\n\s*", "\n\n", text):
            self.document.blocks.append(Prose(text, self.level > 0, self.level))
        self._words.clear()


def is_display(opener: str) -> bool:
    return opener not in ("$", r"\(", r"\\(", r"\begin{math}")


def delimited(
    source: Excerpt, opener: re.Match[str], spans_paragraphs: bool
) -> tuple[Excerpt, int, str]:
    """The formula that opens here, where it ends, and what is wrong with it."""
    stop, is_closed = closing(source.text, opener.end(), opener[0], spans_paragraphs)
    if not is_closed:
        return source[opener.start() : stop], stop, f"{opener[0]} is never closed"
    end = stop + len(closer_of(opener[0]))
    is_kept = "begin" in opener[0] and not opener[0].endswith("math}")
    return source[opener.start() : end] if is_kept else source[opener.end() : stop], end, ""
