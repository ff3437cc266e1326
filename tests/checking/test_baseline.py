import json
from pathlib import Path

import pytest

SQUARE, FALSE = "$$(x+1)^2 = x^2 + 2x + 1$$\n\n", "$$(y+1)^2 = y^2 + 1$$\n\n"
OPEN, SUM = "$$(x+1)^2 = x^2 + g(x)$$\n\n", "$$z + z = 2z$$\n\n"
BASELINE = ("--baseline", "baseline.json")
UPDATE = (*BASELINE, "--update-baseline")


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("shared")


@pytest.fixture(autouse=True)
def project(monkeypatch, tmp_path, cache_folder, shared_cache):
    monkeypatch.setenv("DERIVE_CACHE", str(shared_cache))
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()
    Path("notes").mkdir()


@pytest.fixture
def recorded(check):
    Path("notes/a.md").write_text(SQUARE + FALSE + SUM)
    assert check("notes", *UPDATE).exit_code == 0


def stored():
    return {f["path"]: f["steps"] for f in json.loads(Path("baseline.json").read_text())["files"]}


def test_the_stored_format(recorded):
    assert Path("baseline.json").read_text() == (
        """{
  "kind": "derive baseline",
  "format": 1,
  "files": [
    {"path": "notes/a.md", "steps": [
      ["proved", "(x+1)^2", "=", "x^2 + 2x + 1"],
      ["refuted", "(y+1)^2", "=", "y^2 + 1"],
      ["proved", "z + z", "=", "2z"]
    ]}
  ]
}
"""
    )


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("# Title\n\nWords.\n\n" + SUM + FALSE.replace(" ", "") + SQUARE, id="moved"),
        pytest.param(FALSE + SUM, id="deleted"),
        pytest.param(f"<!-- {SQUARE.strip()} -->\n\n" + FALSE + SUM, id="commented out"),
        pytest.param(SQUARE.replace("2x + 1", "1 + 2x") + FALSE + SUM, id="still proved"),
        pytest.param(SQUARE + FALSE + SUM + OPEN, id="a new undecided step"),
        pytest.param("<!-- derive: ignore undeclared -->\n" + OPEN + FALSE + SUM, id="silenced"),
    ],
)
def test_these_changes_pass(check, recorded, text):
    Path("notes/a.md").write_text(text)
    result = check("notes", *BASELINE)
    assert result.exit_code == 0 and "0 regressions" in result.stdout
    assert "false-step" not in result.stdout


@pytest.mark.parametrize(
    "text, message",
    [
        (SQUARE.replace("2x + ", "") + FALSE + SUM, "a.md:1:11: refuted"),
        (SQUARE + FALSE + SUM + FALSE.replace("y", "w"), "a.md:7:11: refuted"),
        (OPEN + FALSE + SUM, "In the baseline, (x+1)^2 = x^2 + 2x + 1 is proved."),
        (SQUARE + FALSE + SUM.replace("2z", "(2z"), "In the baseline, z + z = 2z is proved."),
        (SQUARE + FALSE + "```\n" + SUM, "a.md:6:1: regression: z + z = 2z was proved"),
        ("<!-- derive: skip -->\n" + SQUARE + FALSE + SUM, "is no longer checked"),
    ],
)
def test_these_changes_fail(check, recorded, text, message):
    Path("notes/a.md").write_text(text)
    result = check("notes", *BASELINE)
    assert result.exit_code == 1 and message in result.stdout and "1 regression " in result.stdout
    assert json.loads(check("notes", *BASELINE, "--json").stdout)["baseline"]["regressions"] == 1


def test_deleting_what_a_step_rests_on_fails(check):
    Path("a.md").write_text("Let $u = 2 w$.\n\n$$u + u + w = 5 w$$\n")
    check("a.md", *UPDATE)
    Path("a.md").write_text("$$u + u + w = 5 w$$\n")
    assert check("a.md", *BASELINE).exit_code == 1


def test_strict_asks_proofs_only_of_new_steps(check, recorded):
    assert check("notes", "--strict", *BASELINE).exit_code == 0
    Path("notes/a.md").write_text(SQUARE + FALSE + SUM + OPEN)
    assert check("notes", "--strict", *BASELINE).exit_code == 1


def test_another_working_folder_and_a_renamed_file(check, recorded, monkeypatch):
    monkeypatch.chdir("notes")
    assert check("a.md", "--baseline", "../baseline.json").exit_code == 0
    Path("a.md").rename("b.md")
    assert check("b.md", "--baseline", "../baseline.json").exit_code == 0
    Path("b.md").write_text(OPEN + FALSE + SUM)
    assert check("b.md", "--baseline", "../baseline.json").exit_code == 1


