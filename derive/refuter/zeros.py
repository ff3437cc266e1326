"""Exact zeros that no ball can show, such as √2·√3 - √6.

A number is written as a quotient of two sums of monomials, whose factors are closed terms. It is
zero if everything above the line cancels. Each step holds wherever the number is defined.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import TypeAlias

from flint import fmpq, fmpz

from derive.evaluation.balls import OPERATIONS, Undecided, Undefined, satisfies
from derive.language import functions as fn
from derive.language.binding import contains
from derive.language.terms import Term, half, number, pi, product, total
from derive.refuter.differentiation import formula_for, gamma_quotient, needs_neighbourhood
from derive.refuter.flattening import written_out
from derive.refuter.moments import by_moments
from derive.refuter.roots import rational
from derive.refuter.values import Values

Monomial: TypeAlias = frozenset[tuple[Term, Fraction]]  # factors, with their exponents
Sum: TypeAlias = dict[Monomial, Fraction]
Quotient: TypeAlias = tuple[Sum, Sum]

_MOST_TERMS, _HIGHEST_POWER, _FACTORED_BITS = 2000, 64, 80
_UNIT: Sum = {frozenset(): Fraction(1)}
_MINUS_ONE = number(-1)  # as a factor with the exponent c, it is exp(iπc)


def is_zero(term: Term, value: Values) -> bool:
    """Whether it is certainly defined and 0. False says nothing."""
    try:
        found = value(term)
        if type(found) is fmpq or not found.contains(0):
            return bool(found == 0)
        if contains(term, "decimal"):
            return False
        write = _Writer(value)
        # A second pass multiplies out the sums whose roots have met in a whole power.
        return not (above := write(term)[0]) or not write(_sum_term(above))[0]
    except (Undefined, Undecided):
        return False


def _constant(c: Fraction | int) -> Quotient:
    return {frozenset(): Fraction(c)} if c else {}, _UNIT


def _factor(term: Term, exponent: Fraction = Fraction(1)) -> Quotient:
    return {frozenset({(term, exponent)}): Fraction(1)}, _UNIT


def _collected(terms: Iterable[tuple[Monomial, Fraction]]) -> Sum:
    found: Sum = {}
    for monomial, c in terms:
        found[monomial] = found.get(monomial, 0) + c
    return {monomial: c for monomial, c in found.items() if c}


def _merged(a: Monomial, b: Monomial, c: Fraction) -> tuple[Monomial, Fraction]:
    """Whole powers of a number go into the coefficient."""
    exponents = dict(a)
    for factor, exponent in b:
        exponents[factor] = exponents.get(factor, 0) + exponent
        if factor.op == "number":
            whole, exponents[factor] = divmod(exponents[factor], 1)
            if abs(whole) > _HIGHEST_POWER**2:
                raise Undecided
            c *= factor.data**whole
    return frozenset(item for item in exponents.items() if item[1]), c


def _times(a: Sum, b: Sum) -> Sum:
    if len(a) * len(b) > _MOST_TERMS:
        raise Undecided
    return _collected(_merged(m, n, c * d) for m, c in a.items() for n, d in b.items())


def _multiply(*quotients: Quotient) -> Quotient:
    above, below = (reduce(_times, (q[i] for q in quotients), _UNIT) for i in (0, 1))
    if len(below) != 1:
        return above, below
    [(monomial, c)] = below.items()
    return _times(above, {frozenset((f, -e) for f, e in monomial): 1 / c}), _UNIT


def _add(a: Quotient, b: Quotient) -> Quotient:
    if a[1] != b[1]:
        below = _times(a[1], b[1])
        a, b = (_times(a[0], b[1]), below), (_times(b[0], a[1]), below)
    return _collected([*a[0].items(), *b[0].items()]), a[1]


def _raised(base: Quotient, n: int) -> Quotient:
    if abs(n) > _HIGHEST_POWER:
        raise Undecided
    return _multiply(*[base if n > 0 else (base[1], base[0])] * abs(n))


def _monomial_term(monomial: Monomial) -> Term:
    return product(sorted((f if e == 1 else f ** number(e) for f, e in monomial), key=hash))


def _sum_term(terms: Sum) -> Term:
    return total(sorted((number(c) * _monomial_term(m) for m, c in terms.items()), key=hash))


def _as_term(quotient: Quotient) -> Term:
    return _sum_term(quotient[0]) / _sum_term(quotient[1])


def _primes(c: Fraction) -> Counter[int]:
    """The exponents in |c|. A number too long to factor stands for itself."""
    found: Counter[int] = Counter()
    for n, sign in ((abs(c.numerator), 1), (c.denominator, -1)):
        for prime, count in fmpz(n).factor() if n.bit_length() <= _FACTORED_BITS else [(n, 1)]:
            found[int(prime)] += sign * count
    return found


_MEANINGS: dict[str, Callable[..., Term]] = {
    "neg": lambda u: _MINUS_ONE * u,
    "div": lambda u, v: u * v**-1,
    "tan": lambda u: fn.sin(u) / fn.cos(u),
    "sin": lambda u: fn.cos(u - pi / 2),
    "sinh": lambda u: (fn.exp(u) - fn.exp(-u)) / 2,
    "cosh": lambda u: (fn.exp(u) + fn.exp(-u)) / 2,
    "tanh": lambda u: fn.sinh(u) / fn.cosh(u),
    "erfc": lambda u: 1 - fn.erf(u),
    "factorial": lambda u: fn.gamma(u + 1),
    "loggamma": lambda u: fn.log(fn.gamma(u)),
    "beta": lambda *args: gamma_quotient(Term("beta", args)),
    "provided": lambda u, _: u,
    "abs": lambda u: fn.Max(u, -u),
}


class _Writer:
    """Writes terms that are defined at the evaluator's point as quotients."""

    def __init__(self, value: Values) -> None:
        self._value = value
        self._done: dict[Term, Quotient] = {}

    def __call__(self, term: Term) -> Quotient:
        if term not in self._done:
            self._value.budget.spend(1)
            found = self._value(term)
            is_rational = type(found) is fmpq
            self._done[term] = _constant(rational(found).data) if is_rational else self._write(term)
        return self._done[term]

    def _write(self, term: Term) -> Quotient:
        op, args, value = term.op, term.args, self._value
        if op in _MEANINGS:
            return self(_MEANINGS[op](*args))
        match op:
            case "add":
                return reduce(_add, map(self, args))
            case "mul":
                return _multiply(*map(self, args))
            case "pow" if type(n := value(args[1])) is fmpq and n.q == 1:
                return _raised(self(args[0]), int(n.p))
            case "pow":
                return self(fn.exp(args[1] * fn.log(args[0])))
            case "exp":
                return self._exp(self(args[0]))
            case "log" if args[0].op == "pow":
                return self(args[0].args[1] * fn.log(abs(args[0].args[0])))
            case "log":
                above, below = map(self._log_of_size, self(args[0]))
                return _add(above, _multiply(_constant(-1), below))
            case "cos":
                return self._cos(self(args[0]))
            case "gamma" if type(u := value(args[0])) is fmpq and abs(u) <= _HIGHEST_POWER:
                return self._gamma(rational(u).data)
            case "min" | "max":
                return self(reduce(lambda a, b: a if value(a < b) == (op == "min") else b, args))
            case "piecewise":
                return self(next(branch for branch, holds in fn.cases_of(term) if value(holds)))
            case "integral" | "sum" if (formula := by_moments(term)) is not None:
                return self(formula)
            case "sum" | "product":
                return self(written_out(term, value))
            case "derivative" if not needs_neighbourhood(term):
                return self(formula_for(term))
        if op not in OPERATIONS and op != "constant":
            raise Undecided
        return _factor(Term(op, tuple(_as_term(self(arg)) for arg in args), term.data))

    def _exp(self, exponent: Quotient) -> Quotient:
        if exponent[1] != _UNIT:
            return _factor(fn.exp(_as_term(exponent)))
        factors = []
        for monomial, c in exponent[0].items():
            part = _monomial_term(monomial)
            if part.op == "log" and part.args[0].op == "add":  # a whole power is multiplied out
                factors.append(_raised(self(part.args[0]), math.floor(c)))
                c %= 1
            factors.append(_factor(part.args[0] if part.op == "log" else fn.exp(part), c))
        return _multiply(*factors)

    def _log_of_size(self, terms: Sum) -> Quotient:
        """log |terms|, in logarithms of positive factors."""
        if not terms:
            raise Undecided
        monomial, c = min(terms.items(), key=lambda item: hash(_monomial_term(item[0])))
        factors = [*monomial, *((number(p), Fraction(n)) for p, n in _primes(c).items())]
        if len(terms) > 1:
            factors.append(
                (_sum_term(_multiply((terms, _UNIT), (_UNIT, {monomial: c}))[0]), Fraction(1))
            )
        found = _constant(0)
        for factor, exponent in factors:
            size = factor if satisfies(self._value(factor), ">") else -factor
            if factor is _MINUS_ONE or (size is not factor and exponent.denominator > 1):
                raise Undecided
            logarithm = self(size.args[0]) if size.op == "exp" else _factor(fn.log(size))
            found = _add(found, _multiply(_constant(exponent), logarithm))
        return found

    def _cos(self, angle: Quotient) -> Quotient:
        """The mean of exp(i·angle) and its reciprocal. A factor cis(u) stands for exp(iu)."""
        if angle[1] != _UNIT:
            return _factor(fn.cos(_as_term(angle)))
        parts = ((_monomial_term(monomial), c) for monomial, c in angle[0].items())
        turn = _multiply(
            *(_factor(_MINUS_ONE if u is pi else Term("cis", (u,)), c) for u, c in parts)
        )
        return _multiply(_constant(half.data), _add(turn, _raised(turn, -1)))

    def _gamma(self, u: Fraction) -> Quotient:
        steps, rest = divmod(u, 1)
        base = _factor(pi, rest) if rest == half.data else _factor(fn.gamma(number(rest)))
        rising = math.prod(min(u, rest) + k for k in range(abs(steps)))
        return _multiply(base, _constant(rising if steps >= 0 else 1 / Fraction(rising)))
