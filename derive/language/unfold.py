"""What names, densities, expectations and divergences mean. The kernel trusts these definitions."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from derive.language.binding import fresh, instantiate, substitute, transform
from derive.language.distributions import Law, variable_for
from derive.language.functions import Piecewise, log, provided
from derive.language.logic import all_of, is_integer, within
from derive.language.terms import TRUE, Term

# By operator: the meaning of a term whose arguments are already unfolded.
DEFINITIONS: dict[str, Callable[[Term], Term]] = {}


@lru_cache(maxsize=4096)
def unfold(term: Term) -> Term:
    """The same term, in integrals, sums and functions alone."""
    return transform(term, lambda part: DEFINITIONS.get(part.op, lambda same: same)(part))


def fill(template: Term, distribution: Term, x: Term | None = None) -> Term:
    """A part of a law's template, at this distribution's parameters and the point `x`."""
    law: Law = distribution.data[0]
    values = dict(zip(law.parameters, distribution.args, strict=True))
    return substitute(unfold(template), values if x is None else values | {law.variable: x})


def _well_formed(value: Term, distribution: Term) -> Term:
    requires = fill(distribution.data[0].requires, distribution)
    return value if requires is TRUE else provided(value, requires)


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
    weighted = fill(law.density, distribution, x) * body(x)
    if x.data.kind == "point":
        return Term("measure", (weighted, x))
    lower, upper = (fill(end, distribution) for end in law.support)
    op = "sum" if x.data.kind == "integer" else "integral"
    return _well_formed(Term(op, (weighted, x, lower, upper)), distribution)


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


DEFINITIONS |= {
    "named": lambda term: term.args[0],
    "density": _density,
    "expectation": _expectation,
    "kl": _kl,
}
