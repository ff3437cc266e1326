"""What sums and integrals share: the range, linearity and convergence.

Linearity is applied formally, to pieces that need not converge one by one. That is sound: the
integral extends to a linear map on all functions, and an atom stands for the value of that map.
So an atom may be given an axiom, such as a sign, only if `Scope.gaps` finds it defined.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeAlias

from derive.kernel.algebra.factors import is_zero, reduced, together
from derive.kernel.algebra.poly import (
    Monomial,
    Poly,
    add_all,
    constant,
    of,
    scaled,
    single,
    to_term,
)
from derive.kernel.algebra.powers import merge_exponentials
from derive.kernel.algebra.ring import argument
from derive.kernel.formulas import for_all
from derive.kernel.instances import same_sort
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.proofs import Hint
from derive.kernel.scope import Scope, remembered
from derive.kernel.tables import Table
from derive.kernel.underway import Underway
from derive.language.binding import contains, instantiate, substitute, subterms
from derive.language.logic import finite, negate, within
from derive.language.terms import BINDERS, TRUE, Term, Variable, infinity_sign, oo

LINEARITY = lemma(
    "Linearity",
    r"\int (a f + b g) = a \int f + b \int g",
    "For integrals and sums that converge absolutely.",
)

Way: TypeAlias = Callable[..., Term | None]
Vector: TypeAlias = dict[Hashable, Poly]
_splitting = Underway()


@dataclass(frozen=True)
class Piece:
    """A product of atoms, each of which depends on the variable, over a range that is not empty."""

    scope: Scope
    inside: Scope  # with the variable in its range
    op: str
    variable: Term
    monomial: Monomial
    ends: tuple[Term, ...]  # lower and upper, in normal form or infinite; none for a `measure`

    @property
    def is_whole_space(self) -> bool:
        return self.ends in ((), (-oo, oo))

    @cached_property
    def atom(self) -> Term:
        return seal(self.op, to_term(single(self.monomial)), self.variable, *self.ends)


# By name: (piece, the arguments of a hint) -> perhaps a term such that, wherever that term is
# defined, the piece converges absolutely and equals it. Conditions go in `provided`.
CLOSED_FORMS: Table[Callable[..., Term | None]] = Table()
# Each gives sums and integrals that the facts of a scope imply to converge absolutely.
CONVERGENT: Table[Callable[[Scope], Iterable[Term]]] = Table(stated=lambda scope: scope.defined)
# Each may tell that a sum or an integral, whose body is defined, converges absolutely.
CONVERGENCE_TESTS: Table[Callable[..., bool]] = Table()


def closed_form(name: str, *ops: str, by: Lemma | None = None) -> Callable[[Way], Way]:
    """Enter a way to evaluate the pieces of these operators."""

    def register(way: Way) -> Way:
        @CLOSED_FORMS.on(name)
        def entry(piece: Piece, *arguments: object) -> Term | None:
            term = way(piece, *arguments) if piece.op in ops else None
            if term is not None and by is not None:
                piece.scope.uses(by)
            return term

        return way

    return register


def evaluate(piece: Piece, hint: Hint) -> Term | None:
    return piece.scope.follow(hint, CLOSED_FORMS, piece)


def convergent(scope: Scope) -> list[Term]:
    return [binder for name in sorted(CONVERGENT) for binder in CONVERGENT[name](scope)]


def range_of(binder: Term, x: Term) -> Term:
    if binder.op == "measure":
        return TRUE
    return within(x, binder.args[2], binder.args[3], "<" if binder.op == "integral" else "<=")


def same_range(one: Term, other: Term) -> bool:
    same_ends = one.args[2:] == other.args[2:]
    return one.op == other.op and same_ends and same_sort(one.args[1], other.args[1])


def nonempty(binder: Term) -> Term:
    """That the range has points, for ends that are finite or infinite on their own side."""
    if binder.op == "measure" or any(map(infinity_sign, binder.args[2:])):
        return TRUE
    lower, upper = binder.args[2:]
    return lower < upper if binder.op == "integral" else lower <= upper


def is_backwards(binder: Term) -> bool:
    ends = [infinity_sign(end) for end in binder.args[2:]]
    return bool(ends) and (ends[0] > 0 or ends[1] < 0)


def is_forwards(scope: Scope, binder: Term) -> bool:
    return not is_backwards(binder) and scope.holds(nonempty(binder))


def enter(scope: Scope, binder: Term, *others: Term) -> tuple[Scope, Term, Term]:
    """The scope with a fresh variable in the binder's range, that variable, and the body."""
    x = scope.fresh(binder.args[1], binder, *others)
    return scope.about(x, range_of(binder, x)), x, instantiate(binder, x)


@lru_cache(maxsize=1 << 13)
def seal(op: str, body: Term, x: Term, *rest: Term, data: object = None) -> Term:
    """A binder whose variable has a standard name, so that renamed copies are one term."""
    inner = (part.args[1].data.serial for part in subterms(body) if part.op in BINDERS)
    sort, serial = x.data, min([0, *inner]) - 1
    name = Variable("_", sort.kind, indices=sort.indices, space=sort.space, serial=serial)
    standard = Term("symbol", x.args, name)
    return Term(op, (substitute(body, {x: standard}), standard, *rest), data)


