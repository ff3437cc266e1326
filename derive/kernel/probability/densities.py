"""What makes an expectation well formed: a law of total mass 1, and 0·log 0 = 0."""

from dataclasses import replace

from derive.kernel.algebra.poly import Poly, Rational, add_all, multiply_all, of, single, to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.tables import DERIVATIVES, GAPS, PREDICATES, VALUES
from derive.language.distributions import Law
from derive.language.functions import Piecewise, provided
from derive.language.logic import Eq, implies, within
from derive.language.terms import ONE, Term, infinity_sign
from derive.language.unfold import average, fill, supported


def _being_a_density(outer: Scope, law: Law) -> list[Goal]:
    """At all parameters that the family allows, whatever else is assumed."""
    member = Term("distribution", law.parameters, (replace(law, is_unchecked=False), None))
    scope = outer.anew([fill(law.requires, member)])
    x = scope.fresh(law.variable, member)
    lower, upper = (fill(end, member) for end in law.support)
    inside = within(x, lower, upper, "<=" if x.data.kind == "integer" else "<")
    signs = Term("forall", (implies(inside, fill(law.density, member, x) >= 0), x))
    mass = Eq(average(member, lambda _: ONE, member.free), 1)
    ordered = [] if infinity_sign(lower) or infinity_sign(upper) else [lower <= upper]
    return [Goal(scope, part) for part in (signs, *ordered, mass)]


@PREDICATES.on("normalised")
def _normalised(scope: Scope, formula: Term) -> bool:
    def is_density() -> bool:
        return all(g.scope.establishes(g.formula) for g in _being_a_density(scope, formula.data))

    return scope.root.remember(formula, is_density)


@RULES.on("normalisation")
def _normalisation(goal: Goal) -> list[Goal]:
    require(goal.formula.op == "normalised", "the goal is not about a family")
    return _being_a_density(goal.scope, goal.formula.data)


@PREDICATES.on("mutually_independent")
def _stated(scope: Scope, formula: Term) -> bool:
    return any(f.op == formula.op and set(formula.data) <= set(f.data) for f in scope.facts)


def weight_and_product(term: Term) -> tuple[Term, Term]:
    """Of a `supported` term: its weight, and its value where the weight is positive."""
    weighted, positive = term.args[0].args[:2]
    return positive.args[0], weighted


@GAPS.on("supported")
def _supported_gaps(scope: Scope, term: Term) -> list[Term]:
    return scope.gaps(term.args[0])


@VALUES.on("supported")
def _supported(scope: Scope, term: Term) -> Poly:
    """Each factor that may be undefined where the weight is 0 is given the value 0 there."""
    weight, weighted = weight_and_product(term)
    if scope.holds(weight > 0):
        return scope.value(weighted)
    if scope.gaps(weight) or not scope.holds(weight >= 0) or scope.holds(weight <= 0):
        return scope.value(term.args[0])
    own = scope.value(weight)

    def padded(poly: Poly) -> Poly:
        return scope.value(Piecewise((to_term(poly), weight > 0), (0, True)))

    def factor(atom: Term, power: Rational) -> Poly:
        whole = of(atom, power)
        return padded(whole) if scope.gaps(to_term(whole)) else whole

    parts = []
    for monomial, value in scope.assume(weight > 0).value(weighted).terms.items():
        vanishes = len(own.terms) == 1 and all(
            power < 0 or dict(monomial).get(atom, 0) > 0 for atom, power in next(iter(own.terms))
        )
        factors = [factor(*pair) for pair in monomial] if vanishes else [padded(single(monomial))]
        parts.append(multiply_all(factors) * value)
    return add_all(parts)


@DERIVATIVES.on("supported")
def _supported_rule(term: Term, x: Term) -> Term:
    weight, weighted = weight_and_product(term)
    if x not in weight.free:
        return supported(weight, derivative(weighted.args[-1], x))
    return provided(derivative(weighted, x), weight > 0)
