"""The places where a formula changes its behaviour, as one variable moves."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeAlias

from flint import fmpq, fmpq_poly

from derive.evaluation.balls import Number, Undecided, Undefined
from derive.language.binding import subterms
from derive.language.terms import Term, number

Valuation: TypeAlias = Callable[[Term], Number]
_MAX_DEGREE = 24
_MAX_BITS = 2500
_SHORT_BITS = 64
_ONE = fmpq_poly([1])

# By operator: the terms at whose zeros it has a kink, a jump, a pole or the edge of its domain.
_SWITCHES: dict[str, Callable[..., Iterable[Term]]] = {
    **dict.fromkeys(("abs", "sign", "log", "gamma", "loggamma"), lambda u: [u]),
    **dict.fromkeys(("asin", "acos", "acosh", "atanh"), lambda u: [u - 1, u + 1]),
    **dict.fromkeys(("min", "max"), lambda *args: [a - b for a, b in combinations(args[:6], 2)]),
    "relation": lambda a, b: [a - b],
    "div": lambda _, b: [b],
    "pow": lambda a, b: [] if b.op == "number" and b.data % 1 == 0 and b.data > 0 else [a],
    "factorial": lambda u: [u + 1],
    "polygamma": lambda _, u: [u],
}


@lru_cache(maxsize=1024)
def switches(*terms: Term) -> list[Term]:
    """The terms that matter where they vanish. A product stands for its factors."""
    found = [
        switch
        for part in subterms(*terms)
        if part.free and part.op in _SWITCHES
        for switch in _SWITCHES[part.op](*part.args)
    ]
    for switch in found:  # it grows as we go
        if switch.op in ("mul", "neg", "pow", "abs") and len(found) < 200:
            found.extend(switch.args if switch.op == "mul" else switch.args[:1])
    return [switch for switch in dict.fromkeys(found) if switch.free]


def rational(x: Number) -> Term:
    return number(Fraction(int(x.p), int(x.q)))


def rational_near(x: Number) -> Number:
    """The number itself if it is rational, or else a short rational close to it."""
    if type(x) is fmpq:
        return x
    mantissa, exponent = x.mid().man_exp()
    excess = max(0, mantissa.bit_length() - _SHORT_BITS)
    if abs(exponent + excess) > _MAX_BITS:
        raise Undecided
    return (mantissa >> excess) * fmpq(2) ** int(exponent + excess)


def rational_function(term: Term, x: Term, value: Valuation) -> tuple[Any, Any]:
    """Its numerator and denominator, uncancelled. `value` gives the coefficients."""
    try:
        return _Quotients(x, value).of(term)
    except Undefined:
        raise Undecided from None


class _Quotients:
    def __init__(self, x: Term, value: Valuation) -> None:
        self._x, self._value, self._done = x, value, {x: (fmpq_poly([0, 1]), _ONE)}

    def of(self, term: Term) -> tuple[Any, Any]:
        if term not in self._done:
            self._done[term] = self._new(term)
        return self._done[term]

    def _new(self, term: Term) -> tuple[Any, Any]:
        if self._x not in term.free:
            coefficient = self._value(term)
            if type(coefficient) is not fmpq or coefficient.height_bits() > _MAX_BITS:
                raise Undecided
            return fmpq_poly([coefficient]), _ONE
        if term.op not in ("add", "mul", "neg", "div", "pow"):
            raise Undecided
        above, below = self.of(term.args[0])
        if term.op == "neg":
            return -above, below
        if term.op == "pow":
            if self._x in term.args[1].free:
                raise Undecided
            n = self._value(term.args[1])
            if type(n) is not fmpq or n.q != 1 or abs(n) > _MAX_DEGREE:
                raise Undecided
            above, below = (above, below) if n >= 0 else (below, above)
            return _bounded(above ** abs(int(n.p)), below ** abs(int(n.p)))
        for a, b in map(self.of, term.args[1:]):
            a, b = (b, a) if term.op == "div" else (a, b)
            if term.op == "add" and b.is_one() and below.is_one():
                above += a
            else:
                above = above * b + a * below if term.op == "add" else above * a
                above, below = _bounded(above, below * b)
        return above, below


def _bounded(above: Any, below: Any) -> tuple[Any, Any]:
    for polynomial in (above, below):
        if polynomial.degree() > _MAX_DEGREE or polynomial.numer().height_bits() > 4 * _MAX_BITS:
            raise Undecided
    return above, below


def split(polynomial: Any) -> tuple[list[Number], list[Any]]:
    """Its rational roots, and its other irreducible factors."""
    factors = [factor for factor, _ in polynomial.factor()[1]] if polynomial.degree() > 0 else []
    roots = [fmpq(-f[0]) / f[1] for f in factors if f.degree() == 1]
    return roots, [f for f in factors if f.degree() > 1]


def real_roots(polynomial: Any) -> list[Number]:
    """Exact where rational, and otherwise close."""
    roots, others = split(polynomial)
    for factor in others:
        if factor.numer().height_bits() < 400:
            roots += [rational_near(z.real) for z, _ in factor.complex_roots() if z.imag == 0]
    return roots


def exact_landmarks(body: Term, x: Term, value: Valuation) -> list[Number]:
    """The rational zeros of the body's rational switches, in order."""
    found: list[Number] = []
    for switch in switches(body):
        if x in switch.free:
            with suppress(Undecided):
                found += split(rational_function(switch, x, value)[0])[0]
    return distinct(sorted(found))


def distinct(numbers: Iterable[Number]) -> list[Number]:
    # Hashing an fmpq goes through Fraction, and is slow.
    return list({(x.p, x.q): x for x in numbers}.values())
