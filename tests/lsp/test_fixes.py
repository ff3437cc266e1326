import threading

import pytest

from derive import service
from derive.frontends.lsp import fixes, messages
from derive.frontends.lsp.reports import Checker

MACROS = r"""\newcommand{\vx}{\mathbf{x}} \newcommand{\sig}{\sigma}
\newcommand{\sq}[1]{\left(#1\right)^2}
"""
MATRICES = r"Let $A, B \in \mathbb{R}^{n \times n}$ and $\vx \in \mathbb{R}^n$. "


@pytest.fixture
def fixed(tmp_path):
    """The text after each fix that is offered."""

    def texts(text, name="paper.tex"):
        checker, path, is_stale = Checker(), tmp_path.resolve() / name, threading.Event()
        report = checker.report(path, {path: text}, is_stale, None, lambda part: None)
        groups = messages.groups(report.note)
        assert groups
        return [fix.applied(text) for one in groups for fix in checker.fixes(report, one, is_stale)]

    return texts


@pytest.mark.parametrize(
    ("lead", "left", "wrong", "right"),
    [
        ("", "(a+b)^2", "= a^2 - 2ab + b^2", "= a^2 + 2ab + b^2"),
        ("", "(a+b)^2", "= a^2 + b^2", "= a^2 + b^2 + 2ab"),
        ("", r"\frac{d}{dx} e^{-x}", "= e^{-x}", "= -e^{-x}"),
        ("", r"\frac{d}{dx} (-\cos x)", r"= -\sin x", r"= \sin x"),
        ("", r"\int_0^1 x^2 dx", r"= \frac12", r"= \frac13"),
        ("", r"\sq{a-b}", r"= \sq{a+b} + 4ab", r"= \sq{a+b} - 4ab"),
        ("", r"4ab + \sq{a - b}", r"= \sq{a - b} - 4ab", r"= \sq{a - b} + 4ab"),
        ("", r"\log \frac{1}{\sqrt{2\pi}}", r"= -\log(2\pi)", r"= -\frac{\log(2\pi)}{2}"),
        ("", "(a - b)^2 + 2ab = a^2 + b^2", r"\leq 2ab", r"\ge 2ab"),
        ("", r"\arg\max_x -(f(x))^2", r"= \arg\max_x (f(x))^2", r"= \arg\min_x (f(x))^2"),
        (
            "",
            r"\sum_{i=1}^n (x_i y_i)^2",
            r"= \sum_{i=1}^n x_i^2 y_i",
            r"= \sum_{i=1}^n x_i^2 y_i^2",
        ),
        (MATRICES, r"(AB)^\top", r"= A^\top B^\top", r"= B^\top A^\top"),
        (MATRICES, r"\nabla_{\vx} \vx^\top \vx", r"= \vx", r"= 2 \vx"),
    ],
)
def test_a_mend_is_written_in_the_authors_tex(fixed, lead, left, wrong, right):
    before, after = (rf"{MACROS}{lead}\[ {left} {side} \]" for side in (wrong, right))
    assert fixed(before) == [after]


def test_no_fix_is_offered_that_does_not_mend_the_step(fixed, monkeypatch):
    assert fixed(r"\newcommand{\rhs}{a^2 - 2ab + b^2} \[ (a+b)^2 = \rhs \]") == []
    monkeypatch.setattr(fixes.Spelling, "of", lambda *_: "+ 3ab")
    assert fixed(r"\[ (a+b)^2 = a^2 - 2ab + b^2 \]") == []


@pytest.mark.parametrize(
    ("body", "declaration"),
    [
        ("We have\n" r"\[ \sqrt{\sig^2} = \sig \]", r"\sig > 0"),
        (r"\[ \sqrt{\sigma_i^2} = \sigma_i \]", r"\sigma_i > 0"),
        (r"\[ \frac{x^2}{x} = x \]", r"x \ne 0"),
        (MATRICES + r"\[ \nabla_{\vx} \vx^\top A \vx = 2 A \vx \]", "$A$ is symmetric"),
    ],
)
def test_a_declaration_is_put_before_the_paragraph(fixed, tmp_path, body, declaration):
    [text] = fixed(MACROS + body)
    assert text == f"{MACROS}% derive: {declaration}\n\n{body}"
    assert service.check_text(text, tmp_path / "paper.tex").steps[-1].verdict == "proved"


@pytest.mark.parametrize(
    ("name", "body", "comment"),
    [
        ("a.md", "Then\r\n\r\n$$\\frac{x^2}{x} = x$$\r\n", "<!-- derive: x \\ne 0 -->\r\n\r\n"),
        ("a.rst", "Then\n\n.. math:: \\frac{x^2}{x} = x\n", ".. derive: x \\ne 0\n\n"),
    ],
)
def test_a_declaration_is_a_comment_of_the_format(fixed, name, body, comment):
    assert fixed(body, name) == [comment + body]


def test_a_claim_that_is_not_proved_is_never_declared(fixed):
    text = r"""Hence \begin{equation} u v = v + 1 \label{b} \end{equation}
    and \[ 2 u v \overset{\eqref{b}}{=} 2 v + 2 \]"""
    assert fixed(text) == []
