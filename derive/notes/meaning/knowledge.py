"""All that is learnt from a whole page before any one statement is read."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from derive.language.terms import Kind
from derive.notes.meaning.choices import Choices
from derive.notes.meaning.declarations import Declarations
from derive.notes.meaning.density_uses import DensityUses
from derive.notes.meaning.entries import Entry, is_range
from derive.notes.meaning.laws import is_law
from derive.notes.meaning.nodes import items_of, letter, made, names_in, stem
from derive.notes.meaning.randomness import Randomness
from derive.notes.meaning.ranks import is_filled, is_identity
from derive.notes.meaning.shapes import Shapes
from derive.notes.meaning.structure import Structure
from derive.notes.meaning.survey import Survey, listed_range
from derive.notes.meaning.usage import Usage
from derive.notes.syntax import Node


class Knowledge:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        words = " ".join(dict.fromkeys(w for e in entries for w in (e.before, e.after)))
        self.says: Callable[[str], bool] = cache(lambda pattern: bool(re.search(pattern, words)))
        self.usage = Usage(operand for entry in entries for operand in entry.statement.operands)
        self.trees = [self.structured(e.statement.operands, Choices()) for e in entries]
        ranges = {
            operands[0]: limits
            for entry, operands in zip(entries, self.trees, strict=True)
            if is_range(entry.statement) and (limits := listed_range(operands[1]))
        }
        self.survey = Survey([tree for operands in self.trees for tree in operands], ranges)
        self.said = Declarations(entries, self.trees, self.survey)
        self.densities = DensityUses(self.trees, self.said, self.survey)
        self.shapes = Shapes(entries, self.trees, self.said, self.survey, self.densities.shapeless)
        self._integers = self.survey.integers | set(ranges)
        for sizes in self.shapes.declared.values():
            self._integers |= {name for size in sizes for name in names_in(size)}
        for node in (node for operands in self.trees for tree in operands for node in tree.walk()):
            if (
                node.kind == "sub"
                and (is_identity(node) or is_filled(node))
                and self.shapes.ranks.has_matrices
            ):
                self._integers |= set(names_in(node.children[1]))
        for name, space in self.said.sets:
            if is_integer_set(space):
                self._integers.add(self.said.key(name))
        self.randomness = Randomness(
            self.trees, self.said, self.survey, self.shapes.ranks, self.says("posterior|prior")
        )
        logs = (n for operands in self.trees for t in operands for n in t.walk() if n.kind == "sub")
        self.mentions_bits = self.says(r"\bbits?\b") or any(stem(n).text == "log" for n in logs)
        powers = (n for operands in self.trees for t in operands for n in t.walk() if n.children)
        self.inverted = {
            n.children[0]
            for n in powers
            if n.text == "||" or (n.kind == "sup" and n.children[1].kind == "signed")
        }
        complement = made("sum", "", Node("number", "1"), made("signed", "-", letter("pi")))
        self.is_pi_a_share = any(complement in t.walk() for trees in self.trees for t in trees)
        self._laws: dict[Node, dict[Node, None]] = {}
        for key, law in self.said.laws.all():
            for name in (key, *map(self.said.key, names_in(law.value))):
                self._laws.setdefault(name, {})[key] = None

    def laws_about(self, name: Node) -> list[Node]:
        """The names whose laws speak of this one: itself, and those that it is a parameter of."""
        return list(self._laws.get(name, ()))

    def structured(self, nodes: Sequence[Node], choices: Choices) -> list[Node]:
        structure, trees = Structure(self.usage, choices), []
        for node in nodes:
            try:
                trees.append(structure.of(node))
            except RecursionError:
                trees.append(Node("unread", "it is nested too deeply", (), node.start, node.end))
        return trees

    def kind_of(self, name: Node) -> Kind:
        key = self.survey.key(name)
        is_whole = key in self._integers or "integer" in self.said.qualities.get(key, ())
        return "integer" if is_whole and name not in self.survey.varied else "real"

    def is_density(self, call: Node) -> bool:
        return is_law(call) or call.children[0] in self.densities.heads

    def is_point(self, name: Node) -> bool:
        """Whether it is only ever an argument of densities, and so may range over any space."""
        return name in self.densities.points

    def has_several_uses(self, head: Node) -> bool:
        """Whether its arguments tell a joint density's parts apart."""
        return len(self.densities.uses.get(head, ())) > 1 and self.densities.is_joint(head)


def is_integer_set(space: Node) -> bool:
    if space.kind == "bracket" and space.text == "{}":
        return items_of(space.children[0])[:1] != [] and all(
            item.text.isdigit() or listed_range(space.children[0])
            for item in items_of(space.children[0])
        )
    return stem(space).text in ("N", "Z") and space.kind != "letter"
