"""Integrals that the normal form leaves open: antiderivatives, substitutions and cuts."""

from collections.abc import Iterator
from itertools import chain, islice, permutations

from derive.kernel.algebra.factors import inverse, reduced
from derive.kernel.algebra.poly import Poly, constant, of, to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.calculus.leibniz import is_concrete
from derive.kernel.integrals.ranges import enter, is_forwards, same_range
from derive.kernel.integrals.rules import has_one_sign
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope, needed_parts
from derive.language.binding import contains, instantiate, substitute, subterms
from derive.language.functions import exp, log, sqrt
from derive.language.terms import TRUE, Term, infinity_sign, total
from derive.prover.antiderivatives import antiderivatives, by_raising_powers
from derive.prover.search import Search, Step, difference, gaps_in, mentions, tactic
from derive.prover.tactics.comparing import coefficient_of

_MAX_PAIRS = 12  # of integrals, between which a substitution is sought


def _open(scope: Scope, terms: list[Term]) -> list[Term]:
    """The integrals among the terms that have no closed form."""
    return [
        term
        for term in dict.fromkeys(terms)
        if term.op == "integral" and is_forwards(scope, term)
        if contains(to_term(scope.value(term)), "integral")
    ]


def _written(goal: Goal) -> list[Term]:
    return _open(goal.scope, list(needed_parts(goal.formula)))


def _difference(goal: Goal) -> Poly:
    return difference(goal) if goal.formula.op == "relation" else constant(0)


def _left_over(goal: Goal) -> list[Term]:
    parts = [part for atom in _difference(goal).atoms for part in needed_parts(atom)]
    return [atom for atom in _open(goal.scope, parts) if not goal.scope.gaps(atom)]


def _combined(goal: Goal) -> Iterator[Term]:
    """For each range, the integrals that the goal adds up over it, as one."""
    scope, poly = goal.scope, _difference(goal)
    ranges: dict[tuple[Term, ...], dict[Term, Poly]] = {}
    for atom in (atom for atom in poly.atoms if atom.op == "integral"):
        if weight := coefficient_of(poly, atom):
            ranges.setdefault(atom.args[2:], {})[atom] = weight
    for ends, weights in ranges.items():
        if len(weights) > 1:
            x = scope.fresh(next(iter(weights)).args[1], to_term(poly))
            unit = next((w for w in weights.values() if scope.has_sign(w, "!=")), constant(1))
            parts = [to_term(w * inverse(unit)) * instantiate(a, x) for a, w in weights.items()]
            yield Term("integral", (total(parts), x, *ends))


def _first(search: Search, goal: Goal, steps: Iterator[Step]) -> Proof | None:
    """Each step only adds a true equation, so there is no need to go back on one."""
    gaps = gaps_in(goal)
    for step in steps:
        for after in search.goals_after(goal, step) or ():
            if {*after.scope.known} - {*goal.scope.known, TRUE} or gaps_in(after) != gaps:
                proof = search.solve(after)
                return proof and Proof(step[0], step[1:], (proof,))
    return None


@tactic(12, ("=",), mentions("infinity"))
def diverge(search: Search, goal: Goal) -> Proof | None:
    return search.apply(goal, "divergence")


@tactic(13, when=mentions("integral"))
def relate_integrals(search: Search, goal: Goal) -> Proof | None:
    if not (wanted := _written(goal)):
        return None
    known = [term for term in _open(goal.scope, list(goal.scope.defined)) if term not in wanted]
    pairs = [pair for pair in permutations(wanted + known, 2) if set(pair) & set(wanted)]
    steps = (
        step
        for one, other in islice(pairs, _MAX_PAIRS)
        for step in (*_cuts(goal.scope, one, other), *_substitutions(goal.scope, one, other))
    )
    return _first(search, goal, steps)


@tactic(13, ("=",), mentions("integral"), once="a branch")
def compare_inner_integrals(search: Search, goal: Goal) -> Proof | None:
    """Two iterated integrals that differ by a step on the inner one, or in their order."""
    if gaps_in(goal):
        return None
    nested = [term for term in _written(goal) if contains(term.args[0], "integral")]
    if len(nested) != 2:
        return None
    if same_range(*nested):
        return search.apply(goal, "equal integrands", *nested)
    return search.chain(goal, [("fubini", term) for term in nested[:1]], then=search.directly)


def _cuts(scope: Scope, one: Term, other: Term) -> Iterator[Step]:
    (lower, upper), (start, end) = one.args[2:], other.args[2:]
    if lower is start and upper is not end and not infinity_sign(end):
        yield "additivity", one, end
    if upper is end and lower is not start and not infinity_sign(start):
        yield "additivity", one, start
    if upper is start and is_forwards(scope, whole := Term("integral", (*one.args[:3], end))):
        yield "additivity", whole, upper


