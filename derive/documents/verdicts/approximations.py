"""≈ is never refuted. It is accepted where it has an exact meaning, and then says which."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.plans import with_definitions
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Question
from derive.documents.syntax.spelling import written
from derive.documents.terms.scope import HIDDEN
from derive.documents.verdicts.estimates import estimate
from derive.documents.verdicts.guesses import decided, without_needless
from derive.documents.verdicts.outcomes import Inquiry, Outcome, unknown
from derive.language.binding import free_symbols, substitute, subterms
from derive.language.calculus import Derivative
from derive.language.claims import Claim
from derive.language.degrees import degree
from derive.language.terms import ZERO, Term, Variable
from derive.language.unfold import unfold
from derive.results import Verdict

_HIGHEST_ORDER, _MOST_CENTRES = 4, 6
_ORDERS = {"first_order": 1, "second_order": 2}
_SCALE = Term("symbol", (), Variable("t", space=HIDDEN, serial=1))
_UNJUDGED = "derive could not show it to be a Taylor polynomial or an unbiased estimate"


def approximation(step: Step) -> Inquiry[Outcome]:
    for bare in islice(step.attempts(), 2):
        if frame := bare.reading.frame:
            attempt, result = yield from decided(with_definitions(bare))
            if result.verdict in ACCEPTED:
                attempt, result = yield from without_needless(attempt, result)
                return Outcome(result.verdict, attempt, result, "approximation", frame.words)
        elif outcome := (yield from _truncation(with_definitions(bare), step.hints.topics)):
            return outcome
    return unknown("approximation", _UNJUDGED)


def _truncation(attempt: Attempt, topics: frozenset[str]) -> Inquiry[Outcome | None]:
    """The right side is a polynomial, and has the left side's derivatives up to its degree."""
    lhs, rhs = attempt.sides
    for x, centre in islice(_centres(lhs, rhs), _MOST_CENTRES):
        order = degree(unfold(rhs), x)
        if not order or order > _HIGHEST_ORDER or lhs.shape != rhs.shape:
            continue
        stated = {order for topic, order in _ORDERS.items() if topic in topics}
        if (stated and order not in stated) or ("large" in topics and centre is ZERO):
            continue
        line = {x: _SCALE * x if centre is ZERO else centre + _SCALE * (x - centre)}
        sides = [substitute(side, line) for side in (lhs, rhs)]
        claims = []
        for _ in range(order + 1):
            left, right = (substitute(side, {_SCALE: ZERO}) for side in sides)
            claims.append(Claim(left, "=", right, attempt.claim.given))
            sides = [Derivative(side, _SCALE) for side in sides]
        if any(estimate(claim).holds is False for claim in claims[:3]):
            continue
        results = []
        for claim in claims:
            results.append((yield Question(claim)))
            if results[-1].verdict not in ACCEPTED:
                break
        else:
            conditions = tuple(dict.fromkeys(c for one in results for c in one.conditions))
            result = replace(results[-1], conditions=conditions)
            words = f"≈ means equal to order {order} in {written(x)} about {written(centre)}"
            return Outcome(Verdict.CONDITIONAL, attempt, result, "approximation", words)
    return None


def _centres(lhs: Term, rhs: Term) -> Iterator[tuple[Term, Term]]:
    """The x and a of each x − a on the right, and then each other name about 0."""
    shared = [s for s in free_symbols(rhs) if s in lhs.free and not s.data.indices]
    shared = [symbol for symbol in shared if symbol.data.kind in ("real", "matrix")]
    for part in subterms(rhs):
        match part:
            case Term("add", (x, Term("neg", (centre,)))) if x in shared and x not in centre.free:
                yield x, centre
    yield from ((symbol, ZERO) for symbol in shared)
