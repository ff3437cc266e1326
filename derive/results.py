"""Verdicts, and what comes with each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from derive.evidence import Lemma, Proof
from derive.language.chains import Chain
from derive.language.claims import Claim
from derive.language.derivations import Derivation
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


class _Judged:
    """Reads well in a terminal and typesets in Jupyter. The reports load only when needed."""

    def __bool__(self: Any) -> bool:
        """True only if proved, so that `assert prove(...)` cannot pass by accident."""
        return self.verdict is Verdict.PROVED

    def __repr__(self: Any) -> str:
        from derive.report.terminal import describe

        return describe(self)

    def _repr_html_(self: Any) -> str:
        from derive.report.html import fragment

        return fragment(self)


@dataclass(frozen=True, repr=False)
class Result(_Judged):
    """The verdict on one claim."""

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


@dataclass(frozen=True, repr=False)
class ChainResult(_Judged):
    """The result of each step of a chain."""

    chain: Chain
    steps: tuple[Result, ...]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the weakest step."""
        return weakest(step.verdict for step in self.steps)


@dataclass(frozen=True, repr=False)
class DerivationResult(_Judged):
    """The result of each chain of a derivation."""

    derivation: Derivation
    chains: tuple[ChainResult, ...]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the weakest chain."""
        return weakest(chain.verdict for chain in self.chains)
