import numpy as np
import pytest
from scipy.stats import norm

from derive import formulas


@pytest.mark.parametrize("x", [-2, 0, 1.3])
def test_the_bound_is_tight_at_the_posterior_alone(x):
    evidence = formulas.unit_model_log_evidence(x)
    assert evidence == pytest.approx(norm.logpdf(x, scale=np.sqrt(2)))
    assert formulas.unit_model_elbo(x, x / 2, np.sqrt(0.5)) == pytest.approx(evidence)
    m, s = np.meshgrid(np.linspace(-3, 3, 13), [0.1, 0.7, 2])
    assert np.all(formulas.unit_model_elbo(x, m, s) < evidence)


def test_a_matched_aggregate_still_costs_the_mutual_information():
    a = 0.8
    information = norm.entropy() - norm.entropy(scale=np.sqrt(1 - a**2))
    assert formulas.matched_aggregate_kl(a) == pytest.approx(information)
