"""When a counterexample makes a step `refuted`, and when the author may have meant more."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts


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


def test_a_mend_is_suggested_only_if_it_is_proved():
    [finding] = judged("$$(a - b)^2 = a^2 - 2ab - b^2$$")
    assert finding.suggestion == "write + for - before b²"
    assert not judged("$$(a - b)^3 = a^2 - 7ab$$")[0].suggestion


def test_two_slips_in_a_row_are_two_rows():
    rows = ["(a+b)^2 &= a^2 + ab + b^2", "&= a^2 + 5ab + b^2"]
    found = judged("$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$")
    assert [finding.suspect.line for finding in found] == [3, 4]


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


def test_a_matrix_that_cancels_excuses_nothing():
    rest = r"\mathrm{tr}(A B)"
    chain = rf"$$n (a + b) + {rest} = n a + n b + {rest} = n a + b^3 n^2 + {rest}$$"
    assert verdicts(chain) == ["proved", "refuted"]


def test_a_sum_may_be_as_long_as_its_index_says():
    assert verdicts(rf"$${RAGGED} 2 c = c {RAGGED} 2$$") == ["proved"]
    chain = rf"$${RAGGED} (y_{{ij}} + c) = {RAGGED} (c + y_{{ij}}) = c + {RAGGED} y_{{ij}}$$"
    assert verdicts(chain) == ["proved", "refuted"]


IN_MU = r"$$p(x | \mu) = e^{-(x - \mu)^2/2} \propto e^{-\mu^2/2 %s x \mu}$$"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("%s $$(y - p)^2 = y - 2yp + p^2$$", "As $y$ is binary,", "For every real $y$,"),
        (
            "$$(y - p)^2 = y^2 + 2yp + p^2$$ %s",
            "as $y$ is binary.",
            "\n\n# Next\n$y$ is binary.",
        ),
        (
            "%s $$(s + t)(s + t) = (s + t)^2 = 2 + 2st$$",
            r"Spins take the values $\pm 1$. Then",
            "Then",
        ),
        ("%s $$(1 + e)(1 + e)^2 = (1 + e)^3 = 1 + 3e$$", "To first order,", "Expanding,"),
        ("Ignoring constants, $$L = (x - 1)^2 = x^2 %s$$", "- 2x", "+ 2x + 1"),
        ("%s $$(x + 1)^2 = x^2 - 2x + 1$$", "The curves intersect at", "Clearly"),
        (r"%s $$|x| + x^2 = x^2 - x$$", "For negative $x$,", "For positive $x$,"),
        (r"$$m + s (-Z) = m - s Z %s m + s Z$$", r"\overset{d}{=}", "="),
        (r"Let $x \sim N(0, 2)$%s. $$\mathrm{Var}(x) = 4$$", ", with standard deviation 2", ""),
        (IN_MU, "+", "-"),
        (r"$$%s(\mu) \propto -(x - \mu)^2 \propto 2 x \mu + \mu^2$$", r"\ell", "p"),
        ("$$f(x) = (x + 1)^2 + c = x^2 + %s + c$$", "2x", "3x"),
        (r"$$\log 8 = %s$$", "3", "4"),
        (r"$$\frac{1000}{3} = %s$$", "333", "334"),
        (r"$$\frac{1}{6} = %s\%%$$", "17", "19"),
        (r"$$\frac{3}{12} %s = 25\%%$$", r"\times 100", r"\times 10"),
        (r"$$2 \sqrt{2 \ln 2} \, s = %s s$$", "2.35", "2.45"),
    ],
)
def test_a_liberty_that_authors_take_is_no_slip(text, right, wrong):
    assert "refuted" not in verdicts(text % right)
    assert "refuted" in verdicts(text % wrong)


@pytest.mark.parametrize("text", ["Clearly $$x^2 + 1 = 2x + 4$$", "Then $$(s + t)^2 = 2 + 2st$$"])
def test_a_lone_equation_that_no_small_change_mends_may_be_one_to_solve(text):
    [finding] = judged(text)
    assert (finding.verdict, finding.code) == ("unknown", "equation")


def test_a_step_that_holds_in_a_standard_special_case_is_shown_so():
    step = "$$L = (y - p)^2 = y - 2yp + p^2$$"
    finding = judged(step)[-1]
    assert (finding.verdict, finding.code) == ("unknown", "restriction")
    assert "y is 0 or 1" in finding.reason
    assert verdicts(step + " using $y^2 = y$.")[1] == "conditional"


def test_a_slip_is_found_where_each_observation_has_its_own_density():
    mixture = r"\sum_{z_n=1}^K p(x_n, z_n \mid \theta)"
    page = rf"$$\log p(\theta) + \log \prod_{{n=1}}^N {mixture}"
    page += rf" = \log p(\theta) %s \sum_{{n=1}}^N \log {mixture}$$"
    assert last(page % "+") in ACCEPTED
    assert last(page % "-") == "refuted"
