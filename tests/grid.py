"""Formulas in a few numbers, tried in ball arithmetic at every point of a grid."""

from fractions import Fraction
from itertools import product

from derive.evaluation.balls import enclose
from derive.language.binding import substitute
from derive.language.logic import negate
from derive.language.terms import number

REALS = [Fraction(v) for v in ("-7/2", "-2", "-1", "-2/3", "0", "1/2", "1", "7/5", "2", "5")]
INTEGERS = [Fraction(v) for v in range(-2, 4)]


def points(term):
    symbols = sorted(term.free, key=str)
    for values in product(*(INTEGERS if s.data.kind == "integer" else REALS for s in symbols)):
        yield dict(zip(symbols, map(number, values), strict=True))


def ball(term, point):
    return enclose(substitute(term, point), 128)


def fails(formula, point):
    """Whether a formula is clearly false."""
    if formula.op == "relation":
        gap = ball(formula.args[0] - formula.args[1], point)
        gap = 0 if abs(gap) < 1e-30 else gap  # so that π equals π
        wrong = {"=": abs(gap) > 0, "!=": gap == 0, "<": gap >= 0, ">": gap <= 0}
        return (wrong | {"<=": gap > 0, ">=": gap < 0})[formula.data]
    if formula.op == "truth":
        return not formula.data
    if formula.op == "implies":
        premise, conclusion = formula.args
        return fails(negate(premise), point) and fails(conclusion, point)
    return {"and": any, "or": all}[formula.op](fails(part, point) for part in formula.args)
