import pytest

from derive.language.names import latex_name
from derive.language.terms import Variable


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sigma_q", r"\sigma_{q}"),
        ("x1", "x_{1}"),
        ("t*", r"t^{\star}"),
        ("σ²", r"\sigma^{2}"),
        ("logvar", r"\mathrm{logvar}"),
        ("w_in_2", r"w_{\mathrm{in},2}"),
        ("é", r"\text{é}"),
        (r"\input{a}", r"\mathrm{\backslash input\{a\}}"),
        ("50%", r"\mathrm{50\%}"),
    ],
)
def test_a_name_is_typeset(name, expected):
    assert latex_name(Variable(name)) == expected


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\hat\mu_1", r"\hat{\mu}_{1}"),
        (r"\overline{\mathrm{KL}}", r"\overline{\mathrm{KL}}"),
        (r"\Delta t", r"\Delta t"),
        (r"L_\text{train set}", r"L_{\text{train set}}"),
        ("x'", r"x^{\prime}"),
    ],
)
def test_latex_that_sets_a_name_is_kept(latex, expected):
    assert latex_name(Variable("x", latex=latex)) == expected


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\input{a}", r"\write18{a}", r"\csname a\endcsname", "^^5cinput", r"\text{\input a}"),
        *("a$", "a%", "a&b", r"a\\", "a#", "{a", "a}", "a^b^c", "a_", r"\hat", "", "{" * 5000),
    ],
)
def test_other_latex_gives_way_to_the_name(latex):
    assert latex_name(Variable("x", latex=latex)) == "x"
