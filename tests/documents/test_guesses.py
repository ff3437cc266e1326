"""What the page does not say is a condition, and a generous reading excuses no slip."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts


def test_an_undeclared_sign_is_a_condition():
    [finding] = judged("$$\\sqrt{4 s^2} = 2 s$$")
    assert (finding.verdict, finding.conditions) == ("conditional", ("s > 0",))
    assert verdicts("Let $s < 0$. $$\\sqrt{4 s^2} = 2 s$$") == ["refuted"]


@pytest.mark.parametrize(
    ("body", "sign"),
    [("k + z_1^2", "="), (r"\log \frac{1}{k} \sum_{l=1}^k \frac{p(x, z_l)}{q(z_l | x)}", r"\ge")],
)
def test_means_over_different_numbers_of_draws_are_not_compared(body, sign):
    definition = rf"$$L_k = \mathbb{{E}}_{{z_1 \dots z_k \sim q}}[{body}]$$"
    assert verdicts(definition + rf" Then $$L_{{k+1}} {sign} L_k$$")[-1] == "unknown"


def test_unknown_notation_is_not_the_same_at_another_index():
    assert verdicts(r"$$L_k = \|x\|_k$$ Then $$L_{k+1} = L_k$$")[-1] == "unknown"
    assert verdicts(r"$$L_k = \|x\|_k$$ Then $$L_k + L_k = 2 \|x\|_k$$")[-1] in ACCEPTED


def test_a_condition_keeps_the_name_of_the_variable_that_it_sums_over():
    [finding] = judged(r"$$\sum_x 2 x \, p(x) = 2 \sum_x x \, p(x)$$")
    assert any("dx is finite" in condition for condition in finding.conditions)


def test_an_exponent_may_be_the_size_of_a_matrix():
    context = r"Let $A$ be a positive definite matrix and $c > 0$. "
    assert verdicts(context + "$$|c A| = c^n |A|$$") == ["conditional"]
    assert verdicts(context + "$$|c A| = c^{n + 1} |A|$$")[0] not in ACCEPTED


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        (
            r"Take $n$ samples. $$\log|2\Sigma| = n \log 2 + \log|\Sigma|$$",
            "n is the number of rows of Σ",
        ),
        (r"$$\mathrm{tr}(X (X^T X)^{-1} X^T) = n$$", "n is the number of columns of X"),
        (r"Let $z = wx$. $$\nabla_z z^2 = 2z$$ $$\nabla_w (z^2 w) = z^2$$", "z is held fixed"),
        (r"$$\frac{1}{n} \le \frac{1}{n - 1}$$", "n ≥ 2"),
        (r"Let $X^2 \sim \mathrm{Exp}(1)$. $$E[X] = E[|X|]$$", "X ≥ 0"),
    ],
)
def test_a_guess_that_may_hide_a_slip_is_a_condition(text, condition):
    finding = judged(text)[-1]
    assert finding.verdict == "conditional"
    assert condition in finding.conditions


def test_a_change_of_order_is_conditional_on_absolute_convergence():
    step = r"$$\sum_x \sum_y p(x, y) f(x, y) = \sum_y \sum_x p(x, y) %s$$"
    [finding] = judged(step % "f(x, y)")
    assert finding.verdict == "conditional"
    assert any("|p(x,y)·f(x,y)|" in condition for condition in finding.conditions)
    assert judged(step % "f(x, y)^2")[0].verdict not in ("proved", "conditional")


NORMAL = r"Let $z \sim N(\mu, 1)$. "
PRECISION = r"Let $\tau = 1/\sigma^2$. $$p(\tau | x) \propto \frac{1}{\sigma} e^{-\tau x} \propto"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chain", "right", "wrong"),
    [
        (NORMAL + r"$$\nabla_\mu E[z^2] = %s$$", r"2 \mu", r"E[\nabla_\mu z^2]"),
        (NORMAL + r"$$\int_0^1 E[z] \, d\mu = %s$$", "1/2", "E[z]"),
        (r"Let $z \sim q_\phi$. $$\nabla_%s E_z[f(z)] = 0$$", "c", r"\phi"),
        (NORMAL + r"$$\nabla_%s \Pr(z > 0) = 0$$", "c", r"\mu"),
        (r"$$\nabla_\theta \mu_\theta^2 = %s$$", r"2 \mu_\theta \nabla_\theta \mu_\theta", "0"),
        (r"$$\frac{d}{dx} x e^x = %s$$", "e^x + x e^x", "e^x"),
        (r"Let $x_%s = 1$. $$\sum_{i=1}^n x_i = n$$", "i", "n"),
        (PRECISION + r" %s e^{-\tau x}$$", r"\sqrt{\tau}", ""),
        (r"$$L(\theta) = \theta^2 + %s + C = \theta^2 + C$$", "m", r"m_\theta"),
        (
            r"$$\log p_\theta(x) = x \theta + \theta^2 + x^2 + C = x \theta + %s + C$$",
            r"\theta^2",
            "x^2",
        ),
        (r"$$%s = a^2 + b^2$$ so $$%s - a^2 = b^2$$", ("b^2 + a^2",) * 2, ("(a + b)^2",) * 2),
        (r"$$L = (a + b)^2 = a^2 + b^2$$ %s $ab = 0$.", "since", "Next, take"),
    ],
)
def test_a_generous_reading_excuses_no_slip(chain, right, wrong):
    def verdict(filling):
        return [f.verdict for f in judged(chain % filling) if f.lhs != "ab"][-1]

    assert verdict(right) in ACCEPTED
    assert verdict(wrong) not in ACCEPTED


@pytest.mark.parametrize(
    ("chain", "right", "wrong"),
    [
        (
            r"$$\prod_{s=1}^t a_s$$ $$x_t = a_t x_{t-1} + e_t = a_t a_{t-1} x_{t-2} + %s + e_t$$",
            "a_t e_{t-1}",
            "e_{t-1}",
        ),
        (r"Let $m = b / c$ and $c = a + 1$. $$2 (b + 0) = 2 b = 2 %s$$", "c m", "a m"),
        (r"Let $L(w) = w^3$. $$\nabla L = %s$$", "3 w^2", "2 w^2"),
        (r"$$1 - \sigma(x) = %s$$", r"\sigma(-x)", r"\sigma(x)"),
        (r"$$f(x) = (x - 1)^2 + C = x^2 - %s + C$$", "2 x", "x"),
        (r"Let $X \sim \ln \mathcal N(m, 1)$. $$E(X) = e^{m + %s}$$", "1/2", "1"),
        (r"$$\ln \frac{\pi}{1 - \pi} = \ln \pi %s \ln (1 - \pi)$$", "-", "+"),
    ],
)
def test_customary_shorthand_is_followed_but_excuses_no_slip(chain, right, wrong):
    assert verdicts(chain % right)[-1] in ACCEPTED
    assert verdicts(chain % wrong)[-1] not in ACCEPTED


def test_a_guessed_law_whose_shapes_do_not_fit_is_dropped():
    page = r"""Let $X \in \mathbb{R}^{n \times p}$ and $w \in \mathbb{R}^p$.
