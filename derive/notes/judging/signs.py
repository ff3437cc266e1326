"""A claim that fails only where an undeclared symbol leaves its usual range is asked again."""

from collections.abc import Iterator
from dataclasses import replace

from derive.errors import InputError
from derive.language.binding import contains, subterms
from derive.language.claims import Claim
from derive.language.logic import ForAll
from derive.language.symbols import integer
from derive.language.terms import Term
from derive.notes.findings import Question
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.rewriting import head_of
from derive.notes.judging.steps import Inquiry
from derive.results import Result

_COUNTS, _SHARES = frozenset("nNkKmMdDT"), frozenset("pqαβγδεηρπ")


def decided(
    attempt: Attempt, is_close: bool = False
) -> Inquiry[tuple[Attempt, Result | InputError]]:
    """Where it fails only because an undeclared symbol is not positive, assume that it is."""
    stated, claim = replace(attempt, signs=()).claim, attempt.claim
    [result] = yield [Question(claim, is_close)]
    for _ in range(4):
        signs = [s for s in _signs_against(stated, result) if s not in attempt.signs]
        if not signs:
            break
        positive = replace(attempt, signs=(*attempt.signs, *signs))
        claim = positive.claim
        [second] = yield [Question(claim, is_close)]
        if isinstance(second, InputError):
            break
        attempt, result = positive, second
    if isinstance(result, Result) and result.witness is not None:
        result = replace(result, claim=stated)
    return attempt, result


def _signs_against(claim: Claim, result: Result | InputError) -> Iterator[Term]:
    if isinstance(result, InputError) or result.witness is None:
        return
    rooted = any(
        part.op == "pow" and (part.args[1].op != "number" or part.args[1].data.denominator > 1)
        for part in subterms(claim.formula)
    )
    kinked = contains(claim.formula, "abs", "min", "max", "piecewise", "sign", "integral")
    if claim.relation == "=" and not (rooted or kinked or contains(claim.formula, "expectation")):
        return
    bounded = [fact for fact in claim.facts if contains(fact, "relation")]
    for name, value in result.witness.point:
        symbol = name.args[0] if name.op == "index" else name
        if symbol.op != "symbol" or symbol.shape or symbol.data.kind == "point":
            continue
        if symbol.data.indices <= 1 and not any(_bounds(fact, symbol) for fact in bounded):
            k = integer("k")
            member = symbol[k] if symbol.data.indices else symbol
            if (usual := _usual_bound(symbol, member, value, claim.relation != "=")) is not None:
                yield ForAll(usual, k) if symbol.data.indices else usual


def _usual_bound(symbol: Term, member: Term, value: Term, is_ordering: bool) -> Term | None:
    """The one that this value breaks. In an inequality, a letter may be a count or a share."""
    if value.op not in ("number", "decimal") or value.data <= 0:
        return member > 0
    letter = symbol.data.name.partition("_")[0]
    if is_ordering and letter in _COUNTS and value.data < 2:
        return member >= 2
    return member < 1 if is_ordering and letter in _SHARES and value.data >= 1 else None


def _bounds(fact: Term, symbol: Term) -> bool:
    relations = (part for part in subterms(fact) if part.op == "relation")
    return any(head_of(side) is symbol for part in relations for side in part.args)
