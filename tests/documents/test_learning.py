"""The steps of machine-learning derivations. Each right step has a near miss that must not pass."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last

AFFINE = r"Let $\mathbf z = \mathbf W \mathbf x + \mathbf b$. "
SQUARE = r"Let $\mathbf W$ be any $n \times n$ matrix and $\mathbf z = \mathbf W \mathbf x$. "
BY_Z = r"\frac{\partial L}{\partial \mathbf z}"
RETURN = r"Let $G_t = R_{t+1} + \gamma G_{t+1}$. "
PATH = r"\mathbb E_{q(x_{1:T}|x_0)}"

BACKPROPAGATION = [
    (SQUARE + rf"$$\frac{{\partial L}}{{\partial \mathbf x}} = \mathbf W%s {BY_Z}$$", r"^\top", ""),
    (
        AFFINE + rf"$$\frac{{\partial L}}{{\partial \mathbf W}} = %s {BY_Z} \mathbf x^\top$$",
        "",
        "2",
    ),
    (
        AFFINE + rf"$$g = {BY_Z} \frac{{\partial \mathbf z}}{{\partial \mathbf b}} = %s {BY_Z}$$",
        "",
        "-",
    ),
    (
        r"Let $z_j = \sum_i w_{ji} a_i$ and $\delta_j = \frac{\partial L}{\partial z_j}$. "
        r"$$\frac{\partial L}{\partial w_{ji}} = \frac{\partial L}{\partial z_j} "
        r"\frac{\partial z_j}{\partial w_{ji}} = \delta_j a_%s$$",
        "i",
        "j",
    ),
    (
        r"Let $z_j = \sum_i w_{ji} a_i$. $$\frac{\partial L}{\partial a_i} = "
        r"%s \frac{\partial L}{\partial z_j} w_{ji}$$",
        r"\sum_j",
        "",
    ),
    (
        rf"Let $\mathbf h = \phi(\mathbf z)$. $${BY_Z} = "
        r"\frac{\partial L}{\partial \mathbf h} \odot \phi'(\mathbf %s)$$",
        "z",
        "h",
    ),
    (
        r"Let $h_\theta(x) = \theta^T x$. $$g = \frac{\partial}{\partial \theta_j} \sum_{i=1}^n "
        r"(h_\theta(x^{(i)}) - y^{(i)})^2 = "
        r"%s \sum_{i=1}^n (h_\theta(x^{(i)}) - y^{(i)}) x_j^{(i)}$$",
        "2",
        "",
    ),
    (
        r"$$g = \frac{\partial}{\partial \mathbf w} (\mathbf w^\top \mathbf x - y)^2 = "
        r"%s (\mathbf w^\top \mathbf x - y) \mathbf x^\top$$",
        "2",
        "",
    ),
    (r"$$g = \frac{\partial f(x)^2}{\partial f(x)} = %s f(x)$$", "2", "3"),
]
BACKPROPAGATION += [
    (r"Let $u = x^2$ and $v = u + 3x$. $$\frac{dL}{dx} = \frac{dL}{dv} (2x %s)$$", "+ 3", ""),
    (
        r"Let $X \in \mathbb R^{N \times d}$, $W \in \mathbb R^{d \times k}$ and $Y = XW$. "
        r"$$\frac{\partial L}{\partial W} = %s X^\top \frac{\partial L}{\partial Y}$$",
        "",
        "-",
    ),
]
CONDITIONING = [
    (r"$$m = E[E[X \mid Y]] = E[%s]$$", "X", "Y"),
    (r"$$m = E_Y[E[X \mid Y]] = E[X%s]$$", "", "^2"),
    (r"$$m = E[XY] = E[Y \, E[X%s]]$$", r" \mid Y", ""),
    (r"$$v = Var(X) = E[Var(X \mid Y)] %s Var(E[X \mid Y])$$", "+", "-"),
    (r"$$m = E[f(S_t) + R_{t+1} \mid S_t = s] = f(s) %s E[R_{t+1} \mid S_t = s]$$", "+", "-"),
    (r"$$m = E[f(S_%s) \mid S_t = s] = f(s)$$", "t", "{t+1}"),
    (RETURN + r"$$v = E[G_t \mid S_t = s] = E[R_{t+1} + %s G_{t+1} \mid S_t = s]$$", r"\gamma", ""),
    (r"$$V = Var(\mathbf A \mathbf y) = %s \mathbf A Var(\mathbf y) \mathbf A^\top$$", "", "2"),
    (r"$$m = E[\mathbf A \mathbf y + \mathbf b] = \mathbf A E[\mathbf y] %s \mathbf b$$", "+", "-"),
]
LIKELIHOODS = [
    (r"$$l = \log p(\mathcal D \mid \theta) = %s \sum_{i=1}^N \log p(x_i \mid \theta)$$", "", "-"),
    (r"$$l = p(x_1, \ldots, x_n \mid \theta) = \prod_{i=%s}^n p(x_i \mid \theta)$$", "1", "2"),
    (r"$$l = p(X \mid \theta) = \prod_{i=1}^n p(x_i \mid \%s)$$", "theta", "phi"),
    (rf"$$\log p(x_0) %s {PATH} \log \frac{{p(x_{{0:T}})}}{{q(x_{{1:T}}|x_0)}}$$", r"\ge", r"\le"),
    (r"$$q(x_{0:T}) = q(x_0) q(x_{%s:T} \mid x_0)$$", "1", "2"),
    (r"$$l = \log p(x_{1:T}) = \sum_{t=1}^%s \log p(x_t \mid x_{<t})$$", "T", "{T-1}"),
    (
        r"Let $p(x \mid \theta) = \theta^x (1-\theta)^{1-x}$. "
        r"$$l = \sum_{i=1}^n \log p(x_i \mid \theta)"
        r" = \sum_{i=1}^n x_i \log\theta + (1 %s x_i) \log(1-\theta)$$",
        "-",
        "+",
    ),
    (
        r"Let $y \mid x \sim \mathcal N(w x, 1)$. $$l = \log p(y_i \mid x_i) = "
        r"-\frac12 \log 2\pi - %s (y_i - w x_i)^2$$",
        r"\frac12",
        "",
    ),
    (
        r"Let $x_i \sim \mathrm{Bernoulli}(\theta)$. $$l = \prod_{i=1}^n p(x_i \mid \theta) = "
        r"\prod_{i=1}^n \theta^{x_i} (1 %s \theta)^{1-x_i}$$",
        "-",
        "+",
    ),
    (r"$$l = p(x_i, y_i; \phi, \mu) = p(x_i \mid y_i; \mu) \, p(%s_i; \phi)$$", "y", "x"),
    (rf"$$l = {PATH}[\log p(x_0|x_1)] = \mathbb E_{{q(x_%s|x_0)}}[\log p(x_0|x_1)]$$", "1", "2"),
    (
        rf"$$l = {PATH}\left[\sum_{{t=2}}^T "
        rf"\log \frac{{p(x_{{t-1}}|x_t)}}{{q(x_{{t-1}}|x_t,x_0)}}\right]"
        r" = %s \sum_{t=2}^T \mathbb E_{q(x_t|x_0)}[KL(q(x_{t-1}|x_t,x_0) \| p(x_{t-1}|x_t))]$$",
        "-",
        "",
    ),
]
SUMS = [
    (r"$$l = \sum_{k=1}^K \mathbb 1[y = k] \log p_k = \log p_%s$$", "y", "K"),
    (r"$$l = \sum_{i: y_i = 1} a_i = \sum_i \mathbb 1[y_i = %s] a_i$$", "1", "0"),
    (r"$$l = \sum_{y_i = 1} a_i = \sum_i \mathbb 1[y_i = %s] a_i$$", "1", "0"),
    (r"$$l = \sum_{x \in S} (x + c) = \sum_{x \in S} x + %s c$$", "|S|", ""),
    (r"$$l = \sum_{n=1}^N a_n = %s E_{n \sim \mathrm{Unif}\{1, \ldots, N\}}[a_n]$$", "N", ""),
    (
        r"$$G = R_1 + \gamma R_2 + \gamma^2 R_3 + \cdots = R_1 + \gamma (R_2 + %s R_3 + \cdots)$$",
        r"\gamma",
        r"\gamma^2",
    ),
    (
        r"$$G = R_1 + \gamma R_2 + \cdots + \gamma^{%s} R_T = \sum_{k=1}^T \gamma^{k-1} R_k$$",
        "T-1",
        "T",
    ),
    (
        r"Let $\delta_t = r_t + \gamma V(s_{t+1}) - V(s_t)$. $$A = \sum_{l=0}^{k-1} \gamma^l "
        r"\delta_{t+l} = \sum_{l=0}^{k-1} \gamma^l r_{t+l} + \gamma^%s V(s_{t+k}) - V(s_t)$$",
        "k",
        "{k-1}",
    ),
    (r"$$l = r(\theta)^\top r(\theta) = \sum_{i=1}^n r_i(\theta)^%s$$", "2", "3"),
]
SUMS += [
    (
        r"$$M = \begin{bmatrix} A & B \end{bmatrix}^\top \begin{bmatrix} A & B \end{bmatrix} = "
        r"\begin{bmatrix} A^\top A & %s \\ B^\top A & B^\top B \end{bmatrix}$$",
        r"A^\top B",
        r"B^\top A",
    ),
    (r"$$m = \sum_x \sum_y x f_{X,Y}(x, y) = \sum_x x%s f_X(x)$$", "", "^2"),
    (r"$$m = g(g^{-1}(y)) = %s y$$", "", "-"),
    (r"$$X = g^{-1}(Y) = 2Y$$ $$m = g^{-1}(y) = %s y$$", "2", "3"),
]
SLOPPINESS = [
    (
        r"$$l = \|\mathbf x - \boldsymbol\mu\|^2 = (\mathbf x %s \mu)^\top (\mathbf x - \mu)$$",
        "-",
        "+",
    ),
    (r"$$m = \sqrt{\alpha}_t^2 = \alpha_%s$$", "t", "{t-1}"),
    (r"Let $J = v_\pi^\gamma(s')$. $$m = 2 v_\pi^\gamma(s') = %s J$$", "2", "3"),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "right", "wrong"), [*BACKPROPAGATION, *CONDITIONING, *LIKELIHOODS, *SUMS, *SLOPPINESS]
)
def test_a_right_step_holds_and_its_near_miss_does_not(text, right, wrong):
    assert last(text % right) in ACCEPTED
    assert last(text % wrong) not in ACCEPTED


def test_the_chain_rule_says_which_path_it_assumes():
    step = judged(r"Let $u = x^2$. $$\frac{dL}{dx} = 2x \frac{dL}{du}$$")[-1]
    assert step.conditions == ("L depends on x only through u",)


def test_a_lost_path_is_not_accepted():
    text = r"Let $u = x^2$ and $v = 3x$. $$\frac{dL}{dx} = 2x \frac{dL}{du} %s$$"
    assert last(text % r"+ 3 \frac{dL}{dv}") in ACCEPTED
    assert last(text % "") not in ACCEPTED


def test_each_share_of_a_softmax_depends_on_every_logit():
    text = (
        r"Let $a_j = \frac{e^{z_j}}{\sum_m e^{z_m}}$. $$\frac{\partial L}{\partial z_j} = "
        r"\frac{\partial L}{\partial a_j} \frac{\partial a_j}{\partial z_j}$$"
    )
    assert last(text) not in ACCEPTED


def test_independence_is_a_condition_and_never_guessed_of_a_chain():
    step = r"$$l = p(x_{1:T}) = \prod_{t=1}^T p(x_t)$$"
    assert "the x_t are independent" in judged(step)[-1].conditions
    assert last(rf"Each step has the density $p(x_t \mid x_{{t-1}})$. {step}") not in ACCEPTED


@pytest.mark.parametrize(
    ("text", "suggestion"),
    [
        (
            r"\arg\max_\theta \log p(x|\theta) = \arg\min_\theta \log p(x|\theta)",
            "argmax for argmin",
        ),
        (r"\arg\max_w -(w - a)^2 = \arg\max_w (w - a)^2", "argmin for argmax"),
        (
            r"\arg\max_\theta (f(\theta) + g(\theta)) = \arg\max_\theta (f(\theta) - g(\theta))",
            "+ for -",
        ),
        (r"\min_\theta (f(\theta) - \log 4) = \min_\theta (f(\theta) + \log 4)", "- for +"),
    ],
)
def test_a_sign_in_an_optimum_is_refuted(text, suggestion):
    step = judged(f"$$m = {text}$$")[-1]
    assert (step.verdict, suggestion in step.suggestion) == ("refuted", True)


@pytest.mark.parametrize(
    "text",
    [
        r"\arg\min_x x^2 = 2 \arg\min_x 3 x^2",
        r"\arg\min_x (x^4 + x^2 + 5x^2) = \arg\min_x (x^4 - x^2 + 5x^2)",
        r"\arg\max_{a, b} (f(a) + g(b)) = \arg\max_{a, b} (f(a) + 2 g(b))",
    ],
)
def test_other_bodies_may_have_the_same_optimum(text):
    assert last(f"$$m = {text}$$") != "refuted"


def test_what_is_said_of_a_density_excuses_no_sign():
    text = r"Here $p$ is a multimodal model. $$l = \log \frac{p(x)}{Z} = \log p(x) %s \log Z$$"
    assert last(text % "-") in ACCEPTED
    assert last(text % "+") == "refuted"


def test_only_the_nearest_formula_for_a_function_is_put_in():
    text = (
        r"$$L(y, \pi(x)) = -y \log \pi(x)$$ On scores, $$L(y, f(x)) = \log(1 + e^{-y f(x)})$$ "
        r"$$L(1, f(x)) = -f(x) + \log(1 + e^{f(x)})$$"
    )
    assert last(text) in ACCEPTED


@pytest.mark.slow
def test_a_wrong_row_takes_the_blame_though_the_step_over_it_is_out_of_reach():
    ratio = r"\frac{p(x_{t-1}|x_t)}{q(x_{t-1}|x_t,x_0)}"
    rows = [
        rf"{PATH}[\sum_{{t=2}}^T \log({ratio} \frac{{q(x_{{t-1}}|x_0)}}{{q(x_t|x_0)}})"
        r" + \log \frac{p(x_0|x_1)}{q(x_1|x_0)}]",
        rf"{PATH}[\sum_{{t=2}}^T \log {ratio} - \log q(x_T|x_0) - \log p(x_0|x_1)]",
        r"-\sum_{t=2}^T \mathbb E_{q(x_t|x_0)}[KL(q(x_{t-1}|x_t,x_0) \| p(x_{t-1}|x_t))]"
        r" - \mathbb E_{q(x_T|x_0)}[\log q(x_T|x_0)] + \mathbb E_{q(x_1|x_0)}[\log p(x_0|x_1)]",
    ]
    found = judged("$$" + "\n= ".join(rows) + "$$")
    assert [finding.suspect and finding.suspect.line for finding in found] == [2, 2]
