"""Where to cut a range so that the integrand has one formula on each part."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel.algebra.factors import canonical, exponent_of, factored, inverse
from derive.kernel.algebra.poly import UNIT, Poly, constant, read, single, to_term
from derive.kernel.calculus.leibniz import is_concrete
from derive.kernel.integrals.ranges import enter
from derive.kernel.proofs import Hint, RejectedError
from derive.kernel.scope import Scope
from derive.language.binding import subterms
from derive.language.functions import exp, log, sqrt
from derive.language.logic import conjuncts, negate, within
from derive.language.terms import Term, pi
from derive.prover.hints.thresholds import thresholds

_MAX_UNPLACED = 3  # points whose order takes cases
_QUARTER_TURNS = range(-8, 9)  # at which a sine or a cosine is cut


def _switches(term: Term) -> Iterator[tuple[Term, bool]]:
    """The values whose sign matters to an operator, and whether a zero is a kink or a pole."""
    match term:
        case Term("abs" | "sign", (value,)):
            yield value, True
        case Term("min" | "max", values):
            yield from ((one - other, True) for one, other in combinations(values, 2))
        case Term("relation", (lhs, rhs)):
            yield lhs - rhs, True
        case Term("div", (_, value)) | Term("log", (value,)):
            yield value, False
        case Term("pow", (value, Term(op, _, power))):
            if op != "number" or power < 0 or power.denominator != 1:
                yield value, False


def _solutions(scope: Scope, poly: Poly, x: Term) -> Iterator[Term]:
    degrees, parts = poly.coefficients(x), poly.split(x)
    if degrees is not None and max(degrees) == 2:
        c, b, a = (to_term(degrees.get(k, constant(0))) for k in range(3))
        yield from ((side * sqrt(b**2 - 4 * a * c) - b) / (2 * a) for side in (-1, 1))
    elif len(parts.keys() - {UNIT}) == 1:
        offset, [(moving, slope)] = parts.pop(UNIT, constant(0)), parts.items()
        level, inner = to_term(-offset * inverse(slope)), to_term(single(moving))
        if inner is x:
            yield level
        elif inner.op in ("abs", "log"):
            for value in (level, -level) if inner.op == "abs" else (exp(level),):
                if not scope.gaps(value):
                    yield from _solutions(scope, read(inner.args[0]) - scope.value(value), x)
        elif inner.op in ("sin", "cos") and not offset:
            for turns in _QUARTER_TURNS[inner.op == "cos" :: 2]:
                yield from _solutions(scope, read(inner.args[0]) - read(pi * turns / 2), x)
        elif all(atom.op == "exp" for atom, _ in moving) and not scope.gaps(log(level)):
            yield from _solutions(scope, exponent_of(moving) - scope.value(log(level)), x)


def _zeros(scope: Scope, poly: Poly, x: Term) -> Iterator[Term]:
    for atom, _ in factored(poly)[1]:
        if x in atom.free and atom.op != "exp":
            base = read(atom.args[0] if atom.op in ("group", "radicand") else atom)
            for point in _solutions(scope, base, x):
                if not scope.gaps(point):
                    yield to_term(canonical(scope.value(point)))


def _points(scope: Scope, integral: Term) -> Iterator[tuple[Term, bool]]:
    inside, x, body = enter(scope, integral)
    for part in subterms(body):
        for value, is_kink in _switches(part) if x in part.free else ():
            if x not in value.free or not value.free <= body.free:
                continue
            try:
                poly = inside.value(value)
                if not inside.has_sign(poly, "!="):
                    yield from ((point, is_kink) for point in _zeros(scope, poly, x))
            except RejectedError:
                continue


def cuts(scope: Scope, integral: Term) -> Iterator[Hint]:
    if not is_concrete(*integral.args[:2]):
        return
    yield from thresholds(scope, integral)
    unplaced: dict[Term, None] = {}
    for point, is_kink in _points(scope, integral):
        inside = conjuncts(within(point, integral.args[2], integral.args[3], "<"))
        if not (sides := [side for side in inside if not scope.holds(side)]):
            yield "additivity", point
        elif is_kink and not any(scope.holds(negate(side)) for side in sides):
            unplaced[point] = None
    if 0 < len(unplaced) <= _MAX_UNPLACED:
        yield "additivity", next(iter(unplaced))
