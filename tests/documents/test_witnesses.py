"""A counterexample meets all that the page says."""

from fractions import Fraction

import numpy as np
import pytest

from tests.documents.pages import judged, last

SCHEDULE = (
    r"Let $0 < \beta_t < 1$, $\alpha_t = 1 - \beta_t$ and $\bar\alpha_t = \prod_{s=1}^t \alpha_s$. "
)


def witness_of(text):
    finding = judged(text)[-1]
    assert finding.verdict == "refuted"
    witness = finding.result.witness
    point = {str(name): value_of(str(value)) for name, value in witness.point}
    return point, Fraction(witness.lhs), Fraction(witness.rhs)


def value_of(text):
    if not text.startswith("[["):
        return Fraction(text)
    return np.array([list(map(Fraction, row.split(","))) for row in text[2:-2].split("], [")])


def test_a_witness_is_in_the_declared_ranges():
    context = r"Let $n \in \mathbb N$ and $x \in (5, 6)$. "
    point, left, right = witness_of(context + "$$(x + n)^2 = x^2 - 2 x n + n^2$$")
    x, n = point["x"], point["n"]
    assert 5 < x < 6 and n >= 1 and n.denominator == 1
    assert (left, right) == ((x + n) ** 2, (x - n) ** 2)


def test_a_witness_obeys_a_definition():
    context = r"Let $\alpha = 1 - \beta$ and $0 < \beta < 1$. "
    point, left, right = witness_of(context + r"$$(\alpha + 1)^2 = \alpha^2 + \alpha + 1$$")
    alpha = 1 - point["β"]
    assert 0 < alpha < 1 and point.get("α", alpha) == alpha
    assert (left, right) == ((alpha + 1) ** 2, alpha**2 + alpha + 1)


def test_a_witness_obeys_what_is_said_of_every_member_of_a_family():
    step = r"$$(1 - \bar\alpha_t)^2 = 1 - 2 \bar\alpha_t - \bar\alpha_t^2$$"
    point, left, _ = witness_of(SCHEDULE + step)
    betas = np.array([point[f"β[{s + 1}]"] for s in range(int(point["t"]))])
    assert all(0 < beta < 1 for beta in betas)
    assert left == (1 - np.prod(1 - betas)) ** 2


def test_a_witness_obeys_a_constraint():
    point, _, _ = witness_of("Suppose $a + b = 1$. $$(a - b)^2 = a^2 - 2ab - b^2$$")
    assert point["a"] + point["b"] == 1


def test_an_orthogonal_matrix_is_square_and_orthogonal():
    step = "$$(Q x)^T (Q x) = x^T Q^T Q x = 2 x^T x$$"
    matrix = witness_of("Let $Q$ be an orthogonal matrix. " + step)[0]["Q"]
    identity = np.eye(len(matrix)).tolist()
    assert (matrix @ matrix.T).tolist() == (matrix.T @ matrix).tolist() == identity


def test_a_positive_definite_matrix_is_so():
    step = "$$(S x)^T x = x^T S x = -x^T S x$$"
    matrix = witness_of("Let $S$ be a positive definite matrix. " + step)[0]["S"].astype(float)
    assert (matrix == matrix.T).all() and np.linalg.eigvalsh(matrix)[0] > 0


def test_the_parameter_of_a_law_is_one_that_it_allows():
    point, left, _ = witness_of(r"Let $X \sim \mathrm{Bern}(p)$. $$E[X^2] = p^2$$")
    assert 0 < point["p"] < 1 and left == point["p"]


@pytest.mark.parametrize(
    "text",
    [
        SCHEDULE + r"$$\sqrt{\bar\alpha_t^2} = |\bar\alpha_t| = \bar\alpha_t$$",
        SCHEDULE + r"$$\bar\alpha_t \bar\alpha_t = \bar\alpha_t^2 \le \bar\alpha_t$$",
        "Let $r = x^2$ and $s = r + 1$. $$|-s| = |s| = s$$",
        "Suppose $a + b = 1$. $$(a + b)(a - b) = a^2 - b^2 = a - b$$",
        r"Let $u \in \mathbb R^d$ with $\|u\| = 1$. $$\|2u\|^2 = 4 u^T u = 4$$",
    ],
)
def test_a_step_that_fails_only_where_the_page_forbids_is_not_refuted(text):
    assert last(text) != "refuted"


def test_a_witness_meets_what_was_set_to_zero():
    text = (
        r"Let $L(w, b) = w^2 - w u - b (u + v)$. Setting the slopes to zero, "
        r"$$\frac{\partial L}{\partial w} = 2w - u = 0$$ Solving gives $$w = \frac u2$$ "
        r"$$\frac{\partial L}{\partial b} = -u - v = 0$$ "
        r"Then $$m = w^2 - w u - b (u + v) = %s \frac{u^2}{4} + b (u + v)$$"
    )
    assert last(text % "-") != "refuted"
