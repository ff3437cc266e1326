"""What a page says of each name, and from which statement on."""

import re
import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Generic, TypeVar

from derive.notes.meaning import wording
from derive.notes.meaning.entries import ORDERINGS, Entry, is_range
from derive.notes.meaning.independence import Group, groups_of
from derive.notes.meaning.laws import is_law
from derive.notes.meaning.nodes import (
    DOTS,
    arguments_of,
    is_capital,
    is_name,
    is_square,
    items_of,
    lowered,
    made,
    mentions,
    names_in,
    stem,
)
from derive.notes.meaning.survey import Survey
from derive.notes.syntax import Node

_DEFINES = re.compile(r"\b(let|defin\w+|write|put|set|consider|take|where|with)\b|令|设|记", re.I)
_MOMENT = re.compile(
    r"\b(with|and|has|have)( common| finite)? (mean|expect\w+( value)?|(?P<variance>variance))\s*$"
)
_EQUALS = ("=", ":=", "equiv")
_LONGEST_MEMORY = 40
Key = TypeVar("Key")


@dataclass(frozen=True)
class Said:
    """One thing that the page says, from the entry `since` on."""

    since: int
    sentence: int
    index: int  # of the entry that says it
    subject: Node
    value: Node
    is_draw: bool = False  # x ~ N(0, 1), rather than q = N(0, 1)
    until: int = sys.maxsize  # a case ends with its sentence, and a theorem with its proof's start


class Timeline(Generic[Key]):
    """A later sentence about a name replaces an earlier one."""

    def __init__(self) -> None:
        self._by_key: dict[Key, list[Said]] = defaultdict(list)

    def add(self, key: Key, said: Said) -> None:
        sayings = self._by_key[key]
        sayings.insert(bisect_right(sayings, said.since, key=lambda s: s.since), said)

    def at(self, key: Key, index: int) -> list[Said]:
        sayings, found = self._by_key.get(key, []), list[Said]()
        end = bisect_right(sayings, index, key=lambda said: said.since)
        for said in reversed(sayings[max(0, end - _LONGEST_MEMORY) : end]):
            if found and said.sentence != found[-1].sentence:
                break
            if index < said.until:
                found.append(said)
        return found[::-1]

    def latest(self, key: Key, index: int) -> Said | None:
        return next(reversed(self.at(key, index)), None)

    def every(self, key: Key) -> list[Said]:
        return self._by_key.get(key, [])

    def all(self) -> list[tuple[Key, Said]]:
        return [(key, said) for key, sayings in self._by_key.items() for said in sayings]

    def __contains__(self, key: object) -> bool:
        return key in self._by_key


def subjects_of(operand: Node) -> list[Node]:
    """The names in `a, b` or in `x_1, …, x_n`."""
    items = [item for item in items_of(operand) if item != DOTS]
    return items if all(is_name(item) or is_square(item) for item in items) else []


def function_key(call: Node) -> Node:
    """Densities are told apart by their arguments, and other functions by how many they take."""
    head, inside = call.children
    if stem(head).text.lower() in ("p", "q", "pr") and len(arguments_of(inside)) > 1:
        return call
    if any(map(is_capital, arguments_of(inside))) and stem(head).text not in ("f", "g", "L"):
        return call  # H(X) says nothing of H(Y)
    return made("call", str(len(arguments_of(inside))), head)


