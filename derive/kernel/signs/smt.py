"""Formulas in normal form as polynomial problems for z3, whose `unsat` the kernel trusts.

Each atom is a real unknown. Denominators are cleared, so z3's total division never appears.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import starmap

import flint

from derive.kernel.algebra.poly import (
    Poly,
    Rational,
    is_whole,
    lowest_powers,
    monomial_rank,
    rank,
    read,
    scaled,
)
from derive.kernel.proofs import RejectedError
from derive.kernel.signs.axioms import axioms_for, well_formed
from derive.language.logic import NEGATED, all_of
from derive.language.terms import Term

_MAX_DEGREE = 24  # a higher power of an atom is an unknown of its own
_MAX_SCRIPT = 200_000  # characters
_WORK = 60_000  # by z3's own count, so that answers repeat
_MARGIN = 10  # times that in a finished proof, as the count varies with what z3 has seen before
_TACTICS = ("qfnra-nlsat", "smt")
_WHOLE = {"<": "(<= {0} (- 1))", ">": "(>= {0} 1)", "!=": "(or (<= {0} (- 1)) (>= {0} 1))"}
_threads = threading.local()


class Problem:
    """`script` is satisfiable if the formulas are all true at some point."""

    def __init__(self, formulas: list[Term], is_nonnegative: Callable[[Term], bool]) -> None:
        self._is_nonnegative = is_nonnegative
        self.unknowns: dict[tuple[Term, Rational], str] = {}  # by (atom, power)
        self._propositions: dict[Term, str] = {}
        self._cleared: dict[tuple[Term, ...], Poly] = {}
        self._units: dict[Term, Rational] = {}  # each power of an atom is a multiple of its unit
        self._texts: dict[Poly, str] = {}
        axioms, self.lemmas = axioms_for(formulas)
        for formula in [*formulas, *axioms]:
            self._prepare(formula)
        roots: dict[Term, Term] = {}
        while found := [a for a in self._units if a.op == "radicand" and a not in roots]:
            for atom in found:
                base = atom.args[0]
                roots[atom] = all_of([*well_formed(read(base)), base >= 0])
                self._prepare(roots[atom])
        assertions = [self._formula(formula) for formula in [*formulas, *axioms]]
        assertions += map(self._root, roots, roots.values())
        for (atom, power), name in self.unknowns.items():
            if atom.op in ("exp", "radicand") or power % 2 == 0:
                assertions.append(f"({'>' if atom.op == 'exp' else '>='} {name} 0)")
        self.script = "".join(
            [f"(declare-const {name} Real)" for name in self.unknowns.values()]
            + [f"(declare-const {name} Bool)" for name in self._propositions.values()]
            + [f"(assert {assertion})" for assertion in dict.fromkeys(assertions)]
        )

    def _prepare(self, formula: Term) -> None:
        if formula.op in ("and", "or", "not", "implies"):
            for part in formula.args:
                self._prepare(part)
        elif formula.op == "relation" and formula.args not in self._cleared:
            poly, odd = _difference(*formula.args)
            unsure = frozenset(atom for atom in odd if not self._is_nonnegative(atom))
            self._cleared[formula.args] = cleared = _without_denominators(poly, unsure)
            for atom, power in _template(cleared)[1]:
                unit = self._units.setdefault(atom, power if atom.op == "exp" else 1)
                if power % unit:
                    self._units[atom] = _common_measure(unit, power)

    def _formula(self, formula: Term, negated: bool = False) -> str:
        match formula.op:
            case "relation":
                sign = NEGATED[formula.data] if negated else formula.data
                poly = self._cleared[formula.args]
                if sign in _WHOLE and is_whole(poly):
                    return _WHOLE[sign].format(self._poly(poly))
                return f"({'distinct' if sign == '!=' else sign} {self._poly(poly)} 0)"
            case "and" | "or" | "implies" as op:
                flips = (op == "implies" and not place for place in range(len(formula.args)))
                parts = map(self._formula, formula.args, (negated != flip for flip in flips))
                return f"({'and' if (op == 'and') != negated else 'or'} {' '.join(parts)})"
            case "not":
                return self._formula(formula.args[0], not negated)
            case "truth":
                return "true" if formula.data != negated else "false"
        name = self._propositions.setdefault(formula, f"p{len(self._propositions)}")
        return f"(not {name})" if negated else name

    def _poly(self, poly: Poly) -> str:
        if poly not in self._texts:
            template, powers = _template(poly)
            self._texts[poly] = template.format(*starmap(self._power, powers))
        return self._texts[poly]

    def _power(self, atom: Term, power: Rational) -> str:
        unit = self._units[atom]
        if power <= 0 or unit <= 0:
            raise RejectedError("the denominator `{}` could not be cleared", atom)
        base, count = (unit, power // unit) if power // unit <= _MAX_DEGREE else (power, 1)
        return " ".join([self.unknowns.setdefault((atom, base), f"x{len(self.unknowns)}")] * count)

    def _root(self, atom: Term, exists: Term) -> str:
        """Where a root exists, the right power of its unknown is its radicand."""
        power, base = self._power(atom, 1), self._poly(read(atom.args[0]))
        return f"(or {self._formula(exists, negated=True)} (= (* 1 {power}) {base}))"


@lru_cache(maxsize=1 << 13)
def _difference(lhs: Term, rhs: Term) -> tuple[Poly, list[Term]]:
    """lhs - rhs, and the atoms whose sign matters when its denominators are cleared."""
    poly = read(lhs) - read(rhs)
    lowest = lowest_powers(poly).items()
    return poly, [atom for atom, power in lowest if power < 0 and power % 2 and atom.op != "exp"]


@lru_cache(maxsize=1 << 13)
def _without_denominators(poly: Poly, unsure: frozenset[Term]) -> Poly:
    """A polynomial of the same sign. A denominator that may be negative gets an even power."""
    lowest = lowest_powers(poly).items()
    return scaled(poly, {atom: (atom in unsure) - power for atom, power in lowest if power < 0})


@lru_cache(maxsize=1 << 13)
def _template(poly: Poly) -> tuple[str, list[tuple[Term, Rational]]]:
    """Its text, with a place for each power of an atom."""
    places: dict[tuple[Term, Rational], int] = {}
    summands = []
    for monomial in sorted(poly.terms, key=monomial_rank):
        pairs = sorted(monomial, key=lambda pair: rank(pair[0]))
        factors = [f"{{{places.setdefault(pair, len(places))}}}" for pair in pairs]
        summands.append(f"(* {_numeral(poly.terms[monomial])} {' '.join(factors) or 1})")
    return f"(+ 0 {' '.join(summands) or 0})", list(places)


def _common_measure(a: Rational, b: Rational) -> Fraction:
    return Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator))


def _numeral(value: Rational) -> str:
    # Python refuses to print very long integers.
    above, below = flint.fmpz(abs(value.numerator)), flint.fmpz(value.denominator)
    size = f"{above}" if below == 1 else f"(/ {above} {below})"
    return size if value >= 0 else f"(- {size})"


@dataclass(frozen=True)
class Query:
    script: str
    effort: int
    milliseconds: int = field(compare=False)  # for each unit of effort; 0 for no limit

    def answer(self, tactic: str = _TACTICS[0]) -> str:
        import z3

        if not hasattr(_threads, "tactics"):
            context = z3.Context()
            _threads.tactics = {name: z3.Tactic(name, context) for name in _TACTICS}
        solver = _threads.tactics[tactic].solver()
        work = _WORK * self.effort * (1 if self.milliseconds else _MARGIN)
        solver.set("rlimit", work, "timeout", self.milliseconds * self.effort, "ctrl_c", False)
        solver.from_string(self.script)
        return str(solver.check())


@lru_cache(maxsize=1 << 14)
def is_unsatisfiable(query: Query) -> bool:
    if len(query.script) > _MAX_SCRIPT:
        return False
    answers = map(query.answer, _TACTICS if query.effort > 1 else _TACTICS[:1])
    return next((answer for answer in answers if answer != "unknown"), None) == "unsat"
