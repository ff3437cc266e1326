"""A document's blocks as paragraphs, headings and rows, each with the steps that stand in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.display.theorems import Sentence
from derive.documents.document import Block, Maths, Position, Prose
from derive.documents.findings import Finding
from derive.documents.outline import SILENCING
from derive.language.latex import width
from derive.report.rows import LABEL, rows_of

_CAVEATS = ("guess", "restriction", "premise")
_IN_LINE = 60  # the width of a display that may stay in the line of words it was written in
_WIDEST_LEFT = 26  # of a left side that the rows below it are aligned after


@dataclass(frozen=True)
class StepView:
    finding: Finding
    number: int  # within its document
    place: str
    remarks: tuple[Sentence, ...]  # why it is not simply proved
    reading: tuple[Sentence, ...]

    @property
    def kind(self) -> str:
        return "silenced" if self.finding.is_silenced else str(self.finding.verdict)

    @property
    def needs_attention(self) -> bool:
        if self.kind == "conditional":
            return self.finding.code in _CAVEATS
        return self.kind in ("refuted", "unknown", "unread", "tested")


@dataclass(frozen=True)
class Formula:
    """In the author's TeX. It is a whole formula, or a part of a row."""

    source: str
    signs: tuple[tuple[int, StepView], ...] = ()  # where the relation of each step starts
    remark: str = ""  # "declared" for derive alone, "skipped", or "broken"

    @property
    def steps(self) -> list[StepView]:
        return [step for _, step in self.signs]


@dataclass(frozen=True)
class Row:
    left: Formula | None  # what stands before the point of alignment, if the row has one
    right: Formula
    tags: tuple[str, ...]
    labels: tuple[str, ...]

    @property
    def steps(self) -> list[StepView]:
        return [*(self.left.steps if self.left else ()), *self.right.steps]

    @property
    def is_left_wide(self) -> bool:
        return self.left is not None and width(self.left.source) > _WIDEST_LEFT


@dataclass
class Passage:
    """A paragraph, a heading, a displayed formula, or the edge of a theorem or the like."""

    parts: list[str | Formula] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    level: int = 0  # of a heading
    within: str = ""  # the kind of part that it stands in
    opens: str = ""
    below: list[StepView] = field(default_factory=list)  # the steps of a heading's section

    @property
    def steps(self) -> list[StepView]:
        holders: list[Row | Formula] = [*self.rows]
        holders += [part for part in self.parts if isinstance(part, Formula)]
        return [step for holder in holders for step in holder.steps]

    @property
    def needs_attention(self) -> bool:
        return any(step.needs_attention for step in self.below or self.steps)

    @property
    def is_blank(self) -> bool:
        has_content = (isinstance(part, Formula) or part.strip() for part in self.parts)
        return not (self.rows or self.opens or any(has_content))


def passages_of(blocks: Sequence[Block], steps: Sequence[StepView]) -> list[Passage]:
    passages = [passage for passage in _passages(blocks, steps) if not passage.is_blank]
    headings: list[Passage] = []
    for passage in passages:
        if passage.level:
            headings = [*(above for above in headings if above.level < passage.level), passage]
        for heading in headings:
            heading.below += passage.steps
    return passages


def _passages(blocks: Sequence[Block], steps: Sequence[StepView]) -> Iterator[Passage]:
    waiting: dict[Position, list[StepView]] = {}
    for step in steps:
        waiting.setdefault(step.finding.position, []).append(step)
    parts, current = [""], Passage()
    for number, block in enumerate(blocks):
        if isinstance(block, Maths):
            formula = _formula(block, waiting)
            if block.is_declaration and SILENCING.fullmatch(block.text) and not formula.signs:
                continue
            if block.is_display and not _is_in_line(
                block, current, blocks[number + 1 : number + 2]
            ):
                yield from (current, Passage(rows=_rows(formula), within=parts[-1]))
                current = Passage(within=parts[-1])
            else:
                current.parts.append(formula)
        elif block.opens or block.closes:
            parts = [*parts, block.opens] if block.opens else parts[:-1] or [""]
            yield from (current, Passage(opens=block.opens, within=parts[-1]))
            current = Passage(within=parts[-1])
        else:
            for index, words in enumerate(block.text.split("\n\n")):
                if index:
                    yield current
                    current = Passage(within=parts[-1])
                current.parts += [words] * bool(words)
                current.level = current.level or (max(block.level, 1) if block.is_heading else 0)
    yield current
    # No verdict may be lost, even if no formula holds its place.
    for step in (step for group in waiting.values() for step in group):
        sides = f"{step.finding.lhs} {step.finding.relation} {step.finding.rhs}"
        yield Passage([Formula(sides, ((0, step),), "broken")])


def _formula(block: Maths, waiting: dict[Position, list[StepView]]) -> Formula:
    signs = tuple(
        (index, step)
        for index, place in enumerate(block.places if waiting else ())
        if index < len(block.text)
        for step in waiting.pop(place, ())
    )
    remark = "declared" if block.is_declaration else "skipped" if block.is_skipped else ""
    return Formula(block.text, signs, "broken" if block.fault else remark)


def _is_in_line(block: Maths, current: Passage, following: Sequence[Block]) -> bool:
    """Some kinds of Markdown write $$x$$ for a symbol in a sentence."""
    if width(block.text) > _IN_LINE or re.search(r"\\(\\|begin|label|tag)|\n", block.text):
        return False
    before = current.parts[-1] if current.parts else ""
    after = next((one.text for one in following if isinstance(one, Prose)), "")
    beside = before.rpartition("\n")[2] if isinstance(before, str) else ""
    return bool(re.search(r"\w", beside + after.partition("\n")[0]))


def _rows(formula: Formula) -> list[Row]:
    if formula.remark == "broken":
        return [Row(None, formula, (), ())]
    text, cuts = rows_of(formula.source, [index for index, _ in formula.signs])

    def part(start: int, end: int) -> Formula:
        signs = tuple((at - start, step) for at, step in formula.signs if start <= at < end)
        return Formula(text[start:end], signs, formula.remark)

    rows = []
    for start, aligned, end in cuts:
        names = [(found[1], found[2].strip()) for found in LABEL.finditer(text, start, end)]
        row = Row(
            None if aligned is None else part(start, aligned),
            part(start if aligned is None else aligned, end),
            tuple(name for command, name in names if command == "tag"),
            tuple(name for command, name in names if command == "label"),
        )
        if row.steps or LABEL.sub("", text[start:end]).strip():
            rows.append(row)
        elif rows:
            last = rows.pop()
            rows.append(Row(last.left, last.right, last.tags + row.tags, last.labels + row.labels))
    return rows
