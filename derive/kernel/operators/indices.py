"""Changes of a sum's index: one standard shift, and cuts where a case of its terms changes."""

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel.lemmas import lemma
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.operators.series import slope_of
from derive.kernel.poly import Poly, of, rank, read, single, to_term
from derive.kernel.proofs import RejectedError
from derive.kernel.smt import is_whole
from derive.language.binding import contains, substitute, subterms
from derive.language.functions import Piecewise
from derive.language.logic import Ne, within
from derive.language.terms import Term, infinity_sign

REINDEXING = lemma(
    "Change of index",
    r"\sum_{k=a}^{b} f(k) = \sum_{k=a+c}^{b+c} f(k - c) = \sum_{k=c-b}^{c-a} f(c - k)",
    "For an integer c; likewise for products and absolutely convergent series.",
)
ADJACENT = lemma(
    "Adjacent ranges",
    r"\sum_{k=a}^{b} f(k) = \sum_{k=a}^{c} f(k) + \sum_{k=c+1}^{b} f(k)",
    "For a - 1 ≤ c ≤ b; likewise for products and absolutely convergent series.",
)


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
def reindexed(atom: Term) -> Term:
    """A sum or product in normal form, with the index that all its shifts and mirrors share."""
    body, k, first, last = atom.args
    anchors = _anchors(body, k)

    def appearance(change: tuple[int, Poly]) -> object:
        sign, offset = change
        old = (of(k) - offset) * sign
        seen = {(key, rank(to_term(old * slope + c))) for key, slope, c in anchors}
        return sorted(seen), sign < 0, bool(offset)

    is_finite = not any(map(infinity_sign, (first, last)))
    changes = [(sign, offset) for _, sign, offset in anchors if sign > 0 or is_finite]
    if not changes:
        return atom
    sign, offset = min(changes, key=appearance)  # type: ignore[arg-type]
    if sign > 0 and not offset:
        return atom
    ends = [
        end if infinity_sign(end) else to_term(read(end) * sign + offset)
        for end in (first, last)[::sign]
    ]
    return Term(atom.op, (substitute(body, {k: to_term((of(k) - offset) * sign)}), k, *ends))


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


def _cut(piece: Piece) -> Term | None:
    scope, k, (first, last) = piece.scope, piece.variable, piece.ends
    body = to_term(single(piece.monomial))
    for border, is_point in _borders(piece):
        if is_point:
            usual = to_term(piece.inside.assume(Ne(k, border)).value(body))
            if _count_relations(usual) >= _count_relations(body):
                continue
            change = substitute(body - usual, {k: border})
            extra = Piecewise((change, within(border, first, last, "<=")), (0, True))
            value = Term("sum", (usual, k, first, last)) + extra
        elif any(
            not infinity_sign(end) and scope.holds(outside)
            for end, outside in ((first, border < first), (last, border >= last))
        ):
            continue
        else:
            halves = [
                Term("sum", (body, k, *ends)) for ends in ((first, border), (border + 1, last))
            ]
            value = halves[0] + halves[1]
        if not scope.gaps(value):
            return value
    return None


def _count_relations(term: Term) -> int:
    return sum(part.op == "relation" for part in subterms(term))


def _cut_once(piece: Piece) -> Term | None:
    """Whether the halves of a series converge may lead back to the series itself."""
    if not contains(piece.atom, "piecewise", "abs", "sign", "binomial"):
        return None
    active: set[Term] = piece.scope.remember("cutting", set)
    if piece.atom in active:
        return None
    active.add(piece.atom)
    try:
        return _cut(piece)
    finally:
        active.remove(piece.atom)


CLOSED_FORMS["sum"].append((ADJACENT, _cut_once))
