import pytest

from derive.display.prose import with_variables


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a square in b", "a square in $b$"),
        ("both a and b", "both $a$ and $b$"),
        ("the tangent at t*, e.g. it's here", r"the tangent at $t^{\star}$, e.g. it's here"),
        ("café à 2*x", "café à 2*$x$"),
    ],
)
def test_single_letters_are_variables_but_words_are_not(text, expected):
    assert with_variables(text, str, "${}$".format) == expected
