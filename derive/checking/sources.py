"""What a reader makes of a file, whatever its format."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from derive.documents.document import Position
from derive.documents.formats import Document
from derive.language.chains import Chain
from derive.language.derivations import Derivation


class Place(NamedTuple):
    """Both count from 1, and columns count characters."""

    line: int
    column: int = 1


class Problem(NamedTuple):
    """Why a file, or a part of it, could not be checked."""

    message: str
    place: Place | None = None
    path: Path | None = None  # if it is in an included file

    @staticmethod
    def at(position: Position, message: str) -> "Problem":
        return Problem(message, Place(position.line, position.column), position.path)


@dataclass(frozen=True)
class LocatedChain:
    chain: Chain
    places: tuple[Place, ...]  # where each step's relation stands
    name: str = ""  # what the file calls it


@dataclass(frozen=True)
class Note:
    """A document."""

    path: Path
    document: Document
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Source:
    """A Python file."""

    path: Path
    chains: tuple[LocatedChain, ...] = ()  # every chain, those of the derivations included
    derivations: tuple[Derivation, ...] = ()
    problems: tuple[Problem, ...] = ()
    early_exit: Problem | None = None  # with status 0
