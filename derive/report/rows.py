"""Where a displayed formula's rows start, align and end."""

import re
from collections.abc import Sequence

from derive.documents.syntax.vocabulary import HAS_COLUMNS, OPTIONS, SPACE, TABLES

GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
LABEL = re.compile(rf"\\(label|tag)\*?\s*{GROUP}")
_TOKEN = re.compile(
    r"\\(?P<edge>begin|end)\s*\{(?P<name>[^{}]*)\}"
    rf"|(?P<row>(?=\\\\)(?:{OPTIONS.pattern})|\\\\|\\(?:cr|newline)(?![A-Za-z]))"
    rf"|(?P<words>\\(?:short)?intertext{GROUP})"
    r"|\\[A-Za-z]+|\\.|[{}&]",
    re.DOTALL,
)
_OPENING = re.compile(r"\s*(?:\\[a-z]+\s*)?\\begin\{(?P<name>[^{}]*)\}")
_POSITION = r"(?:\s*\[[tbc]\])?"
_ONLY_ENDS = re.compile(rf"(?:[\s.,;]|\\end\{{[^{{}}]*\}}|{LABEL.pattern})*")

Cut = tuple[int, int | None, int]  # the start, the first & if there is one, and the end


def rows_of(source: str, signs: Sequence[int]) -> tuple[str, list[Cut]]:
    """The text with blanks for what only lays it out, so that each character keeps its place."""
    text, cuts = list(source), list[Cut]()
    start = braces = fences = columns = 0
    aligned: int | None = None
    is_paired = True  # as in align; an array has a column for the relation
    is_kept: list[bool] = []  # for each environment that is open
    for found in _TOKEN.finditer(source):
        token, (first, last) = found[0], found.span()
        if token == "{" and _is_wrapping(text, found):
            text[:last] = re.sub(r"\\boxed|\{$", lambda x: " " * len(x[0]), "".join(text[:last]))
            continue
        braces = max(0, braces + (token == "{") - (token == "}"))
        fences = max(0, fences + (token == r"\left") - (token == r"\right"))
        is_inner = bool(braces) or any(is_kept)
        if found["edge"] == "begin":
            is_table = TABLES.fullmatch(found["name"]) and not _is_chain(text, found, signs)
            is_kept.append(is_inner or bool(fences or is_table))
            if is_kept[-1]:
                continue
            is_paired = "array" not in found["name"]
            options = _POSITION + rf"(?:\s*{GROUP})?" * bool(HAS_COLUMNS.fullmatch(found["name"]))
            last = (re.compile(options).match(source, last) or found).end()
        elif found["edge"]:
            if is_kept and is_kept.pop():
                continue
        elif found["row"] and not is_inner:
            cuts.append((start, aligned, last))
            start, aligned, fences, columns = last, None, 0, 0
        elif token == "&" and not is_inner:
            aligned, columns = first if aligned is None else aligned, columns + 1
            if columns % 2 == 0 and is_paired:
                continue  # it parts two equations
        elif found["words"] and not is_inner:
            cuts.append((start, aligned, last))
            start, aligned = last, None
            continue
        else:
            continue
        text[first:last] = " " * (last - first)
    return "".join(text), [*cuts, (start, aligned, len(source))]


def _is_wrapping(text: list[str], brace: re.Match[str]) -> bool:
    """Whether it only gives all the rows a size or a box."""
    inner = _OPENING.match(brace.string, brace.end())
    if not inner or TABLES.fullmatch(inner["name"]):
        return False
    before = LABEL.sub("", "".join(text[: brace.start()]))
    return SPACE.sub("", before) in ("", r"\boxed")


def _is_chain(text: list[str], opening: re.Match[str], signs: Sequence[int]) -> bool:
    """Whether it is an array that only aligns the steps in it."""
    if opening["name"] != "array" or not signs:
        return False
    end = opening.string.find(r"\end{array}")
    is_first = not LABEL.sub("", "".join(text[: opening.start()])).strip()
    return is_first and end > 0 and bool(_ONLY_ENDS.fullmatch(opening.string, end))
