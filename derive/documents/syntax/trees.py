"""Questions about trees, and small changes to them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from derive.documents.syntax.nodes import Node

SLOT = Node("mark", "cdot")  # stands for an index or an argument in a name
EMPTY = Node("empty")
DOTS = Node("mark", "dots")
UNIT = Node("number", "1")
CHAIN = "chain"  # the text of a product such as ∂L/∂u ∂u/∂v
WEIGHTS = ("theta", "vartheta", "phi", "varphi")  # by custom, those of a model
ORDERINGS = ("<", "<=", ">", ">=", "!=")
EQUALITIES = ("=", ":=", "=:", "equiv")


def made(kind: str, text: str, *children: Node) -> Node:
    placed = [child for child in children if child.end] or [EMPTY]
    return Node(kind, text, children, min(c.start for c in placed), max(c.end for c in placed))


def with_children(node: Node, *children: Node) -> Node:
    return Node(node.kind, node.text, children, node.start, node.end)


def letter(text: str) -> Node:
    return Node("letter", text)


def joined(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else made("product", "", *factors) if factors else EMPTY


def factors_of(node: Node) -> list[Node]:
    return list(node.children) if node.kind == "product" and node.text != CHAIN else [node]


def summands_of(node: Node) -> list[Node]:
    """The terms of a sum, without their signs."""
    return [term.children[0] if term.kind == "signed" else term for term in node.children]


def items_of(node: Node, separators: str = ",") -> list[Node]:
    if node.kind == "list" and node.text in separators:
        return [item for child in node.children for item in items_of(child, separators)]
    return [] if node.kind == "empty" else [node]


def arguments_of(node: Node) -> list[Node]:
    return items_of(node, ",;|‖")


def is_group(node: Node) -> bool:
    return node.kind == "bracket" and node.text in ("()", "[]", "{}")


def ungrouped(node: Node) -> Node:
    while is_group(node) and node.children[0].kind != "list":
        node = node.children[0]
    return node


def is_name(node: Node) -> bool:
    """A letter or a word, with whatever accents and labels."""
    while node.kind in ("styled", "accent", "sub", "label"):
        node = node.children[0]
    return node.kind in ("letter", "word")


def stem(node: Node) -> Node:
    """What the accents and scripts stand on."""
    while node.kind in ("styled", "accent", "sub", "sup", "label", "postfix", "transpose"):
        node = node.children[0]
    return node


def unscripted(node: Node) -> Node:
    while node.kind in ("sub", "sup", "label", "postfix"):
        node = node.children[0]
    return node


def scripts_of(node: Node) -> tuple[Node, Node, Node]:
    """The base, the subscript and the superscript."""
    node, above = node.children if node.kind == "sup" else (node, EMPTY)
    node, below = node.children if node.kind == "sub" else (node, EMPTY)
    return node, below, above


def has_style(node: Node, *styles: str) -> bool:
    return any(n.kind in ("styled", "accent") and n.text in styles for n in unscripted(node).walk())


def is_restricted_set(space: Node) -> bool:
    """Written out, as {0, 1}ⁿ is, or a known part of the reals, as ℕ and ℝ₊ are."""
    core = stem(space)
    if core.kind in ("product", "binary") or (is_group(core) and core.children[0].kind != "list"):
        return core.text == "{}" or any(map(is_restricted_set, core.children))
    is_signed = any(part.text in ("+", ">", ">=") for part in scripts_of(space)[1].walk())
    is_part = has_style(space, "mathbb") and (is_signed or core.text in ("N", "Z", "F"))
    return is_part or core.kind == "bracket"


def is_capital(node: Node) -> bool:
    return stem(node).kind == "letter" and stem(node).text[0].isupper()


def is_square(node: Node) -> bool:
    """σ², which may serve as a name."""
    return node.kind == "sup" and is_name(node.children[0]) and node.children[1].text == "2"


def is_slope_of_name(node: Node) -> bool:
    """∂u/∂v."""
    is_first = node.kind == "derivative" and node.children[2] == UNIT
    return is_first and is_name(node.children[0]) and is_name(node.children[1])


def squared(name: Node) -> Node:
    return made("sup", "", name, Node("number", "2"))


def weights_of(name: Node) -> list[Node]:
    """The θ of μ_θ or p_θ: by custom the weights of a model, and not a mere label."""
    return [n for n in items_of(scripts_of(name)[1]) if is_name(n) and stem(n).text in WEIGHTS]


def nodes_in(trees: Iterable[Node], *kinds: str) -> list[Node]:
    """All their parts as they are written, or those of these kinds."""
    return [node for tree in trees for node in tree.walk() if not kinds or node.kind in kinds]


def names_in(node: Node) -> Iterator[Node]:
    """The outermost names, but for those that are called."""
    if is_name(node):
        yield node
    else:
        for child in node.children[node.kind in ("call", "apply") :]:
            yield from names_in(child)


def parts_under(operator: Node) -> tuple[Node, list[Node]]:
    """What a sum runs over, and the conditions after a colon or a bar."""
    below = scripts_of(operator)[1]
    if below.kind == "list" and below.text in (":", "|") and below.children[-1].kind != "letter":
        return below.children[0], [item for part in below.children[1:] for item in items_of(part)]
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
    items = items_of(parts_under(operator)[0])
    if not items[1:] or items[0].kind == "relation":
        items = items_of(index_of(operator))
    items = [index_of(made("sub", "", EMPTY, item)) for item in items]
    items = [
        one for item in items for one in items_of(item.children[0] if is_group(item) else item)
    ]
    return list(dict.fromkeys(item.children[0] if is_square(item) else item for item in items))


def mentions(node: Node, name: Node) -> bool:
    """Whether the name stands there, other than as the variable of a sum or an integral."""
    if node.kind == "over" and name in variables_under(node.children[0]):
        return mentions(scripts_of(node.children[0])[2], name)
    if node.kind == "integral" and node.children[2] == name:
        return mentions(node.children[0], name)
    return node == name or any(mentions(child, name) for child in node.children)


def replaced(node: Node, values: dict[Node, Node]) -> Node:
    if node in values:
        return values[node]
    if not node.children:
        return node
    return with_children(node, *[replaced(child, values) for child in node.children])


def lowered(name: Node) -> Node:
    """x, for the random variable X."""
    return replaced(name, {stem(name): letter(stem(name).text.lower())})


def raised(name: Node) -> Node:
    return replaced(name, {stem(name): letter(stem(name).text.capitalize())})


def subjects_of(operand: Node) -> list[Node]:
    """The names in `a, b` or in `x_1, …, x_n`."""
    items = [item for item in items_of(operand) if item != DOTS]
    return items if all(is_name(item) or is_square(item) for item in items) else []


def all_names(*trees: Node) -> list[Node]:
    """Also those that are called, or stand in scripts."""
    if len(trees) == 1:
        return list(_all_names(trees[0]))
    return list(dict.fromkeys(chain.from_iterable(map(_all_names, trees))))


@lru_cache(maxsize=1 << 12)
def _all_names(tree: Node) -> tuple[Node, ...]:
    found, pending = dict[Node, None](), [tree]
    while pending:
        node = part = pending.pop()
        if is_name(node):
            found[node] = None
            while part.children:
                pending += part.children[1:]
                part = part.children[0]
        else:
            pending += reversed(node.children)
    return tuple(found)
