"""Questions about trees, and small changes to them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter

from derive.documents.syntax.nodes import DOTS, EMPTY, UNIT, Node

WEIGHTS = ("theta", "vartheta", "phi", "varphi")  # by custom, those of a model
ORDERINGS = ("<", "<=", ">", ">=", "!=")
EQUALITIES = ("=", ":=", "=:", "equiv")
_START, _END = attrgetter("start"), attrgetter("end")


def made(kind: str, text: str, *children: Node) -> Node:
    placed = [child for child in children if child.end] or [EMPTY]
    return Node(kind, text, children, min(map(_START, placed)), max(map(_END, placed)))


def with_children(node: Node, *children: Node) -> Node:
    return Node(node.kind, node.text, children, node.start, node.end)


def letter(text: str) -> Node:
    return Node("letter", text)


def joined(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else made("product", "", *factors) if factors else EMPTY


def ungrouped(node: Node) -> Node:
    while node.is_group and node.children[0].kind != "list":
        node = node.children[0]
    return node


def is_name(node: Node) -> bool:
    """For `filter` and `map`."""
    return node.is_name


def is_restricted_set(space: Node) -> bool:
    """Written out, as {0, 1}ⁿ is, or a known part of the reals, as ℕ and ℝ₊ are."""
    core = space.stem
    if core.kind in ("product", "binary") or (core.is_group and core.children[0].kind != "list"):
        return core.text == "{}" or any(map(is_restricted_set, core.children))
    is_signed = any(part.text in ("+", ">", ">=") for part in space.below.walk())
    is_part = space.has_style("mathbb") and (is_signed or core.text in ("N", "Z", "F"))
    return is_part or core.kind == "bracket"


def is_slope_of_name(node: Node) -> bool:
    """∂u/∂v."""
    is_first = node.kind == "derivative" and node.children[2] == UNIT
    return is_first and node.children[0].is_name and node.children[1].is_name


def squared(name: Node) -> Node:
    return made("sup", "", name, Node("number", "2"))


def weights_of(name: Node) -> list[Node]:
    """The θ of μ_θ or p_θ: by custom the weights of a model, and not a mere label."""
    return [n for n in name.below.items() if n.is_name and n.stem.text in WEIGHTS]


def nodes_in(trees: Iterable[Node], *kinds: str) -> list[Node]:
    """All their parts as they are written, or those of these kinds."""
    nodes = chain.from_iterable(map(Node.walk, trees))
    return [node for node in nodes if node.kind in kinds] if kinds else list(nodes)


def names_in(node: Node) -> Iterator[Node]:
    """The outermost names, but for those that are called."""
    if node.is_name:
        yield node
    else:
        for child in node.children[node.kind in ("call", "apply") :]:
            yield from names_in(child)


def parts_under(operator: Node) -> tuple[Node, list[Node]]:
    """What a sum runs over, and the conditions after a colon or a bar."""
    below = operator.below
    if below.kind == "list" and below.text in (":", "|") and below.children[-1].kind != "letter":
        return below.children[0], [item for part in below.children[1:] for item in part.items()]
    member, is_open = below.children[0] if below.text == "=" else EMPTY, operator.kind == "sub"
    indices = [name for name in all_names(member)[1:] if name.text in ("i", "j", "n")]
    return (indices[0], [below]) if is_open and len(indices) == 1 else (below, [])  # y_i = 1


def index_of(operator: Node) -> Node:
    """The variable under a sum, as in i = 1, x ∈ X or j ≠ i."""
    below = parts_under(operator)[0]
    below = below.children[0].children[0] if below.kind == "table" and below.children else below
    while below.kind == "list" and below.children[0].kind == "relation":
        below = below.children[0]
    if below.kind == "relation":
        return below.children[len(below.children) == 3]
    return below


def variables_under(operator: Node) -> list[Node]:
    """All that it binds: the i and j of "i, j = 1", the x and y of "(x, y) ∈ D", the σ of σ²."""
    items = parts_under(operator)[0].items()
    if not items[1:] or items[0].kind == "relation":
        items = index_of(operator).items()
    items = [index_of(made("sub", "", EMPTY, item)) for item in items]
    items = [one for item in items for one in (item.children[0] if item.is_group else item).items()]
    return list(dict.fromkeys(item.unsquared for item in items))


def mentions(node: Node, name: Node) -> bool:
    """Whether the name stands there, other than as the variable of a sum or an integral."""
    if node.kind == "over" and name in variables_under(node.children[0]):
        return mentions(node.children[0].above, name)
    if node.kind == "integral" and node.children[2] == name:
        return mentions(node.children[0], name)
    return node == name or any(mentions(child, name) for child in node.children)


def lowered(name: Node) -> Node:
    """x, for the random variable X."""
    return name.replaced({name.stem: letter(name.stem.text.lower())})


def raised(name: Node) -> Node:
    return name.replaced({name.stem: letter(name.stem.text.capitalize())})


def subjects_of(operand: Node) -> list[Node]:
    """The names in `a, b` or in `x_1, …, x_n`."""
    items = [item for item in operand.items() if item != DOTS]
    return items if all(item.is_name or item.is_square for item in items) else []


def all_names(*trees: Node) -> list[Node]:
    """Also those that are called, or stand in scripts."""
    if len(trees) == 1:
        return list(trees[0].names())
    return list(dict.fromkeys(name for tree in trees for name in tree.names()))
