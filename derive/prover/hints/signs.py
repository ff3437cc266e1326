"""Which argument may give a sign, and which premises z3 should be shown."""

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel.algebra.poly import Poly, Rational, constant, is_whole, read, to_term
from derive.kernel.proofs import Hint
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import Instance, denial
from derive.language.binding import contains, subterms
from derive.language.logic import ALLOWED_SIGNS, relation
from derive.language.terms import FALSE, Term
from derive.prover.hints.instances import instances_for
from derive.prover.hints.samples import Samples

Bounds = dict[Poly, tuple[Rational, tuple[tuple[Poly, int], ...]]]


def arguments(scope: Scope, poly: Poly, sign: str) -> Iterator[Hint]:
    allowed = ALLOWED_SIGNS[sign]
    if sign != "=" and _is_about_counts(poly):
        for side in (side for side in (1, -1) if side in allowed):
            if (bounds := _bounds_for(scope, poly * side - int(0 not in allowed))) is not None:
                yield "adding bounds", side, *bounds
    if sign in (">=", "<=") and any(atom.op == "sum" for atom in poly.atoms):
        yield ("sum of squares",)
    # Near a repeated root, rounding makes a sample look like a zero.
    if sign == "!=" or not looks_false(scope, relation(to_term(poly), sign, 0)):
        yield from (("factoring",), ("z3",))


def _is_about_counts(poly: Poly) -> bool:
    return is_whole(poly) and all(atom.op == "symbol" for atom in poly.atoms)


def _bounds_for(scope: Scope, poly: Poly) -> tuple[tuple[Poly, int], ...] | None:
    """Up to two known bounds that show it is not negative. Indices ask this all the time."""
    known, moving = scope.remember("bounds on counts", lambda: _bounds(scope)), poly - poly.offset
    for part, (least, first) in known.items():
        if (other := known.get(moving - part)) is not None and least + other[0] + poly.offset >= 0:
            return first + other[1]
    return None


def _bounds(scope: Scope) -> Bounds:
    """The greatest known lower bound of each polynomial without a constant term, and its source."""
    found = [
        (key * side - int(0 not in signs), ((key, side),))
        for key, signs in scope.signs.items()
        for side in (1, -1)
        if -side not in signs and _is_about_counts(key)
    ]
    ordered = sorted([(constant(0), ()), *found], key=lambda pair: -pair[0].offset)
    return {bound - bound.offset: (-bound.offset, source) for bound, source in ordered}


def premises(scope: Scope, goal: Term, effort: int) -> Iterator[Hint]:
    facts, instances = _relevant(scope, goal)
    *known, denied = denial(scope, goal, [*facts, *instances.values()])
    is_unrelated = denied.op == "not" and goal not in subterms(*known)  # z3 cannot look into it
    if not _samples(scope).satisfy(known if is_unrelated else [*known, denied]):
        yield "z3", tuple(facts), tuple(instances)


def looks_false(scope: Scope, goal: Term) -> bool:
    """Whether a formula in normal form fails at a sample point. This proves nothing."""
    return next(premises(scope, goal, 1), None) is None


def _samples(scope: Scope) -> Samples:
    return scope.remember("samples", lambda: Samples(scope.signs, scope.solved))


def _relevant(scope: Scope, goal: Term) -> tuple[list[Term], dict[Instance, Term]]:
    """The facts, and the instances of universal ones, that bear on a goal."""
    facts, wants_instances = list(scope.known), True
    if _is_about_indices(goal):  # facts about sums would only burden z3
        facts = [fact for fact in facts if not _has_sums(fact)]
        symbols = (symbol.data for fact in facts for symbol in fact.free)
        wants_instances = any(data.indices and data.kind == "integer" for data in symbols)
    instances = instances_for(scope, goal) if wants_instances else {}
    if goal is FALSE:
        return facts, instances
    linked = _connected([*facts, *instances.values()], goal)
    return [f for f in facts if f in linked], {k: f for k, f in instances.items() if f in linked}


@lru_cache(maxsize=1 << 12)
def _has_sums(formula: Term) -> bool:
    members = (part.args[0] for part in subterms(formula) if part.op == "index")
    return contains(formula, "sum", "product") or any(m.data.kind == "real" for m in members)


@lru_cache(maxsize=1 << 12)
def _is_about_indices(goal: Term) -> bool:
    return goal.op == "relation" and all(
        atom.op == "symbol" and atom.data.kind == "integer" for atom in read(goal.args[0]).atoms
    )


def _connected(facts: list[Term], goal: Term) -> set[Term]:
    reached, size = set(goal.free), -1
    while size != len(reached):
        size = len(reached)
        reached.update(*(fact.free for fact in facts if not fact.free.isdisjoint(reached)))
    return {fact for fact in facts if fact.free <= reached or contains(fact, "apply")}
