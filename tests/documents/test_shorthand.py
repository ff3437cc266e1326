"""Notation that stands for more than it says: laws left out, design matrices, labelled braces."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last

BACKUP = r"\sum_a \pi(a|s) \sum_{s', r} p(s', r|s, a) [r + \gamma v(%s)]"
CASES = r"p(x \mid y = 0) p(y = 0) + p(x \mid y = 1) p(y = %s)"
HALF = r"\frac{p(x) + q(x)}{2}"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"$$E[R_{t+1} + \gamma v(S_{t+1}) \mid S_t = s] = " + BACKUP + "$$", "s'", "s"),
        (r"$$\sum_x \sum_y p(x, y) \log p(y|x) = E[\log p(%s)]$$", "Y|X", "X|Y"),
        (r"$$H(Y|X) = \sum_x %s H(Y|X = x)$$", "p(x)", ""),
        (r"$$H(Y|X) = %s \mathbb E_X[H(Y|X = x)]$$ $$p(x)$$", "", "2"),
        (r"$$2 p(x) = 2 (" + CASES + ")$$", "1", "0"),
        (r"$$\log p(x) = \log \sum_{k=1}^K p(x %s z = k)$$", ",", r"\mid"),
        (
            r"The prior is $p%s(z)$. $$\nabla_\theta \log p_\theta(x, z) = "
            r"\nabla_\theta \log p_\theta(x|z)$$",
            "",
            r"_\theta",
        ),
        (rf"$$KL(p(x) \| {HALF}) + KL(q(x) \| {HALF}) = %s \mathrm{{JS}}(p(x) \| q(x))$$", "2", ""),
        (
            r"$$q(x_{t-1} | x_t, x_0) \propto q(x_t | x_{t-1}) q(x_{%s} | x_0)$$",
            "t-1",
            "t",
        ),
        (r"$$\sum_{i=1}^n (w^T x_i - y_i) x_i = X^T (X w %s y)$$", "-", "+"),
        (r"$$\sum_{i=1}^n (w^T x^{(i)} - y^{(i)})^2 = %s \|X w - y\|^2$$", "", "2"),
        (r"$$\sum_{i=1}^n w_i \mathbf x_i \mathbf x_i^T = X^T W%s X$$", "", "^2"),
        (r"$$\sum_{j=1}^n a_{ij} x_%s = (Ax)_i$$", "j", "i"),
        (r"$$\sum_{j=0}^d \theta_j x_j = %s \theta^T x$$", "", "2"),
        (r"$$x + \underbrace{y^2 + 1}_{a} = x %s a$$", "+", "-"),
        (r"$$2 + u + \underbrace{u v}_{=0} = 2 %s$$", "+ u", "- u"),
        (r"With $\sigma$ the sigmoid, $$\sigma^{-1}(p) = \log \frac{p}{1 %s p}$$", "-", "+"),
        (
            "$$2 (a + b) = 2 c$$\n\nwhere\n\n- the sum is $c = a %s b$\n- the rest is $d = 1$",
            "+",
            "-",
        ),
        (
            r"Suppose $f(y) \ge f(x) + g(x)(y - x)$ for all $x, y$. "
            r"Then $$f(b) - f(a) \ge g(%s)(b - a)$$",
            "a",
            "b",
        ),
        (r"Let $t \in \{T, \dots, 1\}$. $$t^2 %s t$$", r"\ge", "="),
    ],
)
def test_a_right_step_holds_and_its_near_miss_does_not(text, right, wrong):
    def verdict(filled):
        steps = [f.verdict for f in judged(filled) if f.verdict not in ("definition", "assumption")]
        return steps[0]

    assert verdict(text % right) in ACCEPTED
    assert verdict(text % wrong) not in ACCEPTED


def test_no_values_are_guessed_against_the_page():
    assert last(r"Let $y \in \{0, 1, 2\}$. $$2 p(x) = 2 (" + CASES % "1" + ")$$") not in ACCEPTED


def test_a_general_bound_is_not_used_outside_its_conditions():
    text = r"Suppose $f(x) \ge 0$ for all $x > 1$. Then $$f(a) + 1 \ge 1$$"
    assert last(text) not in ACCEPTED


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("Let $y_k = 1$ for the true class.", "conditional"),
        ("Let $y_k = 1$ for all $k$.", "proved"),
    ],
)
def test_a_value_for_one_member_is_a_guess_at_the_others(words, verdict):
    assert last(words + r" $$\sum_{j=1}^K y_j a_j = \sum_{j=1}^K a_j$$") == verdict


def test_a_divergence_is_not_symmetric():
    assert last(r"$$\mathrm{KL}(p \| q) = \mathrm{KL}(q \| p)$$") == "refuted"
    assert last(r"$$k(a, b) = k(b, a)$$") == "unknown"


def test_unknown_notation_varies_with_whatever_defines_its_names():
    text = r"Let $\mathbf z = \mathbf m + \epsilon \mathbf s$. "
    text += r"$$\mathbb E_\epsilon[\nabla_{\mathbf z} f(\mathbf z)^T \mathbf s] "
    assert last(text + r"= \nabla_{\mathbf z} f(\mathbf z)^T \mathbf s$$") not in ACCEPTED


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"$$\nabla_x f(Ax + b) = %s A^T \nabla f(Ax + b)$$", "", "2"),
        (r"$$\frac{\partial}{\partial \mathbf x} (W \mathbf x + \mathbf b) = %s W$$", "", "2"),
        (r"$$\nabla^2_x (x^T A x) = A %s A^T$$", "+", "-"),
        (r"$$\nabla_{\mathbf m_k} \sum_{j=1}^K \|\mathbf m_j\|^2 = %s \mathbf m_k$$", "2", "2K"),
        (r"Let $f$ be convex. $$f(x) - f(y) \le \nabla f(%s)^T (x - y)$$", "x", "y"),
        (
            r"Let $L > 0$. Suppose $f$ is $L$-smooth. "
            r"$$\|\nabla f(u) - \nabla f(v)\| \le %s \|u - v\|$$",
            "L",
            "L/2",
        ),
        (r"Let $y$ be one-hot. $$p \sum_{k=1}^K y_k - 1 = %s p - 1$$", "", "K"),
        (
            r"Let $A, B \in \mathbb R^{m \times n}$. "
            r"$$\mathrm{tr}(A^T B) = \sum_{i=1}^m \sum_{j=1}^n A_{ij} B_{ij}%s$$",
            "",
            "^2",
        ),
    ],
)
def test_vectors_and_their_functions(text, right, wrong):
    assert last(text % right) in ACCEPTED
    assert last(text % wrong) not in ACCEPTED


def test_a_squared_function_is_no_product_though_its_letter_is_a_number_elsewhere():
    text = r"At first $\sigma + 1 > 0$. Later $$\frac{\sigma^2(x)}{\sigma(x)} = %s$$"
    assert last(text % r"\sigma(x)") in ACCEPTED
    assert last(text % r"x \sigma(x)") not in ACCEPTED


def test_a_total_may_have_the_letter_of_its_members():
    text = r"$$\sum_{k=1}^K 2 n_k = %s n$$ where $n = \sum_{k=1}^K n_k$."
    assert judged(text % "2")[0].verdict == "proved"
    assert judged(text % "3")[0].verdict not in ACCEPTED


def test_an_example_goes_on_into_a_box_within_it():
    text = "::::{admonition} Example: a line\nLet $a = 2b$.\n\n:::{admonition} Answer\n"
    assert last(text + "$$a + b = 3b$$\n:::\n::::") == "proved"
    assert last(text + ":::\n::::\n$$a + b = 3b$$") not in ACCEPTED
