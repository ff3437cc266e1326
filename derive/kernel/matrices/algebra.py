"""Sums, products and transposes of forms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from derive.errors import TooLargeError
from derive.kernel.algebra.factors import canonical, inverse, is_zero
from derive.kernel.algebra.poly import Poly, constant, lowest_powers, multiply_all
from derive.kernel.algebra.ring import argument
from derive.kernel.matrices import contraction, indices, inverses, knowledge
from derive.kernel.matrices.forms import UNITY, Form, Word, bare, identity, order, spelled
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope, remembered
from derive.language.matrix_meaning import basis, entry, matmul, tabulate, unit
from derive.language.shapes import shape
from derive.language.terms import ONE, Shape, Term, number

_MAX_STEPS = 20_000  # words met while one product is reduced


def form(scope: Scope, term: Term) -> Form:
    return _form(scope.widest_for(term), term)


@remembered
def _form(scope: Scope, term: Term) -> Form:
    scope.uses("matrix algebra")
    size, args = shape(term), term.args
    match term.op:
        case "symbol" | "index":
            return _symbol(scope, indices.standard(scope, term))
        case "zeros":
            return Form(size, ())
        case "identity" | "ones" | "unit" if size[0] is size[1]:
            return identity(size[0])
        case "ones":
            return normalised(scope, size, [((term,), UNITY)])
        case "unit":
            return spelled(unit(args[0], argument(scope, args[1])))
        case "explicit":
            return _explicit(scope, term)
        case "add":
            return Form.of(size, (pair for arg in args for pair in form(scope, arg).terms))
        case "neg":
            return form(scope, args[0]) * constant(-1)
        case "mul":
            [matrix] = (arg for arg in args if arg.shape)
            factor = multiply_all(scope.value(arg) for arg in args if not arg.shape)
            return form(scope, matrix) * factor if factor else Form(size, ())
        case "div":
            return form(scope, args[0]) * scope.value(1 / args[1])
        case "matmul":
            return times(scope, *(form(scope, arg) for arg in args))
        case "transpose":
            return transposed(scope, form(scope, args[0]))
        case "inverse":
            return inverses.inverted(scope, form(scope, args[0]))
        case "diagonal":
            return indices.diagonal(scope, term)
        case "table":
            return indices.table(scope, term)
    raise RejectedError("the kernel has no rule for `{}`", term)


def _symbol(scope: Scope, term: Term) -> Form:
    size, solved = shape(term), knowledge.knowledge(scope).solved
    if term in solved:
        return form(scope, solved[term])
    if ONE in size:
        return form(scope, tabulate(size, lambda i, j: entry(term, i, j), term.free))
    return normalised(scope, size, [((term,), UNITY)])


def _explicit(scope: Scope, term: Term) -> Form:
    places = (divmod(place, term.data) for place in range(len(term.args)))
    units = (basis(shape(term), number(i + 1), number(j + 1)) for i, j in places)
    return form(scope, Term("add", tuple(map(Term.__mul__, term.args, units))))


def times(scope: Scope, *factors: Form) -> Form:
    def multiply(left: Form, right: Form) -> Form:
        if len(left.terms) * len(right.terms) > _MAX_STEPS:
            raise TooLargeError(f"a product of matrices has more than {_MAX_STEPS} terms")
        pairs = ((u + v, a * b) for u, a in left.terms for v, b in right.terms)
        return normalised(scope, (left.shape[0], right.shape[1]), pairs)

    return reduce(multiply, factors)


def transposed(scope: Scope, matrix: Form) -> Form:
    pairs: list[tuple[Word, Poly]] = []
    for word, value in matrix.terms:
        letters = [_transposed_letter(scope, letter) for letter in reversed(word)]
        pairs += (times(scope, identity(matrix.shape[1], value), *letters)).terms
    return Form.of((matrix.shape[1], matrix.shape[0]), pairs)


def _transposed_letter(scope: Scope, letter: Term) -> Form:
    if letter.op == "inverse":
        return form(scope, Term("inverse", (letter.args[0].T,)))
    if letter.op == "table":
        return form(scope, tabulate(shape(letter.T), lambda i, j: entry(letter, j, i), letter.free))
    if letter.op in ("diagonal", "transpose") or letter in knowledge.knowledge(scope).symmetric:
        return spelled(bare(letter))
    return spelled(letter.T)


class _Rewrite(NamedTuple):
    """divisor × word[start:end] = result."""

    start: int
    end: int
    result: Form
    divisor: Poly = UNITY


def normalised(scope: Scope, size: Shape, pairs: Iterable[tuple[Word, Poly]]) -> Form:
    """Rewrite the highest word first, so that like terms meet before they are rewritten."""
    pending: dict[Word, Poly] = {}
    done: list[tuple[Word, Poly]] = []

    def add(word: Word, value: Poly) -> None:
        pending[word] = pending[word] + value if word in pending else value

    for pair in pairs:
        add(*pair)
    for _ in range(_MAX_STEPS):
        if not pending:
            return Form.of(size, done)
        scope.guide.spend("word")
        word = max(pending, key=order) if len(pending) > 1 else next(iter(pending))
        if is_zero(value := pending.pop(word)):
            continue
        for start, end, result, divisor in _rewrites(scope, word):
            if (quotient := _quotient(scope, value, divisor)) is not None:
                for inner, factor in result.terms:
                    add(word[:start] + inner + word[end:], quotient * factor)
                break
        else:
            done.append((word, value))
    raise TooLargeError(f"a product of matrices takes more than {_MAX_STEPS} steps to reduce")


def _quotient(scope: Scope, value: Poly, divisor: Poly) -> Poly | None:
    """A q with q × divisor = value, defined wherever they are."""
    if divisor == UNITY:
        return value
    quotient = value * inverse(divisor)
    if scope.has_sign(divisor, "!="):
        return quotient
    quotient, before = canonical(quotient), lowest_powers(value)
    below = (atom for atom, power in lowest_powers(quotient).items() if power < 0)
    return quotient if all(before.get(atom, 0) < 0 for atom in below) else None


def _rewrites(scope: Scope, word: Word) -> Iterator[_Rewrite]:
    for place in range(len(word) - 1):
        if (merged := indices.merged(scope, word[place], word[place + 1])) is not None:
            yield _Rewrite(place, place + 2, merged)
    for pattern, result in knowledge.knowledge(scope).rules.items() if scope.matrix_facts else ():
        for place in range(len(word)):
            if word[place : place + len(pattern)] == pattern:
                yield _Rewrite(place, place + len(pattern), result)
    for place, letter in enumerate(word):
        if letter.op == "inverse":
            yield from _cancellations(scope, word, place)
    opened = None
    for place, letter in enumerate(word):
        opened = place if shape(letter)[0] is ONE else opened
        if opened is not None and shape(letter)[1] is ONE:
            value = contraction.closed(scope, word[opened : place + 1])
            yield _Rewrite(opened, place + 1, identity(ONE, value))


def _cancellations(scope: Scope, word: Word, place: int) -> Iterator[_Rewrite]:
    """SS⁻¹ = I solved for its highest word, and likewise S⁻¹S = I.

    If that word of S is L, then L⁻¹SS⁻¹ = L⁻¹ is needed too, as the two cancellations overlap.
    """
    letter = word[place]
    inner = form(scope, letter.args[0])
    if not inner or not inner.words[-1]:
        return
    *lower, (lead, value) = inner.terms
    undone = (Term("inverse", (matmul(*lead),)),)
    for step in (1, -1):  # words as read from the inverse outwards: to the right, then to the left
        equations: list[tuple[list[tuple[Word, Poly]], Word]] = [
            ([(other[::step], c) for other, c in inner.terms], ())
        ]
        if lower and undone[0] in word:
            equations.append(([((), value), *((w[::step] + undone, c) for w, c in lower)], undone))
        for (*others, (pattern, divisor)), whole in equations:
            if word[place::step][1 : 1 + len(pattern)] == pattern:
                rest = [((letter, *other)[::step], -c) for other, c in others]
                ends = sorted([place, place + step * len(pattern)])
                result = Form.of(inner.shape, [(whole, UNITY), *rest])
                yield _Rewrite(ends[0], ends[1] + 1, result, divisor)
