"""Which matrices are symmetric and positive (semi)definite, wherever they are defined."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from derive.kernel.lemmas import lemma
from derive.kernel.matrices import algebra, indices, inverses, knowledge
from derive.kernel.matrices.forms import Form, Word, rotations
from derive.kernel.scope import Scope
from derive.language.binding import instantiate
from derive.language.matrix_meaning import matmul
from derive.language.shapes import shape
from derive.language.terms import ONE, Term, product

DEFINITE = lemma(
    "Positive definite matrices",
    r"A \succ 0, \ B \succeq 0 \implies A + B \succ 0, \ A^{-1} \succ 0, \ U^\top B U \succeq 0,"
    r" \ \det A > 0, \ A_{ii} > 0, \ \operatorname{tr}(AB) \ge 0",
    "Likewise for semidefinite A, with weak signs; UᵀAU is definite if U has full column rank.",
)
_MAX_PROJECTION_WORDS = 3


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


def of_matrix(scope: Scope, term: Term) -> Sign:
    scope = scope.widest_for(term, _is_about_numbers if _is_bare(term) else None)
    key = "definiteness", term
    if scope.knew(key) is Sign.POSITIVE:
        return Sign.POSITIVE
    return scope.remember(key, lambda: _of_matrix(scope, term), meanwhile=Sign.UNKNOWN)


@lru_cache(maxsize=1 << 12)
def _is_bare(term: Term) -> bool:
    """Whether it is made of matrix symbols alone, with no coefficient whose sign could matter."""
    if term.op == "diagonal":
        return term.args[0].op == "entry" and indices.is_primitive(term.args[0])
    if term.op in ("add", "neg", "matmul", "transpose", "inverse"):
        return all(map(_is_bare, term.args))
    return term.op in ("symbol", "identity", "ones")


def _is_about_numbers(fact: Term) -> bool:
    return fact.op == "relation" and "det" not in fact.ops


def _of_matrix(scope: Scope, term: Term) -> Sign:
    sign = _by_structure(scope, term)
    sign = sign if sign is Sign.POSITIVE else max(sign, _by_form(scope, term))
    if sign:
        scope.uses(DEFINITE)
    return sign


def stated(scope: Scope, matrix: Form) -> Sign:
    """What a fact says of this very matrix."""
    signs = [Sign(1 + strictly) for other, strictly in _facts(scope, matrix) if not matrix - other]
    return max(signs, default=Sign.UNKNOWN)


def _facts(scope: Scope, matrix: Form) -> list[tuple[Form, bool]]:
    """The definite matrices of its shape. A later equation may have eliminated a symbol."""
    known = knowledge.knowledge(scope)
    return [
        (algebra.form(scope, other.term) if other.term.op == "symbol" else other, strictly)
        for other, strictly in known.definite
        if other.shape == matrix.shape
    ]


def _by_form(scope: Scope, term: Term) -> Sign:
    matrix = algebra.form(scope, term)
    signs = [Sign.UNKNOWN if matrix.term is term else of_matrix(scope, matrix.term)]
    for other, strictly in _facts(scope, matrix):
        # A positive multiple of a stated matrix, and a remainder.
        if other and (value := dict(matrix.terms).get(other.words[-1])) is not None:
            lead = other.terms[-1][1]
            if scope.has_sign(value * lead, ">"):
                rest = matrix * (lead * lead) - other * (value * lead)
                if len(rest.terms) < len(matrix.terms) and (sign := of_matrix(scope, rest.term)):
                    signs.append(max(sign, Sign(1 + strictly)))
    return max(signs) or Sign(_is_projection(scope, matrix))


def _is_projection(scope: Scope, matrix: Form) -> bool:
    """M = MᵀM. Only an equation, or an inverse, could bring that about."""
    has_inverse = any(letter.op == "inverse" for word in matrix.words for letter in word)
    if matrix.shape[0] is ONE or len(matrix.terms) > _MAX_PROJECTION_WORDS:
        return False
    if not (has_inverse or knowledge.knowledge(scope).rules):
        return False
    return not algebra.times(scope, algebra.transposed(scope, matrix), matrix) - matrix


def _by_structure(scope: Scope, term: Term) -> Sign:
    match term:
        case Term("identity"):
            return Sign.POSITIVE
        case Term("zeros"):
            return Sign.NONNEGATIVE
        case Term("add", parts) if all(of_matrix(scope, part) for part in parts):
            return max(of_matrix(scope, part) for part in parts)
        case Term("mul" | "div", parts):
            [matrix] = (part for part in parts if part.shape)
            factor = product([part for part in parts if not part.shape])
            return min(of_matrix(scope, matrix), _of_any_scalar(scope, factor))
        case Term("transpose", (inner,)):
            return of_matrix(scope, inner)
        case Term("inverse", (inner,)) if of_matrix(scope, inner):
            return Sign.POSITIVE
        case Term("diagonal", (_, _, size)):
            inside, i = indices.over(scope, size, term)
            return _of_any_scalar(inside, instantiate(term, i))
        case Term("matmul"):
            return _of_product(scope, _flattened(term))
    return Sign.UNKNOWN


def _flattened(term: Term) -> Word:
    if term.op != "matmul":
        return (term,)
    return tuple(factor for arg in term.args for factor in _flattened(arg))


def _of_product(scope: Scope, factors: Word) -> Sign:
    """UᵀMU."""
    best, known = Sign.UNKNOWN, knowledge.knowledge(scope)
    for start in range(1, len(factors)):
        for end in range(start, len(factors)):
            left, middle, right = (
                matmul(*factors[:start]),
                factors[start:end],
                matmul(*factors[end:]),
            )
            if left.T.shape != right.shape or best is Sign.POSITIVE:
                continue
            if left.free != right.free and not known.solved and not known.rules:
                continue  # only an equation could make them mirror each other
            if not algebra.form(scope, left.T) - algebra.form(scope, right):
                sign = of_matrix(scope, matmul(*middle)) if middle else Sign.POSITIVE
                is_strict = sign is Sign.POSITIVE and _is_injective(scope, right)
                best = max(best, sign if is_strict else min(sign, Sign.NONNEGATIVE))
    return best


def _is_injective(scope: Scope, matrix: Term) -> bool:
    rows, columns = shape(matrix)
    if rows is columns:
        return inverses.is_invertible(scope, algebra.form(scope, matrix))
    gram = algebra.form(scope, matmul(matrix.T, matrix))
    return (
        stated(scope, gram) is Sign.POSITIVE
        or _is_nonzero_vector(scope, matrix)
        or (matrix.op == "matmul" and all(_is_injective(scope, part) for part in matrix.args))
        or (len(gram.terms) == 1 and inverses.is_invertible(scope, gram))
    )


def _is_nonzero_vector(scope: Scope, matrix: Term) -> bool:
    unequal = (fact.args[0] for fact in scope.facts if fact.op == "not")
    return shape(matrix)[1] is ONE and any(
        not algebra.form(scope, fact.args[0] - fact.args[1]) - algebra.form(scope, matrix)
        for fact in unequal
        if fact.op == "same" and fact.args[0].shape == matrix.shape
    )


def _of_any_scalar(scope: Scope, term: Term) -> Sign:
    if scope.holds(term > 0):
        return Sign.POSITIVE
    return max(of_scalar(scope, term), Sign(scope.holds(term >= 0)))


def of_scalar(scope: Scope, term: Term) -> Sign:
    """The sign of a determinant, a trace, a diagonal entry or a quadratic form."""
    match term:
        case Term("det", (matrix,)):
            return of_matrix(scope, matrix)
        case Term("entry", (matrix, i, j)) if i is j and matrix.shape == matrix.T.shape:
            return of_matrix(scope, matrix)
        case Term("trace", (matrix,)):
            return max(_of_trace(scope, word) for word in rotations(_flattened(matrix)))
    return Sign.UNKNOWN


def _of_trace(scope: Scope, word: Word) -> Sign:
    signs = [of_matrix(scope, matmul(*word))]
    for cut in range(1, len(word)):
        left, right = matmul(*word[:cut]), matmul(*word[cut:])
        if left.shape == left.T.shape and (sign := of_matrix(scope, left)):
            signs.append(min(sign, of_matrix(scope, right)))
    return max(signs)
