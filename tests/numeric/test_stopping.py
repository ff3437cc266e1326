import math

import numpy as np
import pytest

from numeric import BudgetWarning, expect, stopping


def counted(g):
    def counting(normals):
        counting.samples += len(normals)
        return g(normals)

    counting.samples = 0
    return counting


@pytest.mark.parametrize(("method", "tol", "most"), [("mc", 5e-3, 2**19), ("rqmc", 5e-4, 2**21)])
def test_every_output_meets_the_tolerance_without_much_waste(method, tol, most):
    g = counted(lambda e: e**2 * [1, 2])
    found = expect(g, 2, method=method, tol=tol, workers=1)
    assert found.converged and max(found.stderr) <= tol
    assert np.all(abs(found.mean - [1, 2]) < 5 * found.stderr)
    assert found.samples < g.samples < most


@pytest.mark.parametrize("method", ["mc", "rqmc"])
@pytest.mark.parametrize("budget", [16, 1000, 40_000, 300_000])
def test_a_budget_that_runs_out_is_kept_and_named(method, budget):
    g = counted(lambda e: e[:, 0] ** 2)
    with pytest.warns(BudgetWarning, match=f"budget of {budget:,} samples ran out"):
        found = expect(g, 1, budget, method=method, tol=1e-300, workers=1)
    assert found.converged is False
    assert budget / 4 < found.samples <= g.samples <= budget


def test_values_that_are_not_finite_end_it_at_once():
    g = counted(lambda e: np.where(e > 0, np.nan, e))
    with pytest.warns(BudgetWarning, match="not all finite"):
        assert not expect(g, 1, tol=1, workers=1).converged
    assert g.samples == 2**14


def test_a_pilot_that_misses_a_rare_event_is_not_believed():
    assert expect(lambda e: e[:, 0] > 4.3, 1, 2**14).mean == 0
    for seed in range(3):
        assert expect(lambda e: e[:, 0] > 4.3, 1, seed=seed, tol=1e-3).mean > 0
    assert expect(lambda e: np.ones(len(e)), 1, tol=1e-3).converged


def test_stopping_does_not_favour_the_runs_that_saw_few_large_values(monkeypatch):
    monkeypatch.setattr(stopping, "_PILOT", 200)
    chance = math.erfc(1.5 / math.sqrt(2)) / 2
    tol = math.sqrt(chance * (1 - chance) / 200)

    def g(normals):
        return normals[:, 0] > 1.5

    def at_first_sight(seed):
        runs = (expect(g, 1, 200 * 2**k, seed) for k in range(9))
        return next(run for run in runs if run.stderr <= tol)

    ours = [expect(g, 1, seed=seed, tol=tol).mean for seed in range(600)]
    naive = [at_first_sight(seed).mean for seed in range(600)]
    assert abs(np.mean(ours) - chance) < 0.1 * tol < chance - np.mean(naive)
