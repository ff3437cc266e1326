"""A whole formula: its elementwise parts are searched, and the outcome is put to a fresh sample."""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from derive.accuracy.boundaries import with_limits, with_undefined
from derive.accuracy.floats import Floats
from derive.accuracy.operations import (
    CONDITIONS,
    ELEMENTWISE,
    FUNCTIONS,
    finished,
    is_elementwise,
    leaves,
    meaning,
    replaced,
)
from derive.accuracy.outcomes import PROMISED_ULPS, Improved, Shortfall
from derive.accuracy.problems import (
    Problem,
    axis_entries,
    fresh_reference,
    problem_of,
    unnamed,
    unrolled,
    whole_problem,
)
from derive.accuracy.search import accurate_form
from derive.accuracy.shortfalls import shortfalls
from derive.accuracy.sums import rearrangements
from derive.evaluation.balls import enclose
from derive.language.binding import contains, subterms
from derive.language.symbols import real
from derive.language.terms import Term

_MOST_PARTS = 400  # of a term that is searched


@lru_cache(maxsize=256)
def improve_formula(value: Term, assumptions: tuple[Term, ...]) -> Improved:
    with np.errstate(all="ignore"):
        if not contains(value, "sum", "product"):
            return _improved(value, assumptions)
        axes = [one for one, entries in axis_entries(value).items() if entries]
        lengths = dict.fromkeys(x >= 0 for one in axes for x in one.args[3].free)
        facts = (*assumptions, *lengths)
        forms = rearrangements(value, facts)
        if (problem := whole_problem(value, assumptions)) is None:
            return _improved(forms[-1], facts)
        return _best_as_a_whole([_improved(form, facts).term for form in forms], problem)


def _improved(value: Term, assumptions: tuple[Term, ...]) -> Improved:
    walk = _Walk(value, assumptions)
    term = walk.visit(value, ())
    return Improved(term, tuple(dict.fromkeys(walk.shortfalls)))


def _best_as_a_whole(terms: list[Term], problem: Problem) -> Improved:
    """Accurate parts may still cancel or overflow when they are put together."""
    reference, symbols = fresh_reference(problem), {leaf: x for x, leaf in problem.sources}
    forms = {term: replaced(unrolled(term), symbols) for term in terms}

    def bits_lost(term: Term) -> float:
        excess = reference.excess(reference.sample.floats(forms[term]), PROMISED_ULPS)
        return float(np.ceil(np.log2(np.maximum(excess / PROMISED_ULPS, 1))).sum())

    best = min(terms, key=bits_lost)
    return Improved(best, tuple(shortfalls(forms[best], reference, dict(problem.sources), "")))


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
        if term.op in ("sum", "product"):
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
            self.shortfalls += shortfalls(form, reference, dict(problem.sources), part)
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
    if not form.args or any(part.op not in ELEMENTWISE for part in subterms(form)):
        return form
    ball = enclose(meaning(form), 4096)
    if not (ball.rel_accuracy_bits() > 200 and 1e-300 < abs(float(ball)) < 1e300):
        return form
    if abs(Floats({}, 1)(form)[0] / float(ball) - 1) < 2**-50:
        return form
    return Term("decimal", (), Fraction(ball.mid().str(55, radius=False)))
