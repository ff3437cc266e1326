"""Floating-point samples that spare z3 the questions whose answer is no. They can prove nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from derive.evaluation.floats import OPERATIONS
from derive.kernel.algebra.poly import Poly, is_whole, of, rank, read
from derive.language.binding import contains
from derive.language.functions import cases_of
from derive.language.logic import negate
from derive.language.operators import OPERATORS
from derive.language.terms import BINDERS, TRUE, Term

_POINTS, _MARGIN = 512, 1e-7
_PLAIN = np.array([0, 0, 1, *[np.nan] * 17])


# Symbols, abstract functions and binders are as free here as they are to z3.
FLOATS: dict[str, Callable[..., Any]] = {
    **{op: function for op, function in OPERATIONS.items() if op in OPERATORS},
    "group": np.positive,
    "radicand": np.positive,
    "exp": lambda u: np.exp(np.where(abs(u) < 100, u, np.nan)),  # an underflow would pass for 0
    "pow": np.power,
    "floor": lambda u: np.floor(u + _MARGIN),
}


@lru_cache(maxsize=1024)
def _draw(atom: Term) -> tuple[Any, Any, Any]:
    """Magnitudes, signs, and 0 or 1 at a few of the points, which a random number never hits."""
    generator = np.random.default_rng(abs(hash(atom)))
    sizes = np.exp(generator.normal(-0.2, 1.1, _POINTS))
    signs = generator.choice([-1, 1], _POINTS)
    plain = _PLAIN[generator.integers(len(_PLAIN), size=_POINTS)]
    plain[: _POINTS // 2] = np.nan
    return np.ceil(2 * sizes) if is_whole(of(atom)) else sizes, signs, plain


def _between(atom: Term, lower: Any, upper: Any) -> Any:
    sizes, signs, plain = _draw(atom)
    inside = lower + (upper - lower) * sizes / (1 + sizes)
    beside = np.where(np.isfinite(upper), upper - sizes, sizes * signs)
    value = np.where(
        np.isfinite(lower), np.where(np.isfinite(upper), inside, lower + sizes), beside
    )
    value = np.where(np.isnan(plain), value, np.clip(plain, lower, upper))
    return np.round(value) if is_whole(of(atom)) else value


_between_numbers = lru_cache(maxsize=1024)(_between)


class Samples:
    def __init__(self, signs: Mapping[Poly, frozenset[int]], solved: Mapping[Term, Term]) -> None:
        self._signs, self._solved = signs, solved
        self._atoms: dict[Term, Any] = {}
        self._truths: dict[Term, Any] = {}
        self._calls: dict[object, list[Term]] = {}

    def satisfy(self, formulas: Iterable[Term]) -> bool:
        """Whether some sample clearly satisfies all these formulas in normal form."""
        alive: Any = True
        with np.errstate(all="ignore"):
            try:
                for formula in formulas:
                    alive = alive & self._truth(formula)
            except OverflowError:
                return False
        return bool(np.count_nonzero(alive))

    def _truth(self, formula: Term) -> Any:
        if formula not in self._truths:
            self._truths[formula] = self._evaluate(formula)
        return self._truths[formula]

    def _evaluate(self, formula: Term) -> Any:
        match formula:
            case Term("truth"):
                return formula is TRUE
            case Term("and" | "or" as op, parts):
                count = sum(self._truth(part) * 1 for part in parts)
                return count == len(parts) if op == "and" else count > 0
            case Term("implies", (premise, conclusion)):
                return self._truth(negate(premise) | conclusion)
            case Term("relation", (side, _), sign):
                value, size = self._poly(poly := read(side))
                if sign == "=":
                    return (abs(value) <= 1e-13 * size) & (size < np.inf)
                signed = abs(value) if sign == "!=" else value if ">" in sign else -value
                if sign not in ("<=", ">="):
                    return signed > _MARGIN * size
                is_exact = size < 2**50 if is_whole(poly) else size == 0
                return (signed > _MARGIN * size) | (is_exact & (value == 0))
        return formula.op != "not"

    def _poly(self, poly: Poly) -> tuple[Any, Any]:
        value = size = 0.0
        for monomial, coefficient in poly.terms.items():
            part: Any = float(coefficient)
            for atom, power in monomial:
                part = part * (self._atom(atom) if power == 1 else self._atom(atom) ** float(power))
            value, size = value + part, size + abs(part)
        return value, size

    def _atom(self, atom: Term) -> Any:
        if atom not in self._atoms:
            self._atoms[atom] = np.nan  # should equations lead back to it
            self._atoms[atom] = np.asarray(self._sample(atom), float)
        return self._atoms[atom]

    def _sample(self, atom: Term) -> Any:
        if atom in self._solved:
            return self._poly(read(self._solved[atom]))[0]
        if atom.op in FLOATS:
            return FLOATS[atom.op](*(self._poly(read(arg))[0] for arg in atom.args))
        if atom.op == "piecewise" and not any(contains(c, *BINDERS) for c in atom.args[1::2]):
            value: Any = np.nan
            for branch, condition in reversed(cases_of(atom)):
                otherwise = np.where(self._truth(negate(condition)), value, np.nan)
                value = np.where(self._truth(condition), self._poly(read(branch))[0], otherwise)
            return value
        if atom.op == "constant":
            return getattr(np, atom.data)
        if atom.op not in BINDERS | {"symbol", "index", "apply", "entry", "trace", "det"}:
            return np.nan
        lower, upper = self._bounds(atom)
        if atom.op == "apply" and atom.data.density_on:
            lower = np.maximum(lower, 0)
        is_fixed = isinstance(lower, float) and isinstance(upper, float)
        value = (_between_numbers if is_fixed else _between)(atom, lower, upper)
        return self._consistent(atom, value) if atom.op in ("apply", "index") else value

    def _consistent(self, atom: Term, value: Any) -> Any:
        """A function has one value at equal arguments, as z3 knows: f(n) is f(1) where n is 1."""
        earlier = self._calls.setdefault(atom.args[0] if atom.op == "index" else atom.data, [])
        for other in earlier:
            pairs = [pair for pair in zip(atom.args, other.args, strict=False) if len({*pair}) > 1]
            is_same: Any = True
            for own, theirs in pairs:
                is_same = is_same & (self._poly(read(own))[0] == self._poly(read(theirs))[0])
            value = np.where(is_same, self._atoms[other], value)
        earlier.append(atom)
        return value

    def _bounds(self, atom: Term) -> tuple[Any, Any]:
        """From the facts that are linear in the atom, and speak otherwise of earlier symbols."""
        lower, upper, alone = -np.inf, np.inf, frozenset({(atom, 1)})
        for poly, signs in self._signs.items():
            if alone in poly.terms and (-1 in signs) != (1 in signs):
                bound = of(atom) - poly / poly.terms[alone]
                if all(atom.op == "symbol" and rank(other) < rank(atom) for other in bound.free):
                    if (1 in signs) == (poly.terms[alone] > 0):
                        lower = np.maximum(lower, self._poly(bound)[0])
                    else:
                        upper = np.minimum(upper, self._poly(bound)[0])
        return lower, upper
