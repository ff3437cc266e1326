"""Powers, exp and log. A product is split only over the magnitudes of its factors."""

from collections.abc import Iterator
from fractions import Fraction

import flint

from derive.kernel.algebra.factors import (
    canonical,
    exponent_of,
    exponential_part,
    factored,
    reduced,
    whole_power,
)
from derive.kernel.algebra.poly import (
    MINUS_ONE,
    Poly,
    Rational,
    add_all,
    constant,
    is_whole,
    multiply_all,
    of,
    read,
    single,
    to_term,
)
from derive.kernel.algebra.ring import power_of
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import DOMAINS, GAPS, SIGNS, VALUES
from derive.language.logic import Ne, is_integer
from derive.language.terms import TRUE, Term, number

_TRIAL_BITS = 20  # a larger cofactor of a number stands as it is


def _primes(value: Fraction) -> Iterator[tuple[Term, int]]:
    for part, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        bits = _TRIAL_BITS if part.bit_length() < 1000 else 8
        for prime, count in flint.fmpz(part).factor_smooth(bits):
            yield number(int(prime)), sign * int(count)


def _magnitude(scope: Scope, atom: Term) -> Poly:
    """|atom|, as the atom, its negative or an `abs`. A root stands for its radicand."""
    base = read(atom.args[0]) if atom.op in ("group", "radicand") else of(atom)
    if atom.op in ("radicand", "abs") or scope.has_sign(base, ">="):
        return base
    return -base if scope.has_sign(base, "<=") else of(Term("abs", (to_term(base),)))


def magnitude_power(scope: Scope, poly: Poly, exponent: Rational) -> Poly:
    """|poly| to a rational power."""
    coefficient, powers = factored(poly)
    if not coefficient:
        return whole_power(constant(0), 1 if exponent > 0 else -1)
    if exponent.denominator == 1:
        factors = [constant(abs(coefficient)) ** int(exponent)]
    else:
        factors = [of(Term("radicand", (p,)), k * exponent) for p, k in _primes(coefficient)]
    for atom, power in powers:
        total = power * exponent
        if atom.op in ("exp", "radicand") or total % 2 == 0:
            factors.append(of(atom, total))
        else:
            factors.append(of(Term("radicand", (to_term(_magnitude(scope, atom)),)), total))
    return multiply_all(factors)


def logarithm(scope: Scope, poly: Poly) -> Poly:
    """log |poly|."""
    coefficient, powers = factored(poly)
    if not coefficient:
        raise RejectedError("it takes the logarithm of zero")
    parts = [of(Term("log", (prime,))) * count for prime, count in _primes(coefficient)]
    for atom, power in powers:
        if atom.op == "exp":
            parts.append(read(atom.args[0]) * power)
        else:
            parts.append(of(Term("log", (to_term(_magnitude(scope, atom)),))) * power)
    return add_all(parts)


def exponential(poly: Poly) -> Poly:
    factors = []
    for monomial, value in reduced(poly).terms.items():
        inner = to_term(single(monomial))
        # The argument of a `log` atom is positive, and does not factor.
        atom = Term("radicand", inner.args) if inner.op == "log" else Term("exp", (inner,))
        factors.append(of(atom, value))
    return multiply_all(factors)


def merge_exponentials(poly: Poly) -> Poly:
    """Put each exponent over one denominator, so that what cancels in it does."""
    return add_all(
        single(monomial - exponential_part(monomial))
        * exponential(canonical(exponent_of(monomial)))
        * value
        for monomial, value in poly.terms.items()
    )


@VALUES.on("exp")
def _exp(scope: Scope, term: Term) -> Poly:
    return exponential(scope.value(term.args[0]))


@VALUES.on("log")
def _log(scope: Scope, term: Term) -> Poly:
    return logarithm(scope, scope.value(term.args[0]))


@VALUES.on("pow")
def _pow(scope: Scope, term: Term) -> Poly:
    exponent = canonical(scope.value(term.args[1]))
    if (value := exponent.rational) is not None:
        if value.denominator == 1:
            return power_of(scope, term.args[0], int(value)) if value else constant(1)
        return magnitude_power(scope, scope.value(term.args[0]), value)
    return _power(scope, scope.value(term.args[0]), exponent)


def _power(scope: Scope, base: Poly, exponent: Poly) -> Poly:
    """A product is split if the exponent is an integer, or else if the product is not negative."""
    if (value := exponent.rational) is not None:
        is_root = value.denominator != 1
        return magnitude_power(scope, base, value) if is_root else whole_power(base, int(value))
    if scope.has_sign(base, ">"):
        return exponential(exponent * logarithm(scope, base))
    signed = is_whole(exponent)
    if scope.has_sign(base, "<") and signed:
        return _alternating(exponent) * exponential(exponent * logarithm(scope, base))
    if scope.has_sign(base, "=") and scope.has_sign(exponent, ">"):
        return constant(0)
    coefficient, powers = factored(base)
    if not coefficient or not (signed or scope.has_sign(base, ">=")):
        return _shifted_power(scope, base, exponent)
    scale = _power(scope, constant(coefficient if signed else abs(coefficient)), exponent)
    factors = (_factor_power(scope, atom, exponent * power, signed) for atom, power in powers)
    return multiply_all([scale, *factors])


