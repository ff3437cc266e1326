"""Laws whose density is a formula in other things, and the divergence that mixes two laws."""

from collections.abc import Sequence

from derive.errors import InputError
from derive.language.binding import free_symbols, fresh
from derive.language.calculus import Integral, Sum
from derive.language.distributions import Distribution, Law
from derive.language.functions import log
from derive.language.logic import Eq, ForAll, all_of
from derive.language.probability import KL, E, notation
from derive.language.symbols import as_symbol
from derive.language.terms import TRUE, Operand, Term, Variable, as_term, oo, total


def law_with_density(
    density: Term, x: Term, label: Variable, requires: Term = TRUE
) -> Distribution:
    """Its expectations are integrals against the formula, defined where `requires` holds."""
    parameters = tuple(other for other in free_symbols(density, requires) if other is not x)
    law = Law(label, x, parameters, density, (-oo, oo), requires, may_vanish=True)
    return Distribution(x, Term("distribution", parameters, (law, label)))


def _variable(value: Operand) -> Term:
    x = as_symbol(value)
    if x.shape or x.data.indices or x.data.declared or x.data.bounds or x.data.assumed:
        raise InputError(f"`{x}` must be a point, or a number with no sign or bounds declared")
    return x


def WithDensity(
    name: str, variable: Operand, density: Operand, latex: str | None = None
) -> Distribution:
    """The law with this density on the whole space. The claim's assumptions may make it one."""
    x, formula = _variable(variable), as_term(density)
    requires = ForAll(formula >= 0, x) & Eq(Integral(formula, x), 1)
    return law_with_density(formula, x, Variable(name, latex=latex), requires)


def Mixture(
    name: str, components: Sequence[tuple[Operand, Distribution]], over: Operand = None
) -> Distribution:
    """The sum of weight × law over `components` and, if given, over (k, first, last)."""
    pairs = list(components) if isinstance(components, Sequence) else []
    if not pairs or not all(
        isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[1], Distribution)
        for pair in pairs
    ):
        raise InputError("Mixture takes a list of (weight, law), such as [(w, p), (1 - w, q)]")
    x, weights = _variable(pairs[0][1].variable), [as_term(weight) for weight, _ in pairs]
    for weight, (_, law) in zip(weights, pairs, strict=True):
        if law.term.data[0].variable.data.sort != x.data.sort or x in weight.free | law.term.free:
            raise InputError(f"`{law}` and its weight must give a law of `{x}`, and not use it")
    density = total([weight * law(x) for weight, (_, law) in zip(weights, pairs, strict=True)])
    signs, mass = all_of(weight >= 0 for weight in weights), total(weights)
    if over is not None:
        density, signs, mass = Sum(density, over), ForAll(signs, over), Sum(mass, over)
    return law_with_density(density, x, Variable(name), signs & Eq(mass, 1))


def JS(p: Distribution, q: Distribution) -> Term:
    """The Jensen-Shannon divergence: the mean KL of the two laws from their even mixture."""
    if not (isinstance(p, Distribution) and isinstance(q, Distribution)) or p.variable.shape:
        raise InputError("JS takes two laws of one number or point")
    KL(p, q)  # refuses laws on different spaces
    x = fresh(p.term.data[0].variable, p.term.free | q.term.free)
    halves = [E(Distribution(x, law.term), log(2 * law(x) / (p(x) + q(x)))) for law in (p, q)]
    forms = "JS(%s ‖ %s)", r"\mathrm{JS}(%s\,\|\,%s)"
    return notation("JS", total(halves) / 2, (p.term, q.term), *forms)
