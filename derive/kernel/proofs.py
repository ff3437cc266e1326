"""A proof is data: a tree of rule names and their arguments, which the kernel replays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Proof:
    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()  # one for each subgoal that the rule leaves


class RejectedError(Exception):
    """The kernel does not accept a step. The message says what was missing."""
