from pathlib import Path

import pytest

from derive.documents.document import Maths
from derive.documents.formats import blocks_of


def outline(name, text):
    def shown(block):
        if isinstance(block, Maths):
            return block.text
        if block.is_heading:
            return f"{block.level}:{block.text}"
        return f"<{block.opens}" if block.opens else block.closes and f"{block.closes}>"

    return " ".join(filter(None, map(shown, blocks_of(Path(name), text.encode()))))


def test_levels():
    text = r"\chapter{A}\section*{B}\begin{frame}[t]{C}\frametitle{D}\paragraph{E}"
    assert outline("a.tex", text) == "2:A 3:B 6:C 6:D 7:E"
    assert outline("a.md", "# A\n### B\nC\n---") == "1:A 3:B 2:C"


@pytest.mark.parametrize(
    ("preamble", "name", "kind"),
    [
        ("", "proof", "proof"),
        ("", "corollary*", "theorem"),
        (r"\newtheorem{a}[b]{Lemma}", "a", "theorem"),
        (r"\newtheorem*{prop}{Exercise}", "prop", "example"),
        (r"\newtheorem{a}{Standing Assumption}[section]", "a", "assumption"),
        (r"\declaretheorem[style=plain, name=Definition]{a}", "a", "definition"),
        (r"\newtheorem{a}{Aside}", "a", "remark"),
    ],
)
def test_environments(preamble, name, kind):
    text = rf"{preamble}\begin{{document}}\begin{{{name}}} $x$ \end{{{name}}} $y$"
    assert outline("a.tex", text) == f"<{kind} x {kind}> y"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("```{prf:lemma} Title\n:label: a\n$x$\n```", "theorem"),
        ("````{prf:proof}\n```\n$z$\n```\n$x$\n````", "proof"),
        (":::{admonition} Example: a coin\n$x$\n:::", "example"),
        ("::: {#def-name}\n::: {.callout-note}\n:::\n$x$\n:::", "definition"),
        ("::: proof\n- $x$\n:::", "proof"),
        ('!!! note "Remark"\n    $x$\n', "remark"),
    ],
)
def test_directives_and_divs(text, kind):
    assert outline("a.md", f"{text}\n$y$") == f"<{kind} x {kind}> y"


def test_marks_are_balanced():
    assert outline("a.tex", r"\end{proof} \begin{lemma} $x$") == "<theorem x theorem>"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "- $a$\n- $b$\n\n| $|c|$ | $d$ |\n|---|---|\n| $e$ | $f$ |"),
        ("a.tex", r"\item $a$ \item $b$ \begin{tabular}{ll} $|c|$ & $d$ \\ $e$ & $f$"),
    ],
)
def test_items_and_cells_are_set_off(name, text):
    blocks = blocks_of(Path(name), text.encode())
    page = "".join("$" if isinstance(block, Maths) else block.text for block in blocks)
    assert [part.count("$") for part in page.split("\n\n") if "$" in part] == [1] * 6
