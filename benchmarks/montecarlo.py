"""`numeric.expect` beside one-shot NumPy on a linear-Gaussian ELBO: speed, error, memory, coverage.

Run `python benchmarks/montecarlo.py`. With `--quick` the sizes are too small for the targets.
"""

import argparse
import resource
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

from derive.catalogue.experiments.instance import worked_example
from numeric import Estimate, expect
from numeric.estimates import Floats
from numeric.scheduling import cores


class Sizes(NamedTuple):
    speed: int = 2**23
    error: int = 2**22
    memory: int = 10**9
    coverage: int = 2**16
    repeats: int = 5  # of each timing
    error_seeds: int = 24
    coverage_seeds: int = 200


QUICK = Sizes(2**16, 2**14, 2**18, 2**10, repeats=1, error_seeds=3, coverage_seeds=10)
Method = Callable[[int, int], Estimate]  # from the samples and the seed

W, b, SIGMA2, x, m, s = worked_example()
D, K = W.shape
CONSTANT = np.log(s).sum() - D / 2 * np.log(2 * np.pi * SIGMA2)
MISFIT = np.sum((x - b - W @ m) ** 2) + np.sum((W * s) ** 2)
ELBO = CONSTANT - (MISFIT / SIGMA2 + m @ m + s @ s - K) / 2


def log_weight(noise: Floats) -> Floats:
    """log p(x, z) − log q(z) at z = m + s ⊙ noise. Every method gets this same function."""
    z = m + s * noise
    residual = x - b - z @ W.T
    misfit = (residual**2).sum(axis=1) / SIGMA2
    return CONSTANT - (misfit + (z**2).sum(axis=1) - (noise**2).sum(axis=1)) / 2


def one_shot(samples: int, seed: int) -> Estimate:
    values = log_weight(np.random.default_rng(seed).standard_normal((samples, K)))
    return Estimate(values.mean(), values.std(ddof=1) / np.sqrt(samples), samples)


mc = partial(expect, log_weight, K, method="mc")
rqmc = partial(expect, log_weight, K, method="rqmc")
METHODS: dict[str, Method] = {"one-shot NumPy": one_shot, "mc": mc, "rqmc": rqmc}


def show(name: str, figure: str) -> None:
    print(f"  {name:<16}{figure}", flush=True)


def speed(sizes: Sizes) -> None:
    print(f"Samples a second on {cores()} cores, at {sizes.speed:,} (target for mc: 3 times)")
    methods = METHODS | {"mc, one worker": partial(mc, workers=1)}
    seconds: dict[str, list[float]] = {name: [] for name in methods}
    for method in methods.values():
        method(2**16, 0)  # imports
    for seed in range(sizes.repeats):  # in turn, so that a busy moment slows them all
        for name, method in methods.items():
            start = time.perf_counter()
            method(sizes.speed, seed)
            seconds[name].append(time.perf_counter() - start)
    rates = {name: sizes.speed / statistics.median(each) for name, each in seconds.items()}
    for name, rate in rates.items():
        show(name, f"{rate / 1e6:5.1f} million, {rate / rates['one-shot NumPy']:.1f} times")


def error(sizes: Sizes) -> None:
    print(
        f"Error at {sizes.error:,} samples, as the root mean square over {sizes.error_seeds} seeds "
        "(target for rqmc: 200 times smaller)"
    )
    plain = None
    for name, method in METHODS.items():
        found = [method(sizes.error, seed) for seed in range(sizes.error_seeds)]
        errors = np.sqrt(np.mean([[(e.mean - ELBO) ** 2, e.stderr**2] for e in found], axis=0))
        plain = errors if plain is None else plain
        (actual, stated), gains = errors, plain / errors
        show(
            name,
            f"actual {actual:.2e}, {gains[0]:5.1f} times smaller; "
            f"stated {stated:.2e}, {gains[1]:5.1f} times smaller",
        )


def peak_megabytes(method: Method, samples: int) -> float:
    method(samples, 0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def memory(sizes: Sizes) -> None:
    """This goes first, since a new process starts with its parent's peak."""
    print("Peak memory of a whole process (target for mc: under 300 MB)")
    for name, method in METHODS.items():
        samples = sizes.memory if method is mc else sizes.speed
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            peak = process.submit(peak_megabytes, method, samples).result()
        show(name, f"{peak:5.0f} MB at {samples:,} samples")


def coverage(sizes: Sizes) -> None:
    print(
        f"95% intervals that cover the truth, of {sizes.coverage_seeds} at {sizes.coverage:,} "
        "samples (target: 90% to 99%)"
    )
    for name, method in METHODS.items():
        ends = [method(sizes.coverage, seed).interval() for seed in range(sizes.coverage_seeds)]
        show(name, f"{statistics.fmean(low <= ELBO <= high for low, high in ends):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only see that it runs")
    sizes = QUICK if parser.parse_args().quick else Sizes()
    print(f"The ELBO of the worked example, with D = {D} and K = {K}, is {ELBO:.6f}")
    for measure in (memory, speed, error, coverage):
        measure(sizes)


if __name__ == "__main__":
    main()
