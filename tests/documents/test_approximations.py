import pytest

from tests.documents.pages import judged, last

MEAN = r"\mathbb E_{p(x)}[f(x)] \approx "


@pytest.mark.parametrize(
    ("text", "right", "wrong", "meaning"),
    [
        (r"e^x \approx 1 + x + x^2 %s", "/2", "", "order 2 in x about 0"),
        (r"\log x \approx (x - 1) %s (x - 1)^2/2", "-", "+", "order 2 in x about 1"),
        (r"f(x + h) \approx f(x) + %s f'(x) h", "", "2", "order 1 in h about 0"),
        (MEAN + r"%s \sum_{i=1}^N f(x_i)", r"\frac1N", "", "unbiased estimate, if x_i is drawn"),
        (
            MEAN + r"\frac1N \sum_{i=1}^N %s f(x_i), \quad x_i \sim q(x)",
            r"\frac{p(x_i)}{q(x_i)}",
            "",
            "unbiased",
        ),
    ],
)
def test_an_approximation_says_what_it_means_and_is_never_refuted(text, right, wrong, meaning):
    [finding] = judged(f"$${text % right}$$")
    assert (finding.verdict, finding.code) == ("conditional", "approximation")
    assert meaning in finding.conditions[0]
    assert last(f"$${text % wrong}$$") == "unknown"


def test_a_function_of_a_mean_is_no_unbiased_estimate():
    text = r"$$\mathbb E_{p(x)}[\log f(x)] \approx \log \frac1N \sum_{i=1}^N f(x_i)$$"
    assert last(text) == "unknown"


def test_an_approximation_is_no_premise():
    assert last(r"$$e^x \approx 1 + x$$ Hence $$2 e^x = 2 + 2x$$") in ("unknown", "refuted")
