"""What an emitted function is to compute."""

from dataclasses import dataclass
from typing import NamedTuple

from derive.codegen.accuracy import Improved
from derive.errors import InputError
from derive.language.derivations import Formula
from derive.language.symbols import as_symbol
from derive.language.terms import Term
from derive.results import DerivationResult, Verdict


@dataclass(frozen=True)
class Specification:
    """One function to write."""

    name: str
    arguments: tuple[Term, ...]
    value: Term
    assumptions: tuple[Term, ...]
    improved: Improved  # the form in which `value` is computed
    summary: str = ""
    definition: Term | None = None  # what `value` was proved equal to
    notes: tuple[str, ...] = ()  # further lines of its docstring


class Function(NamedTuple):
    """One that is written."""

    name: str
    text: str
    code: str  # the text less its docstring, which shows what helpers it needs


def as_written(formula: Formula) -> Specification:
    """The function that computes the chain's last line in the author's form."""
    chain = formula.chain
    if chain.relation != "=":
        raise InputError(f"the formula {formula.name} needs a chain of equalities")
    arguments, plain = tuple(map(as_symbol, formula.arguments)), Improved(chain.end)
    return Specification(
        formula.name, arguments, chain.end, chain.hypotheses, plain, formula.summary, chain.start
    )


def proved_formulas(result: DerivationResult) -> list[Formula]:
    proved = [chain.chain for chain in result.chains if chain.verdict == Verdict.PROVED]
    return [formula for formula in result.derivation.formulas if formula.chain in proved]
