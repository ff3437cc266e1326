"""What a formula means, shown by a step that holds and by its near miss."""

import pytest

from tests.documents.pages import ACCEPTED, last


@pytest.mark.parametrize(
    ("formula", "meaning", "misreading"),
    [
        (r"\log 2\pi s^2 + 1", r"1 + \log(2 \pi s^2)", r"\log(2 \pi s^2 + 1)"),
        (r"\ln y \cdot x", r"x \ln(y)", r"\ln(x y)"),
        (r"\log x \log y", r"(\log y) (\log x)", r"\log(x \log(y))"),
        (r"\tanh^2 u", r"(\tanh u)^2", r"\tanh(\tanh(u))"),
        (r"\log_2 x", r"\frac{\ln x}{\ln 2}", r"\ln x"),
        (r"p(1-p)", "p - p^2", "p + p^2"),
        ("2a/2b", r"\frac{a}{b}", r"\frac{b}{a}"),
        (
            r"\sum_{i=1}^n x_i - m_i + c",
            r"c + \sum_{i=1}^n (x_i - m_i)",
            r"n c + \sum_{i=1}^n (x_i - m_i)",
        ),
        (
            r"\sum_{i=1}^n \sum_{j=1}^m a_{ij}",
            r"\sum_{j=1}^m \sum_{i=1}^n a_{ij}",
            r"\sum_{i=1}^n \sum_{j=1}^m a_{ji}",
        ),
        (r"x_1^2 + x_2^2 + \dots + x_n^2", r"\sum_{i=1}^n x_i^2", r"\sum_{i=2}^n x_i^2"),
        (r"\int_0^1 x + 1 \, dx", "3/2", "1/2"),
        (r"\int_1^2 \frac{dx}{x}", r"\ln 2", r"\ln 3"),
        (r"\left[ x^2 \right]_a^b", "b^2 - a^2", "a^2 - b^2"),
        (r"\sum_{i=1}^n -2 x_i", r"-2 \sum_{i=1}^n x_i", r"2 \sum_{i=1}^n x_i"),
        (r"2 \cdot -\log x", r"-2 \log x", r"2 - \log x"),
        (r"\underbrace{x}_\textrm{> 0} + 1", "1 + x", "1 - x"),
        ("tr(A^T A) + t r", r"r t + \mathrm{tr}(A A^T)", r"r t + \mathrm{tr}(A)^2"),
        (r"\frac{d_1}{d_2}", "d_1 d_2^{-1}", "d_2 d_1^{-1}"),
        (r"x^{(1)} x^{2}", r"x \cdot x \cdot x^{(1)}", "x^3"),
        (r"\hat{\beta_1} - \hat\beta_1", "0", r"\hat\beta_1 - \beta_1"),
        (r"|x| + \det(A^T A) + |A^T A|", r"|x| + 2 \det(A^T A)", r"x^2 + 2 \det(A^T A)"),
        (r"x^T y \, x^T z", "(z^T x) (y^T x)", "(x^T x) (y^T z)"),
    ],
)
def test_notation(formula, meaning, misreading):
    assert last(f"$${formula} = {meaning}$$") in ACCEPTED
    assert last(f"$${formula} = {misreading}$$") in ("refuted", "unknown")


def test_dots_that_do_not_count_in_ones_are_no_sum():
    assert last(r"$$1 + 2 + \dots + n = \frac{n (n + 1)}{2}$$") in ACCEPTED
    assert last(r"$$1 + 3 + \dots + n = \frac{n (n + 1)}{2}$$") == "unknown"


NORMALS = r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$"
SQUARE = r"Let $A, B \in \mathbb{R}^{n \times n}$"


