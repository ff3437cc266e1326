"""Signs and entailment: by inspection, by factors, by Arb and, last, by z3."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.budget import Cost, spend
from derive.evaluation.balls import sign_of
from derive.kernel import smt
from derive.kernel.factors import factored, is_zero
from derive.kernel.instances import instances_for, outside_binders
from derive.kernel.poly import (
    Poly,
    Rational,
    add_all,
    constant,
    from_powers,
    of,
    primitive,
    read,
    single,
    to_term,
)
from derive.kernel.screen import Samples
from derive.kernel.tables import FACTS, PREDICATES, SIGNS
from derive.language.binding import contains, instantiate, subterms
from derive.language.logic import ALLOWED_SIGNS, all_of, any_of, is_integer, negate, relation
from derive.language.terms import BINDERS, FALSE, TRUE, Term, infinity_sign

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

Signs = frozenset[int]
_ANY = frozenset({-1, 0, 1})


def has_sign(scope: Scope, poly: Poly, sign: str) -> bool:
    allowed, signs = ALLOWED_SIGNS[sign], evident_signs(scope, poly)
    if signs <= allowed:
        return True
    if not signs & allowed:
        return False
    if is_zero(poly):
        return 0 in allowed
    if sign != "=" and _is_about_counts(poly):
        wanted = [side for side in (1, -1) if side in allowed]
        if any(_follows_from_bounds(scope, poly * side - int(0 not in allowed)) for side in wanted):
            return True
    if sign in (">=", "<=") and _is_sum_of_squares(scope, poly if sign == ">=" else -poly):
        return True
    # Near a repeated root, rounding makes a sample look like a zero.
    if sign != "!=" and looks_false(scope, relation(to_term(poly), sign, 0)):
        return False
    coefficient, powers = factored(poly)
    if _product_signs(scope, coefficient, powers) <= allowed:
        return True
    # Factors that are plainly positive would only burden z3.
    kept = {atom: power for atom, power in powers if atom_signs(scope, atom) != {1}}
    return entails(scope, relation(to_term(from_powers(kept) * coefficient), sign, 0))


def _is_about_counts(poly: Poly) -> bool:
    return smt.is_whole(poly) and all(atom.op == "symbol" for atom in poly.atoms)


def _follows_from_bounds(scope: Scope, poly: Poly) -> bool:
    """That it is not negative, by adding up to two known bounds. Indices ask this all the time."""

    def bounds() -> dict[Poly, Rational]:
        """The greatest known lower bound of each polynomial without a constant term."""
        found = [
            key * side - int(0 not in signs)
            for key, signs in scope.signs.items()
            for side in (1, -1)
            if -side not in signs and _is_about_counts(key)
        ]
        ordered = sorted([constant(0), *found], key=lambda bound: -bound.offset)
        return {bound - bound.offset: -bound.offset for bound in ordered}

    known, moving = scope.remember("bounds on counts", bounds), poly - poly.offset
    pairs = ((least, known.get(moving - part)) for part, least in known.items())
    return any(other is not None and least + other + poly.offset >= 0 for least, other in pairs)


def _is_sum_of_squares(scope: Scope, poly: Poly) -> bool:
    """Whether its finite sums, put under one Σ, have a term that is not negative, as ‖u − v‖²."""
    sums = [[a for a, power in monomial if a.op == "sum" and power == 1] for monomial in poly.terms]
    if len(sums) < 2 or any(len(own) != 1 for own in sums):
        return False
    ranges = {atom.args[2:] for [atom] in sums}
    if len(ranges) > 1 or any(map(infinity_sign, ranges.pop())):
        return False
    k = scope.fresh(sums[0][0].args[1], to_term(poly))
    terms = (
        single(monomial - {(atom, 1)}) * read(instantiate(atom, k)) * value
        for (monomial, value), [atom] in zip(poly.terms.items(), sums, strict=True)
    )
    coefficient, powers = factored(add_all(terms))
    odd = {atom: power for atom, power in powers if power % 2}
    rest = from_powers(odd) * coefficient
    return k not in rest.free and scope.has_sign(rest, ">=")


def evident_signs(scope: Scope, poly: Poly) -> Signs:
    """The signs that it may have where it is defined, as far as inspection tells."""
    if (value := poly.rational) is not None:
        return frozenset({(value > 0) - (value < 0)})
    if not poly.free and not contains(to_term(poly), "apply", *BINDERS):
        exact = sign_of(to_term(poly))
        if exact is not None:
            return frozenset({exact})
    parts = [_product_signs(scope, value, monomial) for monomial, value in poly.terms.items()]
    signs = frozenset().union(*parts)
    if signs >= {-1, 1} and len(parts) > 1:
        signs = _ANY
    elif any(0 not in part for part in parts):
        signs -= {0}
    scale, key = primitive(poly)
    return signs & {sign if scale > 0 else -sign for sign in scope.signs.get(key, _ANY)}


def _product_signs(scope: Scope, value: Rational, powers: Iterable[tuple[Term, Rational]]) -> Signs:
    signs = {(value > 0) - (value < 0)}
    for atom, power in powers:
        own = atom_signs(scope, atom)
        own = own - {0} if power < 0 else own
        signs = {a * (b if power % 2 else abs(b)) for a in signs for b in own}
    return frozenset(signs)


def atom_signs(scope: Scope, atom: Term) -> Signs:
    if atom.op in ("exp", "constant"):
        return frozenset({1})
    if atom.op in ("group", "radicand", "abs"):
        inner = evident_signs(scope, read(atom.args[0]))
        return inner if atom.op == "group" else frozenset(map(abs, inner))
    stated = scope.signs.get(of(atom), _ANY)
    return stated & SIGNS[atom.op](scope, atom) if atom.op in SIGNS else stated


def normal(scope: Scope, formula: Term) -> Term:
    """A formula in `and`, `or`, relations `p ? 0` and opaque predicates, equal where defined."""
    match formula:
        case Term("truth"):
            return formula
        case Term("relation", (lhs, rhs), sign):
            poly = scope.value(lhs) - scope.value(rhs)
            signs = frozenset({0}) if is_zero(poly) else evident_signs(scope, poly)
            if signs <= ALLOWED_SIGNS[sign]:
                return TRUE
            return relation(to_term(poly), sign, 0) if signs & ALLOWED_SIGNS[sign] else FALSE
        case Term("not", (inner,)):
            return negate(normal(scope, inner))
        case Term("implies", (premise, conclusion)):
            return normal(scope, any_of([negate(premise), conclusion]))
        case Term("or", parts):
            return negate(normal(scope, all_of(map(negate, parts))))
        case Term("and", parts):
            done = [normal(scope, parts[0])]
            for before, part in pairwise(parts):
                if done[-1] is FALSE:
                    break
                scope = scope.assume(before)
                done.append(normal(scope, part))
            return FALSE if done[-1] is FALSE else all_of(done)
        case Term("is_integer", (inner,)):
            poly = scope.value(inner)
            if poly.rational is not None and not smt.is_whole(poly):
                return FALSE
            return TRUE if scope.is_integer(poly) else is_integer(to_term(poly))
    return TRUE if formula.op in PREDICATES and scope.holds(formula) else formula


def entails(scope: Scope, goal: Term, effort: int = 1) -> bool:
    """Whether the facts imply a formula in normal form, wherever it is defined."""
    if goal is TRUE:
        return True
    spend(Cost.SIGN)
    formulas = _denial(scope, goal)
    if _samples(scope).satisfy(formulas):
        return False
    spend(Cost.SOLVER * effort)
    problem = smt.Problem(formulas, lambda atom: -1 not in atom_signs(scope, atom))
    if not smt.is_unsatisfiable(problem.script, effort):
        return False
    scope.lemmas |= problem.lemmas
    return True


def looks_false(scope: Scope, goal: Term) -> bool:
    """Whether a formula in normal form fails at a sample point. This proves nothing."""
    return _samples(scope).satisfy(_denial(scope, goal))


def _samples(scope: Scope) -> Samples:
    return scope.remember("samples", lambda: Samples(scope.signs, scope.solved))


def _denial(scope: Scope, goal: Term) -> list[Term]:
    """The facts that bear on a goal, and its negation."""
    if _is_about_indices(goal):  # facts about sums would only burden z3
        facts = [fact for fact in scope.known if not _has_sums(fact)]
        if any(s.data.indices and s.data.kind == "integer" for f in facts for s in f.free):
            facts += instances_for(scope, goal)
    else:
        facts = [*scope.known, *instances_for(scope, goal)]
    if goal is not FALSE:
        facts = _connected(facts, goal)
    guards = smt.well_formed(read(goal.args[0])) if goal.op == "relation" else []
    return [*facts, *_facts_about(scope, goal, *facts), *guards, negate(goal)]


@lru_cache(maxsize=1 << 12)
def _has_sums(formula: Term) -> bool:
    members = (part.args[0] for part in subterms(formula) if part.op == "index")
    return contains(formula, "sum", "product") or any(m.data.kind == "real" for m in members)


@lru_cache(maxsize=1 << 12)
def _is_about_indices(goal: Term) -> bool:
    return goal.op == "relation" and all(
        atom.op == "symbol" and atom.data.kind == "integer" for atom in read(goal.args[0]).atoms
    )


def _facts_about(scope: Scope, *formulas: Term) -> list[Term]:
    readable = (formula for formula in formulas if formula.op != "finite")  # opaque to z3
    atoms = (part for part in outside_binders(*readable) if part.op in FACTS)
    return [fact for atom in atoms for fact in FACTS[atom.op](scope, atom)]


def _connected(facts: list[Term], goal: Term) -> list[Term]:
    reached, size = set(goal.free), -1
    while size != len(reached):
        size = len(reached)
        reached.update(*(fact.free for fact in facts if not fact.free.isdisjoint(reached)))
    return [fact for fact in facts if fact.free <= reached or contains(fact, "apply")]
