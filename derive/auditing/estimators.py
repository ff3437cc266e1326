"""Whether a stochastic estimator has the formula as its mean.

The unit of the test is the mean of one call. Calls are independent however the entries within one
depend on each other, as they do with shared, antithetic or baseline-corrected draws.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, product

import numpy as np

from derive.auditing.explaining import scaling
from derive.auditing.findings import Example, Finding, Measurement, assignments, shown
from derive.auditing.libraries import FORMATS
from derive.auditing.points import Points
from derive.auditing.reference import Point
from derive.auditing.sampling import Sampler, arranged
from numeric.judgement import critical_value

FALSE_ALARM_RATE = 1e-6  # the chance that an audit calls an unbiased estimator biased
_SAMPLES = 2**19  # at each point
_PATIENCE = 1.0  # seconds of the processor at each point, unless a number of samples was asked for
_POINTS = 4
_LEAST_CALLS = 64
_COST_OF_A_CALL = 256  # in samples, where calls are small
_FEW_DRAWS = 256  # so few may miss a tail altogether
_DOMINANT = 0.1  # a share of the variance that no single draw should have
_POWER = 3  # standard errors past the tolerance, at which 99.8% of audits find a bias
_FACTORS = [Fraction(factor) for factor in (-1, 2, -2, 0.5, -0.5)]


def check_estimator(
    sampler: Sampler, points: Points, samples: int | None, is_fixed: bool
) -> tuple[list[Finding], list[Measurement]]:
    chosen = _spread(points)
    samplers, how = arranged(sampler, points, is_fixed)
    checks = len(samplers) * len(chosen) * len(sampler.subject.reference.formula.values)
    findings, measurements, heavy = [Finding("note", "estimator", how)], list[Measurement](), []
    critical, seed = _critical(checks, _LEAST_CALLS), 0
    for point, each in product(chosen, samplers):
        size = max(each.draws, len(each.draw(point, 0).values), _COST_OF_A_CALL)
        calls = max(_LEAST_CALLS, (samples or _SAMPLES) // size)
        seeds = range(seed, seed := seed + calls)
        found = _measured(each, point, seeds if samples else _while_patient(seeds), critical)
        if isinstance(found, Finding):
            return [*findings, found], measurements
        measurements.append(replace(found[0], draws=each.draws if samplers[1:] else None))
        heavy += [found[0]] if found[1] else []
    for _, group in groupby(measurements, key=lambda each: each.inputs):
        findings.append(Finding("note", "variance", _summary(list(group))))
    if heavy:
        message = "A few draws make up much of its variance, so its standard error is unreliable."
        findings.append(Finding("warning", "tails", message, Example(heavy[0].inputs)))
    return [*findings, _verdict(measurements, len(chosen), critical)], measurements


def _spread(points: Points) -> list[Point]:
    """The simplest input, and others that differ from those before in every entry."""
    chosen = [points.ordinary[0]]

    def apart(point: Point) -> float:
        return float(np.sqrt(np.abs(np.subtract(chosen, point))).mean(axis=1).min())

    while len(chosen) < _POINTS and (rest := [x for x in points.generic if x not in chosen]):
        chosen.append(max(rest, key=apart))
    return chosen


def _while_patient(seeds: range) -> Iterator[int]:
    deadline = time.process_time() + _PATIENCE
    for count, seed in enumerate(seeds):
        if count >= _LEAST_CALLS and time.process_time() > deadline:
            return
        yield seed


def _critical(checks: int, calls: int) -> float:
    """The normal law's critical value, widened for a variance that is itself estimated."""
    from scipy.special import ndtr, stdtrit

    return float(-stdtrit(calls - 1, ndtr(-critical_value(FALSE_ALARM_RATE, checks))))


