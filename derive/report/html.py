"""index.html, which needs no script and no network, and fragments of it for notebooks."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from derive.language.chains import Chain
from derive.language.names import COMMANDS
from derive.report.mathml import to_mathml
from derive.report.maths import Maths
from derive.report.prose import with_variables
from derive.report.theorems import Judged, theorems
from derive.report.view import Report
from derive.results import ChainResult, DerivationResult


def document(report: Report) -> str:
    return render("page.html", report=report)


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def fragment(result: Judged) -> str:
    """The result step by step, with styles that reach nothing outside it."""
    whole = result if isinstance(result, DerivationResult) else None
    template = _environment().get_template("fragment.html")
    return template.render(whole=whole, theorems=theorems(result))


def unchecked(chain: Chain) -> str:
    """A chain as it was written, with no verdict."""
    (view,) = theorems(ChainResult(chain, ()))
    steps = [(Maths.sign(step.relation), Maths.of(step.rhs), step.reason) for step in chain.steps]
    return render("chain.html", view=view, steps=steps)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
        finalize=_typeset,
    )
    environment.filters |= {"prose": _prose, "display": lambda latex: _formula(latex, True)}
    return environment


def _typeset(value: object) -> object:
    if isinstance(value, Maths):
        return _formula(value.latex, display=False)
    if isinstance(value, tuple):
        return Markup().join(escape(_typeset(part)) for part in value)
    return value


def _formula(latex: str, display: bool) -> Markup:
    return Markup(to_mathml(latex, display))


def _prose(text: str) -> Markup:
    return Markup(with_variables(text, _words, lambda latex: to_mathml(latex, False)))


def _words(text: str) -> str:
    """Greek letters take the formulas' font, or the φ of a reason would differ from theirs."""
    return re.sub(r"([α-ωϕϵ∇ℓ])(-[A-Za-z]+)?", _letter, escape(text))


def _letter(found: re.Match[str]) -> str:
    if found[1] not in COMMANDS:
        return found[0]
    letter = to_mathml("\\" + COMMANDS[found[1]], False)
    return f'<span style="white-space: nowrap">{letter}{found[2]}</span>' if found[2] else letter
