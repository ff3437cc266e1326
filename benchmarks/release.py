"""The working tree beside the first release, in one run: `python benchmarks/release.py`.

Every measurement is a new process with no cache. The trees take turns, so that a change in the
machine's speed falls on both. `--help` says how to choose among the parts.
"""

import argparse
import importlib.util
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median, median_low

from timing import WORKING_TREE, Timing, check, timed

RELEASE = "3d3856c"
PARTS = ("all", "proofs", "documents", "compiled")
DERIVATIONS = """log-derivative gaussian-kl beta-vae free-bits elbo reparameterisation baselines
linear-gaussian mean-field gradient-variance iwae collapse kl-table"""  # those of the release

# Each program prints its own figures, which leave out its imports.
PROOFS = """
import os, sys, time
from concurrent.futures import ThreadPoolExecutor
from derive import check_derivation, prove
from derive.catalogue import CATALOGUE
if sys.argv[1] == "started":
    list(ThreadPoolExecutor().map(lambda n: prove(n, "<", n + 1), range(os.cpu_count())))
    time.sleep(2)  # the first worker to be ready may have answered them all
start = time.perf_counter()
for name in ("log-derivative", "gaussian-kl", "beta-vae", "free-bits"):
    assert check_derivation(CATALOGUE[name]).verdict == "proved"
print(time.perf_counter() - start)
"""
SYMPY = """
import time
from sympy import exp, integrate, log, oo, pi, sqrt, symbols
z, m1, m2 = symbols("z m1 m2", real=True)
s1, s2 = symbols("s1 s2", positive=True)
q, p = (exp(-((z - m) ** 2) / (2 * s**2)) / (s * sqrt(2 * pi)) for m, s in ((m1, s1), (m2, s2)))
start = time.perf_counter()
integrate(q * log(q / p), (z, -oo, oo))
print(time.perf_counter() - start)
"""
COMPILED = """
import time, torch, derive
torch.set_num_threads(1)
torch.manual_seed(0)
m, v = derive.real("mu"), derive.real("logvar")
emitted = derive.emit((m**2 + derive.exp(v) - 1 - v) / 2, [m, v], target="torch")
textbook = lambda mu, logvar: 0.5 * (mu**2 + logvar.exp() - 1 - logvar)
runs = {torch.compile(f, dynamic=False): [] for f in (emitted, textbook)}
for dtype in (torch.float32, torch.float64):
    mu, logvar = torch.randn(2**22, dtype=dtype), 1.5 * torch.randn(2**22, dtype=dtype) - 1
    for _ in range(50):
        for run, seconds in runs.items():
            start = time.process_time()
            run(mu, logvar)
            seconds.append(time.process_time() - start)
    ours, theirs = (1e9 * min(seconds[-50:]) / len(mu) for seconds in runs.values())
    print(f"{dtype}: {ours:.2f} ns, {ours / theirs:.2f} times the textbook line", end="; ")
"""


def derive_all(tree: Path) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        timing = timed("-m", "derive", "all", *DERIVATIONS.split(), "--out", folder, tree=tree)
    totals = next(line for line in timing.output.splitlines() if "steps proved;" in line)
    return timing._replace(output="; ".join(totals.split("; ")[:2]))


def compare(trees: dict[str, Path], measure: Callable[[Path], Timing], repeats: int) -> None:
    turns = [[measure(tree) for tree in trees.values()] for _ in range(repeats)]
    before, after = medians = [median_low(own) for own in zip(*turns, strict=True)]
    for name, timing in zip(trees, medians, strict=True):
        print(f"  {name:14}{timing}")
    print(f"  {'ratio':14}{after[0] / before[0]:7.2f}   {after[1] / before[1]:7.2f}", flush=True)


def proofs(trees: dict[str, Path], repeats: int) -> None:
    runs = {"sympy.integrate on the Gaussian KL": (WORKING_TREE, SYMPY)} | {
        f"{name}, workers {state}": (tree, PROOFS, state)
        for state in ("not started", "started")
        for name, tree in trees.items()
    }
    turns = [
        [float(timed("-c", *words, tree=tree).output) for tree, *words in runs.values()]
        for _ in range(repeats)
    ]
    medians = [median(own) for own in zip(*turns, strict=True)]
    for name, seconds in zip(runs, medians, strict=True):
        print(f"  {name:36}{seconds:6.2f} s {seconds / medians[0]:6.2f} of SymPy's", flush=True)


def measure(trees: dict[str, Path], parts: list[str], documents: Path | None, repeats: int) -> None:
    for tree in trees.values():
        timed("-m", "compileall", "-q", "derive", "numeric", tree=tree)
    if "all" in parts:
        print("derive all, on the thirteen derivations of the release")
        compare(trees, derive_all, repeats)
    if "proofs" in parts:
        print("The four headline proofs")
        proofs(trees, repeats)
    if "documents" in parts and documents:
        print(f"derive check {documents}")
        compare(trees, lambda tree: check(documents, tree=tree), repeats)
    if "compiled" in parts:
        print("The KL under torch.compile, for each element")
        for name, tree in trees.items():
            print(f"  {name:14}{timed('-c', COMPILED, tree=tree).output.rstrip('; ')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=PARTS, help="by default, all that can run")
    parser.add_argument("--documents", type=Path, metavar="FOLDER", help="for `derive check`")
    parser.add_argument("--repeats", type=int, default=1, help="of which the median counts")
    options = parser.parse_args()
    needs = {"documents": options.documents, "compiled": importlib.util.find_spec("torch")}
    possible = [part for part in PARTS if needs.get(part, True)]
    if options.repeats < 1 or not set(options.only or ()) <= set(possible):
        parser.error("`documents` needs --documents, `compiled` PyTorch, and --repeats 1 or more")
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=WORKING_TREE)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        trees = {RELEASE: Path(folder), "working tree": WORKING_TREE}
        measure(trees, options.only or possible, options.documents, options.repeats)


if __name__ == "__main__":
    main()
