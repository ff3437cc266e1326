import math

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import binom

from numeric import Estimate
from numeric.margins import SCRAMBLES, cautious_estimate, margin

AWKWARD = [
    (lambda e: e[:, 0] ** 2, 1),
    (lambda e: np.exp(e[:, 0] / 2), math.exp(1 / 8)),
    # Nearly every scramble counts the same number of points, so their spread is often 0.
    (lambda e: ndtr(e[:, 0]) < 0.5 + 2**-15, 0.5 + 2**-15),
    (lambda e: (e[:, 0] > 0.3) * (e[:, 1] > 0.7), ndtr(-0.3) * ndtr(-0.7)),
]


def test_the_truth_lies_within_the_margin_of_awkward_integrands():
    for seed in range(12):
        for g, truth in AWKWARD:
            found = cautious_estimate(g, 2, 2**14, seed, 3.5)
            assert found.scrambles == SCRAMBLES
            assert abs(found.mean - truth) < 3.5 * found.stderr


@pytest.mark.parametrize("critical", [3, 6.5, 7.5])
def test_errors_of_one_size_and_random_signs_seldom_pass_the_margin(critical):
    rate = 0
    for positive in range(SCRAMBLES + 1):
        errors = np.where(np.arange(SCRAMBLES) < positive, 1.0, -1.0)
        found = Estimate(errors.mean(), errors.std(ddof=1) / SCRAMBLES**0.5, 2**20, SCRAMBLES)
        rate += binom.pmf(positive, SCRAMBLES, 0.5) * (abs(found.mean) > margin(found, critical))
    assert 0 < rate <= 3.2 * 2 * ndtr(-critical)


def test_sobol_points_are_used_only_where_they_come_closer():
    smooth = cautious_estimate(lambda e: np.cos(e[:, 0]), 1, 2**18, 0, 6.5)
    rough = cautious_estimate(lambda e: np.sin(1e9 * e.prod(axis=1)), 2, 2**18, 0, 6.5)
    wide = cautious_estimate(lambda e: e.sum(axis=1), 17, 2**10, 0, 6.5)
    assert smooth.stderr < smooth.sd / 2**9 / 10
    assert (rough.scrambles, wide.scrambles) == (None, None)
    assert rough.stderr == pytest.approx(rough.sd / 2**9)
