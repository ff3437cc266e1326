import pytest

from tests.documents.pages import ACCEPTED, judged, last


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\mathrm{softmax}(z)_i = \frac{e^{%sz_i}}{\sum_j e^{z_j}}", "", "-"),
        (r"\frac{\partial}{\partial z_k} \mathrm{logsumexp}(z) = %s\mathrm{softmax}(z)_k", "", "2"),
        (r"\log \sum_{j=1}^K e^{u_j} \%s \max_j u_j", "ge", "le"),
        (r"\max_{1 \le j \le K} u_j \ge u_{%s}", "K", "K + 1"),
        (r"\frac{d}{dx} (x \cdot \mathrm{sg}[x]) = %s x", "", "2"),
        (r"\mathrm{clip}(r, 1, 2) \le %s", "2", "1"),
        (r"\mathrm{softplus}(x) %s \mathrm{softplus}(-x) = x", "-", "+"),
    ],
)
def test_a_right_step_holds_and_its_near_miss_does_not(text, right, wrong):
    assert last(f"$${text % right}$$") in ACCEPTED
    assert last(f"$${text % wrong}$$") not in ACCEPTED


def test_a_stopped_gradient_is_not_restored_by_an_equal_value():
    text = r"Let $y = \mathrm{sg}(x)$. Then $$y = x$$ so $$\frac{dy}{dx} = %s$$"
    assert last(text % "0") in ACCEPTED
    assert last(text % "1") not in ACCEPTED


def test_conditions_show_no_name_that_derive_made_up():
    [finding] = judged(r"$$\sum_{(x, y) \in D} \log(x y) = \sum_{(x, y) \in D} (\log x + \log y)$$")
    assert finding.conditions == ("D has finitely many values", "both sides are defined")


def test_a_tag_in_a_superscript_is_no_power():
    assert last(r"$$\log x^{new} = n e w \log x$$") not in ACCEPTED


@pytest.mark.parametrize("bold", ["", r"\mathbf "])
def test_an_entry_varies_with_the_definition_of_its_vector(bold):
    text = rf"Let ${bold}p = \mathrm{{softmax}}({bold}z)$. Then "
    text += r"$$\frac{\partial p_i}{\partial z_j} = p_i(\delta_{ij} %s p_j)$$"
    assert (last(text % "-"), last(text % "+")) == ("proved", "refuted")


def test_a_loss_varies_through_the_entries_of_a_defined_vector():
    text = r"Let $y$ be a one-hot vector, $p = \mathrm{softmax}(z)$ and $L = -\sum_k y_k \log p_k$."
    text += r" Then $$\frac{\partial L}{\partial z_j} + y_j = %s$$"
    assert last(text % "p_j") == "proved"
    assert last(text % "y_j") not in ACCEPTED


def test_the_entry_that_is_varied_lies_within_its_vector():
    text = r"$$\frac{\partial}{\partial \theta_j} \|\theta\|^2 = %s \theta_j$$"
    assert (last(text % "2"), last(text % "3")) == ("proved", "refuted")
