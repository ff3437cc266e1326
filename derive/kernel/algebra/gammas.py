"""The Gamma function and its kin. Arguments that differ by an integer share one atom."""

import math
from collections.abc import Iterator
from fractions import Fraction

import flint

from derive.kernel.algebra.factors import canonical, inverse
from derive.kernel.algebra.poly import (
    MINUS_ONE,
    Poly,
    add_all,
    constant,
    is_whole,
    multiply_all,
    of,
    read,
    to_term,
)
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.tables import AXIOMS, DOMAINS, GAPS, SIGNS, VALUES
from derive.language.functions import binomial, gamma, log, polygamma, sqrt
from derive.language.logic import implies, is_integer
from derive.language.terms import Term, euler_gamma, pi
from derive.theories.functions import off_poles

RECURRENCE = lemma(
    "Recurrence of the Gamma function",
    r"\Gamma(u + 1) = u\,\Gamma(u), \quad \Gamma(1) = 1",
    "Away from the poles 0, -1, -2, ...; likewise for its logarithmic derivatives.",
)
DUPLICATION = lemma(
    "Legendre's duplication formula",
    r"\Gamma(u)\,\Gamma(u + \tfrac12) = 2^{1 - 2u} \sqrt{\pi}\,\Gamma(2u)",
    "Away from the poles; likewise for its logarithmic derivatives.",
)
POLYGAMMA_SERIES = lemma(
    "Series for the polygamma functions",
    r"\psi^{(m)}(u) = (-1)^{m+1} m! \sum_{k \ge 0} (u + k)^{-m-1}, \quad \psi(1) = -\gamma",
    "For u > 0 and m ≥ 1.",
)
_MAX_SHIFT = 24  # steps of a recurrence
_MAX_EXACT = 2000  # the largest number whose factorial is written out
_MAX_ORDER = 24
_NEAR_POLES = 3  # poles that are ruled out one by one


def avoids_poles(scope: Scope, u: Poly) -> bool:
    if scope.has_sign(u, ">"):
        return True
    if scope.is_integer(u):
        return False
    for pole in range(_NEAR_POLES):
        if not scope.has_sign(u + pole, "!="):
            break
        if scope.has_sign(u + pole + 1, ">"):
            return True
    return scope.holds(~is_integer(to_term(u)))


def _steps_above_anchor(scope: Scope, u: Poly) -> int:
    """How far u lies above the argument that stands for all u + integer. That one is no pole."""
    if u.rational is not None:
        steps = math.ceil(u.offset) - 1
        if steps < 0 and u.offset.denominator == 1:
            raise RejectedError("it takes the Gamma function at a pole")
        return steps if abs(steps) <= _MAX_EXACT // 10 else 0
    # Factorials are anchored at n!, which a range of n from 0 or from 1 leaves the same.
    most = math.floor(u.offset) - is_whole(u)
    candidates = range(min(most, _MAX_SHIFT), min(most, 0) - _NEAR_POLES, -1)
    safe = (steps for steps in candidates if avoids_poles(scope, u - steps))
    # A step upwards never meets a pole.
    return next(safe, min(most, 0)) if abs(most) <= 4 * _MAX_SHIFT and most >= -_MAX_SHIFT else 0


def _halves(scope: Scope, u: Poly) -> bool:
    """Whether to trade an argument u = w + ½ for 2u and u + ½."""
    is_half = u.offset.denominator == 2 and abs(u.offset) < _MAX_EXACT
    return is_half and avoids_poles(scope, u + Fraction(1, 2))


def gamma_of(scope: Scope, u: Poly) -> Poly:
    u = canonical(u)
    if u.rational is not None and u.offset.denominator == 1 and 0 < u.offset <= _MAX_EXACT:
        return constant(math.factorial(int(u.offset) - 1))
    steps = _steps_above_anchor(scope, u)
    anchor = u - steps
    if _halves(scope, anchor):
        scope.uses(DUPLICATION)
        scale = scope.value(2 ** to_term(-anchor * 2 + 1) * sqrt(pi))
        above, below = gamma_of(scope, anchor * 2), gamma_of(scope, anchor + Fraction(1, 2))
        value = scale * above * inverse(below)
    else:
        value = of(gamma(to_term(anchor)))
    if steps:
        scope.uses(RECURRENCE)
    rising = [anchor + k for k in range(steps)]
    return multiply_all([value, *rising, *(inverse(u + k) for k in range(-steps))])


