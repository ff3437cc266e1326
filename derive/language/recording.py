"""Lets `derive check` see the chains, derivations and claims that a file makes as it runs."""

from collections.abc import Callable

LISTENERS: list[Callable[[object], None]] = []


def announce(made: object) -> None:
    for listener in LISTENERS:
        listener(made)
