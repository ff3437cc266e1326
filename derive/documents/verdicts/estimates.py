"""A claim in floats at a seeded point, to spare the kernel the many that plainly fail.

No verdict rests on an estimate: it only chooses which claims are worth asking about.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial, reduce
from itertools import product
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from derive.documents.claims.rewriting import occurs
from derive.errors import InputError
from derive.evaluation.floats import KNOWN, evaluate_node
from derive.language.binding import contains, subterms
from derive.language.claims import Claim
from derive.language.functions import cases_of
from derive.language.logic import ALLOWED_SIGNS
from derive.language.operators import OPERATORS
from derive.language.random_variables import Conditioning
from derive.language.terms import ZERO, Term, infinity_sign
from derive.language.unfold import unfold

_GRID = (0.6, 0.9)  # the space of every abstract density
_STEP = 1e-4
_DEAR = ("apply", "integral", "measure", "expectation", "derivative", "partial", "kl")
_MOST_MOVED, _MOST_ITERATIONS = 24, 14
_MOST_WORK = 8000  # subterms evaluated, for one claim at one point
_NO_VALUE = (LookupError, ValueError, ArithmeticError, TypeError, StopIteration, RecursionError)
Nodes = list[tuple[float, float]]


def _inverse(matrix: Any) -> Any:
    if np.linalg.cond(matrix) > 1e9:  # rounding hides that it is singular
        raise ArithmeticError
    return np.linalg.inv(matrix)


def _digamma(order: float, x: float) -> float:
    if order:
        raise ArithmeticError
    return (math.lgamma(x + _STEP) - math.lgamma(x - _STEP)) / 2 / _STEP


# SciPy would take longer to load than all the estimates of a page, and these raise at a pole.
_WITHOUT_SCIPY: dict[str, Callable[..., Any]] = {
    "erf": math.erf,
    "erfc": math.erfc,
    "gamma": math.gamma,
    "loggamma": math.lgamma,
    "factorial": lambda n: math.gamma(n + 1),
    "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
    "beta": lambda a, b: math.gamma(a) * math.gamma(b) / math.gamma(a + b),
    "polygamma": _digamma,
}
_MATRICES: dict[str, Callable[..., Any]] = {
    "transpose": np.transpose,
    "inverse": _inverse,
    "trace": np.trace,
    "det": np.linalg.det,
    "matmul": lambda *parts: reduce(operator.matmul, parts),
    "identity": lambda n: np.eye(int(n)),
    "zeros": lambda n, m: np.zeros((int(n), int(m))),
    "ones": lambda n: np.ones((int(n), 1)),
    "unit": lambda n, i: np.eye(int(n))[:, [int(i) - 1]],
    "entry": lambda matrix, i, j: float(matrix[int(i) - 1, int(j) - 1]),
    "same": np.allclose,
    "definite": lambda a: np.allclose(a, a.T) and np.linalg.eigvalsh(a)[0] > -1e-9,
}
_OWN = _WITHOUT_SCIPY | _MATRICES
# Here a relation allows for rounding, and logic reads only as far as it needs.
_SCALAR = KNOWN - {"relation", "piecewise", "and", "or", "implies", *_OWN}
_OF_NUMBERS = {"pow", *OPERATORS} - {"abs", "sign"}  # these give a matrix no value


class Estimate(NamedTuple):
    holds: bool | None  # None if it has no value here
    is_allowed: bool = False  # the point meets the claim's facts
    is_exact: bool = False  # no integral or series was cut short

    @property
    def fails(self) -> bool:
        return self.holds is False and self.is_allowed and self.is_exact


class Estimator:
    """For claims that share their facts and most of their terms, as the mends of one step do."""

    def __init__(self, facts: tuple[Term, ...]) -> None:
        self._facts, self._points = facts, [Point(0, facts)]

    @property
    def work(self) -> int:
        return sum(point.work for point in self._points)

    def of(self, claim: Claim) -> Estimate:
        first = self._at(self._points[0], claim)
        if first.holds is None or (not first.holds and first.is_allowed):
            return first
        self._points += [] if self._points[1:] else [Point(1, self._facts)]
        found = first, self._at(self._points[1], claim)
        return max(found, key=lambda one: (one.fails, one.holds is False, one.holds is True))

    def _at(self, point: "Point", claim: Claim) -> Estimate:
        lhs = point.of(claim.lhs)
        if lhs is None or (rhs := point.of(claim.rhs)) is None or not np.size(lhs):
            return Estimate(None)
        if np.shape(lhs) != np.shape(rhs) and np.ndim(lhs) == np.ndim(rhs):
            return Estimate(None)
        sides = unfold(claim.lhs), unfold(claim.rhs)
        is_exact = not any(occurs(part, *sides) for part in point.truncated)
        gap, size = lhs - rhs, np.max(np.abs(lhs) + np.abs(rhs)) + 1e-2
        is_ordered = claim.relation != "=" and np.all(gap > 0 if ">" in claim.relation else gap < 0)
        holds = is_ordered or np.max(np.abs(gap)) < size * (1e-5 if is_exact else 2e-3)
        return Estimate(bool(holds), all(map(point.of, claim.given)), is_exact)


@lru_cache(maxsize=1024)
def estimate(claim: Claim) -> Estimate:
    return Estimator(claim.given).of(claim)


@lru_cache(maxsize=1 << 14)
def _random(*seed: object) -> float:
    return 0.55 + 0.4 * (crc32(repr(seed).encode()) * 0.6180339887 % 1)


@lru_cache(maxsize=1024)
def _slopes(trial: int, name: str, count: int) -> list[float]:
    return [9 * _random(trial, name, place) for place in range(count)]


def _difference(lhs: Term, rhs: Term) -> Term:
    """A page may set a matrix equal to 0, which cannot be subtracted from it."""
    return lhs if rhs is ZERO else rhs if lhs is ZERO else lhs - rhs


class Point:
    """Numbers but counts lie between ½ and 1, and square matrices are positive definite."""

    def __init__(
        self, trial: int, facts: Sequence[Term] = (), values: Mapping[Term, float] = {}
    ) -> None:
        self._trial, self._fixed, self._known = trial, dict(values), dict[object, Any]()
        self._moved: dict[object, float] = {}  # to meet the equations among the facts
        self._touched: dict[object, float] = {}
        self.work = self._limit = 0
        self.truncated: set[Term] = set()  # the integrals and series that it cut short
        if equations := tuple(fact for fact in facts if fact.op == "relation" and fact.data == "="):
            self._fixed, self._moved = self._meeting(trial, equations, *values.items())

    @staticmethod
    @lru_cache(maxsize=256)  # the attempts at a step, and the steps of a chain, share their facts
    def _meeting(
        trial: int, equations: tuple[Term, ...], *values: tuple[Term, float]
    ) -> tuple[dict[Term, float], dict[object, float]]:
        point = Point(trial, values=dict(values))
        for fact in equations:
            match fact:  # x̄ = … and s² = … are met by choosing x̄ and s
                case Term("relation", (Term("symbol") as name, value), "="):
                    point._fixed[name], point._known = point.of(value), {}
                case Term("relation", (Term("pow", (Term("symbol") as name, power)), value), "="):
                    point._fixed[name], point._known = point.of(value ** (1 / power)), {}
        point._solve([one for one in equations if not contains(one, *_DEAR) and not point.of(one)])
        return point._fixed, point._moved

    def _solve(self, equations: list[Term]) -> None:
        """Move the real numbers in them, by Gauss–Newton, until they hold."""

        def gaps(values: Any) -> Any:
            self._moved, self._known = dict(zip(leaves, values, strict=True)), {}
            found = [self.of(_difference(*one.args)) for one in equations]
            return np.concatenate([np.ravel(np.nan if gap is None else gap) for gap in found])

        leaves: dict[object, float] = {}
        self._touched = {}
        if not equations or not np.all(np.isfinite(gaps(()))) or len(self._touched) > _MOST_MOVED:
            return
        leaves = dict(self._touched)
        values = np.array([*leaves.values()])
        for _ in range(_MOST_ITERATIONS if leaves else 0):
            if np.max(np.abs(gap := gaps(values))) < 1e-12:
                return
            slopes = [(gaps(values + 1e-7 * unit) - gap) / 1e-7 for unit in np.eye(len(values))]
            if not np.all(np.isfinite(slopes)) or self.work > _MOST_WORK:
                break
            move = np.linalg.lstsq(np.transpose(slopes), gap, rcond=None)[0]
            values = values - move / max(1, 2 * np.max(np.abs(move / values)) * (values > 0).all())
        self._moved = {}

    def _leaf(self, *key: object) -> float:
        drawn = self._touched[key] = _random(self._trial, *key)
        return self._moved.get(key, drawn)

    def of(self, term: Term) -> Any:
        self._limit = self.work + _MOST_WORK
        with suppress(InputError, *_NO_VALUE), np.errstate(all="raise", under="ignore"):
            return self._value(unfold(term), {})
        return None

    def _value(self, term: Term, bound: dict[Term, float]) -> Any:
        key: object = term
        if bound and not term.free.isdisjoint(bound):
            key = term, *[pair for pair in bound.items() if pair[0] in term.free]
        if (found := self._known.get(key)) is None:
            self.work += 1
            if self.work > self._limit:
                raise OverflowError
            if term.op in _SCALAR:
                found = evaluate_node(term, [self._value(arg, bound) for arg in term.args])
                found = float(found) if term.op in _OF_NUMBERS else found
            else:
                found = self._worked_out(term, bound)
            self._known[key] = found
        return found

    def _worked_out(self, term: Term, bound: dict[Term, float]) -> Any:
        def value(part: Term) -> Any:
            return self._value(part, bound)

        def body(x: float) -> Any:
            return self._value(term.args[0], bound | {term.args[1]: x})

        if term.op in _OWN:
            return _OWN[term.op](*map(value, term.args))
        match term.op:
            case "symbol":
                given = bound.get(term, self._fixed.get(term))
                return self._symbol(term, [*map(value, term.args)]) if given is None else given
            case "index":
                key = term.args[0].data.name, *(round(value(i)) for i in term.args[1:])
                if term.shape:
                    return self._matrix(str(key), term.shape, [*map(value, term.shape)])
                is_whole = term.args[0].data.kind == "integer"
                return round(4 * _random(self._trial, *key)) if is_whole else self._leaf(*key)
            case "apply" if not isinstance(term.data, Conditioning):
                entries = [np.ravel(value(part)) for part in term.args]
                orders = [n for n, own in zip(term.data.orders, entries, strict=False) for _ in own]
                return self._applied(term.data, [float(x) for own in entries for x in own], orders)
            case "derivative":
                at = value(term.args[2])
                return (body(at + _STEP) - body(at - _STEP)) / 2 / _STEP
            case "sum" | "product" | "integral" | "measure":
                parts = self._weighted(body, self._nodes(term, value))
                return math.prod(parts) if term.op == "product" else sum(parts)
            case "greatest":
                return max(body(x) for x, _ in self._nodes(term, value))
            case "diagonal" | "table":
                parts = [body(i + 1) for i in range(int(value(term.args[2])))]
                return np.diag(parts) if term.op == "diagonal" else np.hstack(parts)
            case "explicit":
                return np.reshape([*map(value, term.args)], (-1, term.data))
            case "piecewise":
                return next(value(part) for part, when in cases_of(term) if value(when))
            case "provided" | "supported":
                return value(term.args[0])
            case "relation":
                gap = value(term.args[0]) - value(term.args[1])
                return (0 if abs(gap) < 1e-9 else np.sign(gap)) in ALLOWED_SIGNS[term.data]
            case "and" | "or":
                return (all if term.op == "and" else any)(map(value, term.args))
            case "implies":
                return not value(term.args[0]) or value(term.args[1])
            case "forall":
                if term.args[1].data.kind == "integer":
                    return all(map(body, (1, 2)))
                # Its functions are all positive. Of any other property, a point shows nothing.
                relations = [part for part in subterms(term) if part.op == "relation"]
                is_sign = all(p.args[0].op == "apply" and p.args[1] is ZERO for p in relations)
                return is_sign and all(part.data in (">", ">=") for part in relations)
        return {"finite": True, "smooth": True, "normalised": True}[term.op]

    def _weighted(self, body: Callable[[float], Any], nodes: Nodes) -> list[Any]:
        """It gives up once the second node shows that the rest would take too much work."""
        parts = []
        for place, (x, weight) in enumerate(nodes):
            before = self.work
            parts.append(body(x) * weight)
            if place == 1 and before + (self.work - before) * (len(nodes) - 1) > self._limit:
                self.work = self._limit
                raise OverflowError
        return parts

    def _symbol(self, symbol: Term, sizes: list[float]) -> Any:
        name = symbol.data.name
        if sizes:
            return self._matrix(name, symbol.args, sizes)
        if symbol.data.kind == "integer":
            return 2 + (name not in "ijkst") + (self._trial and _random(self._trial, name) > 0.75)
        return self._leaf(name) + 2 * (name in ("n", "N"))

    def _matrix(self, name: str, shape: tuple[Term, ...], sizes: list[float]) -> Any:
        rows, columns = map(int, sizes)
        draw = self._leaf if columns == 1 else partial(_random, self._trial)
        cells = np.reshape([draw(name, i) for i in range(rows * columns)], (rows, columns))
        if shape[0] is shape[1]:
            return cells @ cells.T / 8 + np.eye(rows)
        return cells + np.eye(rows, columns) * (columns > 1)

    def _applied(self, signature: Any, values: list[float], orders: list[int]) -> float:
        for place in (place for place, order in enumerate(orders) if order):
            lower = [order - (p == place) for p, order in enumerate(orders)]
            moved = ([x + h * (p == place) for p, x in enumerate(values)] for h in (_STEP, -_STEP))
            above, below = (self._applied(signature, one, lower) for one in moved)
            return (above - below) / 2 / _STEP

        def wave(xs: Any) -> float:
            slant = sum(map(operator.mul, _slopes(self._trial, signature.label.name, len(xs)), xs))
            return 1.3 + math.sin(slant / (1 + max(1, len(xs) - 2)) + math.prod(map(math.tanh, xs)))

        if not signature.density_on and not signature.margin:
            return wave(values) / 2.5
        members = signature.margin.members if signature.margin else (0,)
        count = len(signature.margin.sorts) if signature.margin else 1

        def total(fixed: dict[int, float]) -> float:
            axes = [(fixed[axis],) if axis in fixed else _GRID for axis in range(count)]
            return sum(wave([*xs, *values[len(members) :]]) for xs in product(*axes))

        self.work += 4 * 2**count
        return total(dict(zip(members, values, strict=False))) / total({})

    def _nodes(self, term: Term, value: Callable[[Term], float]) -> Nodes:
        """Where to take the body of a sum or an integral, and with what weights."""
        limits = term.args[2:]
        ends = [infinity_sign(e) * math.inf if infinity_sign(e) else value(e) for e in limits]
        is_whole = ends == [-math.inf, math.inf]
        functions = (part.data for part in subterms(term) if part.op == "apply")
        if not ends or (is_whole and any(one.density_on or one.margin for one in functions)):
            return [(x, 1) for x in _GRID]
        lower, upper = ends
        self.truncated |= {term} if term.op == "integral" or upper - lower > 60 else set()
        if term.op != "integral":
            return [(k, 1) for k in range(round(lower), round(min(upper, lower + 60)) + 1)]
        steps = [k / 10 for k in range(-30, 31)]
        if is_whole:
            return [(math.sinh(t), math.cosh(t) / 10) for t in steps]
        if math.isinf(upper - lower):
            start, sign = (lower, 1) if math.isinf(upper) else (upper, -1)
            spots = ((math.exp(1.2 * t - math.exp(-t)), 1.2 + math.exp(-t)) for t in steps)
            return [(start + sign * x, x * slope / 10) for x, slope in spots]
        spots = ((1 / (1 + math.exp(-3 * math.sinh(t))), 0.3 * math.cosh(t)) for t in steps)
        return [(lower + (upper - lower) * x, (upper - lower) * x * (1 - x) * w) for x, w in spots]
