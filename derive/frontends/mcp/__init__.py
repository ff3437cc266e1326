"""`derive mcp`: tools for coding agents, by the Model Context Protocol."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from derive.engine.workers import warm
from derive.errors import InputError, InternalError, explain

_INSTRUCTIONS = """derive verifies the mathematics of machine learning, written in TeX.
Only the verdict `proved` means that a claim is true. `conditional` holds under the conditions
listed, `refuted` has a counterexample, and `tested`, `unknown` and `unread` establish nothing.
Paths count from the folder in which the server was started, and must stay in it."""


def serve() -> None:
    top = Path(os.path.realpath(Path.cwd()))
    if top != Path(__file__).resolve().parents[3]:
        # `python -m derive` puts it there, and a user's sympy.py would then be imported.
        sys.path[:] = [folder for folder in sys.path if Path(os.path.realpath(folder)) != top]
    warm()
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    from derive.frontends.mcp.tools import Tools

    server = MCPServer("derive", instructions=_INSTRUCTIONS, log_level="WARNING")
    tools, hints = Tools(top), ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for name in ("check_text", "check_file", "decide", "emit_formula", "emit_equation"):
        server.add_tool(_explained(getattr(tools, name)), annotations=hints)
    server.run()


def _explained(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The library hides the message of any error but its own."""
    from mcp.server.mcpserver.exceptions import ToolError

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except InputError as error:
            raise ToolError(str(error)) from error
        except InternalError as error:
            raise ToolError(f"internal error, please report it: {explain(error)}") from error

    return call
