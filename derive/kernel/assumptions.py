"""Which of a claim's assumptions the kernel may use.

A scope takes each fact to be defined, so that its series and integrals converge absolutely. An
author's Σ uₖ < 1 says less: it is true of uₖ = (-1)ᵏ/k. So an assumption is withheld until the
others, or a condition, give that convergence.
"""

from collections.abc import Iterable

from derive.kernel.formulas import for_all
from derive.kernel.integrals.ranges import enter, is_forwards
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope, allows_infinity
from derive.language.binding import contains, instantiate, subterms
from derive.language.logic import all_of, conjuncts, finite, implies, negate, relation
from derive.language.terms import BINDERS, FALSE, TRUE, Term, Variable, infinity_sign, oo
from derive.language.unfold import unfold

_INTEGRALS = frozenset({"integral", "measure", "sample_expectation", "gaussian", "volume"})


def admit(root: Scope, assumptions: Iterable[Term]) -> tuple[Scope, list[Term]]:
    """The scope of those that may be used, and the conditions that would admit the rest."""
    facts = [part for fact in assumptions for part in conjuncts(unfold(fact))]
    withheld = {fact: needed for fact in facts if (needed := _convergence(fact))}
    scope = root.anew(fact for fact in facts if fact not in withheld)
    while ready := [fact for fact in withheld if _may_use(scope, fact, withheld[fact])]:
        withheld = {fact: needed for fact, needed in withheld.items() if fact not in ready}
        scope = root.anew(fact for fact in facts if fact not in withheld)
    if withheld and _clash(scope, withheld):
        return scope.assume(FALSE), []
    wanted = dict.fromkeys(part for needed in withheld.values() for part in needed)
    return scope, [part for part in wanted if not _is_known(scope, part)]


def _may_use(scope: Scope, fact: Term, needed: list[Term]) -> bool:
    return all(_is_known(scope, part) for part in needed) or _spells_finite(scope, fact)


def _is_known(scope: Scope, condition: Term) -> bool:
    if condition in scope.facts:
        return True
    if condition.op == "forall" and condition.args[0].op == "implies":
        x = scope.fresh(condition.args[1], condition)
        premise, conclusion = instantiate(condition, x).args
        return _is_known(scope.about(x, premise), conclusion)
    return scope.establishes(condition)


def _spells_finite(scope: Scope, fact: Term) -> bool:
    """Σ |uₖ| < ∞, or the like with any terms that are not negative."""
    if fact.op != "relation" or fact.data not in ("<", ">"):
        return False
    total, bound = fact.args if fact.data == "<" else fact.args[::-1]
    if bound is not oo or total.op not in ("sum", "integral", "measure"):
        return False
    try:
        inside, _, body = enter(scope, total)
        return is_forwards(scope, total) and inside.establishes(body >= 0)
    except RejectedError:
        return False


def _clash(scope: Scope, withheld: Iterable[Term]) -> bool:
    """Whether bounds such as S < 1 and S > 2 contradict each other, whatever value S may have."""
    values: dict[Term, Term] = {}
    for fact in (fact for fact in withheld if fact.op == "relation"):
        unsettled = [side for side in fact.args if _convergence(side)]
        if len(unsettled) == 1:
            values.setdefault(unsettled[0], Term("symbol", (), Variable(f"side {len(values)}")))
            lhs, rhs = (values.get(side, side) for side in fact.args)
            scope = scope.assume(relation(lhs, fact.data, rhs))
    return bool(values) and scope.holds(FALSE)


def _convergence(term: Term) -> list[Term]:
    """That the series and integrals in a term converge absolutely, wherever they are read."""
    if (
        not contains(term, *BINDERS)
        or not any(map(may_diverge, subterms(term)))
        or allows_infinity(term)
    ):
        return []
    match term:
        case Term("forall", (body, x)):
            return for_all(x, TRUE, _convergence(body))
        case Term("implies", (premise, conclusion)):
            return _convergence(Term("or", (negate(premise), conclusion)))
        case Term("not", (inner,)) if negate(inner).op != "not":
            return _convergence(negate(inner))
        case Term("and" | "or", parts):
            needed: list[Term] = []
            passed: list[Term] = []
            for part in parts:
                own = _convergence(part)
                needed += [implies(all_of(passed), condition) for condition in own]
                passed += [] if own else [negate(part) if term.op == "or" else part]
            return needed
        case Term("finite" | "dominated"):
            return []
        case Term(op) if op in BINDERS or op == "piecewise":
            return [finite(term)]
    return [condition for part in term.args for condition in _convergence(part)]


def may_diverge(term: Term) -> bool:
    is_endless = term.op in ("sum", "product") and any(map(infinity_sign, term.args[2:]))
    return is_endless or term.op in _INTEGRALS
