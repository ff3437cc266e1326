"""What does not change the mathematics never refutes a right note, nor proves a wrong row.

Every change keeps the formulas on their lines, apart from lines that it adds above them all.
"""

import json
import re
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from derive.results import Result, Verdict
from tests.documents.pages import decide_all, findings, judged


class Twins(NamedTuple):
    name: str
    right: str
    wrong: str
    line: int  # the step into the wrong row


def from_samples():
    folder = Path(__file__).parent / "samples" / "slips"
    for slip in json.loads((folder / "index.json").read_text("utf-8")):
        texts = (folder / f"{slip['name']}.{kind}.md" for kind in ("right", "wrong"))
        yield Twins(slip["name"], *(path.read_text("utf-8") for path in texts), slip["wrong_line"])


def short(name, context, step, right, wrong):
    page = f"{context}\n\n$${step}$$\n"
    return Twins(name, page % right, page % wrong, 3)


# In most of these the right step needs its sentence, which a change may take away.
TWINS = [
    *from_samples(),
    short("square", "Expanding gives", "(a + b)^2 = a^2 %s b^2", "+ 2 a b +", "+"),
    short(
        "product",
        "By the product rule,",
        r"\frac{d}{dx} f(x) g(x) = %s f'(x) g(x)",
        "f(x) g'(x) +",
        "",
    ),
    short("defined", "Let $r = a - b$.", "r^2 + 2 a b = a^2 %s b^2", "+", "-"),
    short("ranged", "Let $0 < a < 1$.", r"a^2 %s a", r"\le", r"\ge"),
    short("symmetric", "Let $A$ be a symmetric matrix.", r"\nabla_x (x^T A x) = %s A x", "2", "3"),
    short("orthogonal", "Let $A$ be an orthogonal matrix.", r"\|A x\|^2 = %s x^T x", "", "2"),
    short(
        "independent",
        "Let $X$ and $Y$ be independent.",
        r"\mathrm{Var}(X - Y) = \mathrm{Var}(X) %s \mathrm{Var}(Y)",
        "+",
        "-",
    ),
    short("binary", "The label $y$ is binary.", "(y - a)^2 = y %s 2 y a + a^2", "-", "+"),
    short("normal", r"Let $z \sim N(m, s^2)$.", "E[z^2] = s^2 %s m^2", "+", "-"),
    short("jensen", "Let $X > 0$ be random.", r"E[\log X] %s \log E[X]", r"\le", r"\ge"),
    short("transposed", "For any two matrices,", "(A B)^T = %s", "B^T A^T", "A^T B^T"),
]
SHOWN = r"(?:align|equation)\*?"
FORMULA = re.compile(
    rf"(\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\begin\{{{SHOWN}\}}.*?\\end\{{{SHOWN}\}})", re.DOTALL
)


def in_formulas(text, change):
    pieces = FORMULA.split(text)
    pieces[1::2] = map(change, pieces[1::2])
    return "".join(pieces)


def in_prose(text, change):
    pieces = FORMULA.split(text)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


SENTENCES = [
    "We checked the code with finite differences.",
    "Flow matching is a bit harder.",
    "The reviewers were positive, and their reports independent.",
    "Our loss is symmetric in its arguments.",
    "The learning rate is constant, and we scale the inputs.",
    "It is easy to make a mistake here.",
    "Training solves a binary classification problem.",
    "In general the data are not normal.",
]
SECTIONS = [
    "Let $a < 0$, $b = 0$, $x = 1$, $y = x$ and $s = 1$.",
    "Let $A$, $B$ and $C$ be symmetric matrices, and let $a$, $x$ and $z$ be vectors.",
    r"Let $X$ and $Y$ be constants, $z \sim \mathrm{Bern}(m)$ and $n = 1$.",
    "Suppose that $a b = 0$ and $A B = B A$. To first order, $$e^x = 1 + x$$",
    r"Let $f(x) = 1$, $g(x) = 2$, $\sigma = 1$ and $\mu = 0$.",
]


def with_sentences(text, random):
    return f"{' '.join(random.sample(SENTENCES, 3))}\n\n{text}"


