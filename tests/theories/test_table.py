"""Each entry of the tables of integrals and sums: against mpmath, in the kernel, and spoiled."""

import operator
import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import product
from unittest.mock import patch

import mpmath
import pytest

from derive import (
    Eq,
    ForAll,
    Integral,
    Sum,
    binomial,
    cos,
    erf,
    exp,
    factorial,
    gamma,
    indexed,
    integer,
    log,
    oo,
    pi,
    real,
    sin,
    sqrt,
)
from derive.engine.judge import judge
from derive.errors import InternalError
from derive.kernel.algebra.poly import to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.integrals import closed_forms
from derive.kernel.integrals.ranges import evaluate, pieces
from derive.kernel.proofs import Guide
from derive.kernel.scope import Scope
from derive.kernel.statements import substitution
from derive.language.binding import contains, substitute
from derive.language.claims import Claim
from derive.language.functions import cases_of, provided
from derive.language.logic import ALLOWED_SIGNS
from derive.language.operators import spellings
from derive.language.terms import ONE, ZERO, Term, number
from derive.prover import scope_of
from derive.prover.hints.entries import part, table
from derive.theories import TABLE, Entry, Lambda, integrals, sums
from tests.claims import PATIENCE

REALS = [Fraction(n, 4) for n in (-11, -7, -3, -1, 0, 0, 2, 3, 5, 6, 9)]
HALF = number(Fraction(1, 2))
x, y, k, n = real("x"), real("y"), integer("k"), integer("n")


MPMATH = {op: getattr(mpmath, name) for op, name in spellings("mpmath").items()} | {
    "add": lambda *parts: mpmath.fsum(parts),
    "mul": lambda *parts: mpmath.fprod(parts),
    "neg": operator.neg,
    "div": operator.truediv,
    "pow": mpmath.power,
    "max": max,
    "polygamma": lambda order, u: mpmath.psi(int(order), u),
    "infinity": lambda: mpmath.inf,
    "group": operator.pos,
    "radicand": operator.pos,
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
}


def by_mpmath(term, point):
    """The value of a term, by nothing that the kernel uses."""
    match term:
        case Term("symbol"):
            return point[term]
        case Term("number" | "truth", _, value):
            return mpmath.mpf(value.numerator) / value.denominator
        case Term("constant", _, name):
            return +getattr(mpmath, name.removesuffix("_gamma"))
        case Term("provided", (value, _)):
            return by_mpmath(value, point)
        case Term("relation", (lhs, rhs), sign):
            return mpmath.sign(by_mpmath(lhs - rhs, point)) in ALLOWED_SIGNS[sign]
        case Term("piecewise"):
            return next(by_mpmath(v, point) for v, c in cases_of(term) if by_mpmath(c, point))
        case Term("integral" | "sum" as op, (body, variable, *ends)):
            lower, upper = (by_mpmath(end, point) for end in ends)
            add_up = integrated if op == "integral" else summed
            return add_up(lambda value: by_mpmath(body, point | {variable: value}), lower, upper)
    return MPMATH[term.op](*(by_mpmath(arg, point) for arg in term.args))


def integrated(function, lower, upper):
    marks = [mark for mark in (-30, -8, -3, 0, 1, 3, 8, 30) if lower < mark < upper]
    return mpmath.quad(function, [lower, *marks, upper], maxdegree=4)


def summed(function, first, last):
    head = int(min(last, first + 8))  # the first terms may be 0, which would look like the end
    rest = mpmath.nsum(function, [head + 1, last], tol=1e-9) if last == mpmath.inf else 0
    return mpmath.fsum(function(mpmath.mpf(j)) for j in range(int(first), head + 1)) + rest


@cache
def instances(entry):
    """Seeded values at which the hypotheses hold."""
    draw, found = random.Random(entry.name), []
    while len(found) < 4:
        values = {
            own.data.name: number(
                draw.randrange(5) if own.data.kind == "integer" else draw.choice(REALS)
            )
            for own in entry.symbols
        }
        if contains(entry.conclusion, "index"):
            values |= powers(entry, values)
        with suppress(ZeroDivisionError):
            at = substitution(entry, values.items())
            binder, value = map(at, entry.conclusion.args)
            facts = [at(fact) for fact in entry.hypotheses if fact.op != "forall"]
            facts.append(binder.args[2] < binder.args[3] + int(binder.op == "sum"))
            if all(by_mpmath(fact, {}) for fact in facts) and is_mild(entry, values):
                by_mpmath(value, {})
                found.append(values)
    return found


