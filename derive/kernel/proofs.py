"""A proof is data: a tree of rule names and their arguments, which the kernel replays."""

from derive.evidence import Proof

__all__ = ["Proof", "RejectedError"]


class RejectedError(Exception):
    """The kernel does not accept a step. The message says what was missing."""
