"""A derivation: theorems to prove, and formulas to emit from them and cross-check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from derive.errors import InputError
from derive.language.chains import Chain
from derive.language.experiments import Experiment
from derive.language.recording import announce
from derive.language.terms import Operand, Term

# A value for each argument of a formula, in order. An indexed argument takes a sequence.
Point: TypeAlias = Sequence[Operand]


@dataclass(frozen=True)
class Maximum:
    """The value of `observed` where `objective` is greatest, or else that greatest value.

    `over` gives each variable a range to draw starting points from. The search may leave it.
    """

    objective: Term
    over: Mapping[Term, tuple[float, float]]
    observed: Term | None = None


@dataclass(frozen=True)
class Formula:
    """A function to emit: the last line of a proved chain of equalities.

    It is cross-checked at `points` against the chain's first line, and against `maximum` if given.
    """

    name: str
    arguments: Sequence[Term]
    chain: Chain
    summary: str = ""
    points: Sequence[Point] = ()
    maximum: Maximum | None = None


@dataclass(frozen=True)
class Derivation:
    """Chains that belong together. All prose is plain text."""

    name: str
    title: str
    chains: Sequence[Chain]
    formulas: Sequence[Formula] = ()
    motivation: str = ""
    headline: Chain | None = None  # the one whose statement a summary shows; else the first
    references: Sequence[str] = ()
    remarks: Sequence[str] = ()  # prose that carries no verdict
    experiments: Sequence[Experiment] = ()

    def __post_init__(self) -> None:
        announce(self)

    def __bool__(self) -> bool:
        raise InputError(
            "a derivation is neither true nor false until it is checked; "
            "write `assert check_derivation(derivation)` or `assert_proved(derivation)`"
        )
