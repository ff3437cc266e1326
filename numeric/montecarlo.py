"""Expectations over standard normals."""

import math
import numbers
import warnings
from concurrent.futures import Executor
from typing import Literal

import numpy as np

from numeric.errors import BudgetWarning, HeavyTailWarning
from numeric.estimates import Estimate
from numeric.stopping import to_tolerance
from numeric.streaming import Integrand, Stream

SAMPLES = 2**20
BUDGET = 2**28
SCRAMBLES = 16


def expect(
    g: Integrand,
    dim: int,
    samples: int | None = None,
    seed: int = 0,
    method: Literal["mc", "rqmc"] = "mc",
    *,
    tol: float | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
) -> Estimate:
    """Estimate E[g(ε)], where `g` maps (n, dim) standard normals to shape (n,) or (n, k).

    `samples` is 2**20 by default. "rqmc" averages 16 independent scrambles of Sobol points, and
    rounds it up to 16 times a power of two. With `tol`, sampling goes on until every standard
    error is at most that, and `samples` is the budget, by default 2**28.

    `g` is called from `workers` threads, by default one for each core, or else by `executor`.
    Neither changes a bit of the result. A NaN or an infinity among the values makes it non-finite.
    """
    if not callable(g):
        raise ValueError(f"g must be a function, not {g!r}")
    if method not in ("mc", "rqmc"):
        raise ValueError(f"method must be 'mc' or 'rqmc', not {method!r}")
    if tol is not None and not (isinstance(tol, numbers.Real) and 0 < tol < math.inf):
        raise ValueError(f"tol must be a positive number, not {tol!r}")
    if executor is not None and not isinstance(executor, Executor):
        raise ValueError(
            "executor must be a concurrent.futures.Executor, such as a Dask client's "
            f"get_executor(), not a {type(executor).__name__}"
        )
    scrambles = SCRAMBLES if method == "rqmc" else None
    if samples is None:
        samples = SAMPLES if tol is None else BUDGET
    samples = _integer("samples", samples, scrambles if scrambles and tol else 2)
    workers = None if workers is None else _integer("workers", workers, 1)
    stream = Stream(g, _integer("dim", dim, 1), scrambles, workers, executor)
    seed = _integer("seed", seed, 0)

    if tol is None:
        found = stream.estimate(samples, (seed,))
    else:
        found = to_tolerance(stream, float(tol), samples, seed)
        if not found.converged:
            warnings.warn(_shortfall(found, float(tol), samples), BudgetWarning, stacklevel=2)
    if found.tail_index is not None:
        warnings.warn(heavy_tails(found.tail_index), HeavyTailWarning, stacklevel=2)
    return found


def heavy_tails(index: float) -> str:
    return (
        f"the standard error is unreliable: the largest values have a tail index of about "
        f"{index:.2g}, and below 2 the variance is infinite"
    )


def _shortfall(found: Estimate, tol: float, budget: int) -> str:
    worst = float(np.max(found.stderr))
    if not math.isfinite(worst):
        return f"tol={tol:g} cannot be met: the values of g are not all finite"
    return (
        f"the budget of {budget:,} samples ran out at a standard error of {worst:.3g}, "
        f"above tol={tol:g}; raise `samples`"
    )


def _integer(name: str, value: object, least: int) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)
