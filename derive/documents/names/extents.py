"""The indices or arguments for which a sentence says that its statement holds."""

from collections.abc import Iterable, Iterator, Sequence

from derive.documents.names.forms import Range, minus, offset_of, plus
from derive.documents.names.indices import listed_range, range_of
from derive.documents.outline import Entry
from derive.documents.prose import Hints
from derive.documents.syntax.nodes import EMPTY, UNIT, Node
from derive.documents.syntax.trees import (
    ORDERINGS,
    all_names,
    index_of,
    is_restricted_set,
    made,
    mentions,
    nodes_in,
)

_LONGEST_SENTENCE = 12  # statements
_BOUNDING = {*ORDERINGS, "!=", "in", "notin"}


def _bounds(entry: Entry, names: Iterable[Node]) -> Iterator[Node]:
    """The conditions in its sentence on these names themselves, as in "for x ≥ 0"."""
    names = set(names)
    for other in entry.sentence.entries[:_LONGEST_SENTENCE]:
        signs, operands = other.signs, other.operands
        if other is entry or not signs:
            continue
        if signs == ["="] and operands[0] in names and listed_range(operands[1]):
            yield made("relation", "in", operands[0], made("bracket", "{}", operands[1]))
        elif set(signs) <= _BOUNDING:
            sides = (side.children[0] if side.text == "||" else side for side in operands)
            if not names.isdisjoint(item for side in sides for item in side.items()):
                yield made("relation", " ".join(signs), *operands)


def domain_of(entry: Entry, parameters: Sequence[Node]) -> list[Node]:
    """What restricts the arguments of the function that it defines."""
    bounds = _bounds(entry, parameters)
    found = [one for one in bounds if one.text != "in" or is_restricted_set(one.children[1])]
    later = entry.sentence.entries[entry.index - entry.sentence.start + 1 :][:1]
    for space in (one.operands[0] for one in later if not one.signs and len(parameters) == 1):
        if space.kind == "bracket" and len(space.children[0].items()) == 2:  # "on [0, 1]"
            found.append(made("relation", "in", parameters[0], space))
    maps = (one for one in entry.sentence.entries[:_LONGEST_SENTENCE] if one.signs == ["to"])
    for space in (one.operands[0] for one in maps if len(parameters) == 1):  # f: [0, 1] → ℝ
        found += [made("relation", "in", parameters[0], space)] * (space.kind == "bracket")
    return found


def is_left_out(entry: Entry, hints: Hints, member: Node, trees: Sequence[Node]) -> bool:
    """Whether these trees have a member of its family that it is not said of, such as x_n
    where x_i > 0 is said for i < n."""
    if hints.is_partial:
        return True
    indices = all_names(member)[1:]
    for bound in _bounds(entry, indices):
        if bound.text in ("!=", "notin") or set(bound.children) <= set(indices):
            if not any(bound in tree.walk() for tree in trees):
                return True
        elif limits := _limits(bound):
            if member.children[1:] == tuple(indices) and any(
                _exceeds(limits[0], first) or _exceeds(last, limits[1])
                for first, last in _runs(member.children[0], trees)
            ):
                return True
        elif bound.text == "in" and bound.children[1].is_name:
            ranges = (range_of(n.children[0]) for n in _sums(member.children[0], trees))
            places = (first for first, last in _runs(member.children[0], trees) if first == last)
            is_beyond = hints.has_rest and any(ranges)
            is_beyond |= any(place.is_name and place not in indices for place in places)
            if not is_restricted_set(bound.children[1]) and is_beyond:
                return True
    return False


def _limits(bound: Node) -> Range | None:
    one, other = bound.children[0], bound.children[-1]
    ends = {"<": (EMPTY, minus(other, UNIT)), "<=": (EMPTY, other), ">": (plus(other, UNIT), EMPTY)}
    if bound.text in ends and one.is_name:
        return ends[bound.text]
    return range_of(made("sub", "", Node("big", "sum"), bound))


def _sums(family: Node, trees: Sequence[Node]) -> Iterator[Node]:
    for node in nodes_in(trees, "over"):
        if made("sub", "", family, index_of(node.children[0])) in node.children[1].walk():
            yield node


def _runs(family: Node, trees: Sequence[Node]) -> Iterator[Range]:
    """The first and last index of each run of its members."""
    yield from filter(None, (range_of(node.children[0]) for node in _sums(family, trees)))
    for tree in trees:
        for name in (n for n in all_names(tree) if n.kind == "sub" and n.children[0] == family):
            if all(mentions(tree, index) for index in all_names(name.children[1])):
                yield name.children[1], name.children[1]


def _exceeds(one: Node, other: Node) -> bool:
    """Whether it is plainly the greater: both are numbers, or they differ by one."""
    (base, shift), (other_base, other_shift) = offset_of(one), offset_of(other)
    return EMPTY not in (one, other) and base == other_base and shift > other_shift
