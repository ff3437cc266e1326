"""Make sums meet: cut ranges at each other's ends, exchange nested sums, telescope."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations
from typing import Any

from derive.kernel.algebra.poly import of, read, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import enter, is_backwards, nonempty, split
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.tables import SIGNS
from derive.kernel.verify import plain
from derive.language.binding import (
    closed_parts,
    contains,
    instantiate,
    substitute,
    subterms,
    transform,
)
from derive.language.logic import negate
from derive.language.terms import Term, infinity_sign
from derive.prover import matching
from derive.prover.asking_sympy import suggestion
from derive.prover.search import Search, Step, difference, tactic
from derive.prover.tactics.induction import induct
from derive.theories import Lambda
from derive.theories.rearranging import TELESCOPING_SERIES, TELESCOPING_SUM

NO_SUMS = "no sums"  # marks a search in which sums are taken as they stand
_MAX_CUTS = 8
_MAX_NESTING = 4


def outermost(*roots: Term) -> list[Term]:
    """The sums and products in these terms that mention no variable bound around them."""
    parts = closed_parts(*roots)
    return [part for part in parts if part.op in ("sum", "product") and not is_backwards(part)]


def sums_left(goal: Goal) -> list[Term]:
    """The sums and products in the goal's normal form."""
    return outermost(to_term(difference(goal)))


def concerns_sums(search: Search, goal: Goal) -> bool:
    if goal.formula.op != "relation" or NO_SUMS in search.used:
        return False
    terms = (goal.formula, *goal.scope.facts)
    return any(contains(t, "sum", "product") for t in terms) and not goal.scope.gaps(goal.formula)


def atoms_of(goal: Goal) -> list[Term]:
    """The sums and products left in the normal forms of the goal and of the facts."""
    known = [fact for fact in goal.scope.known if fact.op == "relation"]
    return list(dict.fromkeys([*sums_left(goal), *outermost(*known)]))


def _borders(goal: Goal, atom: Term) -> list[Term]:
    first, last = atom.args[2:]
    ends = [] if infinity_sign(first) else [argument(goal.scope, first - 1)]
    return ends if infinity_sign(last) else [*ends, last]


def _shared_cuts(goal: Goal) -> Iterator[tuple[Term, Term]]:
    atoms = atoms_of(goal)
    for atom, other in permutations(atoms, 2):
        are_nested = all(contains(term.args[0], "sum") for term in (atom, other))
        if atom.op == other.op and (atom.args[:2] == other.args[:2] or are_nested):
            yield from ((atom, end) for end in _borders(goal, other))


