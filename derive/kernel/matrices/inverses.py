"""Inverses and determinants. Both factor a form in the same way, down to a core."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from derive.kernel.algebra.factors import inverse
from derive.kernel.algebra.poly import Poly, constant, multiply_all, of, rank, to_term
from derive.kernel.lemmas import lemma
from derive.kernel.matrices import algebra, definiteness, indices
from derive.kernel.matrices.forms import UNITY, Form, Word, identity, order, rotations, spelled
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope, remembered
from derive.language.binding import instantiate
from derive.language.shapes import shape
from derive.language.terms import ONE, Term, call, total

WOODBURY = lemma(
    "Woodbury's identity",
    r"(B + UV)^{-1} = B^{-1} - B^{-1} U (I + V B^{-1} U)^{-1} V B^{-1}",
    "B and B + UV are invertible.",
)
MULTIPLICATIVE = lemma(
    "Determinant of a product",
    r"\det(AB) = \det A \, \det B, \qquad \det A^\top = \det A, \qquad"
    r" \det \operatorname{diag}(d) = \prod_i d_i",
    "A and B are square.",
)
SYLVESTER = lemma(
    "Sylvester's determinant identity",
    r"\det(I + UV) = \det(I + VU)",
    "U is n by k, and V is k by n.",
)


@remembered
def inverted(scope: Scope, matrix: Form) -> Form:
    size = matrix.shape[0]
    if not matrix:
        raise RejectedError("it inverts a matrix of zeros")
    if not matrix.words[-1]:
        return identity(size, inverse(matrix.scalar))
    if (entries := _diagonal_entries(scope, matrix)) is not None:
        return algebra.form(scope, Term("diagonal", (1 / entries[0], entries[1], size)))
    if (inner := _under_inverse(scope, matrix)) is not None:
        return inner
    if factors := _factors(scope, matrix):
        return algebra.times(scope, *(inverted(scope, factor) for factor in reversed(factors)))
    if (update := _low_rank_update(scope, matrix)) is not None:
        scope.uses(WOODBURY)
        outer, inner = inverted(scope, update.base), inverted(scope, update.capacitance)
        return outer - algebra.times(scope, outer, update.left, inner, update.right, outer)
    return spelled(call("inverse", matrix.term))


@remembered
def determinant(scope: Scope, matrix: Form) -> Poly:
    size = matrix.shape[0]
    if not matrix:
        return constant(0)
    if not matrix.words[-1]:
        return UNITY if matrix.scalar == UNITY else scope.value(to_term(matrix.scalar) ** size)
    if (entries := _diagonal_entries(scope, matrix)) is not None:
        scope.uses(MULTIPLICATIVE)
        return scope.value(Term("product", (*entries, ONE, size)))
    if (inner := _under_inverse(scope, matrix)) is not None:
        scope.uses(MULTIPLICATIVE)
        return inverse(determinant(scope, inner))
    if factors := _factors(scope, matrix):
        scope.uses(MULTIPLICATIVE)
        return multiply_all(determinant(scope, factor) for factor in factors)
    if (update := _low_rank_update(scope, matrix)) is not None:
        scope.uses(MULTIPLICATIVE, SYLVESTER)
        return determinant(scope, update.base) * determinant(scope, update.capacitance)
    mirrored = algebra.transposed(scope, matrix)
    for used, others in (
        (MULTIPLICATIVE, [mirrored]),
        (SYLVESTER, [*_turned(scope, matrix), *_turned(scope, mirrored)]),
    ):
        best = min([matrix, *others], key=lambda other: _cost(scope, other))
        if best is not matrix:
            scope.uses(used)
            return determinant(scope, best)
    return of(call("det", matrix.term))


def is_invertible(scope: Scope, matrix: Form) -> bool:
    return _under_inverse(scope, matrix) is not None or (
        bool(matrix) and scope.has_sign(determinant(scope, matrix), "!=")
    )


def _under_inverse(scope: Scope, matrix: Form) -> Form | None:
    match matrix.terms:
        case (((Term("inverse", (inner,)),), value),) if value == UNITY:
            return algebra.form(scope, inner)
    return None


def _diagonal_entries(scope: Scope, matrix: Form) -> tuple[Term, Term] | None:
    """The i-th diagonal entry and i, if there are no others."""
    if any(len(word) > 1 or (word and word[0].op != "diagonal") for word in matrix.words):
        return None
    _, i = indices.over(scope, matrix.shape[0], matrix.term)
    parts = [to_term(c) * (instantiate(word[0], i) if word else 1) for word, c in matrix.terms]
    return total(parts), i


def _turned(scope: Scope, matrix: Form) -> Iterator[Form]:
    """cI + VU for cI + UV, where U and V are square."""
    if len(matrix.terms) == 2 and not matrix.words[0]:
        word, value = matrix.terms[1]
        for turned in rotations(word):
            if shape(turned[0])[0] is matrix.shape[0]:
                yield algebra.normalised(scope, matrix.shape, [matrix.terms[0], (turned, value)])


def _length(term: Term) -> int:
    """The letters in its longest word, with those under an inverse."""
    if term.op in ("add", "mul", "inverse"):
        return max(_length(arg) for arg in term.args if arg.shape)
    return sum(map(_length, term.args)) if term.op == "matmul" else int(term.op != "identity")


def _cost(scope: Scope, matrix: Form) -> tuple[Any, ...]:
    lengths = [sum(map(_length, word)) for word in matrix.words]
    is_skew = bool(matrix - algebra.transposed(scope, matrix))
    inverses = sum(letter.op == "inverse" for word in matrix.words for letter in word)
    return max(lengths, default=0), sum(lengths), is_skew, inverses, list(map(order, matrix.words))


def _factors(scope: Scope, matrix: Form) -> list[Form]:
    """Simpler square factors with this product, or none."""
    size = matrix.shape[0]
    if len(matrix.terms) == 1:
        [(word, value)] = matrix.terms
        if value != UNITY:
            return [identity(size, value), spelled(*word)]
        block = _block(word, from_left=True)
        return [] if block == word else [spelled(*block), spelled(*word[len(block) :])]
    choices = [
        (left, core, right)
        for left, rest in _divisions(scope, matrix, from_left=True)
        for right, core in _divisions(scope, rest, from_left=False)
    ]
    if len(choices) > 1:
        best = min(choices, key=lambda choice: _cost(scope, choice[1]))
        if best is not choices[0]:
            return list(best)
    scale = next((value for _, value in matrix.terms if scope.has_sign(value, "!=")), UNITY)
    if scope.has_sign(scale, "<") and definiteness.stated(scope, matrix):
        scale = -scale
    return [] if scale == UNITY else [identity(size, scale), matrix * inverse(scale)]


def _block(word: Word, from_left: bool) -> Word:
    """The shortest square part at one end of a square word."""
    parts = (word[:count] if from_left else word[-count:] for count in range(1, len(word) + 1))
    return next(part for part in parts if shape(part[0])[0] is shape(part[-1])[1])


def _divisions(scope: Scope, matrix: Form, from_left: bool) -> Iterator[tuple[Form, Form]]:
    """Factors on one side, the identity first, each with what is left."""
    yield identity(matrix.shape[0]), matrix
    blocks = [_block(word, from_left) if word else () for word in matrix.words]
    for block in filter(None, dict.fromkeys(blocks)):
        factor, cut = spelled(*block), len(block)
        if len(set(blocks)) == 1:
            pairs = ((word[cut:] if from_left else word[:-cut], c) for word, c in matrix.terms)
            yield factor, Form.of(matrix.shape, pairs)
        elif is_invertible(scope, factor):
            sides = [inverted(scope, factor), matrix]
            yield factor, algebra.times(scope, *(sides if from_left else sides[::-1]))


class _Update(NamedTuple):
    """base + left·right, and I + right·base⁻¹·left."""

    base: Form
    left: Form
    right: Form
    capacitance: Form


def _size_order(size: Term) -> tuple[Any, ...]:
    return size is not ONE, rank(size)


def _low_rank_update(scope: Scope, matrix: Form) -> _Update | None:
    """Words that pass through an earlier size. Any fixed order of sizes gives one form."""
    for word in matrix.words[::-1] if len(matrix.terms) > 1 else ():
        sizes = [shape(letter)[1] for letter in word]
        inner = min([matrix.shape[0], *sizes], key=_size_order)
        if inner is matrix.shape[0]:
            continue
        head = word[: sizes.index(inner) + 1]
        shared = [(other, value) for other, value in matrix.terms if other[: len(head)] == head]
        base = matrix - Form.of(matrix.shape, shared)
        if is_invertible(scope, base):
            tails = ((other[len(head) :], value) for other, value in shared)
            left, right = spelled(*head), Form.of((inner, matrix.shape[1]), tails)
            through = algebra.times(scope, right, inverted(scope, base), left)
            return _Update(base, left, right, identity(inner) + through)
    return None
