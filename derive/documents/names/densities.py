"""Which functions of a section are densities, and of which variables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.documents.names.context import Context
from derive.documents.names.forms import called, callee, number
from derive.documents.names.laws import is_law, is_statistic
from derive.documents.names.ranks import averaged
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.trees import (
    WEIGHTS,
    is_name,
    letter,
    lowered,
    made,
    nodes_in,
    weights_of,
    with_children,
)

_DIVERGENCES = ("KL", "DKL", "KLD", "KLDIV")  # and not "symKL" or KL_α
Use = tuple[tuple[Node, ...], tuple[Node, ...]]  # the arguments before a bar, and after it


def _events(node: Node) -> list[Node]:
    if node.kind == "binary" and node.text in ("cap", "wedge"):
        return [event for child in node.children for event in _events(child)]
    items = node.arguments
    return items if items == [node] else [event for item in items for event in _events(item)]


def use_of(call: Node) -> Use:
    inside = call.inside
    if inside.kind == "list" and inside.text in ("|", ";"):
        rest = (item for part in inside.children[1:] for item in _events(part))
        return tuple(_events(inside.children[0])), tuple(rest)
    return tuple(_events(inside)), ()


def call_of(head: Node, use: Use) -> Node:
    sides = [side[0] if len(side) == 1 else made("list", ",", *side) for side in use if side]
    return called(head, sides[0] if len(sides) == 1 else made("list", "|", *sides))


def span_of(item: Node) -> tuple[Node, Node] | None:
    """The 1 and T of x_{1:T}."""
    script = item.below
    is_span = item.is_name and script.text == ":" and len(script.children) == 2
    return (script.children[0], script.children[1]) if is_span else None


def is_regular(use: Use) -> bool:
    """Whether its arguments are different names."""
    items = [*use[0], *use[1]]
    is_named = all(item.is_name or item.is_square for item in items)
    return is_named and len(set(items)) == len(items) and bool(use[0])


def variables_of(use: Use) -> Use:
    """The y of p(y = 1 | x) is its variable, and 1 is only where it is taken."""
    left, right = (tuple(i.children[0] if i.text == "=" else i for i in side) for side in use)
    return left, right


def law_script(node: Node) -> Node:
    """What stands under E, Var or ⟨·⟩."""
    if node.kind == "call" and is_statistic(node.children[0]) and not is_divergence(node):
        return node.children[0].below
    return node.children[1] if node.kind == "sub" and averaged(node) else EMPTY


def is_divergence(node: Node) -> bool:
    if node.kind != "call" or len(node.inside.children) != 2:
        return False
    spelling = "".join(part.text for part in node.head.walk() if not part.children)
    is_plain = spelling == "D" and node.inside.text == "‖"
    return node.inside.kind == "list" and (spelling.upper() in _DIVERGENCES or is_plain)


def is_information(node: Node) -> bool:
    """H(X | Y) or I(X; Y), of random variables."""
    if node.kind != "call" or node.head.kind == "sub":
        return False
    name, inside = node.head.stem.text, node.inside
    items = (inside.children[0] if inside.text == "|" else inside).arguments
    is_plain = bool(items) and all(one.is_capital for one in items)
    is_plain &= all(map(is_name, inside.arguments))
    return is_plain and (name in ("H", "h") or (name == "I" and len(items) > 1))


def _laws_in(node: Node) -> Iterator[Node]:
    if is_divergence(node):
        yield from node.children[1].children
    for item in law_script(node).items():
        yield item.children[-1] if item.kind == "relation" else item


def _may_be_density(head: Node) -> bool:
    """Rather than a family that derive does not know, such as Dir, or a derivative."""
    is_family = head.stem.kind == "word" and head.stem.text not in ("p", "q", "P", "Pr")
    is_family |= head.has_style("mathcal")
    return head.is_name and not is_family and all(part.text != "prime" for part in head.walk())


def _looks_like_density(call: Node) -> bool:
    head = call.head
    if head.stem.text in ("p", "q"):  # q_π(s, a) and q_*(s, a) are the values of actions
        of = [item.stem.text.lower() for item in call.inside.items()]
        is_value = head.below.stem.text in ("pi", "*") or "bar" in head.text
        return not is_value and not (head.stem.text == "q" and of[:1] == ["s"] and len(of) == 2)
    if head.stem.text == "f" and head.kind == "sub":
        return all(one.is_capital for one in head.children[1].items())
    if head.stem.text in ("P", "Pr"):
        return is_regular(variables_of(use_of(call)))
    return call.inside.text == "|" and head.stem.text in ("Q", "pi", "r", "f", "g")


class Densities:
    def __init__(self, nodes: Sequence[Node], context: Context) -> None:
        calls = [node for node in nodes if node.kind == "call" and not is_law(node)]
        laws = [law for node in nodes for law in _laws_in(node) if not is_law(law)]
        draws = [said.value for _, said in context if said.kind == "draw"]
        sure = {law.uncalled for law in (*laws, *draws)}
        sure |= {key for key, kinds in context.kinds.items() if kinds & {"density", "law"}}
        entropies = (call.inside for call in calls if callee(call) in ("H", "h"))
        sure |= {i for inside in entropies for i in inside.arguments if i.text in ("p", "q")}
        likely = [call for call in calls if _looks_like_density(call)]
        sure |= {call.head for call in likely if call.inside.text in ("|", ";")}
        sure |= {call.head for call in likely if callee(call) in ("P", "Pr", "f")}
        self.heads = {h for h in sure | {c.children[0] for c in likely} if _may_be_density(h)}
        self.sure = {head.stem for head in sure}  # that another is a density is a guess
        self.uses: dict[Node, dict[Use, None]] = defaultdict(dict)  # by head, as written
        self.shifted: set[Node] = set()  # those that are also called at other points
        for call in calls:
            head, use = call.head, use_of(call)
            if is_information(call):
                self.uses[letter("p")][tuple(map(lowered, use[0] + use[1])), ()] = None
                self.sure.add(letter("p"))
            elif head in self.heads and is_regular(use := variables_of(use)):
                self.uses[head][use] = None
            elif head in self.heads:
                self.shifted.add(head)
        for item in (item for node in nodes for item in law_script(node).items()):
            is_draw = item.kind == "relation" and all(map(is_name, item.children))
            if is_draw and not self.written(item.children[-1]):
                self.uses[item.children[-1]][item.children[:1], ()] = None
        for node in filter(is_divergence, nodes):  # KL(p ‖ q) need not name its variable
            bare = [side for side in node.inside.children if side in self.heads]
            known = [use[0] for side in bare for _, use in self.written(side)] or [(letter("x"),)]
            for side in bare:
                if not self.written(side) and "law" not in context.kinds.get(side, ()):
                    self.uses[side][known[0], ()] = None
        self.drawn = drawn = {n for uses in self.uses.values() for use in uses for n in use[0]}
        for head, uses in self.uses.items():
            uses |= {(pair, use[1]): None for use in uses for pair in self.apart(head, use)}
        given = {name for uses in self.uses.values() for use in uses for name in use[1]}
        self.weights = {name for name in given - drawn if name.stem.text.lower() in WEIGHTS}
        self.variables = drawn | given - self.weights
        self.parts: dict[Node, dict[Use, None]] = defaultdict(dict)  # by owner, without weights
        for head, uses in self.uses.items():
            for use in uses:
                owner, part, _ = self.split(head, use)
                self.parts[owner][part] = None

    def calls_in(self, *trees: Node) -> list[Node]:
        return list(
            dict.fromkeys(n for n in nodes_in(trees, "call") if n.children[0] in self.heads)
        )

    def apart(self, head: Node, use: Use) -> Iterator[tuple[Node, Node]]:
        """The x_0 and x_{1:T} that make up x_{0:T}, where the section has densities of both."""
        if len(use[0]) != 1 or not (ends := span_of(whole := use[0][0])):
            return
        if whole.kind == "sub" and ends[0].kind == "number" and ends[0].text.isdecimal():
            first = with_children(whole, whole.children[0], ends[0])
            later = number(int(ends[0].text) + 1), ends[1]
            rest = with_children(whole, whole.children[0], made("list", ":", *later))
            if rest in self.drawn and ((first,), use[1]) in self.uses.get(head, ()):
                yield first, rest

    def written(self, head: Node) -> list[tuple[Node, Use]]:
        """The uses of a bare q, which may be written q_φ elsewhere."""
        heads = [h for h in self.uses if h == head or (h.children[:1] == (head,) and weights_of(h))]
        return [(one, use) for one in heads for use in self.uses[one]]

    def split(self, head: Node, use: Use) -> tuple[Node, Use, list[Node]]:
        """Both p_θ(x | z) and p(x | z, θ) are p(x | z) with the weights θ."""
        weights = [*weights_of(head), *(name for name in use[1] if name in self.weights)]
        is_plain = head.kind == "sub" and weights_of(head) == head.children[1].items()
        given = tuple(name for name in use[1] if name not in self.weights)
        return head.children[0] if is_plain else head, (use[0], given), weights

    def is_joint(self, owner: Node) -> bool:
        """Rather than one function, which may be called at several points."""
        uses = list(self.parts.get(owner, ()))
        if len(uses) == 1:
            return len(uses[0][0]) > 1
        if owner.kind == "sub" and all(one.is_capital for one in owner.children[1].items()):
            return False
        is_alike = len({tuple(map(len, use)) for use in uses}) == 1
        if owner.stem.text not in ("p", "P", "Pr", "q"):
            return not is_alike
        is_one = owner.stem.text == "q" or owner in self.shifted
        return any(len(a + b) > 1 for a, b in uses) or not is_one
