"""Checking the value of a sum or an integral: by the table, or by a change of variable."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from derive.kernel.algebra.poly import Monomial, read, single, to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.integrals.ranges import (
    LINEARITY,
    Piece,
    closed_form,
    evaluate,
    over_one_denominator,
    pieces,
)
from derive.kernel.integrals.rules import SUBSTITUTION, changed
from derive.kernel.integrals.sums import written_out
from derive.kernel.proofs import Guide, Hint, RejectedError, require
from derive.kernel.scope import Scope
from derive.kernel.signs.conditions import positivity
from derive.kernel.statements import Value, substitution
from derive.language.binding import contains, instantiate, substitute
from derive.language.functions import cos, provided
from derive.language.logic import FORMULAS, Eq, all_of, finite, is_integer
from derive.language.terms import ZERO, Term, number, pi, total
from derive.theories import TABLE, Lambda

_MAX_WAVES = 256


@closed_form("table", "integral", "sum")
def _by_table(piece: Piece, *parts: tuple[Term, str, tuple[Value, ...], tuple[str, ...]]) -> Term:
    """Each part is a coefficient, an entry, its values, and the parameters to differentiate in."""
    bodies, values = zip(*(_entry(piece, *part[1:]) for part in parts), strict=True)
    # Or parts that cancel could bring in any condition at all.
    require(len({tuple(piece.scope.gaps(v)) for v in values}) == 1, "their conditions differ")
    return _combined(piece, [part[0] for part in parts], bodies, values)


@closed_form("partial fractions", "sum")
def _by_simpler_terms(piece: Piece, *parts: tuple[Term, Term]) -> Term:
    """Each part is a coefficient, and a term that is summed by itself."""
    coefficients, bodies = zip(*parts, strict=True)
    sums = [Term(piece.op, (body, piece.variable, *piece.ends)) for body in bodies]
    piece.scope.establish(all_of(map(finite, sums)))
    piece.scope.uses(LINEARITY)
    return _combined(piece, coefficients, bodies, sums)


def _combined(
    piece: Piece, coefficients: Iterable[Term], bodies: Iterable[Term], values: Iterable[Term]
) -> Term:
    """Check that the piece is a combination of bodies. Each is defined where its value is."""
    require(all(piece.variable not in c.free for c in coefficients), "a coefficient varies")
    piece.scope.establish(all_of(map(finite, coefficients)))
    whole = total([c * body for c, body in zip(coefficients, bodies, strict=True)])
    require(piece.inside.holds(Eq(_with_single_waves(piece.monomial), whole)), "the terms differ")
    return total([c * value for c, value in zip(coefficients, values, strict=True)])


def _entry(
    piece: Piece, name: str, values: tuple[Value, ...], slopes: tuple[str, ...]
) -> tuple[Term, Term]:
    """The body of an entry, at the piece's variable, and its value."""
    scope, x = piece.scope, piece.variable
    binder, value, sorts, *hypotheses = _instance(name, values, slopes)
    require(binder.op == piece.op and binder.args[2:] == piece.ends, "the ranges differ")
    require(all(x not in t.free for t in (binder, value, sorts, *hypotheses)), "it varies")
    scope.establish(sorts)
    body, conditions = instantiate(binder, x), []
    if any(isinstance(own, Lambda) for _, own in values):
        require(not piece.inside.gaps(body), "a term may be undefined")
    for fact in hypotheses:
        if fact.op == "forall":  # no reader would want it as a condition
            scope.establish(fact)
        elif fact.data == ">" and fact.args[1] is ZERO and not scope.holds(fact):
            conditions += [finite(fact.args[0]), positivity(scope, scope.value(fact.args[0]))]
        else:
            conditions.append(fact)
    scope.uses(TABLE[name])
    return body, provided(value, all_of(conditions))


@lru_cache(maxsize=1024)
def _instance(name: str, values: tuple[Value, ...], slopes: tuple[str, ...]) -> list[Term]:
    """An entry's two sides, that the values are of the right sorts, and its hypotheses."""
    require(name in TABLE, "the table has no entry named {!r}", name)
    entry = TABLE[name]
    at = substitution(entry, values)
    require(not any(at(x).shape for x in entry.symbols), "a parameter is a matrix")
    sorts = ((is_integer if x.data.kind == "integer" else finite)(at(x)) for x in entry.symbols)
    binder, value, *hypotheses = map(at, _specialised(name, tuple(map(at, entry.orders)), slopes))
    return [binder, value, all_of(sorts), *hypotheses]


