"""Changes of a sum's index: one standard shift, and cuts where a case of its terms changes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from derive.kernel.algebra.poly import Poly, is_whole, of, rank, read, single, slope_of, to_term
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint, RejectedError
from derive.language.binding import contains, subterms
from derive.language.terms import Term, infinity_sign


def _unit_slope(term: Term, k: Term, free: frozenset[Term]) -> tuple[int, Poly] | None:
    """(s, c), if a term in normal form is s × k + c, with s = ±1 and an integer c in `free`."""
    try:
        poly = read(term)
    except RejectedError:
        return None
    slope = slope_of(poly, k)
    if slope is None or slope.rational not in (1, -1) or not poly.free <= free | {k}:
        return None
    return (int(slope.offset), poly - slope * of(k)) if is_whole(poly) else None


def _anchors(body: Term, k: Term) -> list[tuple[int, int, Poly]]:
    """The places where ±k + c stands: its indices or, failing those, its other arguments."""
    parts = [part for part in subterms(body) if k in part.free]
    places = [
        (hash((part.args[0] if part.op == "index" else len(part.args), place)), arg)
        for part in parts
        if part.op in ("index", "apply")
        for place, arg in enumerate(part.args)
    ]
    if not places and not contains(body, "gamma", "binomial", "polygamma"):
        places = [(0, part.args[0]) for part in parts if part.op in ("group", "log", "radicand")]
        if any(atom is k and power < 0 for m in read(body).terms for atom, power in m):
            places.append((0, k))
    return [(key, *line) for key, arg in places if (line := _unit_slope(arg, k, body.free))]


@lru_cache(maxsize=1 << 12)
def shifts(atom: Term) -> list[Hint]:
    """To the index that all the shifts and mirrors of a sum or product in normal form share."""
    body, k, *ends = atom.args
    anchors = _anchors(body, k)

    def appearance(change: tuple[int, Poly]) -> tuple[list[Any], bool, bool]:
        sign, offset = change
        old = (of(k) - offset) * sign
        seen = {(key, rank(to_term(old * slope + c))) for key, slope, c in anchors}
        return sorted(seen), sign < 0, bool(offset)

    is_finite = not any(map(infinity_sign, ends))
    changes = [(sign, offset) for _, sign, offset in anchors if sign > 0 or is_finite]
    if not changes:
        return []
    sign, offset = min(changes, key=appearance)
    return [] if sign > 0 and not offset else [("change of index", sign, to_term(offset))]


def cuts(piece: Piece) -> Iterator[Hint]:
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
        if (line := _unit_slope(side, k, whole.free)) is not None:
            slope, offset = line
            joins_above = sign in ((">=", "<") if slope > 0 else ("<=", ">"))
            yield to_term(offset * -slope - int(joins_above)), sign in ("=", "!=")
