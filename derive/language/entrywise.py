"""An unfolded term whose matrices have small numbers for sizes, in scalars alone.

The result is defined at the same points, and equal there.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any, TypeAlias

from derive.errors import TooLargeError
from derive.language.binding import instantiate
from derive.language.functions import Piecewise
from derive.language.logic import Eq, all_of, finite
from derive.language.matrix_meaning import entry, has_matrices, matmul
from derive.language.shapes import shape
from derive.language.terms import ONE, ZERO, Term, number, product, total

MAX_SIZE = 10
_MAX_EXPANDED = 4  # the size of a determinant whose entries are not all numbers
Rows: TypeAlias = list[list[Term]]
_FOLDS: dict[str, Callable[..., Any]] = {"add": sum, "mul": math.prod, "neg": lambda x: -sum(x)}


class NotConcreteError(Exception):
    """A size is not a small number, or an operator cannot be written out."""


@lru_cache(maxsize=1 << 12)  # fractions are slow, and the same small ones recur
def _folded(op: str, *numbers: Term) -> Term:
    return number(_FOLDS[op](x.data for x in numbers))


def add(terms: list[Term]) -> Term:
    if all(term.op == "number" for term in terms):
        return _folded("add", *terms)
    return total([term for term in terms if term is not ZERO])


def multiply(terms: list[Term]) -> Term:
    """A factor 0 stays, since the others may be undefined."""
    if all(term.op == "number" for term in terms):
        return _folded("mul", *terms)
    return product([term for term in terms if term is not ONE])


def divide(above: Term, below: Term) -> Term:
    is_exact = below.op == "number" and below is not ZERO
    return multiply([number(1 / below.data), above]) if is_exact else above / below


def determinant(rows: Rows) -> Term:
    if not rows:
        return ONE
    if all(x.op == "number" for row in rows for x in row):
        from flint import fmpq, fmpq_mat  # here, as only a worker should load it

        exact = fmpq_mat([[fmpq(*x.data.as_integer_ratio()) for x in row] for row in rows]).det()
        return number(Fraction(int(exact.p), int(exact.q)))
    if len(rows) > _MAX_EXPANDED:
        raise NotConcreteError
    return add([multiply([x, _cofactor(rows, 0, j)]) for j, x in enumerate(rows[0])])


def _cofactor(rows: Rows, i: int, j: int) -> Term:
    minor = [row[:j] + row[j + 1 :] for row in rows[:i] + rows[i + 1 :]]
    return multiply([number((-1) ** (i + j)), determinant(minor)])


def transposed(rows: Rows) -> Rows:
    return [list(column) for column in zip(*rows, strict=True)]


def times(left: Rows, right: Rows) -> Rows:
    columns = transposed(right)
    return [[_dot(row, column) for column in columns] for row in left]


def _dot(row: list[Term], column: list[Term]) -> Term:
    return add([multiply([x, y]) for x, y in zip(row, column, strict=True)])


def constant_of(term: Term) -> Fraction | None:
    """The value of a sum or product of numbers."""
    return _constant(term) if term.ops <= {"number", *_FOLDS} else None


def _constant(term: Term) -> Fraction:
    value: Fraction = _FOLDS[term.op](map(_constant, term.args)) if term.args else term.data
    return value


@lru_cache(maxsize=64)
def count(size: Term) -> int:
    value = constant_of(size)
    if value is None or value % 1 or not 1 <= value <= MAX_SIZE:
        raise NotConcreteError
    return int(value)


def _filled(term: Term, at: Callable[[int, int], Term]) -> Rows:
    rows, columns = map(count, shape(term))
    return [[at(i, j) for j in range(columns)] for i in range(rows)]


class Writer:
    """A symbol's entries are those in `values`, or else stay as they are."""

    def __init__(self, values: dict[Term, Rows] | None = None) -> None:
        self.matrices: dict[Term, Rows] = dict(values or {})
        self._scalars: dict[Term, Term] = {}

    def scalar(self, term: Term) -> Term:
        """Also a formula."""
        if term not in self._scalars:
            self._scalars[term] = self._scalar(term) if term.args else term
        return self._scalars[term]

    def rows(self, term: Term) -> Rows:
        if term not in self.matrices:
            self.matrices[term] = self._rows(term)
        return self.matrices[term]

    def _scalar(self, term: Term) -> Term:
        if term.op in ("gaussian", "volume"):
            raise NotConcreteError
        if term.op in ("sum", "product") and (parts := self._terms_of(term)) is not None:
            return add(parts) if term.op == "sum" else multiply(parts)
        if not any(arg.shape for arg in term.args):
            return term.with_args(tuple(map(self.scalar, term.args)))
        rows = self.rows(term.args[0])
        cells = [x for row in rows for x in row]
        match term.op:
            case "det":
                return determinant(rows)
            case "trace":
                return _given(add([row[i] for i, row in enumerate(rows)]), cells)
            case "entry":
                return _given(
                    self._pick([self._pick(row, term.args[2]) for row in rows], term.args[1]), cells
                )
            case "finite":
                return all_of(map(finite, cells))
            case "same":
                others = [x for row in self.rows(term.args[1]) for x in row]
                return _strictly(all_of(map(Eq, cells, others)), cells + others)
            case "definite":
                return _strictly(_definite(rows, term.data), cells)
        raise NotConcreteError

    def _terms_of(self, term: Term) -> list[Term] | None:
        first, last = map(constant_of, term.args[2:])
        if first is None or last is None or first % 1 or last % 1 or not has_matrices(term):
            return None
        if not 0 <= last - first + 1 <= MAX_SIZE:
            return None
        return [self.scalar(instantiate(term, number(k))) for k in range(int(first), int(last) + 1)]

    def _pick(self, options: list[Term], index: Term) -> Term:
        place = constant_of(index)
        if place is not None and place % 1 == 0 and 1 <= place <= len(options):
            return options[int(place) - 1]
        return Piecewise(*((x, Eq(self.scalar(index), k)) for k, x in enumerate(options, 1)))

    def _rows(self, term: Term) -> Rows:
        args, rows = term.args, self.rows
        match term.op:
            case "symbol":
                return _filled(term, lambda i, j: entry(term, number(i + 1), number(j + 1)))
            case "identity":
                return _filled(term, lambda i, j: number(i == j))
            case "zeros" | "ones":
                return _filled(term, lambda i, j: number(term.op == "ones"))
            case "unit":
                places = range(count(args[0]))
                return [[self._pick([number(i == k) for k in places], args[1])] for i in places]
            case "explicit":
                return _filled(term, lambda i, j: self.scalar(args[i * term.data + j]))
            case "add" | "mul" | "neg" | "div":
                return _filled(term, lambda i, j: self._entry_of(term, i, j))
            case "stop_gradient":
                return [[Term(term.op, (x,)) for x in row] for row in rows(args[0])]
            case "matmul":
                return times(rows(args[0]), rows(matmul(*args[1:])))
            case "transpose":
                return transposed(rows(args[0]))
            case "inverse":
                whole = determinant(rows(args[0]))
                return _filled(term, lambda i, j: divide(_cofactor(rows(args[0]), j, i), whole))
            case "diagonal":
                body = [
                    self.scalar(instantiate(term, number(i + 1))) for i in range(count(args[2]))
                ]
                return _filled(term, lambda i, j: body[i] if i == j else ZERO)
            case "table":
                return _filled(term, lambda i, j: rows(instantiate(term, number(j + 1)))[i][0])
        raise NotConcreteError

    def _entry_of(self, term: Term, i: int, j: int) -> Term:
        parts = [self.rows(arg)[i][j] if arg.shape else self.scalar(arg) for arg in term.args]
        if term.op == "div":
            return divide(*parts)
        if term.op == "neg":
            parts.insert(0, number(-1))
        return add(parts) if term.op == "add" else multiply(parts)


