"""Error and time of the emitted KL, beside its peers: `python benchmarks/emitted.py`.

The rows of PyTorch are left out where it is not installed. All run on one thread.
"""

import importlib.util
import time
from collections.abc import Callable
from typing import Any

import mpmath
import numpy as np

import derive
from derive.formulas import kl_standard_normal

MEASURED, TIMED, REPEATS = 20_000, 2**22, 7


def near_collapse(rng: np.random.Generator, count: int) -> tuple[Any, Any]:
    """mu is 0, and |logvar| is log-uniform in 1e-6 to 1."""
    return np.zeros(count), rng.choice([-1, 1], count) * 10 ** rng.uniform(-6, 0, count)


def in_training(rng: np.random.Generator, count: int) -> tuple[Any, Any]:
    """Both branches of the emitted code are taken, in no order."""
    return rng.normal(size=count), rng.normal(-1, 1.5, count)


def contenders() -> dict[str, Callable[[Any, Any], Any]]:
    found = {
        "textbook line, NumPy": lambda mu, logvar: 0.5 * (mu**2 + np.exp(logvar) - 1 - logvar),
        "derive, NumPy": kl_standard_normal,
    }
    if importlib.util.find_spec("torch") is None:
        return found
    import torch
    from torch.distributions import Normal, kl_divergence

    torch.set_num_threads(1)
    mu, logvar = derive.real("mu"), derive.real("logvar")
    kl = (mu**2 + derive.exp(logvar) - 1 - logvar) / 2
    in_torch = {
        "textbook line, PyTorch": lambda mu, logvar: 0.5 * (mu**2 + logvar.exp() - 1 - logvar),
        "torch.distributions": lambda mu, logvar: kl_divergence(
            Normal(mu, (logvar / 2).exp()), Normal(0.0, 1.0)
        ),
        "derive, PyTorch": derive.emit(kl, [mu, logvar], target="torch"),
    }
    return found | {
        name: lambda *arrays, run=run: run(*map(torch.from_numpy, arrays)).numpy()
        for name, run in in_torch.items()
    }


def exact(mu: Any, logvar: Any) -> list[Any]:
    pairs = zip(mu.tolist(), logvar.tolist(), strict=True)
    return [(mpmath.mpf(m) ** 2 + mpmath.expm1(v) - v) / 2 for m, v in pairs]


def nanoseconds(run: Callable[[Any, Any], Any], mu: Any, logvar: Any) -> float:
    """Of processor time for each element, in the best of a few runs."""
    seconds = []
    for _ in range(REPEATS):
        start = time.process_time()
        run(mu, logvar)
        seconds.append(time.process_time() - start)
    return 1e9 * min(seconds) / len(mu)


def main() -> None:
    mpmath.mp.dps = 50
    runs = contenders()
    for inputs in (near_collapse, in_training):
        for dtype in ("float32", "float64"):
            mu, logvar = (x.astype(dtype) for x in inputs(np.random.default_rng(0), TIMED))
            truth = exact(mu[:MEASURED], logvar[:MEASURED])
            sizes = np.array(truth, float)
            print(f"\n{inputs.__name__.replace('_', ' ') + ', ' + dtype:24}", end="")
            print("  worst ulp  off by 1%  negative  ns each  x textbook")
            textbook = 0.0
            for name, run in runs.items():
                values = run(mu[:MEASURED], logvar[:MEASURED])
                errors = np.array([abs(x - y) for x, y in zip(values.tolist(), truth, strict=True)])
                ulps = float((errors / np.spacing(sizes.astype(dtype)).astype(float)).max())
                taken = nanoseconds(run, mu, logvar)
                textbook = taken if name.startswith("textbook") else textbook
                print(
                    f"{name:24}{ulps:11.3g}{np.mean(errors > sizes / 100):11.1%}"
                    f"{np.mean(values < 0):10.1%}{taken:9.1f}{taken / textbook:12.2f}"
                )


if __name__ == "__main__":
    main()
