"""The view of a checked document: its own text, and what came of each step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.display.prose import counted, printable
from derive.documents.document import Position
from derive.documents.findings import Finding
from derive.documents.formats import Document
from derive.report.passages import Passage, StepView, passages_of
from derive.report.remarks import outcome, reading, suggestion
from derive.results import Verdict

VERDICTS = (*Verdict, "definition", "assumption", "unread")
PASSING = {Verdict.PROVED, "definition", "assumption"}  # even with --strict


@dataclass(frozen=True)
class NoteView:
    path: str
    tally: str
    problems: tuple[str, ...]
    skipped: tuple[str, ...]
    steps: tuple[StepView, ...]
    passages: tuple[Passage, ...]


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

    def viewed(number: int, step: Finding) -> StepView:
        where = place(step.position)
        if step.is_silenced:
            return StepView(step, number, where, (("Silenced by a comment.",),), ())
        notes = [*outcome(step), *suggestion(step)]
        if step.suspect and step.suspect != step.position:
            notes.append((f"Suspect the row before, at {place(step.suspect)}.",))
        return StepView(step, number, where, tuple(notes), tuple(reading(step)))

    views = tuple(viewed(*pair) for pair in enumerate(steps, start=1))
    skipped = dict.fromkeys(document.skipped)
    counts = tally(step.verdict for step in steps) or ("not read" if problems else "no steps found")
    return NoteView(
        printable(str(path)),
        counts + left_out(sum(step.is_silenced for step in steps), len(skipped)),
        tuple(map(printable, problems)),
        tuple(f"{place(position)}: {printable(words)}" for position, words in skipped),
        views,
        tuple(passages_of(document.blocks, views)),
    )
