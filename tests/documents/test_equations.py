"""Equations of a page as functions. Their code is run against computations of the test's own."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special

from derive import InputError
from derive.codegen import plain_source
from derive.documents.equations import equation_of, equations_of, split_reference
from derive.documents.formats import blocks_of
from derive.language.chains import Chain
from derive.language.derivations import Formula

RANDOM = np.random.default_rng(0)


def blocks(text, name="page.md"):
    return blocks_of(Path(name), text.encode())


def equation(lead, formula):
    return equation_of(blocks(f"{lead}\n\n$$ {formula} \\label{{it}} $$\n"), "it")


def function(found):
    """As written: the search for an accurate form has tests of its own."""
    namespace = {}
    exec(plain_source(Formula(found.name, found.arguments, Chain(found.term))), namespace)
    return namespace[found.name]


def names(found):
    return " ".join(map(str, found.arguments))


def test_a_gaussian_kl_sums_over_the_last_axis():
    found = equation(
        r"Let $\sigma_j > 0$.",
        r"D_{KL}(q\|p) = \frac12 \sum_{j=1}^J (\mu_j^2 + \sigma_j^2 - 1 - \log \sigma_j^2)",
    )
    assert (found.name, names(found), found.guesses) == ("D_KL", "mu sigma", ())
    assert "sigma[j] > 0 for all j" in map(str, found.given)
    mu, sigma = RANDOM.normal(size=(4, 3)), RANDOM.uniform(0.5, 2, (4, 3))
    expected = (np.log(1 / sigma) + (sigma**2 + mu**2) / 2 - 0.5).sum(-1)
    np.testing.assert_allclose(function(found)(mu, sigma), expected)


def preference_loss(beta, chosen, chosen_ref, rejected, rejected_ref):
    return np.logaddexp(0, -beta * np.log(chosen * rejected_ref / (chosen_ref * rejected)))


POLICIES = "beta pi_theta_y_w pi_ref_y_w pi_theta_y_l pi_ref_y_l"
RATIO = r"\beta \log \frac{\pi_\theta(Y \mid x)}{\pi_{\text{ref}}(Y \mid x)}"


def test_an_expectation_over_data_is_a_mean_and_says_so():
    margin = f"{RATIO.replace('Y', 'y_w')} - {RATIO.replace('Y', 'y_l')}"
    found = equation("", rf"L = -\mathbb E_{{(x,y_w,y_l) \sim D}}[\log\sigma({margin})]")
    assert names(found) == POLICIES
    assert "σ is the logistic function" in found.guesses
    assert any("mean" in words for words in found.guesses)
    shares = RANDOM.uniform(0.1, 1, (4, 6))
    np.testing.assert_allclose(function(found)(0.3, *shares), preference_loss(0.3, *shares).mean())


def test_each_call_of_a_definition_has_its_own_values():
    found = equation(
        rf"Let $\beta > 0$. Define $r(x, y) = {RATIO.replace('Y', 'y')}$.",
        r"\ell = -\log \sigma(r(x, y_w) - r(x, y_l))",
    )
    assert (found.name, names(found)) == ("ell", POLICIES)
    assert "the argument pi_ref_y_l is the value of π_ref(y_l|x)" in found.guesses
    assert {"beta > 0", "pi_ref_y_l > 0"} <= set(map(str, found.given))
    shares = RANDOM.uniform(0.1, 1, (4, 6))
    np.testing.assert_allclose(function(found)(0.3, *shares), preference_loss(0.3, *shares))


def test_a_definition_is_put_in_under_a_sum():
    found = equation(
        r"Let $p_i = \frac{e^{z_i}}{\sum_{j=1}^K e^{z_j}}$.", r"L = -\sum_{i=1}^K y_i \log p_i"
    )
    assert (names(found), len(found.definitions)) == ("y z", 1)
    y, z = RANDOM.dirichlet(np.ones(5), 3), RANDOM.normal(size=(3, 5))
    np.testing.assert_allclose(function(found)(y, z), -(y * special.log_softmax(z, -1)).sum(-1))


def test_a_definition_with_no_code_stays_an_argument():
    found = equation(
        r"Let $\beta_t \in (0,1)$, $\alpha_t := 1-\beta_t$, "
        r"$\bar\alpha_t := \prod_{s=1}^t \alpha_s$.",
        r"\tilde\mu_t(\mathbf x_t, \mathbf x_0) := \frac{\sqrt{\bar\alpha_{t-1}}\beta_t}"
        r"{1-\bar\alpha_t} \mathbf x_0"
        r"+ \frac{\sqrt{\alpha_t}(1-\bar\alpha_{t-1})}{1-\bar\alpha_t} \mathbf x_t",
    )
    assert names(found) == "x_t x_0 alpha_bar_t_minus_1 beta_t alpha_bar_t"
    assert set(map(str, found.given)) == {"0 < beta_t", "beta_t < 1"}
    x_t, x_0 = RANDOM.normal(size=(2, 3))
    before, beta = 0.7, 0.1
    precisions = (1 - beta) / beta, 1 / (1 - before)  # of the likelihood and the prior
    means = x_t / np.sqrt(1 - beta), np.sqrt(before) * x_0
    found = function(found)(x_t, x_0, before, beta, before * (1 - beta))
    np.testing.assert_allclose(found, np.average(means, 0, precisions))


def test_a_ridge_solution():
    found = equation(
        r"Let $X \in \mathbb R^{n \times d}$, $y \in \mathbb R^n$ and $\lambda > 0$.",
        r"\hat w = (X^\top X + \lambda I)^{-1} X^\top y",
    )
    X, y = RANDOM.normal(size=(6, 2)), RANDOM.normal(size=6)
    expected = np.linalg.lstsq(np.vstack([X, 2 * np.eye(2)]), [*y, 0, 0])[0]
    assert found.name == "w_hat"
    np.testing.assert_allclose(function(found)(X=X, y=y, lam=4), expected)


def test_cases():
    found = equation(
        r"Let $\delta > 0$.",
        r"L_\delta(a) = \begin{cases} \frac12 a^2 & \text{if } |a| \le \delta \\"
        r"\delta(|a| - \frac12\delta) & \text{otherwise} \end{cases}",
    )
    a = np.linspace(-3, 3, 13)
    np.testing.assert_allclose(function(found)(a, 1.5), special.huber(1.5, a))


x, other = RANDOM.normal(size=(2, 5, 3))
w, y, A = RANDOM.normal(size=3), RANDOM.normal(size=5), RANDOM.normal(size=(3, 3))


@pytest.mark.parametrize(
    ("term", "arguments", "each"),
    [
        (r"(y_i - \mathbf w^\top \mathbf x_i)^2", {"y": y, "w": w, "x": x}, (y - x @ w) ** 2),
        (r"e^{\mathbf x_i^\top A \mathbf w}", {"A": A, "w": w, "x": x}, np.exp(x @ A @ w)),
        (
            r"\|\mathbf x_i - 2 f_\theta(\mathbf x_i)\|^2",
            {"x": x, "f_theta": other},
            ((x - 2 * other) ** 2).sum(-1),
        ),
        (
            r"(\mathbf x_i - \mathbf w)^\top A \mathbf x_i",
            {"A": A, "w": w, "x": x},
            np.einsum("ni,ij,nj->n", x - w, A, x),
        ),
        (r"\log p_\theta(y_i \mid u_i)", {"p_theta": np.exp(y)}, y),
    ],
)
def test_the_examples_of_a_mean_are_the_rows_of_a_batch(term, arguments, each):
    lead = r"Let $\mathbf w, \mathbf x_i \in \mathbb R^d$."
    found = equation(lead, rf"L = -\frac1N \sum_{{i=1}}^N {term}")
    np.testing.assert_allclose(function(found)(**arguments), -each.mean())


def test_an_argument_on_the_left_is_not_replaced():
    found = equation("Let $x = 2y$ and $c = 3$.", "f(x) = x^2 + c")
    assert function(found)(5) == 28


def test_names_that_differ_only_in_font_stay_apart():
    found = equation("", r"s = x \|\mathbf x\|^2")
    assert function(found)(2, [1, 3]) == 20


def test_a_bound_says_that_it_is_one():
    found = equation("", r"\log x \le x - 1")
    assert (found.relation, len(found.guesses)) == ("<=", 1)


PAGE = r"""\section{One}
\begin{align}
  g(u) &= (u+1)^2 \label{eq:first} \\
  &= u^2 + 2u + 1 \label{eq:second} \\
  &= u(u + 2) + 1 \tag{2}
