"""A page, and the plausible readings of each of its statements."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import combinations

from derive.errors import InputError
from derive.language.terms import TRUE, Term
from derive.notes.document import Block
from derive.notes.meaning.choices import SIZES, WEAKENINGS, Choices, ReconsiderError
from derive.notes.meaning.declarations import is_statistic
from derive.notes.meaning.density_uses import use_of
from derive.notes.meaning.entries import Entry, entries_of
from derive.notes.meaning.facts import add_facts
from derive.notes.meaning.integrals import indefinite_variable, read_slope
from derive.notes.meaning.knowledge import Knowledge
from derive.notes.meaning.laws import law_parts
from derive.notes.meaning.nodes import EMPTY, is_name, names_in, spelled, weights_of
from derive.notes.meaning.reader import Reader
from derive.notes.meaning.wording import words_round
from derive.notes.reading import Reading
from derive.notes.syntax import Node, UnreadError

MOST_READINGS = 4
_MOST_TRIES = 10
_LONGEST_CHAIN = 12  # formulas that go on from one another


class Page:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.entries = entries_of(blocks)
        self._knowledge = Knowledge(self.entries)
        self._readings: dict[tuple[int, tuple[Node, ...]], list[Reading]] = {}

    def function_defined_by(self, entry: Entry) -> bool:
        """Whether f(t) = … was taken as a definition, so that calls of f stand for its value."""
        return entry.index in self._knowledge.said.defining

    def variables_of(self, entry: Entry) -> list[tuple[str, ...]]:
        """What the function that opens its chain is a function of, and then its conditions."""
        openers = reversed(self.entries[max(entry.index - _LONGEST_CHAIN, 0) : entry.index + 1])
        first = next((one for one in openers if one.statement.operands[0] != EMPTY), entry)
        opener = self._knowledge.trees[first.index][0]
        for node in opener.walk():
            if node.kind == "call" and not is_statistic(node.children[0]):
                found = [
                    tuple(spelled(n) for i in side for n in names_in(i)) for side in use_of(node)
                ]
                is_likelihood = "likelihood" in first.before and "posterior" not in first.before
                weights = tuple(map(spelled, weights_of(node.children[0])))
                is_loss = node is not opener and weights not in found  # as log p_θ(x) is
                found = found[:: -1 if is_likelihood else 1]
                return list(filter(None, [weights, *found] if is_loss else [*found, weights]))
        return []

    def words_round(self, entry: Entry) -> str:
        return words_round(self.entries, self._knowledge.said.sentences, entry.index)

    def words_on_spreads(self, entry: Entry) -> list[str]:
        """The sentences that give its names a normal law with a bare spread, as in N(0, s)."""
        said, trees = self._knowledge.said, self._knowledge.trees[entry.index]
        names = {said.key(name) for tree in trees for name in names_in(tree)}
        return [
            said.words[law.sentence]
            for law in filter(None, (said.laws.latest(name, entry.index) for name in names))
            if (parts := law_parts(law.value)) and parts[0] == "normal"
            if is_name(spread := parts[2][1]) or (spread.kind == "number" and spread.text != "1")
        ]

    def readings(self, entry: Entry, nodes: Sequence[Node] | None = None) -> list[Reading]:
        """Of the entry's operands, or of other nodes in its context; the likeliest first."""
        key = (entry.index, entry.statement.operands if nodes is None else tuple(nodes))
        if key not in self._readings:
            self._readings[key] = self._all_readings(*key)
        return self._readings[key]

    def _all_readings(self, index: int, nodes: Sequence[Node]) -> list[Reading]:
        first, choices = self._reading(index, nodes, {})
        single = [{point: way} for point, count in choices.met.items() for way in range(1, count)]
        single.sort(key=lambda taken: not taken.keys().isdisjoint(WEAKENINGS))
        double = [one | other for one, other in combinations(single[:4], 2)]
        found = {(_values(first), first.facts): first}
        for taken in [*single, *double][:_MOST_TRIES]:
            if len(found) == MOST_READINGS:
                break
            reading = self._reading(index, nodes, {**taken, **choices.taken})[0]
            if _values(reading).count(None) <= _values(first).count(None):
                is_weaker = not taken.keys().isdisjoint(WEAKENINGS)
                found.setdefault(
                    (_values(reading), reading.facts), replace(reading, is_weaker=is_weaker)
                )
        return list(found.values())

    def _reading(
        self, index: int, nodes: Sequence[Node], taken: dict[str, int]
    ) -> tuple[Reading, Choices]:
        choices, page = Choices(taken), self._knowledge
        if taken.get(SIZES):
            page = copy(page)
            page.shapes = page.shapes.afresh()
            choices.note("sizes are fitted to this statement alone")
        reader = Reader(page, index, choices)
        trees = reader.trees = page.structured(nodes, choices)
        if page.shapes.ranks.has_matrices:
            page.shapes.fit(trees)
        try:
            variable = indefinite_variable(trees, self._knowledge.is_density)
            terms = tuple(_operand(reader, tree, variable) for tree in trees)
        except ReconsiderError as error:
            return self._reading(index, nodes, {**taken, error.point: 1})
        add_facts(reader)
        facts = tuple(fact for fact in reader.facts if fact is not TRUE)
        reading = Reading(terms, facts, tuple(choices.conventions), frozenset(reader.opaque))
        return replace(reading, provisos=tuple(choices.provisos)), choices


def _operand(reader: Reader, tree: Node, indefinite: Node | None) -> Term | UnreadError:
    try:
        return reader.read(tree) if indefinite is None else read_slope(reader, tree, indefinite)
    except UnreadError as error:
        return error
    except InputError as error:
        return UnreadError(str(error), tree.start)
    except RecursionError:
        return UnreadError("it is nested too deeply", tree.start)


def _values(reading: Reading) -> tuple[Term | None, ...]:
    return tuple(term if isinstance(term, Term) else None for term in reading.terms)
