"""The textbook facts that are code, as no statement could range over measure spaces or series.

Each is declared beside the code that applies it. All other lemmas are in `derive.theories`.
"""

from typing import TypeAlias

from derive.evidence import Lemma
from derive.theories import Statement

__all__ = ["LEMMAS", "Lemma", "Source", "lemma"]

Source: TypeAlias = Lemma | Statement | str  # what a proof used: a lemma, or a method by its name

LEMMAS: dict[str, Lemma] = {}


def lemma(name: str, statement: str, hypotheses: str = "") -> Lemma:
    """Add a lemma to the list."""
    if name in LEMMAS:
        raise ValueError(f"two lemmas are named {name!r}")
    LEMMAS[name] = Lemma(name, statement, hypotheses)
    return LEMMAS[name]
