import json
import shutil
from pathlib import Path

import pytest

from derive import real
from derive.documents import verdicts
from derive.documents.document import Position
from derive.documents.findings import Finding
from derive.language.claims import Claim
from derive.language.terms import Term, Variable
from derive.report.remarks import remarks
from derive.report.tex_text import declarations, escape
from derive.results import Result, Verdict, Witness

FALSE = "$$(x + 1)^2 = (x + 1)(x + 1) = x^2 + x + 1$$\n"
GUESS = "$$A B = B A$$\n"
HIDDEN = "%% $x + x = 3 x$ %%\n"
PLACE = Position(Path("note.md"), 1, 3)


@pytest.fixture
def run(monkeypatch, tmp_path, check):
    monkeypatch.chdir(tmp_path)

    def run_on(text, *words):
        Path("note.md").write_text(text, encoding="utf-8")
        return check("note.md", *words)

    return run_on


@pytest.fixture
def finds(monkeypatch):
    def only(verdict, **fields):
        finding = Finding(PLACE, verdict, 0, **fields)
        monkeypatch.setattr(verdicts, "judge_document", lambda *_: [finding])

    return only


def said(verdict, **fields):
    return ["".join(map(str, one)) for one in remarks(Finding(PLACE, verdict, 0, **fields))]


def test_a_guess_takes_a_line_and_fails_only_strict(run):
    result = run(GUESS)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "note.md:1:7: conditional [guess]: it is proved only if A and B commute",
        "1 step in 1 file: 1 conditional",
    ]
    strict = run(GUESS, "--strict")
    assert strict.exit_code == 1 and "    $$A B = B A$$" in strict.stdout
    assert strict.stdout.count("A and B commute") == 1


@pytest.mark.parametrize(("code", "is_shown"), [("restriction", True), ("undecided", False)])
def test_of_unknown_steps_only_a_restriction_takes_a_line(run, finds, code, is_shown):
    finds(Verdict.UNKNOWN, code=code, reason="words")
    lines = run("$x = y$").stdout.splitlines()
    assert lines[:-1] == [f"note.md:1:3: unknown [{code}]: words"] * is_shown


@pytest.mark.parametrize(("text", "code"), [(FALSE, "false-step"), (GUESS, "guess")])
def test_a_silenced_step_is_only_counted(run, text, code):
    text = f"<!-- derive: ignore {code} -->\n\n{text}"
    for words in ([], ["--strict"], ["-v"]):
        result = run(text, *words)
        assert result.exit_code == 0 and code not in result.stdout
        assert result.stdout.endswith("; 1 silenced\n")
    *_, step = json.loads(run(text, "--json").stdout)["files"][0]["steps"]
    assert (step["code"], step["silenced"]) == (code, True)


def test_silencing_holds_for_one_code_and_one_formula(run):
    assert run(f"<!-- derive: ignore guess -->\n\n{FALSE}").exit_code == 1
    assert run(f"<!-- derive: ignore false-step -->\n\n$$1 + 1 = 2$$\n\n{FALSE}").exit_code == 1
    assert run(FALSE, "--given", "ignore guess, false-step everywhere").exit_code == 0


@pytest.mark.parametrize("words", ["ignore gues", "ignore guess, False_step", "ignore everywhere"])
def test_an_unknown_code_is_an_error(run, words):
    result = run(f"<!-- derive: {words} -->\n\n$$1 + 1 = 2$$")
    assert result.exit_code == 2 and "1 proved" in result.stdout
    assert result.stderr.startswith("note.md:1:14: error: ") and "false-step" in result.stderr
    assert "cannot read --given" in run(FALSE, "--given", words).stderr


def test_what_is_skipped_is_said_and_counted(run):
    text = f"$$1 + 1 = 2$$\n\n{HIDDEN}"
    result = run(text, "--strict")
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        "note.md:3:1: skipped: %% hides maths",
        "1 step in 1 file: 1 proved; 1 part skipped",
    ]
    [file] = json.loads(run(text, "--json").stdout)["files"]
    assert file["skipped"] == [{"line": 3, "column": 1, "message": "%% hides maths"}]
    assert [(step["code"], step["silenced"]) for step in file["steps"]] == [("", False)]


def test_an_assumption_passes_strict(run):
    result = run("Suppose that $$a^2 + b^2 = 1.$$", "--strict")
    assert result.exit_code == 0 and result.stdout == "1 step in 1 file: 1 assumption\n"


def test_an_internal_failure_is_said_again_from_the_cache(run, finds):
    finds(Verdict.UNKNOWN, code="internal", reason="KeyError")
    for _ in range(2):
        assert run("$x = y$").stderr == "note.md:1:3: internal error, please report it: KeyError\n"


def test_the_report_has_assumptions_codes_and_what_was_left_out(run):
    text = (
        "Suppose that $$a^2 + b^2 = 1.$$\n\n"
        r"Let $\bar\alpha > 0$. $$\sqrt{\bar\alpha^2} \mathbf{v} = \bar\alpha \mathbf{v}$$"
        f"\n# Capitals\n{GUESS}\n{HIDDEN}\n<!-- derive: ignore false-step -->\n\n{FALSE}"
    )
    result = run(text, "--report", "out")
    for name in ("index.html", "derivations.tex"):
        page = Path("out", name).read_text("utf-8")
        assert "1 assumption; 1 silenced; 1 part skipped" in page and "Skipped, line 7" in page
        assert "[guess]" in page and "False at" not in page
    assert Path("out/derivations.pdf").exists() == bool(shutil.which("pdflatex")), result.stderr


def test_accents_and_bold_letters_are_set_in_the_pdf():
    assert escape("α\u0304") == r"\ensuremath{\bar{\alpha}}"
    made = declarations("𝐱𝛜𝓝")
    assert all(one in made for one in (r"\boldsymbol{x}", r"\boldsymbol{\epsilon}", r"\mathcal{N}"))


def test_premises_are_the_pages_and_not_the_kernels():
    x = real("x")
    result = Result(Claim.of(x, "=", abs(x), [x**3 > 0]), Verdict.PROVED)
    lines = said(Verdict.PROVED, result=result, conventions=("x > 0 (line 1)",))
    assert lines == ["Read as x = |x|", "Given: x > 0 (line 1)."]


def test_many_finite_integrals_are_counted():
    finite = tuple(f"∫ {name}(x) dx is finite" for name in "fgh")
    assert said(Verdict.CONDITIONAL, conditions=("p is positive", *finite)) == [
        "Holds provided p is positive; 3 integrals or sums are finite (--json lists them)."
    ]
    assert finite[1] in said(Verdict.CONDITIONAL, conditions=finite[:2])[0]


def test_no_name_of_the_readers_own_is_shown():
    size, copy = (Term("symbol", (), Variable(name)) for name in ("rows(v)", "x″"))
    member, two = Term("symbol", (), Variable("x", indices=1))[1], Claim.of(2, "=", 2).lhs
    witness = Witness(((size, two), (member, two)), "2", "0")
    result = Result(Claim.of(member, "=", 0 * copy), Verdict.REFUTED, witness=witness)
    assert said(Verdict.REFUTED, result=result) == [
        "False at x_1 = 2: the left side is 2 and the right side is 0."
    ]
