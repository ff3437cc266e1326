"""`derive lsp` and `derive mcp`."""

from importlib.util import find_spec

from derive.errors import InputError
from derive.frontends.cli.console import reporting_errors


def lsp() -> None:
    """Serve an editor, by the Language Server Protocol on standard streams."""
    _require("pygls", "lsp")
    from derive.frontends.lsp import serve

    serve()


def mcp() -> None:
    """Serve a coding agent, by the Model Context Protocol on standard streams."""
    _require("mcp", "mcp")
    from derive.frontends.mcp import serve

    serve()


def _require(package: str, extra: str) -> None:
    with reporting_errors():
        if find_spec(package) is None:
            raise InputError(f'this needs the extra "{extra}": pip install "CHECKOUT[{extra}]"')
