"""The mean of a product that has one factor for each of some independent draws."""

from derive.kernel.probability.independence import INDEPENDENCE
from derive.kernel.probability.samples import in_support
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import contains, instantiate, replaced, subterms
from derive.language.logic import Eq, finite
from derive.language.terms import BINDERS, ONE, Term, infinity_sign
from derive.language.unfold import average


@RULES.on("product of draws")
def _product_of_draws(goal: Goal, mean: Term, index: Term, factor: Term) -> list[Goal]:
    """`factor` is written in the mean's own draws, at `index`. The body must be their product."""
    require(mean.op == "sample_expectation", "`{}` is not a mean over draws", mean)
    scope, coordinates = goal.scope, mean.args[2]
    ends = coordinates.args[2:]
    require(not any(map(infinity_sign, ends)), "there are infinitely many draws")
    require(not contains(factor, *BINDERS), "the factor is not elementary")
    written = Term("product", (factor, index, *ends))
    draws, j = scope.fresh(mean.args[1], mean, written), scope.fresh(index, mean, written)
    require(j.data.kind == "integer" and mean.args[1] not in coordinates.free, "it is ill formed")
    whole = instantiate(Term(mean.op, (written, *mean.args[1:])), draws)
    one = instantiate(whole, j)
    taken = frozenset(part for part in subterms(one) if part.op == "symbol")
    marginal = average(instantiate(coordinates, j), lambda x: replaced(one, draws[j], x), taken)
    require(draws not in marginal.free, "a factor depends on another draw")
    factored = Term("product", (marginal, j, *ends))
    goal.establish(finite(Term(mean.op, (ONE, *mean.args[1:]))) & finite(factored))
    inside = scope.about(draws, in_support(scope, draws, coordinates))
    inside.establish(Eq(instantiate(mean, draws), whole))
    scope.uses(INDEPENDENCE)
    return [goal.assuming(Eq(mean, factored))]
