import os
from pathlib import Path

from derive import audit


def test_an_audit_keeps_the_verdicts_on_its_page(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Let $x > 0$.\n$$\n(x + 1)^2 - 1 = x^2 + 2x\n$$\n")
    assert audit(lambda x: x * (x + 2), f"{page}:3").verdict == "proved"
    assert len(list(Path(os.environ["DERIVE_CACHE"], "verdicts").glob("?" * 64))) > 1
    page.write_text(page.read_text().replace("2x", "3x"))
    assert audit(lambda x: x * (x + 3), f"{page}:3").verdict == "refuted"
