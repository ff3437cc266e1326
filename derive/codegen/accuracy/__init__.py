"""The search for a form of an expression that floating point computes to the last digits."""

from collections.abc import Iterable
from dataclasses import replace

from derive.codegen.accuracy.activations import as_sums
from derive.codegen.accuracy.outcomes import PROMISED_ULPS, Compiler, Improved, Shortfall
from derive.codegen.accuracy.stopped import copies_in, with_copies, without_copies
from derive.language.binding import substitute
from derive.language.terms import Term

__all__ = ["PROMISED_ULPS", "Improved", "Shortfall", "improve"]


def improve(value: Term, assumptions: Iterable[Term], compiled: Compiler) -> Improved:
    """A form that equals `value` wherever the assumptions hold. It is the same on every run."""
    from derive.codegen.accuracy.formulas import improve_formula

    copies, facts = copies_in(value), tuple(assumptions)
    facts = tuple(dict.fromkeys([*facts, *(substitute(fact, copies) for fact in facts)]))
    found = improve_formula(as_sums(with_copies(value, copies)), facts, compiled)
    return replace(found, term=without_copies(found.term, copies))
