"""No script, accent or condition is dropped. Each step is right, and wrong with its other part."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last

STEPS = [
    (r"$$\mathbb E[X^2] - @[X] = \mathrm{Var}(X)$$", r"\mathbb E^2", r"\mathbb E"),
    (r"$$\hat{\mathbb E}[X + Y] = \hat{\mathbb E}[X] + @[Y]$$", r"\hat{\mathbb E}", r"\mathbb E"),
    (r"$$\mathbb E^\pi[2 R] = 2\, \mathbb E^@[R]$$", r"\pi", "b"),
    (r"$$\int_{@} e^{-x^2} dx = \sqrt\pi / 2$$", r"\mathbb R_{<0}", r"\mathbb R"),
    (r"$$\int_{@} p(\theta|x) d\theta = 1$$", r"\Theta", r"\Theta_0"),
    (r"$$\sum_{a \in @} \pi(a|s) = 1$$", r"\mathcal A", r"\mathcal A^*"),
    (r"$$\sum_{i=1, j=1}^n 1 = @$$", "n^2", "n"),
    (r"$$\sum_{i \ge 1}^{@} 2^{-i} = 1$$", r"\infty", "n"),
    (r"Let $E(w) = \frac12 w^2$. $$E(2w) = @ E(w)$$", "4", "2"),
    (r"Let $x_@ \sim \mathcal N(0,1)$. $$\sum_{t=1}^T \mathbb E[x_t^2] = T$$", "t", "T"),
    (r"$$\cosh^{-1}(\cosh(2)) = @$$", "2", r"1 / \cosh(\cosh(2))"),
    (r"Let $f(x) = e^x$. $$\frac{df}{dx}(0) = @$$", "1", "0"),
    (r"Let $f(x) = x^2$ and $g(x) = x + 1$. $$(f \circ g)(0) = @$$", "1", "0"),
    (r"Let $x \in \mathbb R^n$. $$\|x\|_{@}^2 = x^\top x$$", r"\ell_2", r"\Sigma^{-1}"),
    (r"$$\mathbb E[2X | Y > 0] = 2 \mathbb E[X | Y @ 0]$$", ">", "<"),
    (r"$$\sum_{i=1}^n w_i x_@ = \sum_{j=1}^n w_j x_j$$", "i", "{(i)}"),
    (r"$$\operatorname{log2}(8) = @$$", "3", r"\ln 8"),
    (r"$$\int (\mathrm{Exp}(x;1) + \mathcal N(x;0,1)) dx = @$$", "2", "3/2"),
    (r"$$x > 2 \iff @$$", "2x > 4", "x > 1"),
    (r"$$\widehat{@^2} - \hat@^2 = 0$$", r"\sigma", r"\mu"),
]


@pytest.mark.parametrize(("page", "right", "wrong"), STEPS)
def test_a_mark_changes_the_meaning(page, right, wrong):
    assert last(page.replace("@", right)) in ACCEPTED
    assert last(page.replace("@", wrong)) not in ACCEPTED


def test_the_slope_of_an_unknown_function_is_not_refuted():
    assert last("$$f'(2) = 3$$") == "unknown"
    assert last("Let $f(x) = x^2$. $$f'(2) = 3$$") == "refuted"


@pytest.mark.parametrize("call", ["f()", "E[]", r"\hat E[]", r"\mathbb 1_A()"])
def test_empty_brackets_are_unknown(call):
    assert last(f"$${call} = x$$") == "unknown"


def test_that_a_plain_i_is_an_indicator_is_a_guess():
    assert last(r"Then $$\mathbb 1_S(t) \le 1$$") == "proved"
    assert judged(r"Then $$I_S(t) \le 1$$")[-1].conditions == ("I_S is an indicator",)


def test_an_arrow_marks_a_vector_and_no_single_point():
    page = r"Let $f(@ x) = 3 @ x$. $$f(2 @ x) = 2 f(@ x)$$"
    assert last(page.replace("@", r"\vec")) == "proved"
    assert last(page.replace("@", r"\hat")) == "conditional"


@pytest.mark.parametrize(
    ("step", "verdict"),
    [("e^{-100} = 0", "unknown"), ("e^{0.0012} = 1", "unknown"), ("e^{-1} = 0", "refuted")],
)
def test_a_value_may_be_rounded_to_zero_or_one(step, verdict):
    assert last(f"$${step}$$") == verdict