def test_an_update_keeps_what_was_not_checked(check, recorded):
    Path("b.md").write_text(SUM)
    assert check("b.md", *BASELINE).exit_code == 0
    Path("notes/a.md").unlink()
    check("b.md", *UPDATE)
    assert list(stored()) == ["b.md", "notes/a.md"]
    Path("notes/c.md").write_text(SUM)
    check("notes", *UPDATE)
    assert list(stored()) == ["b.md", "notes/c.md"]


def test_a_chapter_may_be_checked_without_its_root(check):
    root = r"\documentclass{article}\begin{document}Let $u = 2 w$. \input{one}\end{document}"
    Path("main.tex").write_text(root)
    Path("one.tex").write_text("$$u + u + w = 5 w$$\n\n" + FALSE + SQUARE)
    check("main.tex", *UPDATE)
    assert [step[0] for step in stored()["one.tex"]] == ["proved", "refuted", "proved"]
    assert check("one.tex", *BASELINE).exit_code == 0
    Path("one.tex").write_text("$$u + u + w = 5 w$$\n\n" + FALSE + OPEN)
    assert check("one.tex", *BASELINE).exit_code == check("main.tex", *BASELINE).exit_code == 1


def test_docstrings_are_read_and_nothing_is_run(check):
    def module(*formulas):
        parts = [f'def f{len(one)}():\n    """:math:`{one.strip()[2:-2]}`"""\n' for one in formulas]
        Path("notes/m.py").write_text("open('ran', 'w')\n" + "".join(parts))

    module(SQUARE, FALSE)
    Path("notes/plain.py").write_text("")
    assert "in 2 files" in check("notes", "--docstrings", *UPDATE).stdout
    module(FALSE, SQUARE)
    assert check("notes/m.py", "--docstrings", "--strict", *BASELINE).exit_code == 0
    module(FALSE, OPEN)
    result = check("notes", "--docstrings", *BASELINE)
    assert result.exit_code == 1 and result.stdout.startswith("notes/m.py:5:")
    assert "plain.py" not in result.stdout and not Path("ran").exists()


def test_python_files(check, write):
    true, false = "Chain(x + x).eq(2 * x)\n", "Chain(y + y).eq(3 * y)\n"
    check(write(true + false), *UPDATE)
    assert check(write("\n" + false + true), *BASELINE).exit_code == 0
    assert check(write(true.replace("2", "4") + false), *BASELINE).exit_code == 1
    result = check(write(false + "raise SystemExit\n" + true), *BASELINE)
    assert result.exit_code == 1 and "was proved, and is no longer checked" in result.stdout


@pytest.mark.parametrize(
    "content",
    [
        "",
        "my notes",
        "[]",
        '{"format": 1, "files": []}',
        '{"kind": "derive baseline", "format": 2}',
        '{"kind": "derive baseline", "format": 1, "files": [{"path": "a", "steps": ["abcd"]}]}',
    ],
)
def test_what_is_no_baseline_is_neither_used_nor_replaced(check, content):
    Path("a.md").write_text(SUM)
    Path("baseline.json").write_text(content)
    for result in (check("a.md", *BASELINE), check("a.md", *UPDATE)):
        assert result.exit_code == 2 and "baseline.json" in result.stderr
    assert Path("baseline.json").read_text() == content


def test_a_run_with_an_error_updates_nothing(check, recorded):
    before = stored()
    Path("notes/a.md").write_bytes(b"\xff")
    assert check("notes", *UPDATE).exit_code == 2 and stored() == before


@pytest.mark.parametrize(
    "words, message",
    [
        (("a.md", *BASELINE), "write it with --update-baseline"),
        (("a.md", "--update-baseline"), "needs --baseline FILE"),
        (("-", *UPDATE), "not standard input"),
        (("a.md", "--json", "--output-format", "sarif"), "choose either"),
        ((), "name a PATH"),
    ],
)
def test_bad_usage(check, words, message):
    result = check(*words)
    assert result.exit_code == 2 and message in result.stderr


def test_settings_stand_for_the_arguments(check, monkeypatch):
    Path("derive.toml").write_text("paths = ['.']\ngiven = ['t > 0']\nbaseline = 'baseline.json'")
    Path("run.py").write_text("open('ran', 'w')")
    Path("a.md").write_text("$$|t| = t$$\n\n" + FALSE)
    Path("notes/derive.toml").write_text("ignore = ['false-step']")
    Path("notes/b.md").write_text(FALSE)
    assert "1 silenced" in check("--update-baseline").stdout
    assert stored()["a.md"][0][0] == "proved" and not Path("ran").exists()
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    assert check().exit_code == 0
