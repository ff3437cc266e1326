"""Expectations and the quantities built from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from derive.errors import InputError
from derive.language.binding import fresh, instantiate
from derive.language.distributions import Distribution, bind
from derive.language.functions import log
from derive.language.logic import rebind
from derive.language.random_variables import CHANCE
from derive.language.symbols import as_symbol, integer
from derive.language.terms import Operand, Term, Variable, as_term, product


class Independent:
    """Independent coordinates z[j] for (j, first, last), whose law may depend on j."""

    def __init__(self, coordinate: Distribution, over: Operand, name: str | None = None) -> None:
        law, index = rebind(coordinate.term, as_symbol(over[0]), "integer")
        label = None if name is None else Variable(name)
        self.term = Term("independent", (law, index, as_term(over[1]), as_term(over[2])), label)
        kind = law.data[0].variable.data.kind
        data = replace(coordinate.variable.data, kind=kind, declared=(), indices=1)
        self.variable = Term("symbol", (), data)

    def __getitem__(self, index: Operand) -> Term:
        return self.variable[index]


def Sample(distribution: Distribution, size: Operand) -> Independent:
    """`size` independent draws from one distribution: `sample[1]` to `sample[size]`."""
    return Independent(distribution, (fresh(integer("l"), distribution.term.free), 1, size))


Source: TypeAlias = Distribution | Independent


def _listed(over: Source | Sequence[Source]) -> Sequence[Source]:
    return over if isinstance(over, Sequence) else [over]


def E(over: Operand, body: Operand = None) -> Term:
    """`E(q, body)`, or `E(X)` for random variables. In a list, a law may use earlier variables."""
    if body is None:
        if isinstance(over, Distribution | Independent | Sequence):
            raise InputError("an expectation takes a distribution and then the body")
        over, body = CHANCE, over
    term = as_term(body)
    for source in reversed(_listed(over)):
        if isinstance(source, Independent):
            term = Term("sample_expectation", (term, source.variable, source.term))
        elif isinstance(source, Distribution):
            term = Term("expectation", (*bind(term, source), source.term))
        else:
            raise InputError(f"E takes a distribution and then the body; `{source}` is not one")
    return term


def _space(law: Term) -> tuple[object, ...]:
    if law.op == "independent":
        return (*_space(law.args[0]), *law.args[2:])
    template = law.data[0].variable.data
    return template.kind, template.space


def KL(q: Source, p: Source) -> Term:
    """KL(q ‖ p) = E_q[log(q/p)]."""
    if _space(q.term) != _space(p.term):
        raise InputError(f"KL needs two laws on one space, but got `{q.term}` and `{p.term}`")
    return Term("kl", (q.term, p.term))


@dataclass(frozen=True)
class Statistic:
    """The data of a `statistic` term, whose arguments are its meaning and then those it shows."""

    name: str
    layers: int = 0  # if any, it shows the bodies of its arguments, which are expectations
    labels: tuple[Variable, ...] = ()  # bound variables that it shows
    forms: tuple[str, ...] = ()  # if any, how it prints as text and as LaTeX, with a %s for each


def Var(over: Operand, body: Operand = None) -> Term:
    """The variance E[f²] − E[f]², as `Var(q, f)` or `Var(X)`."""
    mean = E(over, body)
    if body is None:
        over, body = CHANCE, over
    value = as_term(body)
    if value.shape:
        meaning = E(over, value @ value.T) - mean @ mean.T
    else:
        meaning = E(over, value**2) - mean**2
    return Term("statistic", (meaning, mean), Statistic("Var", len(_listed(over))))


def Cov(over: Operand, one: Operand, other: Operand = None) -> Term:
    """The covariance E[fg] − E[f]·E[g], as `Cov(q, f, g)` or `Cov(X, Y)`."""
    if other is None:
        if isinstance(over, Distribution | Independent | Sequence):
            raise InputError("Cov takes a distribution and then two values")
        over, one, other = CHANCE, over, one
    means = (E(over, one), E(over, other))
    if means[0].shape or means[1].shape:
        meaning = E(over, as_term(one) @ as_term(other).T) - means[0] @ means[1].T
    else:
        meaning = E(over, as_term(one) * other) - means[0] * means[1]
    return Term("statistic", (meaning, *means), Statistic("Cov", len(_listed(over))))


def _density_at(law: Source, draw: Source) -> Term:
    """The density of `law` at the variable of `draw`."""
    if not isinstance(law, Distribution | Independent):
        raise InputError(f"an entropy is that of a distribution, and `{law}` is not one")
    if draw.variable in law.term.free:
        raise InputError(f"`{law.term}` has the variable `{draw.variable}` among its parameters")
    if isinstance(law, Independent):
        j = fresh(law.term.args[1], law.term.free)
        factor = Term("density", (instantiate(law.term, j), draw.variable[j]))
        return Term("product", (factor, j, *law.term.args[2:]))
    return law(draw.variable)


def Entropy(over: Source | Sequence[Source]) -> Term:
    """H(q) = −E_q[log q], in nats. A list of laws, as in `E`, gives their joint entropy."""
    laws = _listed(over)
    meaning = -E(laws, log(product([_density_at(law, law) for law in laws])))
    for earlier, later in combinations(laws, 2):
        if later.variable in earlier.term.free | {earlier.variable}:
            raise InputError(f"`{later.variable}` is used before it is drawn, or is drawn twice")
    shown = [law.term for law in laws]
    if any(not part.free <= meaning.free for part in shown):
        return meaning  # to show a later law would set an earlier variable free
    return Term("statistic", (meaning, *shown), Statistic("H"))


def CrossEntropy(q: Source, p: Source) -> Term:
    """H(q, p) = −E_q[log p]."""
    if _space(q.term) != _space(p.term):
        raise InputError(f"a cross-entropy needs laws on one space, not `{q.term}` and `{p.term}`")
    return Term("statistic", (-E(q, log(_density_at(p, q))), q.term, p.term), Statistic("H"))
