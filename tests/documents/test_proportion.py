"""Steps that hold up to a factor or a term."""

import pytest

from tests.documents.pages import ACCEPTED, judged, verdicts

POSTERIOR = r"""Let $\bar y = \frac1n \sum_{i=1}^n y_i$.
$$p(\mu | y) \propto \exp(-\tfrac12 \sum_{i=1}^n (y_i - \mu)^2)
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
