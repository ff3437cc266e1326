"""What the search hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from derive.language.terms import Term

PROMISED_ULPS = 16  # times the condition number, where that exceeds 1
DTYPES = ("float32", "float64")
LENGTHS = (2, 2048)  # of the axis of a sum or a product, when it is measured
_WHOLE_VALUE = {"float32": 2.0**22, "float64": 2.0**51}  # an error of this many ulps is as large

# From a formula, a form of it and the arguments, to the NumPy function that computes that form.
Compiler: TypeAlias = Callable[[Term, Term, tuple[Term, ...]], Callable[..., Any]]


def loses_all(ulps: float, dtype: str) -> bool:
    return ulps >= _WHOLE_VALUE[dtype]


@dataclass(frozen=True)
class Shortfall:
    """Where the best form that was found is still less accurate than promised."""

    dtype: str
    region: str  # what the sampled points that fail have in common
    point: str  # the worst of them
    ulps: float  # the error there, over the condition number where that exceeds 1
    share: float  # of the sampled points, how many fail
    part: str = ""  # the part of the formula that this is about, unless it is the whole
    length: int = 0  # of the axis, along which the point's two entries take turns; 0 for no axis

    def __str__(self) -> str:
        error = "no digit right" if loses_all(self.ulps, self.dtype) else f"{self.ulps:.3g} ulp"
        subject = f"{self.part} in {self.dtype}" if self.part else self.dtype
        subject += f", with {self.length} terms" * bool(self.length)
        where = f" ({self.region})" if self.region else ""
        return (
            f"{subject}: {100 * self.share:.3g}% of the sampled points fail{where}. "
            f"The worst is {self.point}, with {error}."
        )


@dataclass(frozen=True)
class Improved:
    term: Term
    shortfalls: tuple[Shortfall, ...] = ()
