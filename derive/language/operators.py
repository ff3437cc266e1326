"""One record for each scalar function: its arguments, its values, and its name in each notation.

The printers, the conversions, the evaluators and the emitted code take their tables from here. The
kernel and the refuter each keep their own calculus, so that one can contradict the other.
"""

import importlib
from dataclasses import dataclass
from math import inf, pi
from typing import Any, NamedTuple


class Interval(NamedTuple):
    lower: float = -inf
    upper: float = inf
    is_closed: bool = False  # at its finite ends


_LINE, _POSITIVE, _NONNEGATIVE = Interval(), Interval(0), Interval(0, is_closed=True)
_UNIT, _CLOSED_UNIT = Interval(-1, 1), Interval(-1, 1, is_closed=True)
_HALF_TURN = Interval(-pi / 2, pi / 2, is_closed=True)


@dataclass(frozen=True)
class Operator:
    """A spelling that is left empty is the name. `None` says that the library has no such call."""

    name: str
    array: str | None  # in NumPy or SciPy; a target of emitted code respells it
    arity: int | None = 1  # None: two or more
    domain: Interval = _LINE  # of each argument, apart from poles
    range: Interval = _LINE
    text: str = ""
    latex: str = ""  # empty: upright
    sympy: str = ""
    mpmath: str | None = ""
    arb: str | None = ""  # a method of a ball

    def on_floats(self, *arguments: Any) -> Any:
        """NumPy's or SciPy's value. SciPy is slow to import, so it waits until it is needed."""
        module, _, name = str(self.array).rpartition(".")
        return getattr(importlib.import_module(module), name)(*arguments)


_RECORDS = (
    Operator("exp", "numpy.exp", range=_POSITIVE, latex=r"\exp"),
    Operator("log", "numpy.log", domain=_POSITIVE, latex=r"\log"),
    Operator("abs", "numpy.abs", range=_NONNEGATIVE, sympy="Abs", mpmath="fabs", arb="__abs__"),
    Operator("sign", "numpy.sign", range=_CLOSED_UNIT, arb="sgn"),
    Operator("floor", "numpy.floor"),
    Operator("ceiling", "numpy.ceil", mpmath="ceil", arb="ceil"),
    Operator("min", "numpy.minimum", None, latex=r"\min", sympy="Min", mpmath=None),
    Operator("max", "numpy.maximum", None, latex=r"\max", sympy="Max", mpmath=None),
    Operator("sin", "numpy.sin", range=_CLOSED_UNIT, latex=r"\sin"),
    Operator("cos", "numpy.cos", range=_CLOSED_UNIT, latex=r"\cos"),
    Operator("tan", "numpy.tan", latex=r"\tan"),
    Operator("asin", "numpy.arcsin", 1, _CLOSED_UNIT, _HALF_TURN, latex=r"\arcsin"),
    Operator("acos", "numpy.arccos", 1, _CLOSED_UNIT, Interval(0, pi, True), latex=r"\arccos"),
    Operator("atan", "numpy.arctan", range=Interval(-pi / 2, pi / 2), latex=r"\arctan"),
    Operator("sinh", "numpy.sinh", latex=r"\sinh"),
    Operator("cosh", "numpy.cosh", range=Interval(1, is_closed=True), latex=r"\cosh"),
    Operator("tanh", "numpy.tanh", range=_UNIT, latex=r"\tanh"),
    Operator("asinh", "numpy.arcsinh"),
    Operator("acosh", "numpy.arccosh", domain=Interval(1, is_closed=True), range=_NONNEGATIVE),
    Operator("atanh", "numpy.arctanh", domain=_UNIT),
    Operator("erf", "scipy.special.erf", range=_UNIT),
    Operator("erfc", "scipy.special.erfc", range=Interval(0, 2)),
    Operator("gamma", "scipy.special.gamma", text="Γ", latex=r"\Gamma"),
    Operator("loggamma", "scipy.special.gammaln", 1, _POSITIVE, latex=r"\log\Gamma", arb="lgamma"),
    Operator("factorial", None, arb=None),
    Operator("polygamma", "scipy.special.polygamma", 2, mpmath="psi", arb=None),
    Operator("binomial", None, 2, arb=None),
    Operator("beta", "scipy.special.beta", 2, _POSITIVE, _POSITIVE, "B", r"\mathrm{B}", arb=None),
)
OPERATORS = {operator.name: operator for operator in _RECORDS}


def spellings(library: str) -> dict[str, str]:
    """By operator, its name in "array", "text", "sympy", "mpmath" or "arb", where it has one."""
    given = {name: getattr(operator, library) for name, operator in OPERATORS.items()}
    return {name: own or name for name, own in given.items() if own is not None}
