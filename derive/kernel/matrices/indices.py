"""Matrices that are given entry by entry, as words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.kernel.algebra.factors import reduced
from derive.kernel.algebra.poly import Monomial, Poly, read, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import seal
from derive.kernel.matrices import algebra
from derive.kernel.matrices.forms import UNITY, Form, Word, bare, identity, spelled
from derive.kernel.scope import Scope, remembered
from derive.language.binding import instantiate, subterms
from derive.language.logic import within
from derive.language.matrix_meaning import column, entry, matmul, tabulate, unit
from derive.language.shapes import is_vector, shape
from derive.language.symbols import integer
from derive.language.terms import ONE, Term

UNKNOWNS = ("symbol", "index")
_INDEX = integer("i")


def over(scope: Scope, size: Term, *terms: Term) -> tuple[Scope, Term]:
    """The scope with a fresh index from 1 to `size`, and that index."""
    i = scope.fresh(_INDEX, size, *terms)
    return scope.about(i, within(i, ONE, size, "<=")), i


def any_place(scope: Scope, matrix: Term) -> tuple[Scope, list[Term]]:
    """The scope with a fresh row and column of a matrix, and those two."""
    places = []
    for size in shape(matrix):
        scope, i = (scope, ONE) if size is ONE else over(scope, size, matrix)
        places.append(i)
    return scope, places


def is_primitive(atom: Term) -> bool:
    """Whether an entry is one of a vector symbol, and so a plain function of its index."""
    return atom.args[0].op in UNKNOWNS and is_vector(atom.args[0])


def standard(scope: Scope, unknown: Term) -> Term:
    """A symbol, or a member of a family with its indices in normal form."""
    if unknown.op != "index":
        return unknown
    return Term("index", (unknown.args[0], *(argument(scope, i) for i in unknown.args[1:])))


def is_plain(term: Term, i: Term) -> bool:
    """Whether it takes no entry of a product, or of a matrix, at the index."""
    return not any(
        part.op == "entry" and i in part.free and not is_primitive(part) for part in subterms(term)
    )


@dataclass
class Factors:
    """A monomial in an index i: the i-th entries of vectors, diagonal entries, and the rest."""

    vectors: list[Term]
    squares: list[Term]
    rest: Term


def factors_in(monomial: Monomial, i: Term, size: Term) -> Factors:
    vectors: list[Term] = []
    squares: list[Term] = []
    rest = []
    for atom in single(monomial).atoms:
        power = dict(monomial)[atom]
        source = _source(atom, i, size) if 0 < power <= 2 else None
        if source is None:
            rest.append((atom, power))
        else:
            (vectors if is_vector(source) else squares).extend([source] * int(power))
    return Factors(vectors, squares, to_term(single(frozenset(rest))))


def _source(atom: Term, i: Term, size: Term) -> Term | None:
    """The vector whose i-th entry it is, or the matrix whose i-th diagonal entry."""
    if atom.op != "entry" or is_primitive(atom) or i in atom.args[0].free:
        return None
    matrix, row, place = atom.args
    if row is not i:
        matrix, row, place = matrix.T, place, row
    rows, columns = shape(matrix)
    if row is not i or rows is not size:
        return None
    if place is i:
        return matrix if columns is size else None
    return None if i in place.free else matmul(matrix, unit(columns, place))


def _letters(monomial: Monomial, i: Term, size: Term) -> Word:
    return (seal("diagonal", to_term(single(monomial)), i, size),) if monomial else ()


def diagonal(scope: Scope, term: Term) -> Form:
    size = term.args[2]
    if size is ONE:
        return identity(ONE, scope.value(instantiate(term, ONE)))
    inside, i = over(scope, size, term)
    parts = reduced(inside.value(instantiate(term, i))).split(i)
    return Form.of(shape(term), ((_letters(part, i, size), value) for part, value in parts.items()))


def table(scope: Scope, term: Term) -> Form:
    rows, columns = size = shape(term)
    if ONE in size:
        vector = tabulate(size, lambda i, j: entry(instantiate(term, j), i), term.free)
        return algebra.form(scope, vector)
    outer, j = over(scope, columns, term)
    inside, i = over(outer, rows, term, j)
    body = reduced(inside.value(entry(instantiate(term, j), i)))
    parts = Form(shape(term), ())
    for monomial, value in _by_monomial(body, i, j):
        parts += algebra.times(scope, *_separated(scope, monomial, (i, j), term)) * value
    return parts


def _by_monomial(body: Poly, i: Term, j: Term) -> Iterator[tuple[Monomial, Poly]]:
    for first, coefficient in body.split(i).items():
        yield from ((first | second, value) for second, value in coefficient.split(j).items())


def _separated(scope: Scope, monomial: Monomial, at: tuple[Term, Term], whole: Term) -> list[Form]:
    """diag(f) M diag(g), for a monomial f(i) M[i, j] g(j)."""
    (i, j), (rows, columns) = at, shape(whole)
    left = frozenset(pair for pair in monomial if j not in pair[0].free)
    right = frozenset(pair for pair in monomial if i not in pair[0].free)
    both = to_term(single(monomial - left - right))
    if both is ONE:
        middle = algebra.form(scope, matmul(Term("ones", (rows,)), Term("ones", (columns,)).T))
    elif (matrix := _matrix_of(both, at, whole)) is not None:
        middle = algebra.form(scope, matrix)
    else:
        inner = matmul(seal("diagonal", both, i, rows), Term("ones", (rows,)))
        middle = spelled(seal("table", inner, j, columns))
    return [
        Form((rows, rows), ((_letters(left, i, rows), UNITY),)),
        middle,
        Form((columns, columns), ((_letters(right, j, columns), UNITY),)),
    ]


def _matrix_of(atom: Term, at: tuple[Term, Term], whole: Term) -> Term | None:
    if atom.op != "entry" or not atom.args[0].free.isdisjoint(at):
        return None
    for matrix, places in ((atom.args[0], at), (atom.args[0].T, at[::-1])):
        if atom.args[1:] == places and matrix.shape == whole.shape:
            return matrix
    return None


def merged(scope: Scope, left: Term, right: Term) -> Form | None:
    """The product of two letters, if one of them is given entry by entry and it simplifies."""
    if left.op not in ("diagonal", "table") and right.op not in ("diagonal", "table"):
        return None
    return _merged(scope, left, right)


@remembered
def _merged(scope: Scope, left: Term, right: Term) -> Form | None:
    match left.op, right.op:
        case "diagonal", "diagonal":
            i = scope.fresh(_INDEX, left, right)
            body = instantiate(left, i) * instantiate(right, i)
            return algebra.form(scope, Term("diagonal", (body, i, left.args[2])))
        case "diagonal", "unit":
            return spelled(right) * scope.value(instantiate(left, right.args[1]))
        case "diagonal", "ones":
            return _as_product(scope, left)
        case "table", "unit":
            return algebra.form(scope, instantiate(left, right.args[1]))
        case "transpose", "diagonal" if bare(left).op not in UNKNOWNS:
            result = merged(scope, right, bare(left))
            return None if result is None else algebra.transposed(scope, result)
        case "transpose", "table" if bare(left).op == "unit":
            j = scope.fresh(_INDEX, left, right)
            body = entry(instantiate(right, j), bare(left).args[1])
            return algebra.form(scope, column(body, j, right.args[2]).T)
    return None


def _as_product(scope: Scope, letter: Term) -> Form | None:
    """The vector of f(i) v[i] is diag(f) v."""
    i, size = scope.fresh(_INDEX, letter), letter.args[2]
    [monomial] = read(instantiate(letter, i)).terms
    parts = factors_in(monomial, i, size)
    if len(parts.vectors) != 1 or parts.squares or not is_plain(parts.rest, i):
        return None
    return algebra.form(scope, matmul(Term("diagonal", (parts.rest, i, size)), *parts.vectors))
