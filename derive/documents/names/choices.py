"""The points at which notation can be read in more than one way, and the guesses of a reading."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# The second way at these points says no more than the first, so a proof of it needs no condition.
WEAKENINGS = ("laws", "events", "joints", "sizes", "formulas")
LAWS, EVENTS, JOINTS, SIZES, FORMULAS = WEAKENINGS


@dataclass
class Choices:
    """Each point is decided once for a whole step: the usual way, unless it is in `taken`."""

    taken: Mapping[str, int] = field(default_factory=dict)
    denied: frozenset[str] = frozenset()  # the guesses to do without
    met: dict[str, int] = field(default_factory=dict)  # how many ways each point offered
    unfair: set[str] = field(default_factory=set)  # their other ways excuse a step, but prove none
    conventions: dict[str, None] = field(default_factory=dict)
    departures: dict[str, None] = field(default_factory=dict)  # the unusual ways taken
    guesses: dict[str, Any] = field(default_factory=dict)  # each with its source, if it has one
    meanings: set[str] = field(default_factory=set)  # the guesses at what a name stands for

    def choose(self, point: str, *ways: str, is_fair: bool = True) -> int:
        """`ways` has the words for each way, the likeliest first."""
        self.met[point] = max(len(ways), self.met.get(point, 0))
        self.unfair |= set() if is_fair else {point}
        way = min(self.taken.get(point, 0), len(ways) - 1)
        if way and ways[way] and point not in WEAKENINGS:
            self.departures[ways[way]] = None
        self.note(ways[way])
        return way

    def prefers(
        self, point: str, yes: str, no: str, *, usually: bool = True, is_fair: bool = True
    ) -> bool:
        ways = (yes, no) if usually else (no, yes)
        return self.choose(point, *ways, is_fair=is_fair) == (0 if usually else 1)

    def guess(self, words: str, source: object = None) -> bool:
        """Whether to make it. A proof that needs it is conditional on it."""
        if words not in self.denied:
            self.guesses[words] = source
        return words not in self.denied

    def guess_meaning(self, words: str) -> bool:
        self.meanings.add(words)
        return self.guess(words)

    def note(self, convention: str) -> None:
        if convention:
            self.conventions[convention] = None


class ReconsiderError(Exception):
    """The step must be read again, with this point decided the second way."""

    def __init__(self, point: str) -> None:
        super().__init__(point)
        self.point = point
