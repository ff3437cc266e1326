"""Questions that are being answered, so that one which leads back to itself can stay open."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from derive.language.binding import subterms
from derive.language.terms import Term

Answer = TypeVar("Answer")


class Underway:
    """The terms that one kind of question is being asked of, in this thread."""

    def __init__(self) -> None:
        self._terms: ContextVar[tuple[Term, ...]] = ContextVar("underway", default=())

    def __bool__(self) -> bool:
        return bool(self._terms.get())

    def __contains__(self, term: Term) -> bool:
        return term in self._terms.get()

    def is_beside(self, binder: Term) -> bool:
        """Whether another binder is being asked about, and this one is no part of its body."""
        return bool(self) and binder not in subterms(self._terms.get()[-1].args[0])

    def asking(self, term: Term, answer: Callable[..., Answer], *arguments: object) -> Answer:
        token = self._terms.set((*self._terms.get(), term))
        try:
            return answer(*arguments)
        finally:
            self._terms.reset(token)
