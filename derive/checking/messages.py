"""The steps of a document, as a compiler would report them and as JSON."""

from collections.abc import Container, Iterator
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from derive.checking.documents import CheckedNote
from derive.notes.document import Position
from derive.notes.findings import Finding
from derive.notes.formats.excerpts import Atlas
from derive.report import terminal
from derive.report.json import result_fields
from derive.report.notes import remarks
from derive.report.prose import printable
from derive.results import Verdict

_BEFORE, _AFTER = 45, 95  # characters of a long row that are shown round the column


def messages(note: CheckedNote, shown: Container[str]) -> Iterator[Text]:
    """One for each step, but one for all the steps that a wrong row breaks."""
    groups: dict[object, list[Finding]] = {}
    for number, step in enumerate(note.steps):
        if step.verdict in shown:
            groups.setdefault((step.chain, step.suspect) if step.suspect else number, []).append(
                step
            )
    for first, *others in groups.values():
        yield Text("\n").join(_lines(note.source.document.atlas, first, others))


def fields(note: CheckedNote, step: Finding) -> dict[str, Any]:
    atlas, position = note.source.document.atlas, step.position
    row = atlas.row(position)
    optional = {
        "path": position.path != note.source.path and str(position.path),
        "cell": row.cell,
        "cell_line": row.cell and row.line,
        "explanation": step.reason,
        "conditions": step.conditions,
        "conventions": step.conventions,
        "suggestion": step.suggestion,
    }
    for name, place in (("suspect", step.suspect), ("fault", step.fault)):
        if place:
            optional |= {f"{name}_line": place.line, f"{name}_column": place.column}
    return {
        "line": position.line,
        "column": position.column,
        **(result_fields(step.result) if step.result is not None else {}),
        "verdict": step.verdict,
        **{"lhs": step.lhs, "relation": step.relation, "rhs": step.rhs},
        **{key: value for key, value in optional.items() if value},
    }


def _lines(atlas: Atlas, step: Finding, others: list[Finding]) -> Iterator[Text]:
    place = step.suspect or step.fault or step.position
    row = atlas.row(place)
    verdict = terminal.styled(step.verdict) if isinstance(step.verdict, Verdict) else step.verdict
    cell = f" (cell {row.cell}, line {row.line})" if row.cell else ""
    yield Text.assemble((_where(place), "bold"), ": ", verdict, cell)
    before, after = printable(row.text[: row.column - 1]).lstrip(), row.text[row.column - 1 :]
    if cut := max(0, len(before) - max(_BEFORE, _BEFORE + _AFTER - len(after))):
        before = f"…{before[cut:]}"
    room = _BEFORE + _AFTER - len(before)
    yield Text(f"    {before}{printable(after[:room]).rstrip()}{'…' * (len(after) > room)}")
    yield Text(f"    {' ' * cell_len(before)}^", "bold")
    if step.suspect not in (None, step.position):
        yield Text(f"  This row breaks the step at {_where(step.position)}.")
    for remark in remarks(step):
        yield Text("  " + "".join(map(str, remark)))
    for other in others:
        yield Text(f"  This row also breaks the step at {_where(other.position)}.")


def _where(place: Position) -> str:
    return f"{printable(str(place.path))}:{place.line}:{place.column}"
