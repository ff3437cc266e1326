"""Exponentials and Gaussians, multiplied by waves or by an error function."""

import math
from collections.abc import Iterator
from dataclasses import replace

from derive.kernel.algebra.poly import UNIT, Poly, constant, read, single
from derive.kernel.integrals.closed_forms import waves
from derive.kernel.integrals.ranges import Piece
from derive.kernel.proofs import Hint
from derive.language.terms import ZERO, Term
from derive.prover.hints.base_integrals import bell_of, moment_of
from derive.prover.hints.entries import Finder, infinite_ends, part, table
from derive.theories import integrals

_MAX_MOMENT = 4
_MAX_FACTORS = 24  # the square of the largest multiple of an angle that is expanded
_MAX_WAVES = 256


def _apart(piece: Piece, *ops: str) -> tuple[list[Term], int, dict[int, Term]] | None:
    """The factors with these operators and linear arguments, and the moment that is left."""
    chosen = frozenset(pair for pair in piece.monomial if pair[0].op in ops)
    moment = moment_of(replace(piece, monomial=piece.monomial - chosen)) if chosen else None
    if moment is None or moment[0] > _MAX_MOMENT:
        return None
    powers, factors = dict(chosen), []
    for atom in single(chosen).atoms:
        line = read(atom.args[0]).coefficients(piece.variable)
        if line is None or max(line) != 1 or not 0 < powers[atom] <= _MAX_FACTORS:
            return None
        factors += [atom] * int(powers[atom])
    waves = math.prod(power + 1 for power in powers.values())
    return (factors, *moment) if len(factors) <= _MAX_FACTORS and waves <= _MAX_WAVES else None


def _line(phase: Term, x: Term) -> dict[str, Poly]:
    """The k and c of k·x + c."""
    parts = read(phase).split(x)
    return {"k": parts.get(frozenset({(x, 1)}), constant(0)), "c": parts.get(UNIT, constant(0))}


def _waves(piece: Piece) -> Iterator[Hint]:
    if (found := _apart(piece, "sin", "cos")) is None:
        return
    (factors, n, exponent), (p, q), ends = found, piece.ends, infinite_ends(piece)
    lines = [(weight, _line(phase, piece.variable)) for phase, weight in waves(factors).items()]
    if all(ends):
        if (bell := bell_of(exponent)) is not None:
            yield table(*(part(integrals.FOURIER, w, "b" * n, **bell, **own) for w, own in lines))
    elif not exponent and not any(ends):
        yield table(*(part(integrals.WAVE, w, n=n, p=p, q=q, **own) for w, own in lines))
    elif not exponent.keys() - {1}:
        entry, b = integrals.DAMPED_WAVE[ends], exponent.get(1, ZERO)
        yield table(*(part(entry, w, "b" * n, b=b, p=p, q=q, **own) for w, own in lines))


def _probit(piece: Piece) -> Iterator[Hint]:
    found = _apart(piece, "erf") if piece.is_whole_space else None
    if found is not None and len(found[0]) == 1 and (bell := bell_of(found[2])) is not None:
        line = _line(found[0][0].args[0], piece.variable)
        yield table(part(integrals.PROBIT, 1, "b" * found[1], **bell, **line))


FINDERS: list[Finder] = [_waves, _probit]
