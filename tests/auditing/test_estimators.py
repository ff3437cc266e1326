import functools

import numpy as np
import pytest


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


def test_heavy_tails_are_a_warning_and_not_a_bias(estimator):
    result = estimator("heavy_tailed")
    assert result.passed
    assert [finding.kind for finding in result.warnings] == ["tails"]


def test_a_failure_comes_with_the_one_draw_that_caused_it(estimator):
    (eps,) = estimator("sometimes_raises", samples=2**19).errors[0].example.inputs["eps"]
    assert eps > 4
    (eps,) = estimator("sometimes_nan").errors[0].example.inputs["eps"]
    assert eps < -3


def test_the_global_generator_is_left_as_it_was(estimator):
    np.random.seed(5)
    estimator("global_noise")
    assert np.random.random() == np.random.RandomState(5).random()
