"""The view of a derivation's cross-checks: a table per formula, a row per point."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from derive.crosscheck.outcomes import Check
from derive.language.derivations import Formula
from derive.language.names import SUPERSCRIPTS
from derive.language.text import to_text
from derive.report.maths import Maths, estimate, rounded
from derive.report.prose import printable

SHOWN_DIGITS = 8


@dataclass(frozen=True)
class Row:
    """The cells of a route that was not taken are empty."""

    point: str
    symbolic: Maths | str
    sampled: Maths | str
    detectable: Maths | str
    precise: Maths | str
    route: str
    digits: str
    failures: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    name: str
    arguments: Maths
    summary: str
    theorem: str  # the number of the theorem whose last line it is, if that is listed
    rows: tuple[Row, ...]


def table(formula: Formula, theorem: str, checks: Sequence[Check]) -> Table:
    arguments = [Maths.of(argument) for argument in formula.arguments]
    latex, text = ", ".join(a.latex for a in arguments), ", ".join(a.text for a in arguments)
    own = [check for check in checks if check.formula == formula.name]
    summary = _typeset_summary(formula)
    listed = Maths(f"({latex})", f"({text})")
    return Table(printable(formula.name), listed, summary, theorem, tuple(_rows(own)))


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
    found = f"{check.route} gives {check.measured or 'nothing'}, the formula {check.symbolic}"
    return printable(f"{found}: {check.failure}" if check.failure else found)


def _rows(checks: Sequence[Check]) -> Iterator[Row]:
    for point in dict.fromkeys(check.point for check in checks):
        here = [check for check in checks if check.point == point]
        sampled = [check for check in here if check.method == "monte-carlo"]
        precise = [check for check in here if check.method != "monte-carlo"]
        for position, pair in enumerate(zip_longest(sampled, precise)):
            row = _row(*pair, label=printable(", ".join(point)))
            yield replace(row, point="", symbolic="") if position else row


def _row(sampled: Check | None, precise: Check | None, label: str) -> Row:
    present = [check for check in (sampled, precise) if check]
    return Row(
        point=label,
        symbolic=rounded(present[-1].symbolic, SHOWN_DIGITS),
        sampled=estimate(sampled.measured, sampled.stderr, SHOWN_DIGITS) if sampled else "",
        detectable=rounded(sampled.detectable, 2) if sampled else "",
        precise=_precise(precise) if precise else "",
        route=precise.route if precise else "",
        digits="" if precise is None or precise.digits is None else str(precise.digits),
        failures=tuple(failure(check) for check in present if not check.passed),
    )


def _precise(check: Check) -> Maths | str:
    """Beside an exact zero stands only a remainder, whose size alone matters."""
    return rounded(
        check.measured,
        1 if str(rounded(check.symbolic, 1)) == "0" and check.passed else SHOWN_DIGITS,
    )
