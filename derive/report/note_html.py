"""A checked document as its author wrote it, with a mark for each step: a page, or a fragment."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from markupsafe import Markup, escape

from derive.display.html import render
from derive.display.mathml import to_mathml
from derive.display.maths import Maths
from derive.display.prose import REFERENCE, printable, with_scripts
from derive.display.theorems import Sentence
from derive.documents.findings import Finding
from derive.report import retypesetting
from derive.report.authored import authored
from derive.report.notes import NoteView
from derive.report.passages import Formula, Row

# Each has a sign as well as a colour, for readers and printers that tell no colours apart.
MARKS = {
    "refuted": ("✗", "false, at the point shown"),
    "unknown": ("?", "neither proved nor refuted"),
    "unread": ("…", "derive could not read it"),
    "tested": ("≈", "no proof, but the sides agreed at every probe"),
    "conditional": ("if", "true under the conditions shown"),
    "proved": ("✓", "true for every allowed value"),
    "definition": (":=", "introduces a name"),
    "assumption": ("let", "taken as given"),
    "silenced": ("–", "silenced by a comment"),
}
_COMMAND = re.compile(r"(`[^`]+`|\\[A-Za-z]+)")


def page(notes: Sequence[NoteView]) -> str:
    return _render("notes.html", notes)


def fragment(note: NoteView) -> str:
    """With styles that reach nothing outside it, and no identifiers, as a notebook has many."""
    return _render("cell.html", [note])


def _render(template: str, notes: Sequence[NoteView]) -> str:
    return render(
        "derive.report",
        template,
        notes=notes,
        counts=Counter(step.kind for note in notes for step in note.steps),
        marks=MARKS,
        formula=_formula,
        joined=_joined,
        message=_message,
        statement=_statement,
        targets=_targets,
        words=_words,
        tag=_tag,
    )


def _joined(parts: Sequence[str | Formula]) -> Iterator[tuple[str | Formula, str]]:
    """Each formula with the punctuation after it, which must not start a line."""
    stop = ""
    for part, after in zip(parts, [*parts[1:], ""], strict=True):
        if isinstance(part, str):
            part, stop = part.removeprefix(stop), ""
        else:
            stop = after[:1] if isinstance(after, str) and after[:1] in ".,;:)，。、；：）" else ""
        yield part, stop


def _formula(formula: Formula, display: bool) -> Markup:
    if formula.remark != "broken":
        signs = [(place, f"sign {step.kind}") for place, step in formula.signs]
        # A flag may stand where TeX takes an argument, so the second try has none.
        for flags in (signs, []) if signs else ([],):
            with suppress(ValueError):
                return Markup(authored(formula.source, display, flags))
    return Markup("<code>{}</code>").format(printable(formula.source).strip())


def _statement(step: Finding) -> Markup:
    sign = retypesetting.sign(step.relation) or step.relation
    return _formula(Formula(f"{step.lhs} {sign} {step.rhs}"), display=True)


def _message(part: str | Maths | Sentence) -> Markup:
    if isinstance(part, tuple):
        return Markup().join(map(_message, part))
    if isinstance(part, Maths):
        with suppress(Exception):  # the converter's errors have no common base
            return Markup(to_mathml(part.latex, False))
    runs = _COMMAND.split(str(part))
    runs[::2] = [with_scripts(text, escape, "<sub>{}</sub>", "<sup>{}</sup>") for text in runs[::2]]
    runs[1::2] = [f"<code>{escape(text.strip('`'))}</code>" for text in runs[1::2]]
    return Markup("".join(runs))


def _tag(row: Row) -> Markup:
    """Its tag, or else its label: derive does not know the numbers that TeX would give."""
    if row.tags:
        return _formula(Formula(rf"\text{{({row.tags[0]})}}"), display=False)
    return escape(f"({printable(row.labels[0])})" if row.labels else "")


def _targets(note: NoteView, prefix: str) -> dict[str, tuple[str, Row]]:
    """For each label, the identifier of its row and the row. Without a prefix, none has one."""
    rows = (row for passage in note.passages for row in passage.rows if row.labels)
    return {
        label: (prefix and f"{prefix}-row-{number}", row)
        for number, row in enumerate(rows, start=1)
        for label in row.labels
    }


def _words(text: str, targets: Mapping[str, tuple[str, Row]]) -> Markup:
    parts = REFERENCE.split("\n".join(map(printable, text.split("\n"))))
    references = map(partial(_reference, targets), parts[2::3])
    pairs = zip(parts[::3], [*references, ""], strict=True)
    return Markup().join(part for pair in pairs for part in pair)


def _reference(targets: Mapping[str, tuple[str, Row]], label: str) -> Markup:
    identifier, row = targets.get(label, ("", None))
    name = _tag(row) if row else escape(f"({label})")
    return Markup('<a href="#{}">{}</a>').format(identifier, name) if identifier else name
