"""What to try on a piece of a sum or an integral, and in which order."""

from collections.abc import Iterator

from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.language.binding import contains
from derive.language.terms import Term
from derive.prover.hints import base_integrals, indices, reciprocals, series, substitutions, waves
from derive.prover.hints.entries import Finder


def _named(name: str, *needed: str) -> Finder:
    """A way that needs no more than its name, for the pieces that have one of these operators."""
    return lambda piece: [(name,)] if contains(piece.atom, *needed) else []


_DENSITIES = [_named("total mass", "apply"), _named("marginal", "apply")]
_TERM_BY_TERM = _named("term by term", "sum")
_ORDER: dict[str, list[Finder]] = {
    "integral": [
        *_DENSITIES,
        *base_integrals.FINDERS,
        _named("cutting at kinks", "abs", "sign", "piecewise"),
        *substitutions.FINDERS,
        *waves.FINDERS,
        _TERM_BY_TERM,
    ],
    "sum": [
        *_DENSITIES,
        *series.FINDERS,
        indices.cuts,
        _named("matrix product", "entry"),
        _TERM_BY_TERM,
        *reciprocals.FINDERS,
    ],
    "measure": [
        _named("independence", "apply"),
        *_DENSITIES,
        _named("taking out what is known", "apply"),
        _named("independence of what is given", "apply"),
        _TERM_BY_TERM,
    ],
}


def suggestions(piece: Piece, atom: Term, variable: Term) -> Iterator[Hint]:
    for finder in _ORDER[piece.op]:
        yield from finder(piece)
