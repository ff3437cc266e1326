"""A page's statements, each with the words beside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derive.notes.document import Block, Maths, Prose
from derive.notes.meaning.nodes import DOTS, is_name, is_square, items_of, stem, unscripted
from derive.notes.statements import statements_of
from derive.notes.syntax import Node, Statement

ORDERINGS = ("<", "<=", ">", ">=", "!=")
_DECLARING = ("in", "notin", "sim", "subset", "subseteq", "succ", "succeq", "perp")
_SUPPOSES = re.compile(
    r"(\b(let|assume|assuming|suppose|supposing|given|where|with|for|if|when|whenever|provided"
    r"|such that|satisfy|satisfies|satisfying|subject to)( all| any| every| each| that)?"
    r"|设|其中|假设|若)[\s,:：]*$",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(r"\b(then|hence|thus|therefore|so|follows that|shows that)\W*$", re.I)
_JOINS = re.compile(r"[\s,，、]*(and|und|et|和|且)?\s*")


@dataclass(frozen=True, eq=False)
class Entry:
    index: int
    maths: Maths
    statement: Statement
    before: str  # the prose since the formula before
    after: str  # and up to the next
    is_declaration: bool  # it only declares, and holds no step


def entries_of(blocks: Sequence[Block]) -> list[Entry]:
    gaps, formulas = [""], []
    for block in blocks:
        if isinstance(block, Prose):
            gaps[-1] += f"\n\n{block.text}\n\n" if block.is_heading else block.text
        else:
            formulas.append(block)
            gaps.append("")
    entries: list[Entry] = []
    is_supposed = False
    for maths, before, after in zip(formulas, gaps, gaps[1:], strict=False):
        carries_on = is_supposed and _JOINS.fullmatch(before) and "\n\n" not in before
        is_supposed = not maths.is_display and bool(carries_on or _SUPPOSES.search(before[-40:]))
        for statement in () if maths.fault else statements_of(maths.text):
            supposed = is_supposed or bool(_SUPPOSES.search(statement.lead))
            concluded = statement.lead == "=>" or bool(_CONCLUDES.search(before[-40:]))
            declares = maths.is_declaration or _declares(statement, supposed, concluded)
            entries.append(Entry(len(entries), maths, statement, before, after, declares))
    return entries


def is_range(statement: Statement) -> bool:
    """i = 1, …, n."""
    listed = items_of(statement.operands[-1])
    return len(statement.links) == 1 and DOTS in listed and is_name(statement.operands[0])


def _declares(statement: Statement, is_supposed: bool, is_concluded: bool) -> bool:
    signs = [link.sign for link in statement.links]
    if not signs or statement.operands[0].kind == "empty":
        return False
    if all(sign in _DECLARING for sign in signs) or is_range(statement):
        return True
    if not all(sign in ORDERINGS or sign in _DECLARING for sign in signs):
        return False
    return is_supposed or (not is_concluded and _are_bounds(statement.operands))


def _are_bounds(operands: Sequence[Node]) -> bool:
    """Names between numbers or other names, as in 0 < p < 1."""
    items = [item for operand in operands for item in items_of(operand)]
    named = [item for item in items if not _is_constant(item)]
    return bool(named) and all(
        is_name(item) or (is_square(item) and len(named) == 1 and stem(item).text == "sigma")
        or _is_density(item)
        for item in named
    )  # fmt: skip


def _is_constant(node: Node) -> bool:
    return not any(n.kind in ("letter", "word") and n.text != "pi" for n in node.walk())


def _is_density(node: Node) -> bool:
    if node.kind != "product" or len(node.children) != 2 or node.children[1].text != "()":
        return False
    return unscripted(node.children[0]).text in ("p", "q")
