"""Documents end to end, from their bytes to a verdict on each line."""

import json
from pathlib import Path

import pytest

from derive.decide import decide_all
from derive.notes.formats import blocks_of
from derive.notes.judging import judge_document

SAMPLES = Path(__file__).parent / "samples"
SLIPS = json.loads((SAMPLES / "slips" / "index.json").read_text("utf-8"))
ACCEPTED = ("proved", "conditional")


def findings_in(path, content=None):
    blocks = blocks_of(path, path.read_bytes() if content is None else content)
    return judge_document(blocks, lambda asked: decide_all([one.claim for one in asked], 30))


def judged(text):
    return findings_in(Path("note.md"), text.encode())


def verdicts(text):
    return [finding.verdict for finding in judged(text)]


@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip["name"])
def test_a_slip_is_blamed_on_its_row_and_the_right_note_passes(slip):
    right = findings_in(SAMPLES / "slips" / f"{slip['name']}.right.md")
    assert set(slip["steps"]) <= {f.position.line for f in right if f.verdict in ACCEPTED}
    assert all(finding.verdict != "refuted" for finding in right)
    wrong = findings_in(SAMPLES / "slips" / f"{slip['name']}.wrong.md")
    refuted = [finding for finding in wrong if finding.verdict == "refuted"]
    assert {finding.suspect.line for finding in refuted} == {slip["wrong_line"]}
    assert {finding.position.line for finding in refuted} <= set(slip["failing_steps"])


@pytest.mark.parametrize(("name", "count"), [("callouts.md", 9), ("paper.tex", 6)])
def test_a_right_document_raises_no_alarm(name, count):
    found = [finding.verdict for finding in findings_in(SAMPLES / name)]
    assert sum(verdict in ACCEPTED for verdict in found) == count
    assert "refuted" not in found


@pytest.mark.parametrize(
    "text",
    [
        "Solve $x^2 + x = 6$.",
        "If $p = 1 - p$, the coin is fair.",
        "$$2x = x + 1 \\quad \\Rightarrow \\quad x = 1$$",
        "Setting the derivative to zero, $$\\frac{d}{dx} (x^2 - x) = 2x - 1 = 0$$",
        "$$(a + b) + a = 2a + b = 2a + \\bar c$$",
        "For small $x$, $$e^x \\approx 1 + x$$",
        "<!-- derive: skip -->\n$$(a + b)^2 = a^2 + b^2$$",
    ],
)
def test_what_is_no_identity_is_not_refuted(text):
    assert "refuted" not in verdicts(text)


def test_an_equation_that_stands_alone_is_a_step():
    assert verdicts("$$(a + b)^2 = a^2 + b^2$$") == ["refuted"]
    assert verdicts("$$(a + b)^2 = a^2 + 2ab + b^2$$") == ["proved"]


def test_a_name_on_one_side_is_asked_for():
    finding = judged("$$2(x + y) = 2x + 2y = 2 \\hat z$$")[-1]
    assert finding.verdict == "unknown"
    assert "define it" in finding.reason or "no identity" in finding.reason


def test_a_definition_is_used_even_if_it_follows():
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x + y$.")[1] == "proved"
    assert verdicts("$$(x+y)(x+y) = (x+y)^2 = r^2$$ where $r = x - y$.")[1] == "refuted"


def test_an_unproved_premise_is_a_condition():
    premise = "$$a b = c + 1 \\label{eq:p}$$\n\n"
    finding = judged(premise + "$$2ab \\overset{\\eqref{eq:p}}{=} 2c + 2$$")[-1]
    assert (finding.verdict, finding.conditions) == ("conditional", ("a b = c + 1",))


def test_a_theorem_is_no_premise_of_its_proof():
    text = "**Theorem:** Then $$a b = c + 1$$\n\n**Proof:** $$ab + ab = 2ab = 2c + 2$$"
    assert verdicts(text)[-1] == "unknown"


def test_an_undeclared_sign_is_a_condition():
    [finding] = judged("$$\\sqrt{4 s^2} = 2 s$$")
    assert (finding.verdict, finding.conditions) == ("conditional", ("s > 0",))
    assert verdicts("Let $s < 0$. $$\\sqrt{4 s^2} = 2 s$$") == ["refuted"]


def test_a_mend_is_suggested_only_if_it_is_proved():
    [finding] = judged("$$(a - b)^2 = a^2 - 2ab - b^2$$")
    assert finding.suggestion == "write + for - before b²"
    assert not judged("$$(a - b)^3 = a^2 - 7ab$$")[0].suggestion


def test_two_slips_in_a_row_are_two_rows():
    rows = ["(a+b)^2 &= a^2 + ab + b^2", "&= a^2 + 5ab + b^2"]
    found = judged("$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$")
    assert [finding.suspect.line for finding in found] == [3, 4]


def test_an_unread_row_leaves_the_other_steps():
    assert verdicts("$$x + x = 2x = \\nonsense = 2x$$") == ["proved", "unread", "unread"]


def test_a_declaration_that_cannot_be_read_is_reported():
    assert verdicts("<!-- derive: x > \\nonsense -->\n$$x + x = 2x$$") == ["unread", "proved"]
