"""Comparisons of integrals, sums and expectations that converge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from derive.kernel.algebra.poly import read
from derive.kernel.calculus.abstract import is_density
from derive.kernel.integrals.ranges import LINEARITY, is_backwards, nonempty, range_of, same_range
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.lemmas import lemma
from derive.kernel.probability.densities import weight_and_product
from derive.kernel.probability.samples import in_support
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.signs.inspection import evident_signs
from derive.kernel.tables import SIGNS
from derive.kernel.underway import Underway
from derive.language.binding import instantiate, substitute
from derive.language.calculus import Derivative
from derive.language.functions import log
from derive.language.logic import Eq, all_of, finite, is_integer, relation, within
from derive.language.symbols import real
from derive.language.terms import FALSE, ONE, ZERO, Term, oo, total

MONOTONICITY = lemma(
    "Monotonicity of the integral",
    r"f \ge 0 \implies \int f \ge 0",
    "For an integral, sum or expectation that converges; strictly if f > 0 on a set that is not "
    "null. A sum of such terms is at least any one of them.",
)
JENSEN = lemma(
    "Jensen's inequality",
    r"\varphi(\mathbb{E}[g]) \le \mathbb{E}[\varphi(g)]",
    "For φ convex on an interval that holds the values of g, and finite expectations.",
)
LOG_SUM = lemma(
    "Log-sum inequality",
    r"\int w \log \frac{u}{w} \le W \log \frac{U}{W}, \qquad W = \int w, \quad U = \int u",
    "For integrable u, w ≥ 0 with W > 0, and u > 0 where w > 0; 0·log 0 = 0. Equality holds only "
    "if u/U = w/W almost everywhere.",
)
CAUCHY_SCHWARZ = lemma(
    "Cauchy-Schwarz inequality",
    r"\left( \int h \right)^2 \le \int f \int g",
    "For integrals, sums or expectations that converge, with f ≥ 0, g ≥ 0 and h² ≤ fg throughout.",
)
AVERAGES = ("measure", "integral", "sum", "sample_expectation")
_ANY = {-1, 0, 1}
_examined = Underway()

Combination: TypeAlias = Sequence[tuple[Term, Term]]  # coefficients, and integrals over one range


def _is_forwards(scope: Scope, binder: Term) -> bool:
    if binder.op == "sample_expectation":
        return True
    return not is_backwards(binder) and (binder.op == "sum" or scope.holds(nonempty(binder)))


def _in_range(scope: Scope, binder: Term, x: Term) -> Scope:
    is_sample = binder.op == "sample_expectation"
    return scope.about(
        x, in_support(scope, x, binder.args[2]) if is_sample else range_of(binder, x)
    )


@dataclass(frozen=True)
class Frame:
    """A linear combination of convergent integrals over one range, as a single integral."""

    parts: Combination
    x: Term
    inside: Scope  # at almost every point of the range

    @staticmethod
    def of(goal: Goal, parts: Combination, *terms: Term) -> "Frame":
        first = parts[0][1]
        require(first.op in AVERAGES and _is_forwards(goal.scope, first), "it has no plain range")
        require(all(same_range(first, other) for _, other in parts), "the ranges differ")
        whole = [term for part in parts for term in part]
        goal.establish(all_of(map(finite, whole)))
        x = goal.scope.fresh(first.args[1], *whole, *terms)
        defined = all_of(finite(instantiate(binder, x)) for _, binder in parts)
        return Frame(parts, x, _in_range(goal.scope, first, x).assume(defined))

    @property
    def integral(self) -> Term:
        return total([factor * binder for factor, binder in self.parts])

    @property
    def integrand(self) -> Term:
        return total([factor * instantiate(binder, self.x) for factor, binder in self.parts])

    def over(self, body: Term) -> Term:
        first = self.parts[0][1]
        return Term(first.op, (body, self.x, *first.args[2:]))

    def rename(self, variable: Term, *terms: Term) -> list[Term]:
        return [substitute(term, {variable: self.x}) for term in terms]

    def where_positive(self, weight: Term) -> Scope:
        scope = self.inside.assume(weight > 0)
        for body in (instantiate(binder, self.x) for _, binder in self.parts):
            if body.op == "supported" and scope.holds(weight_and_product(body)[0] > 0):
                scope = scope.assume(finite(weight_and_product(body)[1]))
        return scope


@SIGNS.on("measure", "integral", "sample_expectation")
def _signs(scope: Scope, atom: Term) -> set[int]:
    # The facts mention integrals too, so asking about all of them within each would never end.
    if not scope.knows(key := ("signs", atom)) and _examined.is_beside(atom):
        return _ANY
    return scope.remember(key, lambda: _examined.asking(atom, _or_any, scope, atom), _ANY)


def _or_any(scope: Scope, atom: Term) -> set[int]:
    with suppress(RejectedError):
        return _evident(scope, atom) or _ANY
    return _ANY


def _evident(scope: Scope, atom: Term) -> set[int] | None:
    """By inspection of the integrand. A finer argument is the business of the rules below."""
    factors = (pair for monomial in read(atom.args[0]).terms for pair in monomial)
    if any(part.op == "log" and power % 2 for part, power in factors):
        return None
    if not _is_forwards(scope, atom):
        return None
    x = scope.fresh(atom.args[1], atom)
    inside, body = _in_range(scope, atom, x), read(instantiate(atom, x))
    if -1 in evident_signs(inside, body) or scope.gaps(atom):
        return None
    scope.uses(MONOTONICITY)
    weights = [part for part in body.atoms if is_density(part)]
    for weight in [*weights, ONE]:
        mass = Term(atom.op, (weight, x, *atom.args[2:]))
        if weight is ONE and atom.op == "integral":
            has_mass = scope.holds(nonempty(atom))
        else:
            has_mass = mass.args[0] is not instantiate(atom, x) and scope.establishes(mass > 0)
        if has_mass and evident_signs(inside.assume(weight > 0), body) == {1}:
            return {1}
    return {0, 1}


@RULES.on("integrate inequality")
def _integrate(goal: Goal, parts: Combination, variable: Term, weight: Term | None) -> list[Goal]:
    """With a weight of positive mass, the integrand is positive wherever the weight is."""
    frame = Frame.of(goal, parts, ONE if weight is None else weight)
    goal.scope.uses(MONOTONICITY)
    pointwise = [Goal(frame.inside, frame.integrand >= 0)]
    if weight is None:
        return [*pointwise, goal.assuming(frame.integral >= 0)]
    [weight] = frame.rename(variable, weight)
    goal.establish(frame.over(weight) > 0)
    pointwise.append(Goal(frame.where_positive(weight), frame.integrand > 0))
    return [*pointwise, goal.assuming(frame.integral > 0)]


@RULES.on("term of a sum")
def _term_of_sum(goal: Goal, whole: Term, index: Term) -> list[Goal]:
    require(whole.op == "sum", "`{}` is not a sum", whole)
    frame, one = Frame.of(goal, [(ONE, whole)]), instantiate(whole, index)
    goal.establish(is_integer(index) & range_of(whole, index) & finite(one))
    require(frame.inside.establishes(frame.integrand >= 0), "a term may be negative")
    goal.scope.uses(MONOTONICITY)
    has_others = is_infinite(whole) or goal.scope.holds(whole.args[2] < whole.args[3])
    is_strict = has_others and frame.inside.holds(frame.integrand > 0)
    return [goal.assuming(relation(whole, ">" if is_strict else ">=", one))]


def _bends(function: Term, t: Term, side: int) -> bool:
    """Whether its shape makes it convex (side 1), concave (-1) or affine (0) wherever defined."""
    moving = [part for part in function.args if t in part.free]
    match function.op:
        case _ if function is t or not moving:
            return True
        case "add":
            return all(_bends(part, t, side) for part in moving)
        case "neg":
            return _bends(moving[0], t, -side)
        case "mul" | "div":
            is_multiple = len(moving) == 1 and (
                function.op == "mul" or t not in function.args[1].free
            )
            return is_multiple and _bends(moving[0], t, 0)
        case "abs":
            return side == 1 and _bends(moving[0], t, 0)
        case "max" | "min":
            wanted = 1 if function.op == "max" else -1
            return side == wanted and all(_bends(part, t, side) for part in moving)
    return False


def _convexity(goal: Goal, function: Term, t: Term, side: int, ends: tuple[Term, Term]) -> Term:
    """Check that it is convex on the interval, and give the condition that t lies there."""
    require(not (ends[0].free or ends[1].free), "the ends of the interval are not constants")
    if function.op == "pow" and function.args[0] is t and ends == (ZERO, oo):
        exponent = goal.scope.value(function.args[1]).rational
        if exponent is not None and exponent > 0 and (exponent - 1) * side >= 0:
            goal.establish(finite(function.args[1]))
            return t >= 0
    interval = within(t, *ends, "<")
    bend = Derivative(Derivative(function, t), t) * side >= 0
    goal.scope.about(t, interval).establish(finite(function) if _bends(function, t, side) else bend)
    return interval


@RULES.on("jensen")
def _jensen(
    goal: Goal,
    binder: Term,
    factors: tuple[Term, Term, Term],
    curve: tuple[Term, Term],
    side: int,
    ends: tuple[Term, Term],
) -> list[Goal]:
    """The integrand is w·φ(g), for factors (x, w, g) and a curve (t, φ) that bends to this side."""
    require(side in (1, -1), "a function is convex (1) or concave (-1)")
    frame = Frame.of(goal, [(ONE, binder)], *factors, *curve)
    weight, inner = frame.rename(*factors)
    t = goal.scope.fresh(real("t"), frame.x, binder, *factors, *curve)
    function = substitute(curve[1], {curve[0]: t})
    interval = _convexity(goal, function, t, side, ends)
    pointwise = substitute(interval & Eq(frame.integrand, weight * function), {t: inner})
    frame.inside.establish((weight >= 0) & pointwise)
    mass = frame.over(weight)
    mean = frame.over(weight * inner) / mass
    goal.establish((mass > 0) & finite(mean))
    goal.scope.uses(JENSEN)
    bound = relation(function, "<=" if side > 0 else ">=", binder / mass)
    return [goal.assuming(substitute(interval & bound, {t: mean}))]


@RULES.on("log-sum")
def _log_sum(goal: Goal, parts: Combination, variable: Term, w: Term, u: Term) -> list[Goal]:
    """The integrand is w·log(u/w)."""
    frame = Frame.of(goal, parts, w, u)
    w, u = frame.rename(variable, w, u)
    mass, other = frame.over(w), frame.over(u)
    goal.establish((mass > 0) & finite(other))
    for scope, formula in (
        (frame.inside, (w >= 0) & (u >= 0)),
        (frame.where_positive(w), (u > 0) & Eq(frame.integrand, w * log(u / w))),
        (frame.inside.assume(Eq(w, 0)), Eq(frame.integrand, 0)),
    ):
        require(scope.establishes(formula) or scope.holds(FALSE), "could not show that {}", formula)
    goal.scope.uses(LOG_SUM)
    narrower = goal.assuming(other > 0)
    bound = mass * log(other / mass)
    narrower = narrower.assuming(frame.integral <= bound)
    if narrower.scope.holds(frame.integral >= bound):
        return [narrower.assuming(Eq(frame.over(abs(u / other - w / mass)), 0))]
    return [narrower]


@RULES.on("cauchy-schwarz")
def _cauchy_schwarz(goal: Goal, first: Term, second: Term, mixed: Term) -> list[Goal]:
    frame = Frame.of(goal, [(ONE, first), (ONE, second), (ONE, mixed)])
    f, g, h = (instantiate(binder, frame.x) for _, binder in frame.parts)
    goal.scope.uses(CAUCHY_SCHWARZ)
    return [
        Goal(frame.inside, (f >= 0) & (g >= 0) & (h**2 <= f * g)),
        goal.assuming((first >= 0) & (second >= 0) & (mixed**2 <= first * second)),
    ]


@RULES.on("equal integrands")
def _equal_integrands(goal: Goal, one: Term, other: Term) -> list[Goal]:
    frame = Frame.of(goal, [(ONE, one), (-ONE, other)])
    goal.scope.uses(LINEARITY)
    pointwise = Eq(instantiate(one, frame.x), instantiate(other, frame.x))
    return [Goal(frame.inside, pointwise), goal.assuming(Eq(one, other))]
