"""Powers, exp and log. A product is split only over the magnitudes of its factors."""

from collections.abc import Iterator
from fractions import Fraction

import flint

from derive.kernel.axioms import MONOTONE, same_order
from derive.kernel.factors import (
    canonical,
    exponent_of,
    exponential_part,
    factored,
    reduced,
    whole_power,
)
from derive.kernel.lemmas import Lemma
from derive.kernel.operators.ring import power_of
from derive.kernel.poly import (
    MINUS_ONE,
    Poly,
    Rational,
    add_all,
    constant,
    multiply_all,
    of,
    read,
    single,
    to_term,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.smt import is_whole
from derive.kernel.tables import AXIOMS, DOMAINS, GAPS, INCREASING, VALUES
from derive.language.logic import Eq, Ne, implies, is_integer
from derive.language.terms import ONE, TRUE, ZERO, Term, number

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


@DOMAINS.on("log")
def _log_domain(term: Term) -> Term:
    return term.args[0] > 0


@INCREASING.on("log")
def _log_increases(u: Term) -> Term:
    return u > 0


@AXIOMS.on("log")
def _log_sign(atom: Term) -> Iterator[Term | Lemma]:
    yield MONOTONE
    yield implies(atom.args[0] > 0, same_order(atom, ZERO, atom.args[0], ONE))


@VALUES.on("pow")
def _pow(scope: Scope, term: Term) -> Poly:
    exponent = canonical(scope.value(term.args[1]))
    if (value := exponent.rational) is not None:
        if value.denominator == 1:
            return power_of(scope, term.args[0], int(value)) if value else constant(1)
        return magnitude_power(scope, scope.value(term.args[0]), value)
    base = scope.value(term.args[0])
    if scope.has_sign(base, ">"):
        return exponential(exponent * logarithm(scope, base))
    if scope.has_sign(base, "<") and is_whole(exponent):
        return _alternating(exponent) * exponential(exponent * logarithm(scope, base))
    if scope.has_sign(base, "=") and scope.has_sign(exponent, ">"):
        return constant(0)
    return _shifted_power(scope, base, exponent)


def _alternating(exponent: Poly) -> Poly:
    """(-1)**exponent, for a polynomial in integers."""
    return multiply_all(
        of(MINUS_ONE ** to_term(single(monomial))) if monomial else constant(-1)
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


@AXIOMS.on("pow")
def _power_signs(atom: Term) -> Iterator[Term]:
    base, exponent = atom.args
    if base is MINUS_ONE:
        yield Eq(atom, 1) | Eq(atom, -1)
        return
    yield implies(base > 0, atom > 0)
    yield implies(Eq(base, 0) & (exponent > 0), Eq(atom, 0))
    yield implies(Eq(exponent, 0), Eq(atom, 1))
    yield implies(Eq(exponent, 1), Eq(atom, base))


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
