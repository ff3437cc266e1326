"""The sizes of vectors and matrices: as declared, or else the most general that fit their use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from derive.documents.names.forms import Range, number, plus
from derive.documents.names.indices import DIAGONALS, UNSTATED, Survey, wholes_of
from derive.documents.names.laws import law_parts
from derive.documents.names.ranks import (
    COLUMN,
    ENTRYWISE,
    ROW,
    SCALAR,
    Ranks,
    is_filled,
    is_identity,
    keeps_shape,
    linear_part,
)
from derive.documents.syntax.nodes import DOTS, EMPTY, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import EQUALITIES, ORDERINGS, names_in, nodes_in, ungrouped

_SQUARE = {"symmetric", "positive_definite", "positive_semidefinite", "invertible", "orthogonal"}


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
        if one.value is None and (may_be_one or other.value != UNIT):
            one._parent = other
        elif other.value is None and (may_be_one or one.value != UNIT):
            other._parent = one


Shape = tuple[Size, Size]


class Shapes:
    def __init__(
        self,
        chains: Sequence[Sequence[Node]],
        survey: Survey,
        declared: Mapping[Node, tuple[Node, Node]],
        qualities: Mapping[Node, set[str]],
    ) -> None:
        """The operands of each chain have one shape."""
        self.declared = declared
        known = {n: SCALAR for sizes in declared.values() for s in sizes for n in names_in(s)}
        known |= {name: (r != UNIT, c != UNIT) for name, (r, c) in declared.items()}
        self.ranks = Ranks(chains, survey, known, qualities)
        self._shapes = {name: (Size(r), Size(c)) for name, (r, c) in declared.items()}
        self._loose: dict[int, tuple[Node, Shape]] = {}  # an unsized I has its own size each time
        self._named = Counter[str]()
        if not self.ranks.has_matrices:
            return
        for chain in [*chains, *self.ranks.arguments]:
            self.fit(chain)
        for family, indices in survey.families.items():
            if survey.is_plain(family):
                usual = UNSTATED if family in survey.unmeasured and not indices[1:] else None
                ranges = [survey.ranges.get(index, usual) for index in indices]
                self._fit_wholes(family, ranges, qualities)
        for name, words in qualities.items():
            if name in self._shapes and words & _SQUARE:
                Size.equate(*self._shapes[name])
        for name, shape in list(self._shapes.items()):
            self._values(shape, name)

    def _fit_wholes(
        self, family: Node, ranges: Sequence[Range | None], qualities: Mapping[Node, set[str]]
    ) -> None:
        """x_1, …, x_n has the sizes of the vector or the matrix that is made of it."""
        own = [Size(one and _count(*one)) for one in ranges]
        rank = self.ranks.of(family)
        own += [self._shapes[family][0]] if rank == COLUMN and family in self._shapes else []
        own *= 2 if rank == SCALAR and family.stem.text in DIAGONALS and len(own) == 1 else 1
        called = self._shapes.get(Node("call", "", family.children[:1]))  # the r(θ) of r_i(θ)
        if called and len(own) == 1:
            called[0].equate(own[0])
        for name in (one for one in wholes_of(family) if one in self._shapes):
            whole, its = self._shapes[name], self.ranks.of(name)
            if sum(its) <= len(own) and its != (COLUMN if rank == COLUMN else SCALAR):
                is_said = "topic columns" in qualities.get(name, ())
                is_turned = rank == COLUMN and (is_said or whole[0].root is own[-1].root)
                for size, other in zip(whole, own[::-1] if is_turned else own, strict=False):
                    size.equate(other)

    def sizes(self, node: Node) -> tuple[Node, Node] | None:
        """The rows and columns, or None for a scalar."""
        shape = self._shape(node) if self.ranks.has_matrices else None
        values = shape and self._values(shape, node)
        return None if values == (UNIT, UNIT) else values

    def _values(self, shape: Shape, owner: Node) -> tuple[Node, Node]:
        for size, word in zip(shape, ("rows", "columns"), strict=True):
            if size.root.value is None:
                name = f"{word}({spelled(owner)})"
                self._named[name] += 1
                size.root.value = Node("size", name + "′" * (self._named[name] - 1))
        return shape[0].root.value or UNIT, shape[1].root.value or UNIT

    def fit(self, parts: Sequence[Node]) -> Shape | None:
        """Give these one shape."""
        shapes = [shape for shape in map(self._shape, parts) if shape]
        ranks = set(map(self.ranks.of, parts))
        for other in shapes[1:]:
            if ranks == {ROW, COLUMN} and nodes_in(parts, "derivative"):
                max(shapes[0], key=_is_many).equate(max(other, key=_is_many))  # a gradient as a row
                continue
            shapes[0][0].equate(other[0])
            shapes[0][1].equate(other[1], may_be_one=True)
        return next(iter(shapes), None)

    def _own(self, key: Node, node: Node) -> Shape | None:
        if (rank := self.ranks.of(node)) == SCALAR:
            return None
        fresh = (Size(None if rank[0] else UNIT), Size(None if rank[1] else UNIT))
        return self._shapes.setdefault(key, fresh)

    def _square(self, node: Node) -> Shape | None:
        if shape := self._shape(node):
            Size.equate(*shape)
        return shape

    def _shape(self, node: Node) -> Shape | None:
        if is_identity(node) or is_filled(node):
            return self._constant(node)
        if node.is_name:
            return self._own(self.ranks.key(node), node)
        if (part := linear_part(node)) is not None:
            if node.kind == "fraction" or node.text.startswith("arg"):
                self._shape(node.children[1])
            return self._shape(part)
        match node.kind:
            case "sum":
                return self.fit(node.children)
            case "binary" if node.text in ("odot", "circ"):
                return self.fit(node.children)
            case "product" if self.ranks.is_gradient(node):
                return self._shape(node.children[-1].children[1])
            case "product" if node.text and self.ranks.is_of_two_columns(node):
                shape = self.fit(node.children)
                return shape if node.text == "times" else None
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
                if variable and (body or node.children[2].text == "2"):
                    return (body or variable)[0], variable[0]
                return body or variable
            case "bracket" if node.text == "<>":
                self.fit(node.children[0].arguments)
                return None
            case "apply" | "call":
                return self._applied(node)
            case "bracket" if node.text == "||":
                self._square(node.children[0])
                return None
        inner = [self._shape(child) for child in node.children]
        if node.kind == "row":
            return next(filter(None, inner), None)
        is_listed = node.text == "matrix" and node.children and DOTS not in node.walk()
        if node.kind == "table" and is_listed and not any(inner):
            return Size(number(len(node.children))), Size(number(len(node.children[0].children)))
        return self._own(node, node)

    def _constant(self, node: Node) -> Shape:
        script = node.below
        sizes = [Size(n) for part in script.items() for n in part.factors] or [Size()]
        shape = sizes[0], sizes[-1] if is_identity(node) or sizes[1:] else Size(UNIT)
        return shape if script != EMPTY else self._loose.setdefault(id(node), (node, shape))[1]

    def _product(self, factors: Sequence[Node]) -> Shape | None:
        stack: list[Shape] = []
        for shape in filter(None, map(self._shape, factors)):
            if stack and shape[0].root.value != UNIT:
                stack[-1][1].equate(shape[0])
            rows = [place for place, earlier in enumerate(stack) if earlier[0].root.value == UNIT]
            stack = stack[: rows[-1]] if rows and shape[1].root.value == UNIT else [*stack, shape]
        return (stack[0][0], stack[-1][1]) if stack else None

    def _applied(self, node: Node) -> Shape | None:
        name, inside = node.head.stem.text, node.inside
        if name in ("tr", "det", "logdet"):
            self._square(inside)
            return None
        if (parts := law_parts(node)) and parts[0] == "normal":
            mean = self.fit([parts[2][0], *([parts[1]] if parts[1] else [])])
            if (spread := self._square(parts[2][1])) and mean:
                spread[0].equate(mean[0])
            return None
        shapes = [shape for shape in map(self._shape, inside.arguments) if shape]
        if shapes and (name in ENTRYWISE or keeps_shape(node)):
            return shapes[0]
        if shapes and name in ("Cov", "Var", "diag"):
            is_column = name == "diag" and shapes[0][1].root.value != UNIT
            return shapes[0][0], Size(UNIT) if is_column else shapes[-1][0]
        return self._own(self.ranks.key(node) if node.kind == "call" else node, node)


def _is_many(size: Size) -> bool:
    return size.root.value != UNIT


def _count(first: Node, last: Node) -> Node | None:
    if first.text == "0" and last.is_name:
        return plus(last, UNIT)
    return last if first == UNIT else None


def chains_of(signs: Sequence[str], operands: Sequence[Node]) -> Iterator[Sequence[Node]]:
    """Operands that have one shape."""
    if signs == ["sim"] and (parts := law_parts(operands[-1])) and operands[0].is_name:
        head, inside = operands[-1].children
        yield [Node("call", "", (head, Node("list", ";", (operands[0], inside))))] * (not parts[1])
    elif set(signs) <= {*EQUALITIES, "approx", "propto", "leftarrow"}:
        yield operands
    elif set(signs) <= {*ORDERINGS, "="}:
        yield [Node("relation", ">", tuple(operands))]
    elif "in" not in signs:
        yield from ([operand] for operand in operands)


def stated_size(node: Node) -> tuple[Node, Node] | None:
    """Of n × p, or of a space such as ℝⁿ."""
    space, _, power = node.scripts
    if space.stem.text in ("R", "N", "Z", "C") and power.kind in ("empty", "mark"):
        return UNIT, UNIT
    node = node if power.kind in ("empty", "mark") else ungrouped(power)
    if node.kind == "product" and node.text == "times" and len(node.children) == 2:
        return ungrouped(node.children[0]), ungrouped(node.children[1])
    if power.kind in ("empty", "mark"):
        return None
    return node, node if space.stem.text == "S" else UNIT
