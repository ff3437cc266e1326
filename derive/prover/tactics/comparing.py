"""Equivalent forms of a relation: rescaled, in logs, exponentiated or raised to a power."""

import math
from collections.abc import Iterator

from derive.kernel.algebra.factors import factored, inverse, together
from derive.kernel.algebra.poly import Poly, from_powers, of, primitive, read, single, to_term
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.kernel.signs.inspection import evident_signs
from derive.language.binding import contains
from derive.language.functions import Piecewise
from derive.language.symbols import integer
from derive.language.terms import BINDERS, ONE, ZERO, Term, number
from derive.prover.matching import lemma, step
from derive.prover.search import (
    INEQUALITIES,
    ORIENTATION,
    RELATIONS,
    Search,
    Step,
    difference,
    is_defined,
    seems_false,
    tactic,
)
from derive.theories import Lambda
from derive.theories.convexity import MEANS
from derive.theories.polynomials import POSITIVE_QUADRATIC, PRODUCT, QUADRATIC

_MAX_POWER = 6
_MAX_TERMS = 200


def coefficient_of(poly: Poly, atom: Term, degree: int = 1) -> Poly:
    rows = poly.terms.items()
    return Poly({m - {(atom, degree)}: v for m, v in rows if dict(m).get(atom, 0) == degree})


def divided(scope: Scope, poly: Poly, divisor: Poly) -> Step | None:
    """The step that divides by the magnitude of a divisor, if its sign is known."""
    for scale in (divisor, -divisor) if divisor.rational is None else ():
        if scope.has_sign(scale, ">") and not scope.gaps(to_term(scale)):
            coefficient, powers = factored(poly * inverse(scale))
            return "compare", to_term(scale), to_term(from_powers(dict(powers)) * coefficient), ZERO
    return None


def without_signed_factors(scope: Scope, poly: Poly) -> Step | None:
    signed = {
        atom: power
        for atom, power in factored(poly)[1]
        for base in [read(atom.args[0]) if atom.op == "group" else of(atom)]
        if scope.has_sign(base, ">") or scope.has_sign(base, "<")
    }
    return divided(scope, poly, from_powers(signed))