def _risky(cells: list[Term]) -> list[Term]:
    return [x for x in dict.fromkeys(cells) if not _is_total(x)]


@lru_cache(maxsize=1 << 14)
def _is_total(term: Term) -> bool:
    """Whether it is plainly defined everywhere."""
    if term.op in ("number", "decimal", "symbol", "entry"):  # entries are of symbols, in range
        return True
    if term.op == "pow" and term.args[1].op == "number":
        return term.args[1].data % 1 == 0 <= term.args[1].data and _is_total(term.args[0])
    return term.op in ("add", "mul", "neg", "exp") and all(map(_is_total, term.args))


def _given(value: Term, cells: list[Term]) -> Term:
    """A part of a matrix is defined only where all of it is."""
    return add([value, *(0 * x for x in _risky(cells) if x is not value)])


def _strictly(formula: Term, cells: list[Term]) -> Term:
    """A conjunction stops at its first false part, so the first is one that reads every cell."""
    risky = _risky(cells)
    return all_of([Eq(_given(ZERO, risky), 0), formula]) if risky else formula


def _definite(rows: Rows, strictly: bool) -> Term:
    """Sylvester's criterion: by leading minors, or else by all principal minors."""
    places = range(len(rows))
    mirrored = [Eq(rows[i][j], rows[j][i]) for i, j in combinations(places, 2)]
    chosen = [part for k in places for part in combinations(places, k + 1)]
    minors = [
        determinant([[rows[i][j] for j in part] for i in part])
        for part in chosen
        if not strictly or part[-1] == len(part) - 1
    ]
    return all_of([*mirrored, *(minor > 0 if strictly else minor >= 0 for minor in minors)])


def written_out(formula: Term) -> Term | None:
    try:
        return Writer().scalar(formula)
    except (NotConcreteError, TooLargeError):
        return None
