"""Sine, cosine and their inverses. Sums of angles are expanded, down to single products."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from derive.kernel.algebra.factors import is_zero, reduced
from derive.kernel.algebra.functions import odd
from derive.kernel.algebra.poly import (
    MINUS_ONE,
    Monomial,
    Poly,
    constant,
    is_whole,
    monomial_rank,
    of,
    read,
    single,
    to_term,
)
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.scope import Scope
from derive.kernel.tables import AXIOMS, VALUES
from derive.language.functions import cos, sin, sqrt
from derive.language.logic import Eq
from derive.language.terms import Term, number, pi

ADDITION = lemma(
    "Addition of angles",
    r"\cos(u + v) + i \sin(u + v) = (\cos u + i \sin u)(\cos v + i \sin v)",
    "For real u and v. In particular, cos² u + sin² u = 1.",
)
_MAX_MULTIPLE = 12  # of an angle, that is expanded
_MAX_ANGLES = 6  # in a sum that is expanded

Turn: TypeAlias = tuple[Poly, Poly]  # the cosine and the sine of an angle
_NO_TURN: Turn = constant(1), constant(0)


def _compose(one: Turn, other: Turn) -> Turn:
    return one[0] * other[0] - one[1] * other[1], one[1] * other[0] + one[0] * other[1]


def _repeat(turn: Turn, count: int) -> Turn:
    step = turn if count > 0 else (turn[0], -turn[1])
    return reduce(_compose, [step] * abs(count), _NO_TURN)


def _atoms(angle: Poly) -> Turn:
    return of(cos(to_term(angle))), of(sin(to_term(angle)))


@lru_cache(maxsize=256)
def _part_of_pi(part: Fraction) -> Turn:
    """The turn through part × π."""
    if (12 * part).denominator == 1:
        two, three = (of(Term("radicand", (number(k),)), Fraction(1, 2)) for k in (2, 3))
        quarter = two * Fraction(1, 4)
        return _repeat((quarter * (three + 1), quarter * (three - 1)), int(12 * part % 24))
    right_angles = round(2 * part)
    rest = part - Fraction(right_angles, 2)
    near = _repeat(_atoms(of(pi) * abs(rest)), 1 if rest > 0 else -1)
    return _compose(near, _repeat((constant(0), constant(1)), right_angles % 4))


def _unit_turn(scope: Scope, angle: Poly) -> Turn:
    term = to_term(angle)
    if term.op == "atan":
        cosine = scope.value(1 / sqrt(1 + term.args[0] ** 2))
        return cosine, cosine * read(term.args[0])
    if term.op == "asin":
        return scope.value(sqrt(1 - term.args[0] ** 2)), read(term.args[0])
    if is_whole(count := angle * of(pi, -1)):
        return scope.value(MINUS_ONE ** to_term(count)), constant(0)
    return _atoms(angle)


def _turn(scope: Scope, monomial: Monomial, value: Fraction) -> Turn:
    unit = single(monomial)
    if unit == of(pi):
        return _part_of_pi(value)
    if abs(value.numerator) > _MAX_MULTIPLE:
        return _repeat(_unit_turn(scope, unit * abs(value)), 1 if value > 0 else -1)
    return _repeat(_unit_turn(scope, unit * Fraction(1, value.denominator)), value.numerator)


@VALUES.on("cos", "sin")
def _cos_or_sin(scope: Scope, term: Term) -> Poly:
    angle = reduced(scope.value(term.args[0]))
    scope.uses(ADDITION)
    if len(angle.terms) > _MAX_ANGLES:
        return _atoms(angle)[term.op == "sin"]
    turns = (
        _turn(scope, m, Fraction(angle.terms[m])) for m in sorted(angle.terms, key=monomial_rank)
    )
    return reduce(_compose, turns, _NO_TURN)[term.op == "sin"]


@VALUES.on("asin", "atan")
def _inverse(scope: Scope, term: Term) -> Poly:
    def angle(u: Term) -> Poly:
        for part in (Fraction(k, 12) for k in range(-6, 7) if not u.free):
            cosine, sine = _part_of_pi(part)
            if is_zero(sine - read(u) * (cosine if term.op == "atan" else 1)):
                return of(pi) * part
        return of(Term(term.op, (u,)))

    return odd(scope, term.args[0], angle)


@AXIOMS.on("sin")
def _multiple_angle(atom: Term) -> Iterator[Term | Lemma]:
    """Relate a part of an angle to the whole, and a part of π to a multiple of π/12."""
    angle = read(atom.args[0])
    [(monomial, value), *others] = angle.terms.items()
    is_of_pi = single(monomial) == of(pi)
    parts = (12 * value if is_of_pi else value).denominator
    if not others and 1 < parts <= _MAX_MULTIPLE // 2:
        whole = _part_of_pi(value * parts) if is_of_pi else _atoms(angle * parts)
        yield ADDITION
        for one, other in zip(whole, _repeat(_atoms(angle), parts), strict=True):
            yield Eq(to_term(one), to_term(other))
