"""Average in stages: by the tower property, and along a path from its last draw back."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from derive.kernel.algebra.poly import to_term
from derive.kernel.instances import prenex
from derive.kernel.probability.processes import PathMean
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.language.binding import (
    closed_parts,
    contains,
    instantiate,
    replaced,
    substitute,
    subterms,
)
from derive.language.processes import Factorisation, Marginal, is_about_paths
from derive.language.random_variables import Conditioning, is_chance
from derive.language.terms import TRUE, ZERO, Term, number, product
from derive.prover.hints.instances import values_in
from derive.prover.search import RELATIONS, Search, Step, difference, tactic
from derive.prover.tactics.expectations import change_order
from derive.prover.tactics.rearranging import align_ranges, outermost

_MAX_STEPS, _MAX_ROUNDS = 8, 4


def _means(*terms: Term) -> list[Term]:
    """The integrals over points that use no variable bound around them."""
    return list(dict.fromkeys(part for part in closed_parts(*terms) if part.op == "measure"))


def _weight_first(mean: Term, goal: Goal) -> Term | None:
    """The same expectation with its density in front, which the normal form may have moved."""
    x = goal.scope.fresh(mean.args[1], goal.formula, mean)
    body = instantiate(mean, x)
    factors = list(body.args) if body.op == "mul" else []
    for place, factor in enumerate(factors):
        if is_chance(factor, x) or (isinstance(factor.data, Factorisation) and factor.args[0] is x):
            rest = product([*factors[:place], *factors[place + 1 :]])
            return Term("measure", (Term("mul", (factor, rest)), x)) if place else mean
    return None


def _left(goal: Goal) -> list[Term]:
    """The expectations that the normal form of the goal still has."""
    found = (_weight_first(mean, goal) for mean in _means(to_term(difference(goal))))
    return [mean for mean in found if mean is not None]


def _collapsed(mean: Term, x: Term) -> Iterator[tuple[Term, Term]]:
    """With one inner conditional expectation replaced by its body, and that one's density."""
    weight, *rest = instantiate(mean, x).args
    for inner in _means(product(rest)):
        density, *body = instantiate(inner, x).args if inner.args[0].op == "mul" else (inner,)
        if isinstance(density.data, Conditioning) and density.args[1] is x:
            value = replaced(product(rest), inner**2, inner * product(body))  # one of the two
            if value is product(rest):
                value = replaced(value, inner, product(body))
            yield Term("measure", (weight * value, x)), density


def _towers(goal: Goal, densities: list[Term]) -> Iterator[Step]:
    written = [mean for mean in _means(goal.formula) if mean.args[0].op == "mul"]
    for mean in written:
        x = goal.scope.fresh(mean.args[1], goal.formula)
        yield from (("tower", *pair) for pair in _collapsed(mean, x))
    for mean in dict.fromkeys([*written, *_left(goal)]):
        yield from (("tower", mean, density) for density in densities)


@tactic(12, RELATIONS | {"finite"}, once="a goal")
def condition_first(search: Search, goal: Goal) -> Proof | None:
    formula = goal.formula
    parts = subterms(formula, *goal.scope.facts)
    densities = {(p.data, p.args[2:]): p for p in parts if isinstance(p.data, Conditioning)}
    if not densities:
        return None
    # A fact about every member of a sequence speaks of those that the goal names.
    known = [p for p in densities.values() if all(i.free <= formula.free for i in p.args[2:])]
    steps = islice(dict.fromkeys(_towers(goal, known)), _MAX_STEPS)
    brief = search.within(2)
    return search.chain(goal, steps, search.directly if formula.op == "finite" else brief.solve)


def _dominated_here(search: Search, goal: Goal) -> Proof | None:
    """Use what is assumed of a density at all its arguments, at those that the goal has."""
    laws = (law for _, law in goal.scope.universals if contains(law, "dominated"))
    steps = [("instance", law, *at) for law in laws for at in values_in(goal.formula, law, "apply")]
    return search.chain(goal, steps[:_MAX_STEPS]) if steps else search.solve(goal)


def _vanishing(search: Search, goal: Goal, whole: Term) -> Proof | None:
    """A score has mean zero given the past, which arithmetic alone does not see."""
    parts = subterms(whole)
    if not any(p.op == "derivative" or (p.op == "apply" and any(p.data.orders)) for p in parts):
        return None
    side = partial(_dominated_here, replace(search, depth=2))
    return search.apply(goal, "last draw", whole, ZERO, side=side, then=partial(_onward, search))


def _shorter(search: Search, goal: Goal, whole: Term) -> Proof | None:
    mean, onward = PathMean.of(goal, whole), partial(_onward, search)
    if not mean.draws:
        return None
    terms = (goal.formula, *goal.scope.facts)
    densities = [p for p in subterms(*terms) if isinstance(p.data, Factorisation | Marginal)]
    ends = dict.fromkeys(p.args[1] for p in densities if p.data == mean.weight.data)
    for end in (end for end in ends if end is not mean.weight.args[1]):
        if proof := search.apply(goal, "unused draws", whole, end, then=search.directly):
            return proof
    has_marginal = any(isinstance(p.data, Marginal) for p in densities)
    is_wanted = len(mean.draws) <= 2 and (has_marginal or goal.formula.op == "finite")
    if is_wanted and (proof := search.apply(goal, "unused draws", whole, then=onward)):
        return proof
    if goal.formula.op == "finite" and whole in _means(goal.formula):
        return None
    value = substitute(mean.over_last(), {mean.path: whole.args[1]})
    return search.apply(goal, "last draw", whole, value, side=search.directly, then=onward)


