"""What the page says of each name, and where that holds."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from derive.documents.outline import Entry
from derive.documents.prose import Reach
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import names_in, nodes_in

Role = Literal["definition", "assumption", "claim", "solution"]
_LONGEST_MEMORY = 40  # of things said of one kind about one name
_VAGUE = {"pattern", "let", "new", "described", "linked", "denied", "variant"}
_VAGUE |= {"changing", "unfamiliar"}


@dataclass(frozen=True, eq=False)
class Said:
    """One thing that the page says. Its kind is one of these, or a quality or topic of the prose.

    condition    a comparison or a membership, as `value`
    draw, law    x ~ N(0, 1), or q = N(0, 1)
    value        an equation whose `subject` is a name
    function     one whose `subject` is a name applied to variables
    equation     any other, or an inequality
    pattern      an equation for a call, filed under its head too
    """

    kind: str
    entry: Entry
    reach: Reach
    subject: Node = EMPTY
    value: Node = EMPTY
    role: Role = "assumption"
    ends: tuple[int, int] = (0, 0)  # the operands that an equation joins
    relation: str = "="

    @property
    def links(self) -> range:
        return range(min(self.ends), max(self.ends))

    @cached_property
    def words(self) -> str:
        if self.kind in ("condition", "independent"):
            return spelled(self.value) + " are independent" * (self.kind == "independent")
        if self.kind in ("mean", "variance"):
            return f"{spelled(self.subject)} has the {self.kind} {spelled(self.value)}"
        if self.value == EMPTY:
            return f"{spelled(self.subject)} is {self.kind.replace('_', ' ')}"
        sign = "sim" if self.kind == "draw" else self.relation
        return spelled(Node("relation", sign, (self.subject, self.value)))

    @property
    def line(self) -> int:
        return self.entry.place(self.entry.statement.operands[self.ends[1]].start).line

    def is_sure(self, at: int) -> bool:
        return at < self.reach.sure and self.role in ("definition", "assumption")


def sources_of(said: Said, trees: Sequence[Node]) -> set[Node]:
    """The names that move with the one it defines: Σ after Λ = Σ⁻¹, and w after θ = (w, b)."""
    names, value = set(names_in(said.value)), said.value.unscripted
    is_tuple = value.kind == "bracket" and bool(value.children[0].items()[1:])
    return names if len(names) == 1 or is_tuple or said.value in nodes_in(trees) else set()


class Context:
    def __init__(self) -> None:
        self._said: dict[tuple[str, Node], list[Said]] = defaultdict(list)
        self.kinds: dict[Node, set[str]] = defaultdict(set)  # of all that is ever said of a name
        self._known = cache(self._in_force)

    def add(self, key: Node, said: Said) -> None:
        insort(self._said[said.kind, key], said, key=lambda one: one.reach.since)
        self.kinds[key].add(said.kind)
        self._known.cache_clear()

    def at(self, kind: str, key: Node, at: int) -> list[Said]:
        """What is in force at an entry, the nearest first. A new meaning drops the old one's."""
        return list(self._known(kind, key, at)) if kind in self.kinds.get(key, ()) else []

    def _in_force(self, kind: str, key: Node, at: int) -> list[Said]:
        found = list(self._reaching(kind, key, at))
        if kind == "value" and (change := next(self._reaching("changed", key, at), None)):
            found = [said for said in found if said.entry.index >= change.entry.index]
        if found and (new := self.introduction(key, at)):
            start = new.entry.sentence.start
            return [s for s in found if s.entry.index >= start or s.entry.maths.is_declaration]
        return found

    def latest(self, kind: str, key: Node, at: int) -> Said | None:
        return next(iter(self.at(kind, key, at)), None)

    def introduction(self, key: Node, at: int) -> Said | None:
        starts = [next(self._reaching(kind, key, at), None) for kind in ("new", "let")]
        return max(filter(None, starts), key=lambda said: said.entry.index, default=None)

    def has_dropped(self, key: Node, at: int) -> bool:
        """Whether a plain "let" put an end to something that its author may still mean."""
        start = self.introduction(key, at)
        if not start or start.kind != "let":
            return False
        return any(
            said not in self.at(kind, key, at)
            for kind in self.kinds[key] - _VAGUE
            for said in self._reaching(kind, key, at)
            # The topic of a sentence in another section says nothing of the name.
            if said.entry.section == start.entry.section or not kind.startswith("topic")
        )

    def every(self, kind: str, key: Node) -> list[Said]:
        return self._said.get((kind, key), [])

    def __iter__(self) -> Iterator[tuple[Node, Said]]:
        return ((key, said) for (_, key), sayings in self._said.items() for said in sayings)

    def _reaching(self, kind: str, key: Node, at: int) -> Iterator[Said]:
        sayings = self.every(kind, key)
        end = bisect_right(sayings, at, key=lambda said: said.reach.since)
        recent = reversed(sayings[max(0, end - _LONGEST_MEMORY) : end])
        return (said for said in recent if at < said.reach.until)
