import numpy as np
import pytest

from derive import formulas


def test_the_best_baseline_beats_the_mean_which_beats_none():
    mu, sigma = 1.5, 0.5
    levels = [formulas.best_baseline_normal(mu, sigma), mu**2 + sigma**2, 0]
    best, mean, none = formulas.baseline_variance_normal(mu, sigma, levels)
    assert best < mean < none


@pytest.mark.parametrize("n", [1, 2, 10])
def test_the_bias_of_a_baseline_from_the_same_samples(n):
    z = np.random.default_rng(0).normal(1.5, 0.5, (100_000, n))
    estimates = (z**2 - np.mean(z**2, axis=1, keepdims=True)) * (z - 1.5) / 0.25
    expected = formulas.same_sample_gradient_normal(1.5, 0.5, n)
    assert estimates.mean() == pytest.approx(expected, abs=0.04)
