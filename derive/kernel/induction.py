"""Induction on an integer that is bounded below."""

from derive.kernel.lemmas import lemma
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import substitute, subterms
from derive.language.logic import is_integer
from derive.language.terms import Term

INDUCTION = lemma(
    "Induction",
    r"P(b) \land \forall m \, \bigl(P(m) \Rightarrow P(m+1)\bigr) \implies P(n)",
    "For integers b ≤ n, where m runs from b to n - 1.",
)


@RULES.on("induction")
def _induction(goal: Goal, n: Term, base: Term) -> list[Goal]:
    """The facts go on speaking of n itself, while a fresh m climbs from the base up to it."""
    scope, formula = goal.scope, goal.formula
    is_counter = n.op == "symbol" and n.data.kind == "integer" and not (n.data.indices or n.args)
    require(is_counter, "`{}` is not an integer symbol", n)
    sizes = (size for part in subterms(formula) if part.op == "symbol" for size in part.args)
    require(all(n not in size.free for size in sizes), "`{}` is the size of a symbol", n)
    goal.establish(is_integer(base) & (n >= base))
    scope.uses(INDUCTION)
    m = scope.fresh(n, formula, base)
    start, before, after = (substitute(formula, {n: value}) for value in (base, m, m + 1))
    climbing = scope.assume((m >= base) & (m + 1 <= n)).assume(before)
    return [Goal(scope, start), Goal(climbing, after)]
