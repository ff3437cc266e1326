"""Definite integrals: Arb's quadrature between the breakpoints, and germs at the bad ends."""

from contextlib import suppress
from itertools import pairwise
from typing import Any

from flint import acb, arb, ctx, fmpq

from derive.evaluation.balls import Number, Undecided, settle
from derive.language.binding import contains, fresh, substitute, transform
from derive.language.terms import Term, infinity_sign
from derive.refuter.analytic import Integrand
from derive.refuter.budget import tolerance
from derive.refuter.expansion import FAR, Expansion
from derive.refuter.flattening import flatten
from derive.refuter.germs import Divergent
from derive.refuter.moments import KINKS
from derive.refuter.roots import exact_landmarks, rational, rational_function, rational_near, split
from derive.refuter.series import member
from derive.refuter.values import Values

_EVALUATIONS_PER_BIT = 16
_MOST_WAVES = 256  # quadrature must follow each one, so a loose tail is the lesser evil
_HORIZONS = tuple(2**k for k in (4, 6, 8, 12, 20, 40, 80))


def _position(end: Term, value: Values) -> Any:
    sign = infinity_sign(end)
    if sign:
        return sign * arb.pos_inf()
    try:
        return value(end)
    except Divergent:
        raise Undecided from None


def by_quadrature(term: Term, value: Values) -> Number:
    body, x, lower, upper = term.args
    a, b = _position(lower, value), _position(upper, value)
    if a == b and not infinity_sign(lower):
        return fmpq(0)
    if a > b:
        return value(-Term("integral", (body, x, upper, lower)))
    if not a < b:
        raise Undecided
    flat = flatten(body, x, value)
    breaks = [rational(p) for p in exact_landmarks(flat, x, value) if a < p < b]
    pieces = [_Piece(flat, x, ends, value) for ends in pairwise([lower, *breaks, upper])]
    for piece in pieces:
        with suppress(Undecided):  # undefined on a whole interval, however short, is undefined
            radius = arb(2) ** -100 * (abs(piece.inside) + arb(2) ** -100)
            member(body, value.bind(x, piece.inside + arb(0, radius)))
    directions = [direction for piece in pieces for direction in piece.divergences()]
    if any(directions):  # an end of unknown behaviour, 0, might diverge the other way
        raise Divergent(directions[0] if len(set(directions)) == 1 else 0)
    return settle(sum(piece.enclosure() for piece in pieces))


class _Piece:
    """The integral over an interval that has no rational breakpoint inside."""

    def __init__(self, body: Term, x: Term, ends: tuple[Term, Term], value: Values) -> None:
        self._x, self._ends, self._value = x, ends, value
        self._t = fresh(x, body.free | ends[0].free | ends[1].free)
        self._a, self._b = (_position(end, value) for end in ends)
        self.inside = self._interior_point()
        self._body = transform(body, self._resolved, KINKS)
        self._integrand = Integrand(self._body, x, value)
        self._is_bad = [
            bool(infinity_sign(end)) or not self._integrand(acb(at), True).is_finite()
            for end, at in zip(ends, (self._a, self._b), strict=True)
        ]

    def _interior_point(self) -> Number:
        a, b = self._a, self._b
        if infinity_sign(self._ends[0]):
            guess = fmpq(0) if infinity_sign(self._ends[1]) else b - abs(b) - 1
        else:
            guess = a + abs(a) + 1 if infinity_sign(self._ends[1]) else (a + b) / 2
        inside = rational_near(guess)
        margin = arb(2) ** -90 * (abs(inside) + arb(2) ** -90)
        if not a < inside - margin < inside + margin < b:
            raise Undecided
        return inside

    def _constant_sign(self, term: Term) -> int | None:
        """The sign of a rational function that has neither zero nor pole inside."""
        try:
            above, below = rational_function(term, self._x, self._value)
        except Undecided:
            return None
        roots, others = split(above * below)
        if others or not all(p <= self._a or p >= self._b for p in roots) or below == 0:
            return None
        there = self._value.bind(self._x, self.inside).or_none(term)
        return None if there is None else int(there > 0) - int(there < 0)

    def _resolved(self, term: Term) -> Term:
        """The branch that is in force here, so that a kink at an end does not slow quadrature."""
        if self._x not in term.free or len(term.args) > 2:
            return term
        first, *others = term.args
        sign = self._constant_sign(first - others[0] if others else first)
        return term if sign is None else KINKS[term.op](term, sign)

    def _towards(self, side: int) -> Term:
        """The integrand after a change of variable that sends this end to t = ∞."""
        end, t = self._ends[side], self._t
        if infinity_sign(end):
            return substitute(self._body, {self._x: infinity_sign(end) * t})
        return substitute(self._body, {self._x: end - 1 / t if side else end + 1 / t}) / t**2

    def divergences(self) -> list[int]:
        """±1 for each end where it diverges to ±∞, and 0 for each that cannot be told."""
        found = []
        for side in (0, 1):
            if self._is_bad[side]:
                try:
                    far = Expansion(self._t, FAR, self._value)
                    far.require_summable(far.germ(self._towards(side)))
                except Divergent as divergence:
                    found.append(divergence.direction)
                except Undecided:
                    found.append(0)
        return found

    def _tail(self, side: int) -> tuple[Number, Any]:
        """Where quadrature should stop, and the integral from there to the end."""
        end, outwards = (self._a, self._b)[side], 1 if side else -1
        if not self._is_bad[side]:
            return end, arb(0)
        best = None
        is_infinite = infinity_sign(self._ends[side])
        is_wavy = is_infinite and contains(self._body, "sin", "cos", "floor", "ceiling")
        for horizon in _HORIZONS:
            if is_wavy and best is not None and horizon > _MOST_WAVES:
                break
            cut = fmpq(outwards * horizon) if is_infinite else end - fmpq(outwards, horizon)
            if not self._a < cut < self._b:
                continue
            with suppress(Undecided):
                expansion = Expansion(self._t, horizon, self._value)
                germ = expansion.germ(self._towards(side))
                best = cut, arb(sum(c * expansion.integral(scale) for scale, c in germ.items()))
                if best[1].rad() < tolerance():
                    break
        if best is None:
            raise Undecided
        return best

    def enclosure(self) -> Any:
        (start, before), (stop, after) = self._tail(0), self._tail(1)
        middle = acb.integral(
            self._integrand,
            acb(start),
            acb(stop),
            rel_tol=tolerance(),
            abs_tol=tolerance(),
            eval_limit=_EVALUATIONS_PER_BIT * ctx.prec,
        )
        if not middle.is_finite():
            raise Undecided
        return before + middle.real + after
