"""The greatest stationary value of an objective, by `diff` and `solve`."""

from functools import cache, lru_cache, partial
from typing import TypeAlias

import sympy

from derive.crosscheck.nodes import Expression
from derive.crosscheck.symbolic.context import BeyondSympyError, Point, breaks, number
from derive.crosscheck.symbolic.relations import KINKS, branches, holds, normal
from derive.crosscheck.symbolic.values import Evaluation
from derive.language.derivations import Maximum
from derive.language.symbols import as_symbol
from derive.language.terms import Term, as_term

# The value of each variable, in terms of the parameters.
Place: TypeAlias = dict[Expression, Expression]

_POINTS = 32
_MOST_VARIABLES = 4
_TIE = sympy.Float("1e-40")


class Search:
    """Points decide only which stationary place is highest. Each regime is then an identity."""

    def __init__(self, evaluation: Evaluation, maximum: Maximum) -> None:
        context = evaluation.context
        self._variables = {x: context.symbols[x] for x in map(as_symbol, maximum.over)}
        objective = evaluation.value(as_term(maximum.objective)).xreplace(context.solved)
        variables = tuple(self._variables.values())
        self.winners: list[tuple[Place, Point]] = []
        for point in context.points(_POINTS):
            parameters = tuple((x, value) for x, value in point.items() if x not in variables)
            place, values = _best(objective, variables, parameters)
            self.winners.append((place, point | values))
        # Each place that is the highest somewhere, with what is observed there.
        self.regimes: list[tuple[tuple[tuple[Term, Expression], ...], Expression]] = []

    def first_miss(self, observed: Expression, result: Expression) -> Point | None:
        """A point at which the result is not `observed` at the maximum; None if it always is."""
        pairs, reached = {}, set()
        for place, peak in self.winners:
            piece, choices = _branch_at(result, peak)
            if breaks(real_at(observed, peak), "=", real_at(piece, peak)):
                return peak
            pairs[_branch_at(observed, peak)[0].xreplace(place), piece] = place
            reached |= choices
        cases = {(kink, side) for kink in result.atoms(*KINKS) for side, _ in branches(kink)}
        if not pairs or cases - reached:
            raise BeyondSympyError("no point reached one of the result's cases")
        if not all(holds(value - piece, "=") for value, piece in pairs):
            raise BeyondSympyError("it did not reduce the difference to 0")
        regimes = {
            tuple((symbol, place[x]) for symbol, x in self._variables.items()): value
            for (value, _), place in pairs.items()
        }
        self.regimes = list(regimes.items())
        return None


def real_at(expression: Expression, point: Point) -> Expression:
    if (value := number(expression, point)) is None:
        raise BeyondSympyError("the result is not real at a point that is allowed")
    return value


@lru_cache(maxsize=16)
def _stationary_places(objective: Expression, variables: tuple[Expression, ...]) -> list[Place]:
    """Those of each smooth piece, and those along the ridge between two pieces."""
    kinks = [kink for kink in objective.atoms(*KINKS) if kink.has(*variables)]
    if len(variables) > _MOST_VARIABLES:
        raise BeyondSympyError(f"the objective has more than {_MOST_VARIABLES} variables")
    if not kinks:
        return _stationary(objective, variables)
    sides = [value for value, _ in branches(kinks[0])]
    if len(kinks) > 1 or len(sides) > 2 or isinstance(kinks[0], sympy.Piecewise):
        raise BeyondSympyError("the objective has more than one ridge")
    pieces = [objective.xreplace({kinks[0]: side}) for side in sides]
    places = [place for piece in pieces for place in _stationary(piece, variables)]
    gap, multiplier = sides[1] - sides[0], sympy.Symbol("Lagrange multiplier", real=True)
    solve = cache(partial(sympy.solve, simplify=False))  # mirror images give the same equation
    for place in _stationary(pieces[0] - multiplier * gap, variables):
        for root in solve(normal(gap.xreplace(place)), multiplier):
            places.append({x: value.xreplace({multiplier: root}) for x, value in place.items()})
    return places


def _stationary(objective: Expression, variables: tuple[Expression, ...]) -> list[Place]:
    slopes = [sympy.numer(sympy.together(objective.diff(x))) for x in variables]
    places = []
    for solution in sympy.solve(slopes, variables, dict=True, simplify=False, check=False):
        # The objective is constant along a family of solutions, so one member stands for all.
        member = {x: sympy.S.One for x in variables if x not in solution}
        place = {x: sympy.factor(solution.get(x, x).xreplace(member)) for x in variables}
        if not any(x.is_positive and value.is_nonpositive for x, value in place.items()):
            places.append(place)
    # Of two mirror images the first is shown, so let it be the one with fewer minus signs.
    return sorted(
        places, key=lambda place: sum(v.as_coeff_Mul()[0].is_negative for v in place.values())
    )


@lru_cache(maxsize=1024)  # the formulas of a derivation share an objective and its points
def _best(
    objective: Expression,
    variables: tuple[Expression, ...],
    parameters: tuple[tuple[Expression, Expression], ...],
) -> tuple[Place, Point]:
    """Which place is highest at these parameters, and the values of the variables there."""
    winner, highest, point = None, -sympy.oo, dict(parameters)
    for place in _stationary_places(objective, variables):
        values = {}
        for x, formula in place.items():
            if (value := number(formula, point)) is None or (x.is_positive and value <= 0):
                break
            values[x] = value
        else:
            height = number(objective, point | values)
            if height is not None and height > highest + _TIE:
                winner, highest = (place, values), height
    if winner is None:
        raise BeyondSympyError("it found no stationary point")
    return winner


def _branch_at(expression: Expression, point: Point) -> tuple[Expression, set[Expression]]:
    """The smooth piece that holds at a point, and the choices of a branch that led to it."""
    choices = set()
    for kink in sympy.ordered(expression.atoms(*KINKS)):
        value = real_at(kink, point)
        sides = [(side, number(side, point)) for side, _ in branches(kink)]
        choices.add((kink, next(s for s, v in sides if v is not None and abs(v - value) < _TIE)))
    while expression.has(*dict(choices)):
        expression = expression.xreplace(dict(choices))
    return expression, choices
