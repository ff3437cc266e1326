"""The view of a checked document: its own text, and what came of each step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.display.prose import counted, printable
from derive.documents.document import Position
from derive.documents.findings import Finding
from derive.documents.formats import Document
from derive.report.passages import StepView, passages_of
from derive.report.remarks import outcome, reading, suggestion
from derive.results import Verdict

VERDICTS = (*Verdict, "definition", "assumption", "unread")
PASSING = {Verdict.PROVED, "definition", "assumption"}  # even with --strict


class NoteView:
    def __init__(
        self, path: Path, document: Document, steps: Sequence[Finding], problems: Sequence[str]
    ) -> None:
        self._path, self._atlas = path, document.atlas
        self.path, self.problems = printable(str(path)), list(map(printable, problems))
        skipped = dict.fromkeys(document.skipped)
        self.skipped = [f"{self._place(at)}: {printable(words)}" for at, words in skipped]
        self.steps = [self._viewed(*pair) for pair in enumerate(steps, start=1)]
        self.passages = passages_of(document.blocks, self.steps)
        self.tally = tally(step.verdict for step in steps)
        self.tally = self.tally or ("not read" if problems else "no steps found")
        self.tally += left_out(sum(step.is_silenced for step in steps), len(skipped))

    def _place(self, at: Position) -> str:
        row = self._atlas.row(at)
        where = f"cell {row.cell}, line {row.line}" if row.cell else f"line {row.line}"
        return where if at.path == self._path else f"{printable(at.path.name)}, {where}"

    def _viewed(self, number: int, step: Finding) -> StepView:
        where = self._place(step.position)
        if step.is_silenced:
            return StepView(step, number, where, (("Silenced by a comment.",),), ())
        notes = [*outcome(step), *suggestion(step)]
        if step.suspect and step.suspect != step.position:
            notes.append((f"Suspect the row before, at {self._place(step.suspect)}.",))
        return StepView(step, number, where, tuple(notes), tuple(reading(step)))


def tally(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def left_out(silenced: int, skipped: int) -> str:
    """What follows a tally."""
    return f"; {silenced} silenced" * bool(silenced) + (
        f"; {counted(skipped, 'part')} skipped" if skipped else ""
    )
