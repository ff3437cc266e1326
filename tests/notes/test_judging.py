"""Documents end to end, from their bytes to a verdict on each line."""

import json
from pathlib import Path

import pytest

from derive.decide import decide_all
from derive.notes.formats import blocks_of
from derive.notes.judging import judge_document

SAMPLES = Path(__file__).parent / "samples"
SLIPS = json.loads((SAMPLES / "slips" / "index.json").read_text("utf-8"))
ACCEPTED = ("proved", "conditional")


def findings_in(path, content=None):
    blocks = blocks_of(path, path.read_bytes() if content is None else content)
    return judge_document(blocks, lambda asked: decide_all([one.claim for one in asked], 30))


def judged(text):
    return findings_in(Path("note.md"), text.encode())


def verdicts(text):
    return [finding.verdict for finding in judged(text)]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip["name"])
def test_a_slip_is_blamed_on_its_row_and_the_right_note_passes(slip):
    right = findings_in(SAMPLES / "slips" / f"{slip['name']}.right.md")
    assert set(slip["steps"]) <= {f.position.line for f in right if f.verdict in ACCEPTED}
    assert all(finding.verdict != "refuted" for finding in right)
    wrong = findings_in(SAMPLES / "slips" / f"{slip['name']}.wrong.md")
    refuted = [finding for finding in wrong if finding.verdict == "refuted"]
    assert {finding.suspect.line for finding in refuted} == {slip["wrong_line"]}
    assert {finding.position.line for finding in refuted} <= set(slip["failing_steps"])


@pytest.mark.parametrize(("name", "count"), [("callouts.md", 9), ("paper.tex", 6)])
def test_a_right_document_raises_no_alarm(name, count):
    found = [finding.verdict for finding in findings_in(SAMPLES / name)]
    assert sum(verdict in ACCEPTED for verdict in found) == count
    assert "refuted" not in found


@pytest.mark.parametrize(
    "text",
    [
        "Solve $x^2 + x = 6$.",
        "If $p = 1 - p$, the coin is fair.",
        "$$2x = x + 1 \\quad \\Rightarrow \\quad x = 1$$",
        "Setting the derivative to zero, $$\\frac{d}{dx} (x^2 - x) = 2x - 1 = 0$$",
        "$$(a + b) + a = 2a + b = 2a + \\bar c$$",
        "For small $x$, $$e^x \\approx 1 + x$$",
        "<!-- derive: skip -->\n$$(a + b)^2 = a^2 + b^2$$",
    ],
)
def test_what_is_no_identity_is_not_refuted(text):
    assert "refuted" not in verdicts(text)


def test_an_equation_that_stands_alone_is_a_step():
    assert verdicts("$$(a + b)^2 = a^2 + b^2$$") == ["refuted"]
    assert verdicts("$$(a + b)^2 = a^2 + 2ab + b^2$$") == ["proved"]


def test_a_name_on_one_side_is_asked_for():
    finding = judged("$$2(x + y) = 2x + 2y = 2 \\hat z$$")[-1]
    assert finding.verdict == "unknown"
    assert "define it" in finding.reason or "no identity" in finding.reason


def test_a_definition_is_used_even_if_it_follows():
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x + y$.")[1] == "proved"
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x - y$.")[1] == "refuted"


def test_an_unproved_premise_is_a_condition():
    premise = "$$a b = c + 1 \\label{eq:p}$$\n\n"
    finding = judged(premise + "$$2ab \\overset{\\eqref{eq:p}}{=} 2c + 2$$")[-1]
    assert (finding.verdict, finding.conditions) == ("conditional", ("a b = c + 1",))


def test_a_theorem_is_no_premise_of_its_proof():
    text = "**Theorem:** Then $$a b = c + 1$$\n\n**Proof:** $$ab + ab = 2ab = 2c + 2$$"
    assert verdicts(text)[-1] == "unknown"


def test_an_undeclared_sign_is_a_condition():
    [finding] = judged("$$\\sqrt{4 s^2} = 2 s$$")
    assert (finding.verdict, finding.conditions) == ("conditional", ("s > 0",))
    assert verdicts("Let $s < 0$. $$\\sqrt{4 s^2} = 2 s$$") == ["refuted"]


def test_a_mend_is_suggested_only_if_it_is_proved():
    [finding] = judged("$$(a - b)^2 = a^2 - 2ab - b^2$$")
    assert finding.suggestion == "write + for - before b²"
    assert not judged("$$(a - b)^3 = a^2 - 7ab$$")[0].suggestion


def test_two_slips_in_a_row_are_two_rows():
    rows = ["(a+b)^2 &= a^2 + ab + b^2", "&= a^2 + 5ab + b^2"]
    found = judged("$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$")
    assert [finding.suspect.line for finding in found] == [3, 4]


def test_an_unread_row_leaves_the_other_steps():
    assert verdicts("$$x + x = 2x = \\nonsense = 2x$$") == ["proved", "unread", "unread"]


def test_a_declaration_that_cannot_be_read_is_reported():
    assert verdicts("<!-- derive: x > \\nonsense -->\n$$x + x = 2x$$") == ["unread", "proved"]