def _substitutions(scope: Scope, one: Term, other: Term) -> Iterator[Step]:
    """Those that turn the integrand of one into a constant multiple of the other's."""
    inside, u, body = enter(scope, other, one)
    target = reduced(inside.value(body)).split(u).keys()
    for old in dict.fromkeys(_changes(scope, one, other, u)):
        try:
            slope = Term("derivative", (old, u, u), "d")
            if inside.value(old) == of(u) or inside.gaps(slope):
                continue
            found = reduced(inside.value(instantiate(one, old) * slope)).split(u).keys()
        except RejectedError:
            continue
        if found == target:
            yield "substitution", one, Term("integral", (old, u, *other.args[2:]))


def _arguments(body: Term, x: Term, op: str) -> list[tuple[object, Term]]:
    return [
        ((part.data, place), arg)
        for part in subterms(body)
        if part.op == op and part.free <= body.free
        for place, arg in enumerate(part.args)
        if x in arg.free
    ]


def _changes(scope: Scope, one: Term, other: Term, u: Term) -> Iterator[Term]:
    """The old variable in terms of u: by matching the arguments of functions, or else the ends."""
    inside, x, body = enter(scope, one, other, u)
    new = instantiate(other, u)
    is_plain = is_concrete(body, x)
    for op in ("log", "exp", "sin", "cos", "tanh", "erf") if is_plain else ("apply",):
        for head, before in _arguments(body, x, op):
            line = inside.value(before).coefficients(x)
            if line and max(line) == 1:
                start, slope = to_term(line.get(0, constant(0))), to_term(line[1])
                afters = (after for same, after in _arguments(new, u, op) if same == head)
                yield from ((after - start) / slope for after in afters)
    if not is_plain or not is_concrete(new, u):
        return
    (a, b), (c, d) = one.args[2:], other.args[2:]
    if not any(map(infinity_sign, (a, b, c, d))):
        yield from (a + (b - a) * (u - c) / (d - c), b - (b - a) * (u - c) / (d - c))
    yield from (-u, 1 / u, u**2, sqrt(u), exp(u), exp(-u), log(u))


@tactic(59, when=mentions("integral"), once="a branch")
def reflect(search: Search, goal: Goal) -> Proof | None:
    steps = [step for integral in _written(goal) for step in _mirrors(goal.scope, integral)]
    return search.chain(goal, steps, then=search.directly)


def _mirrors(scope: Scope, integral: Term) -> Iterator[Step]:
    lower, upper = integral.args[2:]
    u = scope.fresh(integral.args[1], integral)
    if bool(infinity_sign(lower)) == bool(infinity_sign(upper)):
        old = -u if infinity_sign(lower) else lower + upper - u
        yield "substitution", integral, Term("integral", (old, u, lower, upper))


@tactic(60, when=mentions("integral"))
def find_antiderivative(search: Search, goal: Goal) -> Proof | None:
    written = _written(goal)
    unsure = [integral for integral in written if goal.scope.gaps(integral)]
    if unsure:
        candidates = [integral for integral in unsure if has_one_sign(goal.scope, integral)]
    else:
        candidates = [*_left_over(goal), *_combined(goal), *written]
    steps = chain(_claimed_primitives(goal, candidates), _primitives(goal.scope, candidates))
    return _first(search, goal, steps)


def _claimed_primitives(goal: Goal, integrals: list[Term]) -> Iterator[Step]:
    """A claim about an integral up to a symbol names its antiderivative."""
    for integral in dict.fromkeys(integrals):
        body, x, _, end = integral.args
        if end.op == "symbol" and end not in body.free and not gaps_in(goal):
            terms = _difference(goal).terms.items()
            rest = to_term(Poly({m: c for m, c in terms if all(a.op != "integral" for a, _ in m)}))
            if end in rest.free and x not in rest.free:
                for claimed in (-rest, rest):
                    yield "antiderivative", integral, substitute(claimed, {end: x})


def _primitives(scope: Scope, integrals: list[Term]) -> Iterator[Step]:
    for integral in dict.fromkeys(integrals):
        inside, x, body = enter(scope, integral)
        renamed = Term("integral", (body, x, *integral.args[2:]))
        yield from (("antiderivative", renamed, F) for F in antiderivatives(inside, body, x))
        if (guess := by_raising_powers(inside.value(body), x)) is not None:
            slope = Term("integral", (derivative(guess, x), x, *integral.args[2:]))
            yield "antiderivative", slope, guess
