from pathlib import Path

import pytest

from derive.checking.readers import read_all
from derive.documents.document import Maths, Prose
from derive.documents.formats import document_of


@pytest.fixture
def read(tmp_path):
    """Write files into a repository, and read the first."""
    top = tmp_path / "repository"
    (top / ".git").mkdir(parents=True)

    def read(files):
        for name, text in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        path = top / next(iter(files))
        return document_of(path, path.read_bytes())

    return read


def texts(document):
    return [block.text for block in document.blocks if isinstance(block, Maths)]


def paper(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


@pytest.mark.parametrize(
    ("start", "body"),
    [
        ("", r"\input{sec/a}"),
        ("", r"\include{sec/all}"),
        ("", r"\import{sec/}{a.tex}"),
        ("", r"% \input{sec/a}"),
        ("% !TeX root = ../main.tex\n", ""),
        (r"\documentclass[../main]{subfiles}\begin{document}", r"\subfile{sec/a}"),
    ],
)
def test_a_chapter_has_the_macros_of_its_root_and_only_its_own_formulas(read, start, body):
    document = read(
        {
            "sec/a.tex": start + r"\begin{t}$\a\b$\end{t}",
            "sec/all.tex": r"$1$ \input{sec/a}",
            "sec/first.tex": r"\def\b{y} $2$",
            "another.tex": paper(r"\def\a{w}", ""),
            "main.tex": paper(r"\def\a{x}\newtheorem{t}{Lemma}", f"$3$\\input{{sec/first}}{body}"),
        }
        | ({} if "all" in body else {"sec/all.tex": ""})
    )
    assert texts(document) == ["x y"] and not document.problems and not document.skipped
    assert Prose("", opens="theorem") in document.blocks


def test_a_chapter_has_the_declarations_of_the_preamble_and_no_later_macro(read):
    root = paper("% derive: s > 0", "% derive: t > 0\n\\input{a}\\def\\a{y}")
    assert texts(read({"a.tex": r"$\a$", "main.tex": root})) == ["s > 0", r"\a"]


def test_packages_imports_and_folders_above(read):
    preamble = r"\def\up{..}\input{\up/shared}\usepackage[x=1]{amsmath, one,sty/two}"
    document = read(
        {
            "paper/main.tex": paper(preamble, r"\subimport{part/}{a}\iffalse\input{absent}\fi"),
            "shared.tex": r"\def\a{x}",
            "paper/one.sty": r"\RequirePackage{one}\def\b{y} $1$",
            "paper/sty/two.sty": r"\let\c\a",
            "paper/part/a.tex": r"\input{b}",
            "paper/part/b.tex": r"$\a\b\c$",
        }
    )
    assert texts(document) == ["x y x"] and not document.problems and not document.skipped


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", r"\input{../secret}"),
        ("a.tex", r"\input{link/secret}"),
        ("a.tex", r"\import{link/}{secret}"),
        ("a.tex", r"\usepackage{../secret}"),
        ("a.tex", "% !TEX root = ../secret.tex\n"),
        ("a.qmd", "{{< include link/secret.tex >}}"),
        ("a.qmd", "---\ninclude-in-header: ../secret.tex\n---\n"),
    ],
)
def test_nothing_outside_the_project_is_read(read, tmp_path, name, text):
    for secret in ("secret.tex", "secret.sty", "preamble.sty"):
        (tmp_path / secret).write_text(r"\def\a{x} $1$ \input{repository/a}")
    (tmp_path / "repository/link").symlink_to(tmp_path)
    (tmp_path / "repository/preamble.sty").symlink_to(tmp_path / "preamble.sty")
    document = read({name: text + r" $\a$"})
    assert texts(document) == [r"\a"]
    ((_, message),) = document.problems + document.skipped
    assert "outside the project" in message


