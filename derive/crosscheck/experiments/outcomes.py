"""What an experiment gave, as plain data."""

from dataclasses import dataclass, field
from typing import TypeAlias

Numbers: TypeAlias = "float | list[Numbers]"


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
    quantities: tuple[Measured, ...] = ()
    picture: Picture | None = None
    caption: str = ""
    failure: str = ""  # why it gave nothing, in plain text
