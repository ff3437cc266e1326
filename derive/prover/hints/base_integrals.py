"""Recognising the entries of the table of integrals."""

from collections.abc import Iterator

from derive.kernel.algebra.factors import canonical, exponent_of, exponential_part, is_zero
from derive.kernel.algebra.poly import UNIT, Poly, constant, multiply_all, read, single, to_term
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.kernel.signs.conditions import sign_in
from derive.language.terms import ONE, ZERO, Term, oo
from derive.prover.hints.entries import Finder, infinite_ends, part, table
from derive.prover.hints.integrands import Shape, degree_of, shape_of
from derive.theories import integrals

_MAX_MOMENT, _MAX_LOGS = 64, 4


def moment_of(piece: Piece) -> tuple[int, dict[int, Term]] | None:
    """For x**n · exp(a polynomial in x): n, and that polynomial's coefficients by degree."""
    rest = single(piece.monomial - exponential_part(piece.monomial))
    if (degrees := rest.coefficients(piece.variable)) is None or max(degrees) > _MAX_MOMENT:
        return None
    if (exponent := exponent_of(piece.monomial).coefficients(piece.variable)) is None:
        return None
    simplest = {degree: canonical(value) for degree, value in exponent.items()}
    return max(degrees), {degree: to_term(value) for degree, value in simplest.items() if value}


def bell_of(exponent: dict[int, Term]) -> dict[str, Term] | None:
    """The a and b of an exponent b·x − a·x²."""
    if exponent.keys() - {1} != {2}:
        return None
    return {"a": to_term(-read(exponent[2])), "b": exponent.get(1, ZERO)}


def _moments(piece: Piece) -> Iterator[Hint]:
    """A power of x, alone or times the exponential of a line or a parabola."""
    if (found := moment_of(piece)) is None:
        return
    (n, exponent), (p, q), ends = found, piece.ends, infinite_ends(piece)
    if (bell := bell_of(exponent)) is None:
        if not exponent and not any(ends):
            yield table(part(integrals.POWER, n=n, p=p, q=q))
        elif exponent.keys() == {1} and not all(ends):
            yield table(part(integrals.EXPONENTIAL[ends], n=n, b=exponent[1], p=p, q=q))
    elif all(ends):
        yield table(part(integrals.GAUSSIAN, n=n, **bell))
    else:
        entries = integrals.GAUSSIAN_BY_PARTS if n else integrals.INCOMPLETE_GAUSSIAN
        yield table(part(entries[ends], n=n - 1, p=p, q=q, **bell))


def _from_zero(piece: Piece) -> tuple[Shape, Poly, int] | None:
    """For x**(s - 1) · log(x)**k · a rest, on a range that starts at 0: the rest, s and k."""
    if piece.ends[0] is not ZERO:
        return None
    x, shape = read(piece.variable), shape_of(piece.inside, piece.monomial, piece.variable)
    if shape is None or sum(shape.logs.values()) > _MAX_LOGS:
        return None
    return shape, shape.powers.pop(x, constant(0)) + 1, shape.logs.pop(x, 0)


def _gamma(piece: Piece) -> Iterator[Hint]:
    if piece.ends[1] is not oo or (found := _from_zero(piece)) is None:
        return
    rest, s, logs = found
    if rest.powers or rest.logs or len(rest.exponent) != 1:
        return
    [(moving, rate)] = rest.exponent.items()
    c = degree_of(piece.inside, moving, piece.variable)
    if c is not None and sign_in(piece.scope, c):
        yield table(part(integrals.GAMMA, rest.sign, "s" * logs, s=s, b=-rate, c=c))


def _binomial(rest: Shape) -> tuple[Poly, Poly, int] | None:
    """For base**r · log(base)**k: those three. The base may have been factored."""
    bases = [*dict.fromkeys([*rest.powers, *rest.logs])]
    if rest.exponent or not bases or (rest.logs and len(bases) > 1):
        return None
    first, *others = (rest.powers.get(base, constant(0)) for base in bases)
    if not all(is_zero(other - first) for other in others):
        return None
    return multiply_all(bases), first, sum(rest.logs.values())


def _beta(piece: Piece) -> Iterator[Hint]:
    """x**(s - 1) · (a + b·x**c)**r, up to 1 where a + b = 0, or else up to ∞."""
    if piece.ends[1] not in (ONE, oo) or (found := _from_zero(piece)) is None:
        return
    rest, s, logs = found
    if (binomial := _binomial(rest)) is None:
        return
    base, r, base_logs = binomial
    parts = base.split(piece.variable)
    if len(parts) != 2 or UNIT not in parts:
        return
    a, [(moving, b)] = parts.pop(UNIT), parts.items()
    c = degree_of(piece.inside, moving, piece.variable)
    if c is not None and piece.scope.has_sign(c, ">") and (piece.ends[1] is oo or is_zero(a + b)):
        entry = integrals.BETA_PRIME if piece.ends[1] is oo else integrals.BETA
        yield table(part(entry, rest.sign, "s" * logs + "r" * base_logs, a=a, b=b, c=c, r=r, s=s))


FINDERS: list[Finder] = [_moments, _gamma, _beta]