def powers(entry, values):
    """Sequences with the ratios that the entry asks of them."""
    [step] = [fact for fact in entry.hypotheses if fact.op == "forall"][:1]
    ratio = Term("mul", (ONE, *step.args[0].args[1].args[1].args[:-1]))
    ratio = substitute(ratio, {own: values[own.data.name] for own in ratio.free})
    falling = 2 * values["y"] ** (values["n"] - k) if "y" in values else ONE
    return {"g": Lambda((k,), 3 * ratio ** (k - values["m"])), "h": Lambda((k,), falling)}


def is_mild(entry, values):
    """Quadrature cannot follow a strong pole, a slow tail or a long wave."""
    if entry in (integrals.GAMMA, integrals.BETA, integrals.BETA_PRIME):
        s, c, r = (values.get(name, ONE).data for name in "scr")
        at_the_end = -r * c - s if entry is integrals.BETA_PRIME else r + 1
        return min(abs(s), abs(c), at_the_end) >= Fraction(3, 4)
    return entry not in integrals.DAMPED_WAVE.values() or abs(values["b"].data) >= 1


@pytest.mark.parametrize("name", TABLE)
def test_an_entry_agrees_with_mpmath(name):
    entry, sizes = TABLE[name], []
    for values in instances(entry):
        sides = map(substitution(entry, values.items()), entry.conclusion.args)
        expected, value = (float(by_mpmath(side, {})) for side in sides)
        assert value == pytest.approx(expected, rel=1e-6, abs=1e-8), values
        sizes.append(abs(expected))
    assert max(sizes) > 1e-4  # or a wrong factor would pass


@pytest.mark.parametrize("name", [name for name, entry in TABLE.items() if entry.parameters])
def test_an_entry_may_be_differentiated_under_the_sign(name):
    entry = TABLE[name]
    for values, parameter in product(instances(entry)[:2], entry.parameters):
        at = substitution(entry, (values | {parameter.data.name: y}).items())
        (binder, value), point = map(at, entry.conclusion.args), values[parameter.data.name]
        inside = Term(binder.op, (derivative(binder.args[0], y), *binder.args[1:]))
        expected, slope = (
            float(by_mpmath(substitute(side, {y: point}), {}))
            for side in (inside, derivative(value, y))
        )
        assert slope == pytest.approx(expected, rel=1e-6, abs=1e-8), values


a, b, r, m = real("a"), real("b"), real("r"), integer("m")
bump = exp(b * x - x**2)
USES = [
    *(
        Integral(body, (x, *ends))
        for body in (bump, x**3 * bump, x * exp(-a * x) * cos(b * x), x**2 * exp(-a * x))
        for ends in ((r, 2), (r, oo))
    ),
    *(Integral(body, (x, -oo, r)) for body in (bump, x * bump, exp(a * x) * sin(x), exp(a * x))),
    *(Integral(body, x) for body in (x**4 * bump, x * bump * sin(r * x), x * bump * erf(x + b))),
    *(Integral(body, (x, r, 2)) for body in (x**3, x * cos(b * x) ** 2)),
    Integral(x**a * log(x) * exp(-2 * x**2), (x, 0, oo)),
    Integral(x**a * log(1 - x), (x, 0, 1)),
    Integral(x**a / (1 + x) ** (a + 3), (x, 0, oo)),
    *(Sum(term, (k, m, n)) for term in (ONE, k**2, k * r**k * a ** (n - k), log(2 * k + 1))),
    Sum(log(n + 1 - k), (k, m, n)),
    *(Sum(k * binomial(n, k) * r**k * a ** (n - k), (k, ends, n - ends)) for ends in (0, 1)),
    *(
        Sum(k * weight * r**k, (k, first, oo))
        for weight in (ONE, 1 / factorial(k), binomial(b, k), gamma(a + k) / factorial(k))
        for first in (0, 2)
    ),
    *(
        Sum(sign**k * r ** (2 * k) / factorial(2 * k + odd), (k, 0, oo))
        for sign, odd in product((1, -1), (0, 1))
    ),
    *(
        Sum(sign**k / below, (k, 1, oo))
        for sign, below in product((1, -1), ((k + a) ** 2, (k + a) * (k + a + HALF)))
    ),
    Sum(r**k / k, (k, 3, oo)),
]
FACTS = [a > 1, r > -1, r < 1, m >= 0, n >= m, n >= 3]
POINT = {a: 1.25, b: -0.5, r: -0.375, m: 2, n: 5}


