"""Instances of universal facts, at the indexed symbols and abstract functions of a question."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from derive.kernel.proofs import RejectedError
from derive.language.binding import fresh, instantiate, substitute, subterms
from derive.language.logic import implies
from derive.language.terms import BINDERS, Term

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

_MAX_INSTANCES = 24  # of one fact
_TRIGGERS = ("apply", "index", "entry")


def same_sort(one: Term, other: Term) -> bool:
    """Whether two symbols range over the same set."""
    first, second = ((s.args, s.data.kind, s.data.space, s.data.indices) for s in (one, other))
    return first == second


def may_stand_for(scope: Scope, value: Term, variable: Term) -> bool:
    """Whether `value` is defined and lies in the range of `variable`, at every point."""
    if value.op == "symbol" and same_sort(value, variable):
        return True
    if variable.data.indices or variable.args or value.shape:
        return False
    symbol = value.args[0] if value.op == "index" else value
    is_point = symbol.op == "symbol" and symbol.data.kind == "point"
    if is_point != (variable.data.kind == "point") or scope.gaps(value):
        return False
    if is_point:
        return bool(symbol.data.space == variable.data.space)
    return variable.data.kind == "real" or scope.is_integer(scope.value(value))


def instances_for(scope: Scope, goal: Term) -> Iterator[Term]:
    from derive.kernel.oracle import normal

    if not scope.universals:
        return
    targets = [term for term in _outside_binders(goal, *scope.known) if term.op in _TRIGGERS]
    for before, fact in scope.universals:
        variables, body = prenex(fact)
        for values in islice(_matches(variables, body, targets, {}), _MAX_INSTANCES):
            try:
                if all(may_stand_for(scope, values[name], name) for name in variables):
                    # An earlier scope, so that simplifying the instance cannot ask for it again.
                    yield normal(before, substitute(body, values))
            except RejectedError:
                continue


@lru_cache(maxsize=1024)
def prenex(fact: Term) -> tuple[tuple[Term, ...], Term]:
    """The variables of nested `forall`s, and what holds for all their values."""
    variables: list[Term] = []
    premises: list[Term] = []
    body = fact
    while body.op == "forall" or (body.op == "implies" and body.args[1].op == "forall"):
        if body.op == "implies":
            premises.append(body.args[0])
            body = body.args[1]
        variables.append(fresh(body.args[1], fact.free | frozenset(variables)))
        body = instantiate(body, variables[-1])
    for premise in reversed(premises):
        body = implies(premise, body)
    return tuple(variables), body


def _outside_binders(*roots: Term) -> list[Term]:
    found: dict[Term, None] = {}
    pending = list(roots)
    while pending:
        term = pending.pop()
        if term not in found and term.op not in BINDERS:
            found[term] = None
            pending.extend(term.args)
    return list(found)


def _head(term: Term) -> object:
    return term.data if term.op == "apply" else term.args[0]


def _matches(
    variables: tuple[Term, ...], body: Term, targets: list[Term], values: dict[Term, Term]
) -> Iterator[dict[Term, Term]]:
    """Candidate values. Any would be sound; these make a pattern in the body meet a target."""
    wanted = next((variable for variable in variables if variable not in values), None)
    if wanted is None:
        yield values
        return
    seen = []
    for pattern in (
        term for term in subterms(body) if term.op in _TRIGGERS and wanted in term.free
    ):
        for target in (term for term in targets if _head(term) == _head(pattern)):
            found = {}
            for slot, argument in zip(pattern.args, target.args, strict=True):
                for variable in slot.free.intersection(variables):
                    if slot is variable:
                        found[variable] = argument
                    elif slot.op == "add" and slot.args[0] is variable and slot.free == {variable}:
                        found[variable] = argument - Term("add", slot.args[1:])
            if wanted in found and found not in seen:
                seen.append(found)
                yield from _matches(variables, body, targets, found | values)
