from itertools import pairwise

import pytest

from derive import formulas
from derive.catalogue.experiments.iwae import signal_to_noise, two_state_figures


def test_the_figures_of_two_states():
    bounds, run = two_state_figures.run(formulas, 0).quantities
    assert bounds.exact == pytest.approx([-0.368064, -0.276116, -0.220026], abs=5e-7)
    assert run.exact == pytest.approx([1.6094, 1.0217, 0.7115], abs=5e-5)


def test_the_signal_to_noise_ratio_falls():
    ratios = signal_to_noise.run(formulas, 0).quantities
    # One draw gives the gradient x - 2m - 2ε, with mean 2 and standard deviation 2.
    assert ratios[0].sampled == pytest.approx(1, abs=5 * ratios[0].stderr)
    for fewer, more in pairwise(ratios):
        assert fewer.sampled - more.sampled > 2 * (fewer.stderr + more.stderr)
