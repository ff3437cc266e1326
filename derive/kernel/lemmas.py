"""The textbook facts that the kernel trusts. Each is declared beside the code that applies it."""

from derive.evidence import Lemma

__all__ = ["LEMMAS", "Lemma", "lemma"]

LEMMAS: dict[str, Lemma] = {}


def lemma(name: str, statement: str, hypotheses: str = "") -> Lemma:
    """Add a lemma to the list."""
    if name in LEMMAS:
        raise ValueError(f"two lemmas are named {name!r}")
    LEMMAS[name] = Lemma(name, statement, hypotheses)
    return LEMMAS[name]
