"""Unroll a recurrence, such as a[t] = b[t] × a[t - 1], at the members that the goal mentions."""

from collections.abc import Iterator

from derive.kernel.algebra.poly import to_term
from derive.kernel.instances import prenex
from derive.kernel.proofs import Proof
from derive.kernel.rules import Goal
from derive.language.binding import substitute
from derive.prover.hints.instances import matches, targets_in
from derive.prover.search import RELATIONS, Search, Step, difference, is_defined, tactic
from derive.prover.tactics.induction import induct

_MAX_ROUNDS = 5
_MAX_STEPS = 6  # in one round


def _instances(goal: Goal) -> Iterator[Step]:
    scope, targets = goal.scope, targets_in(to_term(difference(goal)))
    for _, fact in scope.universals:
        variables, body = prenex(fact)
        law = body
        while law.op == "implies":
            law = law.args[1]
        if law.op == "relation" and law.data == "=" and law.args[0].op in ("index", "apply"):
            for values in matches(variables, law.args[0], targets, {}):
                instance = substitute(body, values)
                applies = instance.op != "implies" or scope.establishes(instance.args[0])
                if applies and not scope.gaps(instance):
                    yield "instance", fact, *(values[variable] for variable in variables)


@tactic(24, RELATIONS, is_defined, once="a branch")
def unroll(search: Search, goal: Goal) -> Proof | None:
    if not goal.scope.universals:
        return None
    brief = search.within(2).after(induct)

    def again(current: Goal, rounds: int) -> Proof | None:
        def then(rest: Goal) -> Proof | None:
            proof = search.directly(rest)
            proof = proof or (again(rest, rounds - 1) if rounds > 1 else None)
            return proof or (brief.solve(rest) if rounds == _MAX_ROUNDS else None)

        return search.chain(current, list(_instances(current))[:_MAX_STEPS], then=then)

    return again(goal, _MAX_ROUNDS)
