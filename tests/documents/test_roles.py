"""Which equations define, which assume, and which are claims to be decided."""

import pytest

from tests.documents.pages import ACCEPTED, last, verdicts


@pytest.mark.parametrize(
    "text",
    [
        "$$r = a^2 + s^2$$",
        "$$f(x, y) = x y + 1$$",
        "$$h := (a + b)^2$$",
        r"$$\delta_t = r_t + \gamma v_{t+1} - v_t$$",
        "Let $r = x^2$. Now let $r = x^3$.",
        "## One\n\n$$f(x) = x^2$$\n\n## Two\n\n$$f(x) = x^3$$",
    ],
)
def test_a_new_name_on_the_left_is_defined(text):
    assert set(verdicts(text)) == {"definition"}


def test_only_the_first_link_of_a_chain_defines():
    assert verdicts("$$L = (a + b)^2 = a^2 + 2ab + b^2$$") == ["definition", "proved"]
    assert verdicts("$$L = (a + b)^2 = a^2 - 2ab + b^2$$") == ["definition", "refuted"]


@pytest.mark.parametrize(
    "text",
    [
        "Suppose $a + b = 1$.",
        "Let $a b = 1$.",
        "Assume that $$(a + b)^2 = a^2 + b^2$$",
        "Minimise $f(x)$ subject to $$x + y = 1$$",
        r"$$w_{t+1} = w_t - \eta g_t$$",
        r"The update rule is $$w = w - \eta g$$",
    ],
)
def test_what_the_page_supposes_is_an_assumption(text):
    assert verdicts(text) == ["assumption"]


def test_an_assumption_serves_the_steps_after_it():
    assert verdicts("Suppose $a + b = 1$. $$(a + b)^2 = a + b$$") == ["assumption", "proved"]
    assert last("$$(a + b)^2 = a + b$$") not in ACCEPTED


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        (r"Let $X \sim \mathrm{Exp}(1)$ and $x > 0$. $$F_X(x) = 1 %s e^{-x}$$", "-", "+"),
        ("$$(x^3)' = %s$$", "3x^2", "2x^2"),
        ("Let $V(d) = d^2 + 1$ and $D^* = 2$. $$V(D^*) = %s$$", "5", "4"),
        (r"$$\mathrm{Var}(X) = E[X^2] %s E[X]^2$$", "-", "+"),
        (r"$$\Gamma(5) = %s$$", "24", "120"),
    ],
)
def test_a_claim_that_looks_like_a_definition_is_decided(claim, right, wrong):
    assert last(claim % right) in ACCEPTED
    assert last(claim % wrong) == "refuted"


def test_a_second_equation_for_a_function_is_a_step():
    text = "Let $f(x) = (x+1)^2$. Expanding, $f(x) = x^2 + 2x + 1$."
    assert verdicts(text) == ["definition", "proved"]


@pytest.mark.parametrize(
    "text",
    [
        r"$$\max_x (1 - x^2) = 2$$",
        r"$$\arg\min_x (x - 1)^2 = 3$$",
        r"$$2x = 4 \implies x = 3$$",
        r"Let $y = 2x$. Solving for $x$ gives $$x = 2y$$",
    ],
)
def test_a_wrong_optimum_or_consequence_is_no_definition(text):
    assert last(text) in ("refuted", "unknown")


def test_a_theorem_is_decided_from_its_proof():
    text = (
        r"**Theorem.** Let $X \sim \mathrm{Bern}(p)$ and write $v$ for its variance. Then"
        "\n\n$$v = p (1 %s p)$$\n\n**Proof.**\n\n$$v = E[X^2] - E[X]^2 = p - p^2$$"
    )
    assert verdicts(text % "-")[0] in ACCEPTED
    assert verdicts(text % "+")[0] == "refuted"
