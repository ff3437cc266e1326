"""What an audit found, as data, as text and as JSON."""

from __future__ import annotations

import json
import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any, Literal, TypeAlias

from derive.display.prose import counted, finite

Severity: TypeAlias = Literal["error", "warning", "note"]
SEVERITIES = ("error", "warning", "note")
_WIDTH = 100
_STANDINGS = {
    "proved": "proved",
    "conditional": "proved under conditions",
    "definition": "a definition",
    "refuted": "refuted",
}
_TITLES = {"numpy": "NumPy", "torch": "PyTorch", "jax": "JAX"}


@dataclass(frozen=True)
class Example:
    """An input, by the function's own names. With a `shape`, each number fills such an array."""

    inputs: Mapping[str, Any]
    got: Any = None
    expected: Any = None
    raised: str | None = None
    unusable: str | None = None  # why the result could not be compared
    shape: tuple[int, ...] | None = None
    of: Literal["value", "gradient", "mean"] = "value"  # what `got` and `expected` are

    def __str__(self) -> str:
        where = f"At {assignments(self.inputs)}" if self.inputs else "With no input"
        filling = f", in arrays of shape {self.shape}," if self.shape else ""
        if self.shape and not self.inputs:
            where, filling = f"In arrays of shape {self.shape}", ""
        if self.raised is not None:
            return f"{where}{filling} it raises {self.raised}"
        if self.unusable is not None:
            return f"{where}{filling} {self.unusable}."
        if self.got is None:
            return f"{where}."
        digits = next((n for n in (6, 10) if shown(self.got, n) != shown(self.expected, n)), 17)
        got, expected = shown(self.got, digits), shown(self.expected, digits)
        verb = "it gives" if self.of == "value" else f"the {self.of} is"
        return f"{where} {verb} {got}, not {expected}."


@dataclass(frozen=True)
class Finding:
    severity: Severity
    kind: str
    message: str
    example: Example | None = None
    dtype: str | None = None


class DeadEndError(Exception):
    """The function fails in a way that leaves nothing more to try."""

    def __init__(self, kind: str, message: str, example: Example, dtype: str | None = None) -> None:
        self.finding = Finding("error", kind, message, example, dtype)


@dataclass(frozen=True)
class Reduction:
    """What the function does with each axis of arrays of one shape."""

    shape: tuple[int, ...]
    summed: tuple[int, ...]
    averaged: tuple[int, ...]
    kept: tuple[int, ...]
    beta_factor: float  # beside a loss summed within a sample and averaged over axis 0


@dataclass(frozen=True)
class Measurement:
    """A stochastic estimator at one point. Of an array, the entry that is furthest out."""

    inputs: Mapping[str, Any]
    expected: float
    mean: float
    stderr: float
    variance: float  # of one value that it returns
    samples: int  # values that it returned
    draws: int | None  # in a call, where they were asked for and affect each other
    biased: bool
    detectable_bias: float


@dataclass(frozen=True, repr=False)
class Audit:
    """What an audit found. It is true if the function passed."""

    function: str
    formula: str
    proved: bool  # False for a bare expression, which is taken as written
    library: str | None
    dtypes: tuple[str, ...]
    findings: tuple[Finding, ...]
    reductions: tuple[Reduction, ...] = ()
    measurements: tuple[Measurement, ...] = ()
    false_alarm_rate: float | None = None
    strict: bool = False
    verdict: str | None = None  # on an equation of a document or a docstring

    @property
    def errors(self) -> tuple[Finding, ...]:
        """The findings that fail the audit."""
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def warnings(self) -> tuple[Finding, ...]:
        """The findings that fail only a strict audit."""
        return tuple(finding for finding in self.findings if finding.severity == "warning")

    @property
    def passed(self) -> bool:
        """Whether there is no error and, in a strict audit, no warning."""
        return not self.errors and not (self.strict and self.warnings)

    @property
    def outcome(self) -> Literal["passed", "failed", "inconclusive"]:
        """The result in a word. An inconclusive audit could have missed a gross fault."""
        if {finding.kind for finding in self.errors} == {"power"}:
            return "inconclusive"
        return "passed" if self.passed else "failed"

    def __bool__(self) -> bool:
        """So that `assert audit(...)` can fail."""
        return self.passed

    def to_json(self) -> str:
        """The audit as the text that `derive audit --json` prints."""
        document = {"format": 1, "passed": self.passed, "outcome": self.outcome, **asdict(self)}
        return json.dumps(finite(document, str), indent=2, allow_nan=False)

    def __repr__(self) -> str:
        standing = "proved" if self.proved else "not proved: taken as written"
        if self.verdict:
            standing = _STANDINGS.get(self.verdict, f"not proved: {self.verdict}")
        tried = f", in {_TITLES[str(self.library)]} {listed(self.dtypes)}" if self.dtypes else ""
        lines = [f"{self.function} against {self.formula} ({standing}){tried}"]
        groups = [list(group) for _, group in groupby(self.findings, key=_apart_from_dtype)]
        lines += [line for group in groups for line in _lines(group)]
        tally = Counter(group[0].severity for group in groups)
        counts = [counted(count, name) for name, count in tally.items() if name != "note"]
        outcome = self.outcome
        return "\n".join([*lines, f"{outcome}: {', '.join(counts)}" if counts else outcome])


def _apart_from_dtype(finding: Finding) -> tuple[str, str]:
    return finding.severity, finding.message.removeprefix(f"In {finding.dtype} ")


def _lines(alike: list[Finding]) -> list[str]:
    """Findings that differ only in their dtype share a sentence."""
    severity, rest = _apart_from_dtype(alike[0])
    text = f"In {listed(each.dtype for each in alike)} {rest}" if alike[1:] else alike[0].message
    lines = textwrap.wrap(
        f"{severity}: {text}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False
    )
    labels = [f"{each.dtype}: " if alike[1:] else "" for each in alike]
    return lines + [f"    {a}{b.example}" for a, b in zip(labels, alike, strict=True) if b.example]


def shown(value: Any, digits: int = 6) -> str:
    if isinstance(value, list):
        return f"[{', '.join(shown(part, digits) for part in value)}]"
    return f"{value + 0:.{digits}g}"


def assignments(inputs: Mapping[str, Any]) -> str:
    return listed([f"{name} = {shown(value, 15)}" for name, value in inputs.items()])


def listed(items: Iterable[object], word: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {word} {last}" if others else last