@cache
def evaluated(binder):
    """The kernel's value, and the entries that it used."""
    scope = scope_of(FACTS)
    assert not scope.gaps(binder)
    value = to_term(scope.value(binder))
    return value, {own.name for own in scope.used if isinstance(own, Entry)}, scope.guide.hints


@pytest.mark.parametrize("binder", USES, ids=str)
def test_the_kernel_applies_an_entry_and_refuses_twice_as_much(binder):
    value, _, hints = evaluated(binder)
    point = {symbol: mpmath.mpf(own) for symbol, own in POINT.items()}
    assert not contains(value, "sum", "integral")
    assert float(by_mpmath(value, point)) == pytest.approx(float(by_mpmath(binder, point)), 1e-6)
    doubled = {
        question: [
            ("table", *((2 * c, *rest) for c, *rest in hint[1:])) if hint[0] == "table" else hint
            for hint in own
        ]
        for question, own in hints.items()
    }
    assert contains(to_term(Scope(Guide(doubled)).anew(FACTS).value(binder)), binder.op)


def test_every_entry_is_used():
    assert {name for binder in USES for name in evaluated(binder)[1]} == TABLE.keys()


def test_a_wrong_entry_is_a_loud_disagreement():
    whole, value = integrals.GAUSSIAN.conclusion.args
    doubled = replace(integrals.GAUSSIAN, conclusion=Eq(whole, 2 * value))
    with (
        patch.dict(TABLE, {doubled.name: doubled}),
        patch.object(closed_forms, "_specialised", closed_forms._specialised.__wrapped__),
        patch.object(closed_forms, "_instance", closed_forms._instance.__wrapped__),
        pytest.raises(InternalError, match="yet it has a counterexample"),
    ):
        judge(Claim.of(Integral(exp(-(x**2)), x), "=", 2 * sqrt(pi)), PATIENCE)


def follows(binder, hint, given=()):
    """Whether the kernel takes a hint for a binder of one piece, and needs no condition."""
    scope = scope_of(given)
    [(piece, _)] = pieces(scope, binder)
    term = evaluate(piece, hint(piece.variable) if callable(hint) else hint)
    return term is not None and not scope.gaps(term)


bell, decay = Integral(exp(-(x**2)), x), Integral(exp(-x), (x, 0, oo))
halves, u = Sum(2**-k, (k, 0, oo)), indexed("u")
GAUSSIAN = integrals.GAUSSIAN
TO_INFINITY = integrals.EXPONENTIAL[False, True]


def geometric(ratio, power, scale=1, order=0):
    return table(part(sums.GEOMETRIC_SERIES, scale, i=order, m=0, x=ratio, g=Lambda((k,), power)))


def changed(old, lower, upper, **values):
    """∫ exp(-x) from 0, by a change of variable and then an exponential."""

    def hint(_):
        change = Integral(old, (y, lower, upper))
        new = Integral(exp(-old), (y, lower, upper))
        [(piece, _)] = pieces(scope_of(), new)
        return "substitution", change, (piece.atom, table(part(TO_INFINITY, n=0, **values)))

    return hint


def test_right_hints_pass():
    assert follows(bell, table(part(GAUSSIAN, n=0, a=1, b=0)))
    assert follows(decay, table(part(TO_INFINITY, n=0, b=-1, p=0)))
    assert follows(decay, changed(2 * y, 0, oo, b=-2, p=0))
    assert follows(halves, geometric(HALF, HALF**k))
    fractions = Sum(1 / (k * (k + 1)), (k, 1, 200))
    assert follows(fractions, lambda k: ("partial fractions", (ONE, 1 / k), (-ONE, 1 / (k + 1))))


