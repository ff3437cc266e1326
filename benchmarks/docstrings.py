"""Audit each activation and loss of the installed `torch.nn` against its own docstring.

python benchmarks/docstrings.py [NAME...] [-v]
"""

import argparse
import inspect
import time
from collections import Counter

import torch
from torch.nn.modules import activation, loss

from derive import InputError, audit
from derive.auditing.signatures import UnmatchedError

# These concern the ends of a dtype's range, and not whether the code is the formula.
OF_RANGE = {"overflow", "nan-gradient", "cancellation", "precision", "mask"}

# What a user would add, where a docstring's letter is no name of the code. Counted apart.
TOLD = {
    "PReLU": {"mapping": {"a": "weight"}},
    "GaussianNLLLoss": {"mapping": {"const": 0}, "given": [r"\mathrm{var} > 0"]},
    "BCELoss": {"mapping": {"w_n": 1}, "given": [r"0 \le y_n \le 1"]},
    "BCEWithLogitsLoss": {"mapping": {"w_n": 1}},
}


def settings_of(kind: type) -> dict[str, float]:
    """A number for each argument that its constructor needs."""
    parameters = inspect.signature(kind).parameters.values()
    needed = [p for p in parameters if p.default is p.empty and p.annotation in (float, "float")]
    return {p.name: (place + 1) / 4 for place, p in enumerate(needed)}


def outcome_of(kind: type, **told: object) -> tuple[str, str]:
    try:
        result = audit(kind, settings=settings_of(kind), **told)
    except UnmatchedError as error:
        return "needs --map", str(error)
    except InputError as error:
        return "no formula" if "has no formula in" in str(error) else "not read", str(error)
    kinds = {finding.kind for finding in result.errors}
    verdict = (
        "disagrees" if kinds - OF_RANGE else "agrees, with a fault of range" if kinds else "agrees"
    )
    return verdict, repr(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these classes")
    parser.add_argument("-v", action="store_true", help="print every audit and every cause")
    options = parser.parse_args()
    torch.set_num_threads(1)
    counts, start = Counter[str](), time.process_time()
    for module in (activation, loss):
        for name in (x for x in module.__all__ if x in options.names or not options.names):
            outcome, text = outcome_of(getattr(module, name))
            if outcome == "needs --map" and name in TOLD:
                outcome, text = outcome_of(getattr(module, name), **TOLD[name])
                outcome += " with --map"
            counts[outcome] += 1
            print(f"{name:32}{outcome}", flush=True)
            if options.v or "disagrees" in outcome or "range" in outcome:
                print("".join(f"    {line}\n" for line in text.splitlines()))
    audited = sum(n for outcome, n in counts.items() if "agrees" in outcome)
    print(f"\ntorch {torch.__version__}: {audited} of {counts.total()} were read and audited")
    print("; ".join(f"{n} {outcome}" for outcome, n in counts.most_common()))
    print(f"{time.process_time() - start:.0f} s of CPU")


if __name__ == "__main__":
    main()
