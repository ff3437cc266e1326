"""Slips in an equation between optima, where no comparison of the two bodies is the step itself."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.optima import is_optimum
from derive.documents.claims.plans import with_all_that_is_given, with_definitions
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Change, Question
from derive.documents.syntax.nodes import Node, UnreadError
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, ungrouped, variables_under
from derive.documents.verdicts.corrections import Mend, mends_of
from derive.documents.verdicts.estimates import estimate
from derive.documents.verdicts.explanations import never_refuted
from derive.documents.verdicts.outcomes import Inquiry, Outcome, refuted, unknown
from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.claims import Claim
from derive.language.terms import ZERO

_OPPOSITES = {"argmax": "argmin", "argmin": "argmax"}
_REVERSED = (
    "The two sides rank these two points in opposite order: "
    "the product of their changes, which is the left value shown, is negative"
)
_IF_CONSTANT = "it fails for arbitrary functions; unless the changed term is constant, "
_MOST_MENDS, _MOST_FRAMES = 12, 4


def slip_in_optimum(
    step: Step, inquire: Callable[[Step], Inquiry[Outcome]]
) -> Inquiry[Outcome | None]:
    """If another sign or factor makes the step right, it says that this change changes nothing."""
    lhs, rhs = step.trees
    if step.sign != "=" or step.hints.omission or not is_optimum(ungrouped(lhs)):
        return None
    for mend, words in _mends(step):
        mended = replace(step, changed=(lhs, mend.whole))
        if not _seems_right(mended):
            continue
        if (outcome := (yield from inquire(mended))).verdict not in ACCEPTED:
            continue
        attempt = outcome.attempt
        if attempt is None or never_refuted(step, attempt, is_sign=True):
            return None
        for claim in _consequences(replace(step, changed=(mend.whole, rhs)), mend):
            if (result := (yield Question(claim, is_close=True))).witness is not None:
                if _may_be_constant(step, mend):
                    return unknown("restriction", _IF_CONSTANT + words, attempt)
                reason = _REVERSED * (claim.relation != "=")
                outcome = replace(refuted(attempt, result), reason=reason, suggestion=words)
                return replace(outcome, change=Change(mend.old, mend.new, (lhs, rhs)))
        return None
    return None


def _may_be_constant(step: Step, mend: Mend) -> bool:
    """Any words may say that a term is flat, as "the policy has constant entropy" does."""
    is_term = mend.old.kind != "over" and ungrouped(step.trees[1]).text in _OPPOSITES
    return is_term and step.hints.is_explained


def _mends(step: Step) -> Iterator[tuple[Mend, str]]:
    lhs, rhs = step.trees
    if is_optimum(rhs) and (other := _OPPOSITES.get(rhs.text)):
        sign = rhs.children[0].replaced({rhs.children[0].stem: Node("function", other)})
        turned = Node("over", other, (sign, rhs.children[1]), rhs.start, rhs.end)
        yield Mend(turned, rhs, turned, 0), f"write {other} for {rhs.text}"
    signs = takewhile(lambda mend: mend.rank == 0, mends_of(rhs, lhs, step.names.survey))
    yield from ((mend, mend.words) for mend in islice(signs, _MOST_MENDS))


def _seems_right(step: Step) -> bool:
    with suppress(InputError, UnreadError):
        framed = takewhile(lambda attempt: attempt.reading.frame, step.attempts())
        return any(estimate(with_definitions(a).claim).holds for a in islice(framed, _MOST_FRAMES))
    return False


def _consequences(change: Step, mend: Mend) -> Iterator[Claim]:
    """What would have to hold if the mended row were equal to the row as written."""
    right, wrong = change.trees
    with suppress(InputError, UnreadError):
        attempts = list(islice(change.attempts(), _MOST_FRAMES))
        if not is_optimum(wrong) and is_optimum(right):  # a factor or a sign outside the optimum
            bodies = replace(change, changed=(right, right)).attempts()
            if _is_arbitrary(next(bodies), right):
                yield next(one for one in change.attempts() if not one.reading.frame).claim
        elif not wrong.text.startswith("arg"):
            is_term = mend.parent.kind == "sum" and mend.parent == ungrouped(wrong.children[1])
            if attempts[0].reading.frame and is_term and not all_names(mend.old):
                yield attempts[0].claim
        elif "signed" in (mend.old.kind, mend.new.kind) or right.text != wrong.text:
            offset = next((one for one in attempts if one.leeway), None)
            if offset and (right.text != wrong.text or _is_arbitrary(offset, wrong)):
                claim = with_all_that_is_given(offset).claim
                yield Claim.of(claim.lhs * claim.rhs, ">=", ZERO, claim.given)


def _is_arbitrary(attempt: Attempt, optimum: Node) -> bool:
    """Whether its variables only ever pick one of a family of unknown functions."""
    names = set(map(spelled, variables_under(optimum.children[0])))
    parts = list(subterms(*with_definitions(attempt).sides))
    variables = {part for part in parts if part.op == "symbol" and part.data.name in names}
    holders = [part for part in parts if not variables.isdisjoint(part.args)]
    return bool(holders) and all(
        part.op in ("apply", "named") or (part.op == "distribution" and part.data[1])
        for part in holders
    )
