"""Limits on a search. Counts bound it, so it is repeatable; the deadline is only a safety net."""

import time
from dataclasses import dataclass

from flint import ctx

from derive.budget import Cost, count, is_exhausted
from derive.evaluation.balls import Undecided

BITS = 256  # the working precision of a first look at a point


def tolerance() -> float:
    """What quadrature and tail bounds aim for: 13 digits at a first look, and 50 at a second."""
    return 2.0**-44 if ctx.prec <= BITS else 2.0**-176


@dataclass
class Budget:
    deadline: float
    steps: int  # left for binders: a step is one term of a sum, or one value of an integrand
    longest_sum: int = 300

    @property
    def is_spent(self) -> bool:
        return self.steps <= 0 or time.monotonic() > self.deadline or is_exhausted()

    def spend(self, steps: int) -> None:
        if self.is_spent:
            raise Undecided
        self.steps -= steps
        count(Cost.STEP * steps)
