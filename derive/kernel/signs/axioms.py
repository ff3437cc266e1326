"""What z3 is told about the atoms of a problem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, starmap

from derive.evaluation.balls import enclose
from derive.kernel.algebra.factors import exponent_of, exponential_part
from derive.kernel.algebra.poly import (
    UNIT,
    Monomial,
    Poly,
    is_whole,
    monomial_rank,
    primitive,
    read,
    single,
    to_term,
)
from derive.kernel.lemmas import Source, lemma
from derive.kernel.tables import AXIOMS
from derive.language.binding import contains, substitute
from derive.language.logic import FORMULAS, Eq, Ne, all_of, conjuncts, implies
from derive.language.terms import BINDERS, ZERO, Term, number, product
from derive.theories import AXIOMS as DESCRIPTIONS
from derive.theories import Statement
from derive.theories.functions import FUNCTIONS, u

MONOTONE = lemma(
    "Monotonicity of exp and log",
    r"u < v \iff e^u < e^v",
    "For real u and v; likewise for log on the positive numbers.",
)
_MAX_PAIRED = 7  # atoms of one function that are compared in pairs
_MAX_DEGREE = 12  # of a product that stands for a sum of logs
_OPAQUE = BINDERS | {"piecewise"}


def axioms_for(formulas: list[Term]) -> tuple[list[Term], set[Source]]:
    """The axioms about the atoms of these formulas, and the lemmas that they rest on."""
    atoms: dict[Term, None] = {}
    axioms: list[Term] = []
    lemmas: set[Source] = set()
    pending = [atom for formula in formulas for poly in polys_of(formula) for atom in poly.atoms]
    while pending:
        atom = pending.pop()
        if atom not in atoms:
            atoms[atom] = None
            own, sources, mentioned = _about(atom)
            axioms += own
            lemmas |= sources
            pending += mentioned
    logs = (order for formula in formulas for poly in polys_of(formula) for order in _logs(poly))
    if orders := [*logs, *_exponentials([*formulas, *axioms])]:
        lemmas.add(MONOTONE)
    return [*axioms, *orders, *_pairs(atoms)], lemmas


@lru_cache(maxsize=1 << 13)
def well_formed(poly: Poly) -> list[Term]:
    """What ring arithmetic takes for granted: denominators are not 0, radicands not negative."""
    conditions: dict[Term, None] = {}
    for monomial in sorted(poly.terms, key=monomial_rank):
        powers = dict(monomial)
        for atom in single(monomial).atoms:
            if atom.op in ("group", "radicand", "abs"):
                conditions |= dict.fromkeys(well_formed(read(atom.args[0])))
            if atom.op == "radicand":
                conditions[atom.args[0] >= 0] = None
            elif powers[atom] < 0 and atom.op != "exp":
                conditions[Ne(atom.args[0] if atom.op == "group" else atom, 0)] = None
    return list(conditions)


@lru_cache(maxsize=1 << 13)
def polys_of(formula: Term) -> list[Poly]:
    if formula.op == "relation":
        return [read(side) for side in formula.args]
    is_connective = formula.op in ("and", "or", "not", "implies")
    return [poly for part in formula.args for poly in polys_of(part)] if is_connective else []


def _arguments(atom: Term) -> list[Term]:
    if atom.op in _OPAQUE or atom.op == "symbol" or any(arg.shape for arg in atom.args):
        return []
    return [arg for arg in atom.args[atom.op == "index" :] if arg.op not in FORMULAS]


def _guarded(axiom: Term, atoms: Iterable[Term]) -> Term:
    guards = (g for atom in atoms for arg in _arguments(atom) for g in well_formed(read(arg)))
    return implies(all_of(dict.fromkeys(guards)), axiom)


@lru_cache(maxsize=1 << 12)
def _about(atom: Term) -> tuple[list[Term], set[Source], list[Term]]:
    """Its axioms, their lemmas, and the atoms that it and they mention."""
    found = [*_described(atom), *(AXIOMS[atom.op](atom) if atom.op in AXIOMS else ())]
    closed = not atom.free and not contains(atom, "apply", *BINDERS)
    if closed and atom.op not in ("group", "radicand"):
        found += _bounds(atom)
    axioms = [_guarded(axiom, [atom]) for axiom in found if isinstance(axiom, Term)]
    polys = [*map(read, _arguments(atom)), *(poly for axiom in axioms for poly in polys_of(axiom))]
    lemmas: set[Source] = {source for source in found if not isinstance(source, Term)}
    return axioms, lemmas, [inner for poly in polys for inner in poly.atoms]


def _described(atom: Term) -> Iterator[Term | Statement]:
    for statement in DESCRIPTIONS.get(atom.op, ()):
        pairs = list(zip(statement.triggers[0].args, atom.args, strict=True))
        if all(starmap(_fits, pairs)):
            yield statement
            values = {pattern: value for pattern, value in pairs if pattern.free}
            yield from conjuncts(substitute(statement.conclusion, values))


def _fits(pattern: Term, value: Term) -> bool:
    if not pattern.free:
        return pattern is value
    return pattern.data.kind == "real" or is_whole(read(value))


def same_order(a: Term, b: Term, x: Term, y: Term) -> Term:
    """a and b compare as x and y do."""
    return ((a < b) & (x < y)) | ((a > b) & (x > y)) | (Eq(a, b) & Eq(x, y))


def _bounds(atom: Term) -> Iterator[Term]:
    ball = enclose(atom, 64)
    if ball.is_finite() and abs(ball) < 2**40:
        scale = 2**24
        lower, upper = (ball * scale).lower().floor(), (ball * scale).upper().ceil()
        yield atom >= number(Fraction(int(lower.unique_fmpz()) - 1, scale))
        yield atom <= number(Fraction(int(upper.unique_fmpz()) + 1, scale))


@lru_cache(maxsize=1 << 12)
def _logs(poly: Poly) -> list[Term]:
    """A sum of logs compares with 0 as the product of their arguments does with 1."""
    logs = Poly({m: value for m, value in poly.terms.items() if to_term(single(m)).op == "log"})
    if len(logs.terms) < 2:
        return []
    logs = primitive(logs)[1]
    powers = {atom.args[0]: logs.terms[frozenset({(atom, 1)})] for atom in logs.atoms}
    if sum(max(k, -k) for k in powers.values()) > _MAX_DEGREE:
        return []
    above, below = (
        product([base ** number(side * k) for base, k in powers.items() if side * k > 0])
        for side in (1, -1)
    )
    positive = all_of(base > 0 for base in powers)
    return [_guarded(implies(positive, same_order(to_term(logs), ZERO, above, below)), logs.atoms)]


def _exponentials(formulas: list[Term]) -> Iterator[Term]:
    monomials = (m for formula in formulas for poly in polys_of(formula) for m in poly.terms)
    parts = sorted(set(map(exponential_part, monomials)) - {UNIT}, key=monomial_rank)
    yield from (_exponential_order(part, UNIT) for part in parts)
    if len(parts) <= _MAX_PAIRED:
        yield from starmap(_exponential_order, combinations(parts, 2))


@lru_cache(maxsize=1 << 12)
def _exponential_order(one: Monomial, other: Monomial) -> Term:
    """Products of `exp` atoms compare as their exponents do."""
    sides = (single(one), single(other), exponent_of(one), exponent_of(other))
    return _guarded(same_order(*map(to_term, sides)), [*single(one).atoms, *single(other).atoms])


def _pairs(atoms: Iterable[Term]) -> Iterator[Term]:
    families: dict[object, list[Term]] = {}
    for atom in atoms:
        if _arguments(atom) and atom.op not in ("exp", "group", "radicand", "abs"):
            head = atom.args[0] if atom.op == "index" else atom.data
            families.setdefault((atom.op, head, len(atom.args)), []).append(atom)
    for family in families.values():
        if len(family) <= _MAX_PAIRED:
            yield from starmap(_pair, combinations(family, 2))


@lru_cache(maxsize=1 << 12)
def _pair(one: Term, other: Term) -> Term:
    """Equal arguments give equal values, and an increasing function keeps their order."""
    if one.op in FUNCTIONS and FUNCTIONS[one.op].increases:
        x, y = one.args[0], other.args[0]
        premise = all_of(substitute(FUNCTIONS[one.op].domain, {u: value}) for value in (x, y))
        conclusion = same_order(one, other, x, y)
    else:
        premise, conclusion = all_of(map(Eq, _arguments(one), _arguments(other))), Eq(one, other)
    return _guarded(implies(premise, conclusion), (one, other))
