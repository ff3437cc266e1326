"""When a value agrees with the referee's, and how small an error that would have caught."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import mpmath

from numeric.estimates import Estimate

# A mean of skewed samples has heavier tails than the normal law that it tends to, so only this
# share of the false-alarm rate is spent on the normal tails.
_NORMAL_SHARE = 0.01
# What float64 arithmetic may lose in a formula or in a sample, relative to max(1, |value|).
_ROUNDING = 1e-11
# Digits are counted relative to the value or to this, whichever is larger, so that 0 has some.
_SMALLEST_SCALE = 1e-10


@dataclass(frozen=True)
class Judgement:
    passed: bool
    detectable: float  # a larger error in the value, of either sign, would have failed


def critical_value(false_alarm_rate: float, checks: int) -> float:
    """The standard errors to allow, so that any of `checks` right values fails at most so often."""
    return -NormalDist().inv_cdf(_NORMAL_SHARE * false_alarm_rate / (2 * max(checks, 1)))


def combine(function: Callable[..., float], parts: Sequence[Estimate], critical: float) -> Estimate:
    """A function of independent estimates, by the delta method.

    Each slope is the steeper secant across the confidence interval, which also holds at a kink.
    """
    means = [part.mean for part in parts]
    centre = function(*means)

    def shift(index: int, step: float) -> float:
        return abs(function(*means[:index], means[index] + step, *means[index + 1 :]) - centre)

    reaches = []
    for index, part in enumerate(parts):
        up, down = (shift(index, sign * critical * part.stderr) for sign in (1, -1))
        reaches.append(max(up, down) if math.isfinite(up + down) else math.nan)
    return Estimate(
        centre,
        math.hypot(*reaches) / critical,
        min(part.samples for part in parts),
        scrambles=min(filter(None, (part.scrambles for part in parts)), default=None),
        tail_index=min(filter(None, (part.tail_index for part in parts)), default=None),
    )


def judge_estimate(value: float, estimate: Estimate, critical: float) -> Judgement:
    tolerance = critical * estimate.stderr + _ROUNDING * max(1, abs(estimate.mean))
    return _judge(abs(value - estimate.mean), tolerance)


def judge_digits(value: Any, reference: Any, required: int) -> Judgement:
    return _judge(abs(value - reference), _scale(reference) / 10**required)


def agreeing_digits(value: Any, reference: Any, most: int) -> int:
    error = abs(value - reference) / _scale(reference)
    if not mpmath.isfinite(error):
        return 0
    return most if error == 0 else max(0, min(most, int(-mpmath.log10(error))))


def _scale(reference: Any) -> Any:
    return max(abs(mpmath.mpf(reference)), mpmath.mpf(_SMALLEST_SCALE))


def _judge(error: Any, tolerance: Any) -> Judgement:
    if not mpmath.isfinite(tolerance):
        return Judgement(False, math.inf)
    passed = bool(error <= tolerance)  # False for NaN
    return Judgement(passed, float(tolerance + error if passed else tolerance))
