"""Quick fixes. Each is tried on a copy of the text, and offered only if the step is accepted."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.checking.documents import CheckedNote
from derive.documents.document import Position
from derive.documents.findings import ACCEPTED, Change, Finding
from derive.documents.syntax.trees import nodes_in, with_children
from derive.frontends.lsp.rows import LINE_END, Row, Rows, Span
from derive.frontends.lsp.tex import Spelling

_MOST_DECLARED = 4
_COMMENTS = {".tex": "% derive: {}", ".rst": ".. derive: {}"}
_MARKDOWN_COMMENT = "<!-- derive: {} -->"
_NEEDED = re.compile(
    r"it (?:is proved only|holds only|holds) if (.*?)(?:; say so|, but not in general)?"
)
_QUOTED_LINE = re.compile(r" \(line \d+\)")
_QUALITY = re.compile(r"(\S+) (is [a-z -]+)")
_TWO_VALUES = re.compile(r"(\S+) is (\S+) or (\S+)")
_DISPLAY = re.compile(
    r"\s*(\$\$|\\\[|\\begin\{(equation|align|gather|multline|eqnarray)|```|\.\. math)"
)
_OPENER = re.compile(  # a line that is no part of the paragraph under it
    r"\s*(#+ |[-=~]{3}|% *!|\\(chapter|(sub)*section|(re)?newcommand|def|Declare\w+)\b"
    r"|\\begin\{document\})"
)


class Fix(NamedTuple):
    title: str
    span: Span
    text: str

    def applied(self, source: str) -> str:
        starts = [source.startswith("\ufeff"), *(end.end() for end in LINE_END.finditer(source))]
        start, end = (starts[place.line - 1] + place.column - 1 for place in self.span)
        return source[:start] + self.text + source[end:]


Trial = Callable[[Fix], CheckedNote]  # checks the document as it would be


def fixes_for(step: Finding, note: CheckedNote, rows: Rows, trial: Trial) -> list[Fix]:
    if (row := rows.row(step.position)) is None:
        return []
    number = next(number for number, one in enumerate(note.steps) if one is step)

    def mends(fix: Fix) -> bool:
        after = trial(fix).steps
        return len(after) == len(note.steps) and after[number].verdict in ACCEPTED

    def settles(fix: Fix) -> bool:
        """It holds to the end of the document, so it must cost no other step its verdict."""
        checked, line = trial(fix), (fix.span.start.path, fix.span.start.line)
        own = [one for one in checked.steps if (one.position.path, one.position.line) == line]
        after = [one for one in checked.steps if one not in own]
        if len(after) != len(note.steps) or any(one.code for one in own):
            return False
        left, before = (set(map(_unplaced, one.conditions)) for one in (after[number], step))
        is_better = step.verdict not in ACCEPTED or left < before
        pairs = zip(note.steps, after, strict=True)
        is_harmless = all(new.verdict in ACCEPTED for old, new in pairs if old.verdict in ACCEPTED)
        return after[number].verdict in ACCEPTED and is_better and is_harmless

    if step.change:
        return _first(mends, _rewritings(step.change, step.suggestion, row, rows))
    needed = _needed(step)[:_MOST_DECLARED]
    if found := _first(settles, _declarations(needed, row, rows)):
        return found
    singly = (_declarations([one], row, rows) for one in needed if needed[1:])
    return [fix for proposals in singly for fix in _first(settles, proposals)]


def _first(is_right: Callable[[Fix], bool], proposals: Iterator[Fix]) -> list[Fix]:
    return next(([fix] for fix in proposals if is_right(fix)), [])


def _unplaced(condition: str) -> str:
    return _QUOTED_LINE.sub("", condition)


def _rewritings(change: Change, words: str, row: Row, rows: Rows) -> Iterator[Fix]:
    spelling = Spelling(rows, row.maths, change.sides)
    if (span := spelling.span(change.old)) is None:
        for whole in nodes_in(change.sides):
            if (whole.start, whole.children[:1]) == (change.old.start, (change.old,)):
                changed = with_children(whole, change.new, *whole.children[1:])
                yield from _rewritings(Change(whole, changed, change.sides), words, row, rows)
        return
    text = spelling.of(change.new, change.old)
    before = rows.line(span.start)[: span.start.column - 1]
    after = rows.line(span.end)[span.end.column - 1 :]
    starts = (whole.children[0].start for whole in nodes_in((row.left, row.right), "sum"))
    is_leading = change.old.kind != "signed" or change.old.start in starts
    if is_leading or re.search(r"[=({&,]\s*$", before):
        text = re.sub(r"^- ", "-", text.removeprefix("+ "))
    # Without braces, a script or a fraction would take only the first character.
    is_argument = re.search(r"([_^]|\\[dt]?frac\s*(\w|\{[^{}]*\})?|\\sqrt)\s*$", before)
    for form in ["{{{}}}"] if is_argument and len(text) > 1 else ["{}", "({})"]:
        new = form.format(text)
        new = " " * _would_join(before, new) + new + " " * _would_join(new, after)
        yield Fix(words[0].upper() + words[1:], span, new)


def _would_join(left: str, right: str) -> bool:
    return bool(re.search(r"\\[A-Za-z]+$", left)) and right[:1].isalpha()


def _needed(step: Finding) -> list[str]:
    """What the page might declare. An earlier claim that is not proved is no such thing."""
    if step.code == "condition":
        return [one for one in step.conditions if not _QUOTED_LINE.search(one)]
    found = _NEEDED.fullmatch(step.reason) if step.code in ("guess", "restriction") else None
    return _unplaced(found[1]).split("; ") if found else []


def _declarations(needed: Sequence[str], row: Row, rows: Rows) -> Iterator[Fix]:
    spelling, start = Spelling(rows, row.maths), row.maths.places[0]
    known = {words: tex for words in needed if (tex := _declared(words, spelling))}
    comment = _COMMENTS.get(start.path.suffix.lower(), _MARKDOWN_COMMENT)
    ending = LINE_END.search(rows.text_of(start.path))
    text = comment.format("; ".join(known.values())) + (ending[0] if ending else "\n") * 2
    lines = rows.lines(start.path)
    for line in _openings(lines, start.line) if known else ():
        place, indent = Position(start.path, line, 1), re.split(r"\S", lines[line - 1])[0]
        yield Fix(f"Declare that {' and '.join(known)}", Span(place, place), indent + text)


def _declared(words: str, spelling: Spelling) -> str:
    if found := _TWO_VALUES.fullmatch(words):
        name, *values = map(spelling.of_words, found.groups())
        return rf"{name} \in \{{{', '.join(values)}\}}"
    if found := _QUALITY.fullmatch(words):
        return f"${spelling.of_words(found[1])}$ {found[2]}"
    is_formula = re.search("[<>≤≥≠=∈]", words) and not re.search(r" [a-z]{2,} |--|\$", words)
    return spelling.of_words(words) if is_formula else ""


def _openings(lines: Sequence[str], line: int) -> list[int]:
    """Where its paragraph starts, as a comment in a sentence would cut that sentence."""

    def opening(line: int) -> int:
        while line > 1 and lines[line - 2].strip() and not _OPENER.match(lines[line - 2]):
            line -= 1
        return line

    own = above = opening(line)
    while above > 1 and not lines[above - 2].strip():
        above -= 1
    is_led = _DISPLAY.match(lines[own - 1]) and above > 1 and not _OPENER.match(lines[above - 2])
    return [opening(above - 1), own] if is_led else [own]