class Declarations:
    def __init__(
        self, entries: Sequence[Entry], trees: Sequence[Sequence[Node]], survey: Survey
    ) -> None:
        self._survey, self._entries, self._trees = survey, entries, trees
        self.conditions = Timeline[frozenset[Node]]()  # by the set of names that each is about
        self.about: dict[Node, dict[frozenset[Node], None]] = defaultdict(dict)
        self.laws, self.values, self.functions = (Timeline[Node]() for _ in range(3))
        self.defining: set[int] = set()  # the entries that define functions
        self.defined_heads: set[Node] = set()
        self.sets: list[tuple[Node, Node]] = []  # each name and a set that it is in
        self.qualities: dict[Node, set[str]] = defaultdict(set)
        self.sentences = wording.sentences(entries)
        self.words = wording.sentence_words(entries, self.sentences)
        self.independent: list[Group] = []
        self._introduced: list[set[Node]] = [set() for _ in entries]
        self._reaches = wording.reaches(entries, self.sentences)
        self._ends = wording.case_ends(entries, self.sentences, self._reaches)
        self._ends |= wording.theorem_ends(entries, self._reaches)
        for entry, operands in zip(entries, trees, strict=True):
            if not entry.maths.is_skipped and not any(n.kind == "unread" for n in operands[:2]):
                self._add(entry, operands)
        for start, group in groups_of(entries, self._introduced, self.sentences):
            if not wording.is_passing_case(entries, start):
                self.independent.append(group)
        self.moments: dict[Node, dict[str, Node]] = defaultdict(dict)
        for entry in entries:
            if found := _MOMENT.search(entry.before[-40:]):
                self._add_moment(entry, "variance" if found["variance"] else "mean")
        for entry, quality in wording.qualities(entries):
            first = trees[entry.index][0]
            for name in [first.children[0]] if first.kind == "call" else subjects_of(first):
                self.qualities[self.key(name)].add(quality)

    def _add_moment(self, entry: Entry, word: str) -> None:
        """ "X and Y have mean μ and variance σ²" speaks of the names that open its sentence."""
        start, operands = self.sentences[entry.index], self._trees[entry.index]
        values = [one for one in operands if not any(n.kind == "call" for n in one.walk())]
        if not values or (values[0] != operands[0] and entry.statement.links[0].sign != "="):
            return
        for other in self._entries[start : entry.index][:_LONGEST_MEMORY]:
            names = subjects_of(self._trees[other.index][0])
            if other.index > start and not wording.is_listed(self._entries, other.index):
                break
            for key in map(self.key, names if not other.statement.links else ()):
                self.moments[key][word] = values[0]
                self.qualities[key].add("random")

    def key(self, name: Node) -> Node:
        return self._survey.key(name.children[0] if is_square(name) else name)

    def _said(self, entry: Entry, subject: Node, value: Node) -> Said:
        since = self._reaches[entry.index]
        until = self._ends.get(entry.index, sys.maxsize)
        return Said(since, self.sentences[entry.index], entry.index, subject, value, until=until)

    def _add(self, entry: Entry, operands: Sequence[Node]) -> None:
        signs = [link.sign for link in entry.statement.links]
        first = operands[0]
        if set(signs) <= {"sim", "in"}:
            self._introduced[entry.index] = set(map(self.key, subjects_of(first)))
        if signs == ["perp"]:
            pairs = product(*map(subjects_of, operands))
            self.independent += [frozenset(map(self.key, pair)) for pair in pairs]
        if not signs:
            return
        if signs[-1] == "sim" and (len(signs) == 1 or is_name(first)):
            self._add_law(entry, first, operands[-1])
        if signs[0] in _EQUALS and not is_range(entry.statement):
            self._add_equation(entry, operands, signs)
        if entry.is_declaration:
            self._add_conditions(entry, operands, signs)

    def _add_law(self, entry: Entry, subject: Node, law: Node) -> None:
        """In "P: x ~ N(0, 1)" it is the law of P and its density p, and x has others too."""
        earlier = self._entries[entry.index - 1]
        title = earlier.statement.operands[0]
        if (
            not entry.statement.is_new_row
            and not earlier.statement.links
            and title.text in ("P", "Q")
        ):
            for name in (title, lowered(title)):
                self.laws.add(name, self._said(entry, name, law))
            return
        for name in subjects_of(subject):
            key = name if is_square(name) else self.key(name)
            self.laws.add(key, replace(self._said(entry, name, law), is_draw=True))

    def _add_conditions(self, entry: Entry, operands: Sequence[Node], signs: list[str]) -> None:
        for sign, (left, right) in zip(signs, pairwise(operands), strict=True):
            if is_range(entry.statement):
                sign, right = "in", made("bracket", "{}", right)
            if sign in ("sim", "perp") or (sign in _EQUALS and is_law(right)):
                continue
            lefts = [item for item in items_of(left) if item != DOTS]
            for one in lefts:
                for other in items_of(right) if sign in ORDERINGS else [right]:
                    self._add_condition(entry, made("relation", sign, one, other))

    def _add_condition(self, entry: Entry, condition: Node) -> None:
        one, other = condition.children
        if condition.text == "in":
            self.sets.append((one, other))
        spoken = one if condition.text == "in" else condition
        names = frozenset(map(self.key, names_in(spoken)))
        calls = frozenset(side.children[0] for side in (one, other) if side.kind == "call")
        for name in calls or names:
            self.about[name][calls or names] = None
            if calls and condition.text == ">" and other.text == "0":
                self.qualities[name].add("positive")
        self.conditions.add(calls or names, self._said(entry, one, condition))

    def _add_equation(self, entry: Entry, operands: Sequence[Node], signs: list[str]) -> None:
        count = next((n for n, sign in enumerate(signs) if sign not in _EQUALS), len(signs))
        subject, values = operands[0], operands[1 : count + 1]
        values = [v for v in values if not any(n.kind == "unread" for n in v.walk())]
        if is_name(subject) or is_square(subject):
            values = [value for value in values if not mentions(value, subject)]
            key = subject if is_square(subject) else self.key(subject)
            if values:
                timeline = self.laws if is_law(values[0]) else self.values
                timeline.add(key, self._said(entry, subject, values[0]))
            if (
                values[1:]
                and values[0].kind == "call"
                and stem(values[0].children[0]).text == "g"
                and _is_template(values[0])
            ):
                self._add_function(entry, values[0], values[1:])  # y = g(x) = …
        elif subject.kind == "call" and values and _is_template(subject):
            self._add_function(entry, subject, values)

    def _add_function(self, entry: Entry, call: Node, values: Sequence[Node]) -> None:
        head, key = call.children[0], function_key(call)
        if any(n.kind == "call" and n.children[0] == head for n in values[0].walk()):
            return
        is_drawn = [self.key(item) in self.laws for item in arguments_of(call.children[1])] == [
            True
        ]
        if is_drawn and stem(head).text in ("H", "h"):
            return
        if head.text in ("H", "I") and key == call and _is_in_standard_terms(values[0]):
            return
        usable = [value for value in values if not mentions(value, head) or is_law(value)]
        earlier = self.functions.latest(key, entry.index)
        if earlier is not None and self._restates(entry, earlier, values[0]):
            return
        said = self._said(entry, call, values[0])
        self.defined_heads.add(head)
        if call is self._trees[entry.index][0]:
            self.defining.add(entry.index)
        self.functions.add(key, replace(said, sentence=entry.index))
        if len(usable) > 1 and not is_law(values[0]):  # later lines go on from the last form
            self.functions.add(
                key, replace(said, since=entry.index + 1, sentence=-1, value=usable[-1])
            )

    def _restates(self, entry: Entry, earlier: Said, value: Node) -> bool:
        """Whether a second equation for a function is a step, rather than a new meaning."""
        if entry.statement.links[0].sign != "=" or _DEFINES.search(entry.before[-60:]):
            return False

        is_same_call = (
            self._entries[earlier.index].statement.operands[0] == entry.statement.operands[0]
        )
        return is_same_call and set(names_in(value)) == set(names_in(earlier.value))

    def are_independent(self, names: set[Node]) -> bool:
        return any(names <= group for group in self.independent)


def _is_template(call: Node) -> bool:
    """f(x, y), where f is not an operator such as E, and each argument is a different name."""
    head, arguments = call.children[0], arguments_of(call.children[1])
    if head.kind == "sup" and head.children[1].kind == "signed":
        head = head.children[0]  # an inverse is a function of its own
    if not is_name(head) or is_law(call) or is_statistic(head):
        return False
    if any(node.text == "prime" for node in head.walk()) or stem(head).text in ("Gamma", "erf"):
        return False
    is_plain = all(is_name(argument) or is_square(argument) for argument in arguments)
    return is_plain and 0 < len(arguments) == len(set(arguments))


def is_statistic(head: Node) -> bool:
    return stem(head).text in ("E", "Var", "var", "Cov", "cov", "KL", "Pr") or any(
        node.text in ("KL", "mathbb") or [n.text for n in node.children] == ["K", "L"]
        for node in head.walk()
    )


def _is_in_standard_terms(value: Node) -> bool:
    """Whether it speaks only of the density p, natural logarithms and entropies."""
    heads = [node.children[0] for node in value.walk() if node.kind in ("call", "apply")]
    return bool(heads) and all(head.text in ("p", "H", "I", "log", "ln") for head in heads)
