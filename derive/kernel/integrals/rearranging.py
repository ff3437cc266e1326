"""Rules that add an equation between sums: cutting a range, and exchanging order."""

from derive.kernel.integrals.indices import ADJACENT
from derive.kernel.integrals.ranges import cut_at, range_of
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import instantiate
from derive.language.logic import Eq, all_of, finite, implies, is_integer
from derive.language.terms import Term

EXCHANGE = lemma(
    "Exchange of finite sums",
    r"\sum_i \sum_j a_{ij} = \sum_j \sum_i a_{ij}",
    "Both sides run over the same finite set of indices.",
)


def _equating(goal: Goal, term: Term, value: Term, by: Lemma) -> list[Goal]:
    goal.establish(finite(term) & finite(value))
    goal.scope.uses(by)
    return [goal.assuming(Eq(term, value))]


@RULES.on("cut")
def _cut(goal: Goal, term: Term, middle: Term) -> list[Goal]:
    """The halves are defined only if `middle` is an integer from first - 1 to last."""
    require(term.op in ("sum", "product"), "`{}` is not a sum or a product", term)
    goal.establish(is_integer(middle))
    return _equating(goal, term, cut_at(term, middle), ADJACENT)


def _opened(term: Term, indices: list[Term]) -> tuple[Term, Term]:
    """The region of nested finite sums, and their innermost term."""
    ranges = []
    for index in indices:
        require(term.op == "sum" and not is_infinite(term), "`{}` is not a finite sum", term)
        ranges.append(range_of(term, index))
        term = instantiate(term, index)
    return all_of(ranges), term


@RULES.on("exchange")
def _exchange(goal: Goal, term: Term, other: Term, order: tuple[int, ...]) -> list[Goal]:
    """`other` nests the sums of `term` in this order, over the same region."""
    require(term.op == "sum" and sorted(order) == list(range(len(order))), "not a reordering")
    indices: list[Term] = []
    for _ in order:
        indices.append(goal.scope.fresh(term.args[1], term, other, *indices))
    region, body = _opened(term, indices)
    same_region, same_body = _opened(other, [indices[place] for place in order])
    goal.establish(implies(region, same_region) & implies(same_region, region))
    require(goal.scope.assume(region).holds(Eq(body, same_body)), "the terms differ")
    return _equating(goal, term, other, EXCHANGE)
