"""`derive mcp`, through the mcp package's own client over standard streams."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mcp")
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

import derive
from derive.frontends.mcp import tools

COMMAND = [sys.executable, "-m", "derive", "mcp"]
SECRET = "$$(secret+1)^2 = secret^2 + 1$$\n"
PAPER = r"""Let $\sigma > 0$.
\begin{equation} L = \log(1 + e^{x / \sigma}) \label{eq:loss} \end{equation}
\begin{equation} (y+1)^2 = y^2 + 1 \label{eq:wrong} \end{equation}
"""


def environment(cache):
    source = str(Path(derive.__file__).parents[1])
    return os.environ | {"PYTHONPATH": source, "DERIVE_CACHE": str(cache)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It is a part of a repository, all of which `derive check` would read."""
    outside = tmp_path_factory.mktemp("repository")
    for name in (".git", "served"):
        (outside / name).mkdir()
    (outside / "secret.tex").write_text(SECRET)
    (outside / "secret.md").write_text(SECRET)
    (outside / "preamble.sty").write_text(r"\newcommand{\hidden}{2 z}")
    (outside / "derive.toml").write_text("given = ['t > 0']")
    root = r"\documentclass{article}\newcommand{\hidden}{2 z}\begin{document}\input{served/part}"
    (outside / "main.tex").write_text(root)
    served = outside / "served"
    (served / "link.md").symlink_to("../secret.md")
    (served / "up").symlink_to("..")
    (served / "paper.tex").write_text(PAPER)
    for name in ("run.py", "sympy.py", "mcp.py"):
        (served / name).write_text("open('ran', 'w')")
    (served / "run.md").symlink_to("run.py")
    return served


@pytest.fixture(scope="module")
def session(folder):
    cache = folder.parent / "cache"
    server = StdioServerParameters(
        command=COMMAND[0], args=COMMAND[1:], cwd=folder, env=environment(cache)
    )
    client = Client(server, read_timeout_seconds=300)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield portal, client
    assert not (folder / "ran").exists()


@pytest.fixture
def call(session):
    """The structured result, or else the text of the error."""
    portal, client = session

    def call_tool(name, **arguments):
        result = portal.call(client.call_tool, name, arguments)
        return result.content[0].text if result.is_error else result.structured_content

    return call_tool


def test_every_tool_is_described_and_only_reads(session):
    portal, client = session
    tools = portal.call(client.list_tools).tools
    names = {"check_text", "check_file", "decide", "emit_formula", "emit_equation"}
    assert {tool.name for tool in tools} == names
    assert all(t.description and t.output_schema and t.annotations.read_only_hint for t in tools)


def test_a_file_and_its_text_have_the_same_wrong_row(call):
    from_text = call("check_text", text=PAPER, format="latex")
    for found in (call("check_file", path="paper.tex"), from_text):
        (step,) = found["steps"]
        assert (found["verdict"], found["proved"]) == ("refuted", False)
        assert found["counts"] == {"definition": 1, "refuted": 1}
        assert (step["line"], step["column"], step["code"]) == (3, 26, "false-step")
        assert step["witness"]["point"].keys() == {"y"} and step["suggestion"]


@pytest.mark.parametrize("text", ["No maths.", "$$y = x^2$$", r"$x + x = 2x$ and $$y = \frac{$$"])
def test_what_is_not_checked_is_not_proved(call, text):
    assert call("check_text", text=text)["verdict"] == "unknown"


@pytest.mark.parametrize(
    "claim, given, verdict",
    [
        (r"e^x \ge 1 + x", [], "proved"),
        ("x < y", ["x < z", "z < y"], "proved"),
        ("x = y", ["x + y = 2y"], "proved"),
        (r"\log(xy) = \log x + \log y", [], "conditional"),
        ("$z + z = 3z$", [], "refuted"),
        (r"\mathbb E[X^2] = 2", [r"X \sim \mathcal N(0, 1)"], "refuted"),
        ("y = x^2", [], "unknown"),
        (r"\[ x \ne x + 1 \]", [], "unknown"),
        ("y := x + x = 2x", [], "unknown"),
        ("x + x = 2x", ["x > 0", "x < 0"], "unknown"),
        ("x + x = 2x", ["skip"], "unknown"),
        ("x = __import__('os').mkdir('ran')", [], "unknown"),
    ],
)
def test_a_claim_is_decided_for_all_that_is_allowed(call, claim, given, verdict):
    found = call("decide", claim=claim, given=given)
    assert (found["verdict"], found["proved"]) == (verdict, verdict == "proved")


def test_emitted_code_runs(call):
    from_tex = call("emit_formula", tex=r"f(x) = \log(1 + e^x)")
    from_file = call("emit_equation", path="paper.tex", label="eq:loss")
    assert (from_tex["arguments"], from_file["arguments"]) == (["x"], ["x", "sigma"])
    for found, point in ((from_tex, [1000.0]), (from_file, [2000.0, 2.0])):
        exec(found["source"], names := {})
        assert names[found["function"]](*point) == 1000 and found["verdict"] == "definition"
    assert "import torch" in call("emit_formula", tex="a + b", target="torch")["source"]