def _sides(goal: Goal, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write the difference as left - right: as it was written, and by the terms' signs."""
    scope = goal.scope
    left, right = map(scope.value, goal.formula.args)
    if left and right:
        yield left, right
    above = Poly({m: v for m, v in poly.terms.items() if 1 in evident_signs(scope, single(m) * v)})
    if above and above != poly and above != left:
        yield above, above - poly


def in_logs(goal: Goal, poly: Poly) -> Step | None:
    if any(atom.op in ("exp", "radicand", "gamma") for atom in poly.atoms):
        for sides in _sides(goal, poly):
            if all(goal.scope.has_sign(side, ">") for side in sides):
                return "compare", ONE, *map(to_term, sides), "log"
    return None


@tactic(45, RELATIONS, is_defined)
def exponentiate(search: Search, goal: Goal) -> Proof | None:
    """Logs with rational coefficients, beside other terms, become a product."""
    poly = difference(goal)
    logs = Poly({m: v for m, v in poly.terms.items() if any(a.op == "log" for a, _ in m)})
    sources = [to_term(logs), *goal.scope.known]
    if not logs or not any(contains(source, "exp") for source in sources):
        return None
    if any(to_term(single(monomial)).op != "log" for monomial in logs.terms):
        return None
    scale = abs(primitive(logs)[0])
    if logs.height > _MAX_POWER * scale:
        return None
    sides = to_term(poly * (1 / scale)), ZERO
    return search.apply(goal, "compare", number(scale), *sides, "exp", then=search.directly)


@tactic(48, RELATIONS, is_defined, once="a branch")
def take_logs(search: Search, goal: Goal) -> Proof | None:
    """For powers with symbolic exponents."""
    poly = difference(goal)
    if not any(atom.op == "exp" and contains(atom, "log") for atom in poly.atoms):
        return None
    if len(together(poly)[0].terms) > 2 or (chosen := in_logs(goal, poly)) is None:
        return None
    return search.apply(goal, *chosen)


@tactic(46, RELATIONS, is_defined)
def raise_sides(search: Search, goal: Goal) -> Proof | None:
    poly = difference(goal)
    if ("raised", 2) in search.used:
        return None
    if any(atom.op == "log" and atom.free for atom in poly.atoms) or contains(to_term(poly), "erf"):
        return None  # its powers would only be harder
    mark = ("raised", 1 + (("raised", 1) in search.used))
    for sides in _sides(goal, poly):
        lone = [next(iter(side.terms)) for side in sides if len(side.terms) == 1]
        orders = [k.denominator for m in lone for atom, k in m if atom.op == "radicand"]
        power = math.lcm(*orders) if orders else 2
        has_roots = any(atom.op == "radicand" and atom.free for atom in poly.atoms)
        if (has_roots or (orders and not poly.free)) and power <= _MAX_POWER:
            terms = list(map(to_term, sides))
            if not any(seems_false(Goal(goal.scope, side >= 0)) for side in terms):
                return search.after(mark).apply(goal, "compare", ONE, *terms, power)
    return None


@tactic(44, ("<=", ">="), is_defined)
def compare_means(search: Search, goal: Goal) -> Proof | None:
    """A sum of positive terms against one more term, their geometric mean."""
    poly = difference(goal) * ORIENTATION[goal.formula.data]
    terms = [single(monomial) * value for monomial, value in poly.terms.items()]
    others = [term for term in terms if -1 in evident_signs(goal.scope, term)]
    if len(others) != 1 or len(terms) < 4:
        return None
    scale = abs(primitive(poly - others[0])[0])
    weights = {m: value / scale for m, value in (poly - others[0]).terms.items()}
    if min(weights.values()) < 0 or (count := sum(weights.values())) > 2 * _MAX_POWER:
        return None
    values = [to_term(single(m)) for m, weight in weights.items() for _ in range(int(weight))]
    mean = to_term(others[0] * (-1 / (count * scale)))
    k = goal.scope.fresh(integer("k"), goal.formula)
    cases = [(value, k <= place) for place, value in enumerate(values[:-1], 1)]
    listed = Lambda((k,), Piecewise(*cases, (values[-1], True)))
    chosen = lemma(MEANS, t=mean, n=number(len(values)), u=listed)
    return search.chain(goal, [chosen], then=search.directly)


@tactic(47, INEQUALITIES, is_defined)
def complete_square(search: Search, goal: Goal) -> Proof | None:
    """One variable at a time, for polynomials in more variables than z3 manages."""
    scope, poly = goal.scope, difference(goal) * ORIENTATION[goal.formula.data]
    if len(poly.terms) > _MAX_TERMS or len(poly.atoms) < 3:
        return None
    if contains(to_term(poly), "exp", "log", *BINDERS):
        return None
    is_weak = "=" in goal.formula.data

    @search.apart
    def prove(part: Goal) -> Proof | None:
        return search.directly(part) or complete_square(search, part)

    coefficient, powers = factored(poly)
    signs = {
        atom: evident_signs(scope, read(atom.args[0]) if atom.op == "group" else of(atom))
        for atom, _ in powers
    }
    open_ = {atom: 1 for atom, power in powers if power % 2 and -1 in signs[atom]}
    core = to_term(from_powers(open_) * coefficient)
    if read(core) != poly and is_weak:
        rest = from_powers({atom: power - open_.get(atom, 0) for atom, power in powers})
        chosen = step(PRODUCT, a=to_term(rest), b=core)
        return search.apply(goal, *chosen, side=prove, then=search.directly)
    for atom in poly.atoms:
        if {0, 2} <= {dict(monomial).get(atom, 0) for monomial in poly.terms} <= {0, 1, 2}:
            a, b, c = (to_term(coefficient_of(poly, atom, degree)) for degree in (2, 1, 0))
            needed = (a >= 0, c >= 0, b**2 <= 4 * a * c)
            if not any(seems_false(Goal(scope, part)) for part in needed):
                chosen = step(QUADRATIC if is_weak else POSITIVE_QUADRATIC, a=a, b=b, c=c, u=atom)
                return search.apply(goal, *chosen, side=prove, then=search.directly)
    return None


@tactic(53, RELATIONS - {"="}, is_defined)
def sign_denominators(search: Search, goal: Goal) -> Proof | None:
    """Find first the sign of a denominator that seems to keep one."""
    scope, poly = goal.scope, difference(goal)
    below = [atom.args[0] for atom in poly.atoms if atom.op == "group"]
    for factor in (part for part in below if part not in search.used):
        signs = [fact for fact in (factor > 0, factor < 0) if not seems_false(Goal(scope, fact))]
        if len(signs) == 1 and not scope.holds(signs[0]):
            return search.after(factor).apply(goal, "have", signs[0])
    return None


@tactic(60, ("=", "!="), once="a branch")
def by_order(search: Search, goal: Goal) -> Proof | None:
    """≠ from a strict inequality, and = from two weak ones, of which one is plain."""
    lhs, rhs = goal.formula.args
    if goal.formula.data == "!=":
        wanted = [
            fact for fact in (lhs > rhs, lhs < rhs) if not seems_false(Goal(goal.scope, fact))
        ]
    else:
        pairs = ((lhs <= rhs, lhs >= rhs), (lhs >= rhs, lhs <= rhs))
        wanted = [other for one, other in pairs if goal.scope.establishes(one)]
    return search.apply(goal, "have", wanted[0]) if len(wanted) == 1 else None
