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
    """A line that is too long and ends in a call has its arguments spread out."""
    value = getattr(ast.parse(line).body[0], "value", None)
    if len(line) <= LINE - depth * len(INDENT) or not isinstance(value, ast.Call) or value.keywords:
        return [line]
    items = [line[arg.col_offset : arg.end_col_offset] for arg in value.args]
    return bracketed(line[: value.func.end_col_offset] + "(", items, ")", depth)


def as_tuple(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"
