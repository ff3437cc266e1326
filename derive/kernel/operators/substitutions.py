"""Changes of variable that bring a piece into the table of base integrals."""

from collections.abc import Sequence

from derive.kernel.factors import exponent_of, inverse
from derive.kernel.lemmas import lemma
from derive.kernel.operators.base_integrals import BASE_INTEGRALS, Entry
from derive.kernel.operators.integrands import sign_in
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece, over_one_denominator, pieces
from derive.kernel.poly import Poly, constant, read, single, to_term
from derive.language.binding import substitute, subterms
from derive.language.functions import exp, log, provided
from derive.language.logic import finite
from derive.language.terms import ONE, ZERO, Term, infinity_sign, oo, total

SUBSTITUTION = lemma(
    "Change of variable",
    r"\int_{g(I)} f(x) \, \mathrm{d}x = \int_I f(g(u)) \, |g'(u)| \, \mathrm{d}u",
    "For g with a derivative of one strict sign on the interval I. If either side converges "
    "absolutely, so does the other.",
)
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


def _look_up(piece: Piece, entries: Sequence[Entry]) -> Term | None:
    first = None
    for used, entry in entries:
        if (term := entry(piece)) is not None:
            if not piece.scope.gaps(term):
                piece.scope.uses(used)
                return term
            first = term if first is None else first
    return first


def _changed(
    piece: Piece, old: Term, stretch: Term, ends: Sequence[Term], entries: Sequence[Entry]
) -> Term | None:
    """`old` is the old variable in terms of the new, and `stretch` the size of its derivative."""
    x = piece.variable
    body = substitute(to_term(single(piece.monomial)), {x: old}) * stretch
    integral, parts = Term("integral", (body, x, *ends)), []
    for part, coefficient in pieces(piece.scope, integral, over_one_denominator):
        if (closed := _look_up(part, entries)) is None:
            return None
        parts.append(closed * to_term(coefficient))
    return total(parts)


def _logarithmic(piece: Piece) -> Term | None:
    """a + b·x = exp(u), where a + b·x is the only base."""
    bases, scope, x = _bases(piece), piece.scope, piece.variable
    line = bases[0].coefficients(x) if len(bases) == 1 else None
    if line is None or max(line) != 1 or not piece.inside.has_sign(bases[0], ">"):
        return None
    a, b, side = line.get(0, constant(0)), line[1], sign_in(scope, line[1])
    if not side or x in exponent_of(piece.monomial).atoms:
        return None
    ends = []
    for end in piece.ends[::side]:
        if infinity_sign(end):
            ends.append(oo)
        elif scope.has_sign(value := a + b * read(end), ">"):
            ends.append(log(to_term(value)))
        elif scope.has_sign(value, "="):
            ends.append(-oo)
        else:
            return None
    old = (exp(x) - to_term(a)) / to_term(b)
    return _changed(piece, old, exp(x) / to_term(b * side), ends, BASE_INTEGRALS)


def _affine(piece: Piece) -> Term | None:
    """To (0, 1) or (0, ∞). The whole line is folded at the vertex of a quadratic base."""
    (lower, upper), x = piece.ends, piece.variable
    if piece.ends in ((ZERO, ONE), (ZERO, oo)) or not _moving(piece):
        return None
    if not any(map(infinity_sign, piece.ends)):
        width = upper - lower
        return _changed(piece, lower + width * x, width, (ZERO, ONE), BASE_INTEGRALS)
    if not piece.is_whole_space:
        old = lower + x if upper is oo else upper - x
        return _changed(piece, old, ONE, (ZERO, oo), BASE_INTEGRALS)
    vertex, bases = ZERO, _bases(piece)
    parabola = bases[0].coefficients(x) if len(bases) == 1 else None
    if parabola and max(parabola) == 2 and 1 in parabola:
        vertex = -to_term(parabola[1]) / (2 * to_term(parabola[2]))
    halves = []
    for old in (vertex + x, vertex - x):
        if (half := _changed(piece, old, ONE, (ZERO, oo), BASE_INTEGRALS)) is None:
            return None
        halves.append(half)
    return provided(total(halves), finite(vertex))


def _exponential(piece: Piece) -> Term | None:
    """u = exp(k·x), where that stands inside another function."""
    x, scope = piece.variable, piece.scope
    outer = [p for p in _moving(piece) if p.op in ("group", "radicand", "log", "exp")]
    for monomial in (monomial for part in outer for monomial in read(part.args[0]).terms):
        rate = exponent_of(monomial).split(x).get(frozenset({(x, 1)}))
        if rate is not None and (side := sign_in(scope, rate)):
            break
    else:
        return None
    ends = [
        {0: exp(to_term(rate) * end), 1: oo, -1: ZERO}[infinity_sign(end) * side]
        for end in piece.ends[::side]
    ]
    scale = to_term(inverse(rate))
    return _changed(piece, log(x) * scale, side * scale / x, ends, BASE_INTEGRALS + _FIRST)


_FIRST: list[Entry] = [(SUBSTITUTION, _logarithmic), (SUBSTITUTION, _affine)]
CLOSED_FORMS["integral"] += [*_FIRST, (SUBSTITUTION, _exponential)]
