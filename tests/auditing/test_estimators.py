import functools
import json

import numpy as np
import pytest

from derive import audit


@pytest.fixture
def estimator(zoo):
    return functools.partial(zoo, against="score_gradient_normal", of="estimators", samples=2**17)


@pytest.mark.parametrize(
    "name",
    [
        "pathwise",
        "score",
        "averaged",
        "summed",
        "images",
        "global_noise",
        "shared_noise",
        "with_generator",
        "many_draws",
        "leave_one_out",
    ],
)
def test_an_unbiased_estimator_passes(estimator, name):
    result = estimator(name)
    assert result.passed, result
    assert len(result.measurements) >= 4


def test_the_number_of_draws_can_be_set(estimator):
    assert estimator("counted", settings={"n": 50}).measurements


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("same_sample_baseline", "in calls of 8 draws"),
        ("slightly_large", "biased"),
        ("forgets_sigma", "biased"),
        ("clipped", "biased"),
        ("ascending", "The sign is wrong"),
    ],
)
def test_a_biased_estimator_fails(estimator, name, words):
    (error,) = estimator(name, samples=2**19).errors
    assert error.kind == "bias"
    assert words in error.message


@pytest.mark.parametrize(
    ("name", "variance"), [("pathwise", 18), ("score", 96), ("summed", 18 / 8)]
)
def test_the_variance_is_that_of_one_returned_value(estimator, name, variance):
    first = estimator(name).measurements[0]
    assert first.inputs == {"mu": 0, "sigma": 1}
    assert first.variance == pytest.approx(variance, rel=0.2)


def test_heavy_tails_are_inconclusive_and_not_a_bias(estimator):
    result = estimator("heavy_tailed")
    assert (result.outcome, result.passed) == ("inconclusive", False)
    assert [finding.kind for finding in result.warnings] == ["tails"]


@pytest.mark.parametrize(("factor", "noise"), [(-1, 1e4), (1, 1e4), (0.5, 300), (0, 1e8)])
def test_a_test_without_power_is_inconclusive(factor, noise):
    def noisy(mu, logvar, eps):
        return factor * (mu**2 + np.expm1(logvar) - logvar) / 2 + noise * eps

    result = audit(noisy, "kl_standard_normal", samples=2**16)
    assert not result
    assert json.loads(result.to_json())["outcome"] == "inconclusive"
    assert repr(result).splitlines()[-1].startswith("inconclusive")
    assert "No bias was found" not in repr(result)


@pytest.mark.slow
@pytest.mark.parametrize(("sign", "outcome"), [(1, "passed"), (-1, "failed")])
def test_more_samples_decide_it(sign, outcome):
    def noisy(mu, logvar, eps):
        return sign * (mu**2 + np.expm1(logvar) - logvar) / 2 + 20 * eps

    assert audit(noisy, "kl_standard_normal", samples=2**8, shape=[4]).outcome == "inconclusive"
    assert audit(noisy, "kl_standard_normal", samples=2**22).outcome == outcome


@pytest.mark.slow
def test_one_draw_in_a_call_is_given_the_calls_that_it_needs():
    def pathwise(mu, sigma, rng):
        eps = rng.normal()
        return 3 * (float(mu) + float(sigma) * eps) ** 2

    assert audit(pathwise, "score_gradient_normal", samples=2**13)


def test_a_failure_comes_with_the_one_draw_that_caused_it(estimator):
    (eps,) = estimator("sometimes_raises", samples=2**19).errors[0].example.inputs["eps"]
    assert eps > 4
    (eps,) = estimator("sometimes_nan").errors[0].example.inputs["eps"]
    assert eps < -3


def test_the_global_generator_is_left_as_it_was(estimator):
    np.random.seed(5)
    estimator("global_noise")
    assert np.random.random() == np.random.RandomState(5).random()
