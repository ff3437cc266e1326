"""Tactics for matrices: signs that expanding hides, completing the square, and small sizes."""

from collections.abc import Iterator
from itertools import islice, permutations

from derive.kernel.algebra.poly import to_term
from derive.kernel.matrices import algebra
from derive.kernel.probability.gaussian_vectors import quadratic_parts
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import contains, free_symbols, subterms
from derive.language.degrees import degree
from derive.language.logic import finite
from derive.language.matrix_meaning import definite, entry, has_matrices, matmul, unit
from derive.language.shapes import shape, side
from derive.language.terms import ONE, Term, call
from derive.prover.matching import lemma
from derive.prover.search import Search, Step, tactic
from derive.theories.definite_matrices import HADAMARD, LOG_DET_TANGENT, WEIGHTED_CAUCHY_SCHWARZ

_MAX_PAIRS = 8


def _scalars(*terms: Term) -> list[Term]:
    free = frozenset().union(*(term.free for term in terms))
    return [p for p in subterms(*terms) if p.op in ("entry", "trace", "det") and p.free <= free]


def _complements(scalars: list[Term]) -> Iterator[Term]:
    """The same entries of I - M, which is a projection if M is."""
    for matrix, *places in (value.args for value in scalars if value.op == "entry"):
        if matrix.shape == matrix.T.shape and side(matrix) is not ONE:
            yield entry(call("identity", side(matrix)) - matrix, *places)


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
    yield from (lemma(HADAMARD, A=matrix) for matrix in matrices)
    matrices += dict.fromkeys(call("identity", side(matrix)) for matrix in matrices)
    pairs = ((a, b) for a, b in permutations(matrices, 2) if shape(a) == shape(b))
    for a, b in islice(pairs, _MAX_PAIRS):
        yield lemma(LOG_DET_TANGENT, A=a, B=b)
        yield "definiteness", call("trace", matmul(call("inverse", b), b - a))


def _inner_products(scalars: list[Term]) -> Iterator[Step]:
    """uᵀMv against the forms of u and of v, and uᵀM⁻¹u against uᵀMu."""
    for value in scalars:
        matrix, *places = value.args
        factors = list(matrix.args) if matrix.op == "matmul" else [matrix]
        if value.op == "entry" and ONE not in shape(matrix):
            first, last = map(unit, shape(matrix), places)
            factors = [first.T, *factors, last]
        if value.op == "trace" and len(factors) == 1:
            factors = [call("identity", side(matrix)), matrix]
        if value.op == "det" or len(factors) < 2 or factors[0].T.shape != factors[-1].shape:
            continue
        u, v = factors[0].T, factors[-1]
        middle = matmul(*factors[1:-1] or [call("identity", shape(v)[0])])
        if middle.op == "inverse":
            yield lemma(WEIGHTED_CAUCHY_SCHWARZ, A=middle.args[0], U=u, V=matmul(middle, v))
        yield lemma(WEIGHTED_CAUCHY_SCHWARZ, A=middle, U=u, V=v)


@tactic(18)
def use_definiteness(search: Search, goal: Goal) -> Proof | None:
    scope, formula = goal.scope, goal.formula
    if formula.op != "relation" or formula.data == "=" or not has_matrices(formula):
        return None
    if "definiteness" in search.used or not scope.establishes(finite(formula)):
        return None
    search, scalars = search.after("definiteness"), _scalars(formula)
    signs: list[Step] = [("definiteness", value) for value in scalars]
    signs += (("definiteness", value) for value in _complements(scalars))
    if (proof := search.chain(goal, signs, search.directly)) is not None:
        return proof
    difference = to_term(scope.value(formula.args[0] - formula.args[1]))
    squares: list[Step] = []
    for square in _squares(goal, difference):
        squares.append(("definiteness", square))
        if (proof := search.chain(goal, squares, search.directly)) is not None:
            return proof
        # Sums, unlike traces, may yield to a comparison term by term.
        if contains(formula, "sum", "product") and (proof := _without_square(search, goal, square)):
            return proof
    for lemmas in (_determinant_bounds(goal, scalars), _inner_products(scalars)):
        if steps := list(lemmas):
            proof = proof or search.chain(goal, [*signs, *squares, *steps], search.directly)
    return proof


@tactic(16)
def forget_sizes(search: Search, goal: Goal) -> Proof | None:
    """Sums over a known number of terms are written out, which hides the products in them."""
    if "any size" in search.used or not has_matrices(goal.formula):
        return None
    return search.after("any size").within(2).apply(goal, "any size")


@tactic(17)
def take_traces_and_determinants(search: Search, goal: Goal) -> Proof | None:
    if not goal.scope.matrix_facts or goal.formula.op not in ("relation", "truth"):
        return None
    return search.apply(goal, "traces and determinants", then=search.directly)


@tactic(20)
def compare_entries(search: Search, goal: Goal) -> Proof | None:
    """The tactics for sums and for cases work on numbers."""
    if not contains(goal.formula, "sum", "product", "piecewise", "abs", "min", "max"):
        return None
    return search.within(3).apply(goal, "entry by entry")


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
    if search.used & {"written out", "any size"}:
        return None
    parts = subterms(goal.formula, *goal.scope.facts)
    if not any(part.shape and not part.shape[0].free | part.shape[1].free for part in parts):
        return None
    if contains(goal.formula, "gaussian", "volume"):
        return _closed_first(search, goal)
    return search.after("written out").apply(goal, "write out")


def _closed_first(search: Search, goal: Goal) -> Proof | None:
    """An integral over vectors cannot be written out, but its closed form can."""
    if goal.formula.op != "relation":
        return None
    for part in goal.formula.args:
        if contains(part, "gaussian", "volume"):
            closed = to_term(goal.scope.value(part))
            if not contains(closed, "gaussian", "volume"):
                return search.apply(goal, "transitivity", closed)
    return None
