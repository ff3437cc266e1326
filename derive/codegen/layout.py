"""Lines of code, laid out as ruff would format them."""

import ast
from collections.abc import Iterable, Sequence

LINE = 100
INDENT = "    "


def indented(lines: Iterable[str]) -> list[str]:
    return [line and INDENT + line for line in lines]


def bracketed(opening: str, items: Sequence[str], closing: str, depth: int = 1) -> list[str]:
    """On one line if that fits at this depth of indent, and else an item a line."""
    line = opening + ", ".join(items) + closing
    if len(line) <= LINE - depth * len(INDENT):
        return [line]
    return [opening, *(f"{INDENT}{item}," for item in items), closing]


def statement(line: str, depth: int) -> list[str]:
    """A line that is too long and ends in a call or a tuple has its items spread out."""
    value = getattr(ast.parse(line).body[0], "value", None)
    return _spread(line, value, line[: value.col_offset], "", depth) if value else [line]


def _spread(line: str, node: ast.expr, before: str, after: str, depth: int) -> list[str]:
    whole = before + line[node.col_offset : node.end_col_offset] + after
    if len(whole) <= LINE - depth * len(INDENT):
        return [whole]
    if isinstance(node, ast.Call) and not node.keywords:
        before, items = before + line[node.col_offset : node.func.end_col_offset], node.args
    elif isinstance(node, ast.Tuple):
        items = node.elts
    else:
        return [whole]
    rows = [row for item in items for row in _spread(line, item, "", ",", depth + 1)]
    return [f"{before}(", *indented(rows), f"){after}"]


def as_tuple(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"
