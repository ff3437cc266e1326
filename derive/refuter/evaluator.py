"""The certified value of an unfolded term at a point."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from derive.evaluation.balls import Number
from derive.language.terms import Term
from derive.refuter import hypotheses, integrals, limits, series
from derive.refuter.budget import Budget
from derive.refuter.moments import by_moments
from derive.refuter.values import Values


def _moments_or(otherwise: Callable[[Term, Values], Number], term: Term, value: Values) -> Number:
    if (formula := by_moments(term)) is not None:
        value.budget.spend(1)
        if (found := value.or_none(formula)) is not None:
            return found
    return otherwise(term, value)


class Evaluator(Values):
    """It knows the operators that bind a variable, and the hypotheses about them."""

    rules: ClassVar = {
        "sum": partial(_moments_or, series.by_terms),
        "product": series.product,
        "integral": partial(_moments_or, integrals.by_quadrature),
        "limit": limits.limit,
        "derivative": limits.derivative,
        "forall": hypotheses.forall,
        "finite": hypotheses.finite,
        "dominated": hypotheses.dominated,
    }


def at_once(term: Term) -> Any:
    """The value of a closed term, or None if it has none or that takes any search."""
    return Evaluator({}, Budget(0, 0)).or_none(term)
