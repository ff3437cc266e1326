"""The command line. Each command imports what it needs, so that `--help` starts at once."""

import io
import signal
import sys

import typer

from derive.errors import Terminated
from derive.frontends.cli import audit, catalogue, check, emit, servers

app = typer.Typer(
    help="A verifier for the mathematics of machine learning and statistics.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("check")(check.check)
app.command("emit")(emit.emit)
app.command("audit")(audit.audit)
app.command("all")(catalogue.run_all)
app.command("list")(catalogue.list_derivations)
app.command("show")(catalogue.show)
app.command("lsp")(servers.lsp)
app.command("mcp")(servers.mcp)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ∇
    # Unwind as for Ctrl-C, so that workers stop and a half-made report is taken back.
    signal.signal(signal.SIGTERM, _terminate)
    app(prog_name="derive")


def _terminate(number: int, frame: object) -> None:
    raise Terminated(128 + number)
