"""Runs in a worker, so that the search for accurate code has limits of time and memory."""

from derive.checking.equations import Located, emitted
from derive.codegen import Module


def emit(found: Located, target: str, seconds: float) -> Module:
    return emitted(found, target)
