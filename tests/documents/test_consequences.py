import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts

SLOPE = r"Let $L = \sum_{i=1}^n (x_i - \mu)^2$. "
SLOPE += r"$$\frac{\partial L}{\partial \mu} = -2 \sum_{i=1}^n (x_i - \mu)$$ "


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"$$2x + 3 = 7 \implies 2x = 4 \implies x = %s$$", "2", "3"),
        (r"$$-2x < 4 \implies x %s -2$$", ">", "<"),
        (r"Let $b > 0$ and $r > 0$. $$e^{-bt} = r \implies t = %s\frac{\log r}{b}$$", "-", ""),
        (r"Let $x \in \mathbb R$. $$x^%s = 1 \implies x = 1$$", "3", "2"),
        (r"Let $x \in \mathbb R$. $$x = 1 \iff x^%s = 1$$", "3", "2"),
        (SLOPE + r"Setting it to zero gives $$\mu = \frac1{%s} \sum_{i=1}^n x_i$$", "n", "n - 1"),
        (r"$$\sum_{i=1}^n (x_i - m) = 0 \implies \hat m = %s\frac1n \sum_{i=1}^n x_i$$", "", "-"),
    ],
)
def test_a_consequence_is_decided_from_what_it_follows(text, right, wrong):
    assert last(text % right) in ACCEPTED
    assert last(text % wrong) == "refuted"


def test_it_is_conditional_on_the_first_equation_alone():
    *_, finding = judged(r"$$2x + 3 = 7 \implies 2x = 4 \implies x = 2$$")
    assert finding.conditions == ("2x + 3 = 7 (line 1)",)


def test_a_stationary_point_is_conditional_on_the_slope_being_zero():
    finding = judged(SLOPE + r"Setting it to zero gives $$\mu = \frac1n \sum_{i=1}^n x_i$$")[-1]
    assert "∂L/∂μ = 0" in finding.conditions


def test_one_root_of_two_is_a_guess_at_a_sign():
    finding = judged(r"$$s^2 = 4 \implies s = 2$$")[-1]
    assert (finding.verdict, finding.code) == ("conditional", "guess")


def test_a_column_is_refuted_only_once_its_rows_follow_from_each_other():
    column = r"$$\begin{aligned} 2x + 3 &= 7 \\ 2x &= 4 \\ x &= %s \end{aligned}$$"
    assert verdicts(column % "2") == ["unknown", "conditional", "conditional"]
    assert last(column % "3") == "refuted"
    assert last(r"$$\begin{aligned} 2x &= 4 \\ 2x &= 5 \end{aligned}$$") == "unknown"


def test_a_system_is_used_whole():
    assert last(r"$$x + y = 3, \quad x - y = 1 \implies x = 2$$") == "conditional"


def test_what_else_it_may_rest_on_excuses_it():
    assert last(r"$$x + y = 3 \implies x = 7$$") == "unknown"


def test_no_guess_makes_an_inequality_true_by_itself():
    assert last(r"$$-2y < 4 \implies y > 0$$") not in ACCEPTED
