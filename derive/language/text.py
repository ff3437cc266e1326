"""Terms as one line of plain text, in the order that their author wrote."""

from derive.language.functions import cases_of
from derive.language.matrix_printing import MATRIX_RULES, or_entrywise, rows_of, written
from derive.language.names import unicode_name
from derive.language.operators import spellings
from derive.language.printing import (
    SHARED_RULES,
    Level,
    Printed,
    Printer,
    Rule,
    digits,
    flat_quotient,
    ranged,
    signed,
)
from derive.language.terms import ZERO, Term, Variable, half

SIGNS = {
    **{sign: f" {sign} " for sign in ("+", "-", "=", "<", ">", "|", "and", "or", "with")},
    **{"<=": " ≤ ", ">=": " ≥ ", "!=": " ≠ ", "||": " ‖ ", "~": "~", "neg": "-", "...": "…"},
    **{"pi": "π", "euler_gamma": "γ", "infinity": "∞", "true": "true", "false": "false"},
    **{"E": "E", "KL": "KL", "prime": "′", "partial": "∂", "not": "not ", "implies": " ⇒ "},
    **{"sum": "Σ", "product": "Π", "greatest": "max", "least": "min", "independent": "⊗"},
    **{"integral": "∫", "dx": " d", "limit": "lim", "to": "→", "is": " is ", "in": " in "},
    **{"d": "d", "d/dx": "{d}{order}/{d}{x}{order}", "nabla": "∇{order}_{x}", "at": "({})|"},
    **{"matmul": "·", "hadamard": " ⊙ ", "transpose": "ᵀ", "inverse": "⁻¹", "property": " is {}"},
    **{"identity": "I", "unit": "e", "ones": "1", "squared_norm": "‖{}‖²"},
    "gaussian": "MultivariateNormal",
    "/": "/",
    "before primes": "",
    "forall": " for all ",
    "is_integer": " is an integer",
    "finite": " is finite",
    "normalised": " has a density that is nonnegative and of total mass 1",
    "mutually_independent": " are independent",
    "every index": "i",
    "dominated": " has a dominated derivative in ",
}
_FUNCTION_NAMES = spellings("text") | {"trace": "tr"}


def to_text(term: Term, *, typeset: bool = False, subscripts: bool = False) -> str:
    """Symbols appear under their names (`sigma2`) or, if `typeset`, as in a report (σ²).

    With `subscripts`, `x[t]` is `x_t`, as on a page.
    """
    rules = RULES | {"index": _subscripted, "entry": _subscripted} if subscripts else RULES
    printer = _TextPrinter(rules, SIGNS)
    printer.typeset = typeset
    return printer.render(term)


class _TextPrinter(Printer):
    typeset = False

    def name(self, label: Variable) -> Printed:
        text = unicode_name(label) if self.typeset else label.name
        return Printed(text, Level.POWER if text.endswith(tuple("⁰¹²³⁴⁵⁶⁷⁸⁹*")) else Level.ATOM)

    def function(self, op: str) -> str:
        return _FUNCTION_NAMES.get(op, op)


def _subscripted(p: Printer, term: Term) -> Printed:
    printed = RULES[term.op](p, term)
    base, _, indices = printed.text.partition("[")
    is_plain = term.args[0].op == "symbol" and "_" not in base
    return Printed(p.subscript(base, indices[:-1])) if is_plain else printed


def _decimal(value: int) -> str:
    return "e".join(filter(None, digits(value)))


def _number(p: Printer, term: Term) -> Printed:
    if term.data.denominator == 1:
        return Printed(_decimal(term.data.numerator))
    return Printed("/".join(map(_decimal, term.data.as_integer_ratio())), Level.QUOTIENT)


def _product(p: Printer, term: Term) -> Printed:
    factors, level = p.factors(term.args)
    return Printed("·".join(factors), level)


def _power(p: Printer, term: Term) -> Printed:
    base, exponent = term.args
    if exponent is half:
        return Printed(p.call("sqrt", p(base)))
    if exponent.op == "number" and p(exponent).lstrip("-").isdigit():
        return Printed(p(base, Level.ATOM) + p.raised(p(exponent)), Level.POWER)
    return Printed(f"{p(base, Level.ATOM)}^{p(exponent, Level.ATOM)}", Level.POWER)


def _polygamma(p: Printer, term: Term) -> Printed:
    order, x = term.args
    return Printed(p.call("digamma", p(x))) if order is ZERO else p.fallback(term)


def _piecewise(p: Printer, term: Term) -> Printed:
    cases = [
        f"{p(value)} otherwise" if when.op == "truth" and when.data else f"{p(value)} if {p(when)}"
        for value, when in cases_of(term)
    ]
    return Printed(p.bracket("; ".join(cases), "{}"))


RULES: dict[str, Rule] = {
    **SHARED_RULES,
    **MATRIX_RULES,
    "number": signed(_number),
    "decimal": signed(lambda p, term: Printed(_decimal(term.data))),
    "index": lambda p, term: Printed(p.call(p(term.args[0]), p.listed(term.args[1:]), "[]")),
    "mul": or_entrywise(signed(_product)),
    "div": signed(flat_quotient),
    "pow": _power,
    "polygamma": _polygamma,
    "piecewise": _piecewise,
    "independent": lambda p, term: ranged(p, term) if term.data is None else p.name(term.data),
    "explicit": lambda p, term: Printed(written(rows_of(p, term))),
}
