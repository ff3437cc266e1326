"""The steps of a document, as a compiler would report them and as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from derive.checking.documents import CheckedNote
from derive.display.prose import printable
from derive.display.text import styled
from derive.display.theorems import plain
from derive.documents.document import Position
from derive.documents.findings import Finding
from derive.documents.formats.excerpts import Atlas
from derive.report.json import result_fields
from derive.report.remarks import remarks
from derive.results import Verdict

_BEFORE, _AFTER = 45, 95  # characters of a long row that are shown round the column


def groups(steps: Iterable[Finding]) -> list[list[Finding]]:
    """All the steps that a wrong row breaks share one message."""
    found: dict[object, list[Finding]] = {}
    for number, step in enumerate(steps):
        found.setdefault((step.chain, step.suspect) if step.suspect else number, []).append(step)
    return list(found.values())


def in_full(note: CheckedNote, group: Sequence[Finding], more: Sequence[str] = ()) -> Text:
    atlas, step = note.source.document.atlas, group[0]
    said = [Text(f"  {printable(line)}") for line in (*sentences(group), *more)]
    heading = _heading(atlas, blamed(step), _label(step))
    return Text("\n").join([heading, *_excerpt(atlas, blamed(step)), *said])


def in_a_line(note: CheckedNote, step: Finding) -> Text:
    heading = _heading(note.source.document.atlas, step.position, _label(step))
    return heading + f": {printable(step.reason)}"


def blamed(step: Finding) -> Position:
    return step.suspect or step.fault or step.position


def sentences(group: Sequence[Finding]) -> Iterator[str]:
    step, *others = group
    if step.suspect not in (None, step.position):
        yield f"This row breaks the step at {where(step.position)}."
    suggestion = next((one.suggestion for one in group if one.suggestion), "")
    for remark in remarks(replace(step, suggestion=suggestion)):
        yield plain(remark)
    for other in others:
        yield f"This row also breaks the step at {where(other.position)}."


def skipping(note: CheckedNote, place: Position, words: str) -> Text:
    return _heading(note.source.document.atlas, place, Text("skipped")) + f": {printable(words)}"


def skipped_fields(note: CheckedNote) -> list[dict[str, Any]]:
    skipped = dict.fromkeys(note.source.document.skipped)
    return [{**_place_fields(note, place), "message": words} for place, words in skipped]


def fields(note: CheckedNote, step: Finding) -> dict[str, Any]:
    optional: dict[str, object] = {
        "explanation": step.reason,
        "conditions": step.conditions,
        "conventions": step.conventions,
        "suggestion": step.suggestion,
    }
    for name, place in (("suspect", step.suspect), ("fault", step.fault)):
        if place:
            optional |= {f"{name}_line": place.line, f"{name}_column": place.column}
    return {
        **_place_fields(note, step.position),
        **(result_fields(step.result) if step.result is not None else {}),
        **{"verdict": step.verdict, "code": step.code, "silenced": step.is_silenced},
        **{"lhs": step.lhs, "relation": step.relation, "rhs": step.rhs},
        **{key: value for key, value in optional.items() if value},
    }


def where(place: Position) -> str:
    return f"{printable(str(place.path))}:{place.line}:{place.column}"


def _place_fields(note: CheckedNote, place: Position) -> dict[str, Any]:
    row = note.source.document.atlas.row(place)
    return {
        **{"line": place.line, "column": place.column},
        **({"path": str(place.path)} if place.path != note.source.path else {}),
        **({"cell": row.cell, "cell_line": row.line} if row.cell else {}),
    }


def _label(step: Finding) -> Text:
    verdict = styled(step.verdict) if isinstance(step.verdict, Verdict) else step.verdict
    return Text.assemble(verdict, f" [{step.code}]" if step.code else "")


def cell_of(atlas: Atlas, place: Position) -> str:
    row = atlas.row(place)
    return f" (cell {row.cell}, line {row.line})" if row.cell else ""


def _heading(atlas: Atlas, place: Position, label: Text) -> Text:
    return Text.assemble((where(place), "bold"), ": ", label, cell_of(atlas, place))


def _excerpt(atlas: Atlas, place: Position) -> Iterator[Text]:
    row = atlas.row(place)
    before, after = printable(row.text[: row.column - 1]).lstrip(), row.text[row.column - 1 :]
    if cut := max(0, len(before) - max(_BEFORE, _BEFORE + _AFTER - len(after))):
        before = f"…{before[cut:]}"
    room = _BEFORE + _AFTER - len(before)
    yield Text(f"    {before}{printable(after[:room]).rstrip()}{'…' * (len(after) > room)}")
    yield Text(f"    {' ' * cell_len(before)}^", "bold")
