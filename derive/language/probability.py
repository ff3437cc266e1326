"""Expectations and the quantities built from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeAlias

from derive.errors import InputError
from derive.language.binding import fresh, instantiate
from derive.language.distributions import Distribution
from derive.language.functions import log
from derive.language.logic import rebind
from derive.language.random_variables import CHANCE, conditioned_on
from derive.language.symbols import as_symbol, integer
from derive.language.terms import Operand, Term, Variable, as_term, product


class Independent:
    """Independent coordinates z[j] for (j, first, last), whose law may depend on j."""

    def __init__(self, coordinate: Distribution, over: Operand, name: str | None = None) -> None:
        law, index = rebind(coordinate.term, as_symbol(over[0]), "integer")
        label = None if name is None else Variable(name)
        self.term = Term("independent", (law, index, as_term(over[1]), as_term(over[2])), label)
        kind = law.data[0].variable.data.kind
        data = replace(coordinate.variable.data, kind=kind, declared=(), assumed=(), indices=1)
        self.variable = Term("symbol", (), data)

    def __getitem__(self, index: Operand) -> Term:
        return self.variable[index]


def Sample(distribution: Distribution, size: Operand) -> Independent:
    """A sample of `size` independent draws from one distribution, indexed from 1."""
    return Independent(distribution, (fresh(integer("l"), distribution.term.free), 1, size))


class Averaging(ABC):
    """A law of several variables, which writes out its own expectations."""

    @abstractmethod
    def mean(self, body: Term) -> Term:
        """The expectation of `body` under this distribution."""


Source: TypeAlias = Distribution | Independent
_LAWS = (Distribution, Independent, Averaging, Sequence)


def _listed(over: Operand) -> Sequence[Operand]:
    return over if isinstance(over, Sequence) else [over]


def _given(name: str, statistic: Callable[..., Term], given: Operand, *values: Operand) -> Term:
    """A statistic of random variables, given others. It is a random variable itself."""
    listed = [value for value in values if value is not None]
    if any(isinstance(value, _LAWS) for value in listed):
        raise InputError("given= is for random variables; under a Joint, use p.law(z, given=x)")
    known = [as_term(x) for x in (given if isinstance(given, list | tuple) else [given])]
    shown = list(map(as_term, listed))
    if not known:
        return statistic(*shown)
    left, right = (", ".join(["%s"] * len(terms)) for terms in (shown, known))
    head = r"\mathbb{E}" if name == "E" else rf"\operatorname{{{name}}}"
    forms = f"{name}[{left} | {right}]", rf"{head}[{left} \mid {right}]"
    return notation(name, statistic(conditioned_on(known), *shown), (*shown, *known), *forms)


def E(over: Operand, body: Operand = None, *, given: Operand = None) -> Term:
    """An expectation: `E(q, body)`, or `E(X)` and `E(X, given=Y)` for random variables.

    In a list, a law may use earlier variables.
    """
    if given is not None:
        return _given("E", E, given, over, body)
    if body is None:
        if isinstance(over, _LAWS):
            raise InputError("an expectation takes a distribution and then the body")
        over, body = CHANCE, over
    term = as_term(body)
    for source in reversed(_listed(over)):
        if isinstance(source, Independent):
            term = Term("sample_expectation", (term, source.variable, source.term))
        elif isinstance(source, Averaging):
            term = source.mean(term)
        elif isinstance(source, Distribution):
            term = Term("expectation", (*source.bind(term), source.term))
        else:
            raise InputError(f"E takes a distribution and then the body; `{source}` is not one")
    return term


def _space(law: Term) -> tuple[object, ...]:
    if law.op == "independent":
        return (*_space(law.args[0]), *law.args[2:])
    return tuple(law.data[0].variable.data.sort)


def KL(q: Source, p: Source) -> Term:
    """The Kullback-Leibler divergence KL(q ‖ p) = E_q[log(q/p)]."""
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


def notation(name: str, meaning: Term, shown: tuple[Term, ...], text: str, latex: str) -> Term:
    """`meaning`, printed by a template with a %s for each of `shown`."""
    return Term("statistic", (meaning, *shown), Statistic(name, forms=(text, latex)))


def Var(over: Operand, body: Operand = None, *, given: Operand = None) -> Term:
    """The variance E[f²] − E[f]², as `Var(q, f)` or `Var(X)`."""
    if given is not None:
        return _given("Var", Var, given, over, body)
    mean = E(over, body)
    if body is None:
        over, body = CHANCE, over
    value = as_term(body)
    if value.shape:
        meaning = E(over, value @ value.T) - mean @ mean.T
    else:
        meaning = E(over, value**2) - mean**2
    return Term("statistic", (meaning, mean), Statistic("Var", len(_listed(over))))


def Cov(over: Operand, one: Operand, other: Operand = None, *, given: Operand = None) -> Term:
    """The covariance E[fg] − E[f]·E[g], as `Cov(q, f, g)` or `Cov(X, Y)`."""
    if given is not None:
        return _given("Cov", Cov, given, over, one, other)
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
    """The entropy −E_q[log q], in nats. A list of distributions gives their joint entropy."""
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
    """The cross-entropy H(q, p) = −E_q[log p]."""
    if _space(q.term) != _space(p.term):
        raise InputError(f"a cross-entropy needs laws on one space, not `{q.term}` and `{p.term}`")
    return Term("statistic", (-E(q, log(_density_at(p, q))), q.term, p.term), Statistic("H"))
