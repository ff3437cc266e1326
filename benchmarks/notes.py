"""`derive check` on a page, on it again after an edit, and on ten times the page.

`python benchmarks/notes.py`. Each run is a new process, with a cache of its own. The peer
is SymPy, which is handed the page's steps as expressions and so has nothing to read.
"""

import resource
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median_low

from timing import Timing, check, timed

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


def written(text: str, edited: str = "") -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "page.md")
        for version in filter(None, (text, edited)):
            path.write_text(version, encoding="utf-8")
            outcome = check(path, scratch)
    return outcome


def show(label: str, measure: Callable[[], Timing]) -> None:
    print(f"{label:30}{median_low(measure() for _ in range(REPEATS))}", flush=True)


def main() -> None:
    edited = page(1).replace("s^2 + (m - 2)^2", "(2 - m)^2 + s^2")
    show("a page", lambda: written(page(1)))
    show("SymPy on its steps", lambda: timed("-c", SYMPY))
    show("again, after a one-line edit", lambda: written(page(1), edited))
    show("ten times the page", lambda: written(page(10)))
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(f"largest process: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MiB")


if __name__ == "__main__":
    main()