def _polygamma_of(scope: Scope, order: int, u: Poly) -> Poly:
    u = canonical(u)
    steps = _steps_above_anchor(scope, u)
    anchor = u - steps
    if _halves(scope, anchor):
        scope.uses(DUPLICATION)
        value: Poly = _polygamma_of(scope, order, anchor * 2) * 2 ** (order + 1)
        value -= _polygamma_of(scope, order, anchor + Fraction(1, 2))
        value -= scope.value(log(1 if order else 4))
    elif anchor.rational == 1 and (order % 2 or not order):
        scope.uses(POLYGAMMA_SERIES)
        bernoulli = abs(flint.fmpq.bernoulli(order + 1))
        scale = Fraction(int(bernoulli.p) * 2**order, int(bernoulli.q) * (order + 1))
        value = of(pi, order + 1) * scale if order else -of(euler_gamma)
    else:
        value = of(polygamma(order, to_term(anchor)))
    if steps:
        scope.uses(RECURRENCE)
    passed = add_all(
        inverse(anchor + k) ** (order + 1) for k in range(min(steps, 0), max(steps, 0))
    )
    passed *= math.factorial(order)
    return value + passed if (steps > 0) == (order % 2 == 0) else value - passed


def order_of(term: Term) -> int:
    order = term.args[0]
    if order.op != "number" or order.data not in range(_MAX_ORDER + 1):
        raise RejectedError("the order of `{}` is not a number from 0 to {}", term, _MAX_ORDER)
    return int(order.data)


@VALUES.on("gamma")
def _gamma(scope: Scope, term: Term) -> Poly:
    return gamma_of(scope, scope.value(term.args[0]))


@VALUES.on("beta")
def _beta(scope: Scope, term: Term) -> Poly:
    a, b = term.args
    return scope.value(gamma(a) * gamma(b) / gamma(a + b))


@VALUES.on("polygamma")
def _polygamma(scope: Scope, term: Term) -> Poly:
    return _polygamma_of(scope, order_of(term), scope.value(term.args[1]))


@VALUES.on("binomial")
def _binomial(scope: Scope, term: Term) -> Poly:
    n, k = (canonical(scope.value(arg)) for arg in term.args)
    top, bottom = to_term(n), to_term(k)
    if scope.is_integer(k):
        if scope.has_sign(k, "<"):
            return constant(0)
        if k.rational is not None and k.offset <= _MAX_SHIFT:
            return multiply_all((n - i) * Fraction(1, i + 1) for i in range(int(k.offset)))
        if scope.is_integer(n) and scope.has_sign(n, ">=") and scope.has_sign(k - n, ">"):
            return constant(0)
        if scope.has_sign(k, ">=") and scope.has_sign(n, "<"):
            rising = gamma(bottom - top) / gamma(-top)
            return scope.value(MINUS_ONE**bottom * rising / gamma(bottom + 1))
    if all(avoids_poles(scope, u + 1) for u in (k, n, n - k)):
        return scope.value(gamma(top + 1) / gamma(bottom + 1) / gamma(top - bottom + 1))
    return of(binomial(top, bottom))


DOMAINS.on("polygamma")(lambda term: off_poles(term.args[1]))
DOMAINS.on("beta")(lambda term: (term.args[0] > 0) & (term.args[1] > 0))


@DOMAINS.on("binomial")
def _binomial_domain(term: Term) -> Term:
    n, k = term.args
    return is_integer(k) | (off_poles(n + 1) & off_poles(n - k + 1))


def _pole_gaps(scope: Scope, u: Term) -> list[Term]:
    """The plainest condition that is enough, not the exact domain."""
    value = scope.value(u)
    if avoids_poles(scope, value) or scope.holds(off_poles(u)):
        return []
    if scope.is_integer(value):
        return [to_term(value - value.offset) >= 1 - value.offset]
    return [~is_integer(u) if scope.has_sign(value, "<=") else u > 0]


@GAPS.on("gamma", "factorial", "polygamma")
def _gamma_gaps(scope: Scope, term: Term) -> list[Term]:
    if term.op == "polygamma":
        order_of(term)
    u = term.args[0] + 1 if term.op == "factorial" else term.args[-1]
    return scope.gaps_of(term.args) or _pole_gaps(scope, u)


@GAPS.on("binomial")
def _binomial_gaps(scope: Scope, term: Term) -> list[Term]:
    n, k = term.args
    if (inner := scope.gaps_of(term.args)) or scope.holds(is_integer(k)):
        return inner
    return _pole_gaps(scope, n + 1) + _pole_gaps(scope, n - k + 1)


@SIGNS.on("gamma")
def _gamma_signs(scope: Scope, atom: Term) -> set[int]:
    return {1} if scope.has_sign(read(atom.args[0]), ">") else {-1, 1}


@AXIOMS.on("polygamma")
def _polygamma_axioms(atom: Term) -> Iterator[Term | Lemma]:
    """The series lies between its integral, and that plus its first term."""
    order, u = order_of(atom), atom.args[1]
    yield POLYGAMMA_SERIES
    if order:
        size, integral = atom * (-1) ** (order + 1), math.factorial(order - 1) / u**order
        first = math.factorial(order) / u ** (order + 1)
        yield implies(u > 0, (size > integral + first / 2) & (size < integral + first))
