"""Rules for inequalities: increasing maps, the mean value theorem and concavity."""

from derive.kernel.algebra.functions import CONTINUOUS
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.kernel.signs.axioms import MONOTONE
from derive.language.binding import substitute, subterms
from derive.language.functions import exp, log, provided
from derive.language.logic import MIRRORED, Eq, Ne, finite, relation, within
from derive.language.terms import ZERO, Term, infinity_sign

MEAN_VALUE = lemma(
    "Mean value theorem",
    r"f(b) - f(a) = f'(\xi)\,(b - a)",
    "For some ξ between a and b, if f is differentiable between them and continuous at both.",
)
CONCAVITY = lemma(
    "A concave function lies above its chords",
    r"f'' \le 0 \implies f(x) \ge \min(f(a), f(b))",
    "For a ≤ x ≤ b, if f is twice differentiable between a and b and continuous at both.",
)
WEAK = {"<": "<=", "<=": "<=", "=": "=", ">=": ">=", ">": ">="}


def _sign_of(goal: Goal, difference: Term) -> str:
    """Check that the goal compares `difference` with 0, and say how."""
    require(goal.formula.op == "relation", "it is not a relation")
    lhs, rhs = goal.formula.args
    goal.establish(Eq(lhs - rhs, difference))
    return str(goal.formula.data)


@RULES.on("compare")
def _compare(goal: Goal, scale: Term, left: Term, right: Term, by: str | int = 1) -> list[Goal]:
    """For lhs - rhs = scale·(left - right), compare their logs, exponentials or powers instead."""
    sign = _sign_of(goal, scale * (left - right))
    goal.establish(scale > 0)
    sides, needed = (left, right), []
    if by in ("log", "exp"):
        goal.scope.uses(MONOTONE)
        one, other = map(log if by == "log" else exp, sides)
    else:
        require(isinstance(by, int) and by > 0, "{!r} does not name an increasing function", by)
        one, other = (side if by == 1 else side**by for side in sides)
        needed = [] if int(by) % 2 else [side >= 0 for side in sides]
    return [Goal(goal.scope, formula) for formula in [*needed, relation(one, sign, other)]]


def is_continuous(body: Term, x: Term) -> bool:
    """Whether it is continuous in x on any set on which it is defined."""
    return all(
        part.op in CONTINUOUS or (part.op == "pow" and x not in part.args[1].free)
        for part in subterms(body)
        if x in part.free
    )


class _Function:
    """A function of a fresh variable, whose value at `at` the goal compares with 0."""

    def __init__(self, goal: Goal, body: Term, variable: Term, at: Term, *ends: Term) -> None:
        is_real = variable.op == "symbol" and variable.data.kind == "real"
        require(is_real and not variable.args and not variable.data.indices, "not a real variable")
        self.goal, self.at = goal, at
        self.x = goal.scope.fresh(variable, goal.formula, body, at, *ends)
        self.body = substitute(body, {variable: self.x})
        require(is_continuous(self.body, self.x), "`{}` is not plainly continuous", body)
        goal.establish(finite(at))
        self.sign = _sign_of(goal, substitute(self.body, {self.x: at}))
        require(self.sign in WEAK, "it is not an order or an equation")

    def value(self, end: Term) -> Term:
        """Its value at an end or, if that may be undefined, its limit from the side of `at`."""
        scope, infinite = self.goal.scope, infinity_sign(end)
        if not infinite:
            self.goal.establish(finite(end))
            if scope.establishes(finite(value := substitute(self.body, {self.x: end}))):
                return value
        from_above = infinite < 0 or (not infinite and scope.holds(end < self.at))
        if not infinite and not from_above:
            self.goal.establish(end > self.at)
        return Term("limit", (self.body, self.x, end), "+" if from_above else "-")

    def between(self, lower: Term, upper: Term, order: int, sign: str) -> list[Goal]:
        """That a derivative exists and has a sign on an open interval, unless that is empty."""
        scope, ends = self.goal.scope, (infinity_sign(lower), infinity_sign(upper))
        if ends[0] > 0 or ends[1] < 0 or (not any(ends) and scope.holds(lower >= upper)):
            return []
        slope, exists = self.body, []
        for _ in range(order):
            exists.append(finite(slope))
            slope = derivative(slope, self.x)
        for condition in reversed(exists):
            slope = provided(slope, condition)
        inside = scope.about(self.x, within(self.x, lower, upper, "<"))
        return [Goal(inside, relation(slope, sign, ZERO))]

    def at_end(self, end: Term, strictly: bool) -> Goal:
        """A strict derivative makes up for equality at an end, if `at` is not that end."""
        if strictly and not infinity_sign(end):
            self.goal.establish(Ne(end, self.at))
        sign = WEAK[self.sign] if strictly else self.sign
        return Goal(self.goal.scope, relation(self.value(end), sign, ZERO))


@RULES.on("mean value")
def _mean_value(
    goal: Goal, body: Term, variable: Term, at: Term, start: Term, strictly: bool = False
) -> list[Goal]:
    """The goal holds at `start`, and the function moves the right way from there to `at`."""
    function = _Function(goal, body, variable, at, start)
    sign = function.sign if strictly else WEAK[function.sign]
    goal.scope.uses(MEAN_VALUE)
    return [
        function.at_end(start, strictly),
        *function.between(start, at, 1, sign),
        *function.between(at, start, 1, MIRRORED[sign]),
    ]


@RULES.on("chord")
def _chord(
    goal: Goal,
    body: Term,
    variable: Term,
    at: Term,
    ends: tuple[Term, Term],
    strictly: bool = False,
) -> list[Goal]:
    """The goal holds at both ends, and the function bends the right way between them."""
    lower, upper = ends
    function = _Function(goal, body, variable, at, lower, upper)
    sign = function.sign if strictly else WEAK[function.sign]
    require(infinity_sign(lower) <= 0 <= infinity_sign(upper), "the ends are in the wrong order")
    goal.establish(within(at, lower, upper, "<="))
    goal.scope.uses(CONCAVITY)
    at_ends = [function.at_end(end, strictly) for end in ends]
    return [*at_ends, *function.between(lower, upper, 2, MIRRORED[sign])]
