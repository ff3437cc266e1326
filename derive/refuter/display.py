"""A point and its two values, as the reader sees them."""

from flint import arb, fmpq

from derive.evaluation.balls import Number, precision
from derive.language.binding import substitute, transform
from derive.language.terms import ONE, ZERO, Term, product, total
from derive.refuter.budget import BITS
from derive.refuter.evaluator import at_once
from derive.refuter.examples import COINS
from derive.refuter.problems import Problem
from derive.refuter.roots import rational
from derive.refuter.trials import Point

_SHORT_BITS = 64


def assignment(problem: Problem, point: Point) -> tuple[tuple[Term, Term], ...]:
    """The claim's own symbols and functions, with their values."""
    values = {x: rational(number) for x, number in point.items()}
    shown = []
    for name, value in problem.shown:
        # A function's arguments stay symbols, and an unknown that nothing mentions may be 1.
        arguments = name.free if name.op == "apply" else frozenset()
        chosen = {x: values.get(x, ONE) for x in value.free - arguments - COINS.keys()}
        with precision(BITS):
            shown.append((name, transform(substitute(value, chosen), _tidy)))
    return tuple(shown)


def _tidy(term: Term) -> Term:
    if term.args and not term.free and type(number := at_once(term)) is fmpq:
        return rational(number)
    if term.op == "neg" and term.args[0].op == "neg":
        return term.args[0].args[0]
    if term.op == "provided":
        return term.args[0]
    if term.op == "add":
        return total([arg for arg in term.args if arg is not ZERO])
    if term.op == "mul":
        return ZERO if ZERO in term.args else product([a for a in term.args if a is not ONE])
    return term


def _written(x: Number, digits: int) -> str:
    if type(x) is fmpq and x.q == 1 and x.height_bits() <= _SHORT_BITS:
        return str(x)
    ball = arb(x)
    if ball.rel_accuracy_bits() < 14:
        written = str(ball.str(digits)).strip("[]").replace("+/-", "±")
        return f"0 {written}" if written.startswith("±") else written
    mantissa, e, exponent = str(ball.str(digits, radius=False)).partition("e")
    is_exact = type(x) is fmpq and "." in mantissa
    return (mantissa.rstrip("0").rstrip(".") if is_exact else mantissa) + e + exponent


def both_values(lhs: Number, rhs: Number) -> tuple[str, str]:
    """Exact if short, and otherwise with enough digits to tell them apart."""
    if all(type(x) is fmpq and x.height_bits() <= _SHORT_BITS for x in (lhs, rhs)):
        return str(lhs), str(rhs)
    with precision(8192):
        gap, size = arb(lhs - rhs).abs_lower(), arb(lhs).abs_upper()
        shared = float((size / gap).log() / arb(10).log()) if gap > 0 and size > gap else 0
        digits = min(2000, max(6, int(shared) + 3))
        return _written(lhs, digits), _written(rhs, digits)
