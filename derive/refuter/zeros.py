"""Exact zeros that no ball can show, such as √2·√3 - √6. The kernel's normal form decides."""

from collections.abc import Callable

from flint import fmpq

from derive.evaluation.balls import Number, Undecided, Undefined
from derive.kernel import closed_form
from derive.language.binding import contains, substitute
from derive.language.terms import ZERO, Term
from derive.refuter.roots import rational


def is_zero(term: Term, value: Callable[[Term], Number]) -> bool:
    """Whether it is certainly defined and 0. False says nothing."""
    try:
        found, numbers = value(term), {x: value(x) for x in term.free}
    except (Undefined, Undecided):
        return False
    if type(found) is fmpq or not found.contains(0):
        return bool(found == 0)
    if contains(term, "decimal") or any(type(number) is not fmpq for number in numbers.values()):
        return False
    return closed_form(substitute(term, {x: rational(n) for x, n in numbers.items()})) is ZERO
