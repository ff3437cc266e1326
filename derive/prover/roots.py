"""Guesses at the points where a normal form vanishes. Nothing relies on their being right."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from derive.errors import TooLargeError
from derive.kernel.algebra.factors import canonical, factored, inverse
from derive.kernel.algebra.poly import UNIT, Poly, constant, of, read, single, to_term
from derive.kernel.algebra.powers import exponential, logarithm, magnitude_power
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.language.terms import Term


def roots(scope: Scope, poly: Poly, x: Term, depth: int = 3) -> Iterator[Poly]:
    """Values of the symbol x."""
    with suppress(RejectedError, TooLargeError):
        for atom, _ in factored(poly)[1] if depth else ():
            if atom is x:
                yield constant(0)
            elif atom.op == "group" and x in atom.free:
                yield from _of_sum(scope, read(atom.args[0]), x, depth - 1)
            elif atom.op in ("log", "radicand", "abs", "atan", "erf", "sin"):
                yield from roots(scope, read(atom.args[0]) - (atom.op == "log"), x, depth - 1)


def _of_sum(scope: Scope, poly: Poly, x: Term, depth: int) -> Iterator[Poly]:
    parts = poly.split(x)
    moving = [monomial for monomial in parts if monomial]
    if not moving:
        return
    if all(to_term(single(monomial)).op == "log" for monomial in moving):
        logs = poly * inverse(parts[moving[0]])
        if all(value.rational is not None for m, value in logs.split(x).items() if m):
            yield from roots(scope, exponential(logs) - 1, x, depth)
    elif len(parts) == 2:
        (low, low_factor), (high, high_factor) = parts.items()
        ratio, target = single(high) * single(low) ** -1, -low_factor * inverse(high_factor)
        if ratio == of(x):
            yield canonical(target)
        else:
            yield from _of_logs(scope, ratio, target, x)
    elif (powers := poly.coefficients(x)) and max(powers) == 2:
        c, b, a = (powers.get(degree, constant(0)) for degree in range(3))
        spread = magnitude_power(scope, b * b - a * c * 4, Fraction(1, 2))
        yield from ((spread * side - b) * inverse(a * 2) for side in (1, -1))


def _of_logs(scope: Scope, ratio: Poly, target: Poly, x: Term) -> Iterator[Poly]:
    """Where a product of powers and exponentials meets a target."""
    parts = (logarithm(scope, ratio) - logarithm(scope, target)).split(x)
    rest = parts.pop(UNIT, constant(0))
    if len(parts) == 1:
        [(monomial, factor)] = parts.items()
        inner, value = to_term(single(monomial)), -rest * inverse(factor)
        if inner.op == "log":
            inner, value = inner.args[0], exponential(canonical(value))
        if (line := read(inner).coefficients(x)) and max(line) == 1:
            yield canonical((value - line.get(0, constant(0))) * inverse(line[1]))
