"""A chain of steps, read as the page reads: one line per step, its reason beside it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from derive.errors import InputError
from derive.language.claims import Claim, as_assumptions, as_value, facts_about
from derive.language.random_variables import require_chance
from derive.language.recording import announce
from derive.language.terms import Operand, Term

Cited: TypeAlias = "Chain | list[Chain] | tuple[Chain, ...]"


@dataclass(frozen=True)
class Step:
    relation: str
    rhs: Term
    reason: str  # for the reader; it has no authority
    using: tuple[Chain, ...] = field(default=(), repr=False)  # a report links to these


@dataclass(frozen=True, init=False)
class Chain:
    """A calculation, such as `Chain(a, given=[x > 0]).eq(b, "why").le(c, "why")`.

    Each step returns a new chain. Titles, notes and reasons are plain text.
    """

    start: Term
    given: tuple[Term, ...]
    title: str
    note: str
    steps: tuple[Step, ...]

    def __init__(
        self,
        start: Operand,
        given: Iterable[Operand] = (),
        title: str = "",
        note: str = "",
        steps: tuple[Step, ...] = (),
    ) -> None:
        # The class is frozen, and its fields are converted on the way in.
        self.__dict__.update(
            start=as_value(start), given=as_assumptions(given), title=title, note=note, steps=steps
        )
        announce(self)

    def __bool__(self) -> bool:
        raise InputError(
            "a chain is neither true nor false until it is checked; "
            "write `assert check_chain(chain)` or `assert_proved(chain)`"
        )

    def eq(self, rhs: Operand, reason: str = "", *, using: Cited = ()) -> Chain:
        """Add the step that the last line equals `rhs`."""
        return self._then("=", rhs, reason, using)

    def le(self, rhs: Operand, reason: str = "", *, using: Cited = ()) -> Chain:
        """Add the step that the last line is at most `rhs`."""
        return self._then("<=", rhs, reason, using)

    def lt(self, rhs: Operand, reason: str = "", *, using: Cited = ()) -> Chain:
        """Add the step that the last line is less than `rhs`."""
        return self._then("<", rhs, reason, using)

    def ge(self, rhs: Operand, reason: str = "", *, using: Cited = ()) -> Chain:
        """Add the step that the last line is at least `rhs`."""
        return self._then(">=", rhs, reason, using)

    def gt(self, rhs: Operand, reason: str = "", *, using: Cited = ()) -> Chain:
        """Add the step that the last line is greater than `rhs`."""
        return self._then(">", rhs, reason, using)

    def _then(self, relation: str, rhs: Operand, reason: str, using: Cited) -> Chain:
        if {"<", ">"} <= {relation[0], self.relation[0]}:
            raise InputError("a chain that goes both up and down concludes nothing; split it")
        cited = tuple(using) if isinstance(using, list | tuple) else (using,)
        if not all(isinstance(chain, Chain) for chain in cited):
            raise InputError("`using` takes a chain, or a list of chains")
        return replace(self, steps=(*self.steps, Step(relation, as_value(rhs), reason, cited)))

    @property
    def lines(self) -> tuple[Term, ...]:
        """The first expression, and then the right side of each step."""
        return (self.start, *(step.rhs for step in self.steps))

    @property
    def end(self) -> Term:
        """The last line of the chain."""
        return self.lines[-1]

    @property
    def relation(self) -> str:
        """What the steps add up to, between the first line and the last."""
        used = {step.relation for step in self.steps}
        return next((sign for sign in ("<", ">", "<=", ">=") if sign in used), "=")

    @property
    def hypotheses(self) -> tuple[Term, ...]:
        """The assumptions, with those that the symbols were declared with."""
        return facts_about(self.lines, self.given)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """One claim per step."""
        require_chance(*self.lines, *self.given)
        return tuple(
            Claim(lhs, step.relation, step.rhs, self.given)
            for lhs, step in zip(self.lines, self.steps, strict=False)
        )
