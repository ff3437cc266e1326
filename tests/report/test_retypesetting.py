import pytest

from derive.documents.syntax.statements import statements_of
from derive.report.retypesetting import typeset


@pytest.mark.parametrize(
    "source",
    [
        r"-\frac{1}{2} \sum_{i=1}^n (x_i - \bar{x})^2 + \sqrt[3]{y}",
        r"\mathbb{E}_{q(z \mid x)} \left[ \log \frac{p(x, z)}{q(z)} \right]",
        r"\int_0^\infty e^{-t} \, \mathrm{d}t \cdot \binom{n}{k} k!",
        r"\| A^\top x \| + \lfloor y \rfloor",
        r"2\frac12 \varepsilon + 60\,000 \epsilon + x'_i",
    ],
)
def test_what_is_set_reads_as_what_was_written(source):
    assert statements_of(typeset(source))[0].operands == statements_of(source)[0].operands


@pytest.mark.parametrize("source", [r"\input{a}", r"\text{\write18{ls}}", r"\text{^^5cinput}", "{"])
def test_other_commands_are_never_passed_on(source):
    made = typeset(source) or ""
    assert not any(word in made for word in (r"\input", r"\write", "^^"))
