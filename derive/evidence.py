"""What an accepted claim comes with. It is plain data, so reading it needs no kernel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str  # LaTeX, for maths mode
    hypotheses: str = ""  # plain text


@dataclass(frozen=True)
class Proof:
    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()  # one for each subgoal that the rule leaves
