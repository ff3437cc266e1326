"""The rules of proof. Each takes a goal and its own arguments, and returns the goals left."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.kernel.instances import may_stand_for, prenex
from derive.kernel.proofs import RejectedError, require
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import entails, normal
from derive.kernel.tables import Table
from derive.language.binding import instantiate, substitute
from derive.language.logic import FORMULAS, finite, negate, relation
from derive.language.terms import FALSE, Term

MAX_EFFORT = 50


@dataclass(frozen=True)
class Goal:
    """That the formula is defined and true at every point of the scope."""

    scope: Scope
    formula: Term

    def assuming(self, fact: Term) -> Goal:
        return Goal(self.scope.assume(fact), self.formula)

    def establish(self, formula: Term) -> None:
        self.scope.establish(formula)


RULES: Table[Callable[..., list[Goal]]] = Table()


@RULES.on("arithmetic")
def _arithmetic(goal: Goal, effort: int = 1) -> list[Goal]:
    """The normal form, or z3 on it, decides the goal."""
    scope, formula = goal.scope, goal.formula
    scope.uses("signs" if formula.op == "relation" and formula.data != "=" else "algebra")
    if effort == 1:
        goal.establish(formula)
    else:
        require(effort in range(1, MAX_EFFORT + 1), "the effort is out of range")
        goal.establish(finite(formula))
        require(entails(scope, normal(scope, formula), effort), "could not show that {}", formula)
    return []


@RULES.on("have")
def _have(goal: Goal, fact: Term) -> list[Goal]:
    require(fact.op in FORMULAS, "`{}` is not a formula", fact)
    return [Goal(goal.scope, fact), goal.assuming(fact)]


@RULES.on("cases")
def _cases(goal: Goal, condition: Term) -> list[Goal]:
    require(condition.op in FORMULAS, "`{}` is not a formula", condition)
    goal.establish(finite(condition))
    sides = (goal.scope.assume(side).refreshed() for side in (condition, negate(condition)))
    return [Goal(scope, goal.formula) for scope in sides]


@RULES.on("transitivity")
def _transitivity(goal: Goal, middle: Term) -> list[Goal]:
    """a < c from a < b and b <= c, and likewise for the other orders and for equality."""
    require(goal.formula.op == "relation" and goal.formula.data != "!=", "it is not transitive")
    (lhs, rhs), sign = goal.formula.args, goal.formula.data
    weak = sign if "=" in sign else f"{sign}="
    return [
        Goal(goal.scope, step)
        for step in (relation(lhs, sign, middle), relation(middle, weak, rhs))
    ]


@RULES.on("contradiction")
def _contradiction(goal: Goal) -> list[Goal]:
    """The scope has no points."""
    return [Goal(goal.scope, FALSE)]


@RULES.on("generalise")
def _generalise(goal: Goal, universal: Term, value: Term) -> list[Goal]:
    """The goal is the conclusion of `forall x: premise implies conclusion` at x = value."""
    require(universal.op == "forall" and universal.args[0].op == "implies", "not a general law")
    require(may_stand_for(goal.scope, value, universal.args[1]), "`{}` is out of range", value)
    premise, conclusion = instantiate(universal, value).args
    require(conclusion is goal.formula, "the goal is not an instance")
    return [Goal(goal.scope, premise), Goal(goal.scope, universal)]


@RULES.on("introduce")
def _introduce(goal: Goal) -> list[Goal]:
    """Take a conjunction, an implication or a `forall` apart."""
    scope = goal.scope
    match goal.formula:
        case Term("and", parts):
            return [Goal(scope, part) for part in parts]
        case Term("implies", (premise, conclusion)):
            goal.establish(finite(premise))
            return [Goal(scope.assume(premise), conclusion)]
        case Term("forall", (_, variable)):
            x = scope.fresh(variable, goal.formula)
            body = instantiate(goal.formula, x)
            # With the range known at once, the facts that hold on it need no `implies`.
            if body.op == "implies" and scope.establishes(finite(body.args[0])):
                return [Goal(scope.about(x, body.args[0]), body.args[1])]
            return [Goal(scope.about(x), body)]
    raise RejectedError("there is nothing to introduce in `{}`", goal.formula)


@RULES.on("instance")
def _instance(goal: Goal, fact: Term, *values: Term) -> list[Goal]:
    require(fact.op == "forall" and fact in goal.scope.facts, "`{}` is not a known law", fact)
    variables, body = prenex(fact)
    require(len(values) == len(variables), "it takes {} value(s)", len(variables))
    for value, variable in zip(values, variables, strict=True):
        require(may_stand_for(goal.scope, value, variable), "`{}` is out of range", value)
    return [goal.assuming(substitute(body, dict(zip(variables, values, strict=True))))]
