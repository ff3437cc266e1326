"""The normal form: a sum of rational multiples of products of powers of atoms.

An atom is a term that ring arithmetic cannot look into. Four kinds obey a relation:

    group(p)      the sum p, as a denominator; its exponent is a negative integer
    radicand(p)   p, known to be >= 0; its exponent lies strictly between 0 and 1
    abs(p)        its exponent is 1, as |p|² = p²
    (-1)**k       its exponent is 1, as k is an integer

`exp` atoms take any rational exponent, and all other atoms any integer. Every identity used here
holds wherever its operands are defined. Whether they are is `Scope.gaps`'s business.
"""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from derive.errors import TooLargeError
from derive.kernel.proofs import RejectedError
from derive.language.terms import Term, number, product, total

MAX_PRODUCTS = 200_000  # of monomials, in one multiplication
MAX_BITS = 100_000  # of a coefficient

Rational: TypeAlias = int | Fraction
Monomial: TypeAlias = frozenset[tuple[Term, Rational]]
UNIT: Monomial = frozenset()
_NOUGHT = Fraction(0)
MINUS_ONE = number(-1)
_WITH_RELATION = frozenset({"group", "radicand", "abs", "pow"})


class Poly:
    __slots__ = ("_atoms", "_hash", "terms")

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        """It keeps the dictionary. Most coefficients are `int`s, which are far quicker."""
        self.terms = terms if all(terms.values()) else {m: c for m, c in terms.items() if c}
        self._hash: int | None = None
        self._atoms: list[Term] | None = None

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        return f"Poly({to_term(self)})"

    def __add__(self, other: Poly | Rational) -> Poly:
        return add_all([self, other if isinstance(other, Poly) else constant(other)])

    def __neg__(self) -> Poly:
        return Poly({monomial: -value for monomial, value in self.terms.items()})

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            if (scale := _simplest(other)) == 1:
                return self
            return Poly({m: _simplest(value * scale) for m, value in self.terms.items()})
        if len(other.terms) == 1 and UNIT in other.terms:
            return self * other.terms[UNIT]
        if len(self.terms) == 1 and UNIT in self.terms:
            return other * self.terms[UNIT]
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise TooLargeError(f"expanding it takes more than {MAX_PRODUCTS} products")
        terms: dict[Monomial, Rational] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                for monomial, c in _multiply(left, right):
                    value = a * b if c == 1 else a * b * c
                    terms[monomial] = terms[monomial] + value if monomial in terms else value
        return Poly(terms)

    def __truediv__(self, divisor: Rational) -> Poly:
        return self * Fraction(divisor.denominator, divisor.numerator)

    def __pow__(self, exponent: int) -> Poly:
        """A negative power of a sum does not factor it; `factors.inverse` does."""
        if len(self.terms) == 1:
            [(monomial, value)] = self.terms.items()
            powers = {atom: power * exponent for atom, power in monomial}
            return from_powers(powers) * rational_power(value, exponent)
        if not self and exponent:
            if exponent < 0:
                raise RejectedError("it divides by zero")
            return self
        if exponent < 0:
            if below := {atom: -k for atom, k in lowest_powers(self).items() if k < 0}:
                # A group has no denominators of its own.
                above = from_powers({atom: -k * exponent for atom, k in below.items()})
                return scaled(self, below) ** exponent * above
            scale, base = primitive(self)
            return of(Term("group", (to_term(base),)), exponent) * rational_power(scale, exponent)
        if exponent > 2000 or math.comb(len(self.terms) + exponent, exponent) > MAX_PRODUCTS:
            raise TooLargeError(f"the power {exponent} of a sum is too large to expand")
        return multiply_all([self] * exponent)

    @property
    def rational(self) -> Fraction | None:
        """Its value, if it has no atoms."""
        return self.offset if len(self.terms) == (UNIT in self.terms) else None

    @property
    def offset(self) -> Fraction:
        return Fraction(self.terms[UNIT]) if UNIT in self.terms else _NOUGHT

    @property
    def height(self) -> Fraction:
        """The largest size of a coefficient."""
        return max(abs(Fraction(value)) for value in self.terms.values())

    @property
    def atoms(self) -> list[Term]:
        if self._atoms is None:
            self._atoms = sorted({atom for pairs in self.terms for atom, _ in pairs}, key=rank)
        return self._atoms

    @property
    def free(self) -> frozenset[Term]:
        return frozenset().union(*(atom.free for monomial in self.terms for atom, _ in monomial))

    def split(self, variable: Term) -> dict[Monomial, Poly]:
        """The coefficient, free of `variable`, of each product of atoms that depend on it."""
        parts: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, value in self.terms.items():
            moving = frozenset(pair for pair in monomial if variable in pair[0].free)
            parts.setdefault(moving, {})[monomial - moving] = value
        return {moving: Poly(parts[moving]) for moving in sorted(parts, key=monomial_rank)}

    def coefficients(self, variable: Term) -> dict[int, Poly] | None:
        """By degree, if it is a polynomial in `variable`."""
        found = {}
        for moving, coefficient in self.split(variable).items():
            if any(atom is not variable or power < 0 for atom, power in moving):
                return None
            found[int(dict(moving).get(variable, 0))] = coefficient
        return found


