"""A name with no formula is no constant if its script, or its description, says that it varies."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last


@pytest.mark.parametrize(
    ("step", "varying"),
    [
        (r"\arg\max_t (J(t) + @) = \arg\max_t J(t)", "a_t"),
        (r"\arg\max_s (J(s) + @) = \arg\max_s J(s)", "a^{(s)}"),
        (r"\arg\max_W (f(W) + @) = \arg\max_W f(W)", "b_W"),
        (r"\arg\max_w (@ + g(w)) = \arg\max_w g(w)", "w_1"),
        (r"\arg\max_y e^{@} f(y) = \arg\max_y f(y)", r"\pi_y"),
        (r"\arg\max_f (@ + g(f)) = \arg\max_f g(f)", "f(x)"),
        (r"\arg\max_q (@ + g(q)) = \arg\max_q g(q)", r"KL(q \| p)"),
        (r"p(y|x) \propto @ f(x, y) \propto f(x, y)", r"\pi_y"),
        (r"\int_0^1 @ \, ds = @", r"\beta_s"),
        (r"\int_0^1 @ \cdot s \, ds = @ / 2", r"\sigma_s"),
        (r"\lim_{n \to \infty} @ / n = 0", "a_n"),
        (r"\frac{d}{d\lambda} (@ \cdot \lambda) = @", r"w_\lambda"),
    ],
)
def test_a_name_varies_with_its_script(step, varying):
    assert last(f"$${step.replace('@', 'b_r')}$$") in ACCEPTED
    assert last(f"$${step.replace('@', varying)}$$") == "unknown"


def test_the_script_of_a_moment_says_whose_it_is():
    assert last(r"$$\frac{d}{dx} (x - \mu_x)^2 = 2 (x - \mu_x)$$") == "proved"
    assert last(r"$$\frac{d}{dx} (x - b_x)^2 = 2 (x - b_x)$$") == "unknown"


def test_a_script_is_a_label_if_the_name_is_said_to_be_constant():
    assert last(r"Let $a_s$ be a constant. $$\int_0^1 a_s \, ds = a_s$$") == "proved"


@pytest.mark.parametrize(
    "step",
    [
        r"$$\arg\min_w (@ + w^2) = \arg\min_w w^2$$",
        r"$$\frac{\partial}{\partial w} (@ + w^2) = 2w$$",
    ],
)
@pytest.mark.parametrize("name", ["L", r"\hat y"])
def test_that_a_loss_or_a_prediction_is_constant_is_a_guess(step, name):
    assert last(step.replace("@", "b")) == "proved"
    [finding] = judged(step.replace("@", name))
    assert finding.conditions[0].endswith("does not vary with w")


def test_a_normaliser_varies_with_what_is_fitted():
    page = r"Let $Z$ be the %s. $$\arg\max_\theta (f(\theta) - Z) = \arg\max_\theta f(\theta)$$"
    assert last(page % "offset") == "proved"
    assert last(page % "partition function") == "unknown"


@pytest.mark.parametrize("word", ["decaying", "cyclical"])
def test_a_description_may_make_a_name_vary(word):
    page = r"We use a %s learning rate $\eta$. $$\sum_{t=1}^T \eta g_t = \eta \sum_{t=1}^T g_t$$"
    assert last(page % "small") == "proved"
    assert judged(page % word)[-1].conditions == ("η does not vary with t",)


def test_a_value_function_varies_with_the_weights_of_its_policy():
    step = r"$$\nabla_\theta (\pi_\theta(a) @(a)) = @(a) \nabla_\theta \pi_\theta(a)$$"
    assert last(step.replace("@", "Q")) in ACCEPTED
    assert last(step.replace("@", r"Q^\pi")) not in ACCEPTED
