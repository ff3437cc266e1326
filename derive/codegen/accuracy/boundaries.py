"""Where a term is undefined: a limit at the edge of its domain, and NaN beyond it."""

from collections.abc import Sequence

import numpy as np

from derive.codegen.accuracy import proofs
from derive.codegen.accuracy.algebra import factors_of, tidy
from derive.codegen.accuracy.operations import finished, replaced
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.search import accurate_form
from derive.kernel.scope import needed_parts
from derive.kernel.tables import DOMAINS
from derive.language.binding import contains, free_symbols, subterms
from derive.language.functions import Piecewise
from derive.language.logic import Eq, conjuncts, finite, negate
from derive.language.terms import ONE, TRUE, ZERO, Term


def with_limits(form: Term, term: Term, facts: Sequence[Term]) -> Term:
    """The value at 0 or 1 of a term such as x·log(x), if the facts allow that point.

    It is the limit from inside the domain, and the kernel proves it.
    """
    cases = []
    products = [p for p in subterms(term) if p.op in ("mul", "div") and contains(p, "log")]
    for symbol in free_symbols(*products):
        for end in (ZERO, ONE):
            at_end = {symbol: end}
            vanishing = {p: ZERO for p in products if _is_zero_times_log(p, at_end)}
            if not vanishing or any(proofs.follows(f, facts) for f in (symbol > end, symbol < end)):
                continue
            value = tidy(replaced(replaced(term, vanishing), at_end))
            others = [fact for fact in facts if symbol not in fact.free]
            others += [finite(value)] * bool(value.free)
            if any(proofs.tends_to(term, symbol, end, side, value, others) for side in "+-"):
                cases.append((finished(accurate_form(value, others[:-1])), Eq(symbol, end)))
    return Piecewise(*cases, (form, TRUE)) if cases else form


def _is_zero_times_log(product: Term, point: dict[Term, Term]) -> bool:
    def vanishes(part: Term) -> bool:
        return tidy(replaced(part, point)) is ZERO

    powers = factors_of(product)[1]
    inside = [b for base, _ in powers if base.op == "log" for b, _ in factors_of(base.args[0])[1]]
    return any(map(vanishes, inside)) and any(e > 0 and vanishes(base) for base, e in powers)


def with_undefined(form: Term, reference: Reference) -> Term:
    """NaN again in a region where the term has no value, but its new form has one."""
    floats = reference.sample.floats
    if form is reference.term:
        return form
    for part in needed_parts(reference.term):
        for condition in conjuncts(DOMAINS[part.op](part)) if part.op in DOMAINS else ():
            if condition.op != "relation" or condition.data == "!=" or not condition.free:
                continue
            # The edge itself may have been given its limit.
            sign = {">": ">=", "<": "<="}.get(condition.data, condition.data)
            closed = Term("relation", condition.args, sign)
            outside = floats(negate(closed))
            is_exact = not np.any(~floats(closed) & reference.known)
            if is_exact and np.any(outside & reference.undefined & ~np.isnan(floats(form))):
                form = Piecewise((form, closed))
    return form
