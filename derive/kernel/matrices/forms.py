"""A matrix as a sum of scalar multiples of words, a word being a product of letters.

    A, Aᵀ          a symbol that is no vector
    ones, unit     and their transposes: the only letters with a side of length 1
    diagonal       of one monomial in its index; the vector v is diagonal(v[i]) times ones
    table          of one monomial in its two indices, if no product of other letters gives it
    inverse        of a form that does not factor

The empty word is the identity, so a 1×1 form is its coefficient.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from derive.kernel.algebra.factors import canonical, is_zero
from derive.kernel.algebra.poly import Poly, constant, rank, to_term
from derive.language.matrix_meaning import matmul
from derive.language.shapes import shape
from derive.language.terms import Shape, Term, total

Word: TypeAlias = tuple[Term, ...]
UNITY = constant(1)


@dataclass(frozen=True)
class Form:
    shape: Shape
    terms: tuple[tuple[Word, Poly], ...]  # in rising order

    @staticmethod
    def of(size: Shape, pairs: Iterable[tuple[Word, Poly]]) -> Form:
        sums: dict[Word, Poly] = {}
        for word, value in pairs:
            sums[word] = sums[word] + value if word in sums else value
        words = sorted(sums, key=order) if len(sums) > 1 else sums
        return Form(size, tuple([(w, canonical(sums[w])) for w in words if not is_zero(sums[w])]))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: Form) -> Form:
        return Form.of(self.shape, self.terms + other.terms)

    def __sub__(self, other: Form) -> Form:
        return self + other * constant(-1)

    def __mul__(self, factor: Poly) -> Form:
        return Form.of(self.shape, ((word, value * factor) for word, value in self.terms))

    @property
    def words(self) -> list[Word]:
        return [word for word, _ in self.terms]

    @property
    def scalar(self) -> Poly:
        """The coefficient of the empty word."""
        return dict(self.terms).get((), constant(0))

    @property
    def term(self) -> Term:
        parts = []
        for word, value in self.terms:
            spelled = matmul(*word) if word else Term("identity", self.shape[:1])
            parts.append(spelled if value == UNITY else Term("mul", (to_term(value), spelled)))
        return total(parts) if parts else Term("zeros", self.shape)


def spelled(*word: Term) -> Form:
    """One word, which is not empty."""
    return Form((shape(word[0])[0], shape(word[-1])[1]), ((word, UNITY),))


def identity(size: Term, scale: Poly = UNITY) -> Form:
    return Form.of((size, size), [((), scale)])


def bare(letter: Term) -> Term:
    return letter.args[0] if letter.op == "transpose" else letter


@lru_cache(maxsize=1 << 15)
def order(word: Word) -> tuple[Any, ...]:
    """By length, then by the letters used, then alphabetically. Products respect it."""
    letters = list(map(_letter_order, word))
    return len(word), sorted(letters, reverse=True), letters


@lru_cache(maxsize=1 << 12)
def _letter_order(letter: Term) -> tuple[Any, ...]:
    return rank(bare(letter)), letter.op == "transpose"


def rotations(word: Word) -> list[Word]:
    return [word[start:] + word[:start] for start in range(len(word))]
