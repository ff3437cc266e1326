"""What the terms of a sum or product say about its value: its sign, and how it compares."""

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel.algebra.poly import read
from derive.kernel.instances import outside_binders, prenex
from derive.kernel.integrals.ranges import enter, nonempty, range_of
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import normal
from derive.kernel.signs.inspection import evident_signs
from derive.kernel.tables import FACTS, SIGNS
from derive.kernel.underway import Underway
from derive.language.binding import instantiate, subterms
from derive.language.logic import ALLOWED_SIGNS, Ne, finite, implies, relation
from derive.language.terms import Term

TERMWISE = lemma(
    "Comparison term by term",
    r"a_k \le b_k \implies \sum_k a_k \le \sum_k b_k",
    "For finite or absolutely convergent sums, and strictly if one term is less; "
    "likewise for products of nonnegative factors.",
)
_examined = Underway()


def _signs_of_terms(scope: Scope, atom: Term) -> list[str]:
    """How each term compares with 0. A formal piece of a series, which may diverge, has no sign."""
    scope = scope.widest_for(atom)
    # The facts mention sums too, so asking about all of them within each would never end.
    if not scope.knows(key := ("signs of terms", atom)) and _examined.is_beside(atom):
        return []
    if signs := scope.remember(key, lambda: _examined.asking(atom, _examine, scope, atom)):
        scope.uses(TERMWISE)
    return signs


def _examine(scope: Scope, atom: Term) -> list[str]:
    try:
        # Entering the range is slow, and a sum in normal form often shows its sign without.
        if atom.op == "sum" and atom.args[1].data.serial < 0:
            term = read(instantiate(atom, k := scope.fresh(atom.args[1], atom)))
            loose = [p for m in term.terms for a, p in m if k in a.free and _is_loose(scope, a)]
            if len(term.terms) == 1 and any(power % 2 for power in loose):
                return []
            signs = evident_signs(scope, term)
            if signs == {1} or (loose and signs == {0, 1}):
                return [] if scope.gaps(atom) else [">=", ">"][: 2 - (0 in signs)]
        if scope.gaps(atom):
            return []
        inside, _, body = enter(scope, atom)
        for weak, strict in ((">=", ">"), ("<=", "<"))[: 2 if atom.op == "sum" else 1]:
            if inside.holds(relation(body, weak, 0)):
                return [weak, strict] if inside.holds(relation(body, strict, 0)) else [weak]
        return ["!="] if atom.op == "product" and inside.holds(Ne(body, 0)) else []
    except RejectedError:
        return []


def _is_loose(scope: Scope, atom: Term) -> bool:
    """Whether it is an entry of a vector or of a gradient, and no fact bounds such entries."""
    is_slope = atom.op == "apply" and len(atom.args) > len(atom.data.orders)
    is_entry = atom.op == "entry" and atom.args[0].op in ("symbol", "index")
    return (is_slope or is_entry) and not any(map(_bounds_entries, scope.facts))


@lru_cache(maxsize=1024)
def _bounds_entries(fact: Term) -> bool:
    variables, body = prenex(fact)
    entries = (part for part in subterms(body) if part.op == "entry")
    return fact.op == "definite" or any(i in variables for e in entries for i in e.args[1:])


@SIGNS.on("sum", "product")
def _signs(scope: Scope, atom: Term) -> set[int]:
    signs = {-1, 0, 1}
    for sign in _signs_of_terms(scope, atom):
        may_be_empty = atom.op == "sum" and not scope.holds(nonempty(atom))
        signs &= ALLOWED_SIGNS[sign] | ({0} if may_be_empty else set())
    return signs


@FACTS.on("sum")
def _sum_facts(scope: Scope, atom: Term) -> Iterator[Term]:
    for sign in _signs_of_terms(scope, atom):
        fact = relation(atom, sign, 0)
        yield fact if "=" in sign else implies(normal(scope, nonempty(atom)), fact)


@FACTS.on("index")
def _member_facts(scope: Scope, member: Term) -> Iterator[Term]:
    """One of some nonnegative numbers is at most their sum."""
    for atom in scope.remember("sums of members", lambda: _sums_of_members(scope)):
        index = member.args[atom.args[0].args.index(atom.args[1]) % len(member.args)]
        if index.op == "symbol" and index.data.indices:
            continue
        is_term = instantiate(atom, index) is member and scope.is_integer(read(index))
        if is_term and ">=" in _signs_of_terms(scope, atom):
            yield implies(normal(scope, range_of(atom, index)), member - atom <= 0)


def _sums_of_members(scope: Scope) -> list[Term]:
    sums = (part for part in outside_binders(*scope.known) if part.op == "sum")
    return [s for s in sums if s.args[0].op == "index" and s.args[1] in s.args[0].args]


@RULES.on("termwise")
def _termwise(goal: Goal, left: Term, sign: str, right: Term) -> list[Goal]:
    """Add that two sums, or two products, compare as their terms do."""
    require(left.op in ("sum", "product"), "`{}` is not a sum or a product", left)
    require(right.op == left.op and right.args[2:] == left.args[2:], "the ranges differ")
    require(sign in ("=", ">=", ">"), "{} does not pass from terms to sums", sign)
    scope = goal.scope
    goal.establish(finite(left) & finite(right))
    k = scope.fresh(left.args[1], left, right)
    a, b = instantiate(left, k), instantiate(right, k)
    each = relation(a, sign, b)
    if left.op == "product" and sign != "=":
        each &= b >= 0
    fact = relation(left, sign, right)
    if sign == ">" and not scope.holds(nonempty(left)):
        fact = (left >= right) & implies(nonempty(left), fact)
    scope.uses(TERMWISE)
    return [Goal(scope.about(k, range_of(left, k)), each), goal.assuming(fact)]
