"""Terms as LaTeX for maths mode, in the order that their author wrote.

It needs amsmath and amssymb. Binary signs have a space on each side: reports break lines there.
"""

import re
from fractions import Fraction
from itertools import pairwise

from derive.language.functions import cases_of
from derive.language.matrix_printing import MATRIX_RULES, or_entrywise, rows_of
from derive.language.names import latex_name
from derive.language.operators import OPERATORS
from derive.language.printing import (
    SHARED_RULES,
    Level,
    Printed,
    Printer,
    Rule,
    digits,
    flat_quotient,
    prefixed,
    ranged,
    signed,
)
from derive.language.terms import ONE, TRUE, ZERO, Term, Variable, half

# A fraction, root or exponent cannot break across lines, so past this width it is written flat.
MAX_UNBROKEN = 44


def _words(text: str) -> str:
    return rf"\ \text{{{text}}}\ "


SIGNS = {
    **{sign: f" {sign} " for sign in ("+", "-", "/", "=", "<", ">")},
    **{word: _words(word) for word in ("and", "or", "with", "is", "in")},
    **{"<=": r" \le ", ">=": r" \ge ", "!=": r" \ne ", "|": r" \mid ", "||": r"\,\|\,"},
    **{"~": r" \sim ", "neg": "-", "...": r"\cdots", "prime": "'", "partial": r"\partial"},
    **{"pi": r"\pi", "euler_gamma": r"\gamma", "infinity": r"\infty"},
    **{"true": r"\text{true}", "false": r"\text{false}", "not": r"\text{not}\ "},
    **{"E": r"\mathbb{E}", "KL": r"\mathrm{KL}", "implies": r" \Rightarrow "},
    **{"sum": r"\sum", "product": r"\prod", "greatest": r"\max", "least": r"\min"},
    **{"integral": r"\int", "dx": r"\,\mathrm{d}", "limit": r"\lim", "to": r" \to "},
    **{"d": r"\mathrm{d}", "d/dx": r"\frac{{{d}{order}}}{{{d} {x}{order}}}"},
    **{"nabla": r"\nabla_{x}{order}", "at": r"\left.{}\right|", "independent": r"\bigotimes"},
    **{"matmul": " ", "hadamard": r" \odot ", "transpose": r"^{\top}", "inverse": "^{-1}"},
    **{"identity": "I", "unit": "e", "ones": r"\mathbf{1}", "gaussian": r"\mathcal{N}"},
    **{"squared_norm": r"\lVert {} \rVert^{{2}}", "property": r"\ \text{{is {}}}"},
    "before primes": "{}",  # the name may have a superscript already
    "forall": _words("for all"),
    "is_integer": r" \in \mathbb{Z}",
    "finite": r"\ \text{is finite}",
    "normalised": r"\ \text{has a density that is nonnegative and of total mass 1}",
    "mutually_independent": r"\ \text{are independent}",
    "every index": "i",
    "dominated": _words("has a dominated derivative in"),
}
_DELIMITERS = {"⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_FUNCTION_NAMES = {name: operator.latex for name, operator in OPERATORS.items()}
_FUNCTION_NAMES |= {op: rf"\operatorname{{{op}}}" for op in ("det", "diag", "columns")}
_FUNCTION_NAMES |= {"stop_gradient": r"\operatorname{sg}", "trace": r"\operatorname{tr}"}
TALL = re.compile(r"\\(?:frac|sum|prod|int|binom|begin|bigotimes)(?![a-z])")
_INVISIBLE = re.compile(r"\\(?:left|right|math[a-z]+|operatorname|text|frac|[,!])|[{}_^ ]")


def to_latex(term: Term) -> str:
    return _LatexPrinter(RULES, SIGNS).render(term)


def width(latex: str) -> int:
    """Roughly how many characters wide it is, with the parts of a fraction side by side."""
    shown = re.sub(r"\\[A-Za-z]+", "x", _INVISIBLE.sub("{}", latex)).replace("{}", "")
    # A character that the fonts lack is spelled out as its code point.
    return sum(1 if character.isascii() else 6 for character in shown)


class _LatexPrinter(Printer):
    is_latex = True

    def name(self, label: Variable) -> Printed:
        text = latex_name(label)
        if re.search(r"[-+/]", _outermost(text)):
            return Printed(text, Level.SUM)
        return Printed(text, Level.POWER if "^" in _outermost(text) else Level.ATOM)

    def bracket(self, text: str, pair: str = "()") -> str:
        left, right = (_DELIMITERS.get(side, side) for side in pair)
        if TALL.search(text) or pair == "||":
            return rf"\left{left}{text}\right{right}"
        return left + text + right

    def call(self, head: str, inside: str, pair: str = "()") -> str:
        return head + r"\!" * bool(TALL.search(inside)) + self.bracket(inside, pair)

    def script(self, text: str) -> str:
        return "{" + text + "}"

    def subscript(self, base: str, script: str) -> str:
        # The empty group stops TeX from dropping the braces around an accented letter.
        return ("{{}" + base + "}" if "_" in _outermost(base) else base) + "_{" + script + "}"

    def raised(self, mark: str | int) -> str:
        return f"^{{{mark}}}"

    def function(self, op: str) -> str:
        return _FUNCTION_NAMES.get(op) or latex_name(Variable(op.replace("_", " ")))


def _outermost(latex: str) -> str:
    """What stands outside all braces."""
    while (shorter := re.sub(r"\{[^{}]*\}", "", latex)) != latex:
        latex = shorter
    return latex


def _decimal(value: Fraction | int) -> Printed:
    mantissa, exponent = digits(value)
    if not exponent:
        return Printed(mantissa)
    return Printed(rf"{mantissa} \times 10^{{{exponent}}}", Level.PRODUCT)


def _number(p: Printer, term: Term) -> Printed:
    above, below = map(_decimal, term.data.as_integer_ratio())
    return above if below.text == "1" else _fraction(above.text, below.text)


def _fraction(above: str, below: str) -> Printed:
    return Printed(rf"\frac{{{above}}}{{{below}}}", Level.POWER)


def _product(p: Printer, term: Term) -> Printed:
    factors, level = p.factors(term.args)
    text = factors[0]
    for before, factor in pairwise(factors):
        # Side by side, 2 and 3 would read as 23, and 2 and ½ as 2½.
        if factor[0].isdigit() or (before[-1].isdigit() and factor.startswith(r"\frac")):
            text += r" \cdot "
        elif len(factors) > 6 or (width(before) > 2 and not before.startswith(r"\frac")):
            text += r"\,"
        else:
            text += r"\," if factor.startswith(r"\mathrm") else " "
        text += factor
    return Printed(text, level)


def _quotient(p: Printer, term: Term) -> Printed:
    above, below = map(p, term.args)
    if max(width(above), width(below)) > MAX_UNBROKEN:
        return flat_quotient(p, term)
    return _fraction(above, below)


def _exponent(p: Printer, term: Term) -> str:
    if term.op == "number" and term.data.denominator > 1:
        return "/".join(_decimal(part).text for part in term.data.as_integer_ratio())
    return flat_quotient(p, term).text if term.op == "div" else p(term)


def _power(p: Printer, term: Term) -> Printed:
    base, exponent = term.args
    if exponent is half and width(p(base)) <= MAX_UNBROKEN:
        return Printed(rf"\sqrt{{{p(base)}}}", Level.POWER)
    return Printed(f"{p(base, Level.ATOM)}^{{{_exponent(p, exponent)}}}", Level.POWER)


def _exp(p: Printer, term: Term) -> Printed:
    (x,) = term.args
    if x is ONE:
        return Printed(r"\mathrm{e}")
    if TALL.search(p(x)) or width(p(x)) > 10:
        return p.fallback(term)
    return Printed(rf"\mathrm{{e}}^{{{p(x)}}}", Level.POWER)


def _log(p: Printer, term: Term) -> Printed:
    """Without brackets where papers leave them out: log x, log s², log q(z), a fraction."""
    (x,) = term.args
    if p.show(x).level < Level.POWER or p(x).startswith(("(", r"\left(")):
        return Printed(r"\log" + p.bracket(p(x)), Level.POWER)
    return Printed(rf"\log {p(x)}", Level.PREFIXED)


def _polygamma(p: Printer, term: Term) -> Printed:
    order, x = term.args
    return Printed(p.call(r"\psi" if order is ZERO else rf"\psi^{{({p(order)})}}", p(x)))


def _piecewise(p: Printer, term: Term) -> Printed:
    rows = [
        p(value) + (r" & \text{otherwise}" if when is TRUE else rf" & \text{{if}}\ {p(when)}")
        for value, when in cases_of(term)
    ]
    return Printed(r"\begin{cases} " + r" \\ {}".join(rows) + r" \end{cases}", Level.NEGATIVE)


def _extreme(p: Printer, term: Term) -> Printed:
    body, index, first, last = term.args
    span = r" \le ".join(map(p, (first, index, last)))
    return prefixed(p, p.subscript(p.signs[term.op], span), body)


def _index(p: Printer, term: Term) -> Printed:
    family, *indices = term.args
    text = p.subscript(p(family, Level.POWER), p.listed(indices))
    return Printed(text, max(Level.POWER, p.show(family).level))


def _explicit(p: Printer, term: Term) -> Printed:
    rows = r" \\ {}".join(" & ".join(row) for row in rows_of(p, term))
    return Printed(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}")


def _independent(p: Printer, term: Term) -> Printed:
    if term.data is not None:
        return p.name(term.data)
    law, index, first, last = term.args
    if index not in law.free and first is ONE:
        return Printed(rf"{p(law, Level.ATOM)}^{{\otimes {p(last, Level.ATOM)}}}", Level.POWER)
    return ranged(p, term)


RULES: dict[str, Rule] = {
    **SHARED_RULES,
    **MATRIX_RULES,
    "number": signed(_number),
    "decimal": signed(lambda p, term: _decimal(term.data)),
    "mul": or_entrywise(signed(_product)),
    "div": signed(_quotient),
    "pow": _power,
    "exp": _exp,
    "log": _log,
    "binomial": lambda p, term: Printed(r"\binom{{{}}}{{{}}}".format(*map(p, term.args))),
    "polygamma": _polygamma,
    "piecewise": _piecewise,
    "greatest": _extreme,
    "least": _extreme,
    "independent": _independent,
    "index": _index,
    "explicit": _explicit,
}
