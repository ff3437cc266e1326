"""Replaying a proof. Nothing else in derive can make a `Theorem`."""

from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass
from operator import attrgetter

from derive.errors import InputError, TooLargeError
from derive.kernel.assumptions import admit
from derive.kernel.lemmas import Lemma
from derive.kernel.proofs import Guide, Proof, RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope, check_data
from derive.language.binding import transform
from derive.language.claims import Claim
from derive.language.logic import ALLOWED_SIGNS, all_of, finite
from derive.language.sorts import check_sorts
from derive.language.terms import FALSE, Term, infinity_sign
from derive.language.unfold import unfold

_SEAL = object()


@dataclass(frozen=True)
class Theorem:
    """The claim holds, provided the conditions do."""

    claim: Claim
    proof: Proof
    conditions: tuple[Term, ...]
    rules: tuple[str, ...]
    lemmas: tuple[Lemma, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only `verify` makes a Theorem")


def goal_of(claim: Claim, guide: Guide, convergent: Sequence[Term] = ()) -> Goal:
    """Under conditions that series and integrals in the assumptions converge, if any."""
    scope, wanted = context_of(claim, guide)
    if convergent:
        require(set(convergent) <= set(wanted), "no assumption waits for that condition")
        scope, _ = admit(scope, [*claim.facts, *convergent])
        require(not _is_empty(scope), "`{}` contradicts the assumptions", all_of(convergent))
    return Goal(scope, unfold(claim.formula))


def context_of(claim: Claim, guide: Guide) -> tuple[Scope, list[Term]]:
    for term in (claim.formula, *claim.facts):
        check_sorts(term)
    return admit(Scope(guide), claim.facts)


def subgoals(goal: Goal, rule: str, *arguments: object) -> list[Goal]:
    require(rule in RULES, "there is no rule named {!r}", rule)
    try:
        check_data(arguments)
        return RULES[rule](goal, *arguments)
    except TooLargeError:
        raise
    except InputError as error:  # a term is ill sorted, or its shapes do not fit
        raise RejectedError(str(error)) from error


def under_condition(goal: Goal, condition: Term) -> Goal:
    """A condition can only be something that stands between the claim and its being defined."""
    require(
        condition in goal.scope.gaps(goal.formula), "`{}` is not needed to define it", condition
    )
    narrower = goal.assuming(condition)
    require(not _is_empty(narrower.scope), "`{}` contradicts the assumptions", condition)
    return Goal(narrower.scope.refreshed(), goal.formula)


def _is_empty(scope: Scope) -> bool:
    denied = (formula for fact in scope.facts for formula in _denied_by(fact))
    return scope.holds(FALSE) or any(map(scope.establishes, denied))


def _denied_by(fact: Term) -> Iterator[Term]:
    """What a fact rules out, where z3 cannot read it."""
    if fact.op == "not":
        yield fact.args[0]
    elif fact.op == "relation":
        for side, (end, other) in ((1, fact.args), (-1, fact.args[::-1])):
            if infinity_sign(end) and side * infinity_sign(end) not in ALLOWED_SIGNS[fact.data]:
                yield finite(other)


def verify(claim: Claim, proof: Proof, guide: Guide | None = None) -> Theorem:
    """Check a proof from nothing but the claim and the proof's hints, or raise `RejectedError`."""
    guide = guide or Guide(proof.hints)
    try:
        return _theorem(claim, proof, guide)
    except InputError:  # the claim is ill formed, or too large
        raise
    except guide.malformed as error:
        raise RejectedError("the proof is malformed: {}", error) from error


def _theorem(claim: Claim, proof: Proof, guide: Guide) -> Theorem:
    conditions: list[Term] = []  # each is noted where it is assumed, so none can go unreported
    rest = proof
    if proof.rule == "convergence":
        conditions, rest = list(proof.arguments), proof.premises[0]
    goal = goal_of(claim, guide, conditions)
    # Conditions speak of the whole claim, so they come before any step that narrows it.
    while rest.rule in ("condition", "have"):
        if rest.rule == "condition":
            [condition] = rest.arguments
            goal = under_condition(goal, condition)
            conditions.append(condition)
        else:
            side, goal = subgoals(goal, "have", *rest.arguments)
            replay(side, rest.premises[0])
        rest = rest.premises[-1]
    replay(goal, rest)
    used = list(goal.scope.used)
    lemmas = {s if isinstance(s, Lemma) else s.lemma for s in used if not isinstance(s, str)}
    rules = dict.fromkeys([*_rules(proof), *(name for name in used if isinstance(name, str))])
    kept = independent(goal.scope, claim, conditions)
    return Theorem(
        claim, proof, kept, tuple(rules), tuple(sorted(lemmas, key=attrgetter("name"))), _SEAL
    )


def independent(root: Scope, claim: Claim, conditions: list[Term]) -> tuple[Term, ...]:
    """Without those that the others imply."""
    kept = list(conditions)

    def is_implied(condition: Term) -> bool:
        others = (other for other in kept if other is not condition)
        return admit(root, [*claim.facts, *others])[0].establishes(condition)

    for condition in conditions if len(conditions) > 1 else ():
        if root.first(("implied", condition), {"condition": is_implied}, condition):
            kept = [other for other in kept if other is not condition]
    return tuple(kept)


def replay(goal: Goal, proof: Proof) -> None:
    remaining = subgoals(goal, proof.rule, *proof.arguments)
    require(
        len(remaining) == len(proof.premises), "{} leaves {} goal(s)", proof.rule, len(remaining)
    )
    for subgoal, premise in zip(remaining, proof.premises, strict=True):
        replay(subgoal, premise)


def _rules(proof: Proof) -> Iterator[str]:
    if proof.rule != "arithmetic":  # the scope has noted by which methods that one went
        yield proof.rule
    for premise in proof.premises:
        yield from _rules(premise)


def plain(term: Term) -> Term:
    """Without the marks that the normal form puts on denominators and radicands."""
    return transform(term, lambda part: part.args[0] if part.op in ("group", "radicand") else part)
