"""Each kind of message has a code, which a comment can silence."""

from typing import get_args

import pytest

from derive.documents.findings import Code
from tests.documents.pages import judged

SLIP = "$$(a + b)^2 = a^2 + b^2$$"
OTHER_SLIP = "$$(u - v)^2 = u^2 - 2uv - v^2$$"
# What goes before, the formula, and its verdict.
EXAMPLES = {
    "false-step": ("", SLIP, "refuted"),
    "guess": ("", "$$|x| = x$$", "conditional"),
    "restriction": ("", "$$(y - p)^2 = y - 2yp + p^2$$", "unknown"),
    "condition": ("", r"$$\frac{a b}{b} = a$$", "conditional"),
    "undeclared": ("", r"$$2(x + y) = 2x + 2y = 2 \hat z$$", "unknown"),
    "equation": ("", "$$x^2 + 1 = 2x + 4$$", "unknown"),
    "consequence": ("", r"$$3y = 6 \iff y^2 = 4$$", "unknown"),
    "optimum": ("", r"$$\min_x \max_y f(x, y) = \max_y \min_x f(x, y)$$", "unknown"),
    "approximation": ("", r"$$e^x \approx 1 + 2x$$", "unknown"),
    "premise": (SLIP, "$$(a + b)^2 - a^2 = b^2$$", "unknown"),
    "undecided": (r"Let $n \in \mathbb{N}$ be odd.", "$$(-x)^n = -x^n$$", "tested"),
    "notation": ("", r"$$x + x = \nonsense$$", "unread"),
    "shapes": (
        r"Let $A \in \mathbb{R}^{2 \times 3}$, $b \in \mathbb{R}^2$.",
        "$$A b = b$$",
        "unread",
    ),
}


def silenced(text, name="note.md"):
    return [finding.is_silenced for finding in judged(text, name)]


def test_the_codes_are_stable():
    assert set(get_args(Code)) >= {*EXAMPLES, "internal"}


@pytest.mark.parametrize("code", EXAMPLES)
def test_a_code_is_given_and_silencing_it_changes_no_verdict(code):
    before, formula, verdict = EXAMPLES[code]
    for comment in ("", f"<!-- derive: ignore {code} -->"):
        finding = judged(f"{before} {comment} {formula}")[-1]
        assert (finding.verdict, finding.code) == (verdict, code)
        assert finding.is_silenced == bool(comment)


def test_a_proof_and_a_definition_have_no_code():
    assert [finding.code for finding in judged("$$r = x + x = 2x$$")] == ["", ""]


def test_a_comment_silences_the_next_formula_only():
    assert silenced(f"<!-- derive: ignore false-step -->\n{SLIP} {OTHER_SLIP}") == [True, False]


def test_everywhere_is_the_rest_of_the_document():
    comment = "<!-- derive: ignore false-step everywhere -->"
    text = f"{SLIP}\n\n{comment}\n\n{OTHER_SLIP}\n\n# Later\n\n$$(s + 1)^2 = s^2 + s + 1$$"
    assert silenced(text) == [False, True, True]


@pytest.mark.parametrize(
    ("codes", "is_silenced"), [("guess", False), ("false", False), ("guess, false-step", True)]
)
def test_only_the_codes_named_are_silenced(codes, is_silenced):
    assert silenced(f"<!-- derive: ignore {codes} -->\n{SLIP}") == [is_silenced]


def test_a_comment_in_latex_silences_too():
    assert silenced(f"% derive: ignore false-step\n{SLIP}\n{OTHER_SLIP}", "a.tex") == [True, False]


def test_a_formula_whose_macros_fail_can_be_silenced():
    formula = r"$$\newcommand{\z}{\z} a = \z$$"
    assert silenced(formula) == [False]
    assert silenced("<!-- derive: ignore notation -->\n" + formula) == [True]


def test_a_silenced_slip_is_still_no_premise():
    text = f"<!-- derive: ignore false-step -->\n{SLIP} so $$(a + b)^2 - a^2 = b^2$$"
    assert judged(text)[-1].code == "premise"
