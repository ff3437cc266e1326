"""What names, densities, expectations and divergences mean. The kernel trusts these definitions."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from derive.language.binding import fresh, instantiate, substitute, subterms, transform
from derive.language.calculus import along_member
from derive.language.distributions import Law, variable_for
from derive.language.functions import Piecewise, log, provided
from derive.language.logic import all_of, is_integer, within
from derive.language.matrix_meaning import matrix_meaning
from derive.language.stopping import held, released
from derive.language.terms import BINDERS, TRUE, Term


@lru_cache(maxsize=4096)
def unfold(term: Term) -> Term:
    """The same term, in integrals, sums and functions alone."""
    return released(unfold_part(term))


def unfold_part(term: Term) -> Term:
    """For a term that may yet be put under a derivative: each stop_gradient is kept."""
    return transform(term, _meaning)


def _defined(term: Term) -> Term:
    return DEFINITIONS[term.op](term) if term.op in DEFINITIONS else term


def _meaning(term: Term) -> Term:
    term = held(term) if term.op == "derivative" else term
    return matrix_meaning(term, _defined) if any(arg.shape for arg in term.args) else _defined(term)


def fill(template: Term, distribution: Term, x: Term | None = None) -> Term:
    """A part of a law's template, at this distribution's parameters and the point `x`."""
    law: Law = distribution.data[0]
    values = dict(zip(law.parameters, distribution.args, strict=True))
    return substitute(unfold(template), values if x is None else values | {law.variable: x})


def _well_formed(value: Term, distribution: Term) -> Term:
    requires = fill(distribution.data[0].requires, distribution)
    return value if requires is TRUE else provided(value, requires)


def _marginal(term: Term, count: int, start: int = 0) -> Term:
    """The joint's density of the arguments from `start` to `count`, in their standard order."""
    signature = term.data
    values = dict(zip(signature.margin.members[start:], term.args[start:count], strict=True))
    members = tuple(sorted(values))
    arguments = (*(values[member] for member in members), *term.args[count:])
    standard = replace(
        signature,
        orders=(0,) * len(arguments),
        conditions=0,
        density_on=signature.margin.sorts[members[0]] if len(members) == 1 else None,
        margin=replace(signature.margin, members=members),
    )
    return Term("apply", arguments, standard)


def _application(term: Term) -> Term:
    """A conditional of a joint density is a quotient of two marginals."""
    if term.data.margin is None or any(term.data.orders):
        return term
    count, conditions = len(term.data.margin.members), term.data.conditions
    above = _marginal(term, count)
    return above / _marginal(term, count, count - conditions) if conditions else above


def _weighted(law: Law, weight: Term, body: Term, x: Term) -> Term:
    """weight × body, with 0·log 0 = 0 where the weight may vanish."""
    if not (law.is_abstract or law.may_vanish):
        return weight * body
    own = {part for part in subterms(weight) if part.op in ("apply", "index") and x in part.free}
    has_log, pending = False, [body]
    while pending:
        part = pending.pop()
        if part.op == "derivative" or part in own:
            return weight * body  # as in p/q and ∇log q, where no convention helps
        if part.op == "log":
            inside = (p for p in subterms(part) if x in p.free)
            has_log |= law.may_vanish or any(p.op == "apply" and p.data.is_density for p in inside)
        elif part.op not in BINDERS and x in part.free:
            pending += part.args
    return supported(weight, body) if has_log else weight * body


def supported(weight: Term, body: Term) -> Term:
    """weight × body for a weight ≥ 0. Where the weight is 0, the body need not be defined."""
    return Term("supported", (Piecewise((weight * body, weight > 0), (0, True)),))


def _density(term: Term) -> Term:
    distribution, x = term.args
    law: Law = distribution.data[0]
    lower, upper = (fill(end, distribution) for end in law.support)
    if law.variable.data.kind == "integer" and not law.is_abstract:
        inside = all_of([is_integer(x), within(x, lower, upper, "<=")])
    else:
        inside = within(x, lower, upper, "<")
    value = fill(law.density, distribution, x)
    return _well_formed(
        value if inside is TRUE else Piecewise((value, inside), (0, True)), distribution
    )


def average(distribution: Term, body: Callable[[Term], Term], taken: frozenset[Term]) -> Term:
    """The integral or sum of density × body(x) over the support; x is none of `taken`."""
    law: Law = distribution.data[0]
    x = variable_for(distribution, taken)
    if x.shape:  # the multivariate normal is the one law of a vector
        return Term("gaussian", (body(x), x, *distribution.args))
    weighted = _weighted(law, fill(law.density, distribution, x), body(x), x)
    if x.data.kind == "point":
        return _well_formed(Term("measure", (weighted, x)), distribution)
    lower, upper = (fill(end, distribution) for end in law.support)
    op = "sum" if x.data.kind == "integer" else "integral"
    mean = _well_formed(Term(op, (weighted, x, lower, upper)), distribution)
    return provided(mean, Term("normalised", (), law)) if law.is_unchecked else mean


def _expectation(term: Term) -> Term:
    return average(term.args[2], lambda x: instantiate(term, x), term.free)


def _log_ratio(q: Term, p: Term, x: Term) -> Term:
    """log(q(x)/p(x)) for an x in the support of q."""
    return log(fill(q.data[0].density, q, x) / _density(Term("density", (p, x))))


def _joint_density(coordinates: Term, draws: Term) -> Term:
    j = fresh(coordinates.args[1], coordinates.free)
    factor = _density(Term("density", (instantiate(coordinates, j), draws[j])))
    return Term("product", (factor, j, *coordinates.args[2:]))


def _kl(term: Term) -> Term:
    q, p = term.args
    if q.op == "distribution":
        return average(q, lambda x: _log_ratio(q, p, x), term.free)
    draws = Term("symbol", (), replace(variable_for(q.args[0], term.free).data, indices=1))
    ratio = _joint_density(q, draws) / _joint_density(p, draws)
    return Term("sample_expectation", (log(ratio), draws, q))


# By operator: the meaning of a term whose arguments are already unfolded.
DEFINITIONS: dict[str, Callable[[Term], Term]] = {
    "named": lambda term: term.args[0],
    "statistic": lambda term: term.args[0],
    "apply": _application,
    "density": _density,
    "expectation": _expectation,
    "kl": _kl,
    "partial": along_member,
    "least": lambda term: -Term("greatest", (-term.args[0], *term.args[1:])),
}
