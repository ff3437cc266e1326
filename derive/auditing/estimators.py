"""Whether a stochastic estimator has the formula as its mean.

The unit of the test is the mean of one call. Calls are independent however the entries within one
depend on each other, as they do with shared, antithetic or baseline-corrected draws.
"""

import itertools
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from derive.auditing.explaining import scaling
from derive.auditing.findings import DeadEndError, Example, Finding, Measurement, assignments, shown
from derive.auditing.gradients import Gradients, detached, gradients_of
from derive.auditing.libraries import FORMATS
from derive.auditing.options import Options
from derive.auditing.points import Points
from derive.auditing.reference import Floats, Point
from derive.auditing.sampling import Sampler, arranged
from derive.auditing.sizes import check_draws
from numeric.judgement import critical_value

FALSE_ALARM_RATE = 1e-6  # the chance that an audit calls an unbiased estimator biased
_SAMPLES = 2**19  # at each point
_SECONDS = 1.0  # seconds of the processor at each point, unless a number of samples was asked for
_POINTS = 4
_LEAST_CALLS = 64
_SEEDS = 2**27  # set aside for each test
_COST_OF_A_CALL = 256  # in samples, where calls are small
_FEW_DRAWS = 256  # so few may miss a tail altogether
_DOMINANT = 0.1  # a share of the variance that no single draw should have
_POWER = 3  # standard errors past the tolerance, at which 99.8% of audits find a bias
_FACTORS = [Fraction(factor) for factor in (-1, 2, -2, 0.5, -0.5)]
_GROSS = 0.25  # a bias, as a share of the formula, that a test must be able to show
_LONGER = 16  # times the usual effort, for a test that could not
_RATE = f"An unbiased estimator fails this test about once in {1 / FALSE_ALARM_RATE:,.0f} audits."
_UNBIASED = Finding("note", "bias", f"No bias was found. {_RATE}")


@dataclass(frozen=True)
class _Test:
    measurement: Measurement
    calls: int
    is_heavy: bool  # one draw dominates it
    shortfall: float  # the least bias that would show, over the least that must


def check_estimator(
    sampler: Sampler, points: Points, options: Options
) -> tuple[list[Finding], list[Measurement]]:
    chosen, reference = _spread(points), sampler.subject.reference
    samplers, how = arranged(sampler, points, options.shape is not None)
    # A mean may be measured twice, and so may be its slope in each entry of the input.
    checks = len(chosen) * (2 * len(samplers) * len(reference.formula.values) + len(chosen[0]))
    findings, measurements, heavy = [Finding("note", "estimator", how)], list[Measurement](), []
    typical = np.median(np.abs([reference.value(x) for x in points.generic]), axis=0)
    critical, seeds, weak = _critical(checks, _LEAST_CALLS), itertools.count(0, _SEEDS), []
    for point in chosen:
        size = np.maximum(np.abs(reference.value(point)), typical)
        wanted = _GROSS * np.where(size > 0, size, size.max() or 1)
        try:
            tests = _tests(samplers, point, wanted, seeds, critical, options.samples)
        except DeadEndError as error:
            return [*findings, error.finding], measurements
        own = [x.measurement if tests[1:] else replace(x.measurement, draws=None) for x in tests]
        measurements += own
        findings.append(Finding("note", "variance", _summary(own)))
        heavy += [test.measurement for test in tests if test.is_heavy]
        weak += [best] if (best := min(tests, key=lambda x: x.shortfall)).shortfall > 1 else []
    if heavy:
        message = "A few draws make up much of its variance, so its standard error is unreliable."
        findings.append(Finding("warning", "tails", message, Example(heavy[0].inputs)))
    if any(each.biased for each in measurements):
        return [*findings, _bias(measurements, len(chosen), critical)], measurements
    findings.append(_inconclusive(weak, len(chosen)) if weak else _UNBIASED)
    largest = samplers[-1]
    result = largest.draw(chosen[0], 0)
    for gradients in gradients_of(largest.subject, points, result, options.constants):
        if gradients.severity == "error":
            findings += _biased_gradient(largest, gradients, chosen, critical)
    return findings + (check_draws(sampler, points) if options.shape is None else []), measurements