@lru_cache(maxsize=256)
def _specialised(name: str, orders: tuple[Term, ...], slopes: tuple[str, ...]) -> list[Term]:
    """An entry's two sides and its hypotheses, at these orders and after these derivatives."""
    entry, plain = TABLE[name], Scope(Guide({}))
    require(all(n.op == "number" and n.data.denominator == 1 for n in orders), "it has no order")
    numbers = dict(zip(entry.orders, orders, strict=True))
    binder, value = (substitute(side, numbers) for side in entry.conclusion.args)
    hypotheses = [substitute(fact, numbers) for fact in entry.hypotheses]
    if gaps := plain.needs(all_of(fact for fact in hypotheses if not fact.free)):
        raise RejectedError("the entry needs {}", gaps[0])
    body, value = _worked_out(plain, binder.args[0]), _worked_out(plain, value)
    parameters = {x.data.name: x for x in entry.parameters}
    for slope in slopes:
        require(slope in parameters, "the entry may not be differentiated in {}", slope)
        body, value = derivative(body, parameters[slope]), derivative(value, parameters[slope])
    binder = Term(binder.op, (body, *binder.args[1:]))
    return [binder, value, *(fact for fact in hypotheses if fact.free)]


def _worked_out(plain: Scope, term: Term) -> Term:
    """With its constants as numbers, and its sums of a known length written out."""
    if term.op == "sum" and (terms := written_out(plain, term)) is not None:
        return _worked_out(plain, terms)
    is_constant = not term.free and term.op not in FORMULAS and not contains(term, "infinity")
    if is_constant and (value := plain.value(term).rational) is not None:
        return number(value)
    return Term(term.op, tuple(_worked_out(plain, arg) for arg in term.args), term.data)


def waves(factors: Iterable[Term]) -> Mapping[Term, Fraction]:
    """By phase, the weights of the cosines that add up to a product of sines and cosines."""
    first, *others = (read(f.args[0]) - read(pi / 2) * (f.op == "sin") for f in factors)
    counts = Counter([to_term(first)])
    for other in others:
        before, counts = counts, Counter()
        for phase, count in before.items():
            for sign in (1, -1):
                counts[to_term(read(phase) + other * sign)] += count
        require(len(counts) <= _MAX_WAVES, "there are too many waves")
    return {phase: Fraction(count, 2 ** len(others)) for phase, count in counts.items()}


def _with_single_waves(monomial: Monomial) -> Term:
    """The normal form does not expand a large multiple of an angle, so could not compare these."""
    chosen = frozenset(pair for pair in monomial if pair[0].op in ("sin", "cos") and pair[1] > 0)
    factors = [atom for atom in single(chosen).atoms for _ in range(int(dict(chosen)[atom]))]
    rest = to_term(single(monomial - chosen))
    return rest * total([w * cos(phase) for phase, w in waves(factors).items()]) if chosen else rest


@closed_form("substitution", "integral")
def _by_substitution(piece: Piece, change: Term, *plan: tuple[Term, Hint]) -> Term:
    """The plan has a hint for each piece of the new integral."""
    integral, hints, values = changed(piece.scope, piece.atom, change), dict(plan), []
    for part, coefficient in pieces(piece.scope, integral, over_one_denominator):
        value = evaluate(part, hints[part.atom]) if part.atom in hints else None
        if value is None:
            raise RejectedError("`{}` was not evaluated", part.atom)
        values.append(value * to_term(coefficient))
    piece.scope.uses(SUBSTITUTION)
    return total(values)


@closed_form("additivity", "integral")
def _by_halves(piece: Piece, point: Term, below: Hint, above: Hint) -> Term | None:
    """The whole line, cut at a point."""
    require(piece.is_whole_space and piece.variable not in point.free, "it cannot be cut there")
    piece.scope.establish(finite(point))
    (lower, upper), x = piece.ends, piece.variable
    halves = [
        evaluate(replace(piece, inside=piece.inside.assume(side), ends=ends), hint)
        for side, ends, hint in (
            (x < point, (lower, point), below),
            (x > point, (point, upper), above),
        )
    ]
    return None if halves[0] is None or halves[1] is None else halves[0] + halves[1]
