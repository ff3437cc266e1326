"""A page as sections, theorems, proofs, examples and sentences, with its statements in order."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile

from derive.documents.document import Block, Maths, Position, Prose
from derive.documents.syntax.nodes import Node, Statement
from derive.documents.syntax.statements import statements_of
from derive.documents.words import find

NEVER = sys.maxsize
_SIZE = re.compile(r"\\(left|[bB]igg?l?)\s*$")  # of an opening bracket, whose token starts later
_BREAK = re.compile(
    r"((?<!\bi\.i\.d)(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\bw\.r\.t)[.!?](?:\s+|$)|。\s*|\n\n)"
)
_FULL_STOP = re.compile(r"\.\s*(\\end\{\w+\*?\}\s*)*$")
SILENCING = re.compile(r"ignore\s+([a-z\s,-]+)")
_END_OF_PROOF = re.compile(r"(∎|□|■|◻|\\(black)?square|\\Box|\bQ\.?E\.?D\.?|证毕)\W*$")
_KINDS = ("theorem", "proof", "definition", "remark", "assumption", "example", "branch")
_LONGEST_WORDS = 400  # characters beside a formula that may speak of it
_LONGEST_LEAD_IN = 4000
_MOST_ASIDES = 2  # sentences on each side
_MOST_KEPT = 1 << 13


@dataclass(eq=False)
class Part:
    """A section, or a part of one of these kinds. It holds the entries from `start` to `end`."""

    kind: str
    start: int
    level: int = 0  # of its heading
    is_run_in: bool = False  # it opens with a word such as "Example.", and nothing marks its end
    end: int = NEVER
    sure_end: int = NEVER  # it surely reaches so far
    proof: Part | None = None  # of a theorem


@dataclass(eq=False)
class Sentence:
    paragraph: Part
    section: list[Sentence]  # all that are not empty, with the title first
    place: int  # among those
    lead_up: str = ""  # the words of the sentence before it in its paragraph
    words: str = ""
    entries: list[Entry] = field(default_factory=list)

    @cached_property
    def has_display(self) -> bool:
        return any(entry.maths.is_display for entry in self.entries)

    @cached_property
    def asides(self) -> str:
        """The sentences just before and after it that show no formula, and may speak of its own."""
        before = self.section[max(self.place - _MOST_ASIDES, 0) : self.place][::-1]
        after = self.section[self.place + 1 : self.place + 1 + _MOST_ASIDES]
        runs = (takewhile(lambda one: not one.has_display, run) for run in (before, after))
        return ". ".join(one.words for run in runs for one in run)

    @property
    def start(self) -> int:
        return self.entries[0].index

    @property
    def end(self) -> int:
        return self.entries[-1].index + 1


@dataclass(eq=False)
class Entry:
    """One statement, in its place."""

    index: int
    maths: Maths
    statement: Statement
    sentence: Sentence
    parts: tuple[Part, ...]  # those that hold it: boxes, and then from the outermost in
    section: int  # the count of headings before it
    before: str  # the words of its sentence since the statement before
    after: str = ""  # and up to the next
    previous: Entry | None = None  # in its sentence
    continues: Entry | None = None  # if it opens with its sign, the one that it goes on from
    lead_in: str = ""  # all the words since the formula before, with the sentences that have none

    @cached_property
    def operands(self) -> tuple[Node, ...]:
        first, *rest = self.statement.operands
        return (self.continues.statement.operands[-1] if self.continues else first, *rest)

    @property
    def text(self) -> str:
        """The running text round it, with its own source if it stands in the line."""
        own = "" if self.maths.is_display else self.maths.text[:60]
        return f"{self.lead_in}${own}${self.after}"

    @property
    def section_end(self) -> int:
        return next(part.end for part in reversed(self.parts) if part.kind == "section")

    @cached_property
    def signs(self) -> list[str]:
        return [link.sign for link in self.statement.links]

    def is_in(self, kind: str, surely: bool = False) -> bool:
        return any(p.kind == kind and not (surely and self.index >= p.sure_end) for p in self.parts)

    def source(self, operand: int) -> str:
        if operand == 0 and self.continues:
            return self.continues.source(-1)
        node = self.statement.operands[operand]
        size = _SIZE.search(self.maths.text, max(0, node.start - 12), node.start)
        return " ".join(self.maths.text[size.start() if size else node.start : node.end].split())

    def place(self, offset: int) -> Position:
        return self.maths.places[min(offset, len(self.maths.places) - 1)]


def is_listed(entry: Entry) -> bool:
    """Whether only a comma or "and" stands between it and the statement before."""
    return entry.previous is not None and bool(find(r"^[\s,;，、]*<and>?\s*$", entry.before))


def entries_of(blocks: Sequence[Block]) -> list[Entry]:
    outline, title = _Outline(), list[str]()
    for block in [*blocks, Prose("")]:
        if isinstance(block, Prose) and block.is_heading:
            title.append(block.text)
            level = block.level
        elif title and isinstance(block, Prose):
            outline.heading("".join(title).strip(), level)
            title = []
        if isinstance(block, Maths):
            outline.formula(block)
        elif not block.is_heading:
            outline.prose(block)
    outline.finish()
    return outline.entries


# An editor has the same page outlined again after each key, with few of its parts changed.
@lru_cache(maxsize=_MOST_KEPT)
def statements_in(text: str) -> tuple[Statement, ...]:
    return tuple(statements_of(text))


@lru_cache(maxsize=_MOST_KEPT)
def _sentences(gap: str) -> tuple[tuple[str, str], ...]:
    """The words of each, and what ends it."""
    pieces = _BREAK.split(gap)
    return tuple(zip(pieces[::2], [*pieces[1::2], ""], strict=True))


@lru_cache(maxsize=_MOST_KEPT)
def _kind_of(words: str) -> str:
    """Of the part that they open, as in "Lemma 2 (Jensen)." or "Proof:"."""
    ending = r"( of [^:]*)?[\s\d.]*([:：(（]|\W*$)"
    return next((kind for kind in _KINDS if find(rf"^\W*<{kind}>{ending}", words[:80])), "")


class _Outline:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._open = [Part("section", 0, NEVER)]
        self._sentence = Sentence(Part("paragraph", 0), [], 0)
        self._gap = self._title = self._words = self._lead_in = ""
        self._section = 0
        self._boxes: dict[int, Part] = {}
        self._theorem: Part | None = None  # the last, while it awaits its proof

    def prose(self, block: Prose) -> None:
        self._gap += block.text
        if kind := block.opens or block.closes:
            self.finish()
            if block.opens:
                self._start(kind, is_run_in=False)
            elif places := [p for p, one in enumerate(self._open) if one.kind == kind]:
                self._close(places[-1])

    def heading(self, title: str, level: int) -> None:
        self.finish()
        kind = _kind_of(title)
        if kind != "proof" and title != self._title:  # a slide may go on under the same title
            ended = (p for p, one in enumerate(self._open) if one.kind != "section")
            deeper = (p for p, one in enumerate(self._open) if one.level >= level)
            self._close(min([*ended, *deeper, len(self._open)]))
            self._open.append(Part("section", len(self.entries), level))
            self._section, self._title = self._section + 1, title
            self._sentence = Sentence(self._sentence.paragraph, [], 0, words=title)
            self._new_sentence(is_new_paragraph=True)
        if kind:
            self._start(kind, is_run_in=kind == "theorem")

    def formula(self, maths: Maths) -> None:
        if maths.is_declaration and SILENCING.fullmatch(maths.text):
            return
        self._read_gap(maths.is_display)
        for statement in () if maths.fault else statements_in(maths.text):
            self._add(maths, statement)
        if _END_OF_PROOF.search(maths.text[-40:]):
            self._end_proof()

    def finish(self) -> None:
        self._gap += "\n\n"
        self._read_gap(False)
        self._new_sentence(is_new_paragraph=True)

    def _add(self, maths: Maths, statement: Statement) -> None:
        self._say(f" {statement.lead} " if statement.lead else "")
        sentence, before = self._sentence, self._words[-_LONGEST_WORDS:]
        parts = (*self._remarks(maths), *self._open)
        entry = Entry(len(self.entries), maths, statement, sentence, parts, self._section, before)
        entry.previous = sentence.entries[-1] if sentence.entries else None
        entry.lead_in, self._lead_in = self._lead_in, ""
        if statement.operands[0].kind == "empty":
            earlier = [one for one in self.entries[-6:] if one.section == self._section]
            shown = [one for one in earlier if one.maths.is_display and one.statement.is_new_row]
            entry.continues = next(reversed((shown if maths.is_display else []) or earlier), None)
        self._words = ""
        sentence.entries.append(entry)
        self.entries.append(entry)

    def _remarks(self, maths: Maths) -> Iterator[Part]:
        """A box is one, unless it only frames a theorem, a definition or the like."""
        for number in maths.boxes:
            box = self._boxes.setdefault(number, Part("remark", len(self.entries)))
            box.end = len(self.entries) + 1
            if self._open[-1].kind == "section" or self._open[-1].start < box.start:
                yield box

    def _say(self, words: str) -> None:
        self._words += words
        sentence = self._sentence
        sentence.words = f"{sentence.words} {words}"[-4 * _LONGEST_WORDS :]
        if sentence.entries:
            sentence.entries[-1].after = self._words[:_LONGEST_WORDS]

    def _read_gap(self, is_before_display: bool) -> None:
        """A display stands within its paragraph, whatever blank lines are round it."""
        self._lead_in = (self._lead_in + self._gap)[-_LONGEST_LEAD_IN:]
        gap, self._gap = self._gap.rstrip() if is_before_display else self._gap, ""
        last = self._sentence.entries[-1].maths if self._sentence.entries else None
        if last and last.is_display:
            goes_on = re.match(r"\s*[,;，(a-zа-я]", gap) or find(r"^\W*<where>", gap[:40])
            if goes_on or (not gap and last.text.endswith(",")):
                gap = gap.lstrip()
            if not goes_on or _FULL_STOP.search(last.text[-60:]):
                self._new_sentence(is_new_paragraph=False)
        for words, ending in _sentences(gap):
            is_opening = not self._sentence.entries and not self._sentence.words.strip()
            kind, inner = _kind_of(words) if is_opening else "", self._open[-1]
            is_title = inner.kind == kind and inner.start == len(self.entries)
            if kind and (inner.is_run_in or not is_title):
                self._start(kind, is_run_in=True)
            self._say(words.replace("\n", " "))
            if _END_OF_PROOF.search(words[-40:]):
                self._end_proof()
            if ending:
                self._new_sentence("\n\n" in ending)

    def _new_sentence(self, is_new_paragraph: bool) -> None:
        old, self._words = self._sentence, ""
        if old.entries or old.words.strip():
            old.section.append(old)
        place = old.section, len(old.section)
        lead_up = old.words if old.words.strip() else old.lead_up
        self._sentence = Sentence(old.paragraph, *place, lead_up)
        if is_new_paragraph:
            old.paragraph.end = len(self.entries)
            self._sentence = Sentence(Part("paragraph", len(self.entries)), *place)
            for part in self._open:
                if part.is_run_in and part.start < len(self.entries):
                    part.sure_end = min(part.sure_end, len(self.entries))

    def _start(self, kind: str, is_run_in: bool) -> None:
        ends = {"branch": ("branch",), "proof": ("theorem", "proof", "branch")}.get(kind, _KINDS)
        loose = (p for p, one in enumerate(self._open) if one.is_run_in and one.kind in ends)
        self._close(min(loose, default=len(self._open)))
        self._open.append(part := Part(kind, len(self.entries), is_run_in=is_run_in))
        if kind == "proof" and self._theorem:
            self._theorem.proof = part
        if kind != "branch":
            self._theorem = part if kind == "theorem" else None

    def _end_proof(self) -> None:
        proofs = [p for p, one in enumerate(self._open) if one.kind == "proof" and one.is_run_in]
        self._close(proofs[-1] if proofs else len(self._open))

    def _close(self, place: int) -> None:
        for part in self._open[place:]:
            part.end = len(self.entries)
        del self._open[place:]
