"""Limits and derivatives at a point."""

from contextlib import suppress

from flint import arb, ctx, fmpq

from derive.evaluation.balls import Number, Undecided, Undefined
from derive.language.binding import fresh, instantiate, substitute, subterms
from derive.language.terms import Term, infinity_sign
from derive.refuter.differentiation import differentiate, needs_neighbourhood
from derive.refuter.expansion import FAR, Expansion
from derive.refuter.flattening import flatten
from derive.refuter.germs import Divergent
from derive.refuter.values import Values
from derive.refuter.zeros import is_zero


def may_alternate(body: Term, index: Term, value: Values) -> bool:
    """Whether a base that may be negative is raised to a power that moves with `index`."""
    powers = (part for part in subterms(body) if part.op == "pow" and index in part.args[1].free)
    return any(value.bind(index, fmpq(1001)).or_none(part.args[0] < 0) for part in powers)


def limit(term: Term, value: Values) -> Number:
    body, x, target = term.args
    t = fresh(x, term.free | body.free)
    direction = infinity_sign(target)
    if direction > 0 and _is_partial_sum(body, x):
        return value(Term("sum", (*body.args[:3], target)))
    if not direction:
        paths = [target + 1 / t if side == "+" else target - 1 / t for side in term.data]
    elif x.data.kind == "integer" and may_alternate(body, x, value):
        paths = [direction * 2 * t, direction * (2 * t + 1)]
    else:
        paths = [direction * t]
    try:
        return _common_limit([instantiate(term, path) for path in paths], t, value)
    except Undecided:
        if direction or body.op != "div":
            raise
        return _by_lhopital(term, value)


def _is_partial_sum(body: Term, n: Term) -> bool:
    if body.op != "sum" or n.data.kind != "integer" or body.args[3] is not n:
        return False
    return n not in (body.args[0].free - {body.args[1]}) | body.args[2].free


def _by_lhopital(term: Term, value: Values) -> Number:
    """For 0/0 between smooth terms, where balls cannot show that the constants cancel."""
    body, x, target = term.args
    value.budget.spend(200)
    if not all(is_zero(substitute(part, {x: target}), value) for part in body.args):
        raise Undecided
    try:
        slopes = [differentiate(flatten(part, x, value), x) for part in body.args]
        for slope in slopes:
            value.bind(x, value(target))(slope)
        return value(Term("limit", (slopes[0] / slopes[1], x, target), term.data))
    except Undefined:  # the rule is silent if the new limit does not exist
        raise Undecided from None


def _common_limit(bodies: list[Term], t: Term, value: Values) -> Number:
    expansion = Expansion(t, FAR, value)
    finite, infinite = [], []
    for body in bodies:
        germ = expansion.germ(flatten(body, t, value))
        try:
            finite.append(expansion.limit(germ))
        except Divergent as divergence:
            infinite.append(divergence.direction)
    if infinite:
        raise Divergent(infinite[0] if not finite and len(set(infinite)) == 1 else 0)
    first, last = finite[0], finite[-1]
    if first != last:
        raise Undefined("the limit depends on how the target is approached")
    if first == last:
        return first
    ball = arb(first).union(arb(last))
    if ball.rel_one_accuracy_bits() < ctx.prec // 2:  # the function may oscillate for ever
        raise Undecided
    if expansion.has_waves or len(bodies) > 1:  # a small wave or jump would fit in the ball
        value.presumed.update(bodies)
    return ball


def slope_nearby(term: Term, value: Values) -> Number:
    """The derivative's formula on a whole neighbourhood of the point.

    That it is finite there is the uniform bound which lets ∇ pass under ∫ and Σ.
    """
    body, x, at = term.args
    centre = arb(value(at))
    nearby = value.bind(x, centre + arb(0, (1 + centre.abs_upper()) / 2 ** (ctx.prec - 16)))
    try:
        return nearby(differentiate(body, x))
    except Undefined:
        raise Undecided from None


def derivative(term: Term, value: Values) -> Number:
    body, x, at = term.args
    there = value.bind(x, value(at))
    try:
        there(body)
    except Divergent:
        raise Divergent(0) from None
    if needs_neighbourhood(body):
        with suppress(Undefined, Undecided):
            formula = flatten(body, x, value)
            return there(differentiate(formula, x) + 0 * formula)
        return slope_nearby(term, value)
    try:
        return there(differentiate(body, x))
    except (Undefined, Undecided):  # at a kink, only the definition can tell
        t = fresh(x, term.free | body.free)
        base = instantiate(term, at)
        quotients = [(instantiate(term, at + h) - base) / h for h in (1 / t, -1 / t)]
        return _common_limit(quotients, t, value)
