"""The textbook facts that the kernel trusts. Each is declared beside the code that applies it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str  # LaTeX, for maths mode
    hypotheses: str = ""  # plain text


LEMMAS: dict[str, Lemma] = {}


def lemma(name: str, statement: str, hypotheses: str = "") -> Lemma:
    """Add a lemma to the list."""
    if name in LEMMAS:
        raise ValueError(f"two lemmas are named {name!r}")
    LEMMAS[name] = Lemma(name, statement, hypotheses)
    return LEMMAS[name]