def _tests(
    samplers: Sequence[Sampler],
    point: Point,
    wanted: Floats,
    seeds: Iterator[int],
    critical: float,
    samples: int | None,
) -> list[_Test]:
    """One for each size of call. If none has the power, the best is run again for longer."""

    def tested(sampler: Sampler, calls: int, seconds: float) -> _Test:
        own = range(first := next(seeds), first + calls)
        timed = own if samples else _for_at_most(own, seconds)
        return _measured(sampler, point, timed, critical, wanted)

    sizes = [max(each.draws_used, len(each.draw(point, 0).values)) for each in samplers]
    calls = [max(_LEAST_CALLS, (samples or _SAMPLES) // max(x, _COST_OF_A_CALL)) for x in sizes]
    tests = [tested(each, count, _SECONDS) for each, count in zip(samplers, calls, strict=True)]
    i = int(np.argmin([test.shortfall for test in tests]))
    best, most = tests[i], (samples or _LONGER * _SAMPLES) // sizes[i]
    needed = best.calls * best.shortfall**2
    # Where the variance is in doubt, so is the number of calls that it would take.
    is_in_reach = best.calls < most and (needed < most or best.is_heavy)
    if best.shortfall > 1 and is_in_reach and not any(x.measurement.biased for x in tests):
        tests[i] = tested(samplers[i], math.ceil(min(2 * needed, most)), _LONGER * _SECONDS)
    return tests


def _spread(points: Points) -> list[Point]:
    """The simplest input, and others that differ from those before in every entry."""
    chosen = [points.ordinary[0]]

    def apart(point: Point) -> float:
        return float(np.sqrt(np.abs(np.subtract(chosen, point))).mean(axis=1).min())

    while len(chosen) < _POINTS and (rest := [x for x in points.generic if x not in chosen]):
        chosen.append(max(rest, key=apart))
    return chosen


def _for_at_most(seeds: Iterable[int], seconds: float) -> Iterator[int]:
    deadline = time.process_time() + seconds
    for calls, seed in enumerate(seeds):
        if calls >= _LEAST_CALLS and time.process_time() > deadline:
            return
        yield seed


def _critical(checks: int, calls: int) -> float:
    """The normal law's critical value, widened for a variance that is itself estimated."""
    from scipy.special import ndtr, stdtrit

    return float(-stdtrit(calls - 1, ndtr(-critical_value(FALSE_ALARM_RATE, checks))))


def _measured(
    sampler: Sampler, point: Point, seeds: Iterable[int], critical: float, wanted: Floats
) -> _Test:
    subject, inputs = sampler.subject, sampler.subject.inputs(point)
    expected = subject.reference.value(point)
    means, squares, largest, count = [], np.zeros_like(expected), np.zeros_like(expected), 0
    centre = None
    for seed in seeds:
        outcome = sampler.draw(point, seed)
        if outcome.failed:
            example = sampler.failing(point, seed)
            raise DeadEndError("exception", f"It fails for the draws of seed {seed}.", example)
        if not outcome.is_finite:
            message = f"It is not finite for the draws of seed {seed}, so it has no mean."
            raise DeadEndError("value", message, sampler.failing(point, seed))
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
    is_in_doubt = is_heavy | (sampler.draws_used * len(means) < _FEW_DRAWS)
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
        draws=sampler.draws,
        biased=bool(gap[i] > tolerance[i]),
        detectable_bias=float(tolerance[i] + _POWER * stderr[i]),
    )
    shortfall = float(((tolerance + _POWER * stderr) / wanted).max())
    return _Test(found, len(means), bool(is_heavy.any()), shortfall)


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


def _biased_gradient(
    sampler: Sampler, gradients: Gradients, points: Sequence[Point], critical: float
) -> list[Finding]:
    """Backpropagation through the draws must give the formula's gradient, on average."""
    subject = sampler.subject
    is_pure = sampler.compiled is not None and subject.binding.source != "seed"
    for point in points:
        rows = len(sampler.draw(point, 0).values) * subject.weight
        slopes, expected = [], gradients.expected(point)
        for seed in range(_LEAST_CALLS):
            with subject.library.computing_in(subject.dtype):
                outcome = gradients.of(sampler.seeded(point, seed, None), is_pure)
            if outcome.failed:
                return [gradients.refused(outcome, point)]
            slopes.append(outcome.values.sum(axis=0) / rows)
        gaps = gradients.along_inputs(np.subtract(slopes, expected))
        stderr = gaps.std(axis=0, ddof=1) / math.sqrt(len(gaps))
        allowed = (
            2 * critical * stderr + _GROSS / 16 * (np.abs(expected) + gradients.typical) + 1e-6
        )
        mean = np.mean(slopes, axis=0)
        wrong = (np.abs(gaps.mean(axis=0)) > allowed) | (np.isfinite(expected) & ~np.isfinite(mean))
        if wrong.any():
            i = int(wrong.argmax())
            message = f"Its mean gradient in {gradients.owners[i]} is wrong.{detached(mean[i])}"
            inputs = subject.inputs(point)
            example = Example(inputs, float(mean[i]), float(expected[i]), of="gradient")
            return [Finding(gradients.severity, "gradient", message, example)]
    return []


def _inconclusive(weak: Sequence[_Test], inputs: int) -> Finding:
    worst = max(weak, key=lambda test: test.shortfall)
    samples = worst.measurement.samples * worst.shortfall**2
    message = (
        f"It is too noisy to judge: at {len(weak)} of {inputs} inputs, a bias of {_GROSS:.0%} of "
        f"the formula would not show. That would take about {samples:.1g} of its values at an "
        f"input, not {worst.measurement.samples:,}. Reduce its variance, or raise --samples."
    )
    return Finding("error", "power", message, Example(worst.measurement.inputs))


def _bias(measurements: Sequence[Measurement], inputs: int, critical: float) -> Finding:
    biased = [each for each in measurements if each.biased]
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
        f"{first.mean - first.expected:.3g} ± {first.stderr:.2g}{_in_calls(first)}.{cause} {_RATE}"
    )
    example = Example(first.inputs, first.mean, first.expected, of="mean")
    return Finding("error", "bias", message, example)
