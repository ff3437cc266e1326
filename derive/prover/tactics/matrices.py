"""Tactics for matrices: signs that expanding hides, completing the square, and small sizes."""

from collections.abc import Iterator
from itertools import islice, permutations

from derive.kernel.matrices import algebra
from derive.kernel.operators.gaussian_vectors import quadratic_parts
from derive.kernel.poly import to_term
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import free_symbols, subterms
from derive.language.degrees import degree
from derive.language.logic import finite
from derive.language.matrix_meaning import definite, entry, has_matrices, matmul
from derive.language.shapes import shape, side
from derive.language.terms import FALSE, ONE, Term, call
from derive.prover.search import Search, tactic

_MAX_PAIRS = 8
Step = tuple[object, ...]


def _scalars(*terms: Term) -> list[Term]:
    free = frozenset().union(*(term.free for term in terms))
    return [p for p in subterms(*terms) if p.op in ("entry", "trace", "det") and p.free <= free]


def _squares(goal: Goal, difference: Term) -> Iterator[Term]:
    """For each vector in which it is quadratic, the square that completing it sets apart."""
    for z in free_symbols(difference):
        if z.shape and z.shape[1] is ONE and degree(difference, z) == 2:
            gradient, hessian = quadratic_parts(goal.scope, difference, z)
            for signed in (hessian, algebra.form(goal.scope, -hessian).term):
                if goal.scope.holds(definite(signed)):
                    yield entry(matmul(gradient.T, call("inverse", signed), gradient))


def _determinant_bounds(goal: Goal, scalars: list[Term]) -> Iterator[Step]:
    under = (part.args[0] for part in scalars if part.op == "det")
    matrices = [matrix for matrix in under if goal.scope.establishes(definite(matrix))]
    yield from (("lemma", "hadamard", matrix) for matrix in matrices)
    matrices += dict.fromkeys(call("identity", side(matrix)) for matrix in matrices)
    pairs = ((a, b) for a, b in permutations(matrices, 2) if shape(a) == shape(b))
    yield from (("lemma", "log det tangent", *pair) for pair in islice(pairs, _MAX_PAIRS))


@tactic(18)
def use_definiteness(search: Search, goal: Goal) -> Proof | None:
    scope, formula = goal.scope, goal.formula
    if formula.op != "relation" or formula.data == "=" or not has_matrices(formula):
        return None
    if "definiteness" in search.used or not scope.establishes(finite(formula)):
        return None
    search, scalars = search.after("definiteness"), _scalars(formula)
    signs: list[Step] = [("definiteness", value) for value in scalars]
    if (proof := search.chain(goal, signs, search.directly)) is not None:
        return proof
    difference = to_term(scope.value(formula.args[0] - formula.args[1]))
    bounds = list(_determinant_bounds(goal, scalars))
    for square in _squares(goal, difference):
        steps = [("definiteness", square), *bounds]
        if (proof := search.chain(goal, steps, search.directly)) is not None:
            return proof
        if (proof := _without_square(search, goal, square)) is not None:
            return proof
    return search.chain(goal, [*signs, *bounds], search.directly)


def _without_square(search: Search, goal: Goal, square: Term) -> Proof | None:
    """Drop the square from the larger side, and prove what is left by other means."""
    rhs, sign = goal.formula.args[1], goal.formula.data
    middle = rhs + square / 2 if ">" in sign else rhs - square / 2

    def either(part: Goal) -> Proof | None:
        if part.formula.args[0] is middle:
            return search.chain(part, [("definiteness", square)], search.directly)
        return search.solve(part)

    return search.apply(goal, "transitivity", middle, then=either)


@tactic(19)
def write_out(search: Search, goal: Goal) -> Proof | None:
    if "written out" in search.used or not has_matrices(goal.formula, *goal.scope.facts):
        return None
    if goal.formula is FALSE and not goal.scope.matrix_facts:
        return None
    return search.after("written out").apply(goal, "write out")
