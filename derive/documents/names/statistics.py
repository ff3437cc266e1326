"""What the scripts and accents on E, Var and KL mean."""

from derive.documents.names.forms import called
from derive.documents.names.laws import is_statistic
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import all_names, letter, lowered, made, mentions

ENERGY = Node("word", "𝐸")  # for an E that is an ordinary function


def call_to(head: Node, inside: Node) -> Node:
    """E²[X] is a square, and Ê and E^π are means under laws of their own."""
    is_power = head.kind == "sup" and not all_names(head.children[1])
    if is_statistic(head) and (is_power or head.kind == "transpose"):
        return made(head.kind, "", call_to(head.children[0], inside), *head.children[1:])
    if head.stem.text == "E" and is_marked(head):
        scripts = [part.children[1] for part in _layers(head) if part.kind == "sub"]
        law = _without_subscript(head)
        head = made("sub", "", head.stem, made("list", ",", *scripts, law) if scripts else law)
    # Under E_{X ~ p}, the X of p(X) is the x that p takes elsewhere.
    script = head.below
    if (script.kind, script.text) == ("relation", "sim") and script.children[0].is_capital:
        name, is_drawn_from = script.children[0], script.children[1].stem.text in ("p", "q")
        if is_drawn_from and not (mentions(inside, name) and mentions(inside, lowered(name))):
            head, inside = (part.replaced({name: lowered(name)}) for part in (head, inside))
    return called(head, inside)


def is_marked(head: Node) -> bool:
    """By an accent or a superscript."""
    return any(part.kind in ("accent", "sup", "label", "postfix") for part in _layers(head))


def _layers(head: Node) -> list[Node]:
    return [] if head is head.stem else [head, *_layers(head.children[0])]


def _without_subscript(head: Node) -> Node:
    """P, with the marks that the head has."""
    if head is head.stem:
        return letter("P")
    inner, kind = _without_subscript(head.children[0]), head.kind.replace("sup", "label")
    return inner if kind in ("sub", "styled") else made(kind, head.text, inner, *head.children[1:])
