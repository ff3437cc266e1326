"""An equation with a free index holds one step earlier, and one step later, too."""

from dataclasses import replace
from functools import lru_cache

from derive.documents.names.context import Said
from derive.documents.names.forms import bracketed, minus, number, offset_of, plus, signs_in
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import all_names, nodes_in, with_children

_STEPS = ("t", "k", "i", "l", "ell")


def at_other_steps(names: Names, node: Node, at: int) -> list[Said]:
    """Those whose left side becomes this name or call, as q(x_t | x_0) does q(x_{t-1} | x_0)."""
    found = []
    for index in dict.fromkeys(part for part in node.walk() if part.text in _STEPS):
        for by in (1, -1) if index in names.survey.indices else ():
            subject = shifted(node, index, -by)
            sayings = (s for s in names.formulas_for(subject, at) if s.subject == subject)
            found += [said_at(s, index, by) for s in sayings if _is_free(s, index)]
    return found


def _is_free(said: Said, index: Node) -> bool:
    is_bound = any(part.children[:1] == (index,) for part in nodes_in(signs_in(said.value)))
    return not is_bound and said.role != "solution"


@lru_cache(maxsize=256)
def said_at(said: Said, index: Node, by: int) -> Said:
    subject, value = (shifted(side, index, by) for side in (said.subject, said.value))
    return replace(said, subject=subject, value=value)


def shifted(node: Node, index: Node, by: int, is_script: bool = False) -> Node:
    base, offset = offset_of(node) if node.kind != "bracket" else (node, 0)
    if base != index:
        is_open = node.kind in ("list", "bracket")
        parts = enumerate(node.children)
        is_scripted = node.kind in ("sub", "label")
        return with_children(
            node, *(shifted(c, index, by, is_open or (is_scripted and p > 0)) for p, c in parts)
        )
    if offset + by == 0:
        return index
    whole = (plus if offset + by > 0 else minus)(index, number(abs(offset + by)))
    return whole if is_script else bracketed(whole)


def is_later(name: Node, other: Node) -> bool:
    """As x_{t+1} is, by one step, than x_t."""
    steps = [n for n in all_names(other)[1:] if shifted(other, n, 1) == name]
    return name.kind == other.kind == "sub" and bool(steps)
