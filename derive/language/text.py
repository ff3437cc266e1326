"""Terms as one line of plain text, in the order that their author wrote."""

from derive.language.functions import cases_of
from derive.language.matrix_printing import MATRIX_TEXT, with_matrices
from derive.language.names import SUPERSCRIPTS, unicode_name
from derive.language.operators import spellings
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
from derive.language.terms import ZERO, Term, Variable, half, infinity_sign

SIGNS = {
    **{sign: f" {sign} " for sign in ("+", "-", "=", "<", ">", "|", "and", "or", "with")},
    **{"<=": " ≤ ", ">=": " ≥ ", "!=": " ≠ ", "||": " ‖ ", "~": "~", "neg": "-", "...": "…"},
    **{"pi": "π", "euler_gamma": "γ", "infinity": "∞", "true": "true", "false": "false"},
    **{"E": "E", "KL": "KL", "prime": "′", "partial": "∂", "not": "not ", "implies": " ⇒ "},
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
_FUNCTION_NAMES = spellings("text")


def to_text(term: Term, *, typeset: bool = False, subscripts: bool = False) -> str:
    """Symbols appear under their names (`sigma2`) or, if `typeset`, as in a report (σ²).

    With `subscripts`, `x[t]` is `x_t`, as on a page.
    """
    printer = _TextPrinter(typeset)
    if subscripts:
        printer.rules = RULES | {"index": _subscripted, "entry": _subscripted}
    return printer.render(term)


class _TextPrinter(Printer):
    def __init__(self, typeset: bool) -> None:
        super().__init__()
        self.rules, self.signs, self._typeset = RULES, SIGNS, typeset

    def name(self, label: Variable) -> Printed:
        text = unicode_name(label) if self._typeset else label.name
        return Printed(text, Level.POWER if text.endswith(tuple("⁰¹²³⁴⁵⁶⁷⁸⁹*")) else Level.ATOM)

    def bracket(self, text: str, pair: str = "()") -> str:
        return pair[0] + text + pair[1]

    def call(self, head: str, inside: str, pair: str = "()") -> str:
        return head + self.bracket(inside, pair)

    def script(self, text: str) -> str:
        return text if text.isalnum() or text == "∞" else "{" + text + "}"

    def subscript(self, base: str, script: str) -> str:
        return f"{base}_{self.script(script)}"

    def fallback(self, term: Term) -> Printed:
        head = _FUNCTION_NAMES.get(term.op, term.op)
        return Printed(self.call(head, self.listed(term.args)))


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
        return Printed(p(base, Level.ATOM) + p(exponent).translate(SUPERSCRIPTS), Level.POWER)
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


def _integral(p: Printer, term: Term) -> Printed:
    body, variable, *ends = term.args
    limits = "_{}^{}".format(*(p.script(p(end)) for end in ends)) if ends else ""
    head = "∫" if is_whole_line(term) else "∫" + limits
    return Printed(f"{head} {p(body, Level.QUOTIENT)} d{p(variable)}", Level.PREFIXED)


def _independent(p: Printer, term: Term) -> Printed:
    return ranged("⊗")(p, term) if term.data is None else p.name(term.data)


def _limit(p: Printer, term: Term) -> Printed:
    body, variable, target = term.args
    side = "" if infinity_sign(target) else {"+": "⁺", "-": "⁻", "+-": ""}[term.data]
    end = p(target, Level.ATOM) + side if side else p(target)
    return prefixed(p, f"lim_{{{p(variable)}→{end}}}", body)


def _partial(p: Printer, term: Term) -> Printed:
    body, member = term.args
    head = p.subscript("∇", p(member)) if term.data == "nabla" else f"∂/∂{p(member)}"
    return prefixed(p, head, body)


def _derivative(p: Printer, term: Term) -> Printed:
    _, variable, at = term.args
    body, order = repeated_derivative(term)
    raised = str(order).translate(SUPERSCRIPTS) if order > 1 else ""
    d = "∂" if body.free - {variable} else "d"
    if term.data == "nabla":
        head = p.subscript("∇" + raised, p(variable))
    else:
        head = f"{d}{raised}/{d}{p(variable, Level.ATOM)}{raised}"
    printed = prefixed(p, head, body)
    if at is variable:
        return printed
    return Printed(f"({printed.text})|_{{{p(variable)}={p(at)}}}", Level.POWER)


def _smooth(p: Printer, term: Term) -> Printed:
    data = term.data
    function = p(Term("apply", data.shown, data.function))
    variables = p.listed(data.shown[position] for position in data.positions)
    order = str(data.order).translate(SUPERSCRIPTS)
    return Printed(f"{function} is C{order} in {variables}", Level.RELATION)


RULES: dict[str, Rule] = SHARED_RULES | {
    "number": signed(_number),
    "decimal": signed(lambda p, term: Printed(_decimal(term.data))),
    "index": lambda p, term: Printed(p.call(p(term.args[0]), p.listed(term.args[1:]), "[]")),
    "mul": signed(_product),
    "div": signed(flat_quotient),
    "pow": _power,
    "polygamma": _polygamma,
    "piecewise": _piecewise,
    "integral": _integral,
    "measure": lambda p, term: over_outcomes(p, term) or _integral(p, term),
    "sum": ranged("Σ"),
    "product": ranged("Π"),
    "greatest": ranged("max"),
    "least": ranged("min"),
    "independent": _independent,
    "limit": _limit,
    "derivative": _derivative,
    "partial": _partial,
    "smooth": _smooth,
}
RULES |= with_matrices(dict(RULES), MATRIX_TEXT)
