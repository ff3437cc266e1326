import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from derive.checking import documents
from derive.documents import verdicts
from derive.engine.workers import WorkerError
from derive.errors import InputError
from derive.frontends.cli import app
from derive.results import Result, Verdict

SLIP = r"""Let $x \in \mathbb{R}$.
$$
\begin{aligned}
(x + 1)^2 &= (x + 1)(x + 1) \\
&= x^2 + x + 1 \\
&= (1 + x)^2
\end{aligned}
$$
"""


@pytest.fixture
def note(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def write_note(text, name="note.md"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write_note


@pytest.fixture
def asked(monkeypatch):
    claims, ask = [], documents.ask

    def recorded(crew, claim, seconds, manner):
        claims.append(claim)
        return ask(crew, claim, seconds, manner=manner)

    monkeypatch.setattr(documents, "ask", recorded)
    return claims


def files(result):
    return {file["path"]: file["steps"] for file in json.loads(result.stdout)["files"]}


def test_a_wrong_row_is_reported_once(note, check):
    result = check(note(SLIP))
    lines = result.stdout.splitlines()
    assert result.exit_code == 1
    assert lines[:3] == ["note.md:5:2: refuted [false-step]", r"    &= x^2 + x + 1 \\", "     ^"]
    assert "False at x = " in lines[3] and "Read as " in lines[4]
    assert lines[-2:] == [
        "  This row also breaks the step at note.md:6:2.",
        "3 steps in 1 file: 1 proved, 2 refuted",
    ]
    assert "note.md:4:12: proved" in check("note.md", "-v").stdout
    steps = files(check("note.md", "--json"))["note.md"]
    assert [(s["line"], s.get("suspect_line")) for s in steps] == [(4, None), (5, 5), (6, 5)]


def test_strict_passes_definitions_and_fails_what_is_unread(note, check):
    assert check(note("$$y := 2 x$$"), "--strict").exit_code == 0
    name = note(r"$$x + 1 = \frac{x$$")
    assert check(name).exit_code == 0
    result = check(name, "--strict")
    assert result.exit_code == 1 and ": unread" in result.stdout


def test_given_and_standard_input():
    def verdict(*words):
        text = r"$$\log(x^2) = 2 \log x$$"
        result = CliRunner().invoke(app, ["check", "-", "--json", *words], input=text)
        return files(result)["<stdin>"][0]["verdict"]

    assert (verdict(), verdict("--given", "x > 0")) == ("conditional", "proved")


def test_a_declaration_that_cannot_be_read_is_bad_usage(note, check):
    result = check(note(SLIP), "--given", r"x > \frac{1")
    assert result.exit_code == 2 and "cannot read --given" in result.stderr


def test_a_folder_runs_no_python_and_survives_a_bad_file(note, check):
    note("open('ran', 'w')", "notes/program.py")
    note("{", "notes/bad.ipynb")
    note(r"\input{part}", "notes/main.tex")
    note("$$x + x = 2 x$$", "notes/part.tex")
    note("Only words.", "notes/words.txt")
    result = check("notes", "-v")
    assert result.exit_code == 2 and not Path("ran").exists()
    assert result.stderr.startswith("notes/bad.ipynb: error: ")
    assert "notes/part.tex:1:9: proved" in result.stdout
    assert "notes/words.txt: no maths found\n1 step in 3 files: 1 proved; 1 error" in result.stdout


def test_a_fault_on_one_page_is_reported_and_stops_no_other(note, check, monkeypatch):
    judge = verdicts.judge_document
    monkeypatch.setattr(
        verdicts, "judge_document", lambda b, d: 1 / 0 if "boom" in b[0].text else judge(b, d)
    )
    result = check(note("boom $x = x$", "a.md"), note(SLIP), "--json")
    assert "a.md:1:7: internal error" in result.stderr
    assert [steps[0]["verdict"] for steps in files(result).values()] == ["unread", "proved"]


def test_a_second_run_decides_only_what_changed(note, check, asked):
    first = check(note(SLIP), "--json").stdout
    before = set(asked)
    asked.clear()
    assert check("note.md", "--json").stdout == first and not asked
    assert check(note(SLIP.replace("+ x + 1", "+ 1 + 2x"))).exit_code == 0
    assert asked and before.isdisjoint(asked)


def test_a_failed_worker_is_not_remembered(note, check, monkeypatch):
    def fail(*arguments, manner):
        raise WorkerError("it was killed")

    with monkeypatch.context() as patch:
        patch.setattr(documents, "ask", fail)
        assert "3 unknown" in check(note(SLIP)).stdout
    assert "2 refuted" in check("note.md").stdout


def test_a_claim_that_cannot_be_judged_costs_one_step(note, check, monkeypatch):
    def refusing(crew, claim, seconds, manner, ask=documents.ask):
        if "y" in str(claim.lhs):
            raise InputError("no")
        return ask(crew, claim, seconds, manner=manner)

    monkeypatch.setattr(documents, "ask", refusing)
    name = note("$$x + x = 2x$$ $$y + y + y = 3y$$ $$(a + b)^2 = a^2 + b^2$$")
    verdicts = [step["verdict"] for step in files(check(name, "--json"))[name]]
    assert verdicts == ["proved", "unknown", "refuted"]


def test_a_time_out_is_not_reused_for_a_longer_time(note, check, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(
            documents, "ask", lambda _, claim, *s, manner: Result(claim, Verdict.UNKNOWN, "late")
        )
        assert "3 unknown" in check(note(SLIP), "--timeout", "1e-9").stdout
    assert "2 refuted" in check("note.md").stdout


def test_an_authors_text_stays_text_in_the_report(note, check):
    text = (
        "# 熵 Rényi &lt;script&gt; \\input{a}\n"
        + SLIP
        + r"$$x + 1 = \write18{ls} <script>$$ $$x + 1 = x + \text{\input{a}</math><script>}$$"
    )
    result = check(note(text), "--report", "out")
    page, source = (Path("out", n).read_text("utf-8") for n in ("index.html", "derivations.tex"))
    assert "熵 Rényi" in page and "<script" not in page and 'class="verdict refuted"' in page
    assert r"\write18" not in source and r"\input" not in source
    assert Path("out/derivations.pdf").exists() == bool(shutil.which("pdflatex")), result.stderr
    assert list(files(check(".", "--json"))) == ["note.md"]


def test_a_report_never_replaces_a_document(note, check):
    result = check(note("$x = x$", "derivations.tex"), "--report", ".")
    assert result.exit_code == 2 and Path("derivations.tex").read_text() == "$x = x$"