def test_every_row_of_a_chain_counts_for_its_code(call):
    chain = "\\begin{aligned} f(y) &= (y+1)^2 \\\\\n &= y^2 + 1 \\end{aligned}"
    assert "it was refuted" in call("emit_formula", tex=chain)


def test_a_refuted_equation_has_code_only_on_request(call):
    assert "it was refuted" in call("emit_equation", path="paper.tex", label="eq:wrong")
    found = call("emit_equation", path="paper.tex", label=3, allow_refuted=True)
    assert found["verdict"] == "refuted" and "def " in found["source"]


def test_a_time_out_is_no_success(call):
    found = call("decide", claim=r"\int_0^\infty x^2 e^{-x^2} dx = \sqrt\pi / 4", timeout=1e-9)
    assert found["timed_out"] and not found["proved"] and found["verdict"] == "unknown"


@pytest.mark.parametrize("path", ["../secret.md", "link.md", "up/secret.md", "../absent.md", None])
def test_a_file_outside_is_refused(call, folder, path):
    path = path or str(folder.parent / "secret.md")
    assert "outside the folder" in call("check_file", path=path)
    assert "outside the folder" in call("emit_equation", path=path, label="1")


@pytest.mark.parametrize(
    "form, text",
    [
        ("latex", r"$x + x = 2x$ \input{../secret}"),
        ("latex", r"$x + x = 2x$ \input{up/secret}"),
        ("markdown", "$x + x = 2x$\n\n{{< include link.md >}}"),
        ("rst", ":math:`x + x = 2x`\n\n.. include:: ../secret.md"),
    ],
)
def test_nothing_outside_is_included(call, form, text):
    found = call("check_text", text=text, format=form)
    assert found["counts"] == {"proved": 1} and not found["proved"]
    assert "outside the project" in found["errors"][0]


@pytest.mark.parametrize(
    "name, opening", [("part.tex", ""), ("part.md", ""), ("named.tex", "% !TEX root = ../main\n")]
)
def test_no_root_site_or_settings_outside_are_read(call, folder, name, opening):
    (folder / name).write_text(opening + "$$z + z = \\hidden$$\n\n$$|t| = t$$\n")
    found = call("check_file", path=name)
    assert len(found["steps"]) == 2 and "proved" not in found["counts"]


def test_settings_inside_apply(call, folder):
    (folder / "notes").mkdir()
    (folder / "notes/derive.toml").write_text("given = ['t > 0']")
    (folder / "notes/a.md").write_text("$$|t| = t$$")
    assert call("check_file", path="notes/a.md")["proved"]


@pytest.mark.parametrize(
    "tool, arguments, message",
    [
        ("check_file", {"path": "run.py"}, "runs no code"),
        ("check_file", {"path": "run.md"}, "runs no code"),
        ("emit_equation", {"path": "run.py", "label": "1"}, "runs no code"),
        ("check_file", {"path": "absent.md"}, "No such file"),
        ("check_file", {"path": "a\0.md"}, "not a path"),
        ("check_file", {}, "path"),
        ("decide", {"claim": "x + 1"}, "one equation or inequality"),
        ("decide", {"claim": ""}, "one formula"),
        ("decide", {"claim": "x = x", "given": ["x > (1"]}, "cannot read"),
        ("decide", {"claim": "x = x", "timeout": -1}, "timeout"),
        ("emit_equation", {"path": "paper.tex", "label": "eq:los"}, "eq:loss"),
        ("emit_formula", {"tex": "x", "target": "fortran"}, "target"),
        ("solve", {}, "solve"),
    ],
)
def test_bad_input_is_explained(call, tool, arguments, message):
    assert message in call(tool, **arguments)


@pytest.mark.slow
def test_malformed_lines_do_not_end_the_server(folder, cache_folder):
    ping = json.dumps({"jsonrpc": "2.0", "id": "last", "method": "ping"}).encode()
    lines = [b"{", b"\xff\xfe", b"[]", b'{"jsonrpc": "2.0", "id": 1, "method": 2}', b"[" * 10**5]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(COMMAND, cwd=folder, env=environment(cache_folder), **pipes) as server:
        server.stdin.write(b"\n".join([*lines, ping, b""]))
        server.stdin.flush()
        replies = map(json.loads, server.stdout)
        assert "result" in next(reply for reply in replies if reply["id"] == "last")
    assert server.returncode == 0


def test_a_document_that_outlasts_its_limit_is_left_open_and_not_remembered(monkeypatch, tmp_path):
    text, served = "$$(x + 1)^2 = x^2 + 2x + 1$$", tools.Tools(tmp_path)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(tools, "_DOCUMENT_LIMIT", -1)
        late = served.check_text(text)
    assert (late.verdict, late.timed_out) == ("unknown", True)
    assert served.check_text(text).proved
