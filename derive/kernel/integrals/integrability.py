"""Absolute convergence of integrals that have no closed form."""

from functools import partial

from derive.kernel.algebra.functions import CONTINUOUS
from derive.kernel.algebra.poly import to_term
from derive.kernel.calculus.abstract import smoothness
from derive.kernel.calculus.asymptotics.expansion import Approach, UndefinedError
from derive.kernel.calculus.asymptotics.scales import T, power, times
from derive.kernel.calculus.asymptotics.series import ImpreciseError
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.calculus.limits import ask, by_cases
from derive.kernel.integrals.intervals import ADDITIVITY
from derive.kernel.integrals.ranges import (
    CONVERGENCE_TESTS,
    Vector,
    convergent,
    enter,
    is_forwards,
    is_spanned,
    split,
)
from derive.kernel.lemmas import lemma
from derive.kernel.scope import Scope
from derive.language.binding import contains, instantiate, subterms
from derive.language.logic import within
from derive.language.terms import BINDERS, TRUE, Term, infinity_sign, total

COMPARISON = lemma(
    "Comparison at the ends",
    r"f(t) = O\!\left(\frac{1}{t \log^2 t}\right) \implies \int^\infty |f(t)| \, \mathrm{d}t"
    r" < \infty",
    "For f measurable and bounded on closed subintervals. A finite end is sent to ∞ by 1/t.",
)
COMPACTNESS = lemma(
    "Integrability of a continuous function",
    r"\int_a^b |f(t)| \, \mathrm{d}t < \infty",
    "For f continuous on the closed and bounded interval from a to b.",
)
_KEEP_BOUNDS = frozenset({"add", "neg", "mul", "abs", "min", "max", "floor", "ceiling"})
_INTEGRABLE = times(power(T, -1), power(1, -2))


def _is_continuous(inside: Scope, term: Term, x: Term) -> bool:
    if x not in term.free:
        return True
    if term.op == "pow" and x in term.args[1].free and not inside.holds(term.args[0] > 0):
        return False
    if term.op in CONTINUOUS or term.op == "pow":
        return all(_is_continuous(inside, arg, x) for arg in term.args)
    return term.op not in BINDERS and not inside.gaps(derivative(term, x))


def _is_locally_bounded(inside: Scope, term: Term, x: Term) -> bool:
    """For a term that is defined on the whole open range."""
    if term.op in _KEEP_BOUNDS:
        return all(_is_locally_bounded(inside, arg, x) for arg in term.args)
    return term.op == "sign" or _is_continuous(inside, term, x)


def _is_small(body: Term, near: Approach) -> Term:
    series = near(body)
    if not infinity_sign(near.target):
        series *= series.like(1, power(T, -2))
    if not series.is_below(_INTEGRABLE, series.sizes):
        raise ImpreciseError
    return TRUE


def _at_end(limit: Term, scope: Scope) -> Term | None:
    try:
        return ask(scope, limit, _is_small)
    except UndefinedError:
        return None


@CONVERGENCE_TESTS.on("comparison at the ends")
def _by_comparison(scope: Scope, integral: Term) -> bool:
    if integral.op != "integral":
        return False
    inside, x, body = enter(scope, integral)
    if contains(body, "piecewise", "provided", *BINDERS):
        body = to_term(inside.value(body))
    if not _is_locally_bounded(inside, body, x) or inside.gaps(body):
        return False
    for end, side in zip(integral.args[2:], "+-", strict=True):
        at_end = partial(_at_end, Term("limit", (body, x, end), side))
        if any(found is None for _, found in by_cases(scope, at_end)):
            return False
    scope.uses(COMPARISON)
    return True


def _is_within(scope: Scope, inner: Term, outer: Term) -> bool:
    for side, end, bound in zip((-1, 1), inner.args[2:], outer.args[2:], strict=True):
        if infinity_sign(bound) != side and (
            infinity_sign(end) or not scope.establishes(side * (bound - end) >= 0)
        ):
            return False
    return True


@CONVERGENCE_TESTS.on("restriction")
def _by_restriction(scope: Scope, integral: Term) -> bool:
    """What converges on a range converges on a part of it."""
    if integral.op != "integral":
        return False
    wider = [
        other
        for other in convergent(scope)
        if other.op == "integral" and is_forwards(scope, other)
        if _is_within(scope, integral, other)
    ]
    if all(other.args[2:] == integral.args[2:] for other in wider):
        return False
    known: list[Vector] = [
        dict(split(scope, Term("integral", (*other.args[:2], *integral.args[2:]))).left.items())
        for other in wider
    ]
    if not is_spanned(scope, dict(split(scope, integral).left.items()), known):
        return False
    scope.uses(ADDITIVITY)
    return True


def _stays_continuous(scope: Scope, part: Term, x: Term) -> bool:
    """Whether it is continuous in x, on any set where it is defined, if its arguments are."""
    if part.op == "apply":
        count, order = len(part.data.orders), max(1, sum(part.data.orders))
        return scope.holds(smoothness(part, x, order)) and x not in total([*part.args[count:]]).free
    if part.op in ("sum", "diagonal", "table"):
        return not any(infinity_sign(end) or x in end.free for end in part.args[2:])
    if part.op in ("pow", "entry"):
        return x not in total([*part.args[1:]]).free
    return part.op in CONTINUOUS or part.op in ("matmul", "transpose", "trace")


@CONVERGENCE_TESTS.on("continuity")
def _by_compactness(scope: Scope, integral: Term) -> bool:
    """For abstract functions, of which no expansion at the ends is known."""
    ends = integral.args[2:]
    if integral.op != "integral" or any(map(infinity_sign, ends)):
        return False
    if not contains(integral, "apply", "matmul") or scope.gaps_of(ends):
        return False
    x = scope.fresh(integral.args[1], integral)
    closed, body = scope.about(x, within(x, ends[0], ends[1], "<=")), instantiate(integral, x)
    if closed.gaps(body):
        return False
    moving = (part for part in subterms(to_term(closed.value(body))) if x in part.free)
    if not all(_stays_continuous(scope, part, x) for part in moving):
        return False
    scope.uses(COMPACTNESS)
    return True
