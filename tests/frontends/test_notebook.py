"""`%%derive` in a real kernel."""

import os
import re
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

ROOT = Path(__file__).parents[2]
SLIP = r"""\begin{aligned}
(x + 1)^2 &= x^2 + 2x + 1 \\
&= x (x + 2) + 2
\end{aligned}"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    settings = {"PYTHONPATH": ROOT, "IPYTHONDIR": folder, "DERIVE_CACHE": "off"}
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    manager, client = start_new_kernel(startup_timeout=300, cwd=folder, env=environment)

    def execute(code):
        """What the cell shows, by type; and under "error", what it complains of."""
        shown = {"error": ""}

        def collect(message):
            content = message["content"]
            shown.update(content.get("data", {}))
            shown["error"] += content.get("text", "") + "".join(content.get("traceback", ()))

        client.execute_interactive(code, output_hook=collect, timeout=300)
        return shown

    try:
        assert execute("%load_ext derive") == {"error": ""}
        yield execute
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def marks(shown):
    return re.findall(r'<label class="mark (\w+)', shown["text/html"])


def test_a_cell_is_typeset_with_a_verdict_on_each_row(run):
    shown = run(f"%%derive\n# A square\nExpand it:\n$${SLIP}$$")
    assert marks(shown) == ["proved", "refuted"] and not shown["error"]
    assert "<h2>A square</h2>" in shown["text/html"] and "<math" in shown["text/html"]
    assert "refuted [false-step]" in shown["text/plain"] and "False at" in shown["text/plain"]
    assert run("bool(_), len(_.steps)")["text/plain"] == "(False, 2)"


@pytest.mark.parametrize("cell", [SLIP, rf"\section{{A square}} \[{SLIP}\]"])
def test_a_cell_may_be_latex(run, cell):
    assert marks(run(f"%%derive\n{cell}")) == ["proved", "refuted"]


def test_given_is_tex_and_not_python(run):
    cell = r"\sqrt{\sigma^2 n^2} = \sigma n"
    run("N = n = 5")
    assert marks(run(f"%%derive\n{cell}")) != ["proved"]
    shown = run(f"""%%derive --given \\sigma>0 --given "$n \\in \\mathbb{{N}}$"\n{cell}""")
    assert marks(shown) == ["proved"] and run("bool(_)")["text/plain"] == "True"


@pytest.mark.parametrize(
    ("line", "cause"),
    [("--gven x", "--gven"), ('--given "x', "never closed"), ("--timeout -1", "time")],
)
def test_a_wrong_line_gets_a_message_and_no_traceback(run, line, cause):
    error = run(f"%%derive {line}\n$x = x$")["error"]
    assert error.startswith("UsageError") and cause in error and "Traceback" not in error


def test_a_half_typed_formula_is_unread(run):
    assert marks(run("%%derive\n$$x + 1 = \\frac{1}{$$")) == ["unread"]


def test_a_cell_without_steps_is_not_true(run):
    assert "no steps found" in run("%%derive\nOnly words.")["text/html"]
    assert run("bool(_)")["text/plain"] == "False"


def test_a_chain_is_typeset_and_has_verdicts_only_once_checked(run):
    run("from derive import *; x = real('x'); chain = Chain(x + x).eq(2 * x, 'collect <terms>')")
    written, checked = (run(code)["text/html"] for code in ("chain", "check_chain(chain)"))
    assert all("<math" in page and "collect &lt;terms&gt;" in page for page in (written, checked))
    assert 'class="verdict' not in written and 'class="verdict proved"' in checked
