"""∝ and "+ const": the sides need only change alike from one point to another."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.terms import Term
from derive.notes.syntax import Link

_CONSTANTS = ("const", "const.", "constant", "constants", "cst", "Const", "konst", "常数")
_ADDITIVE = re.compile(r"\+\s*[cC]?|[cC]|\\\w+\{(c|const\.?)\}")


@dataclass(frozen=True)
class Leeway:
    is_factor: bool  # or else an offset
    variables: tuple[str, ...]  # as the author names them
    varying: frozenset[Term]  # their symbols, and whatever depends on those

    @property
    def convention(self) -> str:
        names = ", ".join(self.variables)
        if self.is_factor:
            return f"∝ is in {names}, so the sides are cross-multiplied at two points"
        return f"the constant is free of {names}, so each side is its change between two points"

    def compared(
        self, sides: tuple[Term, Term], given: list[Term]
    ) -> tuple[tuple[Term, Term], list[Term]]:
        free = frozenset().union(*(term.free for term in (*sides, *given)))
        moved = self.varying | {symbol for symbol in free if _is_of(symbol, self.variables)}
        if moved.isdisjoint(sides[0].free | sides[1].free):
            raise InputError(f"neither side is written in terms of {', '.join(self.variables)}")
        primed = {symbol: _primed(symbol) for symbol in moved}
        (lhs, rhs), (lhs_there, rhs_there) = sides, (substitute(side, primed) for side in sides)
        facts = list(dict.fromkeys([*given, *(substitute(fact, primed) for fact in given)]))
        if self.is_factor:
            return (lhs * rhs_there, rhs * lhs_there), facts
        return (lhs - lhs_there, rhs - rhs_there), facts


def _primed(symbol: Term) -> Term:
    return Term("symbol", symbol.args, replace(symbol.data, name=f"{symbol}″", latex=None))


def has_leeway(link: Link, sides: Sequence[Term]) -> bool:
    is_marked = any(symbol.data.name in _CONSTANTS for side in sides for symbol in side.free)
    return link.sign == "propto" or (
        link.sign == "=" and (is_marked or bool(_ADDITIVE.fullmatch(link.over)))
    )


def may_have_leeway(link: Link, sides: Sequence[Term]) -> bool:
    """Whether a side ends in + C, and C is nothing but that."""
    ends = [side.args[-1] for side in sides if side.op == "add"]
    rest = [part for side in sides for part in (side.args[:-1] if side.op == "add" else [side])]
    return link.sign == "=" and any(
        end.op == "symbol"
        and end.data.name.partition("_")[0].rstrip("′") == "C"
        and not end.shape
        and not any(end in part.free for part in rest)
        for end in ends
    )


def leeway_of(
    link: Link,
    variables: tuple[str, ...],
    sides: Sequence[Term],
    values_of: Callable[[Term], list[Term]],
) -> Leeway:
    return Leeway(link.sign == "propto", variables, _varying_with(variables, sides, values_of))


def _varying_with(
    variables: Sequence[str], sides: Sequence[Term], values_of: Callable[[Term], list[Term]]
) -> frozenset[Term]:
    """The symbols so named, their entries and functions, and those that are defined by them."""
    uses: dict[Term, set[Term]] = {}
    pending = [symbol for side in sides for symbol in side.free]
    while pending:
        if (symbol := pending.pop()) not in uses:
            uses[symbol] = {other for value in values_of(symbol) for other in value.free}
            pending += uses[symbol]
    found = {symbol for symbol in uses if _is_of(symbol, variables)}
    while more := {symbol for symbol, used in uses.items() if used & found} - found:
        found |= more
    return frozenset(found)


def _is_of(symbol: Term, variables: Sequence[str]) -> bool:
    """θ, θ_i and vec(θ) vary with θ, but θ_0 and μ_θ do not."""
    name = symbol.data.name
    return name in variables or any(one in name.partition("(")[2] for one in variables)