def _factor_power(scope: Scope, atom: Term, exponent: Poly, signed: bool) -> Poly:
    """The power of an atom or, unless `signed`, of its magnitude."""
    if atom.op == "exp":
        return exponential(read(atom.args[0]) * exponent)
    if atom.op == "pow":
        inner, first = map(read, atom.args)
        inner = inner if signed else magnitude_power(scope, inner, 1)
        return _power(scope, inner, canonical(first * exponent))
    if atom.op == "abs" and is_whole(exponent):
        return magnitude_power(scope, _power(scope, read(atom.args[0]), exponent), 1)
    base = read(atom.args[0]) if atom.op in ("group", "radicand") else of(atom)
    sign = constant(1)
    if not signed:
        base = _magnitude(scope, atom)
    elif atom.op != "radicand" and scope.has_sign(base, "<="):
        base, sign = -base, _alternating(exponent)
    if scope.has_sign(base, ">"):
        return sign * exponential(exponent * logarithm(scope, base))
    return sign * _split_power(scope, base, exponent)


def _split_power(scope: Scope, base: Poly, exponent: Poly) -> Poly:
    """Over the terms of an exponent that is an integer, or whose base is not negative."""
    inner, rest, factors = to_term(base), exponent.offset, []
    is_free = is_whole(exponent) and scope.has_sign(base, "!=")
    for monomial, value in (exponent - rest).terms.items():
        unit = single(monomial)
        if not is_free:  # no part of the exponent may be negative
            unit, value = (unit, value) if value > 0 else (-unit, -value)
            least = next((k for k in (3, 2, 1, 0) if scope.has_sign(unit - k, ">=")), None)
            if least is None:
                return _shifted_power(scope, base, exponent)
            unit, rest = unit - least, rest + value * least
        factors.append(_power(scope, of(inner ** to_term(unit)), constant(value)))
    if rest < 0 and not is_free:
        return _shifted_power(scope, base, exponent)
    return multiply_all([*factors, _power(scope, base, constant(rest))])


def _alternating(exponent: Poly) -> Poly:
    """(-1)**exponent, for a polynomial in integers. An integer is as odd as its powers are."""
    return multiply_all(
        of(MINUS_ONE ** to_term(multiply_all(of(atom) for atom, _ in monomial)))
        if monomial
        else constant(-1)
        for monomial, value in exponent.terms.items()
        if value % 2
    )


def _shifted_power(scope: Scope, base: Poly, exponent: Poly) -> Poly:
    """b**(e + k) = b**e · b**k for whole k > 0, unless b = 0 and e < 0."""
    whole, inner = int(exponent.offset // 1), to_term(canonical(base))
    if inner is MINUS_ONE:  # that atom is kept for integers
        raise RejectedError("-1 is raised to a power that is not plainly an integer")
    if scope.has_sign(base, "!="):
        return of(inner ** to_term(exponent - whole)) * whole_power(base, whole)
    for shift in range(min(whole + 3, 12), 0, -1):
        if scope.has_sign(exponent - shift, ">="):
            return of(inner ** to_term(exponent - shift)) * base**shift
    return of(inner ** to_term(exponent))


@SIGNS.on("pow")
def _power_signs(scope: Scope, atom: Term) -> set[int]:
    if atom.args[0] is MINUS_ONE:
        return {-1, 1}
    return {0, 1} if scope.has_sign(read(atom.args[0]), ">=") else {-1, 0, 1}


@DOMAINS.on("pow")
def _pow_domain(term: Term) -> Term:
    base, exponent = term.args
    if exponent.op not in ("number", "decimal"):
        zero_is_fine = Ne(base, 0) | (exponent >= 0)
        return zero_is_fine & ((base >= 0) | is_integer(exponent))
    if exponent.data.denominator == 1:
        return TRUE if exponent.data >= 0 else Ne(base, 0)
    return base >= 0 if exponent.data > 0 else base > 0


@GAPS.on("pow")
def _pow_gaps(scope: Scope, term: Term) -> list[Term]:
    """The plainest condition that is enough, not the exact domain with its cases."""
    base, exponent = term.args
    if inner := scope.gaps_of(term.args):
        return inner
    if exponent.op in ("number", "decimal"):
        return scope.needs(_pow_domain(term))
    if scope.holds(base > 0) or scope.holds(_pow_domain(term)):
        return []
    if scope.holds(is_integer(exponent)):
        return [Ne(base, 0)]
    return [base >= 0 if scope.holds(exponent >= 0) else base > 0]