@pytest.mark.parametrize(
    ("context", "right", "wrong"),
    [
        (f"{SQUARE}.", r"(AB)^T = B^T A^T", "AB = BA"),
        (
            "",
            r"(A \otimes B)^T C^T = (C (A \otimes B))^T",
            r"(A \otimes B)^T C = C (A \otimes B)^T",
        ),
        ("", r"E[aX + b] = a E[X] + b", "E[XY] = E[X] E[Y]"),
        (f"{NORMALS}.", r"E[X + Y] = 0", "E[XY] = 0"),
        (f"{NORMALS} be independent.", r"\mathrm{Var}(X - Y) = 2", r"\mathrm{Var}(X - Y) = 0"),
        ("Let $y = x^2$.", r"\frac{d}{dx} (x y) = 3x^2", r"\frac{d}{dx} (x y) = y"),
        (
            "",
            r"\sum_{i=1}^n 2 \max_u g(u, i) = 2 \sum_{i=1}^n \max_u g(u, i)",
            r"\sum_{i=1}^n \max_u g(u, i) = n \max_u g(u, i)",
        ),
        ("", r"\int_S 2 x^2 dx = 2 \int_S x^2 dx", r"\int_S e^{-x^2} dx = \sqrt{\pi}"),
        ("", "p(x, z) = p(x | z) p(z)", "p(x, z) = p(x) p(z)"),
        ("", r"\int x \, dx = x^2/2 + C", r"\int x \, dx = x^2 + C"),
        (
            "",
            r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{2\sigma^2}",
            r"\frac{\partial}{\partial \sigma^2} \log \sigma = \frac{1}{\sigma}",
        ),
        (r"Let $Y \sim \mathrm{Gamma}(a, b)$ with scale $b$.", "E[Y] = a b", "E[Y] = a / b"),
        (
            r"Let $X_1, \dots, X_n$ be i.i.d. with mean $m$ and variance $v$.",
            r"\mathrm{Var}(\sum_{i=1}^n X_i) = n v",
            r"\mathrm{Var}(\sum_{i=1}^n X_i) = n^2 v",
        ),
    ],
)
def test_a_right_step_holds_and_its_near_miss_does_not(context, right, wrong):
    assert last(f"{context} $${right}$$") in ACCEPTED
    assert last(f"{context} $${wrong}$$") not in ACCEPTED


def test_the_gamma_law_takes_a_rate_but_a_scale_is_no_slip():
    law = r"Let $Y \sim \mathrm{Gamma}(a, b)$. "
    assert last(law + "$$E[Y] = a / b$$") in ACCEPTED
    assert last(law + "$$E[Y] = a b$$") in ("conditional", "unknown")


EXPONENTIAL = r"Let $X \sim \mathrm{Exp}(\lambda)$ and $x > 0$."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("context", "step", "right", "wrong"),
    [
        ("", r"\Gamma(x + 1) = %s \Gamma(x)", "x", "(x + 1)"),
        ("", r"B(a, b) \Gamma(a + b) = \Gamma(a) %s \Gamma(b)", "", "+"),
        (r"With the digamma function $\psi$,", r"\psi(x + 1) = \psi(x) %s 1/x", "+", "-"),
        (r"With the normal distribution function $\Phi$,", r"\Phi(-x) = 1 %s \Phi(x)", "-", "+"),
        ("", r"\log(x)^3 = %s \log x", "3", "2"),
        ("", r"\prod_{i=1}^n a_i \, c = %s \prod_{i=1}^n a_i", "c", "n c"),
        ("", r"x_1 x_2 \cdots x_n = \%s_{i=1}^n x_i", "prod", "sum"),
        ("", r"x^2 \rvert_{x=3} = %s", "9", "6"),
        ("", r"[e^{-x}]_0^\infty = %s", "-1", "1"),
        ("", r"\sum_{i=1}^n (x_i - \bar x) = %s", "0", "1"),
        (
            r"$X$ is an $n \times p$ matrix.",
            r"\mathrm{tr}(I_n X X^T) = %s \mathrm{tr}(X^T X)",
            "",
            "n",
        ),
        ("Let $A$ be an invertible matrix.", "A A^{-1} = %s I", "", "2"),
        ("", r"\int \mathcal N(x; \mu, \sigma^2) dx = %s", "1", "2"),
        ("", r"H(q, p) = H(q) %s \mathrm{KL}(q \| p)", "+", "-"),
        (r"Let $X \sim N(m, 1)$.", r"\langle X \rangle = %s", "m", "-m"),
        (r"Let $x \sim N(\mu, \Sigma)$.", r"E[x x^T] = \Sigma %s \mu \mu^T", "+", "-"),
        (EXPONENTIAL, r"\int t f_X(t) dt = %s/\lambda", "1", "2"),
        (EXPONENTIAL, r"\Pr(X \le x) = 1 %s e^{-\lambda x}", "-", "+"),
        (EXPONENTIAL, r"1 - F_X(x) = e^{%s\lambda x}", "-", ""),
        (r"Let $X \sim \mathrm{Bin}(n, p)$.", "E[X] = %s p", "n", "n^2"),
        (r"Let $X \sim \mathrm{Poi}(\lambda)$.", r"E[X^2] = \lambda %s \lambda^2", "+", "-"),
        (r"Let $X \sim \mathcal U(a, b)$.", "E[X] = (b %s a)/2", "+", "-"),
        (r"Let $X \sim \mathrm{Laplace}(m, b)$.", r"\mathrm{Var}(X) = %s b^2", "2", ""),
        (r"Let $X \sim \mathrm{Geom}(p)$ count the failures.", "E[X] = %s/p", "(1 - p)", "1"),
    ],
)
def test_customary_names_and_laws(context, step, right, wrong):
    assert last(f"{context} $${step % right}$$") in ACCEPTED
    assert last(f"{context} $${step % wrong}$$") in ("refuted", "unknown")
