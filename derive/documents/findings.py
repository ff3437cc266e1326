"""What is asked about one step of a document, and what became of it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from derive.documents.document import Position
from derive.documents.syntax.nodes import Node
from derive.language.claims import Claim
from derive.results import Result, Verdict

# Each kind of message has one. They are stable, and `derive: ignore CODE` silences them.
Code = Literal[
    "",
    "false-step",  # refuted
    "guess",  # it holds under something that the page does not say
    "restriction",  # it holds only in a special case
    "condition",  # it holds where it is defined, or given an earlier claim
    "undeclared",  # a declaration or a definition would decide it
    "equation",  # it may be an equation to solve
    "consequence",
    "optimum",
    "approximation",
    "premise",  # what it rests on is false, or is the step over again
    "undecided",  # neither a proof nor a counterexample was found
    "notation",  # unread
    "shapes",  # unread: the declared shapes do not fit
    "internal",
]
ACCEPTED = (Verdict.PROVED, Verdict.CONDITIONAL)
_STRONGEST_FIRST = ("proved", "conditional", "tested", "unknown", "unread", "refuted")


class Question(NamedTuple):
    claim: Claim
    is_close: bool = False  # a refutation may hang on it; otherwise a glance will do


@dataclass(frozen=True)
class Change:
    """A suggestion as trees. A relation sign is a node of the kind "sign"."""

    old: Node
    new: Node
    sides: tuple[Node, ...] = ()  # of the step, from which `new` takes most of its parts


@dataclass(frozen=True)
class Finding:
    position: Position  # of the relation sign; of the formula, if it could not be split at all
    verdict: Verdict | Literal["definition", "assumption", "unread"]
    chain: int  # steps of one statement share this number
    lhs: str = ""  # the two sides, in the author's TeX
    relation: str = ""
    rhs: str = ""
    code: Code = ""
    result: Result | None = None  # for the reading that the verdict rests on
    reason: str = ""  # why it is unknown or unread, and what would help
    conditions: tuple[str, ...] = ()  # in words: guesses, unproved premises, and the result's
    conventions: tuple[str, ...] = ()  # how it was read, and each premise with its line
    fault: Position | None = None  # where reading stopped, for `unread`
    suspect: Position | None = None  # the row to blame, for `refuted`
    suggestion: str = ""  # a small change to that row, with which the kernel proves the step
    is_silenced: bool = False
    change: Change | None = None  # the suggestion, if it replaces one part of the formula

    def reworded(self, change: Callable[[str], str]) -> "Finding":
        """With the change made to its reason, its conditions and its conventions."""
        conditions = tuple(dict.fromkeys(map(change, self.conditions)))
        changed = replace(self, reason=change(self.reason), conditions=conditions)
        return replace(changed, conventions=tuple(map(change, self.conventions)))


def weakest(steps: Iterable[Finding]) -> Finding | None:
    """The first with the weakest verdict, of those that claim something."""
    return max(claiming(steps), key=lambda one: _STRONGEST_FIRST.index(one.verdict), default=None)


def claiming(steps: Iterable[Finding]) -> list[Finding]:
    """Without the definitions and assumptions."""
    return [step for step in steps if step.verdict in _STRONGEST_FIRST]
