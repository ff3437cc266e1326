"""A whole formula: its elementwise parts are searched, and the outcome is put to a fresh sample."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache

import numpy as np

from derive.codegen.accuracy.boundaries import with_limits, with_undefined
from derive.codegen.accuracy.masks import with_masks
from derive.codegen.accuracy.operations import (
    CONDITIONS,
    ELEMENTWISE,
    FOLDS,
    FUNCTIONS,
    finished,
    is_elementwise,
    leaves,
    meaning,
    replaced,
)
from derive.codegen.accuracy.outcomes import DTYPES, PROMISED_ULPS, Compiler, Improved, Shortfall
from derive.codegen.accuracy.problems import (
    Problem,
    arrays_at,
    axis_entries,
    fresh_reference,
    problem_of,
    unnamed,
    whole_problems,
)
from derive.codegen.accuracy.search import accurate_form
from derive.codegen.accuracy.shortfalls import shortfalls
from derive.codegen.accuracy.simulation import Simulation
from derive.codegen.accuracy.sums import products_in_logs, rearrangements
from derive.codegen.accuracy.wide import widened
from derive.evaluation.balls import enclose
from derive.evaluation.floats import Array
from derive.language.binding import contains, free_symbols, subterms
from derive.language.symbols import real
from derive.language.terms import Term
from numeric.scheduling import one_blas_thread

_MOST_PARTS = 400  # of a term that is searched
_NOISE = 8  # bits, over all points: machines differ by this much, so it decides nothing


@lru_cache(maxsize=256)
def improve_formula(value: Term, assumptions: tuple[Term, ...], compiled: Compiler) -> Improved:
    # On matrices this small, the threads of BLAS would spend their time waiting for each other.
    with np.errstate(all="ignore"), one_blas_thread:
        axes = [one for one, entries in axis_entries(value).items() if entries]
        lengths = free_symbols(*(one.args[3] for one in axes))
        sizes = frozenset(lengths).union(*(n.free for x in value.free for n in x.shape or ()))
        facts = (*assumptions, *(x >= 0 for x in lengths))
        forms = rearrangements(value, facts)
        if not (problems := whole_problems(value, assumptions) if axes else []):
            return _improved(widened(forms[-1], sizes), facts)
        in_logs = widened(products_in_logs(value, facts))
        forms = [*map(widened, forms), widened(forms[-1], sizes), in_logs]
        terms = [_improved(form, facts).term for form in dict.fromkeys(forms)]
        arguments = tuple(x for x in free_symbols(value) if x not in lengths)
        runs = {term: compiled(value, term, arguments) for term in terms}
        return _best_as_a_whole(runs, arguments, problems)


def _improved(value: Term, assumptions: tuple[Term, ...]) -> Improved:
    walk = _Walk(value, assumptions)
    term = with_masks(walk.visit(value, ()))
    return Improved(term, tuple(dict.fromkeys(walk.shortfalls)))


def _best_as_a_whole(
    runs: dict[Term, Callable[..., Array]], arguments: tuple[Term, ...], problems: list[Problem]
) -> Improved:
    """Accurate parts may still cancel or overflow when put together, so the code itself is run."""
    bits_lost = dict.fromkeys(runs, 0.0)
    found: dict[Term, list[Shortfall]] = {term: [] for term in runs}
    for problem in problems:
        reference = fresh_reference(problem)
        values = {term: reference.values.copy() for term in runs}
        for dtype in DTYPES:
            places = np.arange(reference.sample.count)[reference.sample.places(dtype)]
            inputs = [arrays_at(problem, x, places).astype(dtype) for x in arguments]
            for term, run in runs.items():
                values[term][places] = run(*inputs)
        for term, own in values.items():
            excess = reference.excess(own, PROMISED_ULPS) / PROMISED_ULPS
            bits_lost[term] += np.ceil(np.log2(np.maximum(excess, 1))).sum()
            found[term] += shortfalls(own, reference, problem)
    best = next(term for term in runs if bits_lost[term] <= min(bits_lost.values()) + _NOISE)
    return Improved(best, tuple(found[best]))


class _Walk:
    def __init__(self, whole: Term, assumptions: tuple[Term, ...]) -> None:
        self._whole, self._assumptions = whole, assumptions
        self._done: dict[tuple[Term, tuple[Term, ...]], Term] = {}
        self.shortfalls: list[Shortfall] = []

    def visit(self, term: Term, ranges: tuple[Term, ...]) -> Term:
        if (term, ranges) not in self._done:
            self._done[term, ranges] = self._visit(term, ranges)
        return self._done[term, ranges]

    def _visit(self, term: Term, ranges: tuple[Term, ...]) -> Term:
        if term.op in FOLDS:
            return Term(term.op, (self.visit(term.args[0], (*ranges, term)), *term.args[1:]))
        if term.op in ("symbol", "index", "distribution", *CONDITIONS) or not term.args:
            return term
        if term.op == "named":
            inner = self.visit(term.args[0], ranges)
            return Term("named", (inner, *term.args[1:]), term.data)
        if _is_worth_searching(term):
            return self._searched(term, ranges)
        return Term(term.op, tuple(self.visit(arg, ranges) for arg in term.args), term.data)

    def _searched(self, term: Term, ranges: tuple[Term, ...]) -> Term:
        problem = problem_of(term, self._assumptions, ranges)
        form = finished(accurate_form(problem.term, problem.facts, is_whole=True))
        if problem.term.free:
            reference = fresh_reference(problem)
            form = with_undefined(with_limits(form, problem.term, problem.facts), reference)
            part = "" if term is self._whole else str(meaning(term))
            sample = reference.sample
            values = Simulation(sample.columns, sample.count, sample.singles, is_native=True)(form)
            self.shortfalls += shortfalls(values, reference, problem, part)
        form = _with_exact_constants(form)
        sources = {symbol: self.visit(leaf, ranges) for symbol, leaf in problem.sources}
        if form is problem.term and all(sources[x] is leaf for x, leaf in problem.sources):
            return term
        names = {
            unnamed(part): part for part in subterms(term) if part.op == "named" and not part.shape
        }
        return replaced(replaced(form, sources), names)


def _is_worth_searching(term: Term) -> bool:
    """Arithmetic on sums and on functions of matrices is left as written: its range is unknown."""
    plain = unnamed(term)
    if not is_elementwise(plain) or sum(1 for _ in subterms(plain)) > _MOST_PARTS:
        return False
    opaque = {x for x in leaves(plain) if x.op not in ("symbol", "index", "entry")}
    if any(x.shape for x in leaves(plain)) or _has_infinity(plain):
        return False
    steep = [part for part in subterms(plain) if part.op in FUNCTIONS and is_elementwise(part)]
    return not opaque or any(
        opaque & set(leaves(part)) for part in steep if part.op != "log" or part.args[0].op == "add"
    )


def _has_infinity(term: Term) -> bool:
    return contains(replaced(term, dict.fromkeys(leaves(term), real("leaf"))), "infinity")


def _with_exact_constants(form: Term) -> Term:
    """A constant that cancels or overflows in floating point is written out in digits."""
    if form.free or form.op in CONDITIONS or form.op == "series":
        return Term(form.op, tuple(map(_with_exact_constants, form.args)), form.data)
    if not form.args or not form.ops <= ELEMENTWISE:
        return form
    ball = enclose(meaning(form), 4096)
    if not (ball.rel_accuracy_bits() > 200 and 1e-300 < abs(float(ball)) < 1e300):
        return form
    if abs(Simulation({}, 1)(form)[0] / float(ball) - 1) < 2**-50:
        return form
    return Term("decimal", (), Fraction(ball.mid().str(55, radius=False)))
