"""What is asked about one step of a document, and what became of it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from derive.language.claims import Claim
from derive.notes.document import Position
from derive.results import Result, Verdict


class Question(NamedTuple):
    claim: Claim
    is_close: bool = False  # a refutation may hang on it; otherwise a glance will do


@dataclass(frozen=True)
class Finding:
    position: Position  # of the relation sign; of the formula, if it could not be split at all
    verdict: Verdict | Literal["definition", "unread"]
    chain: int  # steps of one statement share this number
    lhs: str  # the two sides, in the author's TeX
    relation: str
    rhs: str
    result: Result | None = None  # for the reading that the verdict rests on
    reason: str = ""  # why it is unknown or unread, and what would help
    conditions: tuple[str, ...] = ()  # in words: the result's, and unproved premises
    conventions: tuple[str, ...] = ()  # what the reading assumed
    fault: Position | None = None  # where reading stopped, for `unread`
    suspect: Position | None = None  # the row to blame, for `refuted`
    suggestion: str = ""  # a small change to that row, with which the kernel proves the step
