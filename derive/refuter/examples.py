"""Concrete functions and densities to stand for abstract ones. All are smooth in real arguments."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from derive.language.abstract import Margin, Signature
from derive.language.binding import transform
from derive.language.functions import exp, sqrt
from derive.language.terms import TRUE, Term, Variable, number, pi, product, total

OF_VECTORS = "vectors"  # the `space` of the label of a function whose arguments were vectors
_SHAPES: tuple[Callable[[Term], Term], ...] = (
    lambda s: s,
    lambda s: s**2,
    exp,
    lambda s: 1 / (1 + s**2),
    lambda s: s**3,
)


def _mixed(arguments: Sequence[Term], first_weight: int) -> Term:
    """A combination with distinct weights, so that swapped arguments show."""
    weighted = enumerate(arguments, first_weight)
    return total([argument if weight == 1 else weight * argument for weight, argument in weighted])


def function(signature: Signature, arguments: Sequence[Term], rank: int, variant: int) -> Term:
    """The `rank`-th function of a claim. Its two coefficients are left to the search."""
    offset, factor = (
        Term("symbol", (), Variable(f"{signature.label.name}.{role}", serial=-1)) for role in "ab"
    )
    inner = _mixed(arguments, 1)
    if signature.label.space == OF_VECTORS and variant % 5 < 4:
        # Hypotheses about all vectors can be checked of a quadratic. A round one makes them tight.
        squares = total([argument * argument for argument in arguments])
        skew = inner * (arguments[-1] + rank + 1) if (variant + rank) % 2 else number(0)
        return offset + factor * number(Fraction(1, 2)) * (squares + skew)
    if len(arguments) > 1 and variant % 2:
        inner = inner + product(list(arguments))
    return offset + factor * _SHAPES[(variant + rank) % len(_SHAPES)](inner)


def positive_function(arguments: Sequence[Term], rank: int, variant: int) -> Term:
    """A search would seldom find coefficients that make several functions positive at once."""
    size = 1 + rank + (_mixed(arguments, 1) - rank) ** 2
    return 1 / size if (variant + rank) % 2 else size


def _normal(x: Term, mean: Term, variance: int) -> Term:
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * variance * pi)


def density(kind: str, arguments: Sequence[Term], rank: int, variant: int, points: int) -> Term:
    """Positive everywhere, and of total mass 1 in its first argument whatever the others are."""
    x, shift = arguments[0], _mixed([*arguments[1:]], 1)
    n = rank + variant
    if kind == "point":

        def weight(z: Term) -> Term:
            return 1 + (z * z + 1) * (shift + (n + 1) * z - rank) ** 2

        return weight(x) / total([weight(number(z)) for z in range(points)])
    if kind == "integer":
        ratio = 1 / (2 + n + shift**2)
        return (1 - ratio) / (1 + ratio) * ratio ** abs(x - n)
    if variant % 3 == 2:  # skewed, and with two modes
        third = number(Fraction(1, 3))
        return third * _normal(x, shift, 1) + 2 * third * _normal(x, n + 2 - shift, 2)
    return _normal(x, shift + n, 1 + n)


def marginal(
    margin: Margin, arguments: Sequence[Term], rank: int, variant: int, points: int
) -> Term:
    """Of a mixture of two products, in which to marginalise is to leave factors out."""
    parameters = arguments[len(margin.members) :]

    def component(first_rank: int) -> Term:
        factors = [
            density(margin.sorts[m][0], [x, *parameters], first_rank + m, variant, points)
            for m, x in zip(margin.members, arguments, strict=False)
        ]
        return product(factors)

    return (component(rank) + 2 * component(rank + 3)) / 3


# Independent tosses, each 0 or 1, with their chances of 1. An outcome has one bit for each.
COINS = {
    Term("symbol", (), Variable(f"coin_{place}", space="argument")): Fraction(*heads)
    for place, heads in enumerate([(1, 2), (1, 5), (1, 10)], start=1)
}


def tosses(outcome: int) -> dict[Term, Term]:
    return {coin: number(outcome >> place & 1) for place, coin in enumerate(COINS)}


def chance(outcome: int) -> Term:
    chances = (p if outcome >> place & 1 else 1 - p for place, p in enumerate(COINS.values()))
    return number(math.prod(chances))


def chance_of_heads(coin: Term) -> Term:
    return Term("symbol", (), Variable(f"P({coin} = 1)"))


def random_variable(member: Term, rank: int, shares: bool) -> Term:
    """Its coefficients are left to the search. One that shares also depends on the first toss."""
    coins = list(COINS)
    a, b, c = (Term("symbol", (), Variable(f"{member}.{role}", serial=-1)) for role in "abc")
    own = a + b * coins[rank % len(coins)]
    return own + c * coins[0] if shares and rank else own


def for_examples(term: Term) -> Term:
    """Example densities are positive, and `families` examines each family beforehand."""
    return transform(term, _for_examples, ("supported", "provided", "normalised"))


def _for_examples(term: Term) -> Term:
    if term.op == "supported":
        weighted, positive = term.args[0].args[:2]
        weight = positive.args[0]
        parts = weight.args if weight.op == "div" else (weight,)
        is_example = all(type(part.data) is Signature and part.data.is_density for part in parts)
        return weighted if is_example else term.args[0]
    if term.op == "provided" and term.args[1] is TRUE:
        return term.args[0]
    return TRUE if term.op == "normalised" else term
