"""The results of checking a claim, a chain and a derivation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from derive.display.theorems import ResultView, claim_view, derivation_view, theorem_view
from derive.language.chains import Chain
from derive.language.derivations import Derivation
from derive.verdicts import Decision, Verdict, Witness, weakest

__all__ = ["ChainResult", "DerivationResult", "Result", "Verdict", "Witness", "weakest"]


class _Judged:
    """Reads well in a terminal and typesets in Jupyter."""

    def view(self) -> ResultView:
        """What every format shows of it."""
        raise NotImplementedError

    def __bool__(self: Any) -> bool:
        """True only if proved, so that `assert prove(...)` cannot pass by accident."""
        return self.verdict is Verdict.PROVED

    def __repr__(self) -> str:
        from derive.display.text import describe  # Rich is slow to load

        return describe(self.view())

    def _repr_html_(self) -> str:
        from derive.display.html import fragment  # and so is Jinja

        return fragment(self.view())


@dataclass(frozen=True, repr=False)
class Result(_Judged, Decision):
    """The verdict on one claim."""

    def view(self) -> ResultView:
        """What every format shows of it."""
        return claim_view(self)


@dataclass(frozen=True, repr=False)
class ChainResult(_Judged):
    """The result of each step of a chain."""

    chain: Chain
    steps: tuple[Result, ...]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the weakest step."""
        return weakest(step.verdict for step in self.steps)

    def view(self) -> ResultView:
        """What every format shows of it."""
        return ResultView((theorem_view(self.chain, self.steps),))


@dataclass(frozen=True, repr=False)
class DerivationResult(_Judged):
    """The result of each chain of a derivation."""

    derivation: Derivation
    chains: tuple[ChainResult, ...]

    @property
    def verdict(self) -> Verdict:
        """The verdict of the weakest chain."""
        return weakest(chain.verdict for chain in self.chains)

    def view(self, prefix: str = "", elsewhere: Mapping[Chain, str] | None = None) -> ResultView:
        """Its numbers start with `prefix`. `elsewhere` numbers other chains that it may cite."""
        checked = [(one.chain, one.steps) for one in self.chains]
        return derivation_view(self.derivation, checked, prefix, elsewhere or {})