def cut_at(binder: Term, point: Term) -> Term:
    """The part up to the point, with the part after it."""
    body, x, lower, upper = binder.args
    after = point if binder.op == "integral" else point + 1
    below, above = (Term(binder.op, (body, x, *ends)) for ends in ((lower, point), (after, upper)))
    return below * above if binder.op == "product" else below + above


def body_gaps(scope: Scope, binder: Term) -> list[Term]:
    inside, x, body = enter(scope, binder)
    return for_all(x, range_of(binder, x), inside.gaps(body))


def ends_of(scope: Scope, binder: Term) -> tuple[Term, ...]:
    signs = {1: oo, -1: -oo}
    return tuple(
        signs[infinity_sign(end)] if infinity_sign(end) else argument(scope, end)
        for end in binder.args[2:]
    )


def over_one_denominator(poly: Poly) -> Poly:
    numerator, below = together(poly)
    return scaled(numerator, below) if below else poly


def pieces(
    scope: Scope, binder: Term, arrange: Callable[[Poly], Poly] = reduced
) -> Iterator[tuple[Piece, Poly]]:
    """The body as pieces and their coefficients. The range must not be empty."""
    inside, x, body = enter(scope, binder)
    ends = ends_of(scope, binder)
    for monomial, coefficient in arrange(inside.value(body)).split(x).items():
        if not is_zero(coefficient):
            yield Piece(scope, inside, binder.op, x, monomial, ends), coefficient


@dataclass
class Split:
    closed: Poly
    left: dict[Term, Poly] = field(default_factory=dict)  # atoms and their coefficients
    wanted: list[Term] = field(default_factory=list)  # conditions that would close more

    @property
    def value(self) -> Poly:
        return add_all([self.closed, *(of(atom) * factor for atom, factor in self.left.items())])


@remembered
def split(scope: Scope, binder: Term) -> Split:
    """The part that has a closed form, and the rest. The range must not be empty."""
    scope.uses(LINEARITY, "linearity")
    result = _split_into(pieces(scope, binder))
    if binder.op == "integral" and any(contains(atom, "group") for atom in result.left):
        # Partial fractions may diverge one by one where their sum does not.
        whole = _split_into(pieces(scope, binder, over_one_denominator))
        if not whole.left:
            return whole
        result.wanted = whole.wanted if len(whole.left) == 1 else result.wanted
    return result


def _split_into(parts: Iterable[tuple[Piece, Poly]]) -> Split:
    result = Split(constant(0))
    for piece, coefficient in parts:
        closed = _close(piece, result.wanted)
        if closed is None:
            result.left[piece.atom] = coefficient
        else:
            result.closed += closed * coefficient
    if contains(to_term(result.closed), "group"):
        result.closed = merge_exponentials(result.closed)
    return result


def _close(piece: Piece, wanted: list[Term]) -> Poly | None:
    """Its value. Failing that, `wanted` gains the conditions of the first hint that needs some."""
    scope, question = piece.scope, ("closed form", piece.atom, piece.variable)
    missing: list[Term] = []
    for hint in scope.guide.suggest(question, piece):
        if (term := evaluate(piece, hint)) is not None:
            gaps = scope.gaps(term)
            if not (gaps and missing):
                scope.guide.keep(question, hint)
            if not gaps:
                return scope.value(term)
            missing = missing or gaps
    wanted += missing
    return None


def known_to_converge(scope: Scope, op: str) -> list[Vector]:
    """As vectors of atoms. A closed form that asks again, while one is split, does without it."""
    return [
        dict(_splitting.asking(other, split, scope, other).left.items())
        for other in convergent(scope)
        if other.op == op and other not in _splitting and is_forwards(scope, other)
    ]


def convergence_gaps(scope: Scope, binder: Term) -> list[Term]:
    """For a range that is not empty and a body that is defined on it."""
    parts = split(scope, binder)
    if not parts.left or scope.first(("convergence", binder), CONVERGENCE_TESTS, scope, binder):
        return []
    can_hold = not any(scope.establishes(negate(gap)) for gap in parts.wanted)
    return parts.wanted if parts.wanted and can_hold else [finite(binder)]


@CONVERGENCE_TESTS.on("linearity")
def _by_linearity(scope: Scope, binder: Term) -> bool:
    left: Vector = dict(split(scope, binder).left.items())
    return is_spanned(scope, left, known_to_converge(scope, binder.op))


def is_spanned(scope: Scope, target: Vector, vectors: list[Vector]) -> bool:
    """Whether, at each point, the target is a linear combination of the vectors."""
    while vectors and target:
        row, *vectors = vectors
        pivot = next((key for key in row if scope.has_sign(row[key], "!=")), None)
        if pivot is not None:
            target, *vectors = (_eliminate(other, row, pivot) for other in [target, *vectors])
    return not target


def _eliminate(vector: Vector, row: Vector, pivot: Hashable) -> Vector:
    if pivot not in vector:
        return vector
    zero = constant(0)
    combined = {
        key: vector.get(key, zero) * row[pivot] - row.get(key, zero) * vector[pivot]
        for key in vector | row
    }
    return {key: value for key, value in combined.items() if not is_zero(value)}
