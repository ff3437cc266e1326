"""What a section shows of its names: which are indices, families, integers or variables."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product

from derive.documents.names.forms import INFINITY, Range, bracketed, minus, offset_of
from derive.documents.syntax.nodes import DOTS, EMPTY, SLOT, UNIT, Node
from derive.documents.syntax.trees import (
    WEIGHTS,
    all_names,
    index_of,
    is_name,
    made,
    names_in,
    nodes_in,
    parts_under,
    raised,
    ungrouped,
    with_children,
)

UNSTATED = UNIT, Node("size", "last")  # the range of a sum that gives none
DIAGONALS = ("w", "d", "lambda", "s")  # by custom, the entries of a diagonal matrix
_MOST_INDICES = 4
_USUAL_INDICES = ("i", "j", "k", "t")
STEPS = ("i", "j", "k", "l", "ell", "m", "n", "s", "t", "u", "tau")


def range_of(operator: Node) -> Range | None:
    """The first and last value under a sum sign, if it gives them."""
    below, above = parts_under(operator)[0], operator.above
    below = below.children[0].children[0] if below.kind == "table" and below.children else below
    below = next(iter(below.items()), EMPTY)
    match below.text if below.kind == "relation" else "":
        case "=" if above != EMPTY:
            return below.children[1], above
        case "<= <=":
            return below.children[0], below.children[2]
        case "<= <":
            return below.children[0], minus(below.children[2], UNIT)
        case ">=":
            return below.children[1], INFINITY if above == EMPTY else above
        case "in" if below.children[1].text == "{}":
            return listed_range(below.children[1].children[0])
    return None


def listed_range(node: Node) -> Range | None:
    """The ends of 1, …, n or of 0, 1, …."""
    items = node.items()
    if items[1:2] == [DOTS] and items[-1].text.isdigit() and all_names(items[0]):  # T, …, 1
        return items[-1], items[0]
    if DOTS not in items[1:]:
        return None
    base, shift = offset_of(items[0])
    if items[1] != DOTS and offset_of(items[1]) != (base, shift + 1):
        return None
    return items[0], INFINITY if items[-1] == DOTS else items[-1]


def _parts(script: Node) -> list[Node]:
    script = ungrouped(script)
    return list(script.children) if script.kind == "product" else script.items() or [script]


def _slots(name: Node) -> list[Node]:
    """The parts of a name's scripts, each of which may be an index."""
    if name.kind in ("sub", "label"):
        return [*_slots(name.children[0]), *_parts(name.children[1])]
    return []


def _filled(name: Node, parts: list[Node]) -> Node:
    """The name with these for the parts of its scripts."""
    if name.kind not in ("sub", "label"):
        return name
    count = len(_parts(name.children[1]))
    own, script = parts[-count:], name.children[1]
    if SLOT in own:
        script = made("list", ",", *own) if count > 1 else own[0]
        is_bracketed = name.kind == "label" or name.children[1].text == "()"  # x_(i) is not x_i
        script = bracketed(script) if is_bracketed else script
    return with_children(name, _filled(name.children[0], parts[:-count]), script)


def wholes_of(member: Node) -> list[Node]:
    """The vectors and matrices that x_i or x^(i) may be a part of: x, 𝐱, X and 𝐗."""
    base = member.children[0]
    both = [base] if base.kind == "styled" else [base, made("styled", "mathbf", base)]
    return list(dict.fromkeys([*both, *map(raised, both), raised(base.stem)]))


