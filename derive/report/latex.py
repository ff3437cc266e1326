"""derivations.tex: the report as the appendix of a paper."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.display.maths import SHORT, Maths, pieces
from derive.display.prose import printable, with_scripts, with_variables
from derive.display.theorems import Sentence
from derive.language.latex import width
from derive.report.tex_text import declarations, escape
from derive.report.view import Report


class _Latex(str):
    """Already LaTeX. The template escapes every other value."""


def document(report: Report) -> str:
    return render("body.tex", report=report)


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("derive.report"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
        finalize=_typeset,
    )
    environment.filters |= {
        "message": _message,
        "prose": _prose,
        "formula": _formula,
        "file": _Latex,
    }
    body = environment.get_template(template).render(values)
    characters = _Latex(declarations(body))
    return environment.get_template("preamble.tex").render(characters=characters) + body


def _typeset(value: object) -> str:
    if isinstance(value, _Latex):
        return value
    if isinstance(value, Maths):
        return f"${_formula(value.latex, display=False)}$"
    if isinstance(value, tuple):
        return "".join(map(_typeset, value))
    return escape(printable(str(value)))


def _message(part: str | Maths | Sentence) -> _Latex:
    """With the scripts of its plain symbols raised and lowered."""
    if isinstance(part, tuple):
        return _Latex("".join(map(_message, part)))
    if isinstance(part, Maths):
        return _Latex(_typeset(part))
    return _Latex(with_scripts(part, _typeset, r"\textsubscript{{{}}}", r"\textsuperscript{{{}}}"))


def _prose(text: str) -> _Latex:
    return _Latex(with_variables(text, escape, lambda name: f"${name}$"))


def _formula(latex: str, display: bool = True) -> _Latex:
    """Let TeX break the formula, outside brackets if it can, and shrink what cannot break."""
    text = ""
    for piece in pieces(latex, display):
        if text:
            text += rf"\brk{{{min(max(piece.depth, 0), 9)}}}"
        text += rf"\fitmaths{{{piece.latex}}}" if width(piece.latex) > SHORT else piece.latex
    return _Latex(text)
