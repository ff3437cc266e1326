"""The view of a checked document: its headings, its chains, and what came of each step."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from derive.notes.document import Position, Prose
from derive.notes.findings import Finding
from derive.notes.formats import Document
from derive.report.maths import Maths
from derive.report.prose import printable
from derive.report.theorems import Sentence, findings, listing
from derive.results import Verdict

VERDICTS = (*Verdict, "definition", "assumption", "unread")


@dataclass(frozen=True)
class RowView:
    step: Finding
    place: str
    remarks: tuple[Sentence, ...]  # why it is not simply proved
    reading: tuple[Sentence, ...]


@dataclass(frozen=True)
class NoteView:
    path: str
    tally: str
    problems: tuple[str, ...]
    parts: tuple[str | tuple[RowView, ...], ...]  # headings and chains


def tally(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def remarks(step: Finding) -> Iterator[Sentence]:
    yield from _outcome(step)
    yield from _reading(step)
    yield from _suggestion(step)


def view(
    path: Path, document: Document, steps: Sequence[Finding], problems: Sequence[str]
) -> NoteView:
    def place(position: Position) -> str:
        row = document.atlas.row(position)
        where = f"cell {row.cell}, line {row.line}" if row.cell else f"line {row.line}"
        return where if position.path == path else f"{printable(position.path.name)}, {where}"

    def row(step: Finding) -> RowView:
        notes = [*_outcome(step), *_suggestion(step)]
        if step.suspect and step.suspect != step.position:
            notes.append((f"Suspect the row before, at {place(step.suspect)}.",))
        return RowView(step, place(step.position), tuple(notes), tuple(_reading(step)))

    parts: list[tuple[tuple[int, ...], str | tuple[RowView, ...]]] = list(_headings(document))
    # A formula that could not be split has no relation, and is a chain by itself.
    for _, chain in groupby(steps, lambda step: step.chain if step.relation else step.position):
        rows = tuple(map(row, chain))
        parts.append((document.atlas.order(rows[0].step.position), rows))
    return NoteView(
        printable(str(path)),
        tally(step.verdict for step in steps) or ("not read" if problems else "no steps found"),
        tuple(map(printable, problems)),
        tuple(part for _, part in sorted(parts, key=lambda pair: pair[0])),
    )


def _headings(document: Document) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each with the order of the first formula from it on."""
    waiting: list[str] = []
    words: list[str] = []
    for block in document.blocks:
        if not isinstance(block, Prose):
            order = document.atlas.order(block.places[0])
            yield from ((order, heading) for heading in waiting)
            waiting = []
            words += [block.text] * bool(words)
        elif block.is_heading:
            words.append(block.text)
        elif words:
            waiting.append(printable("".join(words)).strip())
            words = []


def _outcome(step: Finding) -> Iterator[Sentence]:
    if step.conditions:
        yield (f"Holds provided {printable('; '.join(step.conditions))}.",)
    is_explained = False
    if step.result is not None and step.verdict == Verdict.REFUTED:
        is_explained = bool(step.result.reason)
        yield from findings(step.result)
    if step.reason and not is_explained:
        yield (f"Why: {printable(step.reason).removesuffix('.')}.",)


def _reading(step: Finding) -> Iterator[Sentence]:
    if step.result is not None:
        yield ("Read as ", Maths.of(step.result.claim.formula))
        if facts := step.result.hypotheses:
            yield ("Given ", *listing([Maths.of(fact) for fact in facts], semicolons=True), ".")
    if step.conventions:
        yield (f"Conventions: {printable('; '.join(step.conventions))}.",)


def _suggestion(step: Finding) -> Iterator[Sentence]:
    if step.suggestion:
        yield (f"Suggestion: {printable(step.suggestion)}.",)
