"""The docstrings of a Python file, which is parsed and never run."""

import ast
import inspect
import re
import warnings
from array import array
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from derive.documents.formats.excerpts import Excerpt, check_length
from derive.documents.formats.restructured import joined, lines_of
from derive.errors import InputError

_MAY_HOLD_MATHS = re.compile(r"\$|\bmath:|:: math|\\[(\[]|begin ?\{")
_LITERAL = re.compile(
    r"""#[^\n]*|(?P<raw>[rR]?)(?P<quote>'''|\"\"\"|'|")(?P<text>(?:\\.|.)*?)(?P=quote)""", re.DOTALL
)
# Without an r before it, Python takes \beta for a backspace and "eta". The author did not.
_ESCAPE = re.compile(r"""\\(?:[\\'"\n]|[nt](?![A-Za-z])|u[\da-fA-F]{4}|N\{[\w -]+\})""")
_CONTROL = re.compile(r"[\0\1\ud800-\udfff]")
_ESCAPED = dict(zip("\a\b\f\v\r\t", "abfvrt", strict=True))
_OWNERS = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


class Docstring(NamedTuple):
    name: str  # with dots; empty for the module's own
    value: str  # as Python has it
    source: Excerpt  # as it was meant, without its indentation. Offsets count from the file's start
    parameters: frozenset[str] = frozenset()  # of its function, or its class's methods and fields


def docstrings_of(text: str) -> list[Docstring]:
    """Those that may hold a formula. Raises `InputError`."""
    check_length(len(text))
    if not _MAY_HOLD_MATHS.search(text):
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except SyntaxError as error:
        raise InputError(f"it is not Python: {error.msg} (line {error.lineno})") from error
    except (RecursionError, MemoryError) as error:
        raise InputError("it is nested too deeply") from error
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def offset(line: int, column: int) -> int:
        return starts[line - 1] + len(lines[line - 1].encode()[:column].decode())

    found = []
    for name, node, owner in _strings(tree, ""):
        start = offset(node.lineno, node.col_offset)
        end = offset(node.end_lineno or 0, node.end_col_offset or 0)
        if _MAY_HOLD_MATHS.search(text, start, end):
            source = Excerpt.join(map(_content, _LITERAL.finditer(text, start, end)))
            found.append(Docstring(name, str(node.value), _dedented(source), _parameters(owner)))
    return found


def unplaced(value: str) -> Docstring:
    """A docstring that has no file, with the backslashes put back that Python took for escapes."""
    text = re.sub(r"[\a\b\f\v\r\t](?=[a-z])", lambda x: "\\" + _ESCAPED[x[0]], value)
    text = inspect.cleandoc(_CONTROL.sub(" ", text))
    check_length(len(text))
    return Docstring("", value, Excerpt(text, array("i", range(len(text)))))


def _dedented(source: Excerpt) -> Excerpt:
    first, *rest = lines_of(source)
    indents = (len(x.text) - len(x.text.lstrip()) for x in rest if x.text.strip())
    margin = min(indents, default=0)
    if first.text.rstrip().endswith("math::"):  # all the rest may be its body
        margin = max(0, margin - all(x.text.strip() for x in rest[:-1]))
    return joined([first.strip(), *(line[margin:] for line in rest)])


def _strings(node: ast.AST, name: str) -> Iterator[tuple[str, ast.Constant, ast.AST]]:
    if isinstance(node, _OWNERS):
        name = f"{name}.{getattr(node, 'name', '')}".strip(".")
        match node.body:
            case [ast.Expr(ast.Constant(str()) as string), *_]:
                yield name, string, node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _strings(child, name)


def _parameters(owner: ast.AST) -> frozenset[str]:
    functions = owner.body if isinstance(owner, ast.ClassDef) else [owner]
    lists = (x.args for x in functions if isinstance(x, ast.FunctionDef | ast.AsyncFunctionDef))
    names = [x.arg for one in lists for x in (*one.posonlyargs, *one.args, *one.kwonlyargs)]
    fields = (x for x in functions if isinstance(x, ast.Assign | ast.AnnAssign))
    targets = (x.targets[0] if isinstance(x, ast.Assign) else x.target for x in fields)
    return frozenset([*names, *(x.id for x in targets if isinstance(x, ast.Name))])


def _content(literal: re.Match[str]) -> Excerpt:
    source = Excerpt(literal["text"] or "", array("i", range(*literal.span("text"))))
    if literal["raw"]:
        return source
    return source.sub(_ESCAPE, lambda found: _CONTROL.sub(" ", ast.literal_eval(f'"{found[0]}"')))
