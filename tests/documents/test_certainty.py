"""A premise is sure only if the words round it are understood."""

import pytest

from tests.documents.pages import judged, last

RIGHT, WRONG = "\n\n$$y = f(3) = 9$$", "\n\n$$y = f(3) = 3$$"


@pytest.mark.parametrize(
    "sentence",
    [
        "Let $f(x) = x^2$.",
        "For simplicity, we define $f(x) = x^2$.",
        "The Zorblat penalty is $f(x) = x^2$.",
        "Let $f(x) = x^2$ be the energy of a spring.",
        "Write $f(x) = x^2$ for the squared error. This gives",
        "Since springs are linear, the stored energy is given by $$f(x) = x^2.$$",
        "Let $f(x) = x^2$, where $x$ measures how far a spring stretches.",
        "Wir definieren $f(x) = x^2$.",
        "Die Verlustfunktion ist $f(x) = x^2$.",
        "Soit $f(x) = x^2$ la fonction de perte.",
        "Definimos $f(x) = x^2$.",
        "Пусть $f(x) = x^2$ — функция потерь.",
        "损失函数为 $f(x) = x^2$。",
        "ここで $f(x) = x^2$ とする。",
    ],
)
def test_ordinary_writing_is_sure(sentence):
    assert last(sentence + RIGHT) == "proved"
    assert last(sentence + WRONG) == "refuted"


@pytest.mark.parametrize(
    "sentence",
    [
        "Let $f(x) = x^2$ zorb the blat.",
        "Zorb the blat, let $f(x) = x^2$.",
        "Zorbs define $f(x) = x^2$.",
        "The blat zorbs $f(x) = x^2$.",
        "Let $f(x) = x^2$, zorbed.",
        "Let $f(x) = x^2$. It zorbs the blat.",
        "In a blat, the energy is $$f(x) = x^2.$$",
        "Let $f(x) = x^2$ where the blat is zorbed.",
    ],
)
def test_an_unknown_word_makes_a_guess(sentence):
    assert judged(sentence + RIGHT)[-1].conditions == ("f(x) = x² (line 1)",)
    assert last(sentence + WRONG) == "unknown"


def test_a_guess_that_is_not_needed_costs_nothing():
    page = "Zorbs assume $x > 0$.\n\n$$y = (x + 1)^2 = x^2 + {}x + 1$$"
    assert last(page.format(2)) == "proved"
    assert last(page.format("")) == "refuted"


def test_a_premise_is_sure_in_its_own_sentence():
    assert last("Zorbs define $f(x) = x^2$, so that $$y = f(3) = 9$$") == "proved"


@pytest.mark.parametrize(
    "page",
    [
        "After zorbing the blat we obtain our score: $$s = a + b.$$",
        "The blat never zorbs and define the score $s = a + b$.",
        "The blat zorbs $s = a + b$.",
        "> Let $s = a + b$.",
        "> Throughout, assume $b = s - a$.",
        "> **Theorem.** Assume $b = s - a$.\n\n**Proof.** We have",
    ],
)
def test_what_no_words_confine_is_sure(page):
    assert last(page + "\n\n$$y = s - b = a$$") == "proved"


def test_a_rival_makes_a_definition_a_guess():
    page = "The blat zorbs $s = a + b$.\n\n$$y = s - b = a$$\n\nLet $s = a - b$."
    assert [finding.verdict for finding in judged(page)][-2] == "conditional"


def test_an_assumption_holds_within_its_box():
    page = "<details>\n\nAssume $x > 0$. Then $$y = \\sqrt{x^2} = x$$\n\n</details>"
    assert last(page) == "proved"


def test_a_sentence_about_the_calculation_moves_no_bound():
    assert last("Let $x > 0$. The cross term vanishes.\n\n$$y = \\sqrt{x^2} = x$$") == "proved"


def test_a_property_beside_a_size_is_unsure_after_unknown_words():
    page = r"Let $A \in \mathbb R^{n \times n}$ be symmetric. %s $$B = A + A^\top = 2A$$"
    assert last(page % "Then") == "proved"
    assert last(page % "Training soon destroys that.") == "conditional"


@pytest.mark.parametrize(
    ("doubt", "apart", "involved"),
    [
        (
            "Let $f(x) = x^3$. Blah frobnicates it.",
            r"a - b + f(x) - f(x) \cdot 1 = a + b",
            "a + f(x) = a + f(-x)",
        ),
        (
            "Let $m = u^2$.\n\n$$m = v + 1$$\n\n",
            "m^2 + 2m + 1 + a - b = (m + 1)^2 + a + b",
            "(a + m)^2 = a^2 - 2am + m^2",
        ),
    ],
)
def test_a_doubtful_meaning_excuses_only_a_slip_that_involves_it(doubt, apart, involved):
    assert last(f"{doubt} $$g = {apart}$$") == "refuted"
    assert last(f"{doubt} $$g = {involved}$$") == "unknown"


@pytest.mark.parametrize("words", ["We want to infer", "We will refer to such", "We need to run"])
def test_a_verb_after_harmless_words_does_not_stop_the_check(words):
    assert last(f"{words} $z$.\n\n$$y = (a + 1)^2 = a^2 + 2a + 1$$") == "proved"
