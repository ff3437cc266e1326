"""Random variables that are known only through hypotheses: functions of one hidden outcome."""

from dataclasses import replace

from derive.errors import InputError
from derive.language.abstract import Signature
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


def surely(fact: Term) -> Term:
    """An assumption such as X > 0 speaks of every outcome."""
    return Term("forall", (fact, OUTCOME)) if OUTCOME in fact.free else fact
