"""Which routes check a formula, and what a check is before it has measured anything."""

import math
from typing import Any

from derive.crosscheck.outcomes import Check
from derive.language.binding import contains, subterms
from derive.language.derivations import Formula, Point
from derive.language.terms import infinity_sign

_AVERAGES = ("expectation", "sample_expectation", "kl", "integral", "volume", "measure")


def routes(formula: Formula) -> list[str]:
    start = formula.chain.start
    ends = (end for part in subterms(start) if part.op == "sum" for end in part.args[2:])
    is_random = contains(start, *_AVERAGES) or any(map(infinity_sign, ends))
    return [
        *["sampling"] * (is_random and not contains(start, "limit")),
        "quadrature" if is_random else "evaluation",
        *["search"] * (formula.maximum is not None),
    ]


def unmeasured(formula: Formula, point: Point, route: str, failure: str = "") -> Check:
    method: Any = "monte-carlo" if route == "sampling" else "mpmath"
    place = tuple(map(_text, point))
    return Check(formula.name, place, method, route, False, "", "", math.inf, failure=failure)


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def _text(value: Any) -> str:
    return f"[{', '.join(map(_text, value))}]" if is_sequence(value) else str(value)
