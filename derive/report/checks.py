"""The view of a derivation's cross-checks: a table per formula, a row per point."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from derive.crosscheck.outcomes import Check
from derive.display.maths import Maths, estimate, rounded
from derive.display.prose import counted, printable
from derive.language.derivations import Formula
from derive.language.names import SUPERSCRIPTS
from derive.language.text import to_text

SHOWN_DIGITS = 8
_LONGEST_VALUE = 24  # characters of a vector or matrix in a point


class Table:
    def __init__(self, formula: Formula, theorem: str, checks: Sequence[Check]) -> None:
        self.name, self.summary = printable(formula.name), _typeset_summary(formula)
        self.theorem = theorem  # the number of the theorem whose last line it is, if that is listed
        arguments = [Maths.of(argument) for argument in formula.arguments]
        latex, text = ", ".join(a.latex for a in arguments), ", ".join(a.text for a in arguments)
        self.arguments = Maths(f"({latex})", f"({text})")
        own = [check for check in checks if check.formula == formula.name]
        self.extent = _extent(own)  # how much was checked
        self.rows = list(_rows(own))
        # Those of one point, and of each with a failure or a warning.
        self.selected = list(_rows(_selection(own)))


class Row:
    """The cells of a route that was not taken are empty. Only a point's first row names it."""

    def __init__(self, sampled: Check | None, precise: Check | None, is_first: bool) -> None:
        present = [check for check in (sampled, precise) if check]
        self.point = _label(present[0]) if is_first else ""
        self.symbolic = rounded(present[-1].symbolic, SHOWN_DIGITS) if is_first else ""
        self.sampled = estimate(sampled.measured, sampled.stderr, SHOWN_DIGITS) if sampled else ""
        self.detectable = rounded(sampled.detectable, 2) if sampled else ""
        self.precise = _precise(precise) if precise else ""
        self.route = precise.route if precise else ""
        self.digits = "" if precise is None or precise.digits is None else str(precise.digits)
        self.failures = tuple(failure(check) for check in present if not check.passed)
        self.warnings = tuple(printable(check.warning) for check in present if check.warning)


def _selection(checks: Sequence[Check]) -> list[Check]:
    """The first point whose value is not 0 stands for those that passed."""
    typical = min(checks, key=_is_zero, default=None)
    points = {one.point for one in checks if one is typical or not one.passed or one.warning}
    return [check for check in checks if check.point in points]


def _extent(checks: Sequence[Check]) -> str:
    points = counted(len({check.point for check in checks}), "point")
    digits = [check.digits for check in checks if check.digits is not None]
    is_many = len(digits) > 1 and all(check.passed for check in checks)
    return f"{points}, each to {min(digits)} digits" if is_many else points


def _label(check: Check) -> str:
    """The point, with a long vector or matrix reduced to its shape."""

    def brief(value: str) -> str:
        if len(value) <= _LONGEST_VALUE or not value.startswith("["):
            return value
        rows, entries = value.count("[") - 1, value.count(",") + 1
        return f"[{rows}×{entries // rows}]" if rows else f"[{entries} entries]"

    return printable(", ".join(map(brief, check.point)))


def _typeset_summary(formula: Formula) -> str:
    """A summary is written for a docstring: `x ~ N(mu, s^2)` becomes x ∼ N(μ, s²)."""
    spellings = {to_text(argument): Maths.of(argument).text for argument in formula.arguments}
    spellings |= {"~": "∼", "||": "‖", ">=": "≥", "<=": "≤", " - ": " − "}
    spellings |= {f"^{digit}": str(digit).translate(SUPERSCRIPTS) for digit in range(10)}
    return re.sub(
        r"\^\d(?![\d.]\d|\d)|\|\||[<>]=|~| - |(?:[Tt]he )?\w+",
        lambda found: spellings.get(found[0], found[0]),
        printable(formula.summary),
    )


def failure(check: Check) -> str:
    if check.method == "sympy":
        return printable(check.failure)
    found = f"{check.route} gives {check.measured or 'nothing'}, the formula {check.symbolic}"
    if check.entry:
        found = f"in entry {', '.join(map(str, check.entry))}, {found}"
    return printable(f"{found}: {check.failure}" if check.failure else found)


def _rows(checks: Sequence[Check]) -> Iterator[Row]:
    for point in dict.fromkeys(check.point for check in checks):
        here = [check for check in checks if check.point == point]
        sampled = [check for check in here if check.method == "monte-carlo"]
        precise = [check for check in here if check.method != "monte-carlo"]
        for position, pair in enumerate(zip_longest(sampled, precise)):
            yield Row(*pair, is_first=position == 0)


def _precise(check: Check) -> Maths | str:
    """Beside an exact zero stands only a remainder, whose size alone matters."""
    return rounded(check.measured, 1 if _is_zero(check) and check.passed else SHOWN_DIGITS)


def _is_zero(check: Check) -> bool:
    return str(rounded(check.symbolic, 1)) == "0"
