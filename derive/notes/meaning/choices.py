"""The points at which notation can be read in more than one way."""

from collections.abc import Mapping
from dataclasses import dataclass, field

# The second way at these points forgets what the first knows, to make a proof easier to find.
LAWS, EVENTS = WEAKENINGS = ("laws", "events")


SIZES = "sizes"  # from the whole page, or from one statement


@dataclass
class Choices:
    """Each point is decided once for a whole statement: the usual way, unless it is in `taken`."""

    taken: Mapping[str, int] = field(default_factory=dict)
    met: dict[str, int] = field(default_factory=dict)  # how many ways each point offered
    conventions: dict[str, None] = field(default_factory=dict)
    provisos: dict[str, None] = field(default_factory=dict)

    def choose(self, point: str, *ways: str) -> int:
        """`ways` has the words for each way, the likeliest first."""
        self.met[point] = max(len(ways), self.met.get(point, 0))
        way = min(self.taken.get(point, 0), len(ways) - 1)
        self.note(ways[way])
        return way

    def prefers(self, point: str, yes: str, no: str, *, usually: bool = True) -> bool:
        return self.choose(point, *((yes, no) if usually else (no, yes))) == (0 if usually else 1)

    def note(self, convention: str) -> None:
        if convention:
            self.conventions[convention] = None


class ReconsiderError(Exception):
    """The statement must be read again, with this point decided the second way."""

    def __init__(self, point: str) -> None:
        super().__init__(point)
        self.point = point
