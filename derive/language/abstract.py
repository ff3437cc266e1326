"""Functions that are known only through hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.symbols import as_symbol
from derive.language.terms import Operand, Term, Variable, as_term


@dataclass(frozen=True)
class Margin:
    """Which variables of a joint density a function takes, in the order of its arguments."""

    sorts: tuple[tuple[str, str], ...]  # (kind, space) of every variable of the joint
    members: tuple[int, ...]


@dataclass(frozen=True)
class Signature:
    """The data of an `apply` term: a measurable real function, or a partial derivative of one.

    Each derivative in a matrix adds the row and the column of that entry to the arguments.
    """

    label: Variable
    orders: tuple[int, ...]  # how often it is differentiated in each argument
    subscripts: int = 0  # this many trailing arguments print as a subscript
    conditions: int = 0  # and this many before them, after a bar
    density_on: tuple[str, str] | None = None  # (kind, space) of a density's first argument
    margin: Margin | None = None
    is_random: bool = False  # its first argument is the outcome, and the others are indices

    @property
    def is_density(self) -> bool:
        return (self.density_on is not None or self.margin is not None) and not any(self.orders)


class Function:
    """An arbitrary measurable function of numbers or vectors: `f = Function("f")`, then `f(z)`."""

    def __init__(self, name: str, latex: str | None = None) -> None:
        self.label = Variable(name, latex=latex)

    def __call__(self, *arguments: Operand) -> Term:
        signature = Signature(self.label, (0,) * len(arguments))
        return Term("apply", tuple(map(as_term, arguments)), signature)


def smooth(application: Operand, variables: Operand | Sequence[Operand], order: int = 1) -> Term:
    """The hypothesis that `f(z, φ)` is `order` times continuously differentiable in `variables`.

    It speaks of the function at all its arguments, so the term has no free symbols.
    """
    term = as_term(application)
    if term.op == "statistic":  # a function whose values are vectors is as smooth as its entries
        term = next((part for part in subterms(term) if part.op == "apply"), term)
    listed = variables if isinstance(variables, list | tuple) else [variables]
    symbols = [as_symbol(variable) for variable in listed]
    if term.op != "apply" or not all(symbol in term.args for symbol in symbols):
        raise InputError(f"smooth needs an abstract function applied to {symbols}, not `{term}`")
    positions = tuple(index for index, arg in enumerate(term.args) if arg in symbols)
    return Term("smooth", (), Smoothness(term.data, positions, order, term.args))


@dataclass(frozen=True)
class Smoothness:
    """The data of a `smooth` formula."""

    function: Signature
    positions: tuple[int, ...]
    order: int
    shown: tuple[Term, ...]  # arguments to print it with

    def __repr__(self) -> str:
        return f"Smoothness({self.function}, {self.positions}, {self.order})"
