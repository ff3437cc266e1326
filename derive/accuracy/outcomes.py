"""What the search hands back."""

from dataclasses import dataclass

from derive.language.terms import Term

PROMISED_ULPS = 16  # times the condition number, where that exceeds 1


@dataclass(frozen=True)
class Shortfall:
    """Where the best form that was found is still less accurate than promised."""

    dtype: str
    region: str  # a box round the sampled points that fail
    point: str  # the worst of them
    ulps: float  # the error there, over the condition number where that exceeds 1
    share: float  # of the sampled points, how many fail
    part: str = ""  # the part of the formula that this is about, unless it is the whole

    def __str__(self) -> str:
        error = f"{self.ulps:.2g} ulp" if self.ulps < 2**20 else "most or all digits"
        subject = f"{self.part} in {self.dtype}" if self.part else self.dtype
        return (
            f"{subject}: off by {error} at {self.point}; "
            f"{100 * self.share:.2g}% of the sampled points fail, within {self.region}"
        )


@dataclass(frozen=True)
class Improved:
    term: Term
    shortfalls: tuple[Shortfall, ...] = ()
