"""Entries, members and neighbours of what a page names."""

import pytest

from derive import Sum, prove, real
from derive.documents.claims.cancellation import layers
from derive.language.binding import contains
from derive.language.symbols import integer
from tests.documents.pages import ACCEPTED, last, verdicts

SOFTMAX = r"Let $p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}$. $$\frac{\partial p_i}{\partial z_j} = "
NOISING = r"$$q(x_t \mid x_{t-1}) = \mathcal N(x_t; a_t x_{t-1}, 1)$$ "
DESCENT = r"Let $x_t, g_t \in \mathbb R^d$ and $x_{t+1} = x_t - a g_t$. "


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (SOFTMAX + r"%s p_i p_j \qquad (i \neq j)$$", "-", ""),
        (
            SOFTMAX + r"\begin{cases} p_i (1 - p_i) & i = j \\ %s p_i p_j & i \ne j \end{cases}$$",
            "-",
            "",
        ),
        (r"$$\frac{\partial}{\partial w_j} (w^T x - y)^2 = %s (w^T x - y) x_j$$", "2", ""),
        (r"$$\boldsymbol\beta^T \mathbf x = \sum_{j=1}^p \beta_j x_%s$$", "j", "1"),
        (
            r"$$\frac{\partial}{\partial z_k} \sum_{k'} z_{k'}^2 = %s z_k$$",
            "2",
            "0",
        ),
        (
            r"Let $A \in \mathbb R^{n \times m}$. $$(I + A A^T)^{-1} A = A (%s I + A^T A)^{-1}$$",
            "",
            "2",
        ),
        (
            r"$$\sum_{(x, y) \in D} (x + y) = \sum_{(x, y) \in D} x + \sum_{(x, y) \in D} %s$$",
            "y",
            "x",
        ),
        (r"$$\sum_{i, j} a_i b_j + a_i = \sum_{i, j} a_i (b_j + %s)$$", "1", "0"),
        (NOISING + r"$$2 q(x_{t+1} \mid x_t) = 2 \mathcal N(x_{t+1}; a_%s x_t, 1)$$", "{t+1}", "t"),
        (DESCENT + r"$$\|x_t - x_{t-1}\|^2 = a^2 \|g_%s\|^2$$", "{t-1}", "t"),
        (r"Let $D$ be a diagonal matrix. $$x^T D^T D x = (%s x)^T D x$$", "D", ""),
        (r"$$\prod_{i=1}^n c e^{x_i} = c%s e^{\sum_{i=1}^n x_i}$$", "^n", ""),
        (r"$$\log \frac1Z \exp(u) = u %s \log Z$$", "-", "+"),
        (r"$$[k = 1] + [k \neq 1] = %s$$", "1", "2"),
        (r"$$\langle a, a - b \rangle - \frac{a^2}{2} = \frac{a^2}{2} %s a b + 0 b^2$$", "-", "+"),
        (r"$$\int x \, p(x \mid y) \, dx = E[x%s \mid y]$$", "", "^2"),
    ],
)
def test_a_right_step_holds_and_its_near_miss_does_not(text, right, wrong):
    assert last(text % right) in ACCEPTED
    assert last(text % wrong) not in ACCEPTED


def test_chains_side_by_side_each_go_on_below():
    rows = r"2 (a + b) &= 2 a + 2 b & 3 (a - b) &= 3 a - 3 b \\ &= b + b + 2 a & &= %s"
    page = r"$$\begin{aligned}" + rows + r"\end{aligned}$$"
    assert verdicts(page % "3 a - 2 b - b") == ["proved"] * 4
    assert sorted(verdicts(page % "3 a + 3 b")) == ["proved"] * 3 + ["refuted"]


def test_numbered_members_are_each_defined_once():
    assert verdicts(r"$$o_1 = a + b$$ $$o_2 = a - b$$ $$\sum_i o_i$$") == ["definition"] * 2
    assert last(r"$$o_1 = a + b$$ $$o_1 = a - b$$ $$\sum_i o_i$$") != "definition"


def test_sums_are_compared_term_by_term_only_over_one_range():
    c, i, n = real("c"), integer("i"), integer("n")
    larger, smaller = c + Sum(i**2, (i, 1, n)), c + Sum(i, (i, 1, n))
    *_, (lhs, rhs, given) = layers(larger, ">=", smaller, [])
    assert (lhs.op, rhs.op) == ("pow", "symbol")
    assert prove(lhs, ">=", rhs, given=given).verdict == "proved"
    assert prove(lhs, "<=", rhs, given=given).verdict == "refuted"
    for other in (c + Sum(i, (i, 1, n + 1)), 2 * c + Sum(i, (i, 1, n))):
        assert all(contains(lhs, "sum") for lhs, _, _ in layers(larger, ">=", other, []))
    assert not [*layers(c * i, ">=", c * n, [])]