@pytest.mark.parametrize(
    "files",
    [
        {"_config.yml": 'sphinx: {mathjax3_config: {tex: {macros: {a: ["\\\\bar #1", 1]}}}}'},
        {"myst.yml": "project:\n  math:\n    '\\a': '\\bar #1'"},
        {"myst.yml": "project:\n  math:\n    '\\a': {macro: '\\bar #1', title: A}"},
        {"conf.py": 'mathjax3_config = {"tex": {"macros": {"b": "c", "a": [r"\\bar #1", 1]}}}'},
        {"_includes/head.html": "TeX: {Macros: { // ours\n a: ['\\\\bar #1', 1]}}"},
        {"_layouts/post.html": r"<div>$$\newcommand{\a}[1]{\bar #1}$$</div>"},
        {"docusaurus.config.js": r'[katex, {macros: {"\\a": "\\bar #1"}}]'},
        {"_quarto.yml": "include-in-header: [{file: m.tex}]", "m.tex": r"\def\a#1{\bar #1}"},
        {"mkdocs.yml": "extra_javascript: [m.js]", "docs/m.js": r'macros: {a: ["\\bar #1", 1]}'},
        {"book.toml": 'macros = "m.txt"', "m.txt": r"\a:\bar #1"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_the_macros_of_a_site(read, files):
    assert texts(read({"docs/page.md": r"$\a{x}$", **files})) == [r"\bar x"]


@pytest.mark.parametrize(
    "start",
    [
        "{{< include _m.qmd >}}",
        "::: {.hidden}\n$$\n{{< include /docs/_m.qmd >}}\n$$\n:::",
        "```{include} _m.qmd\n```",
        "---\nheader-includes:\n  - \\def\\a{x}\n---",
        "<script>MathJax = {tex: {macros: {a: 'x'}}}</script>",
    ],
)
def test_the_macros_that_a_page_brings_in(read, start):
    files = {"docs/page.qmd": start + "\n\n$\\a$", "docs/_m.qmd": r"\def\a{x}"}
    assert texts(read(files)) == ["x"]


def test_an_included_page_keeps_its_places_and_cannot_include_itself(read):
    document = read({"a.qmd": "{{< include b.qmd >}}", "b.qmd": "\n$x$\n\n{{< include a.qmd >}}"})
    (formula,) = (block for block in document.blocks if isinstance(block, Maths))
    assert (formula.places[0].path.name, formula.places[0].line) == ("b.qmd", 2)
    assert "itself" in document.problems[0][1]


@pytest.mark.parametrize(
    ("page", "name", "text"),
    [
        ("a.md", "_config.yml", "macros: {a: X}"),
        ("a.tex", "main.tex", paper(r"\def\a{X}", r"\input{a}")),
    ],
    ids=["site", "root"],
)
def test_the_digest_covers_the_files_that_gave_macros(read, page, name, text):
    digests = {read({page: r"$\a$", name: text.replace("X", x)}).atlas.digest() for x in "xyx"}
    assert len(digests) == 2


def test_a_class_gives_its_notation_and_not_its_typesetting(read):
    style = r"""\def\my@bar#1{\bar #1} \def\a{\my@bar} \def\my@box{\@tempboxa $}
        \renewcommand\bm{\my@box} \newenvironment{abstract}{\my@box}{$}"""
    main = r"\documentclass{own}\begin{document}\begin{abstract}$\a\bm{x}$\end{abstract}"
    assert texts(read({"main.tex": main, "own.cls": style})) == [r"\bar \bm{x}"]


def test_without_a_repository_the_project_is_the_folder_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book/sec").mkdir(parents=True)
    Path("book/main.tex").write_text(paper(r"\def\a{x}", r"\input{sec/../sec/a}"))
    Path("book/sec/a.tex").write_text(r"$\a$")
    Path("book/sec/b.tex").write_text("% !TEX root = ../main.tex\n$\\a_b$")
    found = {note.path.name: texts(note.document) for note in read_all([Path("book")])}
    assert found == {"main.tex": ["x"], "b.tex": ["x_b"]}
    (chapter,) = read_all([Path("book/sec/a.tex")])
    assert texts(chapter.document) == [r"\a"]


def test_a_folder_does_not_stand_for_a_link_out_of_it(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "secret.md").write_text("$x$")
    (tmp_path / "notes/link.md").symlink_to(tmp_path / "secret.md")
    (note,) = read_all([tmp_path / "notes"])
    assert not note.document.blocks and "out of the project" in note.problems[0].message