def _onward(search: Search, goal: Goal) -> Proof | None:
    """The whole search after every draw would take too long to fail."""
    return search.directly(goal) or follow_paths(search, goal) or change_order(search, goal)


def _concerns_paths(search: Search, goal: Goal) -> bool:
    return is_about_paths(goal.formula)


@tactic(10, RELATIONS, _concerns_paths, once="a branch")
def rearrange_means(search: Search, goal: Goal) -> Proof | None:
    """Sums under an expectation over paths, whose terms may be finite only as they are written."""
    means = [mean for mean in _means(goal.formula) if contains(mean, "sum", "product")]

    def side(part: Goal) -> Proof | None:
        return align_ranges(search, part) or search.directly(part)

    equate = partial(search.apply, goal, "equal integrands", side=side, then=search.directly)
    if len(means) == 2 and (proof := equate(*means)):
        return proof
    return search.chain(goal, [("term by term", mean) for mean in means], search.directly)


def _marginals(goal: Goal) -> list[Term]:
    return [part for part in closed_parts(goal.formula) if isinstance(part.data, Marginal)]


def _one_step_back(search: Search, goal: Goal) -> Proof | None:
    """Each marginal as an integral against the one before it."""
    steps = [("marginal density", marginal) for marginal in _marginals(goal)]
    return search.chain(goal, steps, search.directly)


def _about_the_index(goal: Goal, index: Term) -> Iterator[Step]:
    """What the facts say at the index, and each sum up to it without its last term."""
    for _, fact in goal.scope.universals:
        if [x.data.kind for x in prenex(fact)[0]] == ["integer"]:
            yield "instance", fact, index
    end = goal.scope.value(index)
    for written in outermost(goal.formula):
        for atom in outermost(to_term(goal.scope.value(written))):
            if goal.scope.value(atom.args[3]) == end:
                yield "cut", atom, index - 1


def _signs_of_denominators(goal: Goal) -> list[Step]:
    """Signs are easier to find before the hypothesis of an induction has burdened z3."""
    below = (part.args[1] for part in subterms(goal.formula) if part.op == "div")
    return [("have", part > 0) for part in below if part.free and part.free <= goal.formula.free]


@tactic(10, ("=",), once="a branch")
def find_marginal(search: Search, goal: Goal) -> Proof | None:
    """By induction on the index, for all values of the draw at once."""
    formula = goal.formula
    if not (marginals := _marginals(goal)) or goal.scope.gaps(formula):
        return None
    (value, index, *_), data = marginals[0].args, marginals[0].data
    if (proof := _one_step_back(search, goal)) or not value.op == index.op == "symbol":
        return proof
    law = Term("forall", (Term("implies", (TRUE, formula)), value))
    base = number(data.process.sequences[data.place].lowest)
    at_any_value = search.apart(partial(_one_step_back, search))

    def finish(part: Goal) -> Proof | None:
        return search.chain(part, _signs_of_denominators(part), at_any_value) or at_any_value(part)

    def case(part: Goal) -> Proof | None:
        at = next(p for p in subterms(part.formula) if p.data == data).args[1]
        return search.chain(part, _about_the_index(part, at), finish) or finish(part)

    def general(part: Goal) -> Proof | None:
        return search.apply(part, "induction", index, base, then=case)

    return search.apply(goal, "generalise", law, value, side=search.directly, then=general)


def _worth_following(goal: Goal) -> list[Term]:
    """The goal's means that do not cancel or, to show that one is finite, the likest known one."""
    scope, own = goal.scope, _means(goal.formula)
    if goal.formula.op == "relation":
        left = set(subterms(to_term(difference(goal))))
        return [
            *(mean for mean in own if not left.isdisjoint(scope.value(mean).atoms)),
            *_left(goal),
        ]
    wanted = _functions(goal.formula)
    return [*own, *sorted(_means(*scope.defined), key=lambda m: len(wanted ^ _functions(m)))[:2]]


def _functions(term: Term) -> set[object]:
    applied = (part for part in subterms(term) if part.op == "apply")
    return {part.data.label for part in applied if not part.data.is_random}


@tactic(11, RELATIONS | {"finite"}, _concerns_paths)
def follow_paths(search: Search, goal: Goal) -> Proof | None:
    if ("rounds", _MAX_ROUNDS) in search.used:
        return None
    if goal.formula.op == "relation" and goal.scope.gaps(goal.formula):
        return None
    done = sum(("rounds", count) in search.used for count in range(1, _MAX_ROUNDS))
    # What an earlier round gained is gone on with first.
    gained = _means(goal.scope.facts[-1].args[-1]) if done and goal.scope.facts[-1].args else []
    for whole in dict.fromkeys([*gained, *_worth_following(goal)]):
        if ("path", whole) not in search.used:
            search = search.after(("path", whole))
            deeper = search.after(("rounds", done + 1))
            try:
                if proof := _vanishing(deeper, goal, whole) or _shorter(deeper, goal, whole):
                    return proof
            except RejectedError:
                continue
    return None
