"""A whole formula: its elementwise parts are searched, and the outcome is put to a fresh sample."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from derive.accuracy.reference import Reference
from derive.accuracy.sampling import draw
from derive.accuracy.search import accurate_form
from derive.errors import InputError, TooLargeError
from derive.kernel.balls import enclose
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.language.binding import contains, free_symbols, subterms, transform
from derive.language.logic import conjuncts, within
from derive.language.symbols import integer, real
from derive.language.terms import Term
from derive.language.unfold import unfold

DTYPES = ("float32", "float64")
_FRESH_POINTS = 300  # in each dtype
_MOST_PARTS = 400  # of a term that is searched


@lru_cache(maxsize=256)
def improve_formula(value: Term, assumptions: tuple[Term, ...]) -> Improved:
    walk = _Walk(value, assumptions)
    with np.errstate(all="ignore"):
        term = walk.visit(value, ())
    return Improved(term, tuple(dict.fromkeys(walk.shortfalls)))


@dataclass(frozen=True)
class Problem:
    """An elementwise term, with a plain symbol for each thing that it is computed from."""

    term: Term
    facts: tuple[Term, ...]
    sources: tuple[tuple[Term, Term], ...]  # each symbol, and what it stands for


def problem_of(term: Term, assumptions: Sequence[Term], ranges: Sequence[Term] = ()) -> Problem:
    """`ranges` are the sums and products that the term stands in."""
    plain = _unnamed(term)
    symbols = {
        leaf: (integer if leaf.op == "symbol" and leaf.data.kind == "integer" else real)(f"x{k}")
        for k, leaf in enumerate(leaves(plain))
    }
    stated = [part for fact in assumptions for part in conjuncts(_unnamed(fact))]
    facts = [f for f in stated if _is_simple(f)]
    others = {x: real(f"y{k}") for k, x in enumerate(free_symbols(*facts)) if x not in symbols}
    for leaf in symbols:
        if leaf.op in ("index", "entry") or any(leaf is one.args[1] for one in ranges):
            facts += _bounds(leaf, tuple(assumptions), tuple(ranges))
    return Problem(
        replaced(plain, symbols),
        tuple(replaced(fact, symbols | others) for fact in facts),
        tuple((symbol, leaf) for leaf, symbol in symbols.items()),
    )


def _is_simple(fact: Term) -> bool:
    """Whether a sample can meet it. To drop a fact only makes a proof harder."""
    is_plain = all(x.op == "symbol" and not x.shape for x in leaves(fact))
    is_thin = fact.op == "is_integer" or (fact.op == "relation" and fact.data == "=")
    return is_plain and not is_thin and not contains(fact, "infinity")


def _bounds(leaf: Term, assumptions: tuple[Term, ...], ranges: tuple[Term, ...]) -> list[Term]:
    try:
        scope = Scope.of(map(unfold, assumptions))
        for _, index, first, last in (one.args for one in ranges):
            if any(index in fact.free for fact in assumptions):
                return []
            scope = scope.about(index, within(index, first, last, "<="))
        sides = ((leaf > 0, leaf >= 0), (leaf < 0, leaf < 1, leaf <= 1))
        found = [next((f for f in own if scope.establishes(unfold(f))), None) for own in sides]
    except (RejectedError, TooLargeError, InputError):
        return []
    return [fact for fact in found if fact is not None]


def _unnamed(term: Term) -> Term:
    """Without the names and marks round its elementwise parts."""
    if term.op in ("named", "group", "radicand") and not term.shape:
        return _unnamed(term.args[0])
    if term.op == "density" and not term.args[1].shape:
        return _unnamed(transform(unfold(term), lambda t: t.args[0] if t.op == "provided" else t))
    return (
        Term(term.op, tuple(map(_unnamed, term.args)), term.data) if is_elementwise(term) else term
    )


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
        form = finished(accurate_form(problem.term, problem.facts))
        if problem.term.free:
            reference = fresh_reference(problem)
            form = with_undefined(with_limits(form, problem.term, problem.facts), reference)
            part = "" if term is self._whole else str(term)
            self.shortfalls += _shortfalls(form, reference, dict(problem.sources), part)
        form = _with_exact_constants(form)
        sources = {symbol: self.visit(leaf, ranges) for symbol, leaf in problem.sources}
        if form is problem.term and all(sources[x] is leaf for x, leaf in problem.sources):
            return term
        names = {
            _unnamed(part): part for part in subterms(term) if part.op == "named" and not part.shape
        }
        return replaced(replaced(form, sources), names)


def _is_worth_searching(term: Term) -> bool:
    """Arithmetic on sums and on functions of matrices is left as written: its range is unknown."""
    plain = _unnamed(term)
    if not is_elementwise(plain) or sum(1 for _ in subterms(plain)) > _MOST_PARTS:
        return False
    opaque = {x for x in leaves(plain) if x.op not in ("symbol", "index", "entry")}
    if any(x.shape or x.op == "logsumexp" for x in leaves(plain)) or _has_infinity(plain):
        return False
    steep = [part for part in _elementwise_parts(plain) if part.op in FUNCTIONS]
    return not opaque or any(
        opaque & set(leaves(part)) for part in steep if part.op != "log" or part.args[0].op == "add"
    )


def _elementwise_parts(term: Term) -> list[Term]:
    stops = dict.fromkeys(leaves(term), real("leaf"))
    return (
        [part for part in subterms(term) if is_elementwise(part)] if stops else list(subterms(term))
    )


def _has_infinity(term: Term) -> bool:
    return contains(replaced(term, dict.fromkeys(leaves(term), real("leaf"))), "infinity")


@lru_cache(maxsize=4)
def fresh_reference(problem: Problem) -> Reference:
    """At points that the search has not seen."""
    symbols = free_symbols(problem.term, *problem.facts)
    count = _FRESH_POINTS * (2 if len(symbols) == 1 else 1)
    return Reference(problem.term, draw(problem.term, symbols, problem.facts, count, seed=1))


def _shortfalls(
    form: Term, reference: Reference, sources: dict[Term, Term], part: str
) -> list[Shortfall]:
    sample, found = reference.sample, []
    excess = reference.excess(sample.floats(form), PROMISED_ULPS) * reference.normal
    for dtype in DTYPES:
        own = sample.places(dtype)
        if (is_bad := excess[own] > PROMISED_ULPS).any():
            columns = {str(leaf): sample.columns[x][own] for x, leaf in sources.items()}
            worst = excess[own].argmax()
            region = ", ".join(_extent(name, values[is_bad]) for name, values in columns.items())
            point = ", ".join(
                f"{name} = {np.dtype(dtype).type(x[worst])!s}" for name, x in columns.items()
            )
            share = float(is_bad.sum() / reference.normal[own].sum())
            found.append(Shortfall(dtype, region, point, float(excess[own][worst]), share, part))
    return found


def _extent(name: str, values: np.ndarray) -> str:
    if values.min() < 0 < values.max():
        name, values = f"|{name}|", np.abs(values)
    return f"{values.min():.3g} ≤ {name} ≤ {values.max():.3g}"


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
