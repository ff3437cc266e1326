"""Changes of a sum's index: shifts, mirrors and cuts."""

from derive.kernel.algebra.poly import single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import Piece, closed_form, cut_at
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import require
from derive.kernel.scope import Scope
from derive.language.binding import substitute, subterms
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


def reindexed(scope: Scope, atom: Term) -> Term:
    """A sum or product with the index that its shifts and mirrors share, if a hint names one."""
    shifted = scope.first(("index", atom), {"change of index": _shifted}, scope, atom)
    return atom if shifted is None else shifted


def _shifted(scope: Scope, atom: Term, sign: int, offset: Term) -> Term:
    """The new index is sign × the old + offset."""
    body, k, *ends = atom.args
    is_finite = not any(map(infinity_sign, ends))
    require(sign == 1 or (sign == -1 and is_finite), "a series cannot be mirrored")
    require(k not in offset.free and scope.establishes(is_integer(offset)), "not a whole shift")
    moved = (e if infinity_sign(e) else argument(scope, sign * e + offset) for e in ends[::sign])
    return Term(atom.op, (substitute(body, {k: sign * (k - offset)}), k, *moved))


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
    first, last = piece.ends
    ends = ((first, border < first), (last, border >= last))
    if any(not infinity_sign(end) and piece.scope.holds(outside) for end, outside in ends):
        return None
    return cut_at(piece.atom, border)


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
