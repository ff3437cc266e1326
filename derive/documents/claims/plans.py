"""The claims that a step may amount to, from the barest to the one that uses the whole page."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.premises import (
    GIVEN,
    Premise,
    cited,
    equations_among,
    general_among,
    values_of,
)
from derive.documents.claims.rewriting import Rule, head_of, occurs, unwrapped
from derive.documents.claims.steps import Step
from derive.documents.syntax.nodes import UNIT
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import made, nodes_in
from derive.errors import InputError
from derive.language.binding import free_symbols, subterms
from derive.language.matrices import zeros
from derive.language.terms import BINDERS, ZERO, Term

_MOST_REWRITES = 14
_MOST_EQUATIONS = 4
_SIZE_LETTERS = frozenset("nNdDpkKmM")
Choose = Callable[[list[Premise]], Iterable[Premise]]


def _given(premises: list[Premise]) -> Iterable[Premise]:
    return (one for one in premises if one.said.role in GIVEN)


def _oldest(premises: list[Premise]) -> Iterable[Premise]:
    return premises[-1:]


def _expanded(
    attempt: Attempt, choose: Choose, is_all: bool = False, may_wipe: bool = False
) -> Attempt:
    """Substitute for the names on one side only, or for all, until none has an equation left."""
    for _ in range(_MOST_REWRITES):
        wanted = attempt.names if is_all else attempt.lopsided
        options = [
            premise
            for key in attempt.keys
            for premise in choose(values_of(key, attempt.reading))
            if head_of(premise.lhs) in wanted or _is_wanted(premise, attempt, is_all)
            if may_wipe or not attempt.is_wiped_by(premise)
            if all(premise.lhs is not used.lhs for used in attempt.premises)
        ]
        # Later definitions are written in terms of earlier ones, so they go first.
        options.sort(key=lambda premise: -premise.said.entry.index)
        if (further := next(filter(None, map(attempt.using, options)), None)) is None:
            break
        attempt = further
    return attempt


def _is_wanted(premise: Premise, attempt: Attempt, is_all: bool) -> bool:
    """One member of a family, such as x_{t+1}, which the other side may lack."""
    return sum(occurs(premise.lhs, side) for side in attempt.sides) in (1, 1 + is_all)


def _using(attempt: Attempt, premises: Iterable[Premise], assume: bool) -> Attempt:
    for premise in premises:
        used = ((one.said.entry, one.lhs) for one in attempt.premises)
        if (premise.said.entry, premise.lhs) in used:
            continue
        further = attempt.using(premise)
        is_reversible = premise.rhs.free and not occurs(premise.rhs, premise.lhs)
        if further is None and is_reversible and occurs(premise.rhs, *attempt.sides):
            further = attempt.using(premise, "backwards")
        is_apt = assume and (head_of(premise.lhs) is None or premise.said.relation != "=")
        attempt = further or (is_apt and attempt.using(premise, "assumed")) or attempt
    return attempt


def _assuming(attempt: Attempt, premises: Iterable[Premise]) -> Attempt:
    for premise in premises:
        with suppress(InputError):  # its x may be a number, where that of the step is a vector
            further = attempt.using(premise, "assumed")
            attempt = further if further and further.claim else attempt
    return attempt


@lru_cache(maxsize=64)  # several plans for a step come to it
def with_definitions(attempt: Attempt) -> Attempt:
    return _expanded(attempt, _given, is_all=True)


def with_chosen(attempt: Attempt, choose: Choose) -> Attempt:
    return _expanded(attempt, choose, is_all=True, may_wipe=True)


def with_all_that_is_given(attempt: Attempt) -> Attempt:
    """A witness must meet every definition and constraint."""
    attempt = replace(_expanded(attempt, _given, is_all=True, may_wipe=True), is_curved=True)
    others = equations_among(attempt.keys, attempt.reading)
    is_solved = any(premise.said.role == "solution" for premise in attempt.premises)
    is_solved |= any(p.said.role == "claim" and p.said.subject.is_name for p in attempt.premises)
    vanishing = (p for p in others if is_solved and p.said.role == "solution" and p.rhs is ZERO)
    return _assuming(attempt, [*_given(others), *vanishing])


def _bears_on(premise: Premise, *attempts: Attempt) -> bool:
    """An equation about an entropy or an integral says nothing to a step that has none."""
    present = {op for attempt in attempts for side in attempt.sides for op in side.ops}
    return (premise.said.relation == "=" or attempts[0].relation != "=") and all(
        op not in BINDERS and op != "distribution" for op in premise.lhs.ops - present
    )


def _with_sizes_named(attempt: Attempt) -> Iterator[Attempt]:
    """The n of |cA| = cⁿ|A| is the size of A, though the page does not say so."""
    sizes = {size for part in subterms(*attempt.sides) for size in part.shape or ()}
    unnamed = sorted((s for s in sizes if s.op == "symbol" and "(" in s.data.name), key=repr)
    letters = [s for s in free_symbols(*attempt.sides) if s.data.name in _SIZE_LETTERS]
    letters = [s for s in letters if not s.shape and not s.data.indices]
    owned = {size for s in free_symbols(*attempt.sides) for size in s.shape or ()}
    for letter in [s for s in letters if s not in owned][:2]:
        for size in unnamed[:2]:
            side, _, owner = size.data.name.rstrip("′)").partition("(")
            words = f"{letter} is the number of {side} of {owner}"
            with suppress(InputError):
                yield attempt.guessing(Rule(letter, size, False, True), words)


def _at_an_optimum(attempt: Attempt) -> Iterator[Attempt]:
    """Where x* is the minimiser of f, the gradient vanishes and no value is lower."""
    reading = attempt.reading
    context, at, further = reading.view.names.context, reading.view.at, attempt
    calls, slopes = (dict.fromkeys(nodes_in(reading.trees, k)) for k in ("call", "derivative"))
    for best in calls:
        head, point = best.children
        is_best = spelled(point).endswith(("*", "⋆")) or context.at("optimal", point, at)
        if not (is_best and point.is_name):
            continue
        for slope in slopes:
            if slope.children == (best, point, UNIT) and (read := reading.beside(slope)):
                term = unwrapped(read.terms[0])
                zero = zeros(*term.shape) if term.shape else ZERO
                further = further.guessing(Rule(term, zero, False, True), f"{spelled(slope)} = 0")
        for other in calls if attempt.relation != "=" else ():
            bound = made("relation", "<=", best, other)
            if other != best and other.children[0] == head:
                fact = reading.condition(bound)
                further = further if fact is None else further.guessing(fact, spelled(bound))
    yield from () if further is attempt else (further, replace(further, is_curved=True))


def attempts_at(step: Step, bare: Attempt) -> Iterator[Attempt]:
    following = bare.following(step.antecedents)
    if step.is_implied and following.followed:
        yield _expanded(bare, _given)
        yield from (following, with_definitions(following))
        if earlier := step.earlier_rows():
            yield with_definitions(following.following(earlier))
        yield from _with_premises(following, step.cited)
    else:
        yield from _with_premises(bare, step.cited)
        yield from (following, with_definitions(following)) if following.followed else ()


def _with_premises(bare: Attempt, labels: tuple[str, ...]) -> Iterator[Attempt]:
    reading = bare.reading
    yield (defined := _expanded(bare, _given))
    far = [words for words, source in bare.guesses.items() if source]
    for guesses in (far, reading.choices.meanings):  # these may only be in the way
        if guesses and (alone := bare.without(guesses)):
            yield _expanded(alone, _given)
    if sources := cited(labels, reading):
        quoting = _using(bare, sources, assume=True)
        yield from (quoting, _expanded(quoting, _given), with_definitions(quoting))
    bounds = [p for p in equations_among(reading.keys, reading) if p.said.relation != "="]
    bounds.sort(key=lambda premise: (-premise.said.entry.index, -len(premise.said.links)))
    nearest = [one for one in bounds if _bears_on(one, bare)]
    nearest = [*(one for one in nearest if len(one.said.links) > 1)][:1] + nearest[:1]
    yield from (_assuming(bare, [premise]) for premise in nearest)
    general = general_among(reading.keys, reading)[:_MOST_EQUATIONS]
    for premise in (one for one in general if _bears_on(one, bare)):
        applied = _assuming(bare, [premise])
        yield from (applied, with_definitions(applied))
    if bare.relation != "=" and reading.curvatures:
        yield from (replace(one, is_curved=True) for one in (bare, with_definitions(bare)))
    yield from (with_definitions(bare), bare, with_all_that_is_given(bare))
    with suppress(InputError):
        yield from _at_an_optimum(defined)
    explained = _expanded(bare, list)
    yield from (explained, _expanded(bare, _oldest), *_with_sizes_named(defined))
    for premise in (one for key in reading.keys for one in values_of(key, reading)[:2]):
        if premise.is_recursive and (unrolled := bare.using(premise, "unrolled")):
            yield from (unrolled, _expanded(unrolled, _given))
    others = equations_among(explained.keys, reading)

    def is_apart(side: Term) -> bool:
        return occurs(side, bare.sides[0]) != occurs(side, bare.sides[1])

    rewritten = _using(bare, [one for one in others if is_apart(one.lhs)], assume=False)
    yield from (rewritten, _expanded(rewritten, list))
    bearing = [premise for premise in others if _bears_on(premise, bare, explained)]
    yield _using(explained, bearing[:_MOST_EQUATIONS], assume=True)
    yield from (_expanded(bare, list, True, may_wipe) for may_wipe in (False, True))
