import math

import numpy as np
import pytest

from numeric import expect
from numeric.montecarlo import BLOCK


@pytest.mark.parametrize("method", ["mc", "rqmc"])
def test_intervals_cover_the_truth_about_as_often_as_they_claim(method):
    runs = [expect(lambda e: np.exp(e[:, 0] / 2), 1, 2**10, seed, method) for seed in range(100)]
    covered = sum(abs(run.mean - math.exp(1 / 8)) < 2 * run.stderr for run in runs)
    assert 85 <= covered <= 99


def test_blocks_merge_to_the_moments_of_all_the_samples():
    seen = []

    def g(normals):
        seen.append(normals[:, :2] ** 2)
        return seen[-1]

    estimate = expect(g, 3, 2 * BLOCK + 5)
    values = np.concatenate(seen)
    assert [len(block) for block in seen] == [BLOCK, BLOCK, 5]
    assert len(np.unique(values)) == values.size
    np.testing.assert_allclose(estimate.mean, values.mean(axis=0), rtol=1e-12)
    np.testing.assert_allclose(estimate.stderr, values.std(axis=0, ddof=1) / len(values) ** 0.5)


def test_a_large_offset_does_not_spoil_the_standard_error():
    assert expect(lambda e: 1e9 + e[:, 0], 1, 2**16).stderr == pytest.approx(2**-8, rel=0.02)


@pytest.mark.parametrize("method", ["mc", "rqmc"])
def test_the_seed_decides_the_bits(method):
    first, again, other = (expect(lambda e: e[:, 1], 2, 2**12, seed, method) for seed in (1, 1, 2))
    assert first == again != other


def test_sobol_points_beat_random_ones_on_a_smooth_integrand():
    mc, rqmc = (expect(lambda e: np.cos(e.sum(axis=1)), 3, 60000, 0, m) for m in ("mc", "rqmc"))
    assert rqmc.samples == 2**16
    assert rqmc.stderr < mc.stderr / 5
    assert abs(rqmc.mean - math.exp(-1.5)) < 5 * rqmc.stderr


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_one_bad_value_shows_in_the_estimate(bad):
    assert not math.isfinite(expect(lambda e: np.where(e[:, 0] > 3, bad, 0), 1, 2**15).mean)


@pytest.mark.parametrize(
    "change",
    [{"dim": 0}, {"samples": 1}, {"samples": 1e3}, {"seed": -1}, {"method": "qmc"}, {"g": np.sum}],
)
def test_bad_arguments_are_named(change):
    with pytest.raises(ValueError, match=f"^{next(iter(change))} must"):
        expect(**{"g": lambda e: e[:, 0], "dim": 1, "samples": 64} | change)
