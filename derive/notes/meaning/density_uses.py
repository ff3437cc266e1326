"""Which functions of a page are densities, and of which variables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.notes.meaning.declarations import Declarations, function_key, is_statistic
from derive.notes.meaning.laws import is_law
from derive.notes.meaning.nodes import (
    EMPTY,
    arguments_of,
    has_style,
    index_of,
    is_capital,
    is_name,
    is_square,
    items_of,
    letter,
    lowered,
    scripts_of,
    stem,
)
from derive.notes.meaning.ranks import averaged
from derive.notes.meaning.survey import Survey
from derive.notes.syntax import Node

Use = tuple[tuple[Node, ...], tuple[Node, ...]]  # the arguments before a bar, and after it


def _events(node: Node) -> list[Node]:
    if node.kind == "binary" and node.text in ("cap", "wedge"):
        return [event for child in node.children for event in _events(child)]
    items = arguments_of(node)
    return items if items == [node] else [event for item in items for event in _events(item)]


def use_of(call: Node) -> Use:
    inside = call.children[1]
    if inside.kind == "list" and inside.text in ("|", ";"):
        rest = (item for part in inside.children[1:] for item in _events(part))
        return tuple(_events(inside.children[0])), tuple(rest)
    return tuple(_events(inside)), ()


def is_regular(use: Use) -> bool:
    """Whether its arguments are different names."""
    items = [*use[0], *use[1]]
    is_named = all(is_name(item) or is_square(item) for item in items)
    return is_named and len(set(items)) == len(items) and bool(use[0])


def law_script(node: Node) -> Node:
    """What stands under E, Var or ⟨·⟩."""
    if node.kind == "call" and is_statistic(node.children[0]) and not is_divergence(node):
        return scripts_of(node.children[0])[1]
    return node.children[1] if node.kind == "sub" and averaged(node) else EMPTY


def is_divergence(node: Node) -> bool:
    if node.kind != "call" or len(node.children[1].children) != 2:
        return False
    spelling = "".join(part.text for part in node.children[0].walk() if not part.children)
    is_plain = spelling == "D" and node.children[1].text == "‖"
    return node.children[1].kind == "list" and ("KL" in spelling.upper() or is_plain)


def is_information(node: Node) -> bool:
    """H(X | Y) or I(X; Y), of random variables."""
    if node.kind != "call" or node.children[0].kind == "sub":
        return False
    name, items = stem(node.children[0]).text, arguments_of(node.children[1])
    is_plain = bool(items) and all(is_name(item) and is_capital(item) for item in items)
    return is_plain and (name in ("H", "h") or (name == "I" and len(items) > 1))


def _laws_in(node: Node) -> Iterator[Node]:
    if is_divergence(node):
        yield from node.children[1].children
    for item in items_of(law_script(node)):
        yield item.children[-1] if item.kind == "relation" else item


def _may_be_density(head: Node) -> bool:
    """Rather than a family that derive does not know, such as Dir, or a derivative."""
    is_family = has_style(head, "mathcal") or (
        stem(head).kind == "word" and stem(head).text not in ("p", "q", "P", "Pr")
    )
    return is_name(head) and not is_family and all(part.text != "prime" for part in head.walk())


def _looks_like_density(call: Node) -> bool:
    head = call.children[0]
    if stem(head).text in ("p", "q"):
        return True
    if stem(head).text == "f" and head.kind == "sub":
        return all(map(is_capital, items_of(head.children[1])))
    if stem(head).text in ("P", "Pr"):
        return is_regular(use_of(call))
    return call.children[1].text == "|" and stem(head).text in ("Q", "pi", "r", "f", "g")


class DensityUses:
    def __init__(self, trees: Sequence[Sequence[Node]], said: Declarations, survey: Survey) -> None:
        self._survey, self._said = survey, said
        nodes = [node for operands in trees for tree in operands for node in tree.walk()]
        calls = [node for node in nodes if node.kind == "call" and not is_law(node)]
        laws = [law for node in nodes for law in _laws_in(node) if not is_law(law)]
        self.heads = {law.children[0] if law.kind == "call" else law for law in laws}
        self.heads |= {name for name, words in said.qualities.items() if "density" in words}
        self.heads |= {call.children[0] for call in calls if _looks_like_density(call)}
        self.heads = {h for h in self.heads if _may_be_density(h)}
        self.uses: dict[Node, dict[Use, None]] = defaultdict(dict)
        self._real: set[Node] = set()  # the densities that are also called at other points
        for call in calls:
            head, use = call.children[0], use_of(call)
            if is_information(call):
                self.uses[letter("p")][tuple(map(lowered, use[0] + use[1])), ()] = None
            elif head in self.heads and is_regular(use):
                self.uses[head][use] = None
            elif head in self.heads and not any(n.kind == "relation" for n in call.walk()):
                self._real.add(head)
        for item in (item for node in nodes for item in items_of(law_script(node))):
            is_draw = item.kind == "relation" and all(map(is_name, item.children))
            if is_draw and item.children[-1] not in self.uses:
                self.uses[item.children[-1]][item.children[:1], ()] = None
        self.owners = {head: self._owner(head) for head in self.uses}
        # The names that stand for numbers somewhere, unlike the z of p(z) or the θ of ∇_θ.
        self.valued = {
            name for operands in trees if operands[1:] for tree in operands[: self._end(operands)]
            for name in self._valued(tree)
        }  # fmt: skip
        for head in self.uses:
            if head in self._real or (not self.is_joint(head) and len(self.uses[head]) > 1):
                self.valued |= set(self.variables(head))
        variables = {name for head in self.uses for name in self.variables(head)}
        self.points = {
            name
            for name in variables - self.valued - survey.varied
            if not survey.is_running(name) and not is_square(name)
        }
        scripts = (head.children[1] for head in self.uses if head.kind == "sub")
        self.shapeless = (variables | set(scripts)) - self.valued

    @staticmethod
    def _end(operands: Sequence[Node]) -> int:
        """To say that z is in some space does not make a number of it."""
        is_space = any(node.text in ("mathbb", "mathcal") for node in operands[-1].walk())
        return 0 if is_space and operands[-1].kind in ("styled", "sup") else len(operands)

    def _owner(self, head: Node) -> Node:
        """p(z) beside p_θ(x | z) is a part of the same joint, unless θ is varied."""
        others = [other for other in self.uses if other.kind == "sub" and other.children[0] == head]
        if len(others) != 1 or not any(len(a + b) > 1 for a, b in self.uses[others[0]]):
            return head
        script = others[0].children[1]
        is_parameter = stem(script).kind == "letter" and len(stem(script).text) > 1
        is_apart = self.uses[head].keys().isdisjoint(self.uses[others[0]])
        is_fixed = script not in self._survey.varied
        return others[0] if is_parameter and is_apart and is_fixed else head

    def all_uses(self, head: Node) -> list[Use]:
        owner = self.owners.get(head, head)
        return [
            use for other in self.uses if self.owners[other] == owner for use in self.uses[other]
        ]

    def variables(self, head: Node) -> list[Node]:
        return list(dict.fromkeys(item for use in self.all_uses(head) for item in use[0] + use[1]))

    def is_joint(self, head: Node) -> bool:
        """Rather than one function, which may be called at several points."""
        uses = self.all_uses(head)
        if len(uses) == 1:
            return len(uses[0][0]) > 1
        if head.kind == "sub" and all(map(is_capital, items_of(head.children[1]))):
            return False
        is_fixed = head in self._real or head in self._said.laws
        return any(len(a + b) > 1 for a, b in uses) or (stem(head).text in "pP" and not is_fixed)

    def _valued(self, node: Node) -> Iterator[Node]:
        if is_name(node):
            yield node
            return
        children = list(node.children)
        if node.kind == "call":
            children = self._valued_arguments(node)
        elif node.kind == "integral":
            is_bounded = scripts_of(node.children[0])[2] != EMPTY
            children = children[1:] if is_bounded else children[1:2]
        elif node.kind == "derivative":
            children = children[:1]
        elif node.kind == "over":
            is_listed = any(part.text in ("{}", "=") for part in node.children[0].walk())
            children = [children[1], index_of(children[0])] if is_listed else children[1:]
        elif node.kind == "relation" and node.text == "sim" and not is_law(children[-1]):
            children = []
        for child in children:
            yield from self._valued(child)

    def _valued_arguments(self, call: Node) -> list[Node]:
        head, items = call.children[0], arguments_of(call.children[1])
        if is_divergence(call):
            sides = call.children[1].children
            is_named = any(is_law(side) or side in self._said.laws for side in sides)
            return [*sides, *(s.children[1] for s in sides if is_named and s.kind == "call")]
        is_standard = stem(head).text in ("Gamma", "B", "psi", "erf", "Phi", "sigma")
        is_defined = function_key(call) in self._said.functions or head in self._said.laws
        if is_standard or is_law(call) or is_statistic(head) or (is_defined and head in self.heads):
            return [*items, law_script(call)]
        return [item for item in items if not is_name(item) and item.kind != "binary"]
