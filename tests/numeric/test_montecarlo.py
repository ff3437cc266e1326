import math

import numpy as np
import pytest
from scipy.stats import t

from numeric import expect
from numeric.normals import BLOCK


@pytest.mark.parametrize("method", ["mc", "rqmc"])
def test_intervals_cover_the_truth_about_as_often_as_they_claim(method):
    runs = [expect(lambda e: np.exp(e[:, 0] / 2), 1, 2**10, seed, method) for seed in range(100)]
    covered = sum(low < math.exp(1 / 8) < high for low, high in (run.interval() for run in runs))
    assert 90 <= covered <= 99


@pytest.mark.parametrize(("method", "degrees"), [("mc", 63), ("rqmc", 15)])
def test_an_interval_counts_the_independent_means(method, degrees):
    found = expect(lambda e: e**2, 2, 64, 0, method)
    expected = t.interval(0.99, degrees, found.mean, found.stderr)
    np.testing.assert_allclose(found.interval(0.99), expected)
    with pytest.raises(ValueError, match=r"^level must"):
        found.interval(95)


def test_blocks_merge_to_the_moments_of_all_the_samples():
    seen = []

    def g(normals):
        seen.append(normals[:, :2] ** 2)
        return seen[-1]

    estimate = expect(g, 3, 33 * BLOCK + 5, workers=1)
    values = np.concatenate(seen)
    assert [len(block) for block in seen] == [BLOCK] * 33 + [5]
    assert len(np.unique(values)) == values.size
    np.testing.assert_allclose(estimate.mean, values.mean(axis=0), rtol=1e-12)
    np.testing.assert_allclose(estimate.stderr, values.std(axis=0, ddof=1) / len(values) ** 0.5)


def test_a_large_offset_does_not_spoil_the_standard_error():
    assert expect(lambda e: 1e9 + e[:, 0], 1, 2**16).stderr == pytest.approx(2**-8, rel=0.02)


def test_the_mean_is_the_exact_one_rounded():
    seen = []

    def g(normals):
        seen.append(1e12 + normals[:, 0])
        return seen[-1]

    mean = expect(g, 1, 2**20, workers=1).mean
    assert mean == math.fsum(np.concatenate(seen).tolist()) / 2**20


def test_the_standard_error_of_rqmc_is_that_of_the_scrambles_means():
    seen = []

    def g(normals):
        seen.append(np.abs(normals[:, 0]))
        return seen[-1]

    found = expect(g, 32, 2**16, method="rqmc", workers=1)
    values = np.concatenate(seen).reshape(16, -1)
    assert len(seen) > 16
    assert found.stderr == pytest.approx(values.mean(axis=1).std(ddof=1) / 4)
    assert found.sd == pytest.approx(values.std(ddof=1))


def test_wide_samples_come_in_shorter_blocks():
    sizes = []
    expect(lambda e: sizes.append(e.size) or e[:, 0], 500, 2**10)
    assert max(sizes) <= 2**16


def test_the_shape_of_a_value_may_not_change():
    with pytest.raises(ValueError, match="the same shape"):
        expect(lambda e: e if len(e) == BLOCK else e[:, :1], 2, BLOCK + 1)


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
    [
        {"dim": 0},
        {"dim": 10**5, "method": "rqmc"},
        {"samples": 1},
        {"samples": 1e3},
        {"samples": 2**40, "method": "rqmc"},
        {"samples": 8, "method": "rqmc", "tol": 1},
        {"seed": -1},
        {"method": "qmc"},
        {"g": np.sum},
        {"g": 3},
        {"g": lambda e: e * 1j},
        {"g": lambda e: e[:, :0]},
        {"tol": 0},
        {"tol": math.nan},
        {"workers": 0},
        {"executor": "dask"},
    ],
)
def test_bad_arguments_are_named(change):
    with pytest.raises(ValueError, match=f"^{next(iter(change))} must"):
        expect(**{"g": lambda e: e[:, 0], "dim": 1, "samples": 64} | change)


@pytest.mark.parametrize("method", ["mc", "rqmc"])
@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
def test_the_standard_error_survives_values_whose_squares_are_not_floats(method, scale):
    found = expect(lambda e: np.cos(e) * [1, scale, 0], 1, 2**16, method=method)
    assert found.stderr[1] / scale == pytest.approx(found.stderr[0], rel=1e-12, abs=0)
    assert found.stderr[0] > found.stderr[2] == 0
