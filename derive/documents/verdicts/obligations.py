"""What is left to show once a step's main claim is accepted: for an optimum, and for ⟺."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.claims.attempts import Attempt
from derive.documents.findings import ACCEPTED, Question
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled, written
from derive.documents.terms.frames import Frame
from derive.documents.verdicts.estimates import estimate
from derive.documents.verdicts.explanations import opaque_in
from derive.documents.verdicts.guesses import is_general
from derive.documents.verdicts.outcomes import Inquiry
from derive.errors import InputError
from derive.language.binding import contains, substitute, subterms
from derive.language.calculus import Derivative
from derive.language.claims import Claim
from derive.language.functions import Piecewise
from derive.language.logic import Eq, Ne, conjuncts, is_integer, negate, relation
from derive.language.matrices import squared_norm
from derive.language.terms import ONE, TRUE, ZERO, Term
from derive.results import Result, Verdict

_MOST_PLACES = 6
_STRICT = {"<=": "<", ">=": ">"}


class Unmet(NamedTuple):
    reason: str
    result: Result | None = None  # with a counterexample to the step


def with_obligations(attempt: Attempt) -> Inquiry[Attempt | Unmet]:
    """Whatever the kernel does not prove becomes a guess, unless it is plainly false."""
    frame, reading = attempt.reading.frame, attempt.reading
    if frame is None:
        return attempt
    try:
        needs = [_value(attempt, factor) > 0 for factor in frame.positive]
        for name, value in frame.places:
            variable, place = _value(attempt, name), _value(attempt, value)
            needs += _domain_at(attempt, name, variable, place)
            for unread in reading.unread_domain():
                attempt = attempt.guessing(TRUE, spelled(unread.replaced({name: value})))
            if frame.is_unique:
                verdict = yield from _is_strict(attempt, variable, place)
                if verdict is Verdict.REFUTED:
                    return Unmet("that is an optimum, but not the only one")
                if verdict not in ACCEPTED:
                    attempt = attempt.guessing(TRUE, "the optimum is at one point only")
        if frame.is_attained:
            if (more := (yield from _attained(attempt, frame))) is None:
                return Unmet("that is a bound, but derive found no point at which it is met")
            needs += more
        for need in dict.fromkeys(part for one in needs for part in conjuncts(one)):
            given = [*attempt.claim.given, *_facts_beside(attempt, frame)]
            if (yield from _verdict(need, given)) is Verdict.PROVED:
                continue
            is_open = all(not is_general(attempt, symbol) for symbol in need.free)
            is_vertex = contains(need, "derivative")
            words = "the optimum lies in the domain" if is_vertex else written(need)
            if not is_open or (yield from _verdict(negate(need), given)) in ACCEPTED:
                return Unmet(f"it holds only if {words}")
            attempt = attempt.guessing(TRUE, words)
    except InputError as error:
        return Unmet(str(error))
    return attempt


def with_converse(attempt: Attempt) -> Inquiry[Attempt | Unmet]:
    """⟺ also says that the row before follows from this one."""
    claim, rows = attempt.claim, [attempt.rewritten(fact) for fact in attempt.followed]
    before = attempt.reading.view.at - 1  # a bare inequality there is a guess, and not followed
    bounds = (one.value for one in attempt.guesses.values() if one and one.entry.index == before)
    stated = map(attempt.reading.condition, bounds)
    rows += [row for row in stated if row is not None and row.op == "relation"]
    given = [*(fact for fact in claim.given if fact not in rows), claim.formula]
    for row in rows:
        converse = Claim.of(row.args[0], row.data, row.args[1], given)
        answer = yield Question(converse, is_close=True)
        if answer.verdict in ACCEPTED:
            for condition in answer.conditions:
                attempt = attempt.guessing(TRUE, written(condition))
            continue
        is_plain = not rows[1:] and not opaque_in(attempt) and row.free == claim.formula.free
        if answer.witness and is_plain and all(is_general(attempt, s) for s in row.free):
            return Unmet("write ⟹ for ⟺", answer)
        return Unmet("it follows from the row before, but derive could not show the converse")
    return attempt


def _value(attempt: Attempt, node: Node) -> Term:
    if (other := attempt.reading.beside(node, node)) is None:
        raise InputError(f"derive could not read {spelled(node)}")
    return attempt.rewritten(other.terms[0])


def _facts_beside(attempt: Attempt, frame: Frame) -> list[Term]:
    """What the page surely says of the names in the factors."""
    readings = filter(None, (attempt.reading.beside(node, node) for node in frame.positive))
    return [fact for one in readings for fact in one.facts if not one.choices.guesses]


def _domain_at(attempt: Attempt, name: Node, variable: Term, place: Term) -> list[Term]:
    """All that was assumed of the variable, said of the place."""
    reading, own = attempt.reading, attempt.reading.beside(name, name)
    stated = [reading.condition(one) for one in reading.frame.domain] if reading.frame else []
    # A constraint that is only a guess helps no proof, but the place must meet it all the same.
    names, at = reading.view.names, reading.view.at
    bounds = names.context.at("condition", names.survey.key(name), at)
    stated += [reading.condition(said.value) for said in bounds]
    facts = [*attempt.claim.given, *(own.facts if own else ())]
    facts += [fact for fact in stated if fact is not None]
    facts += [is_integer(variable)] * (variable.op == "symbol" and variable.data.kind == "integer")
    if variable.op != "symbol" or variable.shape != place.shape:
        raise InputError(f"{written(place)} cannot stand for {spelled(name)}")
    parts = (part for fact in facts for part in conjuncts(fact) if variable in part.free)
    return [substitute(part, {variable: place}) for part in parts]


def _verdict(fact: Term, given: Sequence[Term]) -> Inquiry[Verdict]:
    if fact.op == "relation" and fact.data != "!=":
        claim = Claim.of(fact.args[0], fact.data, fact.args[1], given)
    else:
        claim = Claim.of(Piecewise((ONE, fact), (ZERO, True)), "=", ONE, given)
    return (yield Question(claim)).verdict


def _is_strict(attempt: Attempt, variable: Term, place: Term) -> Inquiry[Verdict]:
    claim = attempt.claim
    is_apart = squared_norm(variable - place) > 0 if variable.shape else Ne(variable, place)
    strict = relation(claim.lhs, _STRICT[claim.relation], claim.rhs)
    return (yield from _verdict(strict, [*claim.given, is_apart]))


def _attained(attempt: Attempt, frame: Frame) -> Inquiry[list[Term] | None]:
    """At a parabola's vertex, an end of the domain or a part of the value, if in the domain."""
    claim, x = attempt.claim, _value(attempt, frame.variables[0])
    if x.op != "symbol" or x.shape or attempt.reading.unread_domain():
        return None
    slope = Derivative(claim.lhs, x)
    bounds = [p for fact in claim.given for p in conjuncts(fact) if p.op == "relation"]
    ends = [end for p in bounds if x in p.args for end in p.args if x not in end.free]
    vertex = -Derivative(claim.lhs, x, at=ZERO) / Derivative(slope, x, at=ZERO)
    parts = [part for part in subterms(claim.rhs) if part.free and not part.shape and part.args]
    for place in [vertex, *ends[:2], *parts[:_MOST_PLACES]]:
        given = [fact for fact in claim.given if x not in fact.free]
        met = Eq(substitute(claim.lhs, {x: place}), claim.rhs)
        if estimate(Claim(met.args[0], "=", claim.rhs, tuple(given))).fails:
            continue
        if (yield from _verdict(met, given)) is Verdict.PROVED:
            return _domain_at(attempt, frame.variables[0], x, place)
    return None
