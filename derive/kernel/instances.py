"""Universal facts: what may stand for their variables, and the values that they define."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from derive.kernel.algebra.poly import Poly
from derive.kernel.proofs import RejectedError
from derive.language.binding import fresh, instantiate, substitute, subterms
from derive.language.logic import all_of, implies
from derive.language.processes import Draw
from derive.language.terms import BINDERS, Term

if TYPE_CHECKING:
    from derive.kernel.scope import Scope

TRIGGERS = ("apply", "index", "entry")


def same_sort(one: Term, other: Term) -> bool:
    """Whether two symbols range over the same set."""
    first, second = ((s.args, s.data.kind, s.data.space, s.data.indices) for s in (one, other))
    return first == second


def may_stand_for(scope: Scope, value: Term, variable: Term) -> bool:
    """Whether `value` is defined and lies in the range of `variable`, at every point."""
    if value.op == "symbol" and same_sort(value, variable):
        return True
    is_family = value.op == "symbol" and value.data.indices
    if variable.data.indices or is_family or value.shape != variable.shape:
        return False
    if value.shape:
        return not scope.gaps(value)
    symbol = value.args[0] if value.op == "index" else value
    is_sorted = symbol.op == "symbol" or isinstance(symbol.data, Draw)
    is_point = is_sorted and symbol.data.kind == "point"
    if is_point != (variable.data.kind == "point") or scope.gaps(value):
        return False
    if is_point:
        return bool(symbol.data.space == variable.data.space)
    return variable.data.kind == "real" or scope.is_integer(scope.value(value))


@lru_cache(maxsize=1024)
def definition(fact: Term) -> tuple[Term, Term, Term] | None:
    """The premise and the sides of `forall i: y[i] = ...`, unless y stands on the right too."""
    variables, body = prenex(fact)
    premises = []
    while body.op == "implies":
        premises.append(body.args[0])
        body = body.args[1]
    if body.op != "relation" or body.data != "=" or body.args[0].op not in TRIGGERS:
        return None
    member, meaning = body.args
    slots = member.args[member.op == "index" :]
    if len(slots) != len(variables) or set(slots) != set(variables):
        return None
    premise = all_of(premises)
    return None if head_of(member) in heads_in(meaning, premise) else (premise, member, meaning)


def heads_in(*roots: Term) -> set[object]:
    return {head_of(term) for term in subterms(*roots) if term.op in TRIGGERS}


@lru_cache(maxsize=256)
def _definitions(facts: tuple[Term, ...]) -> dict[object, list[tuple[Term, Term, Term]]]:
    """By what they define, leaving out any that would close a circle."""
    found: dict[object, list[tuple[Term, Term, Term]]] = {}
    for premise, member, meaning in filter(None, map(definition, facts)):
        reached = heads_in(premise, meaning)
        for _ in found:
            laws = (law for head in list(reached) for law in found.get(head, ()))
            reached |= heads_in(*(part for law in laws for part in law))
        if head_of(member) not in reached:
            found.setdefault(head_of(member), []).append((premise, member, meaning))
    return found


def defined_value(scope: Scope, term: Term) -> Poly | None:
    """The value that a universal equation gives to an indexed symbol or an abstract function."""
    if term.op not in TRIGGERS or not scope.universals:
        return None
    laws = _definitions(tuple(fact for _, fact in scope.universals)).get(head_of(term), ())
    active: set[Term] = scope.remember("being defined", set)
    if not laws or term in active:
        return None
    active.add(term)  # checking the premise may ask for this value again
    try:
        for premise, member, meaning in laws:
            start = member.op == "index"
            values = dict(zip(member.args[start:], term.args[start:], strict=True))
            in_range = all(may_stand_for(scope, value, slot) for slot, value in values.items())
            if in_range and scope.establishes(substitute(premise, values)):
                return scope.value(substitute(meaning, values))
    except RejectedError:
        return None
    finally:
        active.remove(term)
    return None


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


@lru_cache(maxsize=1 << 12)
def outside_binders(*roots: Term) -> list[Term]:
    found: dict[Term, None] = {}
    pending = list(roots)
    while pending:
        term = pending.pop()
        if term not in found:
            found[term] = None
            pending.extend(() if term.op in BINDERS else term.args)
    return list(found)


def head_of(term: Term) -> object:
    return term.data if term.op == "apply" else term.args[0]
