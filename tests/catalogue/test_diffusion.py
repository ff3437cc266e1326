from derive import Sum, sqrt
from derive.catalogue import diffusion
from derive.catalogue.diffusion import kept, marginal, noised, t, v, x0
from tests.claims import assert_refuted


def test_a_marginal_that_is_one_step_off_is_refuted():
    assert_refuted(marginal.start, "=", noised(x0, kept(t + 1), v), marginal.given)


def test_a_mean_without_its_roots_is_refuted():
    chain = diffusion.posterior_mean
    assert_refuted(chain.start, "=", chain.end * sqrt(diffusion.before), chain.given)


def test_a_bound_with_halved_divergences_is_refuted():
    chain, steps = diffusion.variational_bound, diffusion.steps
    wrong = chain.end - Sum(diffusion.expected_divergence, steps) / 2
    assert_refuted(chain.start, "=", wrong, chain.given)
