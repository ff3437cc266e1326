"""A document as the later passes see it: prose and formulas, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Position:
    path: Path
    line: int  # from 1
    column: int  # from 1, in characters


@dataclass(frozen=True)
class Prose:
    text: str  # without markup, but with \eqref{..} and \ref{..}; a blank line ends a paragraph
    is_heading: bool = False
    level: int = 0  # of a heading: larger for a subsection than for its section
    # The kind of a part that starts or ends here: "theorem", "proof", "definition", "assumption",
    # "example" or "remark". Such a block has no text.
    opens: str = ""
    closes: str = ""


@dataclass(frozen=True)
class Maths:
    """One formula: without delimiters or comments, macros expanded, environments kept."""

    text: str
    places: Sequence[Position]  # of each character, and one more for the end
    is_display: bool = False
    is_declaration: bool = False  # from a `derive:` comment or from --given
    is_skipped: bool = False  # marked as wrong on purpose
    fault: str = ""  # why its text could not be made, if so
    boxes: tuple[int, ...] = ()  # a number for each quotation, note or the like that holds it


Block = Prose | Maths