def _simplest(value: Rational) -> Rational:
    return value.numerator if value.denominator == 1 else value


def constant(value: Rational) -> Poly:
    return Poly({UNIT: _simplest(value)})


@lru_cache(maxsize=1 << 14)
def single(monomial: Monomial) -> Poly:
    return Poly({monomial: 1})


@lru_cache(maxsize=1 << 14)
def of(atom: Term, exponent: Rational = 1) -> Poly:
    return from_powers({atom: exponent})


def add_all(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for poly in polys:
        for monomial, value in poly.terms.items():
            terms[monomial] = terms[monomial] + value if monomial in terms else value
    return Poly(terms)


def multiply_all(polys: Iterable[Poly]) -> Poly:
    result = None
    for poly in polys:
        result = poly if result is None else result * poly
    return constant(1) if result is None else result


def rational_power(value: Rational, exponent: int) -> Fraction:
    if (max(abs(value.numerator), value.denominator).bit_length() - 1) * abs(exponent) > MAX_BITS:
        raise TooLargeError(f"a number in it has more than {MAX_BITS} bits")
    return Fraction(value) ** exponent


def is_parity(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[0] is MINUS_ONE


def from_powers(powers: Mapping[Term, Rational]) -> Poly:
    """The product of atoms to any powers, with the relations above applied."""
    kept, expanded = [], []
    for atom, power in powers.items():
        if atom.op in _WITH_RELATION:
            whole = _whole_part(atom, power)
            power -= whole
            if whole and not is_parity(atom):
                expanded.append(read(atom.args[0]) ** whole)
        if power:
            kept.append((atom, _simplest(power)))
    return multiply_all([single(frozenset(kept)), *expanded])


def _whole_part(atom: Term, power: Rational) -> int:
    if atom.op == "group":
        return max(int(power), 0)
    if atom.op == "radicand":
        return math.floor(power)
    return int(power // 2 * 2) if atom.op == "abs" or is_parity(atom) else 0


@lru_cache(maxsize=1 << 16)
def _multiply(left: Monomial, right: Monomial) -> tuple[tuple[Monomial, Rational], ...]:
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(from_powers(powers).terms.items())


def lowest_powers(poly: Poly) -> dict[Term, Rational]:
    """For each atom, its least exponent in any monomial."""
    monomials = [dict(monomial) for monomial in poly.terms]
    return {atom: min(powers.get(atom, 0) for powers in monomials) for atom in poly.atoms}


def scaled(poly: Poly, powers: Mapping[Term, Rational]) -> Poly:
    """poly × the product of `powers`, which cancel its denominators before they are expanded."""
    factor = frozenset(powers.items())
    return add_all(
        Poly({result: value * scale for result, scale in _multiply(monomial, factor)})
        for monomial, value in poly.terms.items()
    )


@lru_cache(maxsize=1 << 16)
def rank(term: Term) -> tuple[bool, int, tuple[int, ...]]:
    """An order on terms that does not depend on which copy stands for a bound variable."""
    if term.op == "symbol" and term.data.serial:
        return True, 0, (term.data.serial,)
    if not term.args:
        return False, hash(term), ()
    ranks = [rank(arg) for arg in term.args]
    shape = hash((zlib.crc32(f"{term.op}{term.data}".encode()), *(part[1] for part in ranks)))
    serials = tuple(serial for part in ranks for serial in part[2])[:16]
    return any(symbol.data.serial for symbol in term.free), shape, serials


@lru_cache(maxsize=1 << 16)
def monomial_rank(monomial: Monomial) -> tuple[Any, ...]:
    """Graded lexicographic order, in which bound variables weigh most."""
    ranked = sorted(((rank(atom), power) for atom, power in monomial), reverse=True)
    bound_degree = sum(power for key, power in ranked if key[0])
    return bound_degree, sum(power for _, power in ranked), ranked


@lru_cache(maxsize=1 << 14)
def primitive(poly: Poly) -> tuple[Fraction, Poly]:
    """(c, p) with poly = c·p, where p has coprime integer coefficients and leads with a plus."""
    values = poly.terms.values()
    scale = Fraction(
        math.gcd(*(value.numerator for value in values)),
        math.lcm(*(value.denominator for value in values)),
    )
    if poly.terms[max(poly.terms, key=monomial_rank)] < 0:
        scale = -scale
    return scale, poly if scale == 1 else poly * (1 / scale)


@lru_cache(maxsize=1 << 14)
def to_term(poly: Poly) -> Term:
    summands = []
    for monomial in sorted(poly.terms, key=monomial_rank, reverse=True):
        value = poly.terms[monomial]
        pairs = sorted(monomial, key=lambda pair: rank(pair[0]))
        factors = [atom if power == 1 else atom ** number(power) for atom, power in pairs]
        summands.append(product(factors if value == 1 else [number(value), *factors]))
    return total(summands)


@lru_cache(maxsize=1 << 14)
def read(term: Term) -> Poly:
    """Undo `to_term`, also for sums, products and whole powers of what it made."""
    match term:
        case Term("number"):
            return constant(term.data)
        case Term("add", parts):
            return add_all(map(read, parts))
        case Term("mul", parts):
            return multiply_all(map(read, parts))
        case Term("neg", (inner,)):
            return -read(inner)
        case Term("div", (above, below)):
            return read(above) * read(below) ** -1
        case Term("pow", (Term("group" | "radicand" | "exp") as atom, Term("number") as power)):
            return of(atom, power.data)
        case Term("pow", (base, Term("number") as power)):
            if power.data.denominator != 1:
                raise RejectedError("`{}` is not in normal form", term)
            return read(base) ** int(power.data)
    return of(term)


def is_whole(poly: Poly) -> bool:
    """Whether it is a polynomial in integers, with integer coefficients."""
    return all(
        value.denominator == 1 and all(power > 0 and _is_integer(atom) for atom, power in monomial)
        for monomial, value in poly.terms.items()
    )


def _is_integer(atom: Term) -> bool:
    if atom.op in ("symbol", "index"):
        return bool((atom if atom.op == "symbol" else atom.args[0]).data.kind == "integer")
    if atom.op == "abs":
        return is_whole(read(atom.args[0]))
    return atom.op in ("floor", "ceiling") or is_parity(atom)


def slope_of(poly: Poly, k: Term) -> Poly | None:
    """The coefficient of k, if it is linear in k."""
    degrees = poly.coefficients(k)
    return degrees[1] if degrees is not None and degrees.keys() - {0} == {1} else None
