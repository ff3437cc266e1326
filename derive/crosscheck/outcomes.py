"""What a cross-check or an experiment found, as plain data."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from derive.codegen.accuracy import Shortfall
from derive.language.chains import Chain
from derive.language.terms import Term

# An equation that SymPy found, and then those of the stationary point at which it holds, if any.
Line: TypeAlias = tuple[Term, ...]
Numbers: TypeAlias = "float | list[Numbers]"


@dataclass(frozen=True)
class Check:
    """One emitted function, at one point, against one independent route.

    One by SymPy is of a whole theorem or maximum: it has no point, and its values are expressions.
    """

    formula: str  # the emitted function's name
    point: tuple[str, ...]  # its arguments, as short text, in the formula's order
    method: Literal["monte-carlo", "mpmath", "sympy"]
    route: str  # how the referee got its value: "sampling", "quadrature", "search"
    passed: bool
    symbolic: str  # the emitted function's value, in decimal
    measured: str  # the referee's value, in decimal; empty if it failed
    detectable: float  # the smallest error in the formula that would have failed the check
    stderr: float | None = None  # monte-carlo
    samples: int | None = None  # monte-carlo
    digits: int | None = None  # mpmath: the digits that agree
    failure: str = ""  # why it failed, in plain text
    # Of a vector or matrix, every entry is checked. The values above are those of one entry: the
    # first that failed, or else the largest. `digits` and `detectable` hold for all.
    entries: int | None = None
    entry: tuple[int, ...] | None = None  # from 1
    scrambles: int | None = None  # monte-carlo: of Sobol points, where an expectation used them
    warning: str | None = None  # monte-carlo: why `stderr` and `detectable` are unreliable
    theorem: str | None = None  # sympy: its number


@dataclass(frozen=True)
class Rederivation:
    """What SymPy made of a chain, or of a formula's `Maximum`."""

    outcome: Literal["derived", "failed", "could not"]
    working: tuple[Line, ...] = ()
    operations: tuple[str, ...] = ()  # SymPy's functions that did the work
    claimed: str = ""  # the last line
    found: str = ""  # what SymPy made of the first
    reason: str = ""  # why it failed or could not, in plain text
    chain: Chain | None = None
    formula: str = ""  # the name of the one whose maximum it is


@dataclass(frozen=True)
class Worst:
    ulps: float  # over the condition number, where that exceeds 1
    point: str
    share: float  # of the points, how many miss the promise


@dataclass(frozen=True)
class Rounding:
    """The worst error in one dtype, where the value is a normal number."""

    dtype: str
    points: int
    emitted: Worst
    lambdify: Worst


@dataclass(frozen=True)
class Accuracy:
    """How many digits one emitted function keeps."""

    formula: str
    roundings: tuple[Rounding, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
    failure: str = ""  # why nothing was measured, in plain text


@dataclass(frozen=True)
class Measured:
    """A `Quantity` in Python's floats. The values that it has are of one shape."""

    name: str
    label: str
    exact: "Numbers | None"
    sampled: "Numbers | None"
    stderr: "Numbers | None"


@dataclass(frozen=True)
class Picture:
    pdf: bytes = field(repr=False)
    svg: bytes = field(repr=False)


@dataclass(frozen=True)
class Outcome:
    """What an experiment gave."""

    failure: str = ""  # why it gave nothing, in plain text
    quantities: tuple[Measured, ...] = ()
    picture: Picture | None = None
    caption: str = ""
