"""The records of `derive.theories.functions`, as rules of the kernel."""

from collections.abc import Callable
from functools import partial

from derive.kernel.algebra.factors import canonical
from derive.kernel.algebra.poly import Poly, of, primitive, to_term
from derive.kernel.scope import Scope
from derive.kernel.tables import DOMAINS, VALUES
from derive.language.binding import substitute
from derive.language.terms import TRUE, Term
from derive.theories.functions import FUNCTIONS, u

# Operators that are continuous on a domain that is open, and on any domain.
OPEN = {"symbol", "add", "neg", "mul", "div", "min", "max", "group", "beta", "polygamma"} | {
    op for op, function in FUNCTIONS.items() if function.continuous_on == "open"
}
CONTINUOUS = OPEN | {"radicand"} | {op for op, f in FUNCTIONS.items() if f.continuous_on}


def at_argument(part: Term, call: Term) -> Term:
    """A part of a function's record, for one call of that function."""
    return substitute(part, {u: call.args[0]})


def odd(scope: Scope, argument: Term, function: Callable[[Term], Poly]) -> Poly:
    """An odd function, taken at whichever of u and -u leads with a plus."""
    value = canonical(scope.value(argument))
    if not value:
        return value
    return function(to_term(value)) if primitive(value)[0] > 0 else -function(to_term(-value))


def _value(scope: Scope, term: Term) -> Poly:
    function = FUNCTIONS[term.op]

    def at(argument: Term) -> Poly:
        call = Term(term.op, (argument,))
        meaning = function.meaning
        return of(call) if meaning is None else scope.value(at_argument(meaning, call))

    return odd(scope, term.args[0], at) if function.is_odd else at(term.args[0])


for _op, _function in FUNCTIONS.items():
    if _function.domain is not TRUE:
        DOMAINS.on(_op)(partial(at_argument, _function.domain))
    if _function.meaning is not None or _function.is_odd:
        VALUES.on(_op)(_value)
