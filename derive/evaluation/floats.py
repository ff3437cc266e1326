"""Terms in floating point. These values guide searches and size tolerances, and prove nothing."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np

from derive.language.operators import OPERATORS, spellings
from derive.language.terms import Term, half

Array: TypeAlias = Any  # a NumPy array with an entry for each point

_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_RELATIONS |= {"=": operator.eq, "!=": operator.ne}


def _binomial(n: Array, k: Array) -> Array:
    from scipy import special  # slow to load

    is_whole = k == np.floor(k)
    mirrored = np.where(k % 2 == 1, -1, 1) * special.binom(k - n - 1, k)
    return np.select([is_whole & (k < 0), is_whole & (n < 0)], [0, mirrored], special.binom(n, k))


def _polygamma(order: Array, x: Array) -> Array:
    from scipy import special

    if not np.any(order):
        return special.digamma(x)
    return special.polygamma(order, np.where(x < -1e4, np.nan, x))  # a step for each unit below 0


# Each takes two arguments. More are combined from the left.
FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.logical_and,
    "or": np.logical_or,
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{op: OPERATORS[op].on_floats for op in spellings("array") if op not in FOLDS},
    "neg": operator.neg,
    "div": operator.truediv,
    "factorial": lambda x: OPERATORS["gamma"].on_floats(x + 1),
    "binomial": _binomial,
    "polygamma": _polygamma,
    "not": np.logical_not,
    "implies": lambda premise, conclusion: np.logical_not(premise) | conclusion,
    "is_integer": lambda x: x == np.floor(x),
}
# All that `evaluate_node` knows.
KNOWN = frozenset(
    {*FOLDS, *OPERATIONS, "number", "decimal", "constant", "truth", "pow", "relation", "piecewise"}
)


def evaluate_node(term: Term, args: Sequence[Any]) -> Any:
    """The value of `term` from those of its arguments, which are numbers or arrays of them."""
    op = term.op
    if op in FOLDS:
        return reduce(FOLDS[op], args)
    if op in OPERATIONS:
        return OPERATIONS[op](*args)
    match op:
        case "number" | "decimal":
            try:
                return float(term.data)
            except OverflowError:
                return np.inf if term.data > 0 else -np.inf
        case "constant":
            return getattr(np, term.data)
        case "truth":
            return term.data
        case "pow" if term.args[1] is half:
            return np.sqrt(args[0])
        case "pow" if not term.args[1].args and term.args[1].data == 2:
            return args[0] * args[0]
        case "pow":
            return np.power(1.0 * args[0], args[1])  # NumPy refuses an integer a negative power
        case "relation":
            return _RELATIONS[term.data](*args)
        case "piecewise":
            return np.select(args[1::2], args[::2], np.nan)
    raise LookupError(f"`{op}` has no value in floats")


class Floats:
    """Call it on a term for its values at `count` points. The caller silences NumPy's warnings."""

    def __init__(self, columns: Mapping[Term, Array], count: int) -> None:
        self.columns, self.count = columns, count
        self._values = dict(columns)

    def __call__(self, term: Term) -> Array:
        if (found := self._values.get(term)) is None:
            found = self._values[term] = self.compute(term)
        return found

    def compute(self, term: Term) -> Array:
        """A subclass adds its own operators here."""
        found = evaluate_node(term, [self(arg) for arg in term.args])
        return found if term.args else np.full(self.count, found)
