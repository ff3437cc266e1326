from pathlib import Path

import pytest

from derive.documents.document import Maths, Prose
from derive.documents.formats import document_of


def read(text, name="paper.tex"):
    return document_of(Path(name), text.encode())


def formulas(text, name="paper.tex"):
    found = [block for block in read(text, name).blocks if isinstance(block, Maths)]
    return [formula.fault or formula.text.replace(" ", "") for formula in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newif\ifa \ifa $x$ \else $y$ \fi \atrue \ifa $z$ \else $w$ \fi", "y z"),
        (r"\iftrue \iffalse $x$ \else $y$ \fi \else \ifx ab \fi $z$ \fi $w$", "y w"),
        (r"\iffalse $a \iff b$ \newif\ifa \ifcsdef{a}{}{} \fi $x$", "x"),
        (r"\def\a{x}\ifdefined\a\else\def\a{y}\fi \ifx\b\undefined\def\b{z}\fi $\a\b$", "xz"),
        (r"\def\v{12}\ifnum\v>3 $x$\else $y$\fi \if0 $z$ \fi", "x"),
        (r"\let\ifa\iffalse \ifa\endinput\fi $x$ \endinput $y$", "x"),
        (r"\def\a#1{\ifx\relax#1\relax 0\else#1\fi}$\a{}$ $\a\mu$", r"0 \mu"),
        (r"\newcommand\a[1][]{E\ifthenelse{\equal{#1}{}}{}{_#1}}$\a$ $\a[q]$", "E E_q"),
        (r"\newtoggle{a}\toggletrue{a}\iftoggle{a}{$x$}{$y$}", "x"),
        (r"\ifthenelse{\isodd{1}}{$x$}{$y$} \ifpdf $z$ \else $w$ \fi", "x y z w"),
        (r"\def\a{x}{\def\a{y}$\a$}$\a$ {\gdef\a{z}}$\a$", "y x z"),
        (r"\begin{proof}\def\mu{y}$\mu$\end{proof}$\mu$", r"y \mu"),
        (r"\begingroup\def\a{y}\global\let\b\a\endgroup $\a\b$", r"\ay"),
        (r"\documentclass{a}\AtBeginDocument{\def\a{x}}\begin{document}$\a$", "x"),
        (r"\def\a{x}\edef\b{\a}\def\a{y}$\b$", "x"),
        (r"\def\a(#1,#2){#2#1}$\a(x,y)$", "yx"),
        (r"\def\[#1\]{\begin{align}#1\end{align}}\[x\]", r"\begin{align}x\end{align}"),
        (r"\def\a#1{\def\b##1{#1##1}}\a{x}$\b{y}$", "xy"),
        (r"\def\a{\@ifstar{x}{y}}$\a*\a$", "xy"),
        (r"\NewDocumentCommand\a{s O{2} m}{#3^#2\IfBooleanT{#1}{!}}$\a{x}\a*[3]y$", "x^2y^3!"),
        (r"\newenvironment{eq}[1][a]{\[#1=}{\]}\begin{eq}[b]x\end {eq}", "b=x"),
        (r"\NewEnviron{eq}{\[\BODY\]}\begin{eq}x\end{eq}", "x"),
        (
            r"\newenvironment{eq}{\align}{\endalign}\begin{eq}x\end{eq}",
            r"\begin{align}x\end{align}",
        ),
        (r"\DeclarePairedDelimiterX\a[2](){#1\delimsize|#2}$\a[\big]pq$", r"\left(p|q\right)"),
        (r"\DeclarePairedDelimiterXPP\a[1]{E}[]{_2}{#1}$\a*{x}$", r"E\left[x\right]_2"),
        (r"\begin{empheq}[box=\fbox]{align*}x\end{empheq}", r"\begin{align}x\end{align}"),
        (
            r"\begin{IEEEeqnarray*}{rCl}x&=&y\IEEEnonumber\end{IEEEeqnarray*}",
            r"\begin{eqnarray}x&=&y\end{eqnarray}",
        ),
    ],
)
def test_what_tex_would_print(text, expected):
    assert formulas(text) == expected.split()


def test_a_loop_defines_a_macro_for_each_letter():
    text = r"""\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}
        \def\one#1{\expandafter\def\csname v#1\endcsname{\bm{#1}}}
        \each abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\each $\va\vZ$"""
    assert formulas(text) == [r"\bm{a}\bm{Z}"]


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (r"\dv{f}{x}", r"\frac{\mathrm{d}f}{\mathrm{d}x}"),
        (r"\dv[2]{x} f", r"\frac{\mathrm{d}^{2}}{\mathrm{d}x^{2}}f"),
        (r"\pdv{f}{x}{y}", r"\frac{\partial^2f}{\partialx\partialy}"),
        (r"\qty(a(b)) \abs{c}", r"\left(a(b)\right)\left|c\right|"),
        (r"\dd{x} \dd y", r"\,\mathrm{d}x\,\mathrm{d}y"),
        (r"\mqty[a & b]", r"\begin{bmatrix}a&b\end{bmatrix}"),
    ],
)
def test_physics_once_it_is_loaded(use, expected):
    assert formulas(rf"\usepackage{{bm, physics}} ${use}$") == [expected]
    assert formulas(rf"$\require{{physics}} {use}$", "a.md") == [expected]
    assert formulas(f"${use}$") == [use.replace(" ", "")]


def test_a_formula_that_rests_on_an_undecided_condition_is_not_read():
    assert "cannot decide" in formulas(r"$a \ifodd\value{page} + \else - \fi b$")[0]


def test_a_style_does_not_hide_the_outline():
    text = r"\def\section{\@start}\newenvironment{proof}{\par}{}\section{A}\begin{proof}\end{proof}"
    blocks = read(text).blocks
    assert Prose("A", True, 3) in blocks and Prose("", closes="proof") in blocks


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tex", r"\iffalse", "never closed"),
        ("a.tex", r"\begin{tikzpicture} $a = b$ \end{tikzpicture}", "tikzpicture"),
        ("a.md", "    $$a = b$$", "indented"),
        ("a.md", "%% $a = b$ %%", "%%"),
        ("a.md", "```{eval-rst}\n.. math:: a = b\n```", "eval-rst"),
        ("a.md", "{{< include absent.qmd >}}", "no such file"),
    ],
)
def test_what_is_skipped_is_said(name, text, cause):
    text = f"Words.\n\n{text}\n\n$x$"
    ((place, words),) = read(text, name).skipped
    assert place.line == 3 and cause in words and formulas(text, name) == ["x"]
