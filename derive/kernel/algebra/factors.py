"""Rational functions of atoms: common denominators, factors, remainders and the test for zero."""

import math
from fractions import Fraction
from functools import lru_cache

import flint

from derive.kernel.algebra.poly import (
    Monomial,
    Poly,
    Rational,
    add_all,
    constant,
    from_powers,
    lowest_powers,
    monomial_rank,
    primitive,
    read,
    scaled,
    single,
    to_term,
)
from derive.kernel.proofs import RejectedError
from derive.language.binding import contains
from derive.language.terms import Term

_MAX_DEGREE, _MAX_TERMS = 64, 2000  # larger polynomials stay unfactored
_MAX_REDUCTIONS = 40


def _has_groups(poly: Poly) -> bool:
    return any(atom.op == "group" for monomial in poly.terms for atom, _ in monomial)


def together(poly: Poly) -> tuple[Poly, dict[Term, Rational]]:
    """A numerator without `group` atoms, and the negative powers of groups that multiply it."""
    if not _has_groups(poly):
        return poly, {}
    below = {atom: power for atom, power in lowest_powers(poly).items() if atom.op == "group"}
    return scaled(poly, {atom: -power for atom, power in below.items()}), below


@lru_cache(maxsize=1 << 13)
def factored(poly: Poly) -> tuple[Fraction, tuple[tuple[Term, Rational], ...]]:
    """A coefficient and powers of atoms with this product; each sum is a `group` atom."""
    numerator, powers = together(poly)
    if all(power > 0 for pairs in numerator.terms for atom, power in pairs if atom.op == "cos"):
        numerator = min(numerator, _on_circle(numerator), key=lambda form: len(form.terms))
    if not numerator:
        return Fraction(0), ()
    common = lowest_powers(numerator)
    rest = scaled(numerator, {atom: -power for atom, power in common.items()})
    coefficient, rest = primitive(rest)
    powers |= common
    for factor, multiplicity in _irreducible(rest):
        if factor.rational is not None:
            coefficient *= factor.offset
            continue
        scale, factor = primitive(factor)
        coefficient *= scale**multiplicity
        group = Term("group", (to_term(factor),))
        powers[group] = powers.get(group, 0) + multiplicity
    return coefficient, tuple((atom, power) for atom, power in powers.items() if power)


def _irreducible(poly: Poly) -> list[tuple[Poly, int]]:
    """The factors of a primitive polynomial that no atom divides."""
    if poly.rational is not None:
        return []
    atoms, rows = poly.atoms, [dict(monomial) for monomial in poly.terms]
    roots = [math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in atoms]
    degrees = [
        tuple(int(row.get(atom, 0) * root) for atom, root in zip(atoms, roots, strict=True))
        for row in rows
    ]
    if max(map(max, degrees)) > _MAX_DEGREE or len(rows) > _MAX_TERMS:
        return [(poly, 1)]
    ring = flint.fmpz_mpoly_ctx.get(("x", len(atoms)), "lex")
    values = map(int, poly.terms.values())
    try:
        unit, factors = ring.from_dict(dict(zip(degrees, values, strict=True))).factor()
    except OverflowError:  # python-flint cannot sort factors with very large coefficients
        return [(poly, 1)]

    def monomial(exponents: tuple[int, ...]) -> Poly:
        rooted = zip(atoms, exponents, roots, strict=True)
        return from_powers({atom: Fraction(int(degree), root) for atom, degree, root in rooted})

    return [(constant(int(unit)), 1)] + [
        (add_all(monomial(row) * int(c) for row, c in factor.terms()), int(count))
        for factor, count in factors
    ]


def inverse(poly: Poly) -> Poly:
    coefficient, powers = factored(poly)
    if not coefficient:
        raise RejectedError("it divides by zero")
    return from_powers({atom: -power for atom, power in powers}) * (1 / coefficient)


def whole_power(poly: Poly, exponent: int) -> Poly:
    return poly**exponent if exponent >= 0 else inverse(poly) ** -exponent


def canonical(poly: Poly) -> Poly:
    """One form for each rational function of the atoms, for use as a function's argument."""
    if not _has_groups(poly):
        return poly
    coefficient, powers = factored(poly)
    return reduced(from_powers(dict(powers)) * coefficient)


def reduced(poly: Poly) -> Poly:
    """Divide numerators by their denominators, so that x/(x + 1) becomes 1 - 1/(x + 1)."""
    for _ in range(_MAX_REDUCTIONS if _has_groups(poly) else 0):
        after = add_all(_divide(monomial) * value for monomial, value in poly.terms.items())
        if after == poly:
            break
        poly = after
    return poly


@lru_cache(maxsize=1 << 13)
def _divide(monomial: Monomial) -> Poly:
    powers = dict(monomial)
    for group in (atom for atom in single(monomial).atoms if atom.op == "group"):
        base = read(group.args[0])
        lead = max(base.terms, key=monomial_rank)
        if all(powers.get(atom, 0) >= power for atom, power in lead):
            # lead = (base - rest of base) / its coefficient
            quotient = powers | {atom: powers[atom] - power for atom, power in lead}
            rest = base - single(lead) * base.terms[lead]
            lowered = from_powers(quotient | {group: powers[group] + 1})
            return (lowered - from_powers(quotient) * rest) / base.terms[lead]
    return single(monomial)


def exponent_of(monomial: Monomial) -> Poly:
    """The logarithm of the product of its `exp` atoms."""
    return add_all(read(atom.args[0]) * power for atom, power in monomial if atom.op == "exp")


def exponential_part(monomial: Monomial) -> Monomial:
    return frozenset(pair for pair in monomial if pair[0].op == "exp")


def _on_circle(poly: Poly) -> Poly:
    """A multiple of it that is 0 at the same points, with cos² u written as 1 - sin² u."""
    for cosine in [atom for atom in poly.atoms if atom.op == "cos"]:
        square = constant(1) - from_powers({Term("sin", cosine.args): 2})
        rows = [(dict(monomial), value) for monomial, value in poly.terms.items()]
        lowest = min([0, *(row.get(cosine, 0) for row, _ in rows)])
        splits = [divmod(int(row.get(cosine, 0) - lowest), 2) for row, _ in rows]
        poly = add_all(
            from_powers(row | {cosine: odd}) * square**pairs * value
            for (row, value), (pairs, odd) in zip(rows, splits, strict=True)
        )
    return poly


def is_zero(poly: Poly) -> bool:
    """Whether it vanishes identically, once exponentials of equal exponents are merged."""
    if len(poly.terms) < 2 or not any(contains(a, "group", "cos") for a in poly.atoms):
        return not poly
    numerator = _on_circle(together(poly)[0])
    classes: list[tuple[Poly, Poly]] = []  # (exponent, coefficient)
    if not any(
        atom.op == "group" for monomial in numerator.terms for atom in exponent_of(monomial).atoms
    ):
        return not numerator
    for monomial, value in numerator.terms.items():
        exponent, rest = exponent_of(monomial), single(monomial - exponential_part(monomial))
        for place, (other, coefficient) in enumerate(classes):
            if not together(exponent - other)[0]:
                classes[place] = other, coefficient + rest * value
                break
        else:
            classes.append((exponent, rest * value))
    return not any(coefficient for _, coefficient in classes)
