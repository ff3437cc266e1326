"""Tactics for matrices: signs that expanding hides, completing the square, and small sizes."""

from collections.abc import Iterator
from itertools import islice, permutations

from derive.kernel.algebra.poly import to_term
from derive.kernel.matrices import algebra
from derive.kernel.probability.gaussian_vectors import quadratic_parts
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import closed_parts, contains, free_symbols, subterms
from derive.language.degrees import degree
from derive.language.logic import finite
from derive.language.matrix_meaning import definite, entry, has_matrices, matmul, unit
from derive.language.shapes import shape, side
from derive.language.terms import ONE, Term, call
from derive.prover.matching import lemma
from derive.prover.search import RELATIONS, Search, Step, difference, mentions, tactic
from derive.theories.definite_matrices import HADAMARD, LOG_DET_TANGENT, WEIGHTED_CAUCHY_SCHWARZ

_MAX_PAIRS = 8


def _complements(scalars: list[Term]) -> Iterator[Term]:
    """The same entries of I - M, which is a projection if M is."""
    for matrix, *places in (value.args for value in scalars if value.op == "entry"):
        if matrix.shape == matrix.T.shape and side(matrix) is not ONE:
            yield entry(call("identity", side(matrix)) - matrix, *places)


def _squares(goal: Goal) -> Iterator[Term]:
    """For each vector in which it is quadratic, the square that completing it sets apart."""
    whole = to_term(difference(goal))
    for z in free_symbols(whole):
        if z.shape and z.shape[1] is ONE and degree(whole, z) == 2:
            gradient, hessian = quadratic_parts(goal.scope, whole, z)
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


@tactic(18, RELATIONS - {"="}, once="a branch")
def use_definiteness(search: Search, goal: Goal) -> Proof | None:
    scope, formula = goal.scope, goal.formula
    if not has_matrices(formula) or not scope.establishes(finite(formula)):
        return None
    scalars = [part for part in closed_parts(formula) if part.op in ("entry", "trace", "det")]
    signs: list[Step] = [("definiteness", value) for value in scalars]
    signs += (("definiteness", value) for value in _complements(scalars))
    if (proof := search.chain(goal, signs, search.directly)) is not None:
        return proof
    squares: list[Step] = []
    for square in _squares(goal):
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


@tactic(16, once="a branch")
def forget_sizes(search: Search, goal: Goal) -> Proof | None:
    """Sums over a known number of terms are written out, which hides the products in them."""
    return search.within(2).apply(goal, "any size") if has_matrices(goal.formula) else None


@tactic(17, RELATIONS | {"truth"}, lambda _, goal: goal.scope.matrix_facts)
def take_traces_and_determinants(search: Search, goal: Goal) -> Proof | None:
    return search.apply(goal, "traces and determinants", then=search.directly)


@tactic(20, when=mentions("sum", "product", "piecewise", "abs", "min", "max"))
def compare_entries(search: Search, goal: Goal) -> Proof | None:
    """The tactics for sums and for cases work on numbers."""
    return search.within(3).apply(goal, "entry by entry")


def _without_square(search: Search, goal: Goal, square: Term) -> Proof | None:
    """Drop the square from the larger side, and prove what is left by other means."""
    rhs, sign = goal.formula.args[1], goal.formula.data
    middle = rhs + square / 2 if ">" in sign else rhs - square / 2

    def by_the_square(part: Goal) -> Proof | None:
        return search.chain(part, [("definiteness", square)], search.directly)

    return search.apply(goal, "transitivity", middle, side=search.solve, then=by_the_square)


@tactic(19)
def write_out(search: Search, goal: Goal) -> Proof | None:
    if search.used & {"written out", forget_sizes}:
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
