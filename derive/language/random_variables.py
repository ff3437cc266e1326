"""Random variables that are known only through hypotheses: functions of one hidden outcome."""

from dataclasses import replace

from derive.errors import InputError
from derive.language.abstract import Signature
from derive.language.binding import free_symbols, subterms
from derive.language.distributions import Density
from derive.language.terms import Operand, Term, Variable, as_term

OUTCOME = Term("symbol", (), Variable("omega", "point", space="outcomes of chance"))
CHANCE = Density("P", OUTCOME)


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
