import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import pytest

from derive.documents.document import Maths, Position
from derive.documents.findings import Finding
from derive.documents.formats import document_of
from derive.documents.syntax.statements import statements_of
from derive.report import note_html, note_latex
from derive.report.authored import authored
from derive.report.notes import VERDICTS, NoteView
from derive.report.pdf import compile_pdf
from derive.results import Verdict

CHAIN = r"\begin{aligned} a &= b \\ &= c \\[2pt] &= d \end{aligned}"


def viewed(text, *verdicts, name="note.md", **fields):
    """The document, with these verdicts on its first relations."""
    document = document_of(Path(name), text.encode())
    places = [
        block.places[link.start]
        for block in document.blocks
        if isinstance(block, Maths)
        for statement in statements_of(block.text)
        for link in statement.links
    ]
    steps = [
        Finding(place, verdict, 0, "u", "=", "v", **fields)
        for place, verdict in zip(places, verdicts, strict=False)
    ]
    return NoteView(Path(name), document, steps, [])


def body(note):
    return note_html.page([note]).partition("</style>")[2]


def printed(markup):
    return re.sub(r"<[^>]*>", "", markup)


def test_the_page_is_the_document_with_its_prose_and_headings():
    page = body(viewed("# The loss $\\mathbf x^2$ again\n\nFirst $y$, then.\n\nSecond.\n\n## Two"))
    assert [printed(one) for one in re.findall("<h2>.*?</h2>", page)] == ["The loss 𝐱2 again"]
    assert [printed(one) for one in re.findall("<p>.*?</p>", page)][1:] == [
        "First y, then.",
        "Second.",
    ]
    assert "<h3>Two</h3>" in page


@pytest.mark.parametrize(
    "formula",
    [
        CHAIN,
        rf"\boxed{{{CHAIN}}}",
        rf"\small{{{CHAIN}}}",
        r"\begin{array}{rcl} a &=& b \\ &=& c \\ &=& d \end{array}",
        r"a = \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\ = \sum_{\substack{i \\ j}} c \\ = d \\",
    ],
)
def test_each_row_has_its_own_mark(formula):
    note = viewed(f"$$\n{formula}\n$$", Verdict.PROVED, Verdict.REFUTED, Verdict.TESTED)
    rows = body(note).split('<div class="line')[1:]
    marks = [re.findall(r'<label class="mark (\w+)', row) for row in rows]
    assert marks == [["proved"], ["refuted"], ["tested"]]
    assert "\\" not in printed("".join(rows)) and 'class="sign refuted"' in rows[1]


def test_a_step_that_no_formula_holds_is_still_shown():
    document = document_of(Path("note.md"), b"Words.")
    step = Finding(Position(Path("note.md"), 1, 1), Verdict.REFUTED, 0, "u", "=", "v")
    assert '<label class="mark refuted"' in body(NoteView(Path("note.md"), document, [step], []))


def test_refuted_rows_come_first_and_link_to_their_places():
    notes = [viewed(f"Opening.\n\n$${CHAIN}$$", Verdict.PROVED, Verdict.REFUTED)] * 2
    top, _, rest = note_html.page(notes).partition("</header>")
    targets = re.findall(r'<li class="refuted"><a href="#([^"]+)', top)
    assert len(set(targets)) == 2 and "Opening" not in top
    assert all(f'<label class="mark refuted" id="{target}"' in rest for target in targets)


def test_every_verdict_has_its_own_sign_and_colour():
    page = note_html.page([viewed("")])
    colours = {re.search(rf"\.{name}\b[^{{]*{{ --ink: (#\w+)", page)[1] for name in VERDICTS}
    assert len(colours) == len({note_html.MARKS[name][0] for name in VERDICTS}) == len(VERDICTS)