def with_a_section_before(text, random):
    return f"# Example\n\n{random.choice(SECTIONS)}\n\n# Our own result\n\n{text}"


def with_a_section_after(text, random):
    return f"{text}\n# Other matters\n\n{random.choice(SECTIONS)} {random.choice(SENTENCES)}\n"


def renamed(text, random):
    """Among letters to which no custom gives a meaning."""
    names = {}
    for letters in ("abcrsuvwxyz", "ACMUWXYZ"):
        names |= dict(zip(letters, random.sample(letters, len(letters)), strict=True))
    token = re.compile(r"\\(?:begin|end|mathrm|mathbb|text|operatorname)\s*\{.*?\}|\\[a-zA-Z]+|.")
    return in_formulas(text, lambda tex: token.sub(lambda one: names.get(one[0], one[0]), tex))


LAYOUT = [
    r"\,",
    r"\;",
    r"\!",
    "~",
    r"\displaystyle",
    r"\color{blue}",
    r"\hspace{1em}",
    r"\phantom{x}",
]


def with_layout(text, random):
    def change(tex):
        tex = re.sub(r" [-+] ", lambda sign: f"{sign[0]}{random.choice(LAYOUT)} ", tex)
        tex = re.sub(r"\\frac\b", lambda _: random.choice([r"\dfrac", r"\tfrac"]), tex)
        opening, closing = random.choice([(r"\left(", r"\right)"), (r"\bigl(", r"\bigr)")])
        return re.sub(r"(?<!\\left)\(([^()]*)\)", lambda one: opening + one[1] + closing, tex)

    return in_formulas(text, change)


def without_prose(text, random):
    return in_prose(text, lambda words: re.sub(r"[^\n]+", " ", words))


GERMAN = {"let": "sei", "and": "und", "is": "ist", "then": "dann", "with": "mit", "for": "für"}


def translated(text, random):
    """Into a language of which derive knows a few words, or none."""
    known = random.choice([GERMAN, {}])

    def word(found):
        syllables = random.choices(["ka", "lo", "mi", "tu", "re", "vä"], k=3)
        return known.get(found[0].lower(), "".join(syllables))

    return in_prose(text, lambda words: re.sub(r"[A-Za-z]+", word, words))


CHANGES = [
    with_sentences,
    with_a_section_before,
    with_a_section_after,
    renamed,
    with_layout,
    without_prose,
    translated,
]
every_pair = pytest.mark.parametrize("twins", TWINS, ids=lambda twins: twins.name)


def assert_sound(right, wrong, line):
    assert "refuted" not in [finding.verdict for finding in right]
    verdicts = {finding.verdict for finding in wrong if finding.position.line == line}
    assert verdicts and verdicts.isdisjoint({"proved", "definition", "assumption"})


@pytest.mark.slow
@every_pair
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_of_presentation_makes_no_verdict_wrong(change, twins):
    right, wrong = (change(text, Random(twins.name)) for text in (twins.right, twins.wrong))
    added_above = wrong.partition(twins.wrong)[0].count("\n") if twins.wrong in wrong else 0
    assert_sound(judged(right), judged(wrong), twins.line + added_above)


@pytest.mark.slow
@every_pair
@pytest.mark.parametrize("change", [with_a_section_after, with_layout])
def test_layout_and_what_comes_later_change_no_verdict(change, twins):
    for text in (twins.right, twins.wrong):
        before = [finding.verdict for finding in judged(text)]
        after = [finding.verdict for finding in judged(change(text, Random(twins.name)))]
        assert after[: len(before)] == before


@pytest.mark.slow
@every_pair
@pytest.mark.parametrize("share", [0.3, 0.7])
def test_a_starved_budget_makes_no_verdict_wrong(share, twins):
    """So large a share of the searches ends without an answer."""
    random = Random(twins.name)

    def starved(questions):
        return [
            Result(one.claim, Verdict.UNKNOWN, "the time ran out")
            if random.random() < share
            else decide_all([one])[0]
            for one in questions
        ]

    right, wrong = (findings(text, decide_all=starved) for text in (twins.right, twins.wrong))
    assert_sound(right, wrong, twins.line)
    assert "internal" not in [finding.code for finding in right + wrong]
