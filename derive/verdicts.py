"""Verdicts, and what comes with each. `derive.results` has the public records that hold them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from derive.evidence import Lemma, Proof
from derive.language.claims import Claim
from derive.language.terms import Term


class Verdict(StrEnum):
    """What derive concluded about a claim. The members run from strongest to weakest."""

    PROVED = "proved"
    CONDITIONAL = "conditional"
    TESTED = "tested"
    UNKNOWN = "unknown"
    REFUTED = "refuted"

    def __bool__(self) -> bool:
        """True only if proved, so that `assert result.verdict` cannot pass by accident."""
        return self is Verdict.PROVED


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """The weakest verdict; `unknown` if there is none, as nothing was shown."""
    return max(verdicts, key=list(Verdict).index, default=Verdict.UNKNOWN)


@dataclass(frozen=True)
class Witness:
    """A point that the context allows and at which the claim fails."""

    point: tuple[tuple[Term, Term], ...]  # (symbol or abstract function, its value)
    lhs: str  # the sides there: exact, or with enough digits to tell them apart
    rhs: str


@dataclass(frozen=True, repr=False)
class Decision:
    """What was found about one claim."""

    claim: Claim
    verdict: Verdict
    reason: str = ""  # plain text: why it is tested, unknown, or refuted without a witness
    conditions: tuple[Term, ...] = ()
    witness: Witness | None = None
    rules: tuple[str, ...] = ()
    lemmas: tuple[Lemma, ...] = ()
    proof: Proof | None = None

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        """The claim's assumptions, with those that its symbols were declared with."""
        return self.claim.facts
