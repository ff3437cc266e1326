"""What an accepted claim comes with. It is plain data, so reading it needs no kernel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Question: TypeAlias = tuple[Any, ...]  # a topic, and what is asked about
Hint: TypeAlias = tuple[Any, ...]  # the name of a way to answer, and its arguments
Hints: TypeAlias = Mapping[Question, Sequence[Hint]]


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str  # LaTeX, for maths mode
    hypotheses: str = ""  # plain text


@dataclass(frozen=True)
class Proof:
    """A tree of rules. With the hints at its root, it is a certificate."""

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()  # one for each subgoal that the rule leaves
    hints: Hints = field(default_factory=dict, compare=False, repr=False)
