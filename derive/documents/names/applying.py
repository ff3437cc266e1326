"""A bracket after df/dx, (∇f) or (f ∘ g) says where that is taken, and is no factor."""

from derive.documents.names.choices import Choices
from derive.documents.names.differentials import derivative_parts
from derive.documents.names.forms import called
from derive.documents.names.usage import Usage, is_point
from derive.documents.syntax.nodes import UNIT, Node
from derive.documents.syntax.trees import joined, letter, made, with_children


def at_point(function: Node, bracket: Node, usage: Usage, choices: Choices) -> Node | None:
    """The same in plainer notation, or else a call that derive does not know."""
    if bracket.text != "()":
        return None
    if derivative_parts(function):
        return _slope_at(function, bracket, usage, choices)
    inner = bracket.children[0]
    if function.unscripted.text != "()" or not _is_of_functions(function, inner, usage):
        return None
    match function.children[0].factors if function.is_group else []:
        case [outer, Node("operator", "circ"), first]:
            return called(outer, called(first, inner))
        case [Node("big", "nabla"), _] as gradient:
            return joined([*gradient, bracket])
    return called(function, inner)


def _slope_at(slope: Node, bracket: Node, usage: Usage, choices: Choices) -> Node | None:
    _, above, variables = derivative_parts(slope) or ("", [], [])
    name, inner = joined(above), bracket.children[0]
    ways = "the bracket after a derivative is its point", "it is a factor"
    is_open = name in usage.called and not is_point(inner)
    is_taken = choices.prefers("point", *ways, usually=False) if is_open else is_point(inner)
    if not name.is_name or not is_taken:
        return None
    if all(variable in inner.items() for variable, _ in variables):
        numerator = joined([*slope.children[0].factors, bracket])
        return with_children(slope, numerator, slope.children[1])
    (variable, order), *others = variables
    if others or inner.items()[1:]:
        return called(slope, inner)
    if (name, variable) in usage.calls and order == UNIT:
        return joined([made("postfix", "'", name), bracket])
    if name not in usage.called and inner.kind == "number":
        return made("sub", "", made("evaluated", "", slope), made("relation", "=", variable, inner))
    return called(slope, inner)


def _is_of_functions(head: Node, inner: Node, usage: Usage) -> bool:
    """As (f ∘ g), (f + g) and (∇f) are."""
    parts, names = head.unscripted.children[0].walk(), set(head.unscripted.names())
    is_bare = all(part.kind != "bracket" for part in parts) and names.isdisjoint(inner.names())
    is_made = any(part.text in ("circ", "nabla", "'") for part in head.walk())
    known = usage.called | usage.functions | {*map(letter, "fgh")}
    return is_bare and (is_made or is_point(inner)) and bool(names) and names <= known
