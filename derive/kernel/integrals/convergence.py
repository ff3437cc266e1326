"""Tests of absolute convergence for series: by the growth of their terms, and by comparison."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from derive.kernel.algebra.factors import exponent_of
from derive.kernel.algebra.poly import (
    Monomial,
    Poly,
    Rational,
    constant,
    of,
    read,
    single,
    slope_of,
    to_term,
)
from derive.kernel.algebra.ring import argument
from derive.kernel.instances import heads_in
from derive.kernel.integrals.indices import REINDEXING, reindexed
from derive.kernel.integrals.ranges import Piece, enter, pieces, split
from derive.kernel.lemmas import lemma
from derive.kernel.scope import Scope
from derive.language.binding import instantiate, subterms
from derive.language.functions import exp, log
from derive.language.terms import ONE, Term, infinity_sign, number, product, total

GROWTH = lemma(
    "Ratio test and p-series",
    r"\sum_k k^{f k} \, x^k \, k^d \, (\log k)^m < \infty",
    "For x ≥ 0, if f < 0; or f = 0 and x < 1; or f = 0, x = 1 and d < -1. "
    "Factorials grow as Stirling's formula says.",
)
COMPARISON = lemma(
    "Comparison test",
    r"|a_k| \le C \, |b_k|, \quad \sum_k |b_k| < \infty \implies \sum_k |a_k| < \infty",
    "For all k from some point on.",
)
_BOUNDED = frozenset({"sin", "cos", "atan", "erf", "sign"})


@dataclass
class _Growth:
    """For large k, a bound C × k**(f k) × x**k × k**d × a power of log k."""

    f: Fraction = Fraction(0)
    x: list[Term] = field(default_factory=list)  # its factors, up to their signs
    d: Poly = field(default_factory=lambda: constant(0))
    collapses: bool = False  # it has a factor such as exp(-k²), which outweighs the others


def _degree(piece: Piece, poly: Poly, exactly: bool) -> int | None:
    degrees = poly.coefficients(piece.variable)
    if not degrees or (exactly and not piece.scope.has_sign(degrees[max(degrees)], "!=")):
        return None
    return max(degrees)


def _add_factor(piece: Piece, growth: _Growth, atom: Term, power: Rational) -> bool:
    k = piece.variable
    inner = read(atom.args[0]) if atom.op in ("group", "radicand", "abs") else of(atom)
    if (degree := _degree(piece, inner, exactly=power < 0)) is not None:
        growth.d += degree * power
        return True
    if atom.op == "log":
        inner = read(atom.args[0])
        if atom.args[0].op == "gamma" and power > 0:
            growth.d += power
            return _add_factor(piece, _Growth(), atom.args[0], 1)
        return _degree(piece, inner, exactly=False) is not None
    if atom.op == "gamma":
        slope = slope_of(read(atom.args[0]), k)
        if slope is None or (slope.rational or 0) <= 0:
            return False
        growth.f += slope.offset * power
        growth.x.append(exp((log(number(slope.offset)) - 1) * number(slope.offset * power)))
        growth.d += (read(atom.args[0]) - slope * of(k) - Fraction(1, 2)) * power
        return True
    if atom.op == "pow" and k not in atom.args[0].free:
        if (slope := slope_of(read(atom.args[1]), k)) is None:
            return False
        growth.x.append(atom.args[0] ** to_term(slope * power))
        return True
    return power > 0 and (atom.op in _BOUNDED or _is_bounded(piece, atom))


def _is_bounded(piece: Piece, atom: Term) -> bool:
    """By the constants with which the universal facts compare things."""
    sides = [
        abs(side)
        for _, fact in piece.scope.universals
        for part in subterms(fact)
        if part.op == "relation"
        for side in part.args
        if side.free <= fact.free and not piece.scope.gaps(side)
    ]
    return bool(sides) and piece.inside.holds(abs(atom) <= total(sides))


def _add_exponent(piece: Piece, growth: _Growth, exponent: Poly) -> bool:
    k, powers = piece.variable, {}
    for monomial, coefficient in exponent.split(k).items():
        part = single(monomial)
        if (degree := _degree(piece, part, exactly=False)) is not None:
            powers[degree] = coefficient
        elif part == of(k) * of(log(k)) and coefficient.rational is not None:
            growth.f += coefficient.offset
        elif (logarithm := to_term(part)).op == "log" and (
            degree := _degree(piece, read(logarithm.args[0]), exactly=True)
        ):
            growth.d += coefficient * degree
        else:
            return False
    if max(powers, default=0) > 1:
        growth.collapses = piece.scope.has_sign(powers[max(powers)], "<")
        return growth.collapses
    growth.x += [exp(to_term(powers[1]))] if 1 in powers else []
    return True


def _growth_gaps(piece: Piece, monomial: Monomial) -> list[Term] | None:
    """Conditions under which the series of this monomial converges, or None if it knows of none."""
    scope, growth, powers = piece.scope, _Growth(), dict(monomial)
    factors = (a for a in single(monomial).atoms if a.op != "exp" and piece.variable in a.free)
    if not all(_add_factor(piece, growth, atom, powers[atom]) for atom in factors):
        return None
    if not _add_exponent(piece, growth, exponent_of(monomial)) or scope.gaps_of(growth.x):
        return None
    if growth.collapses or growth.f:
        return [] if growth.collapses or growth.f < 0 else None
    x, decay = argument(scope, abs(product(growth.x))), argument(scope, to_term(-growth.d))
    if x is ONE or scope.establishes((x <= 1) & (decay > 1)):
        return scope.needs(decay > 1)
    return scope.needs(x < 1)


def _majorants(piece: Piece, monomial: Monomial) -> Iterator[Monomial]:
    """It, and it with one term in the place of a denominator whose terms are all positive."""
    yield monomial
    for atom in single(monomial).atoms:
        if atom.op == "group" and _degree(piece, read(atom.args[0]), exactly=False) is None:
            power, terms = int(dict(monomial)[atom]), read(atom.args[0]).terms
            if all(piece.inside.has_sign(single(m) * c, ">") for m, c in terms.items()):
                for part in terms:
                    bound = single(monomial - {(atom, power)}) * single(part) ** power
                    if len(bound.terms) == 1:
                        yield from bound.terms


def _tails(scope: Scope, series: Term) -> set[Term]:
    """The one piece of a series that has no closed form, apart from its first index and shift."""
    left = split(scope, series).left
    if len(left) != 1 or not all(scope.has_sign(factor, "!=") for factor in left.values()):
        return set()
    return {_tail(scope, atom) for atom in left}


def _tail(scope: Scope, atom: Term) -> Term:
    atoms = list(split(scope, reindexed(scope, atom)).left)
    body, k, *_ = atoms[0].args if len(atoms) == 1 else atom.args
    return Term("forall", (body, k))


def _is_one_sided(term: Term) -> bool:
    return term.op == "sum" and not infinity_sign(term.args[2]) and infinity_sign(term.args[3]) > 0


def _is_dominated(scope: Scope, series: Term, other: Term) -> bool:
    if not heads_in(series) and heads_in(other):
        return False  # with u ≥ 1/k, it would only show that Σ u cannot converge after all
    inside, k, body = enter(scope, series)
    k_in_both = inside.assume(k >= other.args[2])
    return k_in_both.holds(abs(body) <= abs(instantiate(other, k)))


def series_gaps(scope: Scope, series: Term) -> list[Term] | None:
    """Conditions, perhaps none, for a series with defined terms to converge; else None."""
    if not _is_one_sided(series):
        return None
    known = [other for other in scope.defined if _is_one_sided(other)]
    if any(_is_dominated(scope, series, other) for other in known):
        scope.uses(COMPARISON)
        return []
    tails = {tail for other in known for tail in _tails(scope, other)}
    by_atom, gaps = {piece.atom: piece for piece, _ in pieces(scope, series)}, []
    for piece in (by_atom[atom] for atom in split(scope, series).left):
        if tails and _tail(scope, piece.atom) in tails:
            scope.uses(REINDEXING)
            continue
        found = (_growth_gaps(piece, bound) for bound in _majorants(piece, piece.monomial))
        if not (options := [option for option in found if option is not None]):
            return None
        scope.uses(GROWTH)
        gaps += options[0] if all(options) else []
    return gaps
