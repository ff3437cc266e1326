"""The docstring of an emitted function. An author's text stays text."""

import textwrap
from collections.abc import Iterable
from functools import partial

from derive.codegen.layout import INDENT, LINE
from derive.codegen.programs import Program
from derive.codegen.specifications import Specification
from derive.codegen.structure import sizes
from derive.language.binding import contains, subterms
from derive.language.terms import Term


def docstring(specification: Specification, program: Program) -> list[str]:
    value, definition = specification.value, specification.definition
    shown = [value] if definition is None else [definition, value]
    paragraphs = [
        _wrapped([specification.summary.strip() or "Evaluate the formula."]),
        _wrapped([f"{shown[0]}", *(f"  = {term}" for term in shown[1:])], INDENT, 2 * INDENT),
    ]
    if meanings := _meanings(shown):
        paragraphs.append(["where", *_wrapped(meanings, INDENT, 2 * INDENT)])
    if specification.notes:
        paragraphs.append(_wrapped(specification.notes, "", INDENT))
    assumed = ", ".join(map(str, specification.assumptions)) or "nothing more than real arguments"
    paragraphs.append(_wrapped([f"Assumes {assumed}."]))
    if axes := [
        f"The last axis of {program.symbols[array]} has length {length}, and is reduced."
        for array, length in program.lengths.items()
    ]:
        paragraphs.append(_wrapped(axes))
    shaped = [(str(program.symbols[x]), x) for x in specification.arguments]
    if shapes := [
        f"{name} (..., {', '.join(map(str, sizes(term)))})"
        for name, term in [*shaped, ("the result", value)]
        if sizes(term)
    ]:
        paragraphs.append(_wrapped([f"Shapes: {'; '.join(shapes)}."]))
    paragraphs += _accuracy(specification)
    first, *rest = (line for paragraph in paragraphs for line in [*paragraph, ""])
    return [f'"""{first}', *rest[:-1], '"""']


def _accuracy(specification: Specification) -> list[list[str]]:
    improved, paragraphs = specification.improved, []
    if improved.term is not specification.value:
        series = ", or by a series with a bounded rest" * contains(improved.term, "series")
        paragraphs.append([f"For accuracy, it is computed in a form proved equal{series}."])
    if improved.shortfalls:
        listed = [f"- {shortfall}" for shortfall in improved.shortfalls]
        paragraphs.append(["Accuracy falls short:", *_wrapped(listed, "", "  ")])
    return paragraphs


def _meanings(terms: list[Term]) -> list[str]:
    """A line for each name that the terms print."""
    lines = {}
    for term in subterms(*terms):
        if term.op == "named":
            head = Term("named", (term.data.body, *term.data.parameters), term.data)
            lines[head] = f"{head} = {term.data.body}"
        elif term.op == "distribution" and term.data[1] and not term.data[0].is_abstract:
            law = Term(term.op, term.args, (term.data[0], None))
            lines.setdefault(Term("symbol", (), term.data[1]), f"{term} = {law}")
    return list(dict.fromkeys(lines.values()))


def _wrapped(texts: Iterable[str], indent: str = "", hanging: str = "") -> list[str]:
    """Lines of a docstring, with nothing in them that could end it or start an escape."""
    width = LINE - len(INDENT) - len('"""')
    lines: list[str] = []
    wrap = partial(textwrap.wrap, initial_indent=indent, subsequent_indent=hanging)
    for text in texts:
        printable = "".join(c if c.isprintable() else " " for c in text)
        plain = wrap(printable, width)
        if any(len(_escaped(line)) > width for line in plain):
            plain = wrap(printable, width // 2)
        lines += map(_escaped, plain)
    return lines or [indent + "?"]


def _escaped(line: str) -> str:
    return line.replace("\\", "\\\\").replace('"', '\\"')
