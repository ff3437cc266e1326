import math

import mpmath
import pytest
from scipy.stats import norm

from numeric import Estimate
from numeric.judgement import agreeing_digits, combine, critical_value, judge_digits, judge_estimate


@pytest.mark.parametrize("checks", [1, 70, 5000])
def test_the_whole_run_keeps_to_the_false_alarm_rate(checks):
    assert 1e-9 < checks * 2 * norm.sf(critical_value(1e-6, checks)) <= 1e-6


def test_an_error_beyond_the_detectable_one_fails_in_both_directions():
    estimate = Estimate(1.02, 0.01, 100)
    verdict = judge_estimate(1.0, estimate, 6)
    assert verdict.passed
    for sign in (1, -1):
        assert not judge_estimate(1 + sign * 1.001 * verdict.detectable, estimate, 6).passed
    assert judge_estimate(1 + 0.999 * verdict.detectable, estimate, 6).passed


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_nothing_agrees_with_nan_or_infinity(bad):
    for value, mean, stderr in [(bad, 1, 1), (1, bad, 1), (1, 1, bad), (bad, bad, 1)]:
        assert not judge_estimate(value, Estimate(mean, stderr, 100), 6).passed
    for value, reference in [(bad, 1), (1, bad), (bad, bad)]:
        assert not judge_digits(mpmath.mpf(value), mpmath.mpf(reference), 30).passed


def test_digits_are_relative():
    with mpmath.workdps(60):
        small = mpmath.mpf("3e-8")
        close, far = small * (1 + mpmath.mpf("2e-31")), small * (1 + mpmath.mpf("2e-30"))
        assert [agreeing_digits(x, small, 50) for x in (small, close, far)] == [50, 30, 29]
        assert [judge_digits(x, small, 30).passed for x in (close, far)] == [True, False]


def test_independent_errors_add_in_squares():
    parts = [Estimate(1.0, 0.3, 10), Estimate(2.0, 0.2, 10)]
    assert combine(lambda u, v: u - 2 * v, parts, 6).stderr == pytest.approx(0.5)


def test_the_flat_side_of_a_kink_does_not_hide_the_error():
    assert combine(lambda u: max(u, 1), [Estimate(0.99, 0.01, 10)], 6).stderr > 0.008
