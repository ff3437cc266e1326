"""Rules that add an equation between sums: cutting a range, exchanging order, telescoping."""

from derive.kernel.integrals.indices import ADJACENT
from derive.kernel.integrals.ranges import range_of
from derive.kernel.integrals.summands import for_each
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import instantiate
from derive.language.logic import Eq, all_of, finite, implies, is_integer
from derive.language.terms import Term, infinity_sign, oo

EXCHANGE = lemma(
    "Exchange of finite sums",
    r"\sum_i \sum_j a_{ij} = \sum_j \sum_i a_{ij}",
    "Both sides run over the same finite set of indices.",
)
TELESCOPING = lemma(
    "Telescoping",
    r"\sum_{k=a}^{b} \bigl(F(k+1) - F(k)\bigr) = F(b+1) - F(a)",
    "For b ≥ a - 1, and in the limit for a convergent series.",
)


def _equating(goal: Goal, term: Term, value: Term) -> Goal:
    goal.establish(finite(term) & finite(value))
    return goal.assuming(Eq(term, value))


@RULES.on("cut")
def _cut(goal: Goal, term: Term, middle: Term) -> list[Goal]:
    """The halves are defined only if `middle` is an integer from first - 1 to last."""
    require(term.op in ("sum", "product"), "`{}` is not a sum or a product", term)
    goal.establish(is_integer(middle))
    body, k, first, last = term.args
    lower, upper = (
        Term(term.op, (body, k, *ends)) for ends in ((first, middle), (middle + 1, last))
    )
    result = _equating(goal, term, lower + upper if term.op == "sum" else lower * upper)
    goal.scope.uses(ADJACENT)
    return [result]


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
    result = _equating(goal, term, other)
    goal.scope.uses(EXCHANGE)
    return [result]


@RULES.on("telescope")
def _telescope(goal: Goal, term: Term, variable: Term, antidifference: Term) -> list[Goal]:
    """Each term is a difference of two values of `antidifference`, and both are defined."""
    require(term.op == "sum" and not infinity_sign(term.args[2]), "it has no first term")
    require(variable.op == "symbol", "`{}` is not a symbol", variable)
    scope, (first, last) = goal.scope, term.args[2:]
    function = Term("forall", (antidifference, variable))
    k = scope.fresh(term.args[1], term, antidifference)
    step = Eq(instantiate(term, k), instantiate(function, k + 1) - instantiate(function, k))
    if is_infinite(term):
        end = Term("limit", (instantiate(function, k), k, oo), "-")
    else:
        end = instantiate(function, last + 1)
    result = _equating(goal, term, end - instantiate(function, first))
    scope.uses(TELESCOPING)
    return [for_each(scope, term, k, step), result]
