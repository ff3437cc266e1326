"""The search for an accurate form of an elementwise term: its parts first, and then the whole."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from derive.codegen.accuracy import proofs
from derive.codegen.accuracy.algebra import tidy
from derive.codegen.accuracy.assembly import Assembly, holes, series_options
from derive.codegen.accuracy.operations import (
    CONDITIONS,
    FUNCTIONS,
    constant_of,
    finished,
    replaced,
    size,
    solved,
)
from derive.codegen.accuracy.polish import about_tangents, groupings
from derive.codegen.accuracy.pool import GOOD, Pool
from derive.codegen.accuracy.reference import Reference
from derive.codegen.accuracy.sampling import Sample, draw
from derive.codegen.accuracy.simulation import Simulation
from derive.evaluation.floats import Array
from derive.language.binding import contains, free_symbols, subterms
from derive.language.functions import Piecewise, cases_of, exp, log
from derive.language.logic import conjuncts, finite, negate
from derive.language.symbols import integer, real
from derive.language.terms import Term, total

_POINTS = 300  # in each dtype
_TRIAL_POINTS = 600
_MARGIN = 10  # ulps: beyond this, a point near by may miss the promise
_LARGEST = 90  # a larger term is only improved in its parts
_T = real("t")
_REMAINDERS = {"log": log(1 + _T) - _T, "exp": exp(_T) - 1 - _T}


def accurate_form(term: Term, facts: Sequence[Term], is_whole: bool = False) -> Term:
    """`term` itself if it is good already, and else the best form that is found and proved.

    The form of a whole formula, and any with new branches, is also tried on a larger sample.
    """
    if not term.free or _is_one_operation(term):
        return term
    symbols = free_symbols(term)
    # Under standard names, a part that many formulas share is searched once.
    names = {
        x: (integer if x.data.kind == "integer" else real)(f"x{k}") for k, x in enumerate(symbols)
    }
    own = {replaced(fact, names) for fact in _facts_about(term, facts)}
    problem = replaced(term, names), tuple(sorted(own, key=hash))
    found, is_assembled = _search(*problem)
    if is_assembled or (is_whole and not _is_left_to_parts(term)):
        found = _refined(*problem)
    return replaced(found, {name: x for x, name in names.items()})


def _is_one_operation(term: Term) -> bool:
    if term.op == "neg":
        return _is_one_operation(term.args[0])
    exponent = constant_of(term.args[1]) if term.op == "pow" else None
    if exponent is not None and exponent.denominator & (exponent.denominator - 1):
        return False
    atoms = [arg.args[0] if arg.op == "neg" else arg for arg in term.args]
    return len(atoms) <= 2 and not any(atom.args for atom in atoms)


def _facts_about(term: Term, facts: Sequence[Term]) -> list[Term]:
    """Those on the term's symbols alone, and the signs that follow from the others."""
    own = [fact for fact in facts if fact.free and fact.free <= term.free]
    linked = {x for fact in facts if not fact.free <= term.free for x in fact.free & term.free}
    signs = [x > 0 for x in free_symbols(term) if x in linked and (x > 0) not in own]
    return own + [sign for sign in signs if proofs.follows(sign, facts)]


def is_good(form: Term, reference: Reference) -> bool:
    floats = reference.sample.floats
    if np.any(floats.spills(form) & reference.finite & (reference.error(floats(form)) <= GOOD)):
        return False
    return not np.any(reference.excess(floats(form), GOOD) > GOOD) and not holes(form, reference)


def _is_left_to_parts(term: Term) -> bool:
    return term.op in (*CONDITIONS, "piecewise", "neg") or size(term) > _LARGEST


@lru_cache(maxsize=1 << 12)
def _search(term: Term, facts: tuple[Term, ...]) -> tuple[Term, bool]:
    if _is_left_to_parts(term):
        return _by_parts(term, facts), False
    return _search_at(draw(term, free_symbols(term), facts, _POINTS, seed=0), term, facts)


