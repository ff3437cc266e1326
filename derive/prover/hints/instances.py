"""Instances of universal facts, at the indexed symbols and abstract functions of a question."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from derive.kernel.instances import TRIGGERS, definition, head_of, outside_binders, prenex
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.signs.entailment import Instance, instance
from derive.language.binding import subterms
from derive.language.terms import Term

_MAX_INSTANCES = 24  # of one fact


def instances_for(scope: Scope, goal: Term) -> dict[Instance, Term]:
    """Each with its normal form."""
    found: dict[Instance, Term] = {}
    targets = targets_in(goal, *scope.known) if scope.universals else []
    # Definitions come first: the other facts may speak of the members that they eliminate.
    for _, fact in sorted(scope.universals, key=lambda law: definition(law[1]) is None):
        variables, body = prenex(fact)
        for named in list(islice(matches(variables, body, targets, {}), _MAX_INSTANCES)):
            values = tuple(named[variable] for variable in variables)
            with suppress(RejectedError):
                found[fact, values] = instance(scope, fact, values)
                if definition(fact) is not None:
                    targets = list(dict.fromkeys([*targets, *targets_in(found[fact, values])]))
    return found


def targets_in(*roots: Term) -> list[Term]:
    return [term for term in outside_binders(*roots) if term.op in TRIGGERS]


def values_in(formula: Term, law: Term, *ops: str) -> Iterator[tuple[Term, ...]]:
    """Values at which a law speaks of the formula's parts with these operators, bound or not."""
    variables, body = prenex(law)
    targets = [part for part in subterms(formula) if part.op in ops]
    for found in islice(matches(variables, body, targets, {}), _MAX_INSTANCES):
        if all(value.free <= formula.free for value in found.values()):
            yield tuple(found[variable] for variable in variables)


def matches(
    variables: tuple[Term, ...], body: Term, targets: list[Term], values: dict[Term, Term]
) -> Iterator[dict[Term, Term]]:
    """Candidate values. Any would be sound; these make a pattern in the body meet a target."""
    wanted = next((variable for variable in variables if variable not in values), None)
    if wanted is None:
        yield values
        return
    seen = []
    for pattern in (term for term in subterms(body) if term.op in TRIGGERS and wanted in term.free):
        for target in (term for term in targets if head_of(term) == head_of(pattern)):
            found = {}
            for slot, argument in zip(pattern.args, target.args, strict=True):
                for variable in slot.free.intersection(variables):
                    if slot is variable:
                        found[variable] = argument
                    elif slot.op == "add" and slot.args[0] is variable and slot.free == {variable}:
                        found[variable] = argument - Term("add", slot.args[1:])
            if wanted in found and found not in seen:
                seen.append(found)
                yield from matches(variables, body, targets, found | values)
