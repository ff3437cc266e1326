"""`derive lsp`: verdicts in an editor, by the Language Server Protocol."""

import gc
import logging

from derive.engine.workers import warm

__all__ = ["serve"]


def serve() -> None:
    """On standard streams, until the editor closes them or says to exit."""
    warm()
    from derive.frontends.lsp.server import Server

    # Its errors go to the log of the editor in a line each, and not as tracebacks.
    logging.getLogger("pygls").addHandler(logging.NullHandler())
    server = Server()
    gc.freeze()  # or a collection would go through every module while the author waits
    try:
        server.start_io()
    finally:
        server.stop_work()
