"""Sine, cosine and their inverses. Sums of angles are expanded, down to single products."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache, reduce
from typing import TypeAlias

from derive.kernel.axioms import same_order
from derive.kernel.factors import is_zero, reduced
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.operators.sigmoids import odd
from derive.kernel.poly import (
    MINUS_ONE,
    Monomial,
    Poly,
    constant,
    monomial_rank,
    of,
    read,
    single,
    to_term,
)
from derive.kernel.rules import schema
from derive.kernel.scope import Scope
from derive.kernel.smt import is_whole
from derive.kernel.tables import AXIOMS, DOMAINS, INCREASING, VALUES
from derive.language.functions import asin, cos, sin, sqrt
from derive.language.logic import Eq, Ne, implies
from derive.language.terms import TRUE, ZERO, Term, number, pi

ADDITION = lemma(
    "Addition of angles",
    r"\cos(u + v) + i \sin(u + v) = (\cos u + i \sin u)(\cos v + i \sin v)",
    "For real u and v. In particular, cos² u + sin² u = 1.",
)
SINE_SIGN = lemma(
    "Sign of the sine", r"0 < \sin u < u", "For 0 < u < π. The sine is 0 at 0 and at π."
)
INVERSE_RANGE = lemma(
    "Ranges of the inverse sine and tangent",
    r"|\arcsin u| \le \tfrac{\pi}{2}, \quad |\arctan u| < \tfrac{\pi}{2}",
    "Where they are defined. Both are odd and increasing.",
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


@VALUES.on("tan")
def _tan(scope: Scope, term: Term) -> Poly:
    return scope.value(sin(term.args[0]) / cos(term.args[0]))


@VALUES.on("acos")
def _acos(scope: Scope, term: Term) -> Poly:
    return scope.value(pi / 2 - asin(term.args[0]))


@VALUES.on("asin", "atan")
def _inverse(scope: Scope, term: Term) -> Poly:
    def angle(u: Term) -> Poly:
        for part in (Fraction(k, 12) for k in range(-6, 7) if not u.free):
            cosine, sine = _part_of_pi(part)
            if is_zero(sine - read(u) * (cosine if term.op == "atan" else 1)):
                return of(pi) * part
        return of(Term(term.op, (u,)))

    return odd(scope, term.args[0], angle)


def _in_unit_interval(u: Term) -> Term:
    return (u >= -1) & (u <= 1)


DOMAINS.on("tan")(lambda term: Ne(cos(term.args[0]), 0))
DOMAINS.on("asin", "acos")(lambda term: _in_unit_interval(term.args[0]))
INCREASING.on("asin")(_in_unit_interval)
INCREASING.on("atan")(lambda u: TRUE)


@AXIOMS.on("sin", "cos")
def _circle(atom: Term) -> Iterator[Term | Lemma]:
    u = atom.args[0]
    yield from (ADDITION, SINE_SIGN, Eq(cos(u) ** 2 + sin(u) ** 2, 1))
    if atom.op == "cos":
        for side in (u, -u):
            yield implies((side >= 0) & (2 * side < 3 * pi), same_order(atom, ZERO, pi, 2 * side))
        return
    yield implies((u > 0) & (u < 2 * pi), same_order(atom, ZERO, pi, u) & (atom < u))
    yield implies((u < 0) & (u > -2 * pi), same_order(atom, ZERO, -pi, u) & (atom > u))
    yield implies(Eq(u, 0), Eq(atom, 0))
    yield from _multiple_angle(read(u))


def _multiple_angle(angle: Poly) -> Iterator[Term]:
    """Relate a part of an angle to the whole, and a part of π to a multiple of π/12."""
    [(monomial, value), *others] = angle.terms.items()
    is_of_pi = single(monomial) == of(pi)
    parts = (12 * value if is_of_pi else value).denominator
    if not others and 1 < parts <= _MAX_MULTIPLE // 2:
        whole = _part_of_pi(value * parts) if is_of_pi else _atoms(angle * parts)
        for one, other in zip(whole, _repeat(_atoms(angle), parts), strict=True):
            yield Eq(to_term(one), to_term(other))


@AXIOMS.on("asin", "atan")
def _inverse_range(atom: Term) -> Iterator[Term | Lemma]:
    u = atom.args[0]
    yield INVERSE_RANGE
    if atom.op == "atan":
        yield (2 * atom > -pi) & (2 * atom < pi) & same_order(atom, ZERO, u, ZERO)
    else:
        ends = (same_order(2 * atom, k * pi, u, number(k)) for k in (-1, 0, 1))
        yield from (implies(_in_unit_interval(u), end) for end in ends)


@schema("small angle", SINE_SIGN)
def _small_angle(u: Term) -> Term:
    return implies((u > -pi) & (u < pi), same_order(sin(u), ZERO, u, ZERO))
