"""Abstract functions and densities."""

from dataclasses import replace
from functools import partial
from itertools import chain, islice

from derive.kernel.algebra.poly import Poly, of, rank, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.calculus.derivatives import NO_RULE
from derive.kernel.instances import may_stand_for, prenex
from derive.kernel.integrals.ranges import Piece, closed_form
from derive.kernel.lemmas import lemma
from derive.kernel.matrices import algebra
from derive.kernel.matrices.derivatives import slope
from derive.kernel.scope import Scope
from derive.kernel.tables import DERIVATIVES, PREDICATES, SIGNS, VALUES
from derive.language.abstract import Signature, Smoothness
from derive.language.binding import substitute
from derive.language.functions import provided
from derive.language.matrix_meaning import matmul, tabulate
from derive.language.processes import initial_density
from derive.language.terms import ONE, Term, Variable, call, total
from derive.language.unfold import DEFINITIONS

DENSITY = lemma(
    "Definition of a density",
    r"q \ge 0, \qquad \int q(z) \, \mathrm{d}z = 1",
    "For an abstract density, at every value of its parameters.",
)

MARGINAL = lemma(
    "Definition of a marginal",
    r"p(x) = \int p(x, z) \, \mathrm{d}z",
    "For an abstract joint density, whose marginals are finite everywhere.",
)


@VALUES.on("apply")
def _application(scope: Scope, term: Term) -> Poly:
    normal = [algebra.form(scope, x).term if x.shape else argument(scope, x) for x in term.args]
    term = Term("apply", tuple(normal), term.data)
    if (density := initial_density(term)) is not None:
        return scope.value(density)
    own, entries = _entries(term)
    # Smoothness, which a derivative needs, lets the entries come in any order.
    ordered = (sorted(pairs, key=lambda pair: tuple(map(rank, pair))) for pairs in entries)
    return of(Term("apply", (*own, *chain(*chain(*ordered))), term.data))


def _entries(term: Term) -> tuple[tuple[Term, ...], list[list[tuple[Term, Term]]]]:
    """Its own arguments and, for each, the entries in which it has been differentiated."""
    count = len(term.data.orders)
    own, pairs = term.args[:count], zip(term.args[count::2], term.args[count + 1 :: 2], strict=True)
    orders = zip(own, term.data.orders, strict=True)
    return own, [list(islice(pairs, order if x.shape else 0)) for x, order in orders]


def is_density(atom: Term) -> bool:
    return atom.op == "apply" and atom.data.is_density


@SIGNS.on("apply")
def _density_signs(scope: Scope, atom: Term) -> set[int]:
    if not is_density(atom):
        return {-1, 0, 1}
    if scope.remember(("positive density", atom), lambda: _is_assumed_positive(scope, atom)):
        return {1}
    scope.uses(DENSITY)
    return {0, 1}


def _is_assumed_positive(scope: Scope, atom: Term) -> bool:
    """By a fact `forall z: q(z) > 0`. Every weight of a sample asks, so z3 would be too slow."""
    for before, fact in scope.universals:
        variables, body = prenex(fact)
        if body.op == "relation" and body.args[0].data == atom.data:
            pairs = zip(body.args[0].args, atom.args, strict=True)
            values = {variable: value for variable, value in pairs if variable in variables}
            is_instance = len(values) == len(variables) and substitute(body, values) is (atom > 0)
            # An earlier scope, so that the check cannot ask this question again.
            if is_instance and all(may_stand_for(before, values[x], x) for x in variables):
                return True
    return False


@closed_form("total mass", "measure", "integral", "sum", by=DENSITY)
def _total_mass(piece: Piece) -> Term | None:
    atom, x = to_term(single(piece.monomial)), piece.variable
    if not (is_density(atom) and piece.is_whole_space and atom.args[0] is x):
        return None
    if atom.data.density_on != (x.data.kind, x.data.space):
        return None
    return None if any(x in arg.free for arg in atom.args[1:]) else ONE


@closed_form("marginal", "measure", "integral", "sum", by=MARGINAL)
def _marginal(piece: Piece) -> Term | None:
    atom, x = to_term(single(piece.monomial)), piece.variable
    if not (is_density(atom) and atom.data.margin and piece.is_whole_space):
        return None
    members, sorts = atom.data.margin.members, atom.data.margin.sorts
    [place, *others] = [place for place, arg in enumerate(atom.args) if x in arg.free]
    if others or atom.args[place] is not x or place >= len(members) or len(members) == 1:
        return None
    if sorts[members[place]] != (x.data.kind, x.data.space):
        return None
    margin = replace(atom.data.margin, members=members[:place] + members[place + 1 :])
    rest = atom.args[:place] + atom.args[place + 1 :]
    return DEFINITIONS["apply"](Term("apply", rest, replace(atom.data, margin=margin, orders=())))


def _underived(signature: Signature) -> Signature:
    return replace(signature, orders=(0,) * len(signature.orders))


@DERIVATIVES.on("apply")
def _chain_rule(term: Term, x: Term) -> Term:
    orders, parts = term.data.orders, []
    for place in (place for place, arg in enumerate(term.args) if x in arg.free):
        if place >= len(orders):
            return NO_RULE
        inner, outer = slope(term.args[place], x), partial(_differentiated, term, place)
        if inner.shape:
            parts.append(call("trace", matmul(tabulate(inner.shape, outer, term.free).T, inner)))
        else:
            parts.append(outer() * inner)
    return provided(total(parts), smoothness(term, x, sum(orders) + 1))


def _differentiated(term: Term, place: int, *entry: Term) -> Term:
    own, entries = _entries(term)
    pairs = [[*pairs, *[entry] * (other == place)] for other, pairs in enumerate(entries)]
    raised = tuple(order + (other == place) for other, order in enumerate(term.data.orders))
    return Term("apply", (*own, *chain(*chain(*pairs))), replace(term.data, orders=raised))


def smoothness(term: Term, x: Term, order: int) -> Term:
    """Of the function, in the arguments that move with x or have been differentiated."""
    own = list(zip(term.args, term.data.orders, strict=False))
    places = tuple(place for place, (arg, count) in enumerate(own) if count or x in arg.free)
    shown = tuple(_shown(arg) for arg, _ in own)
    return Term("smooth", (), Smoothness(_underived(term.data), places, order, shown))


def _shown(arg: Term) -> Term:
    """An argument to print a hypothesis with: a symbol as it was first named, or any vector."""
    if arg.op == "symbol":
        return Term("symbol", arg.args, replace(arg.data, serial=0))
    return Term("symbol", arg.shape, Variable("x", "matrix")) if arg.shape else arg


@PREDICATES.on("smooth")
def _smooth(scope: Scope, formula: Term) -> bool:
    needed: Smoothness = formula.data
    return any(
        fact.data.function == needed.function
        and fact.data.order >= needed.order
        and set(fact.data.positions) >= set(needed.positions)
        for fact in scope.facts
        if fact.op == "smooth"
    )
