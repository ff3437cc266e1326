"""Sums and products: finite ones term by term, infinite ones with a certified tail."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product as cartesian

from flint import arb, fmpq

from derive.evaluation.balls import OPERATIONS, Number, Undecided, Undefined, settle
from derive.language.binding import contains, fresh, instantiate
from derive.language.functions import exp, log
from derive.language.terms import ONE, ZERO, Term, infinity_sign, oo, total
from derive.refuter.budget import tolerance
from derive.refuter.expansion import FAR, Expansion
from derive.refuter.flattening import flatten, index_range, whole
from derive.refuter.germs import Divergent
from derive.refuter.limits import may_alternate
from derive.refuter.roots import exact_landmarks
from derive.refuter.values import Values

_HORIZONS = (64, 256, 2048)


def member(body: Term, value: Values) -> Number:
    """The value of a summand or an integrand."""
    try:
        return value(body)
    except Divergent:
        raise Divergent(0) from None
    except Undefined:
        # Outside a density's support, the author may mean 0 log 0 = 0, or an infinite KL.
        if contains(body, "log") and contains(body, "piecewise"):
            raise Undecided from None
        raise


def _terms(term: Term, indices: Iterable[int], value: Values) -> list[Number]:
    found = []
    for i in indices:
        value.budget.spend(1)
        found.append(member(term.args[0], value.bind(term.args[1], fmpq(i))))
    return found


def by_terms(term: Term, value: Values) -> Number:
    body, index, first, last = term.args
    if not infinity_sign(first) and not infinity_sign(last):
        indices = index_range(first, last, value, value.budget.longest_sum)
        return OPERATIONS["add"](fmpq(0), *_terms(term, indices, value))
    if infinity_sign(first) > 0 or infinity_sign(last) < 0:
        raise Undecided
    if not infinity_sign(first):
        return _series(term, value)
    mirrored = instantiate(term, -index)
    if not infinity_sign(last):
        return value(Term("sum", (mirrored, index, -last, oo)))
    return value(Term("sum", (body, index, ZERO, oo)) + Term("sum", (mirrored, index, ONE, oo)))


def product(term: Term, value: Values) -> Number:
    body, index, first, last = term.args
    if not infinity_sign(first) and not infinity_sign(last):
        indices = index_range(first, last, value, value.budget.longest_sum)
        return OPERATIONS["mul"](fmpq(1), *_terms(term, indices, value))
    try:
        return value(exp(Term("sum", (log(body), index, first, last))))
    except Undefined:  # a factor ≤ 0 spoils the logarithm, not the product
        raise Undecided from None


def _series(term: Term, value: Values) -> Number:
    body, index, start, _ = term.args
    first = whole(start, value)
    suspects = [int(x.p) for x in exact_landmarks(body, index, value) if x.q == 1 and x >= first]
    _terms(term, [first, *suspects], value)  # a pole need not lie among the terms that are added up

    # An alternating series is summed in pairs, which is right if its terms tend to 0.
    stride = 2 if may_alternate(body, index, value) else 1
    t = fresh(index, term.free | body.free)
    members = [flatten(instantiate(term, stride * t + first + r), t, value) for r in range(stride)]
    far = Expansion(t, FAR, value)
    if stride > 1:
        _require_vanishing(members[0], far)
    with suppress(Undecided):
        far.require_summable(far.germ(total(members)))

    # Apart, the even and the odd terms have bounded tails only if the convergence is absolute.
    groupings = [members] if value.is_absolute or stride == 1 else [[total(members)], members]
    best = None
    for horizon, parts in cartesian(_HORIZONS, groupings):
        with suppress(Undecided):
            expansion = Expansion(t, horizon, value)
            terms = [item for part in parts for item in expansion.germ(part).items()]
            tail = arb(sum(c * expansion.series(scale) for scale, c in terms))
            if best is None or tail.rad() < best[1].rad():
                best = horizon, tail
            if tail.rad() < tolerance():
                break
    if best is None:
        raise Undecided
    head = _terms(term, range(first, first + stride * (best[0] + 1)), value)
    return settle(OPERATIONS["add"](*head) + settle(best[1]))


def _require_vanishing(summand: Term, far: Expansion) -> None:
    try:
        last = far.limit(far.germ(summand))
    except Divergent:
        raise Divergent(0) from None
    if last != 0:
        raise Divergent(0)
    if not last == 0:
        raise Undecided
