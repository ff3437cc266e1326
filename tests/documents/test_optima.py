import pytest

from tests.documents.pages import ACCEPTED, judged, last

LIKELIHOOD = r"\prod_{i=1}^n \frac{1}{\sigma} \exp(-\frac{(y_i - w x_i)^2}{2\sigma^2})"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"\arg\max_x f(x) = \arg\%s_x -f(x)", "min", "max"),
        (r"\arg\max_x (f(x) + %s) = \arg\max_x f(x)", "c", "x"),
        (r"\arg\max_x %s f(x) = \arg\max_x f(x)", "2", "(-2)"),
        (r"\arg\max_x %s f(x) = \arg\max_x f(x)", "e^c", "e^x"),
        (r"\arg\max_w " + LIKELIHOOD + r" = \arg\%s_w \sum_{i=1}^n (y_i - w x_i)^2", "min", "max"),
        (r"\arg\max_y p(y \mid x) = \arg\max_y p(x \mid y) %s", "p(y)", "p(x)"),
        (r"\max_x (3 - f(x)) = 3 - \%s_x f(x)", "min", "max"),
        (r"\max_x \sum_i f_i(x) \%s \sum_i \max_x f_i(x)", "le", "ge"),
        (r"\min_x \max_y f(x, y) \%s \max_y \min_x f(x, y)", "ge", "le"),
        (r"\max_x (f(x) + g(x)) %s \max_x f(x) + \max_x g(x)", r"\le", "="),
        (r"\max_a Q(s, a) \%s Q(s, b)", "ge", "le"),
        (r"\max_{0 \le a \le 1} Q(a) \ge Q(%s)", "1/2", "2"),
        (r"\sup_y (x y - y^2/2) = x^2 %s", "/2", ""),
        (r"\max_{0 \le x \le 1} 2x = %s", "2", "3"),
        (r"\arg\min_x (x^%s - 1)^2 = 1", "3", "2"),
        (r"\arg\min_{x \ge %s} (x + 1)^2 = -1", "-2", "0"),
        (r"\max_{x \in %s} f(x) = \max_{x \in A} f(x)", "A", "B"),
    ],
)
def test_an_optimum_is_decided_from_what_is_optimised(text, right, wrong):
    assert last(f"$${text % right}$$") in ACCEPTED
    assert last(f"$${text % wrong}$$") not in ACCEPTED


def test_a_wrong_maximiser_is_refuted_with_a_better_point():
    [finding] = judged(r"$$\arg\max_t -(t - m)^2 = m + 1$$")
    assert (finding.verdict, finding.suggestion) == ("refuted", "write m for m + 1")
    assert last(r"$$\arg\max_t -(t - m)^2 = m$$") == "proved"


def test_bodies_that_differ_refute_nothing():
    assert last(r"$$\arg\min_x x^2 = \arg\min_x x^4$$") == "unknown"
    assert last(r"$$\max_x (1 - x^2) = \max_x (1 - 2x^2)$$") == "unknown"


def test_a_factor_must_be_positive():
    step = r"$$\arg\max_x c f(x) = \arg\max_x f(x)$$"
    assert judged(step)[-1].conditions == ("c > 0",)
    assert last(f"Let $c > 0$. {step}") == "proved"
    assert last(f"Let $c < 0$. {step}") == "unknown"
    assert last(rf"For any real $c$, {step}") == "unknown"


def test_the_place_must_lie_where_the_page_puts_the_variable():
    assert last(r"Let $x > 0$. $$\arg\min_x (x + 1)^2 = -1$$") not in ACCEPTED


def test_a_value_of_the_variable_says_nothing_inside_an_optimum():
    assert last(r"Let $x = 1$. $$\max_x x^2 f(x) = \max_x f(x)$$") not in ACCEPTED


@pytest.mark.parametrize(
    ("opening", "point"), [("", "x^*"), ("Let $u$ be the minimiser of $f$. Then", "u")]
)
def test_the_gradient_is_guessed_to_vanish_at_an_optimum(opening, point):
    text = rf"{opening} $$\|\nabla f(x)\| = \|\nabla f(x) - \nabla f(%s)\|$$"
    finding = judged(text % point)[-1]
    assert finding.verdict == "conditional" and finding.conditions[0].endswith(" = 0")
    assert last(text % "v") not in ACCEPTED


def test_a_minimiser_is_guessed_to_have_the_least_value():
    text = r"Let $u$ be the minimiser of $f$. Then $$2f(u) - f(x) \%s f(x)$$"
    assert judged(text % "le")[-1].conditions == ("f(u) ≤ f(x)",)
    assert last(text % "ge") not in ACCEPTED


def test_a_prior_is_guessed_to_be_part_of_the_model_that_is_fitted():
    text = r"$$\arg\max_\theta p_\theta(x) = \arg\%s_\theta \int p_\theta(x|z) p(z) dz$$"
    assert "p(z) is part of the model with θ" in judged(text % "max")[-1].conditions
    assert last(text % "min") not in ACCEPTED


def test_one_optimum_of_equal_bodies_is_equal():
    text = r"Define $g(a) = \min_w L(w, a)$."
    text += r" $$\max_{a : a \ge 0} g(a) = \max_{a : a \ge %s} \min_w L(w, a)$$"
    assert last(text % "0") in ACCEPTED
    assert last(text % "1") not in ACCEPTED


def test_a_wrong_sign_deep_in_an_objective_is_refuted():
    page = (
        r"$$\arg\max_{\theta,\phi} \mathbb E_{q_\phi(z|x)}"
        r"\left[\log \frac{p_\theta(x|z) p(z)}{q_\phi(z|x)}\right] = \arg\max_{\theta,\phi}"
        r" \mathbb E_{q_\phi(z|x)}[\log p_\theta(x|z)] %s \mathrm{KL}(q_\phi(z|x) \| p(z))$$"
    )
    assert last(page % "-") in ACCEPTED
    assert last(page % "+") == "refuted"
    assert last(r"We freeze $\phi$ at its best value. " + page % "+") == "unknown"


def test_words_about_the_variable_excuse_no_factor_outside_the_optimum():
    page = r"We fit $\theta$. $$\arg\min_\theta -f(\theta) = %s \arg\max_\theta f(\theta)$$"
    assert last(page % "") in ACCEPTED
    assert last(page % r"2 \cdot") == "refuted"


@pytest.mark.parametrize(
    "term", [r"H(q_\phi)", r"H(q_\phi(z))", r"\mathbb E_{q_\phi(z)}[\log q_\phi(z)]"]
)
def test_words_about_a_family_excuse_the_sign_of_a_term_in_its_members(term):
    side = r"\arg\max_\phi \mathbb E_{q_\phi(z)}[\log p(z)]"
    step = f"$${side} + {term} = {side} - {term}$$"
    assert last(step) == "refuted"
    assert last(f"The variance of $q$ is fixed. {step}") == "unknown"


@pytest.mark.parametrize("page", ["The policy has constant entropy. %s", "%s\n\nAll are as noisy."])
def test_any_words_may_make_a_term_of_an_objective_constant(page):
    step = r"$$\arg\max_t J(t) + H(\pi_t) = \arg\max_t J(t) - H(\pi_t)$$"
    assert last(f"Expanding, {step}") == "refuted"
    [finding] = judged(page % step)
    assert finding.verdict == "unknown"
    assert "write + for - before H" in finding.reason
