"""Which functions of a page are densities, and of which variables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.notes.meaning.declarations import Declarations, function_key, is_statistic
from derive.notes.meaning.laws import is_law
from derive.notes.meaning.nodes import (
    EMPTY,
    arguments_of,
    index_of,
    is_capital,
    is_name,
    is_square,
    items_of,
    scripts_of,
    stem,
)
from derive.notes.meaning.ranks import averaged
from derive.notes.meaning.survey import Survey
from derive.notes.syntax import Node

Use = tuple[tuple[Node, ...], tuple[Node, ...]]  # the arguments before a bar, and after it


def use_of(call: Node) -> Use:
    inside = call.children[1]
    if inside.kind == "list" and inside.text in ("|", ";"):
        rest = (item for part in inside.children[1:] for item in arguments_of(part))
        return tuple(arguments_of(inside.children[0])), tuple(rest)
    return tuple(items_of(inside)), ()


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


def _laws_in(node: Node) -> Iterator[Node]:
    if is_divergence(node):
        yield from node.children[1].children
    for item in items_of(law_script(node)):
        yield item.children[-1] if item.kind == "relation" else item


class DensityUses:
    def __init__(self, trees: Sequence[Sequence[Node]], said: Declarations, survey: Survey) -> None:
        nodes = [node for operands in trees for tree in operands for node in tree.walk()]
        calls = [node for node in nodes if node.kind == "call" and not is_law(node)]
        laws = [law for node in nodes for law in _laws_in(node) if not is_law(law)]
        heads = {law.children[0] if law.kind == "call" else law for law in laws}
        heads |= {name for name, words in said.qualities.items() if "density" in words}
        heads |= {call.children[0] for call in calls if _looks_like_density(call)}
        self.uses: dict[Node, dict[Use, None]] = defaultdict(dict)
        for call in calls:
            if call.children[0] in heads and is_name(call.children[0]):
                self.uses[call.children[0]][use_of(call)] = None
        for node in nodes:  # z ~ q, under E
            for item in items_of(law_script(node)):
                if item.kind == "relation" and is_name(item.children[-1]):
                    if item.children[-1] not in self.uses:
                        self.uses[item.children[-1]][item.children[:1], ()] = None
        self._survey = survey
        self.owners = {head: self._owner(head) for head in self.uses}
        variables = {name for head in self.uses for name in self.variables(head)}
        self._plain = {
            call
            for call in calls
            if function_key(call) not in said.functions and call.children[0] not in said.laws
        }
        valued = {name for operands in trees if operands[1:] for tree in operands
                  for name in self._valued(tree)}  # fmt: skip
        valued |= {argument for head in self.uses if self._is_irregular(head)
                   for argument in self.variables(head)}  # fmt: skip
        self.points = variables - valued - survey.varied

    def _owner(self, head: Node) -> Node:
        """p(z) beside p_θ(x | z) is a part of the same joint, unless θ is varied."""
        others = [other for other in self.uses if other.kind == "sub" and other.children[0] == head]
        if len(others) != 1 or not self.is_joint(others[0]):
            return head
        script = others[0].children[1]
        is_parameter = stem(script).kind == "letter" and len(stem(script).text) > 1
        is_apart = self.uses[head].keys().isdisjoint(self.uses[others[0]])
        return (
            others[0] if is_parameter and is_apart and script not in self._survey.varied else head
        )

    def all_uses(self, head: Node) -> list[Use]:
        owner = self.owners.get(head, head)
        return [
            use for other, uses in self.uses.items() if self.owners[other] == owner for use in uses
        ]

    def variables(self, head: Node) -> list[Node]:
        items = (item for left, right in self.all_uses(head) for item in (*left, *right))
        return [item for item in dict.fromkeys(items) if is_name(item) or is_square(item)]

    def is_joint(self, head: Node) -> bool:
        """Rather than one function of one variable, which is called at several points."""
        return any(len(left) + len(right) > 1 for left, right in self.uses[head])

    def _is_irregular(self, head: Node) -> bool:
        return not any(map(self.is_joint, (head, self.owners[head]))) and len(self.uses[head]) > 1

    def _valued(self, node: Node) -> Iterator[Node]:
        """The names that stand for numbers in it."""
        if is_name(node):
            yield node
            return
        children = list(node.children)
        if node.kind == "call" and (node in self._plain or not is_name(node.children[0])):
            children = [item for item in arguments_of(node.children[1]) if not is_name(item)]
            children.append(law_script(node))
            if averaged(node) or stem(node.children[0]).text in ("Var", "Cov"):
                children += arguments_of(node.children[1])
            elif stem(node.children[0]).text in ("Gamma", "B", "psi", "erf", "Phi", "sigma"):
                children += arguments_of(node.children[1])
        elif node.kind == "integral":
            is_bounded = scripts_of(node.children[0])[2] != EMPTY
            children = children[1:] if is_bounded else children[1:2]
        elif node.kind == "over" and scripts_of(node.children[0])[2] == EMPTY:
            is_listed = any(part.text == "{}" for part in node.children[0].walk())
            children = [children[1], index_of(children[0])] if is_listed else children[1:]
        elif node.kind == "relation" and node.text == "sim" and not is_law(children[-1]):
            children = []
        for child in children:
            yield from self._valued(child)


def _looks_like_density(call: Node) -> bool:
    head = call.children[0]
    if stem(head).text in ("p", "q") and stem(head).kind == "letter":
        return True
    if stem(head).text == "f" and head.kind == "sub":
        return all(map(is_capital, items_of(head.children[1])))
    return call.children[1].text == "|" and stem(head).text in ("P", "Q", "pi", "r", "f", "g")
