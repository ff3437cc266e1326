"""The common forms of a structured tree: how to make them, and how to take them apart."""

from collections.abc import Iterable
from operator import is_

from derive.documents.syntax.nodes import EMPTY, UNIT, Node
from derive.documents.syntax.trees import letter, made, nodes_in, ungrouped, with_children

Range = tuple[Node, Node]
Values = dict[Node, Node]
PRIME, INFINITY = Node("mark", "prime"), Node("mark", "infty")
INVERSE = made("signed", "-", UNIT)  # as a power


def number(value: int) -> Node:
    return Node("number", str(value))


def bracketed(node: Node) -> Node:
    return made("bracket", "()", node)


def called(head: Node, inside: Node) -> Node:
    return made("call", "", head, inside)


def applied(function: str, argument: Node) -> Node:
    return made("apply", "", Node("function", function), argument)


def mean_under(law: Node, body: Node) -> Node:
    return called(made("sub", "", Node("styled", "mathbb", (letter("E"),)), law), body)


def plus(first: Node, *rest: Node) -> Node:
    return made("sum", "", first, *(made("signed", "+", one) for one in rest)) if rest else first


def minus(first: Node, *rest: Node) -> Node:
    return made("sum", "", first, *(made("signed", "-", one) for one in rest))


def over(name: str, index: Node, limits: Range | None, body: Node) -> Node:
    """A sum or a product."""
    below = made("relation", "=", index, limits[0]) if limits else index
    sign = made("sub", "", Node("big", name), below)
    return made("over", name, made("sup", "", sign, limits[1]) if limits else sign, body)


def rebuilt(node: Node, parts: list[Node]) -> Node:
    """With these for its children; the very node if they are its own."""
    return node if all(map(is_, parts, node.children)) else with_children(node, *parts)


def all_replaced(trees: Iterable[Node], values: Values) -> list[Node]:
    return [tree.replaced(values) if values else tree for tree in trees]


def callee(node: Node) -> str:
    """The p of p_θ(x); empty for what is no call."""
    return node.head.stem.text if node.kind == "call" else ""


def signs_in(*trees: Node) -> list[Node]:
    """Those of their sums, products, limits and optima, each with its scripts."""
    return [node.children[0] for node in nodes_in(trees, "over")]


def place_of(item: Node) -> Node:
    """Where a density is taken: the 1 of p(y = 1), and the y of p(y)."""
    return item.children[1] if item.text == "=" else item


def is_alike(one: Node, other: Node) -> bool:
    """Whether they differ at most in what their children are."""
    return (one.kind, one.text, len(one.children)) == (other.kind, other.text, len(other.children))


def offset_of(node: Node) -> tuple[Node, int]:
    """n − 1 is n and −1, and 3 is `EMPTY` and 3."""
    node = ungrouped(node)
    if node.kind == "number" and node.text.isdecimal():
        return EMPTY, int(node.text[:9])
    if node.kind == "sum" and len(node.children) == 2 and node.children[1].text in ("+", "-"):
        (base, shift), (rest, size) = map(offset_of, (node.children[0], *node.children[1].children))
        if rest == EMPTY:
            return base, shift + (-size if node.children[1].text == "-" else size)
    return node, 0
