"""How the kernel refuses a proof, and how it is told which way to go.

A proof is a tree of rules, with hints. Wherever a question can be settled in several ways, such as
the sign of a term or the value of an integral, the kernel asks a guide and checks what it suggests.
A wrong or missing hint leaves the question open. It can never make a false claim pass.
"""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from derive.evidence import Hint, Hints, Proof, Question

__all__ = ["Guide", "Hint", "Proof", "Question", "RejectedError", "Work", "require"]

Errors: TypeAlias = tuple[type[Exception], ...]
Work: TypeAlias = Literal["word", "monomial", "normal form", "sign", "fact", "solver"]


class RejectedError(Exception):
    """The kernel does not accept a step: a message, and the terms for each `{}` in it."""

    def __str__(self) -> str:
        """Printing a term is slow, and a search reads few of the messages."""
        message, *terms = self.args
        return str(message.format(*terms) if terms else message)


def require(condition: object, message: str, *terms: object) -> None:
    if not condition:
        raise RejectedError(message, *terms)


class Guide:
    """Suggests the hints of a finished proof. The prover's subclass searches for new ones."""

    solver_milliseconds = 0  # after which z3 gives up; 0 leaves that to z3's count of its work
    # What Python raises for arguments of the wrong number or kind. A stored proof may hold any.
    malformed: Errors = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)

    def __init__(self, hints: Hints) -> None:
        self.hints = hints

    def suggest(self, question: Question, context: Any) -> Iterable[Hint]:
        """`context` is the scope, or the piece of an integral, in which the question arises."""
        return self.hints.get(question, ())

    def keep(self, question: Question, hint: Hint) -> None:
        """The kernel says that a hint was of use."""

    def spend(self, work: Work, amount: int = 1) -> None:
        """The kernel says what it is about to do, so that a search can keep to its budget."""
