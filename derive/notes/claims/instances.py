"""A general equation or inequality of the page, at the arguments that a step has."""

from dataclasses import replace

from derive.notes.names.context import Said
from derive.notes.names.sections import Names
from derive.notes.spelling import spelled
from derive.notes.syntax import Node
from derive.notes.terms.reading import Reading
from derive.notes.trees import (
    EMPTY,
    all_names,
    arguments_of,
    index_of,
    is_name,
    made,
    mentions,
    scripts_of,
    subjects_of,
    with_children,
)

_MOST_INSTANCES = 3
_RESTRICTING = ("value", "draw", "positive", "negative", "nonnegative", "integer", "qualified")


def instances_of(said: Said, reading: Reading) -> list[Said]:
    """f(y) ≤ f(x) + …, "for all x, y", gives f(x_{k+1}) ≤ f(x_k) + …."""
    pattern = made("list", ",", said.subject, said.value)
    calls = [node for node in pattern.walk() if node.kind == "call"]
    passed = {item for call in calls for item in arguments_of(call.children[1]) if is_name(item)}
    free = {name for name in passed if _is_arbitrary(name, said, reading.view.names)}
    parts = [node for tree in reading.trees for node in tree.walk()] if free else []
    found: list[dict[Node, Node]] = [{}]
    # The largest part that matches says most about the values.
    for piece in sorted(pattern.walk(), key=lambda node: -sum(1 for _ in node.walk())):
        if (
            piece in (*calls, said.subject, said.value)
            and not is_name(piece)
            and free - found[0].keys()
        ):
            more = [new for old in found for p in parts if (new := _matched(piece, p, free, old))]
            more = [new for new in more if len(new) > len(found[0])]
            found = list({tuple(one.items()): one for one in more}.values()) or found
    bound = {index_of(node.children[0]) for node in parts if node.kind == "over"}
    bound |= {node.children[2] for node in parts if node.kind == "integral"}
    instances = [
        replace(said, subject=_at(said.subject, values), value=_at(said.value, values))
        for values in found
        if any(old != new for old, new in values.items())
        and bound.isdisjoint(all_names(*values.values()))
        and all(_fits(old, new, pattern) for old, new in values.items())
    ]
    return [one for one in instances if _speaks_only_of(one, parts)][:_MOST_INSTANCES]


def _speaks_only_of(said: Said, parts: list[Node]) -> bool:
    nodes = (node for side in (said.subject, said.value) for node in side.walk())
    return all(node in parts for node in nodes if node.kind in ("call", "derivative"))


def _is_arbitrary(name: Node, said: Said, names: Names) -> bool:
    """The page says "for all", and puts no condition on it but its size."""
    at, key, context = said.entry.index, names.survey.key(name), names.context
    hints = names.page.hints[at]
    spaces = [one.value.children[1] for one in context.at("condition", key, at)]
    is_free = all(spelled(scripts_of(s)[0]) == "ℝ" and scripts_of(s)[1] == EMPTY for s in spaces)
    is_free &= all(scripts_of(space)[2].kind != "mark" for space in spaces)
    is_free &= not any(context.at(kind, key, at) for kind in _RESTRICTING)
    others = (one for one in context.at("equation", key, at) if one.role == "assumption")
    is_free &= all(names.page.hints[one.entry.index].extent == "all" for one in others)
    quantified = (
        one for one in said.entry.sentence.entries if names.page.hints[one.index].is_general
    )
    is_named = any(name in subjects_of(one.operands[0]) for one in quantified)
    return is_free and is_named and hints.extent == "all"


def _fits(old: Node, new: Node, pattern: Node) -> bool:
    """Not if the pattern has x_i beside x, or ∂/∂x, or binds a name of the value."""
    is_split = any(name.children[:1] == (old,) for name in all_names(pattern))
    is_captured = any(n in pattern.walk() and not mentions(pattern, n) for n in all_names(new))
    slopes = (
        node for node in pattern.walk() if node.kind == "derivative" and node.children[1] == old
    )
    is_slope = any(
        node.children[0].children[1:] != (old,) or node.text != "nabla" for node in slopes
    )
    return not (is_split or is_captured or is_slope)


def _matched(
    pattern: Node, node: Node, free: set[Node], values: dict[Node, Node]
) -> dict[Node, Node] | None:
    if pattern in free:
        is_value = node.kind not in ("list", "relation", "empty")
        return {**values, pattern: node} if is_value and values.get(pattern, node) == node else None
    if is_name(pattern) or not pattern.children:
        return values if pattern == node else None
    if (pattern.kind, pattern.text, len(pattern.children)) != (
        node.kind,
        node.text,
        len(node.children),
    ):
        return None
    found: dict[Node, Node] | None = values
    for old, new in zip(pattern.children, node.children, strict=True):
        found = None if found is None else _matched(old, new, free, found)
    return found


def _at(node: Node, values: dict[Node, Node], is_whole: bool = True) -> Node:
    if node in values:
        new = values[node]
        return new if is_whole or is_name(new) else made("bracket", "()", new)
    if is_name(node):
        return node
    is_open = node.kind in ("call", "list", "bracket", "derivative")
    return with_children(node, *(_at(child, values, is_open) for child in node.children))
