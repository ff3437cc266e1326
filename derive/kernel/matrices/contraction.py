"""Scalars made of matrices: entries, traces, and sums over an index.

A sum whose index links two factors becomes a product. Any other stays a sum, and a word that hides
one is opened into it, so that both ways of writing meet in one form.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel.algebra.poly import Poly, add_all, constant, of, rank, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import Piece
from derive.kernel.matrices import algebra, indices, knowledge
from derive.kernel.matrices.forms import UNITY, Form, Word, bare, order, rotations, spelled
from derive.kernel.scope import Scope, remembered
from derive.language.binding import substitute, subterms
from derive.language.matrix_meaning import entry, matmul, unit
from derive.language.shapes import shape
from derive.language.terms import ONE, Term, call, infinity_sign


def entry_value(scope: Scope, term: Term) -> Poly:
    matrix, (i, j) = indices.standard(scope, term.args[0]), term.args[1:]
    if indices.is_primitive(term) and matrix not in knowledge.knowledge(scope).solved:
        return of(entry(matrix, argument(scope, i), argument(scope, j)))
    rows, columns = shape(matrix)
    return algebra.form(scope, matmul(unit(rows, i).T, matrix, unit(columns, j))).scalar


def _hides_a_sum(letter: Term) -> bool:
    return letter.op == "table" or (
        letter.op == "diagonal" and not indices.is_plain(*letter.args[:2])
    )


def _opened(scope: Scope, word: Word, place: int, close: Callable[[Term], Term]) -> Poly:
    """Insert the sum of eᵢeᵢᵀ, which is the identity, after a letter."""
    size = shape(word[place])[1]
    _, i = indices.over(scope, size, *word)
    e = unit(size, i)
    body = close(matmul(*word[: place + 1], e, e.T, *word[place + 1 :]))
    return scope.value(Term("sum", (body, i, ONE, size)))


@remembered
def closed(scope: Scope, word: Word) -> Poly:
    """A reduced word from a row to a column, with neither in between."""
    first, middle, last = bare(word[0]), word[1:-1], word[-1]
    if not middle:
        return _inner_product(scope, first, last)
    if len(middle) == 1 and middle[0].op == "diagonal":  # between two vectors of ones
        body, i, size = middle[0].args
        return scope.value(Term("sum", (body, i, ONE, size)))
    for place, letter in enumerate(word):
        if _hides_a_sum(letter):
            return _opened(scope, word, place, entry)
    scale, mirrored = UNITY, algebra.transposed(scope, spelled(*middle))
    if len(mirrored.terms) == 1:
        [(other, value)] = mirrored.terms
        if other == middle and first is last and value == -UNITY:
            return constant(0)  # a scalar is its own transpose
        if other and (order(other), rank(last)) < (order(middle), rank(first)):
            first, middle, last, scale = last, other, first, value
    (left, i), (right, j) = _as_index(first), _as_index(last)
    return of(entry(matmul(*(end.T for end in left), *middle, *right), i, j)) * scale


def _as_index(end: Term) -> tuple[Word, Term]:
    return ((), end.args[1]) if end.op == "unit" else ((end,), ONE)


def _inner_product(scope: Scope, first: Term, last: Term) -> Poly:
    size = first.args[0]
    if "ones" in (first.op, last.op):
        return scope.value(size) if first is last else UNITY
    i, j = sorted((first.args[1], last.args[1]), key=rank)
    for sign, value in (("=", 1), ("!=", 0)):
        if scope.has_sign(scope.value(i - j), sign):
            return constant(value)
    return of(entry(Term("identity", (size,)), i, j))


def trace(scope: Scope, matrix: Form) -> Poly:
    return add_all(
        (_word_trace(scope, word) if word else scope.value(matrix.shape[0])) * value
        for word, value in matrix.terms
    )


@remembered
def _word_trace(scope: Scope, word: Word) -> Poly:
    for turned in rotations(word):
        whole = spelled(*turned)
        simpler = algebra.normalised(scope, whole.shape, whole.terms)
        if all(order(other)[:2] < order(word)[:2] for other in simpler.words):
            return trace(scope, simpler)
    diagonals = [letter for letter in word if letter.op == "diagonal"]
    for place, letter in enumerate(word):
        if _hides_a_sum(letter) or diagonals == [letter]:
            return _opened(scope, word, place, lambda matrix: call("trace", matrix))
    choices = [(turned, UNITY) for turned in rotations(word)]
    mirrored = algebra.transposed(scope, spelled(*word))
    if len(mirrored.terms) == 1:
        [(other, value)] = mirrored.terms
        choices += [(turned, value) for turned in rotations(other)]
    lowest, scale = min(choices, key=lambda choice: order(choice[0]))
    return of(call("trace", matmul(*lowest))) * scale


def contracted(piece: Piece) -> Term | None:
    """A sum over all of an index, as an entry of a product or as a trace."""
    i, body, size = piece.variable, to_term(single(piece.monomial)), _size_ranged_over(piece)
    if size is None:
        return None
    if (first := piece.ends[0]) is not ONE:
        return Term("sum", (substitute(body, {i: i + first - 1}), i, ONE, size))
    if (place := _kronecker(piece, size)) is not None:
        # The factor is kept, so that the result is defined only if the place is in range.
        return substitute(body, {i: place})
    parts = indices.factors_in(piece.monomial, i, size)
    if not indices.is_plain(parts.rest, i):
        return None
    weights = Term("diagonal", (parts.rest, i, size))
    if not parts.squares and len(parts.vectors) in (1, 2):
        first, second, *_ = *parts.vectors, Term("ones", (size,))
        return entry(matmul(first.T, weights, second))
    if len(parts.squares) == 1 and not parts.vectors:
        [square] = parts.squares
        if parts.rest is ONE or any(letter.op == "diagonal" for letter in square.args):
            return call("trace", matmul(square, weights))
    return None


def _size_ranged_over(piece: Piece) -> Term | None:
    """The side of a matrix along which the index runs from end to end, perhaps with an offset."""
    entries = [
        part
        for part in subterms(*single(piece.monomial).atoms)
        if part.op == "entry" and piece.variable in part.free
    ]
    if not entries or any(map(infinity_sign, piece.ends)):
        return None
    scope, (first, last) = piece.scope, piece.ends
    count, place = scope.value(last - first + 1), argument(piece.inside, piece.variable - first + 1)
    for part in entries:
        for size, index in zip(shape(part.args[0]), part.args[1:], strict=True):
            if index is place and scope.value(size) == count:
                return size
    return None


def _kronecker(piece: Piece, size: Term) -> Term | None:
    """The one value of the index at which an entry of the identity lets the body live."""
    i, identity = piece.variable, Term("identity", (size,))
    for atom in single(piece.monomial).atoms:
        if atom.op == "entry" and atom.args[0] is identity and dict(piece.monomial)[atom] > 0:
            for one, other in (atom.args[1:], atom.args[:0:-1]):
                if one is i and i not in other.free:
                    return other
    return None
