"""Where to take tangents of log and exp, so that an inequality becomes polynomial."""

from collections.abc import Iterator
from itertools import combinations, islice

from derive.kernel.algebra.factors import exponent_of, is_zero
from derive.kernel.algebra.poly import (
    Poly,
    add_all,
    constant,
    monomial_rank,
    of,
    primitive,
    read,
    to_term,
)
from derive.kernel.algebra.powers import exponential
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import normal
from derive.kernel.signs.inspection import atom_signs
from derive.kernel.signs.smt import Problem, Query
from derive.language.binding import subterms
from derive.language.functions import exp
from derive.language.logic import finite, negate
from derive.language.terms import Term
from derive.prover.matching import lemma
from derive.prover.search import Search, Step, difference, is_defined, tactic
from derive.prover.tactics.comparing import coefficient_of
from derive.theories.convexity import EXP_TANGENT, LOG_TANGENT

_MAX_POINTS = 12
_MAX_POWER = 8
_FIRST_TRIES = 2


def _written(scope: Scope, formula: Term) -> list[Poly]:
    """The logarithms and the exponents that the author wrote, in normal form."""
    return [
        scope.value(part if part.op == "log" else part.args[0])
        for part in subterms(formula)
        if part.op in ("log", "exp") and part.free <= formula.free
        if scope.establishes(finite(part))
    ]


def _logarithms(poly: Poly) -> Iterator[Poly]:
    """Its logarithms, gathered into one for each distinct coefficient."""
    gathered: dict[Poly, Poly] = {}
    for atom in (atom for atom in poly.atoms if atom.op == "log"):
        if coefficient := coefficient_of(poly, atom):
            scale, key = primitive(coefficient)
            gathered[key] = gathered.get(key, constant(0)) + of(atom) * scale
    for combined in gathered.values():
        yield primitive(combined)[1]
        yield combined / combined.height


def _exponents(poly: Poly) -> list[Poly]:
    return [exponent_of(monomial) for monomial in sorted(poly.terms, key=monomial_rank)]


def _whole_logs(poly: Poly) -> Poly | None:
    """A multiple of a fact's polynomial whose exponential has no roots."""
    logs = add_all(
        of(a) * poly.terms.get(frozenset({(a, 1)}), 0) for a in poly.atoms if a.op == "log"
    )
    return poly * (1 / primitive(logs)[0]) if logs else None


def _points(goal: Goal) -> Iterator[Poly]:
    """Values u for e^u ≥ 1 + u, which at u = log v is log v ≤ v − 1."""
    scope, formula = goal.scope, goal.formula
    polys = [read(part.args[0]) for part in subterms(*scope.known) if part.op == "relation"]
    own = [difference(goal)] if formula.op == "relation" else []
    for poly in own:
        yield from _logarithms(poly)
    written = _written(scope, formula)
    for group in (written, *(list(dict.fromkeys(_exponents(poly))) for poly in own)):
        yield from (one - other for one, other in islice(combinations(group, 2), _MAX_POINTS))
        yield from group
    for poly in polys:
        if poly.free & formula.free or not formula.free:
            if (scaled := _whole_logs(poly)) is not None:
                yield scaled
            yield from _logarithms(poly)
            yield from _exponents(poly)
            yield from (of(atom) for atom in poly.atoms if atom.op == "log" and atom.free)


def _is_modest(poly: Poly) -> bool:
    """Whether its exponential has powers small enough for z3."""
    logs = [value for m, value in poly.terms.items() if any(atom.op == "log" for atom, _ in m)]
    return all(max(v, -v, v.denominator) <= _MAX_POWER for v in logs)


def _instance(u: Poly) -> Step:
    if all(len(m) == 1 and next(iter(m))[0].op == "log" for m in u.terms):
        return lemma(LOG_TANGENT, t=exp(to_term(u)))
    return lemma(EXP_TANGENT, t=to_term(u))


def _candidates(goal: Goal) -> list[Poly]:
    """Those that bring no new exponential come first."""
    points: list[Poly] = []
    for u in _points(goal):
        if u not in points and -u not in points and _is_modest(u) and not is_zero(u):
            points.append(u)
    sources = subterms(normal(goal.scope, goal.formula), *goal.scope.known)
    present = {part for part in sources if part.op == "exp"}

    def novelty(u: Poly) -> int:
        return sum(atom.op == "exp" and atom not in present for atom in exponential(u).atoms)

    return sorted(points, key=novelty)[:_MAX_POINTS]


def _has_model(goal: Goal) -> bool:
    """Whether z3 finds values of the atoms that meet the facts and not the goal."""
    scope = goal.scope
    if scope.universals:
        return False
    formulas = [*scope.known, negate(normal(scope, goal.formula))]
    problem = Problem(formulas, lambda atom: -1 not in atom_signs(scope, atom))
    return Query(problem.script, 1, scope.guide.solver_milliseconds).answer() == "sat"


@tactic(50, when=is_defined)
def take_tangents(search: Search, goal: Goal) -> Proof | None:
    pairs = [[_instance(u), _instance(-u)] for u in _candidates(goal)]
    groups = [*pairs, *(a + b for a, b in islice(combinations(pairs, 2), _MAX_POINTS))]
    together = [step for pair in pairs for step in pair]
    if len(pairs) > _FIRST_TRIES:
        groups.insert(_FIRST_TRIES, together)
    reached: list[Goal] = []

    def finish(rest: Goal) -> Proof | None:
        reached.append(rest)
        return search.directly(rest)

    for steps in groups:
        if (proof := search.chain(goal, steps, then=finish)) is not None:
            return proof
        # What all tangents together leave possible, no choice of them rules out.
        if steps is together and reached and _has_model(reached[-1]):
            break
    return None
