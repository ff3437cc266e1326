"""Which equations of the page a step may rest on, and at what price."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts


def test_a_definition_is_used_even_if_it_follows():
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x + y$.")[1] == "proved"
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x - y$.")[1] == "refuted"


def test_an_unproved_premise_is_a_condition():
    premise = "$$a b = c + 1 \\label{eq:p}$$\n\n"
    finding = judged(premise + "$$2ab \\overset{\\eqref{eq:p}}{=} 2c + 2$$")[-1]
    assert (finding.verdict, finding.conditions) == ("conditional", ("ab = c + 1 (line 1)",))


def test_a_theorem_is_no_premise_of_its_proof():
    text = "**Theorem:** Then $$a b = c + 1$$\n\n**Proof:** $$ab + ab = 2ab = 2c + 2$$"
    assert verdicts(text)[-1] == "unknown"


def test_a_theorem_does_not_define_a_function_for_its_proof():
    theorem = "Theorem: Let $a > 0$. Then $$F(x) = a x.$$ Proof: we have"
    assert last(theorem + " $$F(2) = 2a$$") not in ACCEPTED
    assert last("Let $F(x) = a x$. $$F(2) = 2a$$") == "proved"


def test_a_zero_that_the_author_has_not_put_in_hides_no_slip():
    chain = r"Let $m = 0$. $$y (x + m)(x + m) = y (x + m)^2 = y (x^2 %s 2 x m + m^2) = y x^2$$"
    assert verdicts(chain % "+")[1:] == ["proved"] * 3
    assert verdicts(chain % "-")[2] not in ACCEPTED


def test_a_premise_with_a_counterexample_is_none():
    first, second = judged("$$(a + b)^2 = a^2 + b^2$$ so $$(a + b)^2 - a^2 = b^2$$")
    assert (first.verdict, second.verdict, second.code) == ("refuted", "unknown", "premise")


def test_a_step_cites_the_line_of_its_premise():
    finding = judged("Squares.\n\nLet $r = x^2$.\n\n$$r x = x^3$$")[-1]
    assert finding.verdict == "proved"
    assert "r = x² (line 3)" in finding.conventions


@pytest.mark.parametrize(
    ("chain", "right", "wrong"),
    [
        (
            r"$$\delta_t = r_t + \gamma v_{t+1} - v_t$$"
            r" $$\delta_{t+1} + v_{t+1} = r_{t+1} %s \gamma v_{t+2}$$",
            "+",
            "-",
        ),
        ("Let $r = a - b$. $$r^2 + 2 a b = a^2 %s b^2$$", "+", "-"),
        (r"$$I(x) = -\log x$$ $$I(y) + I(z) = -\log y %s \log z$$", "-", "+"),
    ],
)
def test_a_definition_decides_steps_at_any_index_or_argument(chain, right, wrong):
    assert last(chain % right) in ACCEPTED
    assert last(chain % wrong) == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $y_k = 1$%s. Then $$\sum_{j=1}^K y_j p_j = \sum_{j=1}^K p_j$$",
        r"Suppose $y_k = 1$%s. Then $$\sum_{k=1}^K y_k p_k = \sum_{k=1}^K p_k$$",
        r"Suppose $x_k > 0$%s. Then $$\sum_{j=1}^n |x_j| + x_k = \sum_{j=1}^n x_j + x_k$$",
        r"Suppose that $r_t = 0$%s. Then $$r_t + r_{t+1} = 0$$",
        r"Let $x_t \in \mathbb R^d$. Suppose $x_t = c$%s. Then $$\|x_{t+1} - c\|^2 = 0$$",
    ],
)
def test_what_is_supposed_of_one_member_is_a_guess_at_the_others(text):
    assert judged(text % " at one place")[-1].code == "guess"
    assert judged(text % " at every place")[-1].verdict == "proved"
