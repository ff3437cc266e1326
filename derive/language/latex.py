"""Terms as LaTeX for maths mode, in the order that their author wrote.

It needs amsmath and amssymb. Binary signs have a space on each side: reports break lines there.
"""

import re
from fractions import Fraction
from itertools import pairwise

from derive.language.functions import cases_of
from derive.language.matrix_printing import MATRIX_LATEX, with_matrices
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
    is_whole_line,
    over_outcomes,
    prefixed,
    ranged,
    repeated_derivative,
    signed,
)
from derive.language.terms import ONE, TRUE, ZERO, Term, Variable, half, infinity_sign

# A fraction, root or exponent cannot break across lines, so past this width it is written flat.
MAX_UNBROKEN = 44


def _words(text: str) -> str:
    return rf"\ \text{{{text}}}\ "


SIGNS = {
    **{sign: f" {sign} " for sign in ("+", "-", "/", "=", "<", ">")},
    **{word: _words(word) for word in ("and", "or", "with")},
    **{"<=": r" \le ", ">=": r" \ge ", "!=": r" \ne ", "|": r" \mid ", "||": r"\,\|\,"},
    **{"~": r" \sim ", "neg": "-", "...": r"\cdots", "prime": "'", "partial": r"\partial"},
    **{"pi": r"\pi", "euler_gamma": r"\gamma", "infinity": r"\infty"},
    **{"true": r"\text{true}", "false": r"\text{false}", "not": r"\text{not}\ "},
    **{"E": r"\mathbb{E}", "KL": r"\mathrm{KL}", "implies": r" \Rightarrow "},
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
_FUNCTION_NAMES["stop_gradient"] = r"\operatorname{sg}"
TALL = re.compile(r"\\(?:frac|sum|prod|int|binom|begin|bigotimes)(?![a-z])")
_INVISIBLE = re.compile(r"\\(?:left|right|math[a-z]+|operatorname|text|frac|[,!])|[{}_^ ]")


def to_latex(term: Term) -> str:
    return _LatexPrinter().render(term)


def width(latex: str) -> int:
    """Roughly how many characters wide it is, with the parts of a fraction side by side."""
    shown = re.sub(r"\\[A-Za-z]+", "x", _INVISIBLE.sub("{}", latex)).replace("{}", "")
    # A character that the fonts lack is spelled out as its code point.
    return sum(1 if character.isascii() else 6 for character in shown)


class _LatexPrinter(Printer):
    is_latex = True

    def __init__(self) -> None:
        super().__init__()
        self.rules, self.signs = RULES, SIGNS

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

    def fallback(self, term: Term) -> Printed:
        head = _FUNCTION_NAMES.get(term.op) or latex_name(Variable(term.op.replace("_", " ")))
        return Printed(self.call(head, self.listed(term.args)))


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


def _integral(p: Printer, term: Term) -> Printed:
    body, variable, *ends = term.args
    limits = "_{{{}}}^{{{}}}".format(*map(p, ends)) if ends and not is_whole_line(term) else ""
    text = rf"\int{limits} {p(body, Level.QUOTIENT)}\,\mathrm{{d}}{p(variable)}"
    return Printed(text, Level.PREFIXED)


def _extreme(sign: str) -> Rule:
    def show(p: Printer, term: Term) -> Printed:
        body, index, first, last = term.args
        return prefixed(p, p.subscript(sign, r" \le ".join(map(p, (first, index, last)))), body)

    return show


def _independent(p: Printer, term: Term) -> Printed:
    if term.data is not None:
        return p.name(term.data)
    law, index, first, last = term.args
    if index not in law.free and first is ONE:
        return Printed(rf"{p(law, Level.ATOM)}^{{\otimes {p(last, Level.ATOM)}}}", Level.POWER)
    return ranged(r"\bigotimes")(p, term)


def _limit(p: Printer, term: Term) -> Printed:
    body, variable, target = term.args
    two_sided = infinity_sign(target) or term.data == "+-"
    end = p(target) if two_sided else f"{p(target, Level.ATOM)}^{{{term.data}}}"
    return prefixed(p, rf"\lim_{{{p(variable)} \to {end}}}", body)


def _partial(p: Printer, term: Term) -> Printed:
    body, member = term.args
    fraction = _fraction(r"\partial", rf"\partial {p(member)}").text
    return prefixed(p, rf"\nabla_{{{p(member)}}}" if term.data == "nabla" else fraction, body)


def _derivative(p: Printer, term: Term) -> Printed:
    _, variable, at = term.args
    body, order = repeated_derivative(term)
    raised = f"^{{{order}}}" if order > 1 else ""
    d = r"\partial" if body.free - {variable} else r"\mathrm{d}"
    if term.data == "nabla":
        head = rf"\nabla_{{{p(variable)}}}{raised}"
    else:
        below = p(variable, Level.ATOM if raised else Level.POWER)
        head = _fraction(d + raised, f"{d} {below}{raised}").text
    printed = prefixed(p, head, body)
    if at is variable:
        return printed
    return Printed(rf"\left.{printed.text}\right|_{{{p(variable)}={p(at)}}}", Level.PREFIXED)


def _smooth(p: Printer, term: Term) -> Printed:
    data = term.data
    function = p(Term("apply", data.shown, data.function))
    variables = p.listed(data.shown[position] for position in data.positions)
    text = f"{function}{_words('is')}C^{{{data.order}}}{_words('in')}{variables}"
    return Printed(text, Level.RELATION)


RULES: dict[str, Rule] = SHARED_RULES | {
    "number": signed(_number),
    "decimal": signed(lambda p, term: _decimal(term.data)),
    "mul": signed(_product),
    "div": signed(_quotient),
    "pow": _power,
    "exp": _exp,
    "log": _log,
    "binomial": lambda p, term: Printed(r"\binom{{{}}}{{{}}}".format(*map(p, term.args))),
    "polygamma": _polygamma,
    "piecewise": _piecewise,
    "integral": _integral,
    "measure": lambda p, term: over_outcomes(p, term) or _integral(p, term),
    "sum": ranged(r"\sum"),
    "product": ranged(r"\prod"),
    "greatest": _extreme(r"\max"),
    "least": _extreme(r"\min"),
    "independent": _independent,
    "limit": _limit,
    "derivative": _derivative,
    "partial": _partial,
    "smooth": _smooth,
}
RULES |= with_matrices(dict(RULES), MATRIX_LATEX)
