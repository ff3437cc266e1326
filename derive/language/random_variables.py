"""Random variables that are known only through hypotheses: functions of one hidden outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive.errors import InputError
from derive.language.abstract import Signature
from derive.language.binding import free_symbols, subterms
from derive.language.distributions import Distribution, NamedDensity, abstract_law
from derive.language.symbols import real
from derive.language.terms import Operand, Term, Variable, as_term

OUTCOME = Term("symbol", (), Variable("omega", "point", space="outcomes of chance"))
CHANCE = NamedDensity("P", OUTCOME)


def random_variable(name: str, latex: str | None = None) -> Term:
    """A real random variable, for `E(X)`, `Var(X)` and `Cov(X, Y)`."""
    return Term("apply", (OUTCOME,), Signature(Variable(name, latex=latex), (0,), is_random=True))


class RandomSequence:
    """Random variables `X[i]`. They may depend on each other and differ in law."""

    __iter__ = None  # or Python would iterate for ever through __getitem__

    def __init__(self, name: str, latex: str | None = None) -> None:
        self.signature = replace(random_variable(name, latex).data, orders=(0, 0))

    def __getitem__(self, index: Operand) -> Term:
        return Term("apply", (OUTCOME, as_term(index)), self.signature)


def independent(*variables: Term | RandomSequence) -> Term:
    """The hypothesis that these, and all members of the sequences, are mutually independent."""
    signatures = []
    for variable in variables:
        if isinstance(variable, RandomSequence):
            signatures.append(variable.signature)
        elif as_term(variable).op == "apply" and variable.args == (OUTCOME,):
            signatures.append(variable.data)
        else:
            raise InputError(f"independent takes random variables and sequences, not `{variable}`")
    if not signatures or len(set(signatures)) < len(signatures):
        raise InputError("independent takes one or more random variables, each once")
    return Term("mutually_independent", (), tuple(signatures))


@dataclass(frozen=True)
class Conditioning(Signature):
    """Of the density of an outcome, given some random variables at another outcome.

    Its arguments are the two outcomes, and then the indices of those variables.
    """

    known: tuple[Signature, ...] = ()


def conditioned_on(variables: Sequence[Term]) -> Distribution:
    for variable in variables:
        if variable.op != "apply" or not variable.data.is_random or variable.args[0] is not OUTCOME:
            raise InputError(f"only a random variable can be given, and `{variable}` is not one")
    ordered = sorted(set(variables), key=str)
    values = (OUTCOME, *(index for variable in ordered for index in variable.args[1:]))
    if any(OUTCOME in index.free for index in values[1:]):
        raise InputError("a random variable that is given cannot have a random index")
    plain, slots = CHANCE(OUTCOME).data, [real(f"slot {place}") for place in range(len(values))]
    signature = Conditioning(
        plain.label,
        (0,) * (1 + len(values)),
        conditions=len(values),
        density_on=plain.density_on,
        known=tuple(variable.data for variable in ordered),
    )
    return Distribution(OUTCOME, abstract_law(Term("apply", (OUTCOME, *slots), signature), values))


def is_chance(term: Term, outcome: Term) -> bool:
    """Whether it is the density of this outcome, given something or nothing."""
    if not isinstance(term.data, Conditioning):
        return term is CHANCE(outcome)
    is_fixed = all(outcome not in other.free for other in term.args[1:])
    return term.data.is_density and term.args[0] is outcome and is_fixed


def known_under(density: Term, outcome: Term = OUTCOME) -> list[Term]:
    """The random variables that a density of outcomes takes as given, read at `outcome`."""
    indices = iter(density.args[2:])
    return [
        Term("apply", (outcome, *islice(indices, len(signature.orders) - 1)), signature)
        for signature in getattr(density.data, "known", ())
    ]


def require_chance(*terms: Term) -> None:
    """Without a random variable, E(x·y) = E(x)·E(y) would hold, as x and y are constant."""
    parts = list(subterms(*terms))
    means = [part for part in parts if part.op == "expectation" and part.args[2] is CHANCE.term]
    if means and not any(map(_is_random, parts)):
        names = [symbol.data.name for mean in means for symbol in free_symbols(mean)]
        name = names[0] if names else "X"
        raise InputError(
            f"`{means[0]}` has no law, and nothing is random: declare "
            f'random_variable("{name}"), or give a law, as in E(Normal({name}, 0, sd=1), ...)'
        )


def _is_random(term: Term) -> bool:
    return term.op == "mutually_independent" or (term.op == "apply" and term.data.is_random)


def surely(fact: Term) -> Term:
    """An assumption such as X > 0 speaks of every outcome."""
    return Term("forall", (fact, OUTCOME)) if OUTCOME in fact.free else fact