def _measured(
    sampler: Sampler, point: Point, seeds: Iterable[int], critical: float
) -> tuple[Measurement, bool] | Finding:
    """The measurement, and whether one draw dominates it."""
    subject, inputs = sampler.subject, sampler.subject.inputs(point)
    expected = subject.reference.value(point)
    means, squares, largest, count = [], np.zeros_like(expected), np.zeros_like(expected), 0
    centre = None
    for seed in seeds:
        outcome = sampler.draw(point, seed)
        if outcome.failed:
            example = sampler.failing(point, seed)
            return Finding("error", "exception", f"It fails for the draws of seed {seed}.", example)
        if not np.isfinite(outcome.values).all():
            message = f"It is not finite for the draws of seed {seed}, so it has no mean."
            return Finding("error", "value", message, sampler.failing(point, seed))
        means.append(outcome.values.mean(axis=0))
        if centre is None:
            centre = means[0]  # near the mean, so that squares do not cancel
        deviations = np.square(outcome.values - centre)
        squares, count = squares + deviations.sum(axis=0), count + len(deviations)
        largest = np.maximum(largest, deviations.max(axis=0))
    mean, stderr = np.mean(means, axis=0), np.std(means, axis=0, ddof=1) / math.sqrt(len(means))
    variance = np.maximum(squares - count * (mean - centre) ** 2, 0) / (count - 1)
    eps = max(subject.format(outcome).eps, FORMATS["float32"].eps)
    rounding = 4 * eps * (np.abs(expected) + np.sqrt(variance)) + 1e-12
    is_heavy = (largest > _DOMINANT * squares) & (np.sqrt(variance) > rounding)
    # Where the variance is in doubt, only a far larger gap counts.
    per_call = sampler.draws if subject.shape or sampler.is_handed_noise else 1
    is_in_doubt = is_heavy | (per_call * len(means) < _FEW_DRAWS)
    tolerance = critical * stderr * np.where(is_in_doubt, 4, 1) + rounding
    gap = np.abs(mean - expected)
    i = int(np.argmax(gap / tolerance))
    found = Measurement(
        inputs,
        expected=float(expected[i]),
        mean=float(mean[i]),
        stderr=float(stderr[i]),
        variance=float(variance[i]),
        samples=count,
        draws=None,
        biased=bool(gap[i] > tolerance[i]),
        detectable_bias=float(tolerance[i] + _POWER * stderr[i]),
    )
    return found, bool(is_heavy.any())


def _summary(at_one_input: Sequence[Measurement]) -> str:
    """The variance in the smallest calls, and the mean in those that tell the most."""
    first = at_one_input[0]
    best = min(at_one_input, key=lambda each: (not each.biased, each.detectable_bias))
    where = f"At {assignments(first.inputs)} its" if first.inputs else "Its"
    return (
        f"{where} variance is {first.variance:.4g}{_in_calls(first)}. Its mean is "
        f"{shown(best.mean)} ± {best.stderr:.2g} against {shown(best.expected)}, "
        f"and a bias of {best.detectable_bias:.2g} would show."
    )


def _in_calls(each: Measurement) -> str:
    return f" in calls of {each.draws:,} draws" if each.draws else ""


def _verdict(measurements: Sequence[Measurement], inputs: int, critical: float) -> Finding:
    rate = (
        f"An unbiased estimator fails this test about once in {1 / FALSE_ALARM_RATE:,.0f} audits."
    )
    if not (biased := [each for each in measurements if each.biased]):
        return Finding("note", "bias", f"No bias was found. {rate}")
    first, cause = biased[0], ""
    for factor in _FACTORS:
        if all(
            abs(x.mean - float(factor) * x.expected) <= critical * x.stderr + 1e-5 * abs(x.mean)
            for x in measurements
        ):
            cause = f" {scaling(factor)[0][1]}"
    if first.draws and all(each.draws == measurements[0].draws for each in biased):
        cause = " Larger calls show none, as when a baseline includes its own sample."
    count = len({str(each.inputs) for each in biased})
    message = (
        f"It is biased at {count} of {inputs} inputs: at the first, by "
        f"{first.mean - first.expected:.3g} ± {first.stderr:.2g}{_in_calls(first)}.{cause} {rate}"
    )
    example = Example(first.inputs, first.mean, first.expected, of="mean")
    return Finding("error", "bias", message, example)
