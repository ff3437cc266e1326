"""The sizes of vectors and matrices: as declared, or else the most general that fit their use."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from copy import copy

from derive.notes.meaning import wording
from derive.notes.meaning.declarations import Declarations, subjects_of
from derive.notes.meaning.entries import Entry
from derive.notes.meaning.laws import law_parts
from derive.notes.meaning.nodes import (
    DOTS,
    EMPTY,
    arguments_of,
    factors_of,
    is_name,
    is_square,
    items_of,
    names_in,
    scripts_of,
    stem,
)
from derive.notes.meaning.ranks import (
    ENTRYWISE,
    SCALAR,
    Ranks,
    is_filled,
    is_identity,
    linear_part,
)
from derive.notes.meaning.survey import Survey
from derive.notes.syntax import Node

ONE = Node("number", "1")
_NOUN = re.compile(r"[\sA-Za-z-]{0,40}\b(matri(x|ces)|vectors?)\b")


class Size:
    """A number of rows or columns. Sizes that must be equal share a root."""

    def __init__(self, value: Node | None = None) -> None:
        self.value, self._parent = value, self

    @property
    def root(self) -> Size:
        while self._parent._parent is not self._parent:
            self._parent = self._parent._parent
        return self._parent

    def equate(self, other: Size, may_be_one: bool = False) -> None:
        """Two that the page names differently stay apart, so that the misfit shows."""
        one, other = self.root, other.root
        if one.value is None and (may_be_one or other.value != ONE):
            one._parent = other
        elif other.value is None and (may_be_one or one.value != ONE):
            other._parent = one


Shape = tuple[Size, Size]


class Shapes:
    def __init__(
        self,
        entries: Sequence[Entry],
        trees: Sequence[Sequence[Node]],
        said: Declarations,
        survey: Survey,
        shapeless: set[Node],
    ) -> None:
        self.declared = {said.key(name): sizes for name, sizes in _stated(entries, trees, said)}
        self.declared |= dict.fromkeys(shapeless, (ONE, ONE))
        chains = [chain for entry in entries for chain in _chains(entry, trees[entry.index])]
        known = {name: (r != ONE, c != ONE) for name, (r, c) in self.declared.items()}
        known |= {
            n: SCALAR
            for sizes in self.declared.values()
            for size in sizes
            for n in names_in(size)
            if n not in known
        }
        self.ranks = Ranks(chains, said, known)
        self._shapes = {name: (Size(r), Size(c)) for name, (r, c) in self.declared.items()}
        self._loose: dict[int, tuple[Node, Shape]] = {}  # an unsized I has its own size each time
        self._unnamed = 0
        if not self.ranks.has_matrices:
            return
        for chain in chains:
            self.fit(chain)
        for family, indices in survey.families.items():
            whole = self._shapes.get(family.children[0]) if family.kind == "sub" else None
            if whole and self.ranks.of(family) == SCALAR:
                for size, index in zip(whole, indices, strict=False):
                    if index in survey.ranges and survey.ranges[index][0] == ONE:
                        size.equate(Size(survey.ranges[index][1]))
        for name, words in said.qualities.items():
            if name in self._shapes and words & {"symmetric", "positive_definite", "invertible"}:
                Size.equate(*self._shapes[name])
        for shape in list(self._shapes.values()):
            self._values(shape)

    def afresh(self) -> Shapes:
        """With the declared sizes alone, for a page that gives one name several."""
        other = copy(self)
        other._shapes = {name: (Size(r), Size(c)) for name, (r, c) in self.declared.items()}
        other._loose = {}
        return other

    def sizes(self, node: Node) -> tuple[Node, Node] | None:
        """The rows and columns, or None for a scalar."""
        shape = self._shape(node) if self.ranks.has_matrices else None
        return None if shape is None or self._values(shape) == (ONE, ONE) else self._values(shape)

    def _values(self, shape: Shape) -> tuple[Node, Node]:
        for size in shape:
            if size.root.value is None:
                self._unnamed += 1
                size.root.value = Node("size", f"dim{self._unnamed}")
        return shape[0].root.value or ONE, shape[1].root.value or ONE

    def fit(self, parts: Sequence[Node]) -> Shape | None:
        """Give these one shape."""
        shapes = [shape for shape in map(self._shape, parts) if shape]
        for other in shapes[1:]:
            shapes[0][0].equate(other[0])
            shapes[0][1].equate(other[1], may_be_one=True)
        return next(iter(shapes), None)

    def _own(self, key: Node, node: Node) -> Shape | None:
        rank = self.ranks.of(node)
        fresh = (Size(None if rank[0] else ONE), Size(None if rank[1] else ONE))
        return None if rank == SCALAR else self._shapes.setdefault(key, fresh)

    def _square(self, node: Node) -> Shape | None:
        if shape := self._shape(node):
            Size.equate(*shape)
        return shape

    def _shape(self, node: Node) -> Shape | None:
        if is_identity(node) or is_filled(node):
            return self._constant(node)
        if is_name(node):
            return self._own(self.ranks.key(node), node)
        if (part := linear_part(node)) is not None:
            if node.kind == "fraction":
                self._shape(node.children[1])
            return self._shape(part)
        match node.kind:
            case "sum":
                return self.fit(node.children)
            case "binary" if node.text in ("odot", "circ"):
                return self.fit(node.children)
            case "product":
                return self._product(node.children)
            case "transpose":
                shape = self._shape(node.children[0])
                return shape and (shape[1], shape[0])
            case "sup":
                self._shape(node.children[1])
                return self._square(node.children[0])
            case "derivative":
                body, variable = map(self._shape, node.children[:2])
                return (body[0], variable[0]) if body and variable else body or variable
            case "apply" | "call":
                return self._applied(node)
            case "bracket" if node.text == "||":
                self._square(node.children[0])
                return None
        inner = [self._shape(child) for child in node.children]
        if node.kind == "row":
            return next(filter(None, inner), None)
        if node.kind == "table" and node.text == "matrix" and not any(inner) and node.children:
            counts = len(node.children), len(node.children[0].children)
            if DOTS not in node.walk():
                return Size(Node("number", str(counts[0]))), Size(Node("number", str(counts[1])))
        return self._own(node, node)

    def _constant(self, node: Node) -> Shape:
        script = scripts_of(node)[1]
        sizes = [Size(n) for part in items_of(script) for n in factors_of(part)] or [Size()]
        shape = sizes[0], sizes[-1] if is_identity(node) or sizes[1:] else Size(ONE)
        return shape if script != EMPTY else self._loose.setdefault(id(node), (node, shape))[1]

    def _product(self, factors: Sequence[Node]) -> Shape | None:
        stack: list[Shape] = []
        for shape in filter(None, map(self._shape, factors)):
            if stack and shape[0].root.value != ONE:
                stack[-1][1].equate(shape[0])
            rows = [place for place, earlier in enumerate(stack) if earlier[0].root.value == ONE]
            stack = stack[: rows[-1]] if rows and shape[1].root.value == ONE else [*stack, shape]
        return (stack[0][0], stack[-1][1]) if stack else None

    def _applied(self, node: Node) -> Shape | None:
        name, inside = stem(node.children[0]).text, node.children[1]
        if name in ("tr", "det", "logdet"):
            self._square(inside)
            return None
        if (parts := law_parts(node)) and parts[0] == "normal":
            mean = self.fit([parts[2][0], *([parts[1]] if parts[1] else [])])
            if (spread := self._square(parts[2][1])) and mean:
                spread[0].equate(mean[0])
            return None
        shapes = [shape for shape in map(self._shape, arguments_of(inside)) if shape]
        if shapes and name in ENTRYWISE:
            return shapes[0]
        if shapes and name in ("Cov", "Var", "diag"):
            is_column = name == "diag" and shapes[0][1].root.value != ONE
            return shapes[0][0], Size(ONE) if is_column else shapes[-1][0]
        return self._own(self.ranks.key(node) if len(shapes) == 0 else node, node)


def _chains(entry: Entry, operands: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """Operands that have one shape."""
    signs = {link.sign for link in entry.statement.links}
    if signs == {"sim"} and (parts := law_parts(operands[-1])) and is_name(operands[0]):
        head, inside = operands[-1].children
        yield [Node("call", "", (head, Node("list", ";", (operands[0], inside))))] * (not parts[1])
    elif signs <= {"=", ":=", "=:", "equiv", "approx"}:
        yield operands
    elif signs <= {"<", ">", "<=", ">="}:
        yield [Node("relation", ">", tuple(operands))]
    elif "in" not in signs:
        yield from ([operand] for operand in operands)


def _dimensions(node: Node) -> tuple[Node, Node] | None:
    """Of n × p."""
    parts = factors_of(node)
    if len(parts) == 3 and parts[1].text == "times":
        return _bare(parts[0]), _bare(parts[2])
    return None


def _bare(node: Node) -> Node:
    return node.children[0] if node.kind == "bracket" else node


def _stated(
    entries: Sequence[Entry], trees: Sequence[Sequence[Node]], said: Declarations
) -> Iterator[tuple[Node, tuple[Node, Node]]]:
    for entry in entries:
        written, signs = entry.statement.operands, [link.sign for link in entry.statement.links]
        subjects, sizes = [], _dimensions(written[-1])
        if signs[-1:] == ["in"]:
            space, _, power = scripts_of(written[-1])
            subjects = subjects_of(trees[entry.index][0]) or subjects_of(trees[entry.index][-2])
            if stem(space).text in ("R", "N", "Z") and (power == EMPTY or power.kind == "mark"):
                sizes = ONE, ONE
            elif power != EMPTY and power.kind != "mark":
                is_square_space = stem(space).text == "S"
                sizes = _dimensions(power) or (power, power if is_square_space else ONE)
        elif sizes and not signs and _NOUN.match(entry.after):
            if entry.index and re.fullmatch(
                r"\s*(is|be|are)( an?| the)?[\sa-z-]{0,24}", entry.before
            ):
                earlier = wording.listed_with(entries, entry.index - 1)
                subjects = [name for one in earlier for name in subjects_of(trees[one.index][0])]
            elif _NOUN.fullmatch(entry.after.rstrip()) and entry.index + 1 < len(entries):
                subjects = subjects_of(trees[entry.index + 1][0])
        if sizes:
            yield from ((name, sizes) for name in subjects if not is_square(name))
