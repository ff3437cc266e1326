"""The claims that a step may amount to, from the barest to the one that uses the whole page."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive.errors import InputError
from derive.language.binding import free_symbols, subterms
from derive.language.terms import BINDERS, Term
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.premises import Premise, Premises
from derive.notes.judging.rewriting import head_of, names_in, occurs
from derive.notes.meaning import Entry

_MOST_REWRITES = 14
_MOST_EQUATIONS = 4
_SIZE_LETTERS = frozenset("nNdDpkKmM")


def _expanded(
    attempt: Attempt,
    names: Callable[[Attempt], dict[object, Term]],
    choose: Callable[[object], list[Premise]],
    may_wipe: bool = False,
) -> Attempt:
    """Substitute for names until none that is wanted has an equation left."""
    for _ in range(_MOST_REWRITES):
        done = {old for old, _ in attempt.rewrites}
        options = [p for name in names(attempt) for p in choose(name) if p.lhs not in done]
        options = [p for p in options if may_wipe or not attempt.is_wiped_by(p)]
        # Later definitions are written in terms of earlier ones, so they go first.
        options.sort(key=lambda premise: -premise.entry.index)
        further = next(filter(None, map(attempt.substituting, options)), None)
        if further is None:
            break
        attempt = further
    return attempt


def _using(attempt: Attempt, premises: list[Premise], assume: bool) -> Attempt:
    for premise in premises:
        if any(premise.entry is used.entry for used in attempt.premises):
            continue
        further = attempt.substituting(premise)
        is_reversible = premise.rhs.free and not occurs(premise.rhs, premise.lhs)
        if further is None and is_reversible and occurs(premise.rhs, *attempt.sides):
            further = attempt.substituting(premise, backwards=True)
        is_apt = assume and head_of(premise.lhs) is None
        attempt = further or (attempt.assuming(premise) if is_apt else attempt)
    return attempt


def with_definitions(attempt: Attempt, premises: Premises, entry: Entry) -> Attempt:
    return _expanded(attempt, _every, partial(premises.definitions, entry=entry))


def _every(attempt: Attempt) -> dict[object, Term]:
    return attempt.names


def _lopsided(attempt: Attempt) -> dict[object, Term]:
    return attempt.lopsided


def _bears_on(premise: Premise, *attempts: Attempt) -> bool:
    """An equation about an entropy or an integral says nothing to a step that has none."""
    present = {part.op for attempt in attempts for part in subterms(*attempt.sides)}
    return all(
        part.op in present or (part.op not in BINDERS and part.op != "distribution")
        for part in subterms(premise.lhs)
    )


def _role_of(size: Term, attempt: Attempt) -> str:
    owner = next(s for s in subterms(*attempt.sides) if s.op == "symbol" and size in s.args)
    return f"the number of {'rows' if owner.args[0] is size else 'columns'} of {owner}"


def _with_sizes_named(attempt: Attempt, premises: Premises) -> Iterator[Attempt]:
    """The n of |cA| = cⁿ|A| is the size of A, though the page does not say so."""
    sizes = attempt.sizes
    unnamed = [size for size in sizes if size.op == "symbol" and size.data.name.startswith("dim")]
    letters = [s for s in free_symbols(*attempt.sides) if s.data.name in _SIZE_LETTERS]
    for letter in [s for s in letters if s not in sizes and not s.shape and not s.data.indices][:2]:
        for size in sorted(unnamed, key=repr)[:2]:
            reading = attempt.reading
            words = (*reading.conventions, f"{letter} is the size {size}")
            if unnamed[1:] or letter not in attempt.lopsided or letter.data.name in premises.counts:
                proviso = f"{letter} is {_role_of(size, attempt)}"
                reading = replace(reading, provisos=(*reading.provisos, proviso))
            rewrites = (*attempt.rewrites, (letter, size))
            named = replace(attempt, reading=replace(reading, conventions=words), rewrites=rewrites)
            with suppress(InputError):
                yield named.with_sides(*attempt.written)


def attempts_at(
    bare: Attempt, premises: Premises, entry: Entry, cited: tuple[str, ...]
) -> Iterator[Attempt]:
    nearest = partial(premises.about, entry=entry)
    definitions = partial(premises.definitions, entry=entry)

    def oldest(name: object) -> list[Premise]:
        return nearest(name)[-1:]

    defined = _expanded(bare, _lopsided, definitions)
    yield defined
    if sources := premises.cited(cited, entry):
        quoting = _using(bare, sources, assume=True)
        yield from (quoting, _expanded(quoting, _lopsided, definitions))
    yield with_definitions(bare, premises, entry)
    explained = _expanded(bare, _lopsided, nearest)
    yield from (explained, _expanded(bare, _lopsided, oldest), bare)
    yield from _with_sizes_named(defined, premises)
    for name in names_in(bare.sides[0]):
        for recurrence in premises.recurrences(name, entry)[:1]:
            with suppress(InputError):
                yield _expanded(bare.unrolling(recurrence), _lopsided, definitions)
    others = premises.among(bare.names | explained.names, entry)
    apart = [p for p in others if occurs(p.lhs, bare.sides[0]) != occurs(p.lhs, bare.sides[1])]
    yield _expanded(_using(bare, apart, assume=False), _lopsided, nearest)
    bearing = [premise for premise in others if _bears_on(premise, bare, explained)]
    yield _using(explained, bearing[:_MOST_EQUATIONS], assume=True)
    yield from (_expanded(bare, _every, nearest, may_wipe) for may_wipe in (False, True))
