"""Hints that name entries of the tables in `derive.theories`."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from derive.kernel.algebra.poly import Poly, to_term
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.language.terms import Operand, as_term, infinity_sign
from derive.theories import Entry, Lambda

Finder: TypeAlias = Callable[[Piece], Iterable[Hint]]
Part: TypeAlias = tuple[object, ...]


def part(entry: Entry, coefficient: Operand = 1, slopes: str = "", /, **values: Operand) -> Part:
    """A multiple of an entry, differentiated in each parameter whose letter is in `slopes`."""
    own = {
        name: value if isinstance(value, Lambda) else _term(value) for name, value in values.items()
    }
    return _term(coefficient), entry.name, tuple(own.items()), tuple(slopes)


def _term(value: Operand) -> Operand:
    return to_term(value) if isinstance(value, Poly) else as_term(value)


def table(*parts: Part) -> Hint:
    return "table", *parts


def infinite_ends(piece: Piece) -> tuple[bool, bool]:
    return bool(infinity_sign(piece.ends[0])), bool(infinity_sign(piece.ends[1]))
