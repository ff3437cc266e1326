"""The names of each section, with what earlier sections say of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from derive.documents.names.choices import Choices
from derive.documents.names.context import Context, Role, Said
from derive.documents.names.densities import Densities
from derive.documents.names.forms import minus
from derive.documents.names.indices import Survey, listed_range
from derive.documents.names.laws import is_law
from derive.documents.names.randomness import random_names
from derive.documents.names.ranks import is_filled, is_identity, is_stop, scalars_in
from derive.documents.names.roles import Link, Roles, function_key, is_range
from derive.documents.names.shapes import Shapes, chains_of, stated_size
from derive.documents.names.structure import Structure
from derive.documents.names.usage import Usage
from derive.documents.outline import Entry
from derive.documents.prose import Declaration, declarations_of, hints_of
from derive.documents.prose.customs import Customs
from derive.documents.prose.hints import topics_of
from derive.documents.syntax.nodes import EMPTY, SLOT, UNIT, Node
from derive.documents.syntax.trees import (
    EQUALITIES,
    ORDERINGS,
    all_names,
    is_restricted_set,
    letter,
    made,
    mentions,
    names_in,
    nodes_in,
    subjects_of,
    with_children,
)

_MOST_CARRIED, _MOST_PER_NAME = 40, 4
_LOCAL = {"label", "new", "let", "general", "linked", "qualified", "remarked"}  # to their section
_LOCAL |= {"unfamiliar", "topic by_mean"}
_EVERYWHERE = ("finite", "densities", "bits", "nats")  # topics that are filed under no name


class Page:
    """The statements of a document, and the sections that they fall into."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries, self.hints = entries, hints_of(entries)
        self.customs = Customs(entries)
        self.roles: dict[Link, Role] = {}
        self.declarations: dict[Entry, list[Declaration]] = defaultdict(list)
        for declaration in declarations_of(entries):
            for subject in declaration.subjects:
                self.declarations[subject].append(declaration)
        self._memory: dict[Node, list[Entry]] = defaultdict(list)
        self._labelled = {label: one for one in entries for label in one.statement.labels}

    def sections(self) -> Iterator[list[Entry]]:
        sections: dict[int, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if not entry.maths.is_skipped:
                sections[entry.section].append(entry)
        return iter(sections.values())

    def names_of(self, own: list[Entry]) -> "Names":
        """Take the sections in order."""
        names = Names(self, own, self.carried(own))
        self.remember(names.lasting())
        return names

    def remember(self, lasting: Iterable[tuple[Node, Entry]]) -> None:
        for name, entry in lasting:
            self._memory[name].append(entry)

    def carried(self, own: list[Entry]) -> list[Entry]:
        """What was said of the names that this section uses and does not introduce itself."""
        fresh = {_rough(name) for entry in own for name in self._introduced(entry)}
        cited = (label for one in own for link in one.statement.links for label in link.cited)
        found = dict.fromkeys(self._labelled[label] for label in cited if label in self._labelled)
        pending, seen = [name for e in own if e.signs for name in all_names(*e.operands)], set()
        for name in pending:
            if (key := _rough(name)) not in seen and len(found) < _MOST_CARRIED:
                seen.add(key)
                earlier = sorted(set(self._memory.get(key, [])[-20:]), key=lambda one: one.index)
                for entry in earlier[-_MOST_PER_NAME:]:
                    if entry.maths.is_declaration or key not in fresh:
                        found[entry] = None
                        pending += all_names(*entry.operands)
        carried = (one for one in found if one.section != own[0].section)
        return sorted((e for e in carried if e.index < own[0].index), key=lambda one: one.index)

    def qualities(self, entry: Entry) -> set[str]:
        return {one.quality for one in self.declarations.get(entry, ())}

    def _introduced(self, entry: Entry) -> list[Node]:
        first, signs = entry.operands[0], entry.signs
        is_said = not self.qualities(entry).isdisjoint(("new", "let"))
        is_given = signs[:1] and signs[0] in (*EQUALITIES, "in", "sim") and not entry.continues
        if not is_said and (not is_given or self.hints[entry.index].is_concluded):
            return []
        head, *rest = first.factors
        return [head] if len(rest) == 1 and rest[0].kind == "bracket" else subjects_of(first)


def _is_carried(said: Said) -> bool:
    if said.kind == "pattern":
        return said.role != "claim" or is_law(said.value)
    return said.kind not in _LOCAL and (said.kind != "equation" or said.role == "assumption")


def _rough(name: Node) -> Node:
    """Without whatever may be an index, as that is settled section by section."""
    if name.kind not in ("sub", "label"):
        return name
    parts = [part for item in name.children[1].items() for part in item.factors]
    kept = (p if p.kind in ("word", "mark") or len(p.text) > 2 else SLOT for p in parts)
    return with_children(name, _rough(name.children[0]), *kept)


class Names:
    """All that is learnt from a section before any one step is read."""

    def __init__(self, page: Page, own: list[Entry], carried: list[Entry]) -> None:
        self.page, self.own, self.entries = page, own, [*carried, *own]
        self.usage = Usage((tree for e in self.entries for tree in e.operands), self._functions())
        described = (entry for entry in self.entries if "described" in page.qualities(entry))
        self.usage.described = {e.operands[0] for e in described if not e.signs}
        for entry in (one for one in self.entries if not one.signs):
            self.usage.hear_of(entry.operands[0], page.hints[entry.index].is_of_layers)
            is_named = "energy" in page.hints[entry.index].topics
            self.usage.has_energy |= is_named and entry.operands[0].factors[0] == letter("E")
        for entry in (one for one in self.entries if set(one.signs[:1]) & set(EQUALITIES)):
            self.usage.hear_equation(*entry.operands[:2])
        self.trees = {e: self.structured(e.operands, Choices()) for e in self.entries}
        ranges = {
            trees[0]: limits
            for entry, trees in self.trees.items()
            if is_range(entry) and (limits := listed_range(trees[1]))
        }
        written = [tree for trees in self.trees.values() for tree in trees]
        self.survey, self.context = Survey(written, ranges), Context()
        roles = Roles(self.context, self.survey, page.roles)
        for entry, trees in self.trees.items():
            self._declare(entry)
            glosses = [self.structured(pair, Choices()) for pair in entry.statement.glosses]
            is_own = entry.section == own[0].section
            roles.add(entry, trees, page.hints[entry.index], is_own, glosses)
        self.nodes = nodes_in(written)
        self.densities = Densities(self.nodes, self.context)
        self._sizes = self._stated_sizes()
        chains = [chain for e, trees in self.trees.items() for chain in chains_of(e.signs, trees)]
        declared = {key: sizes[0][1] for key, sizes in self._sizes.items()}
        self.shapes = Shapes(chains, self.survey, declared, self.context.kinds)
        self.integers = self.survey.integers | set(ranges)
        sizes = [size for pair in self.shapes.declared.values() for size in pair]
        if self.shapes.ranks.has_matrices:
            scripted = (n for n in self.nodes if n.kind == "sub")
            sizes += [n.children[1] for n in scripted if is_identity(n) or is_filled(n)]
        self.integers |= {name for size in sizes for name in names_in(size)}
        self.random = random_names(self.nodes, self.context, self.survey, self.shapes.ranks)

    def lasting(self) -> Iterator[tuple[Node, Entry]]:
        """What the section says that later ones may use, under each name that it is about."""
        for _, said in self.context:
            is_lasting = said.reach.until > self.own[-1].index + 1 and said.role != "solution"
            if said.entry.section == self.own[0].section and is_lasting and _is_carried(said):
                yield from ((_rough(name), said.entry) for name in names_in(said.subject.uncalled))

    def structured(self, nodes: Sequence[Node], choices: Choices) -> list[Node]:
        structure, trees = Structure(self.usage.within(nodes), choices), []
        for node in nodes:
            try:
                trees.append(structure.of(node))
            except RecursionError:
                trees.append(Node("unread", "it is nested too deeply", (), node.start, node.end))
        return trees

    def solved(self, chains: Sequence[Sequence[Node]], at: int) -> Shapes:
        """The shapes that fit only one step and what it is told, rather than the whole section."""
        keys = set(map(self.survey.key, all_names(*(tree for chain in chains for tree in chain))))
        declared = {key: self.size_at(key, at) for key in keys if key in self._sizes}
        kinds = {key: self.context.kinds[key] for key in keys if key in self.context.kinds}
        return Shapes(chains, self.survey, declared, kinds)

    def size_at(self, key: Node, at: int) -> tuple[Node, Node]:
        sizes = self._sizes[key]
        return next((size for since, size in reversed(sizes) if since <= at), sizes[0][1])

    @cached_property
    def spoken_of(self) -> set[Node]:
        """What stands alone in a sentence."""
        return {trees[0] for trees in self.trees.values() if not trees[1:]}

    @cached_property
    def is_pi_a_name(self) -> bool:
        """If the page speaks of π by itself, bounds it, or takes it from 1."""
        pi = Node("letter", "pi")
        is_bounded = "condition" in self.context.kinds.get(pi, ())
        return pi in self.spoken_of or is_bounded or minus(UNIT, pi) in self.nodes

    @cached_property
    def laws_about(self) -> dict[Node, dict[tuple[str, Node], None]]:
        """For each name, the laws that it has or is a parameter of."""
        found: dict[Node, dict[tuple[str, Node], None]] = defaultdict(dict)
        for key, said in self.context:
            for name in (key, *names_in(said.value)) if said.kind in ("draw", "law") else ():
                found[self.survey.key(name)][said.kind, key] = None
        return found

    @cached_property
    def speaks_of_chance(self) -> bool:
        """Whether it may say more of its random variables than derive has understood."""
        hints = [self.page.hints[entry.index] for entry in self.own]
        return any("independent" in one.topics or one.omission for one in hints)

    @cached_property
    def _stops_gradients(self) -> bool:
        return any(map(is_stop, self.nodes))

    def usable(self, sayings: Iterable[Said]) -> list[Said]:
        """Equal values may have different slopes, once a gradient is stopped."""
        return [said for said in sayings if said.role == "definition" or not self._stops_gradients]

    def is_current(self, said: Said, at: int) -> bool:
        """Not about an earlier meaning of one of its names."""
        keys = map(self.survey.key, all_names(said.subject, said.value))
        starts = (self.context.introduction(one, at) for one in keys)
        renewals = (one.entry.sentence.start for one in starts if one and one.kind == "new")
        return said.role == "definition" or all(start <= said.entry.index for start in renewals)

    def formulas_for(self, node: Node, at: int) -> list[Said]:
        """The equations in force for a name or a call, the nearest first."""
        if node.kind == "call":
            return self.context.at("function", function_key(node), at)
        return self.context.at("value", self.survey.key(node), at)

    def sayings_like(self, said: Said, at: int) -> list[Said]:
        key = function_key if said.subject.kind == "call" else self.survey.key
        return self.context.at(said.kind, key(said.subject), at)

    def _functions(self) -> Iterator[Node]:
        for entry in self.entries:
            is_said = self.page.qualities(entry) & {"function", "density"}
            if not entry.signs and (is_said or "sigmoid" in self.page.hints[entry.index].topics):
                yield from subjects_of(entry.operands[0])
            if entry.signs == ["to"] and entry.previous and entry.previous.maths is entry.maths:
                yield entry.previous.operands[0]  # f: A → B

    def _declare(self, entry: Entry) -> None:
        hints, trees = self.page.hints[entry.index], self.trees[entry]
        opening = re.split(r"\.\s", entry.lead_in)
        earlier = {topic for one in opening for topic in topics_of(one) if topic in _EVERYWHERE}
        for topic in hints.topics | earlier:
            names = [EMPTY] if topic in _EVERYWHERE else all_names(*trees)
            reach = hints.lasts._replace(since=entry.sentence.start)
            for key in dict.fromkeys(map(self.survey.key, names)):
                self.context.add(key, Said(f"topic {topic}", entry, reach, key))
        for one in self.page.declarations.get(entry, ()):
            if one.quality == "let" and set(entry.signs) & set(ORDERINGS):
                continue
            value = self.structured(one.value.operands, Choices())[0] if one.value else EMPTY
            if one.quality == "independent":
                named = (name for each in one.subjects for name in self._subjects(each))
                value = made("list", ",", *dict.fromkeys(map(self.survey.key, named)))
            for name in self._subjects(entry):
                said = Said(one.quality, entry, hints.reach, name, value)
                if one.quality == "values":
                    space = made("bracket", "{}", value) if value.kind == "list" else value
                    member = made("relation", "in", name, space)
                    said = replace(said, kind="condition", value=member)
                self.context.add(self.survey.key(name), said)
        is_map = entry.signs in (["to"], ["mapsto"]) and is_restricted_set(trees[1])
        if is_map and entry.previous and entry.previous.maths is entry.maths:  # f: A → [0, 1]
            for name in self._subjects(entry.previous):
                self.context.add(self.survey.key(name), Said("qualified", entry, hints.reach, name))
        is_set = (
            entry.signs in (["="], [":="]) and trees[0].is_name and mentions(trees[1], trees[0])
        )
        for name in subjects_of(trees[0]) if is_set or entry.signs[:1] == ["leftarrow"] else ():
            said = Said("changed", entry, hints.lasts._replace(since=entry.index), name)
            self.context.add(self.survey.key(name), said)
        if entry.signs == ["="] and trees[1].kind == "call" and trees[1].children[0] == trees[0]:
            said = Said("depends", entry, hints.lasts, trees[0], trees[1].children[1])  # y = y(x)
            self.context.add(self.survey.key(trees[0]), said)

    def _subjects(self, entry: Entry) -> list[Node]:
        trees = self.trees.get(entry) or self.structured(entry.operands, Choices())
        first = next((tree for tree in trees if all_names(tree)), EMPTY)
        is_called = first.kind == "call" and first.head.is_name
        return [first.head] if is_called else subjects_of(first)

    def _stated_sizes(self) -> dict[Node, list[tuple[int, tuple[Node, Node]]]]:
        """A size from another section gives way where this one uses the name as a number."""
        nodes = nodes_in(tree for entry in self.own for tree in self.trees[entry])
        scalars = {self.survey.key(name) for node in nodes for name in scalars_in(node)}
        found = defaultdict(list)
        for key, said in sorted(self.context, key=lambda pair: pair[1].reach.since):
            is_member = said.kind == "condition" and said.value.text == "in"
            written = said.value.children[1] if is_member else said.value
            if (is_member or said.kind == "size") and (size := stated_size(written)):
                is_far = said.entry.section != self.own[0].section and key in scalars
                if said.subject.is_name and not said.subject.is_square and not is_far:
                    found[key].append((said.reach.since, size))
        return found
