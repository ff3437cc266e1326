"""`derive check` on a page, on it again after an edit, on ten times the page, and on a folder.

`python benchmarks/notes.py [FOLDER]`. Each run is a new process, with a cache of its own. The peer
is SymPy, which is handed the page's steps as expressions and so has nothing to read.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

REPEATS = 3
# Each copy has its own number for @, so that no claim is asked twice.
SECTION = r"""
## A loss with weight @

Let $s > 0$, $m \in \mathbb{R}$ and $z \sim \mathcal{N}(m, s^2)$. Then

$$
\begin{aligned}
\mathbb{E}[(z - @)^2] &= \mathbb{E}[z^2] - 2 \cdot @ \, \mathbb{E}[z] + @^2 \\
&= s^2 + m^2 - 2 \cdot @ m + @^2 \\
&= s^2 + (m - @)^2
\end{aligned}
$$

and, for the penalty,

$$
\begin{aligned}
\frac{d}{ds} \left( \frac{@ s^2}{2} - \log \frac{s}{@} \right)
&= \frac{d}{ds} \left( \frac{@ s^2}{2} - \log s + \log @ \right) \\
&= @ s - \frac{1}{s} \\
&= \frac{@ s^2 - 1}{s}
\end{aligned}
$$
"""
SYMPY = """
from sympy import Symbol, log, simplify
from sympy.stats import E, Normal
s, m = Symbol("s", positive=True), Symbol("m", real=True)
z = Normal("z", m, s)
for c in (2, 3):
    loss = E((z - c)**2), E(z**2) - 2*c*E(z) + c**2, s**2 + m**2 - 2*c*m + c**2, s**2 + (m - c)**2
    penalty = [(c*s**2/2 - log(s/c)).diff(s), (c*s**2/2 - log(s) + log(c)).diff(s), c*s - 1/s]
    for chain in (loss, [*penalty, (c*s**2 - 1)/s]):
        assert all(simplify(a - b) == 0 for a, b in zip(chain, chain[1:]))
"""


def page(times: int) -> str:
    return "".join(SECTION.replace("@", str(number + 2)) for number in range(2 * times))


class Timing(NamedTuple):
    elapsed: float
    processor: float  # of the workers too
    output: str


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(*words: str, cache: str = "off") -> Timing:
    # An installed package has its bytecode, whatever this shell says.
    environment = os.environ | {"DERIVE_CACHE": cache, "PYTHONDONTWRITEBYTECODE": ""}
    start, spent = time.perf_counter(), processor_seconds()
    run = subprocess.run([sys.executable, *words], env=environment, stdout=subprocess.PIPE)
    if run.returncode and not run.stdout:
        sys.exit("a measured command failed")
    return Timing(time.perf_counter() - start, processor_seconds() - spent, run.stdout.decode())


def check(path: Path, cache: str = "off") -> Timing:
    timing = timed("-m", "derive", "check", "--json", str(path), cache=cache)
    counts = json.loads(timing.output)["counts"]
    return timing._replace(output=", ".join(f"{n} {name}" for name, n in counts.items() if n))


def written(text: str, edited: str = "") -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "page.md")
        for version in filter(None, (text, edited)):
            path.write_text(version, encoding="utf-8")
            outcome = check(path, scratch)
    return outcome


def show(label: str, measure: Callable[[], Timing], repeats: int = REPEATS) -> None:
    median = sorted(measure() for _ in range(repeats))[repeats // 2]
    times = f"{median.elapsed:7.1f} s {median.processor:7.1f} s of processor"
    print(f"{label:30}{times}  {median.output}", flush=True)


def main() -> None:
    edited = page(1).replace("s^2 + (m - 2)^2", "(2 - m)^2 + s^2")
    show("a page", lambda: written(page(1)))
    show("SymPy on its steps", lambda: timed("-c", SYMPY))
    show("again, after a one-line edit", lambda: written(page(1), edited))
    show("ten times the page", lambda: written(page(10)))
    for folder in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as cache:
            for label in ("the folder", "the folder again"):
                show(label, lambda: check(Path(folder), cache), repeats=1)  # noqa: B023
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"largest process: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MiB")


if __name__ == "__main__":
    main()