@lru_cache(maxsize=1 << 12)
def _refined(term: Term, facts: tuple[Term, ...]) -> Term:
    """A form may only fit its sample. If it fails elsewhere, search again with those points."""
    form, symbols = _search(term, facts)[0], free_symbols(term)
    trial = Reference(term, draw(term, symbols, facts, _TRIAL_POINTS, seed=2))

    def failures(one: Term) -> Array:
        return np.flatnonzero(trial.excess(trial.sample.floats(one), _MARGIN) > _MARGIN)

    # Where many points fail, the first search met them too.
    if not 0 < len(failed := failures(form)) <= trial.sample.count / 16:
        return form
    added = np.repeat(failed, 2) if len(failed) < 24 else failed  # a few must outweigh a branch
    sample = draw(term, symbols, facts, _POINTS, seed=0).joined(trial.sample, added)
    other = _search_at(sample, term, facts)[0]
    return other if len(failures(other)) < len(failed) else form


def _search_at(sample: Sample, term: Term, facts: tuple[Term, ...]) -> tuple[Term, bool]:
    """The best form for these points, and whether it had to be assembled from a pool."""
    reference = Reference(term, sample)
    if is_good(term, reference):
        return term, False
    seeds = []
    for seed in _seeds(term, facts):
        if is_good(seed, reference) and proofs.is_same(seed, term, facts):
            return solved(seed, term), False
        seeds.append(seed)
    known = {tidy(part.args[1]): part for part in subterms(*seeds) if part.op == "solved"}
    known.pop(tidy(term), None)
    is_single = len(term.free) == 1
    pool = Pool(reference, 700 if is_single else 250, known)
    for seed in [term, *seeds]:
        pool.offer(seed)
    if not is_single:
        for form in about_tangents(tidy(term), _remainder):
            pool.offer(form)
    options = series_options(reference, pool.best)
    covered = [reference.sample.floats(own[0].condition) for own in options]
    pool.explore(np.any([~reference.known, *covered], axis=0), max_idle=16 if is_single else 4)
    best = Assembly(reference, facts, pool).best(options, fallback=_by_parts(term, facts))
    return solved(best, term), True


def _remainder(function: str, u: Term) -> Term:
    return replaced(accurate_form(_REMAINDERS[function], ()), {_T: u})


def _seeds(term: Term, facts: tuple[Term, ...]) -> Iterator[Term]:
    """Forms that are made of the accurate forms of smaller problems."""
    if (inner := _only_argument(term)) is not None:
        signs = [
            s for s in (_T > 0, _T >= 0, _T < 0) if _shows(replaced(s, {_T: inner}), term, facts)
        ]
        outer = accurate_form(replaced(term, {inner: _T}), signs[:1])
        if outer.op == "solved":
            yield solved(replaced(outer.args[0], {_T: accurate_form(inner, facts)}), term)
    yield _by_parts(term, facts)
    if term.op == "log":
        yield from _with_exponential_apart(term.args[0], facts)
    if len(term.free) > 1:
        for groups in groupings(term):
            yield total([accurate_form(group, facts) for group in groups])


def _with_exponential_apart(inside: Term, facts: tuple[Term, ...]) -> Iterator[Term]:
    """log g(exp(u)) as u + log(g(t)/t) for u < 0, where g(t) is like t and would underflow."""
    for steep in (part for part in subterms(inside) if part.op == "exp" and part is not inside):
        function = replaced(inside, {steep: _T})
        is_candidate = function.free == {_T} and contains(function, *FUNCTIONS)
        if is_candidate and Simulation({_T: np.zeros(1)}, 1)(function)[0] == 0:
            ratio = accurate_form(function / _T, [_T >= 0, _T <= 1])
            u, rest = steep.args[0], replaced(finished(ratio), {_T: steep})
            yield accurate_form(u, facts) + log(solved(rest, inside / steep))


def _shows(fact: Term, term: Term, facts: tuple[Term, ...]) -> bool:
    return proofs.follows(fact, (*facts, finite(term)))


def _only_argument(term: Term) -> Term | None:
    """The smallest part through which alone a term of several symbols depends on them."""
    if len(term.free) == 1:
        return None
    parts = [part for part in subterms(term) if part.free == term.free and part is not term]
    through = [part for part in parts if replaced(term, {part: _T}).free == {_T}]
    return min(through, key=size, default=None)


def _by_parts(term: Term, facts: tuple[Term, ...]) -> Term:
    if term.op != "piecewise":
        return Term(term.op, tuple(accurate_form(arg, facts) for arg in term.args), term.data)
    cases, known = [], list(facts)
    for value, condition in cases_of(term):
        taken = accurate_form(value, [*known, *conjuncts(condition)])
        cases.append((taken, condition))
        known += conjuncts(negate(condition))
    return solved(Piecewise(*cases), term)