RAGGED = r"\sum_{i=1}^k \sum_{j=1}^{n_i}"
UNSAID = {
    "a total that only words define": rf"Let $n > 0$. $${RAGGED} c = \sum_{{i=1}}^k c n_i = c n$$",
    "a constraint": r"$$\sum_{i=1}^n p_i (x_i - c) = \sum_{i=1}^n p_i x_i - c \sum_{i=1}^n p_i"
    r" = \sum_{i=1}^n p_i x_i - c$$",
    "a cited equation that is elsewhere": r"$$x (y - m) + y = xy - xm + y"
    r" \overset{\eqref{eq:far}}{=} 3 x y - 7 x^2 m + y$$",
    "weights inside a sum": r"$$\sum_{i=1}^k p_i \ln (k p_i) = \ln k + \sum_{i=1}^k p_i \ln p_i$$",
    "a unit vector": r"$$x^T x - 2 (u^T x)^2 + (u^T x)^2 u^T u = x^T x - (u^T x)^2$$",
    "a count": r"$$\frac{n + n - 1}{n^2} = \frac{2n - 1}{n^2} < \frac{2}{n - 1}$$",
    "a dependence": r"$$\frac{d^2}{dq^2} E_P[S] = -2 - 2 = -4$$",
    "rounding": r"$$\tfrac12 \log \tfrac98 = \tfrac12 \log 1.125 = 0.0589$$",
    "a density that words describe": r"Let $g$ be the uniform density. $$\mathrm{KL}(f \| g) + 0"
    r" = \mathrm{KL}(f \| g)$$ $$-H[g(x)] \cdot 1 = -H[g(x)] = -H[\mathcal U(a, b)]$$",
    "an unknown law": r"$$1 \cdot \langle Y \rangle_{\mathcal W(V, \nu)}"
    r" = \langle Y \rangle_{\mathcal W(V, \nu)} = \nu V$$",
    "a recalled assumption": r"Let $W$ be symmetric. Recall $W^T W = W W = V^{-1}$.",
    "a solution under a derivative": r"$$f(q) = -(p - q)^2$$ Solving gives $p = q$."
    r" $$\frac{d}{dq} 2(p - q) = -1 - 1$$",
    "a law of a square": r"Let $R^2 \sim \mathrm{Beta}(a, b)$. $$E(R^2) = \frac{a}{a + b}$$",
    "a letter for a number and a density": r"Let $p \sim \mathrm{Beta}(a, b)$, $y \in \mathbb N$."
    r" $$\log p(y | p = 0.5) = y \log 0.5 + p$$",
}


@pytest.mark.parametrize("text", UNSAID.values(), ids=UNSAID)
def test_what_the_page_leaves_unsaid_raises_no_alarm(text):
    assert "refuted" not in verdicts(text)


def test_a_wrong_decimal_is_no_rounding():
    assert verdicts(r"$$\tfrac12 \log \tfrac98 = \tfrac12 \log 1.125 = 0.0689$$")[-1] == "refuted"


def test_the_law_of_a_square_is_not_that_of_its_root():
    law = r"Let $R^2 \sim \mathrm{Beta}(a, b)$. "
    assert verdicts(law + r"$$E(R^2) = \frac{a}{a + b}$$") == ["proved"]
    assert verdicts(law + r"$$E(R) = \frac{a}{a + b}$$")[0] not in ACCEPTED


def test_a_zero_that_the_author_has_not_put_in_hides_no_slip():
    chain = r"Let $m = 0$. $$y (x + m)(x + m) = y (x + m)^2 = y (x^2 %s 2 x m + m^2) = y x^2$$"
    assert verdicts(chain % "+")[1:] == ["proved"] * 3
    assert verdicts(chain % "-")[2] not in ACCEPTED


def test_a_matrix_that_cancels_excuses_nothing():
    rest = r"\mathrm{tr}(A B)"
    chain = rf"$$n (a + b) + {rest} = n a + n b + {rest} = n a + b^3 n^2 + {rest}$$"
    assert verdicts(chain) == ["proved", "refuted"]


def test_an_exponent_may_be_the_size_of_a_matrix():
    context = r"Let $A$ be a positive definite matrix and $c > 0$. "
    assert verdicts(context + "$$|c A| = c^n |A|$$") == ["proved"]
    assert verdicts(context + "$$|c A| = c^{n + 1} |A|$$")[0] not in ACCEPTED


POSTERIOR = r"""$$p(\mu | y) \propto \exp(-\tfrac12 \sum_{i=1}^n (y_i - \mu)^2)
\propto \exp(-%s (\mu - \bar y)^2)$$"""
COMPLETED = r"""Let $s > 0$. $$\log q(z) = -\frac{(z - m)^2}{2s} + \text{const}
= -\frac{z^2}{2s} %s \frac{m z}{s} + \text{const}$$"""


@pytest.mark.parametrize(
    ("chain", "right", "wrong"), [(POSTERIOR, r"\tfrac{n}{2}", "n"), (COMPLETED, "+", "-")]
)
def test_only_what_is_free_of_the_variable_may_be_dropped(chain, right, wrong):
    assert verdicts(chain % right)[-1] == "proved"
    assert verdicts(chain % wrong)[-1] == "refuted"


def test_a_name_that_is_defined_by_the_variable_is_no_constant():
    chain = r"Let $r = t^2$. $$f(t) \propto r^2 t \propto %s$$"
    assert verdicts(chain % "3 t^5")[-1] == "proved"
    assert verdicts(chain % "r t")[-1] not in ACCEPTED


def test_a_proportion_needs_its_variable():
    [finding] = judged(r"$$a x \propto x$$")
    assert finding.verdict == "unknown"
    assert "what varies" in finding.reason


def test_a_sum_may_be_as_long_as_its_index_says():
    assert verdicts(rf"$${RAGGED} 2 c = c {RAGGED} 2$$") == ["proved"]
    assert verdicts(rf"$${RAGGED} (c + y_{{ij}}) = c + {RAGGED} y_{{ij}}$$") == ["refuted"]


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
