"""Abstract functions and densities."""

from collections.abc import Iterator
from dataclasses import replace

from derive.kernel.instances import may_stand_for, prenex
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.operators.derivatives import derivative
from derive.kernel.operators.ranges import CLOSED_FORMS, Piece
from derive.kernel.operators.ring import opaque
from derive.kernel.poly import single, to_term
from derive.kernel.scope import Scope
from derive.kernel.tables import AXIOMS, DERIVATIVES, PREDICATES, SIGNS, VALUES
from derive.language.abstract import Signature, Smoothness
from derive.language.binding import substitute
from derive.language.functions import provided
from derive.language.terms import ONE, ZERO, Term, total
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

VALUES["apply"] = opaque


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
        if body.op != "relation" or body.data != ">" or body.args[1] is not ZERO:
            continue
        pattern = body.args[0]
        if pattern.op != "apply" or pattern.data != atom.data:
            continue
        values = dict(zip(pattern.args, atom.args, strict=True))
        if not all(variable in values for variable in variables):
            continue
        values = {variable: values[variable] for variable in variables}
        # An earlier scope, so that the check cannot ask this question again.
        if substitute(pattern, values) is atom and all(
            may_stand_for(before, value, variable) for variable, value in values.items()
        ):
            return True
    return False


@AXIOMS.on("apply")
def _density_sign(atom: Term) -> Iterator[Term | Lemma]:
    if is_density(atom):
        yield DENSITY
        yield atom >= 0


def _total_mass(piece: Piece) -> Term | None:
    atom, x = to_term(single(piece.monomial)), piece.variable
    if not (is_density(atom) and piece.is_whole_space and atom.args[0] is x):
        return None
    if atom.data.density_on != (x.data.kind, x.data.space):
        return None
    return None if any(x in arg.free for arg in atom.args[1:]) else ONE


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


for _op in ("measure", "integral", "sum"):
    CLOSED_FORMS[_op] += [(DENSITY, _total_mass), (MARGINAL, _marginal)]


def _underived(signature: Signature) -> Signature:
    return replace(signature, orders=(0,) * len(signature.orders))


@DERIVATIVES.on("apply")
def _chain_rule(term: Term, x: Term) -> Term:
    orders = term.data.orders
    moving = [place for place, arg in enumerate(term.args) if x in arg.free]
    parts = []
    for place in moving:
        raised = tuple(order + (other == place) for other, order in enumerate(orders))
        partial = Term("apply", term.args, replace(term.data, orders=raised))
        parts.append(partial * derivative(term.args[place], x))
    places = tuple(place for place, order in enumerate(orders) if order or place in moving)
    needed = Smoothness(_underived(term.data), places, sum(orders) + 1, _shown(term))
    return provided(total(parts), Term("smooth", (), needed))


def _shown(term: Term) -> tuple[Term, ...]:
    """Arguments to print a hypothesis with: the symbols as they were first named."""
    return tuple(
        Term("symbol", arg.args, replace(arg.data, serial=0)) if arg.op == "symbol" else arg
        for arg in term.args
    )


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
