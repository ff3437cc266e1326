"""What to try on a piece of a sum or an integral, and in which order."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import single, to_term
from derive.kernel.integrals.indices import unit_slope
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.language.binding import contains, subterms
from derive.language.terms import Term
from derive.prover.hints import base_integrals, reciprocals, series, substitutions, waves
from derive.prover.hints.entries import Finder


def _named(name: str, *needed: str) -> Finder:
    """A way that needs no more than its name, for the pieces that have one of these operators."""
    return lambda piece: [(name,)] if contains(piece.atom, *needed) else []


def _cuts(piece: Piece) -> Iterator[Hint]:
    if contains(piece.atom, "piecewise", "abs", "sign", "binomial"):
        yield from (("cut", *border) for border in _borders(piece))


def _borders(piece: Piece) -> Iterator[tuple[Term, bool]]:
    """Each index after which a case may change, and whether it changes at that index alone."""
    k, whole = piece.variable, to_term(single(piece.monomial))
    for part in subterms(whole):
        if part.op == "relation":
            side, sign = part.args[0] - part.args[1], part.data
        elif part.op in ("abs", "sign", "binomial"):
            is_binomial = part.op == "binomial"
            side, sign = part.args[0] - part.args[1] if is_binomial else part.args[0], ">="
        else:
            continue
        if (line := unit_slope(side, k, whole.free)) is not None:
            slope, offset = line
            joins_above = sign in ((">=", "<") if slope > 0 else ("<=", ">"))
            yield to_term(offset * -slope - int(joins_above)), sign in ("=", "!=")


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
        _cuts,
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
