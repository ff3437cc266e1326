import json
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from derive.checking.annotations import RULES
from derive.checking.readers import CODES

NAME = "a, b: 100%\n::warning::é.md"
TEXT = "𝐱 é $(y+1)^2 = y^2 + 1$\n\n$$A B = B A$$\n"


@pytest.fixture(autouse=True)
def project(monkeypatch, tmp_path):
    for folder in (".git", "notes"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "notes")
    Path(NAME).write_text(TEXT, encoding="utf-8")


def test_every_code_has_a_rule():
    assert set(CODES) < set(RULES)


def test_github_has_one_command_for_each_message(check):
    result = check(NAME, "##[error]gone.md", "--output-format", "github")
    commands = [re.fullmatch(r"::(\w+) ([^:]*)::(.*)", line) for line in result.stdout.splitlines()]
    assert result.exit_code == 2 and "##[" not in result.stderr
    assert [command[1] for command in commands] == ["error", "error", "warning"]
    properties = dict(map(unquote, part.split("=")) for part in commands[1][2].split(","))
    place = {"file": f"notes/{NAME}", "line": "1", "col": "14"}
    assert properties == {"title": "derive [false-step]", **place}
    assert unquote(commands[1][3]).splitlines()[1].startswith("Read as")


def test_sarif_points_at_the_relation(check):
    result = check(NAME, "--output-format", "sarif")
    log = json.loads(result.stdout)
    (run,) = log["runs"]
    assert result.exit_code == 1 and log["version"] == "2.1.0"
    assert run["columnKind"] == "unicodeCodePoints"
    found = [(one["ruleId"], one["level"]) for one in run["results"]]
    assert found == [("false-step", "error"), ("guess", "warning")]
    for one in run["results"]:
        assert run["tool"]["driver"]["rules"][one["ruleIndex"]]["id"] == one["ruleId"]
        place = one["locations"][0]["physicalLocation"]
        uri, region = place["artifactLocation"]["uri"], place["region"]
        assert re.fullmatch(r"[\w%./]+", uri, re.ASCII) and unquote(uri) == f"notes/{NAME}"
        line = TEXT.splitlines()[region["startLine"] - 1]
        assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "="


def test_a_baseline_leaves_only_what_is_new(check):
    Path("run.py").write_text("from derive import *\nx = real('x')\nChain(x + x).eq(3 * x)\n")
    check(NAME, "--baseline", "b.json", "--update-baseline")
    result = check(NAME, "run.py", "--baseline", "b.json", "--output-format", "github")
    (line,) = result.stdout.splitlines()
    assert line.startswith("::error title=derive [false-step],file=notes/run.py,line=3,col=13::")
