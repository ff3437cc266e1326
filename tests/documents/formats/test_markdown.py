from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.documents.document import Maths, Prose
from derive.documents.formats import blocks_of, document_of
from derive.errors import InputError


def maths(text, name="note.md"):
    return [b for b in blocks_of(Path(name), text.encode()) if isinstance(b, Maths)]


def texts(text, name="note.md"):
    return [formula.text for formula in maths(text, name)]


@pytest.mark.parametrize(
    ("text", "is_display"),
    [
        ("so $a = b$.", False),
        ("so $ a = b $.", False),
        ("so $`a = b`$.", False),
        (r"so \(a = b\).", False),
        (r"so \\(a = b\\).", False),
        ("so $$a = b$$.", True),
        ("so\n\\[\na = b\n\\]", True),
        ("```math\na = b\n```", True),
        ("> ```{math}\n> a = b\n> ```", True),
        ("!!! note\n\n    $$a = b$$", True),
        ("<details>\n$$\na = b % why\n$$\n</details>", True),
    ],
)
def test_each_delimiter(text, is_display):
    assert [(m.text, m.is_display) for m in maths(text)] == [("a = b", is_display)]


@pytest.mark.parametrize("prefix", ["", "> ", "> > ", "  ", "\t"])
@pytest.mark.parametrize("ends", [("$$", "$$"), (r"\begin{align}", r"\end{align}")])
def test_rows_that_look_like_markdown_stay_in_the_formula_and_keep_their_places(prefix, ends):
    rows = [f"σ then {ends[0]}", "a", "=", "+ b", "", "    - c", "> d", ends[1]]
    text = ("- item\n" if prefix.isspace() else "") + "\n".join(prefix + row for row in rows)
    (formula,) = maths(text)
    assert "a\n=\n+ b\n\n- c\n> d" in formula.text
    lines = text.split("\n")
    for character, place in zip(formula.text, formula.places[:-1], strict=True):
        assert character == "\n" or lines[place.line - 1][place.column - 1] == character


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: $1 = 2$\n---\n",
        "`$1 = 2$` and ``a ` $1 = 2$``",
        "```python\n$1 = 2$\n```",
        "text\n\n    $1 = 2$",
        "<!--\n\n$1 = 2$\n\n-->",
        "<pre>\n$1 = 2$\n</pre>",
        r"\$1 = 2\$",
        "It costs $5, or $10 with tax, or $20-$30.",
        "花了$5，又花了$6。",
        "Set $HOME and $PATH.",
        r"See \[1\] and [this](https://example.org/$a=b$).",
    ],
)
def test_what_is_not_maths(text):
    assert texts(text + "\n\n$x = y$") == ["x = y"]


def test_a_price_does_not_swallow_the_formula_after_it():
    assert texts("For $5 we get $2x = y$, for $3, $z$.") == ["2x = y", "z"]


@pytest.mark.parametrize("opener", ["$$", r"\[", r"\begin{align}", "$"])
def test_an_unclosed_formula_spoils_nothing_after_it(opener):
    first, second = maths(f"{opener}a = b\n\nThen we have\n\n$$\nc = d\n$$")
    assert "never closed" in first.fault and (second.text, second.fault) == ("c = d", "")


def test_comments_declare_and_skip():
    found = maths("<!-- derive: s > 0; p(x; s) > 0 -->\n<!-- derive: skip -->\n$1 = 2$ $2 = 2$")
    assert [(m.text, m.is_declaration, m.is_skipped) for m in found] == [
        ("s > 0", True, False),
        ("p(x; s) > 0", True, False),
        ("1 = 2", False, True),
        ("2 = 2", False, False),
    ]


def test_given_comes_first():
    first, *_ = document_of(Path("note.md"), b"$x$", ["x > 0"]).blocks
    assert (first.text, first.is_declaration) == ("x > 0", True)