WRONG = {
    "no such way": (bell, ("guess", ONE)),
    "no such entry": (bell, ("table", (ONE, "Pythagoras", (), ()))),
    "another integrand": (bell, table(part(GAUSSIAN, n=0, a=2, b=0))),
    "another coefficient": (bell, table(part(GAUSSIAN, 2, n=0, a=1, b=0))),
    "another range": (decay, table(part(TO_INFINITY, n=0, b=-1, p=1))),
    "a value left out": (bell, table(part(GAUSSIAN, n=0, a=1))),
    "a hypothesis that fails": (Integral(exp(x**2), x), table(part(GAUSSIAN, n=0, a=-1, b=0))),
    "an order that is negative": (
        Integral(x**-2, (x, 1, 2)),
        table(part(integrals.POWER, n=-2, p=1, q=2)),
    ),
    "an order that is not a number": (bell, table(part(GAUSSIAN, n=n, a=1, b=0))),
    "a derivative that is not allowed": (
        Integral(x * exp(-(x**2)), x),
        table(part(GAUSSIAN, 1, "b", n=0, a=1, b=0)),
    ),
    "a coefficient that varies": (
        Integral(x * exp(-(x**2)), x),
        lambda x: table(part(GAUSSIAN, x, n=0, a=1, b=0)),
    ),
    "a parameter that varies": (
        Integral(exp(-(x**4)), x),
        lambda x: table(part(GAUSSIAN, n=0, a=1, b=x - x**3)),
    ),
    "an undefined coefficient": (bell, table(part(GAUSSIAN, y / y, n=0, a=1, b=0))),
    "a condition for a value": (bell, table(part(GAUSSIAN, n=0, a=1, b=y > 0))),
    "an integral for a sum": (Sum(k, (k, 0, 200)), table(part(integrals.POWER, n=1, p=0, q=200))),
    "another ratio": (halves, geometric(HALF**2, HALF**k)),
    "a ratio that is too large": (Sum(2**k, (k, 0, oo)), geometric(2, 2**k)),
    "a sequence that is not geometric": (Sum(u[k], (k, 0, oo)), geometric(HALF, u[k])),
    "a sequence that is undefined": (halves, geometric(HALF, HALF**k * (k - 3) / (k - 3))),
    "a change that misses an end": (decay, changed(2 * y + 1, 0, oo, b=-2, p=0)),
    "a change that is not monotone": (decay, changed(y**2, -oo, oo, b=-1, p=0)),
    "a piece that is left open": (decay, ("substitution", Integral(2 * y, (y, 0, oo)))),
    "fractions with another sum": (
        Sum(1 / (k * (k + 1)), (k, 1, 200)),
        lambda k: ("partial fractions", (ONE, 1 / k), (ONE, 1 / (k + 1))),
    ),
    "fractions that diverge": (
        Sum(1 / (k * (k + 1)), (k, 1, oo)),
        lambda k: ("partial fractions", (ONE, 1 / k), (-ONE, 1 / (k + 1))),
    ),
    "parts in a list, whose terms would go unchecked": (
        Sum(1 / (k * (k + 1)), (k, 1, 200)),
        lambda k: ("partial fractions", [ONE, 1 / k], [-ONE, 1 / (k + 1)]),
    ),
    "a cut outside the range": (Sum(u[k], (k, 0, 200)), ("cut", number(300), False)),
    "a cut between integers": (Sum(u[k], (k, 0, 200)), ("cut", HALF, False)),
    "halves of what is not the whole line": (decay, ("additivity", ZERO, ("table",), ("table",))),
    "a way for another operator": (bell, ("matrix product",)),
}


@pytest.mark.parametrize(("binder", "hint"), WRONG.values(), ids=WRONG)
def test_a_wrong_hint_is_refused(binder, hint):
    assert not follows(binder, hint)


@pytest.mark.parametrize(
    "parts",
    [
        [part(TO_INFINITY, provided(1, Eq(y, 1)), n=0, b=-1, p=0)],
        [part(TO_INFINITY, n=0, b=provided(-1, Eq(y, 1)), p=0)],
        [part(TO_INFINITY, n=0, b=-1, p=0), part(TO_INFINITY, 0, n=0, b=y, p=0)],
    ],
)
def test_a_hint_cannot_choose_a_condition(parts):
    [(piece, _)] = pieces(scope_of(), decay)
    assert evaluate(piece, table(*parts)) is None


def test_a_recurrence_must_hold_on_the_whole_range():
    series, hint = Sum(u[k], (k, 0, oo)), geometric(HALF, u[k])
    assert follows(series, hint, [ForAll(Eq(u[k + 1], u[k] / 2), (k, 0, oo))])
    assert not follows(series, hint, [ForAll(Eq(u[k + 1], u[k] / 2), (k, 1, oo))])
