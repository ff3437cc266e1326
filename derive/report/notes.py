"""The view of a checked document: its headings, its chains, and what came of each step."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from derive.notes.document import Position, Prose
from derive.notes.findings import Finding
from derive.notes.formats import Document
from derive.report.prose import counted, printable
from derive.report.remarks import outcome, reading, suggestion
from derive.report.theorems import Sentence
from derive.results import Verdict

VERDICTS = (*Verdict, "definition", "assumption", "unread")
PASSING = {Verdict.PROVED, "definition", "assumption"}  # even with --strict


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
    skipped: tuple[str, ...]
    parts: tuple[str | tuple[RowView, ...], ...]  # headings and chains


def tally(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def left_out(silenced: int, skipped: int) -> str:
    """What follows a tally."""
    return f"; {silenced} silenced" * bool(silenced) + (
        f"; {counted(skipped, 'part')} skipped" if skipped else ""
    )


def view(
    path: Path, document: Document, steps: Sequence[Finding], problems: Sequence[str]
) -> NoteView:
    def place(position: Position) -> str:
        row = document.atlas.row(position)
        where = f"cell {row.cell}, line {row.line}" if row.cell else f"line {row.line}"
        return where if position.path == path else f"{printable(position.path.name)}, {where}"

    def row(step: Finding) -> RowView:
        if step.is_silenced:
            return RowView(step, place(step.position), (("Silenced by a comment.",),), ())
        notes = [*outcome(step), *suggestion(step)]
        if step.suspect and step.suspect != step.position:
            notes.append((f"Suspect the row before, at {place(step.suspect)}.",))
        return RowView(step, place(step.position), tuple(notes), tuple(reading(step)))

    parts: list[tuple[tuple[int, ...], str | tuple[RowView, ...]]] = list(_headings(document))
    # A formula that could not be split has no relation, and is a chain by itself.
    for _, chain in groupby(steps, lambda step: step.chain if step.relation else step.position):
        rows = tuple(map(row, chain))
        parts.append((document.atlas.order(rows[0].step.position), rows))
    skipped = dict.fromkeys(document.skipped)
    counts = tally(step.verdict for step in steps) or ("not read" if problems else "no steps found")
    return NoteView(
        printable(str(path)),
        counts + left_out(sum(step.is_silenced for step in steps), len(skipped)),
        tuple(map(printable, problems)),
        tuple(f"{place(position)}: {printable(words)}" for position, words in skipped),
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
