"""Means of products over independent draws, such as the exponential of their sum."""

from collections.abc import Iterator

from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.kernel.scope import needed_parts
from derive.language.binding import subterms, transform
from derive.language.terms import Term
from derive.prover.search import Search, mentions, tactic


def _factors(mean: Term) -> Iterator[tuple[str, Term, Term, Term]]:
    body = mean.args[0]
    if body.op == "product":
        yield "product of draws", mean, body.args[1], body.args[0]
    sums = [part for part in subterms(body) if part.op == "sum"]
    if body.op in ("exp", "pow") and len(sums) == 1:
        summand, index = sums[0].args[:2]
        factor = transform(body, lambda part: summand if part is sums[0] else part)
        yield "product of draws", mean, index, factor


@tactic(11, when=mentions("sample_expectation"), once="a branch")
def factorise_means(search: Search, goal: Goal) -> Proof | None:
    means = [part for part in needed_parts(goal.formula) if part.op == "sample_expectation"]
    return search.chain(goal, [step for mean in means for step in _factors(mean)])
