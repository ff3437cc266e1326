"""Tactics for norms, and for what is assumed of a function at all vectors."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, permutations

from derive.kernel.algebra.poly import to_term
from derive.kernel.instances import prenex
from derive.kernel.matrices import algebra
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.scope import Scope
from derive.language.binding import closed_parts, contains, instantiate, substitute, subterms
from derive.language.matrix_meaning import matmul
from derive.language.terms import Term, half
from derive.prover.hints.instances import values_in
from derive.prover.matching import step
from derive.prover.search import RELATIONS, Search, Step, is_defined, tactic
from derive.prover.tactics.theorems import by_theorems
from derive.theories import Lambda
from derive.theories.calculus import INTEGRAL_OF_A_SLOPE
from derive.theories.norms import CAUCHY_SCHWARZ, TRIANGLE

_MAX_POINTS, _MAX_INSTANCES = 4, 12


def _distinct(scope: Scope, vectors: list[Term]) -> list[Term]:
    return list({algebra.form(scope, v): v for v in reversed(vectors)}.values())[::-1]


def _products(formula: Term) -> Iterator[tuple[Term, Term, bool]]:
    """The u and v of each uᵀv, and whether a root is taken of it."""
    for part in closed_parts(formula) if contains(formula, "matmul") else ():
        is_root = part.op == "pow" and part.args[1] is half
        match part.args[0] if is_root else part:
            case Term("trace" | "entry", (Term("matmul", (Term("transpose", (u,)), *rest)), *_)):
                if u.shape == matmul(*rest).shape:
                    yield u, matmul(*rest), is_root


def _normed(formula: Term, roots: bool) -> list[Term]:
    """The v of each ‖v‖ or, unless `roots`, of each ‖v‖² too."""
    return [v for u, v, is_root in _products(formula) if u is v and (is_root or not roots)]


def _inner_products(formula: Term) -> list[tuple[Term, Term]]:
    return [(u, v) for u, v, _ in _products(formula) if u is not v]


def _norm_bounds(goal: Goal) -> Iterator[Step]:
    scope, vectors = goal.scope, _distinct(goal.scope, _normed(goal.formula, roots=True))
    pairs = [(u, v) for u, v in combinations(vectors, 2) if u.shape == v.shape]
    for w in _distinct(scope, _normed(goal.formula, roots=False)):
        for u, v in (pair for pair in pairs if w not in pair and w.shape == pair[0].shape):
            for other in (v, -v):
                if not all(algebra.form(scope, u + other + side) for side in (w, -w)):
                    yield step(TRIANGLE, u=u, v=other)
    products = _inner_products(goal.formula)
    yield from (step(CAUCHY_SCHWARZ, u=u, v=v) for u, v in dict.fromkeys(products + pairs))


@tactic(13, RELATIONS - {"="}, once="a branch")
def bound_norms(search: Search, goal: Goal) -> Proof | None:
    formula = goal.formula
    if len(_normed(formula, roots=True)) < 2:
        facts = (prenex(fact)[1] for fact in goal.scope.facts)
        if not (_inner_products(formula) and any(_normed(fact, roots=True) for fact in facts)):
            return None
    return by_theorems(search, goal, _norm_bounds(goal), then=lambda g: use_vector_laws(search, g))


def vector_laws(scope: Scope) -> list[Term]:
    """The universal facts that range over vectors, or over the members of a family of them."""
    return [fact for _, fact in scope.universals if _is_about_vectors(fact)]


def _is_about_vectors(fact: Term) -> bool:
    variables, body = prenex(fact)
    return any(
        part.shape and part.op != "unit" and not part.free.isdisjoint(variables)
        for part in subterms(body)
        if part.op in ("symbol", "index", "diagonal")
    )


def _points(goal: Goal, law: Term, variable: Term) -> list[Term]:
    """The vectors at which the goal reads the law's functions, or else whose norms it takes."""
    labels = {part.data.label for part in subterms(law) if part.op == "apply"}
    whole = goal.formula
    points = []
    for part in subterms(whole):
        if part.op == "apply" and part.data.label in labels:
            for argument in part.args:
                # A gradient's definition moves its point by t times a unit vector.
                is_moved = argument.op == "add" and not argument.args[-1].free <= whole.free
                points.append(Term("add", argument.args[:-1]) if is_moved else argument)
    points = points if labels else [*_normed(whole, roots=False), *closed_parts(whole)]
    fitting = [x for x in points if x.shape == variable.shape and x.free <= whole.free]
    return _distinct(goal.scope, fitting[: 4 * _MAX_POINTS])[:_MAX_POINTS]


