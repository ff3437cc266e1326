"""The figures of the worked example, against values that were computed elsewhere."""

import numpy as np
import pytest

from derive import formulas
from derive.catalogue import CATALOGUE

EXACT = {
    "log_evidence": (-5.434330842, 9),
    "elbo": (-7.419767340, 9),
    "reconstruction": (-4.055403110, 9),
    "kl_to_prior": (3.364364231, 9),
    "kl_to_posterior": (1.985436498, 9),
    "gap_at_marginal": (0.793980981, 9),
    "gap_at_best": (0.400378925, 9),
    "gradient_m": ([0.422763, 4.927339, -0.644753], 6),
    "gradient_log_s": ([-1.931853, -2.442640, -3.829630], 6),
    "variance_pathwise": (379.27268, 5),
    "variance_score": (3143.98107, 5),
    "variance_mean_baseline": (1682.88536, 5),
    "variance_best_baseline": (1301.38469, 5),
    "best_baseline": (-7.441409, 6),
    "one_sample_sd": (4.305723, 6),
    "wave_pathwise": (50, 9),
    "wave_score": (0.5, 9),
}
SAMPLED = {
    "share_above": (0.411, 0.003),
    "shortfall_at_5": (0.225, 0.005),
    "shortfall_at_50": (0.0189, 0.001),
    "shortfall_at_500": (0.0019, 0.0003),
}


@pytest.fixture(scope="module")
def found():
    return {
        quantity.name: quantity
        for name in ("linear-gaussian", "mean-field", "gradient-variance")
        for experiment in CATALOGUE[name].experiments
        for quantity in experiment.run(formulas, 0).quantities
    }


@pytest.mark.parametrize("name", EXACT)
def test_an_exact_figure_has_every_digit(found, name):
    value, decimals = EXACT[name]
    assert found[name].exact == pytest.approx(value, abs=0.6 * 10**-decimals)


@pytest.mark.parametrize("name", SAMPLED)
def test_a_sampled_figure_is_close(found, name):
    value, tolerance = SAMPLED[name]
    assert found[name].sampled == pytest.approx(value, abs=tolerance)


def test_sampled_values_agree_with_exact_ones(found):
    both = [one for one in found.values() if None not in (one.exact, one.sampled)]
    assert {one.name for one in both} >= set(EXACT)
    for one in both:
        assert np.all(np.abs(np.subtract(one.sampled, one.exact)) < 5 * np.array(one.stderr)), one


def test_only_the_plain_score_estimator_grows_with_the_data(found):
    pathwise, score, centred = (
        [found[f"{name}_at_{size}"].exact for size in (512, 2048)]
        for name in ("pathwise", "score", "mean_baseline")
    )
    assert pathwise == pytest.approx([2, 2], rel=0.1)
    assert score[1] / score[0] == pytest.approx(4**2, rel=0.2)
    assert score[1] == pytest.approx(1e8, rel=0.3)
    assert all(5 < ratio < 7 for ratio in np.divide(centred, pathwise))
