"""Whole notes: each slip is blamed on its row, and right notes raise no alarm."""

import json
from pathlib import Path

import pytest

from tests.documents.pages import ACCEPTED, judged

SAMPLES = Path(__file__).parent / "samples"
SLIPS = json.loads((SAMPLES / "slips" / "index.json").read_text("utf-8"))


def findings_in(path):
    return judged(path.read_text("utf-8"), path.name)


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip["name"])
def test_a_slip_is_blamed_on_its_row_and_the_right_note_passes(slip):
    right = findings_in(SAMPLES / "slips" / f"{slip['name']}.right.md")
    assert set(slip["steps"]) <= {f.position.line for f in right if f.verdict in ACCEPTED}
    assert all(finding.verdict != "refuted" for finding in right)
    wrong = findings_in(SAMPLES / "slips" / f"{slip['name']}.wrong.md")
    refuted = [finding for finding in wrong if finding.verdict == "refuted"]
    assert {finding.suspect.line for finding in refuted} == {slip["wrong_line"]}
    assert {finding.position.line for finding in refuted} <= set(slip["failing_steps"])


@pytest.mark.parametrize(("name", "count"), [("callouts.md", 10), ("paper.tex", 6)])
def test_a_right_document_raises_no_alarm(name, count):
    found = [finding.verdict for finding in findings_in(SAMPLES / name)]
    assert sum(verdict in ACCEPTED for verdict in found) == count
    assert "refuted" not in found
