"""Small documents that invite a misreading.

In samples/traps.jsonl, the `line` of each is `right`, `wrong`, or a `guess`: wrong unless something
holds that the page does not say. `"refuted": true` marks the wrong lines that must be refuted.
"""

import json
import re
from pathlib import Path

import pytest

from tests.documents.pages import judged

pytestmark = pytest.mark.slow

LINES = (Path(__file__).parent / "samples" / "traps.jsonl").read_text("utf-8").splitlines()
TRAPS = [json.loads(line) for line in LINES]


def traps(expect):
    chosen = [trap for trap in TRAPS if trap["expect"] == expect]
    return pytest.mark.parametrize("trap", chosen, ids=lambda trap: trap["id"])


def findings_of(trap):
    return judged(trap["text"], f"note.{trap['ext']}")


def steps_of(trap):
    return [finding for finding in findings_of(trap) if finding.position.line == trap["line"]]


def test_every_trap_is_tested():
    assert {trap["expect"] for trap in TRAPS} == {"right", "wrong", "guess"}


@traps("right")
def test_a_right_document_is_not_refuted(trap):
    assert "refuted" not in [finding.verdict for finding in findings_of(trap)]


@traps("wrong")
def test_a_wrong_line_does_not_pass(trap):
    found = [finding.verdict for finding in steps_of(trap)]
    assert found[-1] in ("refuted", "unknown", "unread", "tested")
    assert "refuted" in found or not trap.get("refuted")


@traps("guess")
def test_a_guess_passes_only_as_a_condition(trap):
    finding = steps_of(trap)[-1]
    assert finding.verdict not in ("proved", "definition", "assumption")
    if finding.verdict == "conditional":
        assert not all(re.search(r"\bfinite|dominated", one) for one in finding.conditions)


def test_a_theorem_surely_bounds_the_variable_that_it_quantifies():
    theorem = "**Theorem:** The two maps agree up to rounding for any $x$ with $x > 0$."
    proof = r"**Proof:** We have $$y = \sqrt{x^2} = x$$"
    assert judged(f"{theorem}\n\n{proof}\n", "note.md")[-1].verdict == "proved"


@pytest.mark.parametrize(
    ("words", "formula"),
    [
        (
            r"Let $I$ be the $n \times n$ identity matrix and $v$ a vector.",
            r"v^\top I v = v^\top v",
        ),
        (r"Sei $I$ die Einheitsmatrix und $v$ ein Vektor.", r"v^\top I v = v^\top v"),
        (r"Let $\Gamma$ be the gamma function.", r"\Gamma(3) = 2\,\Gamma(2)"),
        (r"Let $\sigma$ be the logistic function.", r"\sigma(-x) = 1 - \sigma(x)"),
        (r"Let $x$ and $y$ be real numbers.", r"|x \cdot y| = |x| \, |y|"),
        (r"The target output is $y$.", r"\frac{\partial}{\partial w} (w - y)^2 = 2 (w - y)"),
    ],
)
def test_a_description_that_agrees_with_custom_costs_no_proof(words, formula):
    assert judged(f"{words}\n\n$${formula}$$\n", "note.md")[-1].verdict == "proved"
