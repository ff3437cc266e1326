"""A user's family that is no density is bad input."""

from dataclasses import replace

from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.claims import Claim
from derive.language.distributions import Law
from derive.language.logic import conjuncts, within
from derive.language.terms import ONE, ZERO, Term
from derive.refuter.search import probe

_examined: set[Law] = set()


def require_densities(claim: Claim, deadline: float) -> None:
    """Raise `InputError` if a family in the claim is found to be negative or not of mass 1."""
    members = (part for part in subterms(claim.formula, *claim.given) if part.op == "distribution")
    for law in dict.fromkeys(member.data[0] for member in members):
        if law.is_unchecked and law not in _examined:
            _examine(law, deadline)
            _examined.add(law)


def _examine(law: Law, deadline: float) -> None:
    x, requires = law.variable, tuple(conjuncts(law.requires))
    member = Term("distribution", law.parameters, (replace(law, is_unchecked=False), None))
    inside = conjuncts(within(x, *law.support, "<=" if x.data.kind == "integer" else "<"))
    mass = Claim(Term("expectation", (ONE, x, member)), "=", ONE, requires)
    sign = Claim(law.density, ">=", ZERO, (*requires, *inside))
    for claim, fault in ((mass, "its total mass"), (sign, "it is negative, as its value")):
        if (witness := probe(claim, deadline, effort="quick").witness) is not None:
            point = ", ".join(f"{symbol} = {value}" for symbol, value in witness.point)
            where = f" at {point}" if point else ""
            raise InputError(f"{law.name.name} is not a density: {fault}{where} is {witness.lhs}")