class Survey:
    def __init__(self, trees: Sequence[Node], ranges: dict[Node, Range]) -> None:
        self.ranges = dict(ranges)  # of each index, where it is first given
        self.indices = set(ranges)
        self.bound: set[Node] = set()  # by any operator, anywhere
        self.varied: set[Node] = set()  # those that something is differentiated by
        self.depends: dict[Node, dict[Node, None]] = defaultdict(dict)  # y on x, from dy/dx
        self.families: dict[Node, list[Node]] = {}  # each with the indices of its first use
        self.split: Callable[[Node], tuple[Node, list[Node]]] = self._split
        nodes = nodes_in(trees)
        for node in nodes:
            self._note_binder(node)
        names = list(filter(is_name, nodes))
        self._bases = {name.children[0] for name in names if name.kind == "sub"}
        self._stepped: set[Node] = set()  # their families may have a member 0
        for name, part in [(one, slot) for one in names for slot in _slots(one)]:
            shift = part.children[-1].children[:1] if part.kind == "sum" else ()
            is_shifted = any(one.kind == "number" and one.text.isdigit() for one in shift)
            if is_shifted and part.children[0].text in STEPS:  # the t of x_{t+1}
                self.indices.add(part.children[0])
                self._stepped.add(name.stem)
            elif part.text in ("i", "j"):
                self.indices.add(part)
        self._note_families(names)
        # A letter such as the t of α_t = …, beside Π α_s, is an index wherever it stands.
        used = (index for name in names for index in self.split(name)[1])
        self.indices |= {index for index in used if index.text in _USUAL_INDICES}
        self._note_families(names)
        self.split, self.key = cache(self._split), cache(self._key)  # now that all is noted
        # Families with a member such as x_0 or x_{t+1}, which may lie outside their range.
        indexed = [(name, index) for name in names for index in self.split(name)[1]]
        self.shifted = {self.key(name) for name, i in indexed if i.kind == "sum" or i.text == "0"}
        # Families that some sum runs through without saying how far.
        open_ended = (self.bound & self.indices) - self.ranges.keys()
        self.unmeasured = {self.key(name) for name, index in indexed if index in open_ended}
        ends = (end for limits in self.ranges.values() for end in limits)
        self.integers = {self.key(name) for end in ends for name in _summands(end)}
        self.integers |= {name for _, index in indexed for name in _summands(index)}
        for node in nodes:
            if node.kind == "over" and (limits := range_of(node.children[0])):
                self.integers |= {self.key(name) for end in limits for name in _summands(end)}
            elif node.kind == "postfix" and node.text == "!":
                self.integers |= set(map(self.key, _summands(node.children[0])))
            elif node.kind == "binomial":
                self.integers |= set(map(self.key, _summands(node.children[1])))

    def _note_families(self, names: Sequence[Node]) -> None:
        for template, indices in map(self.split, names):
            is_settled = all(index in self.ranges for index in self.families.get(template, [SLOT]))
            is_better = template not in self.families or all(i in self.ranges for i in indices)
            if indices and is_better and not is_settled:
                self.families[template] = indices

    def _note_binder(self, node: Node) -> None:
        is_entry = node.kind == "sub" and node.children[0].kind in ("call", "bracket")
        if is_entry and node.children[1].text in _USUAL_INDICES[:3]:  # softmax(z)_k
            self.indices.add(node.children[1])
        elif node.kind == "over" and (index := index_of(node.children[0])).is_name:
            self.bound.add(index)
            if node.text in ("sum", "prod"):
                self.indices.add(index)
                if limits := range_of(node.children[0]):
                    self.ranges.setdefault(index, limits)
        elif node.kind == "integral":
            self.bound |= set(names_in(node.children[2])) if node.children[2].is_name else set()
        elif node.kind == "derivative":
            body, variable, _ = node.children
            if variable.is_name or variable.is_square:
                self.bound |= set(names_in(variable))
                self.varied |= set(names_in(variable))
            if (body.is_name or body.kind == "call") and body != variable and variable != EMPTY:
                self.depends[body][variable] = None

    def _split(self, name: Node) -> tuple[Node, list[Node]]:
        """A name without its indices, and those: x_{i+1} is a member of the family x_·."""
        parts = _slots(name) if name.children else ()
        if not parts or len(parts) > _MOST_INDICES:
            return name, []
        if len(parts) == 1 and name.kind == "sub" and len(digits := parts[0].text) == 2:
            pair = made("list", ",", *(Node("number", digit) for digit in digits))
            template, indices = self.split(with_children(name, name.children[0], pair))
            if digits.isdigit() and len(indices) == 2:
                return template, indices
        options = [self._may_be_index(name, part) for part in parts]
        for chosen in product(*options):
            template = _filled(name, [SLOT if c else p for c, p in zip(chosen, parts, strict=True)])
            if template in self.families or chosen == tuple(option[-1] for option in options):
                return template, [p for c, p in zip(chosen, parts, strict=True) if c]
        return name, []

    def _may_be_index(self, name: Node, part: Node) -> tuple[bool, ...]:
        if part in self.indices and part.kind == "label":  # k′
            return (True,)
        if any(node.kind in ("list", "relation", "mark", "word") for node in part.walk()):
            return (False,)
        if part.stem.text in WEIGHTS:
            return (False,)
        if any(node in self.indices for node in part.walk()):
            return (True,)
        if name.stem.text in ("mu", "sigma") and part in self._bases:  # σ_v, beside v_j
            return (False,)
        starts = (first for first, _ in self.ranges.values())
        is_label = part.text == "0" and part not in starts and name.stem not in self._stepped
        return (False,) if is_label else (True, False)

    def is_over_an_index(self, optimum: Node) -> bool:
        """As max_j u_j is, and max_x f(x) is not."""
        index = index_of(optimum.children[0])
        members = (name for name in all_names(optimum.children[1]) if index in self.split(name)[1])
        below = optimum.children[0].below
        is_whole = below == index or (below.kind == "relation" and range_of(optimum.children[0]))
        return optimum.text in ("max", "min") and bool(is_whole) and any(members)

    def is_from_zero(self, key: Node, place: int = 0) -> bool:
        """Whether that index of a family starts at 0."""
        indices = self.families.get(key, [])[place : place + 1]
        return any(index in self.ranges and self.ranges[index][0].text == "0" for index in indices)

    def is_plain(self, key: Node) -> bool:
        """Whether a family has one script, and nothing in it but indices."""
        is_scripted = key.kind == "label" or (key.kind == "sub" and not key.below.is_group)
        return is_scripted and set(_parts(key.children[1])) == {SLOT}

    def is_running(self, name: Node) -> bool:
        """Whether some sum runs over one of its indices."""
        return any(part in self.bound for index in self.split(name)[1] for part in index.walk())

    def member(self, key: Node) -> Node:
        """x_i, for the family x_·."""
        return _filled_in(key, iter(self.families.get(key, [])))

    def _key(self, name: Node) -> Node:
        """What x_1 and x_{i+1} share, as do σ and σ²."""
        return self.split(name.unsquared)[0]


def _summands(node: Node) -> Iterator[Node]:
    node = ungrouped(node)
    if node.is_name:
        yield node
    elif node.kind in ("sum", "signed"):
        for child in node.children:
            yield from _summands(child)


def _filled_in(node: Node, indices: Iterator[Node]) -> Node:
    if node == SLOT:
        return next(indices, node)
    return with_children(node, *(_filled_in(child, indices) for child in node.children))
