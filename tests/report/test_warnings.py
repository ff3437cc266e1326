import json
from dataclasses import replace

from rich.console import Console

from derive.crosscheck import Check
from derive.report import html, latex, terminal
from derive.report.json import document
from derive.report.view import build_report


def test_every_report_shows_the_warning_of_a_check_that_passed(mixed_result, mixed_report):
    plain = Check("mean", ("1", "2"), "monte-carlo", "sampling", True, "1", "1.001", 0.013, 0.002)
    checks = [plain, replace(plain, point=("3", "4"), warning="heavy tails")]
    report = build_report([mixed_result], {"mixed": checks}, mixed_report.settings)
    console = Console(width=200, force_terminal=False)
    with console.capture() as captured:
        terminal.summarise(console, report)
    assert "mean(3, 4): warning\n  heavy tails" in captured.get()
    assert "Warning: heavy tails" in html.document(report)
    assert "Warning: heavy tails" in latex.document(report)
    listed = json.loads(document(report))["derivations"][0]["checks"]
    assert [check.get("warning") for check in listed] == [None, "heavy tails"]
