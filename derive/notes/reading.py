"""One way to understand a statement, in terms that the prover takes."""

from dataclasses import dataclass

from derive.language.terms import Term
from derive.notes.syntax import UnreadError


@dataclass(frozen=True)
class Reading:
    """Equal notation gives equal terms throughout a page, so its equations can be premises."""

    terms: tuple[Term | UnreadError, ...]  # one for each operand, with no name substituted
    facts: tuple[Term, ...] = ()  # what the page declares of their symbols: signs, ranges, laws
    conventions: tuple[str, ...] = ()  # the choices made, in plain words
    # Symbols and abstract functions that stand for notation whose meaning is more than derive
    # knows. A proof that treats them as arbitrary holds; a counterexample may not.
    opaque: frozenset[Term] = frozenset()
    # It only forgets what an earlier reading knows, to ease a proof. Its failure shows nothing.
    is_weaker: bool = False
    provisos: tuple[str, ...] = ()  # guesses that may hide a slip, and so are conditions