\end{align}
\begin{equation}\label{eq:whole}\begin{split}
  h &= a + a \\
  &= 2a
\end{split}\end{equation}
\begin{equation}\label{eq:system}\begin{aligned}
  m &= b + 1 \\
  k &= b - 1
\end{aligned}\end{equation}
\begin{equation}\label{eq:odd} Q = \|v\|_* + 1 \end{equation}
\begin{equation}\label{eq:macro} R = \unheardof{v} \end{equation}
"""


@pytest.mark.parametrize(
    ("label", "source", "steps"),
    [
        ("eq:first", "g(u) = (u+1)^2", 1),
        ("eq:second", "g(u) = u^2 + 2u + 1", 2),
        ("2", "g(u) = u(u + 2) + 1", 3),
        ("(2)", "g(u) = u(u + 2) + 1", 3),
        ("L2", "g(u) = u(u + 2) + 1", 3),
        ("4", "g(u) = u^2 + 2u + 1", 2),
        ("eq:whole", "h = 2a", 2),
        ("8", "h = a + a", 1),
        ("13", "k = b - 1", 1),
    ],
)
def test_a_label_means_its_row(label, source, steps):
    found = equation_of(blocks(PAGE, "page.tex"), label)
    assert (found.source, len(found.steps)) == (source, steps)


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("eq:secnod", "nearest labels are eq:second"),
        ("1", "nearest lines that do are 3"),
        ("eq:system", "one of the lines 12, 13"),
        ("eq:odd", "notation ‖v‖_"),
        ("eq:macro", "unheardof"),
    ],
)
def test_what_cannot_be_found_or_read_says_why(label, message):
    with pytest.raises(InputError, match=message):
        equation_of(blocks(PAGE, "page.tex"), label)


def test_every_equation_that_can_be_read_is_listed():
    assert [one.name for one in equations_of(blocks(PAGE, "page.tex"))] == ["g", "h", "m", "k"]


@pytest.mark.parametrize(
    ("reference", "path", "label"),
    [
        ("paper.tex:eq:loss", "paper.tex", "eq:loss"),
        (r"C:\work\paper.tex:eq:loss", r"C:\work\paper.tex", "eq:loss"),
        (r"C:\work\notes:12", r"C:\work\notes", "12"),
        ("a:b/notes.md:eq:a.tex:b", "a:b/notes.md", "eq:a.tex:b"),
    ],
)
def test_a_reference_may_hold_colons(reference, path, label):
    assert split_reference(reference) == (Path(path), label)


@pytest.mark.parametrize("reference", ["paper.tex", "paper.tex:", r"C:\paper.tex", ""])
def test_a_reference_needs_a_label(reference):
    with pytest.raises(InputError, match="DOCUMENT:LABEL"):
        split_reference(reference)


@pytest.mark.parametrize(
    ("lead", "arguments"),
    [
        ("Let $s = 2$.", "x"),
        ("We try $s = 2$ and $s = 5$.", "s x"),
        ("Initialise $s = 0$.", "s x"),
        ("If $x > 0$ then $s = x$; otherwise $s = 0$.", "s x"),
        (r"Let $s = x$ if $x > 0$ and $s = 0$ if $x \le 0$.", "s x"),
    ],
)
def test_only_a_sure_definition_is_put_in(lead, arguments):
    assert names(equation(lead, "L = s + x")) == arguments


def test_a_where_after_the_row_outranks_an_earlier_definition():
    found = equation_of(
        blocks(r"Let $s = a - b$. Next, $$L = s^2 \tag{1}$$ where $s = a + b$."), "1"
    )
    assert function(found)(a=2, b=1) == 9


def test_what_one_sentence_supposed_is_not_assumed():
    assert not equation("For $x > 0$ this is the identity.", r"y = \max(x, 0)").given


def test_the_source_keeps_the_size_of_an_opening_bracket():
    assert equation("", r"l = \left| x - y \right|").source == r"l = \left| x - y \right|"
