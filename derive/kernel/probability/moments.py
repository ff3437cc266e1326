"""Convergence that follows from other convergence, and changing the order of integration."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product as cartesian
from typing import TypeAlias

from derive.kernel.algebra.factors import factored
from derive.kernel.algebra.poly import Rational, constant, from_powers, of, read, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import (
    CONVERGENCE_TESTS,
    LINEARITY,
    Piece,
    Vector,
    body_gaps,
    closed_form,
    enter,
    is_backwards,
    is_spanned,
    known_to_converge,
    nonempty,
    range_of,
    same_range,
    split,
)
from derive.kernel.lemmas import lemma
from derive.kernel.matrices import indices
from derive.kernel.probability.independence import is_finite_sum, new_index
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.underway import Underway
from derive.language.binding import contains, instantiate
from derive.language.logic import Eq, finite
from derive.language.matrix_meaning import basis, entry, matmul
from derive.language.terms import ONE, ZERO, Term, infinity_sign, product

YOUNG = lemma(
    "Integrability of a geometric mean",
    r"|f|^{\theta} |g|^{1 - \theta} \le \theta |f| + (1 - \theta) |g|",
    "For 0 ≤ θ ≤ 1. So second moments give first moments, and the means of products.",
)
FUBINI = lemma(
    "Fubini and Tonelli",
    r"\int \! \int f(x, z) \, \mathrm{d}z \, \mathrm{d}x"
    r" = \int \! \int f(x, z) \, \mathrm{d}x \, \mathrm{d}z",
    "For σ-finite measures, if the double integral of |f| is finite in either order.",
)
LINEAR = ("measure", "integral", "sum")
Powers: TypeAlias = dict[Term, Rational]


@closed_form("term by term", *LINEAR, by=LINEARITY)
def _term_by_term(piece: Piece, atom: Term) -> Term | None:
    """A factor that is a finite sum comes out of an integral or a series."""
    require(piece.op != "sum" or any(map(infinity_sign, piece.ends)), "it is itself a finite sum")
    require(dict(piece.monomial).get(atom, 0) > 0, "`{}` is not a factor", atom)
    require(is_finite_sum(whole := _as_sum(piece, atom), piece.variable), "it is no finite sum")
    rest = to_term(single(piece.monomial) * of(atom, -1))
    k = new_index(piece.inside, rest, whole, *piece.ends)
    inner = Term(piece.op, (rest * instantiate(whole, k), piece.variable, *piece.ends))
    value = Term("sum", (inner, k, *whole.args[2:]))
    # The mean of A·v may be finite though that of v is not, so no condition comes of it.
    return None if whole is not atom and piece.scope.gaps(value) else value


def _as_sum(piece: Piece, atom: Term) -> Term:
    """An entry of A·v is a sum over the entries of v, which stands as a diagonal matrix."""
    word = atom.args[0].args if atom.op == "entry" and atom.args[0].op == "matmul" else ()
    for place, letter in enumerate(word):
        if letter.op == "diagonal" and piece.variable in letter.free:
            size = letter.args[2]
            inside, k = indices.over(piece.inside, size, atom)
            through = matmul(*word[: place + 1], basis((size, size), k, k), *word[place + 1 :])
            return Term("sum", (argument(inside, entry(through, *atom.args[1:])), k, ONE, size))
    return atom


def as_written(scope: Scope, mean: Term) -> Term | None:
    """The mean of a sum as a sum of means, though the normal form may split each further."""
    if mean.op != "measure" or mean.args[0].op != "mul" or len(mean.args[0].args) != 2:
        return None
    x = scope.fresh(mean.args[1], mean)
    weight, body = instantiate(mean, x).args

    def over(term: Term) -> Term:
        return Term("measure", (Term("mul", (weight, term)), x))

    def spread(term: Term) -> Term:
        if term.op in ("add", "neg"):
            return Term(term.op, tuple(map(spread, term.args)))
        if not is_finite_sum(term, x):
            return over(term)
        k = new_index(scope, term, weight, x)
        return Term("sum", (over(instantiate(term, k)), k, *term.args[2:]))

    parts = body.args if body.op == "add" else (body,)
    return spread(body) if any(is_finite_sum(part, x) for part in parts) else None


@CONVERGENCE_TESTS.on("term by term")
def _by_written_terms(scope: Scope, mean: Term) -> bool:
    return (means := as_written(scope, mean)) is not None and not scope.gaps(means)


@RULES.on("term by term")
def _sum_comes_out(goal: Goal, mean: Term) -> list[Goal]:
    if (means := as_written(goal.scope, mean)) is None:
        raise RejectedError("`{}` is not the mean of a sum", mean)
    goal.establish(finite(means) & finite(mean))
    goal.scope.uses(LINEARITY)
    return [goal.assuming(Eq(mean, means))]


_closing = Underway()


def _powers(atom: Term, x: Term) -> Powers:
    """The integrand of an atom."""
    [monomial] = read(instantiate(atom, x)).terms
    return dict(monomial)


def _size(powers: Powers) -> Powers:
    """The exponents of its absolute value."""
    size: Powers = {}
    for atom, power in powers.items():
        base = atom
        while base.op in ("abs", "radicand", "group"):
            base = base.args[0]
        size[base] = size.get(base, 0) + power
    return size


def _lies_between(size: Powers, one: Powers, other: Powers) -> bool:
    shares = set()
    for atom in size.keys() | one.keys() | other.keys():
        here, start, end = (powers.get(atom, 0) for powers in (size, one, other))
        if start != end:
            shares.add(Fraction(here - start) / (end - start))
        elif here != start:
            return False
    return len(shares) <= 1 and all(0 <= share <= 1 for share in shares)


def _has_closed_form(scope: Scope, binder: Term) -> bool:
    return not body_gaps(scope, binder) and not split(scope, binder).left


def _is_dominated(scope: Scope, atom: Term, integrable: list[Term]) -> bool:
    x = scope.fresh(atom.args[1], atom, *integrable)
    own = _powers(atom, x)

    def over(body: Term) -> Term:
        return Term(atom.op, (body, x, *atom.args[2:]))

    def closes(powers: Powers) -> bool:
        whole = over(to_term(from_powers(powers)))
        if contains(whole.args[0], *LINEAR) or _closing:
            return False  # their convergence would lead back here
        if any(part.op == "log" and power < 0 for part, power in powers.items()):
            return False  # it would only take long to find that it may be undefined
        return _closing.asking(whole, _has_closed_form, scope, whole)

    if any(part.op == "abs" and power > 0 for part, power in own.items()):
        signed = [
            part.args[0] if part.op == "abs" and power > 0 else to_term(of(part, power))
            for part, power in own.items()
        ]
        if not scope.gaps(over(product(signed))):
            return True
    others = [_powers(other, x) for other in integrable if same_range(atom, other)]
    pairs = cartesian(others, repeat=2)
    if any(_lies_between(_size(own), _size(one), _size(other)) for one, other in pairs):
        return True
    for one in others:
        shared = {part: power for part, power in own.items() if one.get(part) == power}
        mirrored = {part: 2 * own.get(part, 0) - one.get(part, 0) for part in own | one}
        for other in (shared, mirrored):
            if _lies_between(_size(own), _size(one), _size(other)) and closes(other):
                return True
    return False


@CONVERGENCE_TESTS.on("domination")
def _by_domination(scope: Scope, binder: Term) -> bool:
    known = known_to_converge(scope, binder.op)
    left = split(scope, binder).left
    atoms = list(dict.fromkeys(a for vector in known for a in vector if isinstance(a, Term)))
    integrable = [atom for atom in atoms if is_spanned(scope, {atom: constant(1)}, known)]
    dominated = [atom for atom in left if _is_dominated(scope, atom, integrable)]
    units: list[Vector] = [{atom: constant(1)} for atom in dominated]
    if not units or not is_spanned(scope, dict(left.items()), known + units):
        return False
    scope.uses(YOUNG)
    return True


def _absolute_versions(scope: Scope, double: Term, swapped: Term) -> Iterator[Term]:
    """Iterated integrals, each of which is finite only if that of the absolute value is."""
    body = double.args[0].args[0]
    _, powers = factored(scope.value(body))
    for order in (swapped, double):
        first = order.args[0].args[1]
        moving = from_powers({atom: power for atom, power in powers if first in atom.free})
        if scope.has_sign(moving, ">=") or scope.has_sign(moving, "<="):
            yield order
    for order in (swapped, double):
        inner = order.args[0]
        yield Term(order.op, (Term(inner.op, (abs(body), *inner.args[1:])), *order.args[1:]))


def _assumed_bounds(scope: Scope, order: Term) -> Iterator[Term]:
    """The integrands of the double integrals in this order that the facts take to be finite."""
    for known in (known for known in scope.defined if same_range(order, known)):
        body = instantiate(known, order.args[1])
        *weight, inner = body.args if body.op == "mul" else (body,)
        if same_range(order.args[0], inner):
            yield product([*weight, instantiate(inner, order.args[0].args[1])])


@RULES.on("fubini")
def _fubini(goal: Goal, written: Term) -> list[Goal]:
    """The inner integrals may diverge on a null set, which the formal values do not see."""
    scope = goal.scope
    require(written.op in LINEAR and written.args[0].op in LINEAR, "it is not a double integral")
    outside, x, inner = enter(scope, written)
    require(not any(x in end.free for end in inner.args[2:]), "the range is not a rectangle")
    for binder in (written, inner):
        require(not is_backwards(binder), "a range runs backwards")
        goal.establish(nonempty(binder) & finite(Term(binder.op, (ZERO, *binder.args[1:]))))
    z = outside.fresh(inner.args[1], inner, written, x)
    inside, body = outside.about(z, range_of(inner, z)), instantiate(inner, z)
    require(not inside.gaps(body), "the integrand may be undefined")
    over_x, over_z = (x, *written.args[2:]), (z, *inner.args[2:])
    double = Term(written.op, (Term(inner.op, (body, *over_z)), *over_x))
    swapped = Term(inner.op, (Term(written.op, (body, *over_x)), *over_z))
    versions = _absolute_versions(inside, double, swapped)
    bounds = (bound for order in (double, swapped) for bound in _assumed_bounds(scope, order))
    require(
        any(not scope.gaps(term) for term in versions)
        or any(inside.establishes(abs(body) <= bound) for bound in bounds),
        "it may not converge absolutely",
    )
    scope.uses(FUBINI)
    for order in (double, swapped):
        if not body_gaps(scope, order):
            scope = scope.assume(finite(order))
    return [Goal(scope.noting(Eq(double, swapped)), goal.formula)]
