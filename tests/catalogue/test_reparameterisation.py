"""The emitted samplers against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from derive import formulas
from derive.catalogue.reparameterisation import derivation

SIZE = 50_000
LEVEL = 1e-4
UNIFORM, NORMAL = stats.uniform(), stats.norm()

# By name: the parameters, and SciPy's law.
INVERSES = {
    "exponential": ((1.8,), stats.expon(scale=1 / 1.8)),
    "cauchy": ((0.4, 2.5), stats.cauchy(0.4, 2.5)),
    "logistic": ((0.4, 2.5), stats.logistic(0.4, 2.5)),
    "rayleigh": ((1.8,), stats.rayleigh(scale=1.8)),
    "pareto": ((2.5, 1.5), stats.pareto(2.5, scale=1.5)),
    "weibull": ((2.5, 1.5), stats.weibull_min(2.5, scale=1.5)),
    "gumbel": ((0.4, 2.5), stats.gumbel_r(0.4, 2.5)),
}
# The same, after the laws of the noise.
SAMPLERS = {name: ([UNIFORM], *entry) for name, entry in INVERSES.items()} | {
    "normal": ([NORMAL], (0.4, 2.5), stats.norm(0.4, 2.5)),
    "laplace": ([stats.laplace()], (0.4, 2.5), stats.laplace(0.4, 2.5)),
    "shifted_logistic": ([stats.logistic()], (0.4, 2.5), stats.logistic(0.4, 2.5)),
    "student": ([stats.t(3.5)], (0.4, 2.5), stats.t(3.5, 0.4, 2.5)),
    "uniform": ([UNIFORM], (0.4, 2.5), stats.uniform(0.4, 2.5)),
    "log_normal": ([NORMAL], (0.4, 0.8), stats.lognorm(0.8, scale=np.exp(0.4))),
    "gamma": ([UNIFORM], (1.8,), stats.gamma(3, scale=1 / 1.8)),
    "beta": ([stats.gamma(0.7, scale=2), stats.gamma(2.4, scale=2)], (), stats.beta(0.7, 2.4)),
}


def test_every_sampler_is_tested():
    names = {formula.name for formula in derivation.formulas if formula.name.startswith("sample_")}
    assert names == {f"sample_{name}" for name in SAMPLERS}


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sampler_has_its_law_and_a_stretched_one_has_not(name):
    noises, parameters, law = SAMPLERS[name]
    rng, shape = np.random.default_rng(0), (SIZE, 3) if name == "gamma" else SIZE
    noise = [source.rvs(shape, random_state=rng) for source in noises]
    draws = getattr(formulas, f"sample_{name}")(*noise, *parameters)
    assert stats.kstest(draws, law.cdf).pvalue > LEVEL
    assert stats.kstest(1.1 * draws, law.cdf).pvalue < LEVEL


@pytest.mark.parametrize("name", INVERSES)
def test_an_inverse_is_the_quantile_function(name):
    parameters, law = INVERSES[name]
    u = np.linspace(0.001, 0.999, 41)
    assert getattr(formulas, f"sample_{name}")(u, *parameters) == pytest.approx(law.ppf(u))
    assert getattr(formulas, f"cdf_{name}")(law.ppf(u), *parameters) == pytest.approx(u)
