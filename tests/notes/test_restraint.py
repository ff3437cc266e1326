"""Slips that a generous reading must not accept, and right steps that must raise no alarm."""

from pathlib import Path

import pytest

from derive.decide import decide_all
from derive.notes.formats import blocks_of
from derive.notes.judging import judge_document

ACCEPTED = ("proved", "conditional")


def judged(text):
    blocks = blocks_of(Path("note.md"), text.encode())
    return judge_document(blocks, lambda asked: decide_all([one.claim for one in asked], 5))


def verdicts(text):
    return [finding.verdict for finding in judged(text)]


FACTORISED = " $$E[XY] = E[X] E[Y]$$"
SWAPPED = " $$x^T A y = y^T A x$$"


@pytest.mark.parametrize(
    ("step", "granted", "withheld"),
    [
        (FACTORISED, "$X$ is independent of $Z$ and $Y$.", "$Z$ is independent of $X$ and $Y$."),
        (FACTORISED, "$X$ and $Y$ are independent.", "$X$ and $Y$ need not be independent."),
        (FACTORISED, r"Let $X, Z \perp Y$.", r"Let $X, Y \perp Z$."),
        (FACTORISED, "$X$ and $Y$ are i.i.d.", "$X$ and $Y$ are independent given $Z$."),
        (
            FACTORISED,
            "$X$ and $Y$ are independent, and $Z$ is arbitrary.",
            "$X$ and $Z$ are independent, and $Y$ is arbitrary.",
        ),
        (
            FACTORISED,
            "If $X$ and $Y$ are independent, then",
            "If $X$ and $Y$ are independent, it is easy. In general,",
        ),
        (SWAPPED, "$A$ is a symmetric matrix.", "$A$ is a non-symmetric matrix."),
        (SWAPPED, "We assume that $A$ is symmetric.", "We do not assume that $A$ is symmetric."),
        (SWAPPED, "$A$ is symmetric and invertible.", "$A$ is neither symmetric nor invertible."),
        (SWAPPED, "$A$ is the covariance matrix.", "$A$ is the cross-covariance matrix."),
    ],
)
def test_only_what_the_words_grant_is_assumed(step, granted, withheld):
    assert verdicts(granted + step)[-1] in ACCEPTED
    assert verdicts(withheld + step)[-1] not in ACCEPTED


NORMAL = r"Let $z \sim N(\mu, 1)$. "
PRECISION = r"Let $\tau = 1/\sigma^2$. $$p(\tau | x) \propto \frac{1}{\sigma} e^{-\tau x} \propto"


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
    ("text", "condition"),
    [
        (
            r"Take $n$ samples. $$\log|2\Sigma| = n \log 2 + \log|\Sigma|$$",
            "n is the number of rows of Σ",
        ),
        (r"$$\mathrm{tr}(X (X^T X)^{-1} X^T) = n$$", "n is the number of columns of X"),
        (r"Let $z = wx$. $$\nabla_z z^2 = 2z$$ $$\nabla_w (z^2 w) = z^2$$", "z is held fixed"),
        (r"Let $X^2 \sim \mathrm{Exp}(1)$. $$E[X] = E[|X|]$$", "X ≥ 0"),
    ],
)
def test_a_guess_that_may_hide_a_slip_is_a_condition(text, condition):
    finding = judged(text)[-1]
    assert finding.verdict == "conditional"
    assert condition in finding.conditions


IN_MU = r"$$p(x | \mu) = e^{-(x - \mu)^2/2} \propto e^{-\mu^2/2 %s x \mu}$$"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("%s $$(y - p)^2 = y - 2yp + p^2$$", "As $y$ is binary,", "In binary regression,"),
        ("$$(y - p)^2 = y - 2yp + p^2$$ %s", "because $y$ is binary.", "Later, $y$ is binary."),
        ("$$L = (y - p)^2 = y - 2yp + p^2$$ %s", "using $y^2 = y$.", ""),
        ("%s $$(s + t)^2 = 2 + 2st$$", r"Spins take the values $\pm 1$. Then", "Then"),
        ("%s $$(1 + e)^3 = 1 + 3e$$", "To first order,", "Expanding,"),
        ("Ignoring constants, $$L = (x - 1)^2 = x^2 %s$$", "- 2x", "+ 2x + 1"),
        ("%s $$x^2 + 1 = 2x + 4$$", "The curves intersect at", "Clearly"),
        (r"%s $$|x| + x^2 = x^2 - x$$", "For negative $x$,", "For positive $x$,"),
        (r"$$m - s Z %s m + s Z$$", r"\overset{d}{=}", "="),
        (r"Let $x \sim N(0, 2)$%s. $$\mathrm{Var}(x) = 4$$", ", with standard deviation 2", ""),
        (IN_MU, "+", "-"),
        (r"$$%s(\mu) \propto -(x - \mu)^2 \propto 2 x \mu - \mu^2$$", r"\ell", "p"),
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


def test_a_change_of_order_is_conditional_on_absolute_convergence():
    step = r"$$\sum_x \sum_y p(x, y) f(x, y) = \sum_y \sum_x p(x, y) %s$$"
    [finding] = judged(step % "f(x, y)")
    assert finding.verdict == "conditional"
    assert any("|p(x, y)·f(x, y)|" in condition for condition in finding.conditions)
    assert judged(step % "f(x, y)^2")[0].verdict not in ("proved", "conditional")
