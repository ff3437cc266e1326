import numpy as np
import pytest
from scipy import stats

from numeric import expect
from numeric.errors import ConvergenceError
from numeric.proposals import Proposal

LAWS = [
    stats.gamma(0.3),
    stats.beta(0.5, 3),
    stats.laplace(-300, 0.01),
    stats.lognorm(0.001, scale=3000),
    stats.t(5),
    stats.poisson(900),
    stats.bernoulli(0.1),
]


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.dist.name)
def test_weighted_draws_have_the_mass_and_the_mean_of_the_law(law):
    discrete = hasattr(law.dist, "pmf")
    log_density = law.logpmf if discrete else law.logpdf
    proposal = Proposal(log_density, *map(float, law.support()), discrete=discrete)

    def moments(normals):
        x, weight = proposal.draw(normals[:, 0])
        weight = weight * np.exp(log_density(x))
        return np.stack([weight, weight * (x - law.mean()) / law.std()], axis=1)

    estimate = expect(moments, 1, 2**16)
    assert np.all(abs(estimate.mean - [1, 0]) < 5 * estimate.stderr)
    assert np.all(estimate.stderr < 1.2 * 2**-8)  # about as good as exact draws


def test_a_density_that_is_zero_everywhere_is_refused():
    with pytest.raises(ConvergenceError):
        Proposal(lambda x: np.full_like(x, -np.inf), 0, 1)
