"""Steps with a max, a min or an argmax, as claims about what is optimised."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from derive.documents.names.forms import applied, bracketed, is_alike
from derive.documents.names.ranks import averaged
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.trees import (
    all_names,
    index_of,
    is_name,
    joined,
    made,
    mentions,
    names_in,
    nodes_in,
    subjects_of,
    ungrouped,
    variables_under,
    with_children,
)
from derive.documents.terms.frames import Frame, taken_at

_DIRECTIONS = {"max": 1, "sup": 1, "argmax": 1, "min": -1, "inf": -1, "argmin": -1}
_MOST_OPTIMA, _MOST_SCALES, _MOST_PLACES = 4, 3, 2


def is_optimum(node: Node) -> bool:
    return node.kind == "over" and node.text in _DIRECTIONS


def _is_place(node: Node) -> bool:
    return is_optimum(node) and node.text.startswith("arg")


def optima_in(*trees: Node) -> list[Node]:
    return list(filter(is_optimum, nodes_in(trees)))


def _variables(optimum: Node) -> tuple[Node, ...]:
    found = variables_under(optimum.children[0])
    return tuple(found) if all(map(is_name, found)) else ()


def _domain(optimum: Node) -> tuple[Node, ...]:
    below = optimum.children[0].below
    parts = [row.children[0] for row in below.children] if below.kind == "table" else [below]
    return tuple(one for part in parts for one in part.items(",:;") if not subjects_of(one))


def frames_of(trees: Sequence[Node], sign: str) -> list[Frame]:
    """The likeliest first."""
    optima = optima_in(*trees)
    names = {name for optimum in optima for name in _variables(optimum)}
    if not names or any(mentions(tree, name) for tree in trees for name in names):
        return []
    one, other = _apart(*trees) if sign == "=" else trees
    if sign == "=" and _is_place(one) and _is_place(other):
        return list(_same_order(one, other))
    if sign == "=" and len(optima) == 1:
        optimum, value = sorted(map(ungrouped, trees), key=is_optimum, reverse=True)
        return list(_solved(optimum, value)) if is_optimum(optimum) else []
    if sign == "=" and is_optimum(one) and one.children[:1] == other.children[:1]:
        bodies = one.children[1], other.children[1]
        return [Frame(bodies, "=", _variables(one), _domain(one))]
    if sign == "=":
        return list(_both_ways(*trees))
    if "=" not in sign and any(optimum.text in ("sup", "inf") for optimum in optima):
        return []
    return list(islice(_bounded(trees, sign, Frame((EMPTY, EMPTY), sign)), _MOST_PLACES))


def _apart(one: Node, other: Node) -> tuple[Node, Node]:
    """The one pair of parts in which two trees differ."""
    if is_alike(one, other) and one.kind in ("sum", "signed", "product", "bracket"):
        pairs = [(a, b) for a, b in zip(one.children, other.children, strict=True) if a != b]
        if len(pairs) == 1:
            return _apart(*pairs[0])
    return one, other


def _same_order(one: Node, other: Node) -> Iterator[Frame]:
    """A constant, a positive factor and a logarithm move no optimum."""
    variables = _variables(one)
    if set(variables) != set(_variables(other)) or set(_domain(one)) != set(_domain(other)):
        return
    f, g = one.children[1], other.children[1]
    is_turned = one.text != other.text

    def frame(left: Node, right: Node, *scale: Node) -> Frame:
        right = made("signed", "-", bracketed(right)) if is_turned else right
        return Frame((left, right), "=", variables, _domain(one), (), scale, is_up_to_offset=True)

    yield frame(f, g)._replace(is_up_to_offset=False)
    yield frame(f, g)
    is_additive = _is_additive(f), _is_additive(g)
    pairs = [(f, g)]
    pairs += [(applied("ln", f), g)] * (is_additive[1] > is_additive[0])
    pairs += [(f, applied("ln", g))] * (is_additive[0] > is_additive[1])
    yield from (frame(*pair) for pair in pairs[1:])
    scales = dict.fromkeys(scale for body in (f, g) for scale in _scales(body, variables))
    for scale in islice(scales, _MOST_SCALES):
        for left, right in pairs:
            yield frame(left, joined([bracketed(scale), bracketed(right)]), scale)
            yield frame(joined([bracketed(scale), bracketed(left)]), right, scale)
    if not any(is_additive):
        yield frame(applied("ln", f), applied("ln", g))


def _is_additive(node: Node) -> int:
    """2 for a logarithm, 1 for a sum or a square, and 0 for what may be a product of densities."""
    if node.kind == "apply":
        return 2 * (node.children[0].stem.text in ("log", "ln"))
    if node.kind == "sup":
        return int(node.children[1].text == "2")
    is_closed = node.text == "prod" or (node.kind == "call" and not averaged(node))
    inner = () if is_closed else node.children[:1] if node.kind == "fraction" else node.children
    return max([int("sum" in (node.kind, node.text)), *map(_is_additive, inner)])


def _scales(node: Node, variables: Sequence[Node]) -> Iterator[Node]:
    """The factors and divisors in a body that are free of the variables."""

    def is_fixed(part: Node) -> bool:
        return set(variables).isdisjoint(all_names(part))

    if node.kind == "product":
        if fixed := [p for p in node.children if is_fixed(p) and ungrouped(p).kind != "signed"]:
            yield joined(fixed)
    elif node.kind == "fraction" and is_fixed(node.children[1]):
        yield node.children[1]
    inner = node.children[1:] if node.kind in ("over", "apply") or averaged(node) else ()
    is_open = node.kind in ("sum", "signed", "product") or node.is_group
    for child in node.children if is_open else inner:
        yield from () if is_fixed(child) else _scales(child, variables)


def _can_be_set(body: Node, name: Node) -> bool:
    """Not if a sum runs over its entries, which would keep their old values."""
    members = (one for one in all_names(body) if one != name and one.stem == name.stem)
    return all(mentions(body, index) for one in members for index in all_names(one)[1:])


def _solved(optimum: Node, value: Node) -> Iterator[Frame]:
    """argmax f = m, or max f = v."""
    body, variables, domain = optimum.children[1], _variables(optimum), _domain(optimum)
    sign = "<=" if _DIRECTIONS[optimum.text] > 0 else ">="
    if len(variables) != 1 or not _can_be_set(body, variables[0]):
        return
    frame = Frame((body, value), sign, variables, domain, is_exact=True)
    if not _is_place(optimum):
        yield frame._replace(is_attained=True)
    elif index_of(optimum.children[0]) == variables[0]:
        there = taken_at(body, variables[0], value)
        yield frame._replace(trees=(body, there), places=((variables[0], value),), is_unique=True)


class _Site(NamedTuple):
    """An optimum that a side grows with, or falls with, if the factors round it are positive."""

    optimum: Node
    direction: int  # 1 if the side is the greatest of the values that it has with the body there
    factors: tuple[Node, ...]
    is_nested: bool  # in a sum or a function


def _sites(
    node: Node, sign: int = 1, factors: tuple[Node, ...] = (), is_nested: bool = False
) -> Iterator[_Site]:
    holders = [child for child in node.children if optima_in(child)]
    others = tuple(child for child in node.children if not optima_in(child))
    if is_optimum(node):
        if not _is_place(node):
            yield _Site(node, sign * _DIRECTIONS[node.text], factors, is_nested)
    elif node.kind == "sum" or node.is_group or (node.kind == "signed" and node.text in "+-"):
        for child in holders:
            yield from _sites(child, -sign if node.text == "-" else sign, factors, is_nested)
    elif len(holders) == 1 and (
        node.kind == "product" or (node.kind == "fraction" and holders[0] is node.children[0])
    ):
        yield from _sites(holders[0], sign, factors + others, is_nested)
    elif len(holders) == 1 and holders[0] is node.children[-1]:
        is_rising = node.kind == "apply" and node.children[0].text in ("log", "ln", "exp")
        if is_rising or (node.kind, node.text) == ("over", "sum"):
            yield from _sites(holders[0], sign, factors, True)


def _put(node: Node, old: Node, new: Node) -> Node:
    return new if node is old else with_children(node, *(_put(c, old, new) for c in node.children))


def _bounded(
    trees: Sequence[Node], sign: str, frame: Frame, opened: tuple[Node, ...] = ()
) -> Iterator[Frame]:
    """A max is below a bound if each value is, and above one if some value is.

    The first kind go first, as the value for the second kind may depend on their variables.
    """
    towards = (1, -1) if "<" in sign else (-1, 1)
    sites = [(site, site.direction == towards[n]) for n in (0, 1) for site in _sites(trees[n])]
    each = [s for s, is_each in sites if is_each and not s.is_nested and _variables(s.optimum)]
    each = [s for s in each if set(_variables(s.optimum)).isdisjoint(frame.variables)]
    some = [site for site, is_each in sites if not is_each]
    if not (each or some) or len(opened) == _MOST_OPTIMA:
        if opened:
            yield frame._replace(trees=(trees[0], trees[1]), is_exact=False)
        return
    site = (each or some)[0]
    head, body = site.optimum.children
    variables, script = _variables(site.optimum), head.below
    frame = frame._replace(positive=frame.positive + site.factors)
    options: list[tuple[Node, Frame]] = []
    if each:
        domain = frame.domain + _domain(site.optimum)
        options = [(body, frame._replace(variables=frame.variables + variables, domain=domain))]
    elif script in opened:
        options = [(body, frame)]
    elif len(variables) == 1 and variables[0] not in frame.variables:
        domain = frame.domain + _domain(site.optimum)
        for value in _likely_values(body, variables[0], trees):
            placed = frame._replace(places=(*frame.places, (variables[0], value)), domain=domain)
            options.append((taken_at(body, variables[0], value), placed))
    for new, further in options:
        changed = [_put(tree, site.optimum, bracketed(new)) for tree in trees]
        yield from _bounded(changed, sign, further, (*opened, script if each else EMPTY))


def _likely_values(body: Node, name: Node, trees: Sequence[Node]) -> list[Node]:
    """What stands elsewhere in the step where the body has its variable."""
    found = [
        new
        for call, other in product(nodes_in([body], "call"), nodes_in(trees, "call"))
        if call.head == other.children[0]
        for old, new in zip(*(c.inside.arguments for c in (call, other)), strict=False)
        if old == name and not mentions(new, name)
    ]
    found += [one for tree in trees for one in names_in(tree) if one not in body.walk()]
    found = [one for one in found if one.text not in ("e", "pi")]
    is_settable = _can_be_set(body, name) and not optima_in(body)
    free = (one for one in found if all(any(mentions(t, n) for t in trees) for n in names_in(one)))
    return list(dict.fromkeys(free)) if is_settable else []


def _both_ways(one: Node, other: Node) -> Iterator[Frame]:
    """Each side is at most the other, by one and the same equation."""
    start = Frame((EMPTY, EMPTY), "=")
    frames = [next(_bounded((one, other), sign, start), None) for sign in ("<=", ">=")]
    if frames[0] and frames[1] and frames[0].trees == frames[1].trees and not frames[0].places:
        left, right = ([(s.direction, s.factors) for s in _sites(t)] for t in (one, other))
        is_same = left == right and len(left) == 1 and not any(s.is_nested for s in _sites(one))
        is_same &= len(frames[0].variables) == len(_variables(next(_sites(one)).optimum))
        yield frames[0]._replace(positive=()) if is_same else frames[0]
