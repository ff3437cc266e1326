"""Which conditions to ask for, so that assumptions about series and integrals may be used."""

from collections import Counter
from collections.abc import Iterable, Iterator

from derive.errors import TooLargeError
from derive.kernel.assumptions import may_diverge
from derive.kernel.instances import head_of, heads_in
from derive.kernel.proofs import Guide, Proof, RejectedError
from derive.kernel.scope import Scope
from derive.kernel.verify import verify
from derive.language.binding import contains, fresh, instantiate, subterms
from derive.language.claims import Claim
from derive.language.functions import Min
from derive.language.terms import ONE, ZERO, Term, infinity_sign
from derive.language.unfold import unfold

_ABSTRACT = ("apply", "index")
_FAR = 10**30


def assumable(claim: Claim, scope: Scope, conditions: Iterable[Term]) -> list[Term]:
    """Whether a series or integral converges is a matter of fact, if its terms are given."""
    determined = _determined_heads(map(unfold, claim.facts))

    def is_open(binder: Term) -> bool:
        heads = _varying_heads(subterms(binder.args[0]), binder.args[1])
        return bool(heads - determined) if heads else not binder.free <= scope.solved.keys()

    return [c for c in conditions if any(map(is_open, filter(may_diverge, subterms(c))))]


def heavy_tails(claim: Claim, condition: Term) -> Iterator[Claim]:
    """Claims that terms fall no faster than 1/x. Any of them rules out the condition."""
    if condition.op != "finite" or not any(contains(fact, "forall") for fact in claim.facts):
        return
    binder = condition.args[0]
    if binder.op not in ("sum", "integral"):
        return
    _, variable, *ends = binder.args
    x = fresh(variable, binder.free.union({variable}, *(fact.free for fact in claim.facts)))
    positives = [f.args[0] for f in claim.facts if f.data == ">" and f.args[1] is ZERO]
    margin = Min(ONE, *positives) if positives else ONE
    for side in filter(None, map(infinity_sign, ends)):
        beyond = [side * x > side * end for end in ends if not infinity_sign(end)]
        size = _FAR * side * x * abs(instantiate(binder, x))
        yield Claim(size, ">=", margin, (*claim.facts, side * x > _FAR, *beyond))


def with_fewest(claim: Claim, conditions: list[Term], proof: Proof, guide: Guide) -> Proof:
    """The proof, under only those conditions of convergence that it cannot do without."""

    def under(kept: list[Term]) -> Proof:
        return Proof("convergence", tuple(kept), (proof,)) if kept else proof

    def suffice(kept: list[Term]) -> bool:
        try:
            verify(claim, under(kept), guide)
        except (RejectedError, TooLargeError):
            return False
        return True

    if suffice([]):
        return proof
    for condition in list(conditions):
        if (others := [c for c in conditions if c is not condition]) and suffice(others):
            conditions = others
    return under(conditions)


def _determined_heads(facts: Iterable[Term]) -> frozenset[object]:
    """The functions and indexed symbols that universal equations may leave no freedom."""
    equations: dict[Term, set[object]] = {}
    for law in (fact for fact in subterms(*facts) if fact.op == "forall"):
        for part in subterms(law.args[0]):
            if part.op == "relation" and part.data in ("=", "!="):
                # A total, as in ∫ q(z | x) dz = 1, fixes no single value.
                values = (term for term in subterms(part) if term.free <= part.free)
                equations.setdefault(part, set()).update(_varying_heads(values, law.args[1]))
    uses = Counter(head for heads in equations.values() for head in heads)
    determined: set[object] = set()
    for equation, heads in equations.items():
        # To give an expression a name that no other equation uses does not restrict it.
        names = [head for head in _named_heads(equation) if uses[head] == 1]
        determined.update(names[:1] or heads)
    return frozenset(determined)


def _named_heads(equation: Term) -> Iterator[object]:
    """The y of y[i] = ..., either way round, if the other side is free of y."""
    for name, meaning in (equation.args, equation.args[::-1]):
        is_plain = name.op in _ABSTRACT and all(slot.op == "symbol" for slot in name.args)
        if is_plain and head_of(name) not in heads_in(meaning):
            yield head_of(name)


def _varying_heads(parts: Iterable[Term], x: Term) -> frozenset[object]:
    return frozenset(head_of(p) for p in parts if p.op in _ABSTRACT and x in p.free)
