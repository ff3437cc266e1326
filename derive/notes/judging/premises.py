"""The page's equations, as premises for its steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.language.terms import Term
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.roles import (
    conclusions,
    counts_data,
    is_reason_for,
    may_be_supposed,
    names_something,
    speaks_of_independence,
)
from derive.notes.meaning import Entry, Page
from derive.notes.reading import Reading
from derive.notes.syntax import Node

EQUALITIES = ("=", ":=", "=:", "equiv")
_REACH_AHEAD = 10  # statements after a step in which "where …" may still explain it


@dataclass(frozen=True, eq=False)
class Premise:
    lhs: Term
    rhs: Term
    entry: Entry
    links: range  # those of the statement that it spans
    reading: Reading
    is_definition: bool  # so taken as given; any other that is unproved is a condition
    text: str
    is_supposed: bool = False  # a solution, a case or an assumption


def source_of(entry: Entry, node: Node) -> str:
    return " ".join(entry.maths.text[node.start : node.end].split())


class Premises:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._conclusions = conclusions(page.entries)
        self._by_head: dict[object, list[Premise]] = {}
        self._by_name: dict[object, list[Premise]] = {}  # those whose left side is no name
        self._by_label: dict[str, list[Premise]] = {}
        self._defining: set[tuple[int, int]] = set()
        self.declared: set[object] = set()
        self.speaks_of_independence = any(map(speaks_of_independence, page.entries))
        self.counts = {entry.maths.text.strip() for entry in filter(counts_data, page.entries)}
        for entry in page.entries:
            if not entry.maths.is_skipped:
                self._add(entry)

    def defines(self, entry: Entry, link: int) -> bool:
        return (entry.index, link) in self._defining

    def _add(self, entry: Entry) -> None:
        signs = [link.sign for link in entry.statement.links]
        if entry.is_declaration:
            for reading in self._page.readings(entry)[:1]:
                subjects = reading.terms[:1] if "sim" in signs else reading.terms
                self.declared |= names_in(*(t for t in subjects if isinstance(t, Term))).keys()
        if not set(signs) & set(EQUALITIES) or self._page.function_defined_by(entry):
            return
        known = set(self._by_head)
        seen: set[tuple[Term, Term]] = set()
        for reading in self._page.readings(entry):
            for premise in self._equations(entry, reading, known):
                if (premise.lhs, premise.rhs) not in seen:
                    seen.add((premise.lhs, premise.rhs))
                    self._file(premise)

    def _equations(self, entry: Entry, reading: Reading, known: set[object]) -> Iterator[Premise]:
        links, operands = entry.statement.links, entry.statement.operands
        run = next((i for i, link in enumerate(links) if link.sign not in EQUALITIES), len(links))
        spans = [(0, run), (0, 1)] if run else []
        spans += [(i + 1, i) for i, link in enumerate(links) if link.sign in ("=", "=:")][-1:]
        for left, right in dict.fromkeys(spans):
            lhs, rhs = reading.terms[left], reading.terms[right]
            if not (isinstance(lhs, Term) and isinstance(rhs, Term)):
                continue
            spanned, head = range(min(left, right), max(left, right)), head_of(lhs)
            is_new = head is not None and head not in known and head not in names_in(rhs)
            if left > right and not (is_new and head_of(rhs) is None):
                continue
            sign = links[spanned[0]].sign
            is_definition = len(spanned) == 1 and (
                sign == (":=" if left < right else "=:")
                or (is_new and self._introduces(entry, lhs, rhs, reading, left > right))
            )
            if is_definition:
                self._defining.add((entry.index, spanned[0]))
            text = " = ".join(source_of(entry, operands[side]) for side in (left, right))
            is_supposed = not is_definition and may_be_supposed(self._page.entries, entry.index)
            yield Premise(lhs, rhs, entry, spanned, reading, is_definition, text, is_supposed)

    def _introduces(
        self, entry: Entry, name: Term, value: Term, reading: Reading, last: bool
    ) -> bool:
        """Whether a first equation for a name says what it means, rather than what it comes to."""
        entries, index = self._page.entries, entry.index
        if index in self._conclusions or (name.op == "apply" and name.data.density_on):
            return False
        if last:
            return False
        return names_something(entries, index) or bool(
            value.free and not may_be_supposed(entries, index)
        )

    def _file(self, premise: Premise) -> None:
        if premise.entry.index in self._conclusions:
            return
        for label in premise.entry.statement.labels:
            self._by_label.setdefault(label, []).append(premise)
        if (head := head_of(premise.lhs)) is not None:
            self._by_head.setdefault(head, []).append(premise)
        else:
            for name in names_in(premise.lhs):
                self._by_name.setdefault(name, []).append(premise)

    def _usable(self, premises: list[Premise], entry: Entry) -> list[Premise]:
        """The nearest first: what the statement's own "where" says, then what came before."""
        ahead = [
            premise
            for premise in premises
            if 0 < premise.entry.index - entry.index <= _REACH_AHEAD
            if names_something(self._page.entries, premise.entry.index)
            or is_reason_for(self._page.entries, premise.entry.index, entry)
        ]
        behind = [premise for premise in premises if premise.entry.index < entry.index]
        return sorted(behind, key=lambda premise: -premise.entry.index) + ahead

    def about(self, name: object, entry: Entry) -> list[Premise]:
        """The equations that give a name's value, as seen from a statement."""
        return self._usable(self._by_head.get(name, []), entry)

    def definitions(self, name: object, entry: Entry) -> list[Premise]:
        return [premise for premise in self.about(name, entry) if premise.is_definition]

    def reparametrisations(self, entry: Entry) -> list[set[object]]:
        """The pairs of symbols of which each fixes the other, as in τ = 1/σ²."""
        filed = (
            p for index in (self._by_head, self._by_name) for own in index.values() for p in own
        )
        return [
            set(names_in(premise.lhs, premise.rhs))
            for premise in self._usable(list(filed), entry)
            if len(names_in(premise.lhs)) == len(names_in(premise.rhs)) == 1
            if not premise.is_supposed and (premise.lhs.op, premise.rhs.op) != ("symbol", "symbol")
        ]

    def recurrences(self, name: object, entry: Entry) -> list[Premise]:
        """Such as x_t = a x_{t-1} + e_t, which may open the very chain that unrolls it."""
        own = [p for p in self._by_head.get(name, []) if p.entry is entry and len(p.links) == 1]
        return [
            premise
            for premise in (*own, *self.about(name, entry))
            if premise.lhs.op == "index" and premise.lhs.args[1].free
            if name in names_in(premise.rhs)
        ]

    def is_reused(self, name: object) -> bool:
        """Whether the page gives the name different values in different places."""
        firsts: dict[int, Term] = {}
        for premise in self._by_head.get(name, []):
            firsts.setdefault(premise.entry.index, premise.rhs)
        return len(set(firsts.values())) > 1

    def mentioned(self, name: object, entry: Entry) -> bool:
        """Whether any other statement, even a later one, gives the name a value."""
        return any(premise.entry is not entry for premise in self._by_head.get(name, []))

    def is_constrained(self, name: object) -> bool:
        """Whether any statement sets an expression in this name to a number."""
        return any(not premise.rhs.free for premise in self._by_name.get(name, []))

    def among(self, names: dict[object, Term], entry: Entry) -> list[Premise]:
        """The other equations whose left side has only these names."""
        found = dict.fromkeys(premise for name in names for premise in self._by_name.get(name, []))
        close = [premise for premise in found if names_in(premise.lhs).keys() <= names.keys()]
        return self._usable(close, entry)

    def cited(self, labels: tuple[str, ...], entry: Entry) -> list[Premise]:
        found = (premise for label in labels for premise in self._by_label.get(label, []))
        return [premise for premise in found if premise.entry is not entry]
