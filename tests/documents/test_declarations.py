"""What the page's words and conditions grant, and what they do not."""

import pytest

from tests.documents.pages import ACCEPTED, judged, last, verdicts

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
    ],
)
def test_only_what_the_words_grant_is_assumed(step, granted, withheld):
    assert verdicts(granted + step)[-1] in ACCEPTED
    assert verdicts(withheld + step)[-1] not in ACCEPTED


@pytest.mark.parametrize(
    ("context", "step", "is_granted"),
    [
        (r"Let $x \in (0, 1]$.", "|x| + |1 - x| = 1", True),
        (r"Let $w, x > 0$.", "|x| = x", True),
        (r"Let $x > 0$. Now let $x < 0$.", "|x| = -x", True),
        (r"Let $x > 0$. Now let $x < 0$.", "|x| = x", False),
        (r"Let $x$ be a positive integer.", "|x| = x", True),
        (r"If $x > 0$, that is all.", "|x| = x", False),
        (r"Either $x > 1$ or $x < 0$.", "|x| = x", False),
        (r"Either $x > 1$ or $x < 0$.", "|x| = -x", False),
        (r"Here $x$ is not positive.", "|x| = x", False),
        (r"<!-- derive: x \ge 2 -->", "|x - 2| = x - 2", True),
    ],
)
def test_declarations(context, step, is_granted):
    assert (last(f"{context}\n\n$${step}$$") == "proved") == is_granted


def test_where_speaks_of_the_formula_before_it():
    assert verdicts("$$\\sqrt{x^2} = x$$\n\nwhere $x > 0$.") == ["proved"]


def test_a_declaration_that_cannot_be_read_is_reported():
    assert verdicts("<!-- derive: x > \\nonsense -->\n$$x + x = 2x$$") == ["unread", "proved"]


def test_the_law_of_a_square_is_not_that_of_its_root():
    law = r"Let $R^2 \sim \mathrm{Beta}(a, b)$. "
    assert verdicts(law + r"$$E(R^2) = \frac{a}{a + b}$$") == ["proved"]
    assert verdicts(law + r"$$E(R) = \frac{a}{a + b}$$")[0] not in ACCEPTED


def test_a_cross_covariance_is_not_said_to_be_symmetric():
    assert last("$A$ is the covariance matrix." + SWAPPED) == "proved"
    [finding] = judged("$A$ is the cross-covariance matrix." + SWAPPED)
    assert (finding.verdict, finding.conditions) == ("conditional", ("A is symmetric",))


def test_a_sum_in_a_size_is_no_sign():
    step = r"$$\lvert \mathbf{1}^\top x \rvert = \mathbf{1}^\top x$$"
    assert last(rf"Let $x \in \mathbb{{R}}^{{p+1}}$. Then {step}") != "proved"
    assert last(rf"Let $x \in \mathbb{{R}}_+^{{p+1}}$. Then {step}") == "proved"
