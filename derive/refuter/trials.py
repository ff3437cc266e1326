"""The verdict at one point. This is the only place where a witness is certified."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from flint import arb

from derive.evaluation.balls import Number, Undecided, Undefined, precision, satisfies
from derive.language.binding import contains, substitute, subterms, transform
from derive.language.terms import Term, call
from derive.refuter.budget import Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.germs import Divergent
from derive.refuter.problems import Problem
from derive.refuter.roots import rational

Point: TypeAlias = dict[Term, Number]

FIFTY_DIGITS = 1e-50
_LOOSEST = 1e-9  # a wider enclosure is no evidence
_ROUNDING = 2.0**-48  # of a float, with room for a few operations and for printing 15 digits
_UNBOUNDED = ("integral", "sum", "product", "limit")


class Status(Enum):
    EXCLUDED = auto()  # the assumptions do not allow the point, or may not
    UNDECIDED = auto()
    UNDEFINED = auto()
    FAILS = auto()
    DOUBTFUL = auto()  # a strict inequality between sides that no precision tells apart
    AGREES = auto()


@dataclass(frozen=True)
class Trial:
    status: Status
    lhs: Number = None
    rhs: Number = None
    error: float = 0.0  # of an agreement: how far apart the sides may be, over max(1, |side|)
    side: str = ""  # "left" or "right": the one that is undefined

    @property
    def is_open(self) -> bool:
        return self.status in (Status.UNDECIDED, Status.DOUBTFUL)


def is_modest(point: Point) -> bool:
    return all(number.height_bits() <= 4 for number in point.values())


def trial(problem: Problem, point: Point, budget: Budget, precisions: Sequence[int]) -> Trial:
    if any(x.data.kind == "integer" and number.q != 1 for x, number in point.items()):
        return Trial(Status.EXCLUDED)
    for bits in precisions:
        with precision(bits):
            outcome, is_final = _at_precision(problem, point, budget)
        if is_final:
            break
    return outcome


def _at_precision(problem: Problem, point: Point, budget: Budget) -> tuple[Trial, bool]:
    value = Evaluator(problem.constants | point, budget)
    try:
        if not all(map(value, problem.facts)) or value.presumed:
            return Trial(Status.EXCLUDED), True
    except (Undefined, Undecided) as obstacle:
        return Trial(Status.EXCLUDED), isinstance(obstacle, Undefined)

    lhs, rhs = _side_value(problem.lhs, value), _side_value(problem.rhs, value)
    if side := _undefined_side(problem, lhs, rhs):
        return Trial(Status.UNDEFINED, side=side), True
    if isinstance(lhs, ArithmeticError) or isinstance(rhs, ArithmeticError):
        return Trial(Status.UNDECIDED), False
    try:
        if satisfies(lhs - rhs, problem.relation):
            return Trial(Status.AGREES, lhs, rhs), True
    except Undecided:
        return _overlapping(problem, point, lhs, rhs), False
    if value.presumed and not is_modest(point):  # a tiny unknown can hide that there is no limit
        return Trial(Status.UNDECIDED), False
    if problem.has_decimals and not _fails_beyond_rounding(problem, point, budget):
        error = _error(lhs, rhs)
        status = Status.AGREES if error < _LOOSEST and "=" in problem.relation else Status.UNDECIDED
        return Trial(status, lhs, rhs, error), True
    return Trial(Status.FAILS, lhs, rhs), True


def _side_value(side: Term, value: Evaluator) -> Number | ArithmeticError:
    try:
        return value(side)
    except (Undefined, Undecided) as obstacle:
        return obstacle


def _undefined_side(problem: Problem, lhs: Number, rhs: Number) -> str:
    """A side that has no value, unless the claim can be read as one about ±∞."""
    sides = {"left": (problem.lhs, lhs, rhs, ">"), "right": (problem.rhs, rhs, lhs, "<")}
    for name, (term, side, other, upwards) in sides.items():
        if not isinstance(side, Undefined):
            continue
        if not contains(term, *_UNBOUNDED):
            return name
        if not isinstance(other, ArithmeticError):
            direction = side.direction if isinstance(side, Divergent) else 0
            needed = 1 if problem.relation[0] == upwards else -1
            if problem.relation == "=" or direction == -needed:
                return name
    return ""


def _error(lhs: Number, rhs: Number) -> float:
    return float(arb(lhs - rhs).abs_upper() / arb(lhs).abs_lower().max(arb(1)))


def _overlapping(problem: Problem, point: Point, lhs: Number, rhs: Number) -> Trial:
    if "=" in problem.relation:
        error = _error(lhs, rhs)
        return Trial(Status.AGREES if error < _LOOSEST else Status.UNDECIDED, lhs, rhs, error)
    values = {x: rational(number) for x, number in point.items()}
    if substitute(problem.lhs, values) is substitute(problem.rhs, values):
        return Trial(Status.UNDECIDED if problem.has_decimals else Status.FAILS, lhs, rhs)
    return Trial(Status.DOUBTFUL if is_modest(point) else Status.UNDECIDED, lhs, rhs)


def _fails_beyond_rounding(problem: Problem, point: Point, budget: Budget) -> bool:
    """Whether it still fails with each decimal, and each symbol that one may fix, blurred."""
    exact = Evaluator(point, budget)
    sides = [transform(side, _with_exact_exponent, ["pow"]) for side in (problem.lhs, problem.rhs)]
    loose = {part for part in subterms(*sides) if part.op == "decimal"}
    if any(contains(fact, "decimal") for fact in problem.facts):
        loose |= {x for fact in problem.facts for x in fact.free if x.data.kind == "real"}
    blurred = Evaluator(point | {x: exact(x) * arb(1, _ROUNDING) for x in loose}, budget)
    try:
        return not satisfies(blurred(sides[0]) - blurred(sides[1]), problem.relation)
    except (Undefined, Undecided):
        return False


def _with_exact_exponent(term: Term) -> Term:
    """x**2.0 is a square. Blurred, it would be undefined for a negative x."""
    if term.args[1].op == "decimal" and term.args[1].data % 1 == 0:
        return call("pow", term.args[0], term.args[1].data)
    return term
