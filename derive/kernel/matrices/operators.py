"""Where matrices are defined, what scalars made of them come to, and when they are equal."""

from collections.abc import Iterable, Iterator

from derive.kernel.algebra.poly import Poly
from derive.kernel.formulas import for_all
from derive.kernel.integrals.ranges import closed_form
from derive.kernel.lemmas import lemma
from derive.kernel.matrices import algebra, contraction, definiteness, indices, inverses
from derive.kernel.matrices.definiteness import Sign
from derive.kernel.matrices.forms import Form
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import sign_facts
from derive.kernel.tables import DOMAINS, FACTS, GAPS, PREDICATES, SIGNS, VALUES
from derive.kernel.underway import Underway
from derive.language.binding import contains, instantiate, transform
from derive.language.logic import Ne, all_of, finite, implies, is_integer, within
from derive.language.matrix_meaning import entry
from derive.language.shapes import shape
from derive.language.terms import ONE, TRUE, ZERO, Term, call

PRODUCT = lemma(
    "Matrix product",
    r"(AB)_{ik} = \sum_j A_{ij} B_{jk}, \qquad \operatorname{tr} A = \sum_i A_{ii}",
    "For shapes that fit.",
)
_MAX_CLEARED = 3  # inverses that are multiplied out, one after another
_signing = Underway()

closed_form("matrix product", "sum", by=PRODUCT)(contraction.contracted)
VALUES["entry"] = contraction.entry_value


@VALUES.on("trace")
def _trace(scope: Scope, term: Term) -> Poly:
    return contraction.trace(scope, algebra.form(scope, term.args[0]))


@VALUES.on("det")
def _det(scope: Scope, term: Term) -> Poly:
    return inverses.determinant(scope, algebra.form(scope, term.args[0]))


def _whole(value: Term) -> list[Term]:
    return [] if value.op == "symbol" and value.data.kind == "integer" else [is_integer(value)]


@DOMAINS.on("symbol", "identity", "zeros", "ones")
def _sizes(term: Term) -> Term:
    return all_of(part for n in term.args if n.op != "number" for part in (*_whole(n), n >= 1))


def _in_range(i: Term, size: Term) -> list[Term]:
    return [] if i is ONE else [*_whole(i), within(i, ONE, size, "<=")]


@DOMAINS.on("unit")
def _unit_domain(term: Term) -> Term:
    size, i = term.args
    return all_of([_sizes(call("ones", size)), *_in_range(i, size)])


@DOMAINS.on("entry")
def _entry_domain(term: Term) -> Term:
    (i, j), (rows, columns) = term.args[1:], shape(term.args[0])
    return all_of([*_in_range(i, rows), *_in_range(j, columns)])


@DOMAINS.on("diagonal", "table")
def _entries_converge(term: Term) -> Term:
    """Of all that it takes, this alone is worth assuming: a finite mean has finite entries."""
    body, i, size = term.args
    each = Term("forall", (implies(within(i, ONE, size, "<="), finite(body)), i))
    return each if contains(body, "measure", "integral") and i not in size.free else TRUE


@DOMAINS.on("inverse")
def _inverse_domain(term: Term) -> Term:
    return Ne(call("det", term.args[0]), 0)


@GAPS.on("identity", "zeros", "ones", "unit", "explicit", "matmul", "transpose")
def _gaps(scope: Scope, term: Term) -> list[Term]:
    return scope.gaps_of(term.args) or (
        scope.needs(DOMAINS[term.op](term)) if term.op in DOMAINS else []
    )


@GAPS.on("inverse")
def _inverse_gaps(scope: Scope, term: Term) -> list[Term]:
    if gaps := scope.gaps(term.args[0]):
        return gaps
    return [] if definiteness.of_matrix(scope, *term.args) is Sign.POSITIVE else _gaps(scope, term)


def _unmoved(term: Term) -> Term:
    """A gradient's conditions speak of X + 0·E. The reader is told of X."""
    if term.op == "add" and term.shape:
        kept = tuple(part for part in term.args if part.op != "mul" or part.args[0] is not ZERO)
        return kept[0] if len(kept) == 1 else term
    return term


@GAPS.on("diagonal", "table")
def _body_gaps(scope: Scope, term: Term) -> list[Term]:
    size = term.args[2]
    if gaps := scope.gaps(call("ones", size)):
        return gaps
    inside, i = indices.over(scope, size, term)
    gaps = [transform(gap, _unmoved) for gap in inside.gaps(instantiate(term, i))]
    return for_all(i, within(i, ONE, size, "<="), gaps)


@SIGNS.on("det", "trace", "entry")
def _signs(scope: Scope, atom: Term) -> set[int]:
    return [{-1, 0, 1}, {0, 1}, {1}][definiteness.of_scalar(scope, atom)]


@FACTS.on("det", "trace", "entry")
def _sign_facts(scope: Scope, atom: Term) -> Iterable[Term]:
    # Finding one sign asks questions, which would ask for all signs again.
    return [] if _signing else _signing.asking(atom, sign_facts, scope, atom)


@PREDICATES.on("definite")
def _definite(scope: Scope, formula: Term) -> bool:
    return definiteness.of_matrix(scope, formula.args[0]) >= Sign(1 + formula.data)


@PREDICATES.on("same")
def _same(scope: Scope, formula: Term) -> bool:
    lhs, rhs = formula.args
    difference = algebra.form(scope, lhs) - algebra.form(scope, rhs)
    if _vanishes(scope, difference, _MAX_CLEARED):
        return True
    inside, places = indices.any_place(scope, rest := difference.term)
    return inside.has_sign(inside.value(entry(rest, *places)), "=")


def _vanishes(scope: Scope, matrix: Form, depth: int) -> bool:
    """Multiplying by an invertible matrix keeps zero apart from all else."""
    if not matrix or not depth:
        return not matrix
    return any(_vanishes(scope, other, depth - 1) for other in _cleared(scope, matrix))


def _cleared(scope: Scope, matrix: Form) -> Iterator[Form]:
    for end in (0, -1):
        for letter in dict.fromkeys(word[end] for word in matrix.words if word):
            if letter.op == "inverse":
                factors = [algebra.form(scope, letter.args[0]), matrix]
                yield algebra.times(scope, *(factors[::-1] if end else factors))