def _at_members(goal: Goal, law: Term) -> Iterator[tuple[Term, ...]]:
    for values in values_in(goal.formula, law, "index"):
        yield tuple(to_term(goal.scope.value(value)) for value in values)


def _instances(goal: Goal, over_vectors: bool) -> Iterator[Step]:
    for law in vector_laws(goal.scope):
        variables, body = prenex(law)
        if not over_vectors and not any(x.shape for x in variables):
            choices = list(dict.fromkeys(_at_members(goal, law)))
        elif over_vectors and all(x.shape for x in variables):
            choices = list(permutations(_points(goal, law, variables[0]), len(variables)))
        else:
            continue
        for values in choices:
            instance = substitute(body, dict(zip(variables, values, strict=True)))
            if instance.op != "implies" or goal.scope.establishes(instance.args[0]):
                yield "instance", law, *values


@tactic(14, RELATIONS, is_defined, once="a branch")
def use_vector_laws(search: Search, goal: Goal) -> Proof | None:
    """Recurrences come first, as they only rewrite. A bound is tried alone, then with the rest."""
    bounds = list(islice(_instances(goal, over_vectors=True), _MAX_INSTANCES))

    def finish(rest: Goal) -> Proof | None:
        return search.directly(rest) or _by_signs(search, rest)

    def with_bounds(rest: Goal) -> Proof | None:
        alone = (search.chain(rest, [bound], search.directly) for bound in bounds)
        proof = search.directly(rest) or next(filter(None, alone), None)
        return proof or (search.chain(rest, bounds, finish) if bounds else finish(rest))

    members = list(islice(_instances(goal, over_vectors=False), _MAX_INSTANCES))
    if members:
        return search.chain(goal, members, with_bounds)
    return with_bounds(goal) if bounds else None


def _by_signs(search: Search, goal: Goal) -> Proof | None:
    """With the signs of the squared norms, which expanding them hides."""
    squares = (part for part in closed_parts(goal.formula, *goal.scope.facts) if part.op == "trace")
    steps = [("definiteness", square) for square in dict.fromkeys(squares)]
    return search.chain(goal, steps[:_MAX_INSTANCES], search.directly)


def _primitives(goal: Goal, integral: Term) -> Iterator[Step]:
    """Each function whose derivative is taken at a point that moves with the variable."""
    s = goal.scope.fresh(integral.args[1], goal.formula)
    body = to_term(goal.scope.value(instantiate(integral, s)))
    for part in subterms(body):
        if part.op == "apply" and sum(part.data.orders) == 1 and s in part.free:
            plain = replace(part.data, orders=(0,) * len(part.data.orders))
            function = Term("apply", part.args[: len(plain.orders)], plain)
            if function.free <= body.free:
                a, b = integral.args[2:]
                yield step(INTEGRAL_OF_A_SLOPE, g=Lambda((s,), function), a=a, b=b)


@tactic(13, RELATIONS, once="a branch")
def integrate_slopes(search: Search, goal: Goal) -> Proof | None:
    if goal.formula.data != "=" and all(contains(side, "integral") for side in goal.formula.args):
        return None  # their integrands are to be compared
    integrals = [
        part
        for part in closed_parts(goal.formula)
        if part.op == "integral" and contains(part, "derivative") and contains(part, "apply")
        if not contains(part.args[2] + part.args[3], "infinity")
    ]
    steps = (found for integral in integrals for found in _primitives(goal, integral))
    return by_theorems(search, goal, dict.fromkeys(steps))
