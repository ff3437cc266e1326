"""Words near a step may excuse it, wherever they stand."""

import pytest

from tests.documents.pages import judged, last

DROPPED = r"$$\log \mathcal N(x; m, 1) = -\frac12 (x-m)^2 - \frac12\log(2\pi) = -\frac12 (x-m)^2$$"
DOUBLED = r"$$\nabla_w \frac12 (w x - y)^2 = (wx - y)x = 2(wx-y)x$$"
LEAD = "After a little work we get"
CASES = [
    (DROPPED, "We dropped the constant terms."),
    (DOUBLED, "The factor is absorbed in the learning rate."),
    (r"$$\sin(90) = 1$$", "Angles are in degrees."),
]
PLACES = [
    "{step}\n\n{words}",
    "{step}\n\nThat is all. {words}",
    "{step}\n\n{words} So $w$ is known.",
    f"{{words}} {LEAD} {{step}}",
    f"## {{words}}\n\n{LEAD} {{step}}",
]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(("step", "words"), CASES)
def test_a_sentence_beside_a_step_excuses_it(step, words, place):
    assert last(place.format(step=step, words=words)) == "unknown"
    assert last(place.format(step=step, words="This is all that we have.")) == "refuted"


@pytest.mark.parametrize(
    "page",
    [
        f"{DROPPED}\n\n## Next\n\nWe dropped the constant terms.",
        f"{DROPPED}\n\nIgnoring constants, we plot $$x$$",
        f"We dropped a constant.\n\n## Next\n\n{LEAD} {DROPPED}",
    ],
)
def test_words_of_another_section_or_display_excuse_nothing(page):
    assert last(page) == "refuted"


@pytest.mark.parametrize("opening", ["", "Let $y$ be the label. "])
def test_a_standing_remark_outlasts_its_section(opening):
    page = f"{opening}%s we drop constants.\n\n## Next\n\n{LEAD} {DROPPED}"
    assert last(page % "From now on") == "unknown"
    assert last(page % "In the figure") == "refuted"


def test_a_base_that_is_given_afterwards_stops_a_proof():
    assert last(r"$$\log e^x = x$$") == "proved"
    assert last("$$\\log e^x = x$$\n\nLogarithms are to base 2.") == "unknown"


def test_an_entropy_is_not_read_into_another_h():
    page = r"Let $H(p,q)$ be the %s. $$H(p,q) = -\sum_x p(x) \log q(x)$$"
    assert "H is Shannon's entropy" not in judged(page % "cross-entropy")[-1].conditions
    assert "H is Shannon's entropy" in judged(page % "Hellinger distance")[-1].conditions


def test_a_schedule_is_no_factor():
    page = r"Let $\beta$ be the %s. $$\beta(t+s) = \beta t + \beta s$$"
    assert last(page % "temperature") == "proved"
    assert last(page % "cosine noise schedule") == "conditional"


@pytest.mark.parametrize(
    ("page", "usual", "own"),
    [
        (r"Let $|x|$ be the %s of $x$. $$|2x| = 2|x|$$", "absolute value", "number of zeros"),
        (r"Let $[n]$ be the %s up to $n$. $$2[x] = [2x]$$", "set of integers", "largest integer"),
        (r"Let $a \cdot b$ be the %s. $$2 \cdot 3 = 6$$", "ordinary product", "concatenation"),
        (r"Let $f(x) = 2x$. We %s it twice. $$f^2(x) = 4x^2$$", "see", "apply"),
        (r"Let $X \sim \mathcal N(0,1)$. %s, $$E[X^2] = 1$$", "After integrating", "After a ReLU"),
        (r"Let $\lambda$ be an eigenvalue of a %s. $$\lambda^2 \ge 0$$", "symmetric $A$", "map"),
    ],
)
def test_words_that_agree_with_custom_cost_no_proof(page, usual, own):
    assert last(page % usual) == "proved"
    assert last(page % own) in ("conditional", "unknown")


def test_a_unit_excuses_only_the_right_digits():
    page = r"The layer has $1024 \times 3000 = %s$ million parameters."
    assert last(page % "3.07") == "unknown"
    assert last(page % "4") == "refuted"
