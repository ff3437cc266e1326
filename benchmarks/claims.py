"""Verdicts and time on claims of known truth, beside SymPy: `python benchmarks/claims.py FILE`.

Each line of FILE is a JSON object with `symbols`, `given`, `lhs`, `rel`, `rhs` and `truth`. Its
expressions are evaluated by `sympify`, so use only a file that you trust.
"""

import json
import signal
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import sympy

import derive

PATIENCE = 10  # seconds


def by_derive(lhs: Any, relation: str, rhs: Any, given: list[Any]) -> str:
    return str(derive.prove(lhs, relation, rhs, given, timeout=PATIENCE).verdict)


def by_sympy(lhs: Any, relation: str, rhs: Any, given: list[Any]) -> str:
    signal.alarm(PATIENCE)
    try:
        difference = sympy.simplify((lhs - rhs).doit())
        if relation == "=":
            answer = difference.equals(0)
        else:
            answer = sympy.ask(sympy.Rel(difference, 0, relation), sympy.And(*given))
    except Exception:
        answer = None
    finally:
        signal.alarm(0)
    return {True: "proved", False: "refuted"}.get(answer, "unknown")


def give_up(*_: object) -> None:
    raise TimeoutError


def main(path: Path) -> None:
    signal.signal(signal.SIGALRM, give_up)
    derive.prove(0, "<", 1)  # starts a worker
    for decide in (by_derive, by_sympy):
        tally, seconds = Counter[tuple[bool, str]](), []
        for claim in map(json.loads, path.read_text("utf-8").splitlines()):
            symbols = claim["symbols"].items()
            names = {name: sympy.Symbol(name, **dict.fromkeys(it, True)) for name, it in symbols}
            texts = [claim["lhs"], claim["rhs"], *claim["given"]]
            lhs, rhs, *given = (sympy.sympify(text, locals=names) for text in texts)
            start = time.perf_counter()
            tally[claim["truth"], decide(lhs, claim["rel"], rhs, given)] += 1
            seconds.append(time.perf_counter() - start)
        print(f"{decide.__name__}: median {statistics.median(seconds):.3f} s")
        for (truth, verdict), count in sorted(tally.items()):
            print(f"  {'true' if truth else 'false'}, {verdict}: {count}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
