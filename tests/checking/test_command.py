import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

SLIP = """(
    Chain((x + 1) ** 2)
    .eq((x + 1) * (x + 1))
    .eq(x**2 + 1, "expand")
    .eq({})
)
"""


def steps(result):
    return [step for file in json.loads(result.stdout)["files"] for step in file["steps"]]


def test_by_default_it_shows_what_is_refuted_and_the_counts(write, check):
    result = check(write(SLIP.format("1 + x**2")))
    assert result.exit_code == 1
    assert result.stdout == (
        "note.py:6:5: refuted: expand\n"
        "    (x + 1)·(x + 1)\n"
        "  = x² + 1\n"
        "  False at x = 1: the left side is 4 and the right side is 2.\n"
        "3 steps in 1 file: 2 proved, 1 refuted\n"
    )
    assert "note.py:5:5: proved" in check("note.py", "-v").stdout


@pytest.mark.parametrize(("last", "blamed"), [("x**2 + 2 * x + 1", 6), ("x**2 + 2", 7)])
def test_two_steps_name_one_row_only_if_it_breaks_both(write, check, last, blamed):
    found = steps(check(write(SLIP.format(last)), "--json"))
    assert [(s["line"], s.get("suspect_line")) for s in found] == [(5, None), (6, 6), (7, blamed)]


def test_a_step_that_two_chains_share_counts_once(write, check):
    name = write("base = Chain(x).eq(x + 0)\nbase.eq(0 + x)\nbase.le(x + 1)")
    assert [step["line"] for step in steps(check(name, "--json"))] == [3, 4, 5]


def test_strict_fails_on_a_condition_and_shows_it(write, check):
    name = write("Chain(x / x).eq(1)")
    assert check(name).exit_code == 0
    result = check(name, "--strict")
    assert result.exit_code == 1 and "Holds provided x ≠ 0." in result.stdout


def test_errors_take_precedence_and_lose_nothing(write, check):
    broken = write("Chain(x, [x > 1, x < 0]).eq(1).eq(2)\nChain(x).eq(x)\n1 / 0", "broken.py")
    result = check("absent.py", broken, write("", "note.org"), write("Chain(x).eq(y)"), "--json")
    assert result.exit_code == 2
    assert [s["verdict"] for s in steps(result)] == ["unknown", "unknown", "proved", "refuted"]
    *lines, unread = result.stderr.splitlines()
    assert unread.startswith("note.org: error: derive reads only files that end in")
    assert lines == [
        "absent.py: error: cannot read it: No such file or directory",
        "broken.py:5:1: error: ZeroDivisionError: division by zero",
        "broken.py:3:25: error: the assumptions contradict each other: x > 1, x < 0",
    ]


def test_a_file_without_steps_says_so(write, check):
    assert check(write("")).stdout == "note.py: no steps found\n0 steps in 1 file\n"


@pytest.mark.parametrize("name", ["empty.py", "words.md", "folder"])
def test_strict_fails_on_a_path_without_steps(write, check, name):
    for empty in ("empty.py", "words.md", "folder/words.md"):
        write("", empty)
    good = write("Chain(x).eq(x)")
    assert check(name).exit_code == check(good, "--strict").exit_code == 0
    for others in ([], [good], ["--json"]):
        result = check(name, *others, "--strict")
        assert result.exit_code == 1 and f"{name}: --strict found no step" in result.stderr


def test_strict_allows_pages_of_prose_in_a_folder(write, check):
    write("", "words.md")
    write("$$1 + 1 = 2$$", "sums.md")
    assert check(".", "--strict").exit_code == 0


@pytest.mark.parametrize(
    "rest",
    [
        "sys.exit()\nChain(x).eq(y)",
        "raise SystemExit(0)\nChain(x).eq(y)\nsys.exit()",
        "os._exit(0)\nChain(x).eq(y)",
        "if True: sys.exit(0); Chain(x).eq(y)",
        "sys.exit(); Chain(x).eq(y); sys.exit()",
        "def main(): sys.exit(); Chain(x).eq(y)\nsys.exit(main())",
    ],
)
def test_strict_fails_on_an_early_exit(write, check, rest):
    name = write(f"import os, sys\nChain(x).eq(x)\n{rest}")
    assert check(name).exit_code == 0
    result = check(name, "--strict")
    assert result.exit_code == 1 and "note.py:5:1: the file exits here" in result.stderr


def test_an_exit_at_the_end_is_not_early(write, check):
    assert check(write("import sys\nChain(x).eq(x)\nsys.exit(0)"), "--strict").exit_code == 0


def test_an_expectation_of_nothing_random_spoils_only_its_chain(write, check):
    result = check(write("Chain(E(x * y)).eq(E(x) * E(y))\nChain(x).eq(x)"), "--json")
    assert result.exit_code == 2 and "note.py:3:16: error: " in result.stderr
    assert [step["verdict"] for step in steps(result)] == ["proved"]


def test_an_expectation_of_constants_does_not_crash_a_document(write, check):
    Path("note.md").write_text("Let $c$ be a constant. $$E[2 c] = 2 c$$ $$E[3] = 3$$ $$1 + 1 = 2$$")
    result = check("note.md", "--json")
    assert result.exit_code == 0 and not result.stderr
    assert steps(result)[-1]["verdict"] == "proved"


def test_a_bad_timeout_is_found_before_the_file_runs(write, check):
    assert check(write("open('ran', 'w').close()"), "--timeout", "0").exit_code == 2
    assert not Path("ran").exists()


def test_the_files_prints_do_not_spoil_the_json(write):
    name = write("import os, sys\nprint(1)\nos.write(1, b'2')\nprint(3, file=sys.__stdout__)")
    command = [sys.executable, "-m", "derive", "check", name, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert steps(result) == [] and set(result.stderr) >= set("123")


@pytest.mark.slow
def test_a_bare_chain_is_emitted_and_cross_checked_where_its_assumptions_hold(write, check):
    text = (
        "moment = Chain(E(Normal(x, 1, sd=y), x**2), given=[y > 5]).eq(1 + y**2)\n"
        "f = Function('f')\nChain(f(x) + f(x)).eq(2 * f(x))\nChain(f(x) - f(x)).eq(0)\n"
    )
    result = check(write(text), "--report", "out", "--json")
    checks = json.loads(result.stdout)["checks"]
    assert result.exit_code == 0
    assert {one["method"] for one in checks} == {"monte-carlo", "mpmath", "sympy"}
    assert all(one["passed"] and all(float(y) > 5 for y in one["point"]) for one in checks)
    assert runpy.run_path("out/formulas.py")["moment"](6.0) == 37
    assert "note: nothing is emitted for note.py:5" in result.stderr
    assert "note: note_6 is emitted, but not cross-checked" in result.stderr


@pytest.mark.slow
def test_a_declared_formula_that_fails_its_cross_check_exits_1(write, check):
    text = (
        "chain = Chain(y + 0).eq(y)\n"
        "top = Maximum(-x**2, {x: (-1, 1)})\n"
        "formula = Formula('top', [y], chain, points=[(1,)], maximum=top)\n"
        "Derivation('d', 'D', [chain], [formula])"
    )
    result = check(write(text), "--report", "out")
    assert result.exit_code == 1 and "2 of 4 cross-checks passed" in result.stdout
