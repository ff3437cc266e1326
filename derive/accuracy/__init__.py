"""The search for a form of an expression that floating point computes to the last digits."""

from collections.abc import Iterable

from derive.accuracy.outcomes import PROMISED_ULPS, Compiler, Improved, Shortfall
from derive.language.terms import Term

__all__ = ["PROMISED_ULPS", "Improved", "Shortfall", "improve"]


def improve(value: Term, assumptions: Iterable[Term], compiled: Compiler) -> Improved:
    """A form that equals `value` wherever the assumptions hold. It is the same on every run."""
    from derive.accuracy.formulas import improve_formula

    return improve_formula(value, tuple(assumptions), compiled)
