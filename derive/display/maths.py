"""A formula in both notations, and where its LaTeX may break across lines."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from typing import NamedTuple

from derive.display.prose import printable
from derive.language import latex, text
from derive.language.terms import Term

# A formula up to this wide fits every column, and keeps its self-sizing brackets.
SHORT = 24

_TOKEN = re.compile(
    r"(?P<before> (?:[-+=<>/]|\\(?:le|ge|ne|leq|geq|cdot|Rightarrow|implies|iff)) )"
    r"|(?P<after>\\[,; ]|\\q?quad(?![a-z])|, )"
    r"|\\[A-Za-z]+|\\.|.",
    re.DOTALL,
)
_FIXED_SIZES = {r"\left": "l", r"\right": "r", r"\middle": ""}


@dataclass(frozen=True)
class Maths:
    latex: str
    text: str

    @staticmethod
    @lru_cache(maxsize=1 << 13)
    def of(term: Term) -> Maths:
        return Maths(latex.to_latex(term), printable(text.to_text(term, typeset=True)))

    @staticmethod
    def sign(name: str) -> Maths:
        return Maths(latex.SIGNS[name].strip(), text.SIGNS[name].strip())

    @staticmethod
    def number(value: Decimal | float, significant: int) -> Maths:
        number = Decimal(f"{value:.{significant - 1}e}").normalize() if value else Decimal(0)
        if -4 <= number.adjusted() < 6:
            return Maths(f"{number:f}", f"{number:f}")
        mantissa, exponent = f"{number:e}".split("e")
        factor = "" if mantissa == "1" else mantissa + r"{\times}"
        return Maths(f"{factor}10^{{{int(exponent)}}}", f"{number:e}")

    @staticmethod
    def join(*parts: Maths) -> Maths:
        return Maths(" ".join(p.latex for p in parts), " ".join(p.text for p in parts))

    @property
    def width(self) -> int:
        return latex.width(self.latex)

    def __str__(self) -> str:
        return self.text


def rounded(value: str | float, significant: int) -> Maths | str:
    """A decimal to at most so many digits. Anything else, such as `nan`, stays text."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return printable(str(value))
    return Maths.number(number, significant) if number.is_finite() else str(value)


def estimate(value: str | float, stderr: float | None, significant: int) -> Maths | str:
    """A mean, to the second digit of its standard error; without one, to so many digits."""
    mean = rounded(value, significant)
    if isinstance(mean, str) or stderr is None or not math.isfinite(stderr):
        return mean
    places = 1 - Decimal(f"{stderr:.1e}").adjusted()
    if stderr and -2 <= places <= 6:
        both = [f"{round(float(x), places):z.{max(places, 0)}f}" for x in (value, stderr)]
        return Maths(r" \pm ".join(both), " ± ".join(both))
    if stderr:
        significant = min(max(Decimal(value).adjusted() + places + 1, 1), significant)
    return Maths.join(
        Maths.number(Decimal(value), significant), Maths(r"\pm", "±"), Maths.number(stderr, 2)
    )


class Piece(NamedTuple):
    """LaTeX that is valid by itself. A line may break before it."""

    latex: str
    depth: int  # the higher, the worse a place to break


def pieces(formula: str, display: bool = True) -> list[Piece]:
    """Cut a formula before its signs and after its spaces, wherever no brace is open."""
    if latex.width(formula) <= SHORT:
        return [Piece(formula, 0)]
    tokens = list(_TOKEN.finditer(formula))
    result, current, cost = [], "", 0
    braces = brackets = 0
    sizes: list[str] = []
    for position, found in enumerate(tokens):
        token = found[0]
        braces += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        if braces == 0:
            brackets += (token in "([") - (token in ")]")
            if token == r"\!" and formula.startswith(r"\left", found.end()):
                continue
            if token == r"\left":
                sizes.append(_size(formula, tokens[position:]) if display else r"\big")
            if token in _FIXED_SIZES:
                token = (sizes.pop() if token == r"\right" else sizes[-1]) + _FIXED_SIZES[token]
            if found["before"] and current:
                result.append(Piece(current, cost))
                current, cost = "", 2 * brackets + (token.strip() in ("+", "-", "/", r"\cdot"))
        current += token
        if braces == 0 and found["after"]:
            result.append(Piece(current, cost))
            current, cost = "", 2 * brackets + 4 * (token == r"\,")
    return [*result, Piece(current, cost)] if current else result


def _size(formula: str, tokens: list[re.Match[str]]) -> str:
    """The fixed size for the `\\left` that the tokens start with."""
    open_pairs = 0
    for found in tokens:
        open_pairs += (found[0] == r"\left") - (found[0] == r"\right")
        if open_pairs == 0:
            break
    return r"\bigg" if latex.TALL.search(formula, tokens[0].start(), found.end()) else r"\big"
