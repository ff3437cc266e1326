import numpy as np
import pytest
from scipy.optimize import minimize

from derive import formulas
from derive.catalogue.experiments.collapse import experiment

SPECTRUM = [4, 1, 0.25, 0.0625]


def test_a_dimension_on_the_border_is_dead():
    assert formulas.live_dimensions(SPECTRUM, [0.5, 1, 2, 4], 0.25).tolist() == [3, 2, 2, 1]


@pytest.mark.parametrize("beta", [0.1, 0.6, 2, 7, 30])
def test_the_count_is_that_of_a_trained_model(beta):
    def loss(weights):
        a, b, log_s = weights.reshape(3, -1)
        error = formulas.linear_vae_mse(a, b, np.exp(log_s), SPECTRUM)
        return np.sum(error / 0.5 + beta * formulas.linear_vae_kl(a, np.exp(log_s), SPECTRUM))

    a, _, log_s = minimize(loss, np.full(12, 0.3)).x.reshape(3, -1)
    alive = formulas.linear_vae_kl(a, np.exp(log_s), SPECTRUM) > 1e-4
    assert formulas.live_dimensions(SPECTRUM, beta, 0.25) == alive.sum()


def test_the_usual_test_misses_a_live_dimension():
    assert 0 < formulas.beta_vae_activity(1, 3.98, 0.25) < 0.01
    assert formulas.live_dimensions([1], 3.98, 0.25) == 1


def test_the_table_of_errors():
    found = {quantity.name: quantity.exact for quantity in experiment.run(formulas, 0).quantities}
    assert [found[f"mse_at_variance_{lam:g}"] for lam in SPECTRUM] == [
        [0.125, 0.25, 0.5, 1],
        [0.125, 0.25, 0.5, 1],
        [0.125, 0.25, 0.25, 0.25],
        [0.0625] * 4,
    ]
