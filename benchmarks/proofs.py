"""The four headline proofs beside `sympy.integrate` on the Gaussian KL, and the whole run.

Each is timed in a new process, so that no cache is warm: `python benchmarks/proofs.py`.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time

REPEATS = 3
PROOFS = """
import time
from derive import check_derivation
from derive.catalogue import CATALOGUE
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


def median_seconds(program: str) -> float:
    command = [sys.executable, "-c", program]
    return statistics.median(float(subprocess.check_output(command)) for _ in range(REPEATS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [sys.executable, "-m", "derive", "all", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - start
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"derive all:                          {seconds:5.1f} s, largest process {megabytes:.0f} MB"
    )
    print(f"the four headline proofs:            {median_seconds(PROOFS):5.1f} s")
    print(f"sympy.integrate on the Gaussian KL:  {median_seconds(SYMPY):5.1f} s")


if __name__ == "__main__":
    main()
