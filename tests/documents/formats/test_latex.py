from pathlib import Path

import pytest

from derive.documents.document import Maths, Prose
from derive.documents.formats import document_of
from derive.errors import InputError


def read(text, path=Path("paper.tex")):
    return document_of(path, text.encode())


def maths(text, path=Path("paper.tex")):
    return [block for block in read(text, path).blocks if isinstance(block, Maths)]


@pytest.mark.parametrize(
    ("definition", "use", "expanded"),
    [
        (r"\newcommand{\E}[1]{E[#1]}", r"\E{\E x}", "E[E[x]]"),
        (r"\newcommand*\n[2][2]{#2_#1}", r"\n{x} \n[1]{y}", "x_2 y_1"),
        (r"\def\f#1#2{\alpha#1#2}", r"\f xy", r"\alpha xy"),
        (r"\def\a{\b}\def\b#1{(#1)}", r"\a{x}", "(x)"),
        (r"\def\a{x}", r"\ab \beta\a", r"\ab \beta x"),
        (r"\DeclareMathOperator*{\tr}{tr}", r"\tr A", r"\operatorname{tr} A"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x}", r"\left| x \right|"),
        (r"\let\old\log\renewcommand{\log}{2\old}", r"\log x", r"2\log x"),
        (r"\def\a{x}\providecommand{\a}{y}", r"\a", "x"),
    ],
)
def test_macros_in_latex_and_in_markdown(definition, use, expanded):
    for name, text in [("a.tex", definition), ("a.md", definition), ("a.md", f"${definition}$")]:
        assert [m.text for m in maths(f"{text}\n\n${use}$", Path(name))] == [expanded]


def test_an_argument_keeps_its_place_and_a_body_takes_that_of_its_use():
    (formula,) = maths("\\def\\be{\\[}\\def\\f#1{(#1)}\n\\be \\f{\nx} \\]")
    assert formula.text == "(\nx)"
    assert [(p.line, p.column) for p in formula.places[:3]] == [(2, 5), (2, 8), (3, 1)]


@pytest.mark.parametrize(
    "definition", [r"\def\a{\a}", r"\def\a{\b\b}\def\b{x\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}"]
)
def test_a_macro_that_includes_itself_spoils_one_formula(definition):
    first, second = maths(definition + r"$\a = 1$ $x = x$")
    assert first.fault.startswith(r"\a ") and not second.fault


def test_expansion_is_limited_for_the_whole_document():
    with pytest.raises(InputError, match="expand"):
        maths(r"\def\a#1{\a{#1#1}}" + r"$\a x$ " * 100)


@pytest.mark.parametrize(
    "text",
    [
        "% $1 = 2$",
        r"\verb|$1 = 2$| \$3 \url{a$b}",
        "\\begin{verbatim}\n$1 = 2$\n\\end{verbatim}",
        r"\iffalse \ifx ab \fi $1 = 2$ \fi",
        r"a \\[2pt] b \newenvironment{e}{\[}{\]}",
        r"\title{$1 = 2$} \begin{document}",
    ],
)
def test_what_is_not_maths(text):
    assert [m.text for m in maths(text + "\n$x = y$ \\end{document} $3 = 4$")] == ["x = y"]


def test_comments_inside_a_formula():
    text = "\\begin{align} a % = 1\n % derive: a > 0\n % derive: skip\n = 5\\% \\end{align}"
    declared, formula = maths(text)
    assert (declared.text, declared.is_declaration) == ("a > 0", True)
    assert formula.is_skipped and formula.text == r"\begin{align} a = 5\% \end{align}"


def test_an_unclosed_formula_ends_with_its_paragraph():
    first, second = maths("$a = b\n\n$c \\text{ if $d$}$")
    assert first.fault and second.text == r"c \text{ if $d$}"


def test_prose():
    blocks = read(r"\section{R\'enyi} \begin{proof} By~\cref{a}, \emph{so}").blocks
    assert Prose("Rényi", is_heading=True, level=3) in blocks
    assert blocks[-2].text.strip() == r"By \eqref{a}, so"
    assert Prose("", opens="proof") in blocks


def test_input_reads_only_within_the_folder_and_never_itself(tmp_path):
    folder = tmp_path / "paper"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text("$1 = 2$")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    (folder / "own.sty").write_text(r"\def\a{y}")
    (folder / "part.tex").write_text("\n$x = \\a$ \\input part")
    text = r"\usepackage{own}\input{part}\input{../outside}\input{link}\input{absent} $z$"
    document = read(text, folder / "main.tex")
    first, last = (block for block in document.blocks if isinstance(block, Maths))
    assert (first.text, first.places[0].path.name, first.places[0].line) == ("x = y", "part.tex", 2)
    assert document.atlas.order(first.places[0]) < document.atlas.order(last.places[0])
    assert [message.partition(": ")[2] for _, message in document.problems] == [
        "it includes itself",
        *["it is outside the project"] * 2,
        "there is no such file",
    ]
