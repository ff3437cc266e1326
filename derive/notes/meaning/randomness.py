"""Which names of a page are random, where an expectation does not say."""

from collections.abc import Sequence

from derive.notes.meaning.declarations import Declarations
from derive.notes.meaning.density_uses import law_script
from derive.notes.meaning.nodes import (
    EMPTY,
    arguments_of,
    has_style,
    is_capital,
    names_in,
    stem,
)
from derive.notes.meaning.ranks import MATRIX, Ranks, averaged
from derive.notes.meaning.survey import Survey
from derive.notes.syntax import Node

MOMENTS = {"Var": "Var", "var": "Var", "V": "Var", "Cov": "Cov", "cov": "Cov", "Corr": "Corr"}
_USUALLY_RANDOM = ("x", "y", "z", "epsilon", "xi")


def bodies_of(node: Node) -> list[Node]:
    """What an expectation, a variance, a covariance or a probability is taken of."""
    if (body := averaged(node)) is not None:
        return [body]
    if node.kind != "call":
        return []
    head, inside = node.children
    name = stem(head).text
    is_event = name in ("P", "Pr") and any(part.kind == "relation" for part in inside.walk())
    if is_event or (name in MOMENTS and (name != "V" or has_style(head, "mathbb"))):
        return arguments_of(inside.children[0] if inside.text == "|" else inside)
    return []


class Randomness:
    def __init__(
        self,
        trees: Sequence[Sequence[Node]],
        said: Declarations,
        survey: Survey,
        ranks: Ranks,
        is_bayesian: bool,
    ) -> None:
        self._said, self._survey = said, survey
        self.declared = {said.key(key) for key, law in said.laws.all() if law.is_draw}
        self.declared |= {name for name, words in said.qualities.items() if "random" in words}
        self.names = set(self.declared)
        # E[μ] does not make the mean of a law random, unless the page is about its posterior.
        values = [law.value for _, law in said.laws.all()]
        values += [value for moments in said.moments.values() for value in moments.values()]
        parameters = {said.key(name) for value in values for name in names_in(value)}
        nodes = [node for operands in trees for tree in operands for node in tree.walk()]
        bodies = [body for node in nodes for body in bodies_of(node) if law_script(node) == EMPTY]
        declared = {said.key(name) for name, _ in said.sets}
        candidates = [[key for key in self._keys(body) if self._may_be(key)] for body in bodies]
        for key in {key for keys in candidates for key in keys} - declared:
            is_derived = has_style(key, "hat") or (
                key.kind != "letter" and any(stem(key) == stem(other) for other in self.declared)
            )
            is_plain_capital = is_capital(key) and len(stem(key).text) == 1
            if is_derived or (is_plain_capital and ranks.ranks.get(key) != MATRIX):
                self.names.add(key)
        for keys in sorted(candidates, key=len):
            usual = [key for key in keys if stem(key).text in _USUALLY_RANDOM]
            if self.names.isdisjoint(keys) and (is_bayesian or not parameters.issuperset(keys)):
                self.names.update(usual or [key for key in keys if key not in declared] or keys)

    def _keys(self, body: Node, seen: frozenset[Node] = frozenset()) -> list[Node]:
        """The names in it, and in their definitions."""
        found = []
        for key in dict.fromkeys(map(self._said.key, names_in(body))):
            values = [said.value for said in self._said.values.every(key)][:1]
            is_open = key not in seen and len(seen) < 4 and key not in self.declared
            inner = [
                k
                for v in values
                if is_open and not bodies_of(v)
                for k in self._keys(v, seen | {key})
            ]
            found += inner if values and is_open else [key]
        return found

    def _may_be(self, key: Node) -> bool:
        words = self._said.qualities.get(key, set())
        is_fixed = key in self._survey.integers or key.text in ("e", "pi", "I")
        return key in self.declared or not (is_fixed or "constant" in words)