def test_prose_loses_its_markup_and_keeps_references():
    blocks = blocks_of(Path("a.md"), rb"# Title" + b"\n" + rb"**By** [this](/a) \eqref{a_b}:")
    assert Prose("Title", is_heading=True, level=1) in blocks
    assert blocks[-1].text.strip() == r"By this \eqref{a_b}:"


def test_a_line_of_symbols_is_a_formula_in_plain_text_only():
    text = "We expand it, as n = 2:\n    (a + b)² = a² + 2ab + b²\n=====\n"
    assert texts(text, "note.txt") == ["(a + b)² = a² + 2ab + b²"]
    assert texts(text) == []


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends_and_a_bom_change_nothing(end):
    text = "$x$\n\n$$\na\n= b\n$$\n"
    plain, other = maths(text), maths("\ufeff" + text.replace("\n", end))
    assert [(m.text, list(m.places)) for m in plain] == [(m.text, list(m.places)) for m in other]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_named_as_the_cause(encoding):
    with pytest.raises(InputError, match="not UTF-8"):
        blocks_of(Path("a.md"), "é $x$".encode(encoding))


@pytest.mark.parametrize(
    ("text", "cause"), [("a" * 5_000_001, "longer"), (">" * 500 + "$x$", "nested")], ids=[0, 1]
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        maths(text)


WORDS = r"""
$ $$ \[ \] \( \) { } [ ] # #1 ` ``` % <!-- --> derive: skip ; x = 1 - > --- !!!
\begin{align} \end{align} \newcommand \def \let \a \verb \section{ \ensuremath{
\iftrue \iffalse \ifx \ifnum \else \fi \csname \endcsname \expandafter \edef \newif \input
\newenvironment \NewDocumentCommand \begin{proof} \end{proof} ::: {math} {note} %% | macros:
"""
PIECES = [*WORDS.split(), *"\n \t\\\x0c\u2028σ", "\n\n", "```math\n", "% derive:"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["md", "tex", "txt"]))
def test_any_text_gives_formulas_with_a_place_for_each_character(pieces, suffix):
    document = document_of(Path(f"note.{suffix}"), "".join(pieces).encode())
    for block in document.blocks:
        if isinstance(block, Maths):
            assert len(block.places) == len(block.text) + 1
            assert all(document.atlas.row(place).line >= 1 for place in block.places)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We have {math}`a = b`, by {cite}`$c$`.", "a = b"),
        (":::{math}\n:label: one\na = b\n\nc = d\n:::", r"a = b \\ c = d \label{one}"),
        ("$$a = b$$ {#eq-one}", r"a = b \label{eq-one}"),
        ("```{note}\n$a = b$\n```", "a = b"),
        (":::{code-cell}\n$c = d$\n:::\n$a = b$", "a = b"),
        ("In R, a %% b.\n\n$$a = b$$\n\nAgain a %% b.", "a = b"),
        ("Take a %% b, $a = b$ and c%%d.", "a = b"),
        ("%%time it.\n\n$a = b$\n\n%%time again", "a = b"),
        ("%%\n$1 = 2$\n\n%%\n$a = b$ %%not $1 = 2$%% here", "a = b"),
        (r"$\theta^\*\_i = \\{x\_{1}\\}$", r"\theta^*_i = \{x_{1}\}"),
        (r"$n\_steps = \text{a\_b}$", r"n\_steps = \text{a\_b}"),
        (r"$$a \\\\ b$$", r"a \\ b"),
        (r"$$a \\{b} \\\, c$$", r"a \\{b} \\\, c"),
        (r"\begin{align\*}a\end{align\*}", r"\begin{align*}a\end{align*}"),
    ],
)
def test_the_dialects_of_markdown(text, expected):
    assert texts(text) == [expected]


def test_references_of_myst_and_quarto():
    (block,) = blocks_of(Path("a.md"), b"By {eq}`one` and @eq-two.")
    assert block.text.strip() == r"By \eqref{one} and \eqref{eq-two}."
