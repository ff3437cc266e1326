"""A result as HTML for a notebook, and how every template typesets formulas and prose."""

import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from derive.display.mathml import to_mathml
from derive.display.maths import Maths
from derive.display.prose import with_variables
from derive.display.theorems import ResultView, theorem_view
from derive.language.chains import Chain
from derive.language.names import COMMANDS

_HERE = "derive.display"
_UNBROKEN = '<span style="white-space: nowrap">{}</span>'
_PUNCTUATED = re.compile(r"<math(?:(?!<math).)*</math>[,.;:]")  # a line could start with the comma


def fragment(result: ResultView) -> str:
    """The result step by step, with styles that reach nothing outside it."""
    return render(_HERE, "fragment.html", result=result)


def unchecked(chain: Chain) -> str:
    """A chain as it was written, with no verdict."""
    view = theorem_view(chain, ())
    steps = [(Maths.sign(step.relation), Maths.of(step.rhs), step.reason) for step in chain.steps]
    return render(_HERE, "chain.html", view=view, steps=steps)


def render(package: str, template: str, **values: object) -> str:
    """A template of the package, which may use those that are here too."""
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> Environment:
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_HERE)]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
        finalize=_typeset,
    )
    made.filters |= {"prose": _prose, "display": lambda latex: _formula(latex, True)}
    return made


def _typeset(value: object) -> object:
    if isinstance(value, Maths):
        return _formula(value.latex, display=False)
    if isinstance(value, tuple):
        text = "".join(escape(_typeset(part)) for part in value)
        return Markup(_PUNCTUATED.sub(_UNBROKEN.format(r"\g<0>"), text))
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
    return _UNBROKEN.format(letter + found[2]) if found[2] else letter
