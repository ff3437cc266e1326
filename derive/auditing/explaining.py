"""The fewest mistakes that turn the formula into what a function computes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

import numpy as np

from derive.auditing.comparing import Comparison
from derive.auditing.hypotheses import (
    Hypothesis,
    changed,
    collected,
    of_arguments,
    of_terms,
    terms_of,
    written,
)
from derive.auditing.reference import Floats
from derive.auditing.tolerances import Sized
from derive.language.terms import ONE, Term

_LEAST_POINTS = 12  # with fewer, a fit could be chance
_MOST_MISTAKES = 4
_UNCHANGED = Hypothesis({}, ())


@dataclass(frozen=True)
class Explanation:
    mistakes: tuple[tuple[str, str], ...]  # the kind of each, and its words
    computes: Term | None  # the whole of what the function computes


def explanation(comparison: Comparison, held: Sequence[str | None]) -> Explanation | None:
    """Each hypothesis is fitted with a free factor and offset, and then with free terms."""
    generic = comparison.points.generic
    points = [x for x in generic if comparison.subject.at(x).is_finite]
    if len(points) < min(_LEAST_POINTS, len(generic)) or not np.ptp(comparison.got(points)):
        return None
    fitting = _Fitting(comparison, Sized.at(comparison.reference, points), comparison.got(points))
    best = None
    for least, hypothesis, free in _candidates(comparison, held):
        if least >= (len(best.mistakes) if best else _MOST_MISTAKES):
            break
        found = fitting.fitted(hypothesis, free)
        if found and not found.mistakes and least == 0:
            return None  # the formula itself fits, and so would any symmetry of it
        if found and found.mistakes and (not best or len(found.mistakes) < len(best.mistakes)):
            best = found
    return best


def _candidates(
    comparison: Comparison, held: Sequence[str | None]
) -> Iterator[tuple[int, Hypothesis, tuple[int, ...]]]:
    """By the least number of mistakes that each stands for."""
    formula = comparison.reference.formula
    is_plain = not formula.shape and not formula.has_arrays
    terms = terms_of(formula.values[0]) if is_plain else []
    places = [place for place, (_, term) in enumerate(terms) if term.free and len(terms) > 1]
    yield 0, _UNCHANGED, ()
    hypotheses = [
        _UNCHANGED,
        *of_arguments(formula, held),
        *(of_terms(formula, terms) if places else ()),
    ]
    for least in (1, 2):
        for hypothesis in hypotheses:
            if (count := least - len(hypothesis.mistakes)) >= 0:
                yield from ((least, hypothesis, free) for free in combinations(places, count))


class _Fitting:
    def __init__(self, comparison: Comparison, floats: Sized, got: Floats) -> None:
        self._floats, self._got = floats, got.T.ravel()
        # Where the formula is 0, a size of 0 would give that point all the weight.
        sizes = np.abs(self._got[self._got != 0])
        self._typical = float(np.median(sizes)) if sizes.size else 1.0
        self._formula, self._unit = comparison.reference.formula, comparison.unit
        self._terms = terms_of(self._formula.values[0])
        self._is_plain = len(self._formula.values) == 1 and not self._formula.has_arrays

    def fitted(self, hypothesis: Hypothesis, free: tuple[int, ...]) -> Explanation | None:
        """Fit factor·(formula + Σ change·term) + offset, where the sum is over the free terms."""
        floats = self._floats.where(hypothesis.values)
        if self._is_plain:
            parts = [
                float(c) * floats(hypothesis.terms.get(place, x))
                for place, (c, x) in enumerate(self._terms)
            ]
            whole = sum(parts, np.zeros_like(self._got))
        else:
            parts, whole = [], np.concatenate([floats(x) for x in self._formula.values])
        columns = np.array([whole, np.ones_like(whole), *(parts[place] for place in free)]).T
        if not np.isfinite(columns).all() or len(whole) < 2 * columns.shape[1]:
            return None
        coefficients = self._solved(columns, np.abs(self._got) + self._typical, 1e3)
        if coefficients is None:
            return None
        sizes = np.concatenate([floats.size(x) for x in self._formula.values])
        sizes = (
            np.abs(coefficients[0]) * np.nan_to_num(sizes) + np.abs(self._got) + self._typical / 16
        )
        neat = self._neat(columns, sizes)
        if neat is None or neat[0] == 0 or any((x / neat[0]).denominator > 100 for x in neat[2:]):
            return None
        changes = {place: 1 + c / neat[0] for place, c in zip(free, neat[2:], strict=True)}
        return self._described(hypothesis, neat[0], neat[1], changes)

    def _solved(self, columns: Floats, sizes: Floats, slack: float) -> Floats | None:
        weights = 1 / sizes
        if not np.isfinite(weighted := columns * weights[:, None]).all():
            return None
        solution = np.linalg.lstsq(weighted, self._got * weights)[0]
        fits = (np.abs(columns @ solution - self._got) <= slack * self._unit * sizes).all()
        return np.asarray(solution) if fits else None

    def _neat(self, columns: Floats, sizes: Floats) -> list[Fraction] | None:
        """Coefficients that fit, each the simplest fraction that still does."""
        if (solution := self._solved(columns, sizes, 1)) is None:
            return None
        neat: dict[int, Fraction] = {}
        for place in (1, 0, *range(2, len(solution))):
            for most in (1, 12, 100, 1000, 10**4, 10**6, 10**15):
                guess = neat | {place: Fraction(solution[place]).limit_denominator(most)}
                rest = [i for i in range(len(solution)) if i not in guess]
                left = self._got - sum(float(c) * columns[:, i] for i, c in guess.items())
                others = np.linalg.lstsq(columns[:, rest] / sizes[:, None], left / sizes)[0]
                if (np.abs(columns[:, rest] @ others - left) <= self._unit * sizes).all():
                    neat, solution[rest] = guess, others
                    break
            else:
                return None
        return [neat[place] for place in range(len(solution))]

    def _described(
        self,
        hypothesis: Hypothesis,
        factor: Fraction,
        offset: Fraction,
        changes: dict[int, Fraction],
    ) -> Explanation:
        terms = [
            (c, changed(hypothesis.terms.get(place, x), hypothesis.values))
            for place, (c, x) in enumerate(self._terms)
        ]
        mistakes = [*hypothesis.mistakes, *scaling(factor)]
        mistakes += [
            _term(terms[place], change) for place, change in changes.items() if change != 1
        ]
        if offset:
            constant = next((c for c, x in terms if x is ONE and self._is_plain), None)
            way = "large" if offset > 0 else "small"
            words = f"It has a constant offset: it is too {way} by {_number(abs(offset))}."
            if constant is not None and offset == -factor * constant:
                words = f"{words[:-1]}, since the term {_number(constant)} is missing."
            mistakes.append(("offset", words))
        scaled = [(factor * changes.get(place, 1) * c, x) for place, (c, x) in enumerate(terms)]
        parts = [(c * d, x) for c, term in [*scaled, (offset, ONE)] for d, x in terms_of(term)]
        whole = written(sorted(collected(parts), key=lambda part: part[1] is ONE))
        return Explanation(tuple(mistakes), whole if self._is_plain else None)


def scaling(factor: Fraction) -> list[tuple[str, str]]:
    """One mistake at most: to count two would favour explanations that flip every term."""
    times = f"a constant factor: it gives {_number(factor)} times the formula."
    if factor == -1:
        return [("sign", "The sign is wrong: it gives minus the formula.")]
    if factor < 0:
        return [("sign", f"The sign is wrong, and it is off by {times}")]
    return [] if factor == 1 else [("factor", f"It is off by {times}")]


def _term(term: tuple[Fraction, Term], change: Fraction) -> tuple[str, str]:
    fault = {Fraction(0): "is missing", Fraction(-1): "has the wrong sign"}.get(change)
    return "term", f"The term {written([term])} {fault or f'is multiplied by {_number(change)}'}."


def _number(value: Fraction) -> str:
    is_short = value.denominator <= 12 or (abs(value.numerator) == 1 and value.denominator < 1000)
    return str(value) if is_short else f"{float(value):.6g}"
