"""The page's equations, put in where a step has their left side at other arguments or indices."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from derive.documents.names.choices import Choices
from derive.documents.names.context import Said
from derive.documents.names.densities import use_of
from derive.documents.names.forms import (
    Values,
    bracketed,
    called,
    is_alike,
    place_of,
    rebuilt,
    signs_in,
)
from derive.documents.names.laws import law_parts
from derive.documents.names.randomness import DECLARING, bodies_of
from derive.documents.names.sections import Names
from derive.documents.names.shifts import said_at
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import WEIGHTS, all_names, made, mentions, variables_under

_NEAREST = 8  # equations for one head


def with_instances(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """Only where that brings in what the other side has, so that it surely is the step."""

    def put(node: Node, own: Node, other: Node, is_averaged: bool) -> Node:
        is_open = node.kind == "call" or (is_averaged and node.kind == "sub")
        for said, value, guess in islice(_instances(node, names, at), int(is_open)):  # the nearest
            is_wanted = node not in other.walk() and _explains(node, value, own, other)
            if is_wanted and choices.guess(said.words, said):
                return value if not guess or choices.guess_meaning(guess) else node
        if node.is_name or not node.children:
            return node
        kept, is_averaged = node.kind in ("call", "over"), is_averaged or bool(bodies_of(node))
        parts = [put(child, own, other, is_averaged) for child in node.children[kept:]]
        return rebuilt(node, [*node.children[:kept], *parts])

    return [put(own, own, other, False) for own, other in zip(trees, trees[::-1], strict=True)]


def _explains(node: Node, value: Node, own: Node, other: Node) -> bool:
    new, ours, theirs = (set(all_names(tree)) for tree in (value, own, other))
    is_gone = node.kind == "call" and node.head not in theirs
    return bool(new & theirs - ours) or is_gone


def _instances(node: Node, names: Names, at: int) -> Iterator[tuple[Said, Node, str]]:
    """Each with the guess that it needs, if any."""
    if node.kind != "call":  # a recurrence, which no term can unfold under an expectation
        said = names.context.latest("value", key := names.survey.key(node), at)
        is_recurrence = said and key in map(names.survey.key, all_names(said.value))
        if said and is_recurrence and said.role == "assumption" and said.entry.index != at:
            yield from ((said, _grouped(value), "") for value in at_member(said, node, names))
        return
    head = node.head
    if any(said.subject == node for said in names.formulas_for(node, at)):
        return
    is_density = head in names.densities.heads
    for said in names.usable(names.context.at("pattern", head, at)[:_NEAREST]):
        if said.entry.index == at or not names.is_current(said, at):
            continue
        for subject, value in ((one.subject, one.value) for one in _at_each_step(said, names)):
            values: Values = {}
            match = _matches_density if is_density else _matches_call
            if match(subject, node, value, values, names) and _can_put(values, value):
                changed = {old: new for old, new in values.items() if old != new}
                is_renamed = not names.survey.indices.issuperset(changed)
                counts = {len(call.inside.arguments) for call in (subject, node)}
                is_sure = len(counts) == 1 and (said.role == "definition" or not is_renamed)
                limited = [new for old, new in changed.items() if _is_limited(said, old)]
                if not all(map(all_names, limited)):  # a number may lie outside the range
                    break
                is_sure &= not (limited and is_renamed)
                guess = f"{spelled(node)} has the form of {spelled(said.subject)}" * (not is_sure)
                if is_density or (said.role == "claim" and (is_renamed or head.kind == "sup")):
                    yield said, _as_value(value.replaced(values), node), guess
                break


def _is_limited(said: Said, name: Node) -> bool:
    """As by "for x ≥ 0" in the sentence of the equation."""
    others = (one for one in said.entry.sentence.entries if one is not said.entry and one.signs)
    return any(name in operand.items() for one in others for operand in one.operands)


def at_member(said: Said, member: Node, names: Names) -> Iterator[Node]:
    """The right side of an equation for x_t, as it is for this member of the family."""
    for one in _at_each_step(said, names):
        values: Values = {}
        if _matches(one.subject, member, values, names) and _can_put(values, one.value):
            yield one.value.replaced(values)
            return


def _at_each_step(said: Said, names: Names) -> Iterator[Said]:
    yield said
    indices = (one for one in all_names(said.subject) if one in names.survey.indices)
    for index, by in product(indices, (1, -1)):
        if mentions(said.value, index):
            yield said_at(said, index, by)


def _matches(pattern: Node, node: Node, values: Values, names: Names) -> bool:
    """An index stands for any other."""
    if pattern in names.survey.indices and pattern.kind == "letter":
        is_index = node.is_name or node.kind == "number"
        return is_index and values.setdefault(pattern, node) == node
    pairs = zip(pattern.children, node.children, strict=False)
    return is_alike(pattern, node) and all(_matches(old, new, values, names) for old, new in pairs)


def _matches_density(pattern: Node, call: Node, value: Node, values: Values, names: Names) -> bool:
    """p(y | x) stands for p(y_i | x_i), and either may leave out the parameters."""

    def is_parameter(item: Node) -> bool:
        name = item.unsquared
        is_variable = any(name.stem == one.stem for one in names.densities.drawn)
        is_variable |= not DECLARING.isdisjoint(names.context.kinds.get(name, ()))
        is_free = name.is_name and not names.survey.split(name)[1] and not is_variable
        return is_free and (name.stem.text in WEIGHTS or mentions(value, name))

    def matches(old: Node, new: Node) -> bool:
        if old.text == new.text == "=":
            owner, variable = old.children[0], new.children[0]
            is_same = variable == owner or _is_member(variable, owner)
            return is_same and _matches(old.children[1], new.children[1], values, names)
        if new.text == "=" and new.children[0] == old:
            is_outside = old in left and not all_names(new.children[1]) and not law_parts(value)
            return not is_outside and values.setdefault(old, new.children[1]) == new.children[1]
        if old.is_name and _is_member(new, old):
            kinds = names.context.kinds.get(names.survey.key(new), set())
            return not (old in left and "value" in kinds) and values.setdefault(old, new) == new
        return _matches(old, new, values, names)

    (left, right), (own, given) = use_of(pattern), use_of(call)
    shorter, longer = sorted((right, given), key=len)
    spare = {item for item in longer if item not in shorter and is_parameter(item)}
    spare = spare if len(shorter) < len(longer) else set()
    right, given = (tuple(item for item in side if item not in spare) for side in (right, given))
    is_as_long = (len(left), len(right)) == (len(own), len(given))
    return is_as_long and all(map(matches, left + right, own + given))


def _matches_call(pattern: Node, call: Node, value: Node, values: Values, names: Names) -> bool:
    """L(y, f(x)) stands for L(1, f(x)): a name among the arguments may be any value."""

    def matches(old: Node, new: Node) -> bool:
        is_same_call = old.kind == new.kind == "call" and old.children[0] == new.head
        is_free = (old.is_name or is_same_call) and mentions(value, old)
        return old == new or (is_free and values.setdefault(old, _grouped(new)) == _grouped(new))

    olds, news = (one.inside.arguments for one in (pattern, call))
    return len(olds) == len(news) and all(map(matches, olds, news))


def _is_member(node: Node, name: Node) -> bool:
    return node.kind in ("sub", "label") and node.children[0] == name


def _can_put(values: Values, value: Node) -> bool:
    """Not if the formula takes a variable apart, or binds a name that would be put in."""
    changed = {old: new for old, new in values.items() if old != new}
    bound = {name for sign in signs_in(value) for name in variables_under(sign)}
    bound |= {node.children[2] for node in value.walk() if node.kind == "integral"}
    is_split = any(_is_member(node, old) for node in value.walk() for old in changed)
    return not is_split and bound.isdisjoint(all_names(*changed, *changed.values()))


def _grouped(node: Node) -> Node:
    is_tight = node.is_name or node.kind in ("call", "number", "bracket")
    return node if is_tight else bracketed(node)


def _as_value(value: Node, density: Node) -> Node:
    """A law that does not name its variable is taken at that of the density."""
    parts, [point, *others] = law_parts(value), use_of(density)[0]
    if not parts or parts[1] is not None or others:
        return _grouped(value)
    return called(value.children[0], made("list", ";", place_of(point), value.children[1]))
