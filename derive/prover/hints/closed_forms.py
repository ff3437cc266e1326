"""What to try on a piece of a sum or an integral, and in which order."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import single
from derive.kernel.instances import heads_in
from derive.kernel.integrals.ranges import Piece
from derive.kernel.probability.independence import first_sum
from derive.kernel.proofs import Hint
from derive.language.binding import contains
from derive.language.shapes import is_vector
from derive.language.terms import Term
from derive.prover.hints import base_integrals, indices, reciprocals, series, substitutions, waves
from derive.prover.hints.entries import Finder


def _named(name: str, *needed: str) -> Finder:
    """A way that needs no more than its name, for the pieces that have one of these operators."""
    return lambda piece: [(name,)] if contains(piece.atom, *needed) else []


def _term_by_term(piece: Piece) -> Iterator[Hint]:
    if (atom := first_sum(piece.monomial, piece.variable)) is not None:
        yield "term by term", atom
    elif entries := [atom for atom in single(piece.monomial).atoms if _may_open(piece, atom)]:
        yield "term by term", entries[0]


def _may_open(piece: Piece, atom: Term) -> bool:
    """To write out A·v is slow, and of use only if the facts speak of the mean of v without A."""
    if atom.op != "entry" or not contains(atom, "diagonal"):
        return False
    means = (fact for fact in piece.scope.facts if {"finite", piece.op} <= fact.ops)
    bare = [fact for fact in means if all(is_vector(x) for x in fact.free if x.shape)]
    return bool(bare) and heads_in(atom.args[0]) - atom.free <= heads_in(*bare)


_DENSITIES = [_named("total mass", "apply"), _named("marginal", "apply")]
_ORDER: dict[str, list[Finder]] = {
    "integral": [
        *_DENSITIES,
        *base_integrals.FINDERS,
        _named("cutting at kinks", "abs", "sign", "piecewise"),
        *substitutions.FINDERS,
        *waves.FINDERS,
        _term_by_term,
    ],
    "sum": [
        *_DENSITIES,
        *series.FINDERS,
        indices.cuts,
        _named("matrix product", "entry"),
        _term_by_term,
        *reciprocals.FINDERS,
    ],
    "measure": [
        _named("independence", "apply"),
        *_DENSITIES,
        _named("taking out what is known", "apply"),
        _named("independence of what is given", "apply"),
        _term_by_term,
    ],
}


def suggestions(piece: Piece, atom: Term, variable: Term) -> Iterator[Hint]:
    for finder in _ORDER[piece.op]:
        yield from finder(piece)
