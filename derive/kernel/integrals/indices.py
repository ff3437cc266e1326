"""Changes of a sum's index: one standard shift, and cuts where a case of its terms changes."""

from functools import lru_cache

from derive.kernel.algebra.poly import Poly, is_whole, of, rank, read, single, slope_of, to_term
from derive.kernel.integrals.ranges import Piece, closed_form
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError
from derive.language.binding import contains, substitute, subterms
from derive.language.functions import Piecewise
from derive.language.logic import Ne, is_integer, within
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


def unit_slope(term: Term, k: Term, free: frozenset[Term]) -> tuple[int, Poly] | None:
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
    return [(key, *line) for key, arg in places if (line := unit_slope(arg, k, body.free))]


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


@closed_form("cut", "sum", by=ADJACENT)
def _cut(piece: Piece, border: Term, is_point: bool) -> Term | None:
    """Cut the range after `border`, or else set the term at `border` apart."""
    active: set[Term] = piece.scope.remember("cutting", set)
    if piece.atom in active or piece.variable in border.free:
        return None
    active.add(piece.atom)  # whether the halves of a series converge may lead back to it
    try:
        value = _apart(piece, border) if is_point else _halves(piece, border)
        return None if value is None or piece.scope.gaps(value) else value
    finally:
        active.remove(piece.atom)


def _halves(piece: Piece, border: Term) -> Term | None:
    (first, last), body = piece.ends, to_term(single(piece.monomial))
    ends = ((first, border < first), (last, border >= last))
    if any(not infinity_sign(end) and piece.scope.holds(outside) for end, outside in ends):
        return None
    below, above = ((body, piece.variable, *own) for own in ((first, border), (border + 1, last)))
    return Term("sum", below) + Term("sum", above)


def _apart(piece: Piece, index: Term) -> Term | None:
    k, (first, last), body = piece.variable, piece.ends, to_term(single(piece.monomial))
    if not piece.scope.establishes(is_integer(index)):
        return None
    usual = to_term(piece.inside.assume(Ne(k, index)).value(body))
    if _count_relations(usual) >= _count_relations(body):
        return None
    change = substitute(body - usual, {k: index})
    extra = Piecewise((change, within(index, first, last, "<=")), (0, True))
    return Term("sum", (usual, k, first, last)) + extra


def _count_relations(term: Term) -> int:
    return sum(part.op == "relation" for part in subterms(term))