def _cuts_round_terms(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Single out the terms of which the goal or a fact speaks."""
    roots = [to_term(difference(goal)), *(f for f in goal.scope.known if f.op == "relation")]
    members = [p for root in roots for p in subterms(root) if p.op in ("index", "apply")]
    free = frozenset().union(*(root.free for root in roots))
    for atom in atoms_of(goal):
        if goal.formula.data != "=" and len(SIGNS[atom.op](goal.scope, atom)) == 3:
            continue  # nothing would be known of the other terms
        for pattern in subterms(atom.args[0]):
            if pattern.op in ("index", "apply") and atom.args[1] in pattern.args:
                place = pattern.args.index(atom.args[1])
                for member in members:
                    index = member.args[place] if len(member.args) == len(pattern.args) else None
                    if index is None or not member.free <= free:
                        continue
                    if substitute(pattern, {atom.args[1]: index}) is member:
                        yield from ((atom, index), (atom, argument(goal.scope, index - 1)))


def _cut_all(search: Search, goal: Goal, round_terms: bool) -> Proof | None:
    steps: list[Step] = []
    current, tried = goal, set()
    while len(steps) < _MAX_CUTS:
        cuts = _cuts_round_terms(current) if round_terms else _shared_cuts(current)
        for atom, middle in cuts:
            if (atom, middle) in tried or middle in _borders(current, atom):
                continue
            tried.add((atom, middle))
            if remaining := search.goals_after(current, ("cut", atom, middle)):
                [current] = remaining
                steps.append(("cut", atom, middle))
                break
        else:
            break
    if round_terms:
        depth = 0 if goal.formula.data == "=" else min(search.depth, 2)
        search = replace(search, depth=depth).after(NO_SUMS).after(induct)
    return search.chain(goal, steps)


@tactic(21, when=concerns_sums, once="a goal")
def align_ranges(search: Search, goal: Goal) -> Proof | None:
    return _cut_all(search, goal, round_terms=False)


@tactic(24, when=concerns_sums, once="a branch")
def single_out_terms(search: Search, goal: Goal) -> Proof | None:
    return _cut_all(search, goal, round_terms=True)


def _flattened(goal: Goal, atom: Term) -> tuple[Term, list[tuple[Term, ...]]]:
    """A term and ranges (index, first, last), outermost first, whose nested sum is the atom."""
    body, ranges = of(atom), list[tuple[Term, ...]]()
    while len(ranges) < _MAX_NESTING and len(body.terms) == 1:
        [monomial] = body.terms
        sums = [a for a in body.atoms if a.op == "sum" and dict(monomial)[a] > 0]
        if not sums or is_infinite(sums[0]):
            break
        k = goal.scope.fresh(sums[0].args[1], atom, *(bounds[0] for bounds in ranges))
        ranges.append((k, *sums[0].args[2:]))
        body = body * of(sums[0], -1) * read(instantiate(sums[0], k))
    return to_term(body), ranges


def _nested(body: Term, ranges: list[tuple[Term, ...]]) -> Term:
    for bounds in reversed(ranges):
        body = Term("sum", (body, *bounds))
    return body


def _triangles(ranges: list[tuple[Term, ...]]) -> Iterator[list[tuple[Term, ...]]]:
    """The other order, where one inner end is the outer index plus a constant."""
    (i, a, b), (j, c, d) = ranges
    if i not in c.free and i not in (offset := read(d) - of(i)).free:
        yield [(j, c, b + to_term(offset)), (i, j - to_term(offset), b)]
    if i not in d.free and i not in (offset := read(c) - of(i)).free:
        yield [(j, a + to_term(offset), d), (i, a, j - to_term(offset))]


def _exchanges(goal: Goal, atom: Term) -> Iterator[Step]:
    body, ranges = _flattened(goal, atom)
    indices = {bounds[0] for bounds in ranges}
    term = _nested(body, ranges)
    if all(indices.isdisjoint(end.free) for bounds in ranges for end in bounds[1:]):
        for order in islice(permutations(range(len(ranges))), 1, None):
            yield "exchange", term, _nested(body, [ranges[place] for place in order]), order
    elif len(ranges) == 2:
        yield from (("exchange", term, _nested(body, new), (1, 0)) for new in _triangles(ranges))


@tactic(21, when=concerns_sums)
def exchange_sums(search: Search, goal: Goal) -> Proof | None:
    nested = [atom for atom in sums_left(goal) if contains(atom.args[0], "sum")]
    steps = [step for atom in nested[:_MAX_CUTS] for step in _exchanges(goal, atom)]
    if (proof := search.chain(goal, steps, then=search.directly)) is not None or not steps:
        return proof
    turned = transform(goal.formula, _lower_triangle)
    if turned is goal.formula or "turned" in search.used:
        return None
    search = search.after("turned")

    def then(case: Goal) -> Proof | None:
        nested = (atom for atom in atoms_of(case) if contains(atom.args[0], "sum"))
        again = [step for atom in nested for step in _exchanges(case, atom)]
        return search.chain(case, again, then=search.directly) or align_ranges(search, case)

    return search.apply(goal, "have", turned, side=search.solve, then=then)


def _lower_triangle(term: Term) -> Term:
    """A sum over i < j as one whose inner range does not move with the last index."""
    if term.op != "sum" or (inner := term.args[0]).op != "sum" or is_infinite(term):
        return term
    (i, first, last), (j, start, end) = term.args[1:], inner.args[1:]
    for step in (0, 1):
        if end is last and i is not j and start is (i + step if step else i):
            return _nested(inner.args[0], [(j, first + step, last), (i, first, j - step)])
    return term


@tactic(32, when=concerns_sums)
def split_degenerate(search: Search, goal: Goal) -> Proof | None:
    """A ratio of 1 and an empty range are cases of their own."""
    scope = goal.scope
    for atom in sums_left(goal):
        if not scope.holds(nonempty(atom)):
            conditions = [nonempty(atom)]
        else:
            conditions = split(scope, atom).wanted if atom.op == "sum" else []
        for condition in conditions:
            is_new = condition.op == "relation" and condition not in search.used
            if is_new and not scope.holds(negate(condition)):
                return search.after(condition).apply(goal, "cases", condition)
    return None


def _by_gosper(term: Any, k: Any) -> Any:
    from sympy import factor, gammasimp
    from sympy.concrete.gosper import gosper_term

    ratio = gosper_term(term, k)
    return None if ratio is None else factor(gammasimp(ratio * term))


@tactic(75, ("=",), concerns_sums, once="a branch")
def telescope(search: Search, goal: Goal) -> Proof | None:
    if induct in search.used or not contains(to_term(difference(goal)), "sum"):
        return None
    for term in outermost(goal.formula):
        if term.op != "sum" or contains(term.args[0], "index", "apply", "sum", "piecewise"):
            continue
        _, k, body = enter(goal.scope, term)
        if (guess := suggestion(_by_gosper, plain(body), k)) is not None:
            lemma = TELESCOPING_SERIES if is_infinite(term) else TELESCOPING_SUM
            u, g, (m, n) = Lambda((k,), body), Lambda((k,), guess), term.args[2:]
            chosen = matching.step(lemma, u=u, g=g, m=m, n=n)
            if proof := search.apply(goal, *chosen, side=search.apart(search.solve)):
                return proof
    return None
