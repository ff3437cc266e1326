"""The emitted entropies and divergences against SciPy and PyTorch."""

import numpy as np
import pytest
from scipy import stats

from derive import formulas
from derive.catalogue.kl_table import derivation


def categorical(p):
    return stats.rv_discrete(values=(range(len(p)), p))


# By name: SciPy's law, PyTorch's class, and the parameters of two members.
FAMILIES = {
    "exponential": (lambda rate: stats.expon(scale=1 / rate), "Exponential", (3.0,), (0.7,)),
    "gamma": (lambda a, rate: stats.gamma(a, scale=1 / rate), "Gamma", (1.6, 2.2), (4.0, 0.9)),
    "beta": (stats.beta, "Beta", (3.1, 1.4), (0.8, 2.6)),
    "laplace": (stats.laplace, "Laplace", (0.9, 0.5), (-0.3, 1.4)),
    "log_normal": (
        lambda mu, sd: stats.lognorm(sd, scale=np.exp(mu)),
        "LogNormal",
        (-0.2, 0.4),
        (0.6, 1.3),
    ),
    "uniform": (lambda a, b: stats.uniform(a, b - a), "Uniform", (0.2, 0.9), (-1.0, 2.5)),
    "bernoulli": (stats.bernoulli, "Bernoulli", (0.85,), (0.3,)),
    "categorical": (categorical, "Categorical", ([0.1, 0, 0.6, 0.3],), ([0.4, 0.1, 0.2, 0.3],)),
    "poisson": (stats.poisson, "Poisson", (1.7,), (4.2,)),
    "geometric": (stats.geom, "Geometric", (0.6,), (0.25,)),
}
WITH_ENTROPY = [name for name in FAMILIES if name not in ("poisson", "geometric")]


def test_every_formula_is_tested():
    tested = {f"kl_{name}" for name in FAMILIES} | {f"entropy_{name}" for name in WITH_ENTROPY}
    assert tested == {formula.name for formula in derivation.formulas}


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_ENTROPY)
def test_entropy_against_scipy(name):
    law, _, *members = FAMILIES[name]
    for parameters in members:
        emitted = getattr(formulas, f"entropy_{name}")(*parameters)
        assert emitted == pytest.approx(law(*parameters).entropy(), rel=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_kl_against_scipy(name):
    law, _, first, second = FAMILIES[name]
    q, p = law(*first), law(*second)
    if hasattr(q, "pmf"):
        expected = stats.entropy(q.pmf(range(120)), p.pmf(range(120)))
    else:
        lower, upper = q.ppf([1e-13, 1 - 1e-13])
        expected = q.expect(lambda x: q.logpdf(x) - p.logpdf(x), lb=lower, ub=upper)
    assert getattr(formulas, f"kl_{name}")(*first, *second) == pytest.approx(expected, rel=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("name", FAMILIES)
def test_against_torch(name):
    torch = pytest.importorskip("torch")
    _, kind, first, second = FAMILIES[name]
    q, p = (
        getattr(torch.distributions, kind)(*torch.tensor(parameters, dtype=torch.float64))
        for parameters in (first, second)
    )
    expected = torch.distributions.kl_divergence(q, p).item()
    assert getattr(formulas, f"kl_{name}")(*first, *second) == pytest.approx(expected, rel=1e-10)
    if name in WITH_ENTROPY:
        emitted = getattr(formulas, f"entropy_{name}")(*first)
        assert emitted == pytest.approx(q.entropy().item(), rel=1e-10)
