import pytest

from derive import log, real
from derive.display.maths import pieces, rounded
from derive.language.latex import to_latex
from derive.language.terms import total

a, b = real("a"), real("b")


def test_a_short_formula_stays_whole():
    assert len(pieces(to_latex(log(a / b + 1) - a))) == 1


def test_a_long_formula_breaks_inside_brackets_but_not_inside_fractions():
    parts = pieces(to_latex(b * total([(a + b) / b] * 12) - a))
    assert len(parts) == 13
    assert all(part.latex.count("{") == part.latex.count("}") for part in parts)
    assert not any(r"\left" in part.latex or r"\right" in part.latex for part in parts)
    assert parts[-1].depth < parts[1].depth


@pytest.mark.parametrize(
    ("value", "expected"),
    [("0.123456", "0.123"), ("100", "100"), ("-0.0", "0"), ("1.2345e-400", "1.23e-400")]
    + [(text, text) for text in ("nan", "inf", "", "1/3")],
)
def test_rounding(value, expected):
    assert str(rounded(value, 3)) == expected
