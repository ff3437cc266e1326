"""What is said about one step of a document, in its author's symbols."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from derive.display.maths import Maths
from derive.display.prose import printable
from derive.display.theorems import Sentence, falsity, plain
from derive.documents.findings import Finding
from derive.language.binding import subterms
from derive.language.latex import to_latex
from derive.language.terms import Term, Variable
from derive.language.text import to_text
from derive.results import Verdict, Witness

_FINITE = re.compile(r"[∫Σ].* is finite\b")
_SIZE = re.compile(r"(rows|columns)\(")
_MADE_UP = re.compile("[·″]")  # marks of the reader's own names: a slot, and a second copy


def remarks(step: Finding) -> Iterator[Sentence]:
    yield from outcome(step)
    yield from reading(step)
    yield from suggestion(step)


def outcome(step: Finding) -> Iterator[Sentence]:
    """Why it is not simply proved."""
    if step.conditions:
        yield (f"Holds provided {printable('; '.join(_shortened(step.conditions)))}.",)
    reason = "" if step.code == "guess" else step.reason  # the guesses lead the conditions
    if step.result is not None and step.verdict == Verdict.REFUTED:
        reason = step.result.reason or reason
        if witness := step.result.witness:
            witness = _without_sizes(witness)
            yield _legible(falsity(witness, _shown), *chain(*witness.point))
    if reason:
        yield (f"Why: {printable(reason)}{'' if reason.endswith(('.', '?')) else '.'}",)


def reading(step: Finding) -> Iterator[Sentence]:
    if step.result is not None:
        formula = step.result.claim.formula
        if not any(_MADE_UP.search(label.name) for label in _labels(formula)):
            yield _legible(("Read as ", _shown(formula)), formula)
    if step.conventions:
        yield (f"Given: {printable('; '.join(step.conventions))}.",)


def suggestion(step: Finding) -> Iterator[Sentence]:
    if step.suggestion:
        yield (f"Suggestion: {printable(step.suggestion)}.",)


def _shown(term: Term) -> Maths:
    return Maths(to_latex(term), printable(to_text(term, typeset=True, subscripts=True)))


def _shortened(conditions: Sequence[str]) -> Sequence[str]:
    """A list of integrals that must converge would bury what an author can act on."""
    others = [condition for condition in conditions if not _FINITE.match(condition)]
    if (count := len(conditions) - len(others)) < 3:
        return conditions
    return [*others, f"{count} integrals or sums are finite (--json lists them)"]


def _without_sizes(witness: Witness) -> Witness:
    """A size that the page does not name shows in the matrices themselves."""
    point = tuple(pair for pair in witness.point if not _SIZE.match(str(pair[0])))
    return Witness(point, witness.lhs, witness.rhs)


def _legible(sentence: Sentence, *terms: Term) -> Sentence:
    """As plain text if a label is a whole formula, such as ε_θ(x_t, t), and not just a name."""
    is_set = all(label.latex or re.fullmatch(r"\w+", label.name) for label in _labels(*terms))
    return sentence if is_set else (plain(sentence),)


def _labels(*terms: Term) -> Iterator[Variable]:
    labels = (getattr(part.data, "label", part.data) for part in subterms(*terms))
    return (label for label in labels if isinstance(label, Variable))
