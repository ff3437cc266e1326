"""Integrals over one range are equal if their integrands are."""

from derive.kernel.integrals.ranges import LINEARITY
from derive.kernel.probability.averages import Frame, same_range
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import instantiate
from derive.language.logic import Eq
from derive.language.terms import ONE, Term


@RULES.on("equal integrands")
def _equal_integrands(goal: Goal, one: Term, other: Term) -> list[Goal]:
    """Both must converge."""
    require(one.op in ("integral", "measure") and same_range(one, other), "the ranges differ")
    frame = Frame.of(goal, [(ONE, one), (-ONE, other)])
    goal.scope.uses(LINEARITY)
    pointwise = Eq(instantiate(one, frame.x), instantiate(other, frame.x))
    return [Goal(frame.inside, pointwise), goal.assuming(Eq(one, other))]
