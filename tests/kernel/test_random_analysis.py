"""Random integrals and limits: whatever value the kernel gives, mpmath must confirm."""

import os
import random
from fractions import Fraction

import mpmath
import pytest
import sympy

from derive import Integral, Limit, Max, Min, Piecewise, exp, log, oo, sqrt
from derive.language.binding import substitute
from derive.language.functions import atan, cos, erf, sign, sin, tanh
from derive.language.symbols import real
from derive.language.terms import as_term, infinity_sign, number
from derive.language.to_sympy import to_sympy
from tests.claims import closed_form

COUNT = int(os.environ.get("DERIVE_RANDOM_CASES", "25"))
x, c = real("x"), real("c")


def small(draw):
    return number(Fraction(draw.choice([-3, -2, -1, 1, 2, 3, 4]), draw.choice([1, 1, 2])))


def factor(draw):
    k, line = small(draw), draw.choice([x, x, x, -x, 1 - x, x + 1, x - c, 2 * x + 1])
    return draw.choice(
        [
            *[line**k, abs(line) ** k, exp(k * line), exp(-(line**2)), exp(-abs(line))] * 2,
            *[log(line), log(abs(line)), (1 + line**2) ** k, exp(-(line**k)), Max(line, 0)],
            *[sign(line), cos(k * line), erf(line), 1 / (1 + exp(line)), (1 - x**2) ** k],
        ]
    )


def expression(draw, depth):
    if not depth:
        return draw.choice([x, x, x, 1 / x, c * x, small(draw), c])
    u, v = expression(draw, depth - 1), expression(draw, draw.randrange(depth))
    return draw.choice(
        [
            *[u + v, u - v, u * v, u / v, u / v, exp(u), log(u), log(1 + u), u ** small(draw)],
            *[sqrt(u), abs(u), Max(u, v), Min(u, v), sin(u), cos(u), atan(u), tanh(u), erf(u)],
            *[(1 + u) ** v, Piecewise((u, v > 0), (v, True)), exp(u) - 1, sign(u)],
        ]
    )


def evaluate(term, values):
    """With mpmath alone, and as written. Raises ArithmeticError where it is undefined."""
    if term in values:
        return values[term]
    if term.op == "piecewise":
        u, condition, v, _ = term.args
        return evaluate(u if evaluate(condition.args[0], values) > 0 else v, values)
    if term.op == "number":
        return mpmath.mpf(term.data.numerator) / term.data.denominator
    args = [evaluate(arg, values) for arg in term.args]
    if term.op in ("exp", "sin", "cos", "erf", "tanh", "pow") and abs(args[-1]) > 1e200:
        raise OverflowError
    named = {
        "add": lambda *parts: mpmath.fsum(parts),
        "mul": lambda *parts: mpmath.fprod(parts),
        "neg": lambda u: -u,
        "div": mpmath.fdiv,
        "pow": mpmath.power,
        "abs": abs,
        "max": max,
        "min": min,
    }
    result = (named.get(term.op) or getattr(mpmath, term.op))(*args)
    if isinstance(result, mpmath.mpc) or not mpmath.isfinite(result):
        raise ArithmeticError
    return result


def at(value, parameter):
    return float(sympy.N(to_sympy(substitute(value, {c: as_term(parameter)})), 30))


def test_integrals():
    closed = 0
    for seed in range(COUNT):
        draw = random.Random(seed)
        body = factor(draw) * factor(draw)
        ends = draw.choice([(0, 1), (0, oo), (-oo, oo), (-1, 1), (1, oo), (-oo, 0), (-2, 3)])
        value = closed_form(Integral(body, (x, *ends)))
        if value is None:
            continue
        closed += 1
        parameter = draw.choice([0, 0.5, -2, 1])
        low, high = (
            infinity_sign(e) * mpmath.inf if infinity_sign(as_term(e)) else e for e in ends
        )
        marks = {-30, -5, -1, -0.5, 0, 1, 5, 30, parameter}
        nodes = [low, *sorted(mark for mark in marks if low < mark < high), high]

        def integrand(point, body=body, parameter=parameter, nodes=nodes):
            try:
                return 0 if point in nodes else evaluate(body, {x: point, c: mpmath.mpf(parameter)})
            except OverflowError:
                return 0

        with mpmath.workdps(25):
            expected = float(mpmath.quad(integrand, nodes))
        assert at(value, parameter) == pytest.approx(expected, rel=1e-5, abs=1e-7), (body, ends)
    assert closed > COUNT / 10


def test_limits():
    found = 0
    for seed in range(3 * COUNT):
        draw = random.Random(seed)
        body = expression(draw, draw.choice([2, 3]))
        target, side = draw.choice([(0, 1), (0, -1), (oo, -1), (-oo, 1), (1, -1)])
        value = closed_form(Limit(body, x, target, "+" if side > 0 else "-"))
        if value is None:
            continue
        found += 1
        parameter = draw.choice([0, 0.5, -2, 1])
        with mpmath.workdps(400):
            step = side * mpmath.mpf(10) ** -40
            point = -1 / step if infinity_sign(as_term(target)) else target + step
            try:
                near = evaluate(body, {x: point, c: mpmath.mpf(parameter)})
            except (OverflowError, ZeroDivisionError):  # beyond the working precision
                continue
        # Logarithms approach their limits slowly.
        tolerance = 0.15 if "log" in str(body) else 1e-4
        assert float(near) == pytest.approx(at(value, parameter), abs=tolerance), (body, target)
    assert found > COUNT