def test_attention_keeps_open_steps_and_the_headings_above_them():
    text = "# Top\n\n## Fine\n\nSo $a = b$.\n\n## Open\n\nWords.\n\nSo $c = d$."
    note = viewed(text, Verdict.PROVED, Verdict.UNKNOWN)
    kept = [one.parts[0].strip() for one in note.passages if one.needs_attention]
    assert kept == ["Top", "Open", "So"]
    for code, needs in (("guess", True), ("condition", False)):
        assert viewed("$a = b$", Verdict.CONDITIONAL, code=code).steps[0].needs_attention == needs


def test_a_reference_links_to_its_equation():
    text = r"\begin{equation} a = b \label{eq:a} \tag{7}\end{equation} By (\ref{eq:a}), \ref{far}."
    page = body(viewed(text, name="note.tex"))
    assert "By (7), (far)." in printed(page)
    target = re.search('href="#([^"]+)', page)[1]
    assert f'id="{target}"' in page


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"\mathbf{x} \mathbf{AB} {\bf v} \mathbf 1", "𝐱𝐀𝐁𝐯𝟏"),
        (r"\bm\theta \boldsymbol{\Sigma} \boldsymbol\epsilon", "𝜽𝚺𝝐"),
        (r"\mathcal L \mathcal{NB} \boldsymbol{\mathcal X}", "ℒ𝒩ℬ𝓧"),
        (r"\mathbb R \mathds{1} \mathbb{EP} \mathfrak g", "ℝ𝟙𝔼ℙ𝔤"),
        (r"a \bigskip \hspace{1pt}\big( b'", "a(b′"),
        (r"a \not= b \not\in C", "a≠b∉C"),
        (r"\left( a \text{ if $b$} \label{x} \nonumber", "(a\xa0if\xa0b"),
        (r"\arg\max \big\{ x \big\} 2ex", "argmax{x}2ex"),
    ],
)
def test_what_an_author_wrote_survives_in_the_browser(source, shown):
    made = authored(source, display=True)
    assert printed(made) == shown and set(re.findall('mathvariant="(.*?)"', made)) <= {"normal"}


def test_scripts_in_conditions_are_set():
    note = viewed("$a = b$", Verdict.CONDITIONAL, conditions=("𝐱_i^{n+1} < 𝟙_{A_k}",))
    assert "𝐱<sub>i</sub><sup>n+1</sup> &lt; 𝟙<sub>A<sub>k</sub></sub>" in body(note)
    source = note_latex.document([note])
    assert r"𝐱\textsubscript{i}\textsuperscript{n+1}" in source
    assert not re.search(r"\\unlessknown\{[𝐱𝟙]", source)


def test_a_heading_is_typeset_in_latex():
    source = note_latex.document(
        [viewed("# When $\\alpha \\le 1$\n\n$a = b$", *[Verdict.PROVED] * 2)]
    )
    assert re.search(r"\\subsection\*\{When \$\\alpha +\\le +1\$\}", source)
    if shutil.which("pdflatex"):
        assert compile_pdf(source)[0].startswith(b"%PDF")


def test_an_authors_text_stays_text():
    text = (
        "# &lt;b&gt;bold&lt;/b&gt;\n\n\\eqref{<i>} "
        r"$\href{page.html}{a} = \style{position:fixed}{b} \class{mark}{c} \color{white} d$"
        "\n\n"
        r'$$a = \text{</math><u>} \unicode{x3c} \tag{<s>} \label{"><q>} \hspace{-90em}$$'
    )
    seen = set()

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            seen.update([tag, *(name for name, _ in attributes)])

    note = viewed(text, Verdict.UNKNOWN, Verdict.UNKNOWN, reason="x_<em> `<em>`")
    Reader().feed(fragment := note_html.fragment(note).partition("</style>")[2])
    assert not seen & {"b", "i", "u", "s", "q", "em", "href", "style", "mathcolor", "id"}
    assert "&lt;b&gt;bold" in fragment and "&lt;/math&gt;&lt;u&gt;" in fragment


def test_a_formula_that_cannot_be_set_is_shown_as_written():
    assert "<code>x^a^b &lt; 1</code>" in body(viewed("$x^a^b < 1$", "unread"))
