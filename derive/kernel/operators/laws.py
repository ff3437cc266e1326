"""Using a universal fact at chosen values."""

from derive.kernel.instances import may_stand_for, prenex
from derive.kernel.rules import RULES, Goal, require
from derive.language.binding import substitute
from derive.language.terms import Term


@RULES.on("instance")
def _instance(goal: Goal, fact: Term, *values: Term) -> list[Goal]:
    require(fact.op == "forall" and fact in goal.scope.facts, f"`{fact}` is not a known law")
    variables, body = prenex(fact)
    require(len(values) == len(variables), f"it takes {len(variables)} value(s)")
    for value, variable in zip(values, variables, strict=True):
        require(may_stand_for(goal.scope, value, variable), f"`{value}` is out of range")
    return [goal.assuming(substitute(body, dict(zip(variables, values, strict=True))))]
