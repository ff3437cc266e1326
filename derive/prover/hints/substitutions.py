"""Changes of variable that bring a piece into the table of integrals."""

from collections.abc import Iterator, Sequence

from derive.kernel.algebra.factors import exponent_of, inverse
from derive.kernel.algebra.poly import Poly, constant, read, single, to_term
from derive.kernel.integrals.ranges import Piece, evaluate, over_one_denominator, pieces
from derive.kernel.proofs import Hint
from derive.kernel.signs.conditions import sign_in
from derive.language.binding import substitute, subterms
from derive.language.functions import exp, log
from derive.language.terms import ONE, ZERO, Term, infinity_sign, oo
from derive.prover.hints import base_integrals
from derive.prover.hints.entries import Finder

_ELEMENTARY = {"symbol", "add", "mul", "pow", "exp", "log", "group", "radicand"}


def _moving(piece: Piece) -> list[Term]:
    """The subterms that depend on the variable, or none unless the table might know them all."""
    whole = to_term(single(piece.monomial))
    parts = [part for part in subterms(whole) if piece.variable in part.free]
    return parts if all(part.op in _ELEMENTARY for part in parts) else []


def _bases(piece: Piece) -> list[Poly]:
    """What stands under a root, a log or a fraction bar."""
    parts = _moving(piece)
    bases = [read(part.args[0]) for part in parts if part.op in ("group", "radicand", "log")]
    if parts and dict(piece.monomial).get(piece.variable, 0) < 0:
        bases.append(read(piece.variable))
    return list({base if piece.inside.has_sign(base, ">") else -base: None for base in bases})


def _look_up(piece: Piece, finders: Sequence[Finder]) -> Hint | None:
    """The first hint that needs no condition, or else the first that needs some."""
    first = None
    for hint in (hint for finder in finders for hint in finder(piece)):
        if (term := evaluate(piece, hint)) is not None:
            if not piece.scope.gaps(term):
                return hint
            first = first or hint
    return first


def _changed(
    piece: Piece,
    old: Term,
    stretch: Term,
    ends: Sequence[Term],
    finders: Sequence[Finder] = base_integrals.FINDERS,
) -> Iterator[Hint]:
    """`old` is the old variable in terms of the new, and `stretch` the size of its derivative."""
    x, plan = piece.variable, []
    body = substitute(to_term(single(piece.monomial)), {x: old}) * stretch
    for part, _ in pieces(piece.scope, Term("integral", (body, x, *ends)), over_one_denominator):
        if (hint := _look_up(part, finders)) is None:
            return
        plan.append((part.atom, hint))
    yield "substitution", Term("integral", (old, x, *ends)), *plan


def _logarithmic(piece: Piece) -> Iterator[Hint]:
    """a + b·x = exp(u), where a + b·x is the only base."""
    bases, scope, x = _bases(piece), piece.scope, piece.variable
    line = bases[0].coefficients(x) if len(bases) == 1 else None
    if line is None or max(line) != 1 or not piece.inside.has_sign(bases[0], ">"):
        return
    a, b, side = line.get(0, constant(0)), line[1], sign_in(scope, line[1])
    if not side or x in exponent_of(piece.monomial).atoms:
        return
    ends = []
    for end in piece.ends[::side]:
        if infinity_sign(end):
            ends.append(oo)
        elif scope.has_sign(value := a + b * read(end), ">"):
            ends.append(log(to_term(value)))
        elif scope.has_sign(value, "="):
            ends.append(-oo)
        else:
            return
    old = (exp(x) - to_term(a)) / to_term(b)
    yield from _changed(piece, old, exp(x) / to_term(b * side), ends)


def _affine(piece: Piece) -> Iterator[Hint]:
    """To (0, 1) or (0, ∞). The whole line is folded at the vertex of a quadratic base."""
    (lower, upper), x = piece.ends, piece.variable
    if piece.ends in ((ZERO, ONE), (ZERO, oo)) or not _moving(piece):
        return
    if not any(map(infinity_sign, piece.ends)):
        yield from _changed(piece, lower + (upper - lower) * x, upper - lower, (ZERO, ONE))
    elif not piece.is_whole_space:
        yield from _changed(piece, lower + x if upper is oo else upper - x, ONE, (ZERO, oo))
    else:
        vertex, bases = ZERO, _bases(piece)
        parabola = bases[0].coefficients(x) if len(bases) == 1 else None
        if parabola and max(parabola) == 2 and 1 in parabola:
            vertex = -to_term(parabola[1]) / (2 * to_term(parabola[2]))
        for below in _changed(piece, vertex - x, ONE, (ZERO, oo)):
            for above in _changed(piece, vertex + x, ONE, (ZERO, oo)):
                yield "additivity", vertex, below, above


def _exponential(piece: Piece) -> Iterator[Hint]:
    """u = exp(k·x), where that stands inside another function."""
    x, scope = piece.variable, piece.scope
    outer = [p for p in _moving(piece) if p.op in ("group", "radicand", "log", "exp")]
    for monomial in (monomial for part in outer for monomial in read(part.args[0]).terms):
        rate = exponent_of(monomial).split(x).get(frozenset({(x, 1)}))
        if rate is not None and (side := sign_in(scope, rate)):
            break
    else:
        return
    ends = [
        {0: exp(to_term(rate) * end), 1: oo, -1: ZERO}[infinity_sign(end) * side]
        for end in piece.ends[::side]
    ]
    scale, finders = to_term(inverse(rate)), [*base_integrals.FINDERS, _logarithmic, _affine]
    yield from _changed(piece, log(x) * scale, side * scale / x, ends, finders)


FINDERS: list[Finder] = [_logarithmic, _affine, _exponential]
