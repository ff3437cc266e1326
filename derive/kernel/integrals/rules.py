"""Rules that add an equation between integrals. A tactic suggests what they check."""

from derive.kernel.calculus.limits import diverges
from derive.kernel.integrals.intervals import ADDITIVITY
from derive.kernel.integrals.ranges import cut_at, enter, is_forwards
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.language.binding import instantiate
from derive.language.logic import Eq, finite, within
from derive.language.terms import ZERO, Term, infinity_sign

SUBSTITUTION = lemma(
    "Change of variable",
    r"\int_{g(I)} f(x) \, \mathrm{d}x = \int_I f(g(u)) \, |g'(u)| \, \mathrm{d}u",
    "For g with a derivative of one strict sign on the interval I. If either side converges "
    "absolutely, so does the other.",
)
FUNDAMENTAL = lemma(
    "Fundamental theorem of calculus",
    r"\int_a^b F'(x) \, \mathrm{d}x = \lim_{x \uparrow b} F(x) - \lim_{x \downarrow a} F(x)",
    "For F differentiable on (a, b), if the integral converges absolutely. It does if F′ keeps "
    "one sign and the limits are finite. If F is integrable too, it tends to 0 at an infinite end.",
)


def _require_range(scope: Scope, integral: Term) -> None:
    require(integral.op == "integral", "`{}` is not an integral over an interval", integral)
    require(integral.args[1].data.kind == "real", "`{}` is not over a real variable", integral)
    for end in integral.args[2:]:
        if not infinity_sign(end):
            scope.establish(finite(end))
    require(is_forwards(scope, integral), "the range of `{}` may be empty", integral)


def _limits(function: Term, x: Term, integral: Term) -> list[Term]:
    """From inside the range, at its lower and its upper end."""
    ends = zip(integral.args[2:], "+-", strict=True)
    return [Term("limit", (function, x, end), side) for end, side in ends]


def has_one_sign(scope: Scope, integral: Term) -> bool:
    inside, _, body = enter(scope, integral)
    return inside.holds(body >= 0) or inside.holds(body <= 0)


@RULES.on("antiderivative")
def _antiderivative(goal: Goal, integral: Term, primitive: Term) -> list[Goal]:
    """`primitive` is written in the integral's own variable."""
    scope = goal.scope
    _require_range(goal.scope, integral)
    of_primitive = Term("integral", (primitive, *integral.args[1:]))
    inside, x, body = enter(scope, integral, primitive)
    function = instantiate(of_primitive, x)
    inside.establish(Eq(Term("derivative", (function, x, x), "d"), body))
    converges = scope.establishes(finite(integral))
    require(converges or has_one_sign(scope, integral), "could not show that {}", finite(integral))
    values = []
    for limit in _limits(function, x, integral):
        if not scope.gaps(limit):
            values.append(limit)
        elif converges and infinity_sign(limit.args[2]) and not scope.gaps(of_primitive):
            values.append(ZERO)
        else:
            raise RejectedError("could not show that {}", finite(limit))
    scope.uses(FUNDAMENTAL)
    return [goal.assuming(Eq(integral, values[1] - values[0]))]


def _tends_to(scope: Scope, limit: Term, end: Term) -> bool:
    if infinity_sign(end):
        return diverges(scope, limit, infinity_sign(end))
    return scope.establishes(Eq(limit, end))


def changed(scope: Scope, integral: Term, change: Term) -> Term:
    """The body of the integral `change` is the old variable in the new, over the new range."""
    _require_range(scope, integral)
    _require_range(scope, change)
    inside, u, old = enter(scope, change, integral)
    slope = Term("derivative", (old, u, u), "d")
    side = 1 if inside.establishes(slope > 0) else -1 if inside.establishes(slope < 0) else 0
    require(side, "`{}` is not known to be strictly monotone", old)
    for limit, end in zip(_limits(old, u, change), integral.args[2:][::side], strict=True):
        require(_tends_to(scope, limit, end), "could not show that {} is {}", limit, end)
    body = instantiate(integral, old) * (side * slope)
    return Term("integral", (body, u, *change.args[2:]))


@RULES.on("substitution")
def _substitution(goal: Goal, integral: Term, change: Term) -> list[Goal]:
    other = changed(goal.scope, integral, change)
    if not goal.scope.establishes(finite(other)):
        goal.establish(finite(integral))
    goal.scope.uses(SUBSTITUTION)
    return [goal.assuming(Eq(integral, other))]


@RULES.on("additivity")
def _additivity(goal: Goal, integral: Term, point: Term) -> list[Goal]:
    _require_range(goal.scope, integral)
    goal.establish(finite(point) & within(point, integral.args[2], integral.args[3], "<="))
    parts = cut_at(integral, point)
    if not goal.scope.establishes(finite(parts)):
        goal.establish(finite(integral))
    goal.scope.uses(ADDITIVITY)
    return [goal.assuming(Eq(integral, parts))]
