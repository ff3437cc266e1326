"""The time that a new Python process takes, with the workers that it starts."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

WORKING_TREE = Path(__file__).resolve().parents[1]


class Timing(NamedTuple):
    elapsed: float
    processor: float
    output: str

    def __str__(self) -> str:
        return f"{self.elapsed:7.1f} s {self.processor:7.1f} s of processor  {self.output}"


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(*words: str, cache: str = "off", tree: Path = WORKING_TREE) -> Timing:
    """`python WORDS`, with the derive in `tree`."""
    # An installed package has its bytecode, whatever this shell says.
    own = {"DERIVE_CACHE": cache, "PYTHONPATH": str(tree), "PYTHONDONTWRITEBYTECODE": ""}
    start, spent = time.perf_counter(), processor_seconds()
    run = subprocess.run(
        [sys.executable, *words], cwd=tree, env=os.environ | own, capture_output=True, text=True
    )
    if run.returncode and not run.stdout:
        sys.exit(f"a measured command failed:\n{run.stderr}")
    return Timing(time.perf_counter() - start, processor_seconds() - spent, run.stdout)


def check(path: Path, cache: str = "off", tree: Path = WORKING_TREE) -> Timing:
    """`derive check`, with its count of each verdict for the output."""
    timing = timed("-m", "derive", "check", "--json", str(path.resolve()), cache=cache, tree=tree)
    counts = json.loads(timing.output)["counts"]
    return timing._replace(output=", ".join(f"{n} {name}" for name, n in counts.items() if n))
