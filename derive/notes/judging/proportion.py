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

_WEIGHTS = ("θ", "ϕ", "φ")
_LOG = re.compile(r"[-\s]*(\\(log|ln|ell)(?![a-z])|l\b|\\math\w+\{LL\})")


@dataclass(frozen=True)
class Leeway:
    is_factor: bool  # or else an offset
    variables: tuple[str, ...]  # as the author names them
    varying: frozenset[Term]  # their symbols, and whatever depends on those

    @property
    def premise(self) -> str:
        return f"the constant is free of just {', '.join(sorted(map(str, self.varying)))}"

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


def may_have_leeway(link: Link, sides: Sequence[Term], letters: tuple[str, ...] = ("C",)) -> bool:
    """Whether a side ends in + C, and C is nothing but that."""
    ends = [side.args[-1] for side in sides if side.op == "add"]
    rest = [part for side in sides for part in (side.args[:-1] if side.op == "add" else [side])]
    return link.sign == "=" and any(
        end.op == "symbol"
        and end.data.name.partition("_")[0].rstrip("′") in letters
        and not end.shape
        and not any(end in part.free for part in rest)
        for end in ends
    )


def leeway_of(
    link: Link,
    variables: tuple[str, ...],
    sides: Sequence[Term],
    values_of: Callable[[Term], list[Term]],
    is_implied: Callable[[Term], bool],
) -> Leeway:
    """What varies: the symbols so named, those implied, and all that are defined by them."""
    uses: dict[Term, set[Term]] = {}
    pending = [symbol for side in sides for symbol in side.free]
    while pending:
        if (symbol := pending.pop()) not in uses:
            uses[symbol] = {other for value in values_of(symbol) for other in value.free}
            pending += uses[symbol]
    found = {symbol for symbol in uses if _is_of(symbol, variables) or is_implied(symbol)}
    while more := {symbol for symbol, used in uses.items() if used & found} - found:
        found |= more
    return Leeway(link.sign == "propto", variables, frozenset(found))


def follows(symbol: Term, variables: Sequence[str], pairs: list[set[object]]) -> bool:
    """Whether it seems to vary with them: as μ_θ does with θ, or σ with τ after τ = 1/σ²."""
    partners = [other for pair in pairs if symbol in pair for other in pair]
    is_tied = any(isinstance(other, Term) and _is_of(other, variables) for other in partners)
    script = symbol.data.name.partition("_")[2]
    return is_tied or (script in variables and script in _WEIGHTS)


def is_between_logs(link: Link, opener: str, sides: Sequence[Term]) -> bool:
    """There, ∝ commonly drops a term as well as a factor."""
    return link.sign == "propto" and (bool(_LOG.match(opener)) or sides[0].op == "log")


def _is_of(symbol: Term, variables: Sequence[str]) -> bool:
    """θ, θ_i and vec(θ) vary with θ, but θ_0 does not."""
    name = symbol.data.name
    return name in variables or any(one in name.partition("(")[2] for one in variables)
