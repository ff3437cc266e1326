"""The sorts that names take in one step. Its premises are read with the same ones."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from derive.documents.names.context import Said
from derive.documents.names.densities import (
    is_divergence,
    is_information,
    law_script,
    use_of,
    variables_of,
)
from derive.documents.names.forms import Range
from derive.documents.names.indices import Survey, range_of, wholes_of
from derive.documents.names.laws import is_law, is_statistic
from derive.documents.names.ranks import MATRIX, is_filled, is_identity
from derive.documents.names.roles import function_key
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.trees import (
    all_names,
    index_of,
    letter,
    lowered,
    mentions,
    names_in,
    nodes_in,
)

_MOST_DEFINITIONS = 12
_STANDARD = ("Gamma", "B", "psi", "erf", "Phi", "sigma")


@lru_cache(maxsize=64)  # the readings of one step mostly have the same trees
def _integers(*trees: Node) -> set[Node]:
    return Survey(trees, {}).integers


class View:
    """A variable of densities is a point of any space, unless the step needs it as a number."""

    def __init__(
        self,
        names: Names,
        at: int,
        trees: Sequence[Node],
        moving: Sequence[Node],
        knows_laws: bool,
        is_alone: bool,
    ) -> None:
        self.names, self.at, self._knows_laws = names, at, knows_laws
        self._entered: set[Said] = set()
        chains = [list(trees), *self._definitions(trees)]
        self.trees = [*trees, *(chain[1] for chain in chains[1:] if chain[0].kind == "call")]
        nodes = nodes_in(self.trees)
        keys = set(map(names.survey.key, all_names(*self.trees)))
        is_alone |= any(
            names.size_at(k, at) != names.shapes.declared[k]
            for k in keys & names.shapes.declared.keys()
        )
        self.shapes = names.solved(chains, at) if is_alone else names.shapes
        if self.shapes.ranks.has_matrices:
            self.shapes.fit(trees)
        self._sizes = cache(self.shapes.sizes)
        chained = [tree for chain in chains for tree in chain]
        sizes = [size for pair in self.shapes.declared.values() for size in pair]
        traced = (n.children[1] for n in nodes_in(trees, "apply") if n.children[0].text == "tr")
        sizes += [one.below for one in traced if is_identity(one)]  # the n of tr I_n
        self.integers = _integers(*chained) | {name for size in sizes for name in names_in(size)}
        factors = (pair for n in nodes if n.kind == "product" for pair in pairwise(n.children))
        doubled = sum((a.text, b.text) == ("2", "pi") for a, b in factors)
        self.is_pi_doubled = doubled == nodes.count(letter("pi"))  # as in the normal density
        slopes = [node.children[1] for node in nodes if node.kind == "derivative"]
        self.varied = {name for slope in slopes for name in names_in(slope)}
        self.moving = self.varied | set(moving)
        for subject, value in chains[:0:-1] * 2 if moving else ():  # what is defined by them
            if subject.is_name and any(mentions(value, n) for n in self.moving - self.varied):
                self.moving.add(subject)
        self.running = set(
            map(names.survey.key, filter(names.survey.is_running, all_names(*trees)))
        )
        self.calls = [node for node in nodes if self._is_abstract_density(node)]
        self.arguments = {name for call in self.calls for name in names_in(call.inside)}
        valued = self.valued = {name for tree in self.trees for name in self._valued(tree)}
        # A vector that only ever stands in brackets or under ∇ may as well be a number.
        written = nodes_in(chained, "sub") if slopes else []
        wholes = {whole for node in written for whole in wholes_of(node)[:2]}
        entered = [subject for subject, _ in chains[1:] if subject in wholes]
        is_flat = not any(self.sizes(name) for name in (*valued, *entered)) and not any(
            node.kind == "transpose" or node.text in ("‖‖", "<>", "odot") for node in nodes
        )
        self.flat = set(all_names(*self.trees)) - valued if is_flat else set()
        self.flat |= {n.children[0] for n in self.flat if n.kind == "sub"} - valued
        # Nothing divides by a vector, but entry by entry. Then one entry stands for all.
        divisors = (node.children[1] for node in nodes if node.kind == "fraction")
        self.is_entrywise = any(self.sizes(one) for one in divisors) and not any(
            node.kind in ("transpose", "table")
            or node.text in ("‖‖", "<>")
            or (node.is_name and self.shapes.ranks.of(node) == MATRIX)
            for node in nodes
        )
        signs = (node.children[0] for node in nodes if (node.kind, node.text) == ("over", "sum"))
        unbounded = (sign for sign in signs if sign.above == EMPTY)
        self.summed = {name for sign in unbounded for name in index_of(sign).items()}
        self._numbers = self.varied | {n for n in valued if not self._is_vague(n)}
        for call in self.calls:
            use, owner = use_of(call), names.densities.split(call.head, use_of(call))[0]
            spaces = {tuple(n.stem for n in a + b) for a, b in names.densities.parts[owner]}
            is_shared = not names.densities.is_joint(owner) and len(spaces) > 1
            for item, name in zip(use[0] + use[1], sum(variables_of(use), ()), strict=True):
                if item != name or (is_shared and name not in self.summed):
                    self._numbers.add(name)

    def sizes(self, node: Node) -> tuple[Node, Node] | None:
        return (self.shapes.sizes if is_identity(node) or is_filled(node) else self._sizes)(node)

    def range_in(self, family: Node, place: int) -> Range | None:
        """How far the step's own sums take that index of a family."""
        survey = self.names.survey
        for whole in nodes_in(self.trees, "over"):
            members = (name for name in all_names(whole.children[1]) if survey.key(name) == family)
            indices = (survey.split(name)[1][place : place + 1] for name in members)
            if [index_of(sign := whole.children[0])] in indices and (limits := range_of(sign)):
                return limits
        return None

    def is_from_zero(self, family: Node, place: int = 0) -> bool:
        own = self.range_in(family, place)
        return own[0].text == "0" if own else self.names.survey.is_from_zero(family, place)

    def is_point(self, name: Node) -> bool:
        if name not in self.names.densities.variables or name in self._numbers or name.is_square:
            return False
        key = self.names.survey.key(name)
        return self._is_vague(name) or not self.names.context.at("value", key, self.at)

    def members(self, owner: Node) -> list[Node]:
        """The variables of a joint density in this step."""
        densities, found = self.names.densities, []
        for call in self.calls:
            own, use, _ = densities.split(call.head, variables_of(use_of(call)))
            found += [*use[0], *use[1]] if own == owner else []
        for node in filter(is_information, nodes_in(self.trees)):
            found += map(lowered, node.inside.arguments)
        return [name for name in dict.fromkeys(found) if name.is_name or name.is_square]

    def _is_vague(self, name: Node) -> bool:
        """Abstract densities take no vectors, and Σ_x does not say what x ranges over."""
        return name in self.arguments and (name in self.summed or bool(self.sizes(name)))

    def _is_abstract_density(self, node: Node) -> bool:
        if node.kind != "call" or node.head not in self.names.densities.heads:
            return False
        return not (self._knows_laws and self._is_defined(node))

    def _is_defined(self, call: Node) -> bool:
        context, head = self.names.context, call.head
        drawn = map(self.names.survey.key, (*use_of(call)[0], *head.children[1:]))
        kinds = [("function", function_key(call)), ("law", head), *(("draw", n) for n in drawn)]
        found = (said for kind, key in kinds for said in context.at(kind, key, self.at))
        return any(said.kind != "draw" or is_law(said.value) for said in found)

    def _definitions(self, trees: Sequence[Node]) -> list[list[Node]]:
        """The two sides of those that the step may come to use."""
        pending, found = list(trees), dict[Said, list[Node]]()
        for node in (node for tree in pending for node in tree.walk()):
            is_call = node.kind == "call"
            if (is_call or node.is_name) and len(found) < _MOST_DEFINITIONS:
                said = next(iter(self.names.formulas_for(node, self.at)), None)
                is_forgotten = is_call and not self._knows_laws and self._is_abstract_density(node)
                if said and said not in found and not is_forgotten:
                    found[said] = [said.subject, said.value]
                    pending.append(said.value)
                elif not said and node.kind == "sub" and node.children[0].is_name:
                    pending += wholes_of(node)[1:2]  # the bold 𝐡 of h_k
        return list(found.values())

    def _valued(self, node: Node) -> Iterator[Node]:
        """The names that stand for numbers or matrices, unlike the z of p(z) or the θ of ∇_θ."""
        if node.is_name:
            yield node
            return
        children = list(node.children)
        if node.kind == "call":
            children = self._valued_arguments(node)
        elif node.kind == "integral":
            _, below, above = children[0].scripts
            is_bounded = below.stem.text == "R" or above != EMPTY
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
        head, items = call.head, call.inside.arguments
        if is_statistic(head) and not is_divergence(call):
            return [*items, law_script(call)]
        is_density = head in self.names.densities.heads and not self._is_abstract_density(call)
        said = next(iter(self.names.formulas_for(call, self.at)), None) if is_density else None
        if said and said not in self._entered:  # its arguments are what its formula makes of them
            self._entered.add(said)
            valued = set(self._valued(said.value))
            self._entered.remove(said)
            pairs = zip(said.subject.inside.arguments, items, strict=True)
            return [i for own, i in pairs if not i.is_name or not valued.isdisjoint(names_in(own))]
        if head.stem.text in _STANDARD or head.kind == "word" or is_law(call) or is_density:
            return items
        return [item for item in items if not item.is_name and item.kind != "binary"]
