"""derivations.tex for documents: their headings and their chains."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from derive.display.maths import Maths
from derive.display.prose import REFERENCE
from derive.display.theorems import Sentence
from derive.report import latex, retypesetting
from derive.report.notes import NoteView
from derive.report.passages import Formula, StepView

_LONGEST = 1500  # characters of a side that is typeset: TeX's boxes have a greatest width


def document(notes: Sequence[NoteView]) -> str:
    return latex.render("notes.tex", notes=notes, parts=_parts, side=_side, sign=_sign)


def _parts(note: NoteView) -> Iterator[tuple[Sentence, list[list[StepView]]]]:
    """For each passage: its text, if it is a heading with steps below it, and its chains."""
    for passage in note.passages:
        heading = tuple(map(_in_heading, passage.parts if passage.below else ()))
        yield heading, [list(chain) for _, chain in groupby(passage.steps, _chain)]


def _chain(step: StepView) -> object:
    """A formula that could not be split has no relation, and is a chain by itself."""
    return step.finding.chain if step.finding.relation else step.finding.position


def _in_heading(part: str | Formula) -> str | Maths:
    if isinstance(part, str):
        return REFERENCE.sub(r"(\2)", part)
    return Maths(formula, part.source) if (formula := _side(part.source)) else part.source


def _side(source: str) -> str | None:
    return retypesetting.typeset(source) if len(source) <= _LONGEST else None


def _sign(name: str) -> Maths | str:
    return Maths(formula, name) if (formula := retypesetting.sign(name)) else name