Textbooks say that $\mathbf y \mid X, w \sim \mathcal N(X^T w, I_n)$.
$$\sqrt{\sigma^2} + 0 \cdot p(\mathbf y | X, w) = \sigma$$"""
    [finding] = judged(page)
    assert finding.verdict == "conditional"
    assert "σ > 0" in finding.conditions


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        (r"\log \frac1k \sum_{i=1}^k w_i \ge 0", "proved"),
        (r"\log \frac1k \sum_{i=1}^k w_i \le 0", "conditional"),
        (r"\log \frac2k \sum_{i=1}^k w_i = \sum_{i=1}^k w_i \log \frac2k", "proved"),
        (r"\log \frac2k \sum_{i=1}^k w_i > 0", "conditional"),
    ],
)
def test_a_log_may_take_the_sum_after_its_fraction(step, verdict):
    assert verdicts(rf"Let $w_i \ge 1$. $${step}$$") == [verdict]


def test_the_other_reach_of_a_log_excuses_no_slip():
    step = r"Let $w_i > 0$. $$\log \frac1k \sum_{i=1}^k w_i = \log \sum_{i=1}^k w_i + \log k$$"
    assert verdicts(step) == ["refuted"]


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        (r"\mathbb E(X-\mu)^2 = 1", "proved"),
        (r"E(X-\mu)^2 = 0", "conditional"),
        (r"\mathbb E(X-\mu)^2 = 2", "refuted"),
        (r"\mathbb E(X-\mu)(X + 1) = 1", "proved"),
        (r"\mathbb E[X-\mu]^2 = 0", "proved"),
    ],
)
def test_a_mean_may_take_the_power_or_the_product_of_its_bracket(step, verdict):
    assert verdicts(rf"Let $X \sim \mathcal N(\mu, 1)$. $${step}$$")[-1] == verdict


def test_a_name_varies_with_an_index_that_its_definition_leaves_free():
    slope = r"$$\frac{\partial}{\partial w} \sum_{i=1}^n r^2 = -2 \sum_{i=1}^n r x_i$$"
    assert verdicts(r"Let $r = y_i - w x_i$. " + slope)[-1] == "proved"
    total = r"$$\sum_{i=1}^n s = n s$$"
    assert verdicts(r"Let $r = y_i - w x_i$ and $s = r^2$. " + total)[-1] == "unknown"
    assert verdicts(r"Let $s = \sum_{i=1}^n x_i$. " + total)[-1] == "proved"


def test_words_for_equal_things_excuse_only_what_their_equality_mends():
    page = r"The groups have equal sizes $n_1$ and $n_2$. $$n_1 m + n_2 m = (n_1+n_2)m = %s$$"
    assert verdicts(page % "2 n_1 m")[-1] == "unknown"
    assert verdicts(page % "n_1 m - n_2 m")[-1] == "refuted"


@pytest.mark.parametrize(
    "page",
    [
        r"$$\int_0^1 (z^1 + z^2) dz = z^1 + z^2$$",
        r"Consider the monomials $x^1$ and $x^2$. $$\int_0^1 x^2 dx = x^2$$",
        r"Let $w^2$ be the penalty on the last layer. $$\frac{d}{dw} (w^2 + w) = 1$$",
        r"Let $w^2$ be the penalty on the last layer. $$\sum_{w=1}^3 w^2 = 3w^2$$",
    ],
)
def test_a_name_that_also_stands_alone_has_powers(page):
    assert verdicts(page)[-1] not in ACCEPTED


def test_the_size_of_a_traced_identity_is_an_integer_without_a_guess():
    matrices = r"Let $A \in \mathbb R^{d \times d}$. "
    assert last(matrices + r"$$a = \mathrm{tr}[I_n] = n$$") == "proved"
    for factor in ("I_t", "1_{t > 0}"):
        assert last(matrices + rf"$$a = {factor} \sin(\pi t) = 0$$") != "proved"
