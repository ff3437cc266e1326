"""Which names are vectors or matrices, from how a page uses them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from derive.documents.names.forms import PRIME, callee
from derive.documents.names.indices import Survey
from derive.documents.names.laws import is_statistic, law_parts
from derive.documents.syntax.nodes import CHAIN, DOTS, EMPTY, Node
from derive.documents.syntax.trees import index_of, is_slope_of_name, letter, nodes_in, ungrouped

Rank = tuple[bool, bool]  # whether it has many rows, and many columns
SCALAR, COLUMN, ROW, MATRIX = (False, False), (True, False), (False, True), (True, True)
ENTRYWISE = ("exp", "log", "ln", "tanh", "sin", "cos")
STOPS = ("sg", "stopgrad", "stopgradient", "detach")
_KEEPING_SHAPE = (*STOPS, "softmax", "logsoftmax", "sigmoid", "relu", "softplus")
_OF_VECTORS = ("softmax", "logsoftmax", "logsumexp", "lse")
_OF_MATRICES = ("tr", "det", "logdet")
_MATRIX_WORDS = {"matrix", "symmetric", "positive_definite", "positive_semidefinite", "orthogonal"}
_LOSSES = ("L", "J", "E", "C", "ell")
_PASSES = 6


def averaged(node: Node) -> Node | None:
    """The body of an expectation."""
    if callee(node) == "E":
        inside = node.children[1]
        return inside.children[0] if inside.kind == "list" and inside.text != "," else inside
    core = node.children[0] if node.kind == "sub" else node
    if core.kind == "bracket" and core.text == "<>" and core.children[0].kind != "list":
        return core.children[0]
    return None


def linear_part(node: Node) -> Node | None:
    """The part that has the shape of the whole."""
    if node.kind == "signed" or (node.is_group and node.children[0].kind != "list"):
        return node.children[0]
    if node.kind == "over" and node.text.startswith("arg") and index_of(node.children[0]).is_name:
        return index_of(node.children[0])
    if node.kind == "integral" or (node.kind == "over" and node.text in ("sum", "lim")):
        return node.children[1]
    return node.children[0] if node.kind == "fraction" else averaged(node)


def _word(call: Node) -> str:
    head = call.head if call.kind == "call" else EMPTY
    return re.sub("[^a-z]", "", head.text.lower()) if head.kind == "word" else ""


def keeps_shape(node: Node) -> bool:
    """Whether it is a call whose value has the shape of its argument."""
    head = node.head if node.kind == "call" else EMPTY
    is_slope = head.children[1:] == (PRIME,) and node.inside.is_name
    is_slope &= head.stem.text in ("sigma", "phi", "varphi", "f", "g", "a")
    return _word(node) in _KEEPING_SHAPE or head == letter("sigma") or is_slope


def is_stop(node: Node) -> bool:
    return _word(node) in STOPS


def is_identity(node: Node) -> bool:
    core, script = node.children if node.kind == "sub" else (node, EMPTY)
    is_indicator = script.kind == "relation" or script.text in ("[]", "{}")
    core = core.children[0] if core.text in ("mathbf", "mathbb") else core
    return not is_indicator and core.text == "I" and core.is_name


def is_filled(node: Node) -> bool:
    """1_n, 0_n, or either in bold."""
    return node.kind in ("sub", "styled") and node.stem.kind == "number"


class Ranks:
    def __init__(
        self,
        chains: Sequence[Sequence[Node]],
        survey: Survey,
        known: dict[Node, Rank],
        qualities: Mapping[Node, set[str]],
    ) -> None:
        """Evidence ranks so: a stated size, a word, what only a matrix allows, a neighbour."""
        self._survey, self.ranks = survey, dict(known)
        self._declared = set(known)
        nodes = nodes_in(operand for chain in chains for operand in chain)
        self.scalars = {survey.key(name) for node in nodes for name in scalars_in(node)}
        self.scalars |= survey.integers
        bodies = (node.children[0] for node in nodes if is_slope_of_name(node))
        losses = (body for body in bodies if body.stem.text in _LOSSES)
        self.scalars |= {loss for loss in losses if not loss.has_style("mathbf")}
        entries = (
            k for k, indices in survey.families.items() if len(indices) == 2 and k.is_capital
        )
        self.scalars |= {k for k in entries if k.kind == "sub" and k.children[0].kind == "letter"}
        for name, words in qualities.items():
            if words & _MATRIX_WORDS and not words & {"vector", "density", "function"}:
                self.ranks.setdefault(name, MATRIX)
            elif "vector" in words and name not in self.scalars:
                self.ranks.setdefault(name, COLUMN)
            elif words & {"number", "integer"}:
                self.scalars.add(name)
        for node in nodes:
            self._seed(node)
        arguments = defaultdict(list)  # f(x) and f(x_k) take the same sort
        for head, inside in (node.children for node in nodes if node.kind == "call"):
            is_defined = Node("call", "1", (head,)) in qualities and head.stem.text in ("h", "phi")
            if (head.text in ("f", "g", "F", "J", "L") or is_defined) and inside.is_name:
                arguments[head].append(inside)
        self.arguments = list(arguments.values())
        for _ in range(_PASSES if self.has_matrices else 0):
            before = dict(self.ranks)
            for node in reversed(nodes):  # first, or xᵀy would pass for a row
                if node.kind == "product" and node.text != CHAIN:
                    self._spread_in_product(node.children)
            for node in reversed(nodes):
                self._spread(node)
            for chain in [*chains, *arguments.values()]:
                self._match(chain)
            if before == self.ranks:
                break

    @property
    def has_matrices(self) -> bool:
        return any(rank != SCALAR for rank in self.ranks.values())

    def key(self, node: Node) -> Node:
        return (
            Node("call", "", node.children[:1]) if node.kind == "call" else self._survey.key(node)
        )

    def of(self, node: Node) -> Rank:
        if node.kind == "number" or (node.kind == "letter" and node.text != "I"):
            return self.ranks.get(node, SCALAR)
        if (part := linear_part(node)) is not None:
            return self.of(part)
        if is_identity(node) and self.has_matrices:
            return MATRIX
        if is_filled(node):
            return MATRIX if node.below.kind in ("product", "list") else COLUMN
        if keeps_shape(node):
            return self.of(node.children[1])
        if node.is_name or node.kind == "call":
            return self.ranks.get(self.key(node), SCALAR)
        return self._of_compound(node)

    def _of_compound(self, node: Node) -> Rank:
        match node.kind:
            case "transpose":
                return self.of(node.children[0])[::-1]
            case "sup":
                return self.of(node.children[0])
            case "sum" | "binary":
                return max(map(self.of, node.children), key=sum)
            case "product" if self.is_gradient(node):
                return self.of(node.children[-1].children[1])
            case "product":
                is_dotted = node.text == "cdot" and self.is_of_two_columns(node)
                return SCALAR if is_dotted else self._of_product(node.children)
            case "derivative":
                body, variable = map(self.of, node.children[:2])
                is_twice = node.children[2].text == "2" or body != SCALAR
                return MATRIX if is_twice and variable != SCALAR else max(body, variable, key=sum)
            case "table" if node.text == "matrix" and node.children:
                cells = [self.of(cell) for row in node.children for cell in row.children]
                is_tall = len(node.children) > 1 or any(rank[0] for rank in cells)
                return is_tall, len(node.children[0].children) > 1 or any(r[1] for r in cells)
            case "apply" if node.children[0].text == "diag":
                return COLUMN if self.of(node.children[1]) == MATRIX else MATRIX
            case "apply" if node.children[0].text in ENTRYWISE:
                return self.of(node.children[1])
        return SCALAR

    def is_gradient(self, node: Node) -> bool:
        """∂L/∂u ∂u/∂v, which has the shape of v if L is a number."""
        is_chain = node.text == CHAIN and all(map(is_slope_of_name, node.children))
        return is_chain and self.of(node.children[0].children[0]) == SCALAR

    def is_of_two_columns(self, product: Node) -> bool:
        return [*filter(any, map(self.of, product.children))] == [COLUMN] * 2

    def _of_product(self, factors: Sequence[Node]) -> Rank:
        stack: list[Rank] = []
        for rank in filter(any, map(self.of, factors)):
            rows = [place for place, earlier in enumerate(stack) if earlier == ROW]
            stack = stack[: rows[-1]] if rank == COLUMN and rows else [*stack, rank]
        return (stack[0][0], stack[-1][1]) if stack else SCALAR

    def _seed(self, node: Node) -> None:
        if node.is_name and node.has_style("mathbf", "vec") and node.kind != "sub":
            self._force(node)
        elif node.kind == "call" and node.children[0].has_style("mathbf", "vec"):
            if not is_statistic(node.children[0]) and node.children[0].stem.text != "P":
                self._force(node)
        elif node.text == "<>" and node.children[0].text == ",":
            for part in node.children[0].children:
                self._force(part)
        elif node.kind == "sub" and node.children[0].is_group:
            if node.children[1] in self._survey.indices:  # (Ax)_i
                self._force(node.children[0], COLUMN)
        elif _word(node) in _OF_VECTORS:  # but softmax(z_i) is a loose way to write one share
            if (name := node.children[1]).is_name and not self._survey.split(name)[1]:
                self._force(name)
        elif node.kind == "transpose":
            self._force(node.children[0], is_certain=True)
        elif node.kind == "apply" and node.children[0].text in _OF_MATRICES:
            self._force(node.children[1], MATRIX)
        elif node.kind == "bracket" and node.text == "‖‖":
            self._force(node.children[0])
        elif node.kind == "table" and node.text == "matrix":
            self.ranks[node] = MATRIX
        elif node.kind == "binary" and node.text == "otimes":
            self._force(node)
        elif node.text == "||" and node.children[0].stem.text in ("Sigma", "Lambda"):
            self._force(node.children[0], MATRIX)
        elif callee(node) == "MN":
            for parameter in node.inside.arguments:
                self._force(parameter, MATRIX)
        elif (parts := law_parts(node)) and parts[0] == "normal":
            spread = parts[2][1].factors[-1]
            if is_identity(spread) or spread.stem.text in ("Sigma", "Lambda"):
                self._force(spread, MATRIX)
                self.ranks[letter("I")] = MATRIX

    def _spread(self, node: Node) -> None:
        if node.kind == "sum" or (node.kind == "binary" and node.text in ("odot", "circ")):
            self._match(node.children)
        elif node.text == "<>":
            self._match(node.children[0].arguments)
        elif node.text == "||" or (node.kind == "sup" and node.children[1].kind == "signed"):
            if self._is_loose_capital(node.children[0]):
                self._force(node.children[0], MATRIX)
        elif callee(node) in ("Cov", "Var"):
            if any(self.of(argument) != SCALAR for argument in node.inside.arguments):
                self.ranks[self.key(node)] = MATRIX
        elif (parts := law_parts(node)) and parts[0] == "normal":
            places = [parts[2][0], *([parts[1]] if parts[1] else [])]
            if any(self.of(part) != SCALAR for part in (*places, parts[2][1])):
                self._force(parts[2][1], MATRIX)
                for place in places:
                    self._force(place, COLUMN)

    def _is_loose_capital(self, node: Node) -> bool:
        while node.kind in ("sup", "transpose"):
            node = node.children[0]
        return node.is_name and node.is_capital and self.key(node) not in self.scalars

    def _spread_in_product(self, factors: Sequence[Node]) -> None:
        capitals = [factor for factor in factors if self._is_loose_capital(factor)]
        if len(capitals) > 1 or any(self.of(factor) != SCALAR for factor in factors):
            for factor in capitals:
                self._force(factor)
        for place, factor in enumerate(factors):  # what ends a matrix product is no scalar
            is_last = place + 1 == len(factors) or self.of(factors[place + 1]) == ROW
            is_plain = factor.kind not in ("sup", "fraction")
            if is_last and is_plain and self._of_product(factors[:place])[1]:
                self._force(factor)

    def _match(self, parts: Sequence[Node]) -> None:
        """Terms of a sum and sides of an equation have one shape."""
        ranks = [rank for rank in map(self.of, parts) if rank != SCALAR]
        for part in parts if ranks else ():
            name = ungrouped(part.unsigned)
            is_loose = name.is_name and self.key(name) not in self._declared
            if is_loose and COLUMN in ranks and self.ranks.get(self.key(name)) == MATRIX:
                self.ranks[self.key(name)] = COLUMN
            self._force(part, min(ranks, key=sum))

    def _force(self, node: Node, rank: Rank | None = None, is_certain: bool = False) -> None:
        """Make it a vector or a matrix, if its names leave room for that."""
        if node.kind in ("sum", "binary"):
            for term in node.children:
                self._force(term, rank, is_certain)
        elif self.of(node) != SCALAR or is_identity(node):
            return
        elif (part := linear_part(node)) is not None:
            self._force(part, rank, is_certain)
        elif node.is_name or node.kind == "call":
            head = node.uncalled
            key, usual = self.key(node), MATRIX if node.is_capital else COLUMN
            is_scalar = key in self.scalars or (head.stem.kind == "word" and head.text.isupper())
            if (is_certain or not is_scalar) and not law_parts(node):
                self.ranks.setdefault(key, rank or usual)
        elif node.kind == "derivative":
            is_scalar = node.text == "nabla" or self.key(node.children[0]) in self.scalars
            is_gradient = is_scalar and node.children[1].is_name
            self._force(node.children[is_gradient], rank, is_certain)
        elif node.kind == "sup" and rank != COLUMN:
            self._force(node.children[0], rank)
        elif node.kind == "product" and all(self.of(factor) == SCALAR for factor in node.children):
            capitals = [factor for factor in node.children if self._is_loose_capital(factor)]
            for factor in capitals:
                self._force(factor)
            if not capitals or rank != MATRIX:
                self._force(node.children[-1], None if capitals else rank)


def scalars_in(node: Node) -> Iterator[Node]:
    """The names that stand where no matrix can."""
    is_power = node.kind == "sup" and node.stem.kind != "function"
    is_log = node.kind == "apply" and node.children[0].unscripted.text in ("log", "ln")
    is_size = node.kind == "sub" and (is_identity(node) or is_filled(node))
    if node.kind == "fraction" or is_power or is_log or is_size:
        yield from _bare(node.children[1])
    elif node.kind == "root" or (node.kind == "postfix" and node.text == "!"):
        yield from _bare(node.children[0])
    elif node.kind == "relation" and node.text in ("<", ">", "<=", ">="):
        yield from (side for side in node.children if side.is_name)
    if node.is_square and not node.is_capital:
        yield node.children[0]


def _bare(node: Node) -> Iterator[Node]:
    is_algebra = node.kind in ("sum", "signed", "product", "fraction") or node.is_group
    if node.is_name and not node.has_style("mathbf", "vec"):
        yield node
    elif is_algebra and not any(part.kind == "transpose" or part == DOTS for part in node.walk()):
        for child in node.children:
            yield from _bare(child)
