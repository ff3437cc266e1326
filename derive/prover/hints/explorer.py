"""The guide that searches, and the certificate that its search leaves behind."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from derive.budget import Cost, spend
from derive.evidence import Hints
from derive.kernel import Theorem, verify
from derive.kernel.proofs import Guide, Hint, Proof, Question, RejectedError, Work
from derive.kernel.scope import Scope
from derive.language.claims import Claim
from derive.language.terms import Term
from derive.prover.hints import closed_forms, indices, kinks, signs

_COSTS: dict[Work, int] = {
    "word": Cost.WORD,
    "monomial": Cost.MONOMIAL,
    "normal form": Cost.NORMAL_FORM,
    "sign": Cost.SIGN,
    "fact": Cost.FACT,
    "solver": Cost.SOLVER,
}
_ORDERS = (1, 2, 4, 7)  # of an asymptotic expansion
_CONVERGENCE_TESTS = (
    "linearity",
    "tower",
    "restriction",
    "continuity",
    "comparison at the ends",
    "term by term",
    "domination",
)


def _convergence(scope: Scope, binder: Term) -> Iterator[Hint]:
    return ((name,) for name in _CONVERGENCE_TESTS)


# By topic: (the scope or the piece, what is asked about) -> hints, the likeliest first.
_FINDERS: dict[str, Callable[..., Iterable[Hint]]] = {
    "sign": signs.arguments,
    "entailment": signs.premises,
    "closed form": closed_forms.suggestions,
    "cut": kinks.cuts,
    "convergence": _convergence,
    "implied": lambda *_: [("condition",)],
    "index": lambda scope, atom: indices.shifts(atom),
    "expansion": lambda *_: [("asymptotic expansion", order) for order in _ORDERS],
}


class Explorer(Guide):
    """It keeps the search to its budget, and records each hint that was of use."""

    solver_milliseconds = 400  # z3 does not count all its work
    malformed = ()  # in a search, such an error is a fault in derive, and must be seen

    def __init__(self, hints: Hints | None = None) -> None:
        self._kept = {question: list(own) for question, own in (hints or {}).items()}
        super().__init__(self._kept)

    def suggest(self, question: Question, context: Any) -> Iterable[Hint]:
        return _FINDERS[question[0]](context, *question[1:])

    def keep(self, question: Question, hint: Hint) -> None:
        if hint not in (own := self._kept.setdefault(question, [])):
            own.append(hint)

    def spend(self, work: Work, amount: int = 1) -> None:
        spend(_COSTS[work] * amount)


def scope_of(facts: Iterable[Term] = ()) -> Scope:
    """A scope in which the kernel can be asked anything, as hints are sought on demand."""
    return Scope(Explorer()).anew(facts)


def certify(claim: Claim, proof: Proof) -> Theorem:
    """Have the kernel check a proof by its hints alone, or raise `RejectedError`.

    The check takes a shorter path than the search did, and may meet a question that the search
    never met. The hints are then completed, and the proof is checked again.
    """
    with suppress(RejectedError):
        return verify(claim, proof)
    explorer = Explorer(proof.hints)
    verify(claim, proof, explorer)
    return verify(claim, replace(proof, hints=explorer.hints))
