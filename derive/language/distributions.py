"""Families of distributions, named or abstract."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from derive.errors import InputError
from derive.language.abstract import Signature, smooth
from derive.language.binding import fresh
from derive.language.logic import ForAll, all_of, as_formula, is_integer, rebind
from derive.language.symbols import as_arguments, as_parameters, as_symbol, integer
from derive.language.terms import TRUE, Kind, Operand, Term, Variable, as_term, oo


@dataclass(frozen=True)
class Law:
    """A density as a template: the data of a `distribution` term, with its label."""

    name: Variable
    variable: Term = field(repr=False)
    parameters: tuple[Term, ...] = field(repr=False)
    density: Term = field(repr=False)
    support: tuple[Term, Term] = field(repr=False)  # open for a real variable, else closed
    requires: Term = field(repr=False)
    is_unchecked: bool = field(default=False, repr=False)  # it may fail to be a density
    may_vanish: bool = field(default=False, repr=False)  # within its support

    @property
    def is_abstract(self) -> bool:
        return self.density.op == "apply" and self.density.data.density_on is not None


@dataclass(frozen=True)
class Distribution:
    """A variable and its law. Calling it gives the density, or the mass function."""

    variable: Term
    term: Term  # distribution(*parameters), with the data (law, label or None)

    def __post_init__(self) -> None:
        if self.variable.data.indices:
            raise InputError(f"`{self.variable}` is a family of symbols; draw it with Independent")

    def __call__(self, x: Operand) -> Term:
        return Term("density", (self.term, as_term(x)))

    def __repr__(self) -> str:
        return f"{self.variable} ~ {self.term}"

    def bind(self, body: Term) -> tuple[Term, Term]:
        """The body and the variable of an expectation, the variable being of the law's kind."""
        kind = self.term.data[0].variable.data.kind
        return (body, self.variable) if kind == "point" else rebind(body, self.variable, kind)


def abstract_law(density: Term, values: tuple[Term, ...] | None = None) -> Term:
    """The `distribution` of a density of symbols, with `values` for all but the first."""
    x, *others = density.args
    law = Law(density.data.label, x, tuple(others), density, (-oo, oo), TRUE)
    return Term("distribution", law.parameters if values is None else values, (law, law.name))


def _is_whole(symbol: Term) -> Term:
    indices = tuple(integer(f"i{place}") for place in range(symbol.data.indices))
    return reduce(ForAll, indices, is_integer(symbol[indices] if indices else symbol))


class Family:
    """A family of distributions, given by its density or mass function and its support.

    >>> Rayleigh = Family("Rayleigh", x, [s], x / s**2 * exp(-x**2 / (2 * s**2)),
    ...                   support=(0, oo), requires=[s > 0])  # doctest: +SKIP
    """

    def __init__(
        self,
        name: str,
        variable: Operand,
        parameters: Sequence[Operand],
        density: Operand,
        *,
        support: tuple[Operand, Operand] = (-oo, oo),
        requires: Sequence[Operand] = (),
        discrete: bool = False,
        latex: str | None = None,
    ) -> None:
        from derive.language.claims import declarations

        kind: Kind = "integer" if discrete else "real"
        body, bound = rebind(as_term(density), as_symbol(variable), kind)
        symbols = as_parameters(name, [variable, *parameters])[1:]
        lower, upper = map(as_term, support)
        # The density is checked at whole values of these alone, but any term can be passed.
        whole = [_is_whole(symbol) for symbol in symbols if symbol.data.kind == "integer"]
        conditions = all_of([*whole, *declarations(*symbols), *map(as_formula, requires)])
        stray = ((body.free - {bound}) | lower.free | upper.free | conditions.free) - set(symbols)
        if stray:
            names = ", ".join(sorted(map(str, stray)))
            raise InputError(f"the family {name} uses {names}, which is not among its parameters")
        label = Variable(name, latex=latex)
        self.law = Law(label, bound, symbols, body, (lower, upper), conditions, is_unchecked=True)

    def is_normalised(self) -> Term:
        """The hypothesis that the density is ≥ 0 and has total mass 1, where that is not proved."""
        return Term("normalised", (), self.law)

    def __call__(
        self, variable: Operand, *parameters: Operand, name: str | None = None
    ) -> Distribution:
        """The member with these parameters, as the law of `variable`. It prints as `name`."""
        if len(parameters) != len(self.law.parameters):
            expected = ", ".join(map(str, self.law.parameters))
            raise InputError(f"{self.law.name.name} takes a variable and then {expected}")
        label = None if name is None else Variable(name)
        values = as_arguments(self.law.name.name, self.law.parameters, parameters)
        return Distribution(as_symbol(variable), Term("distribution", values, (self.law, label)))


class Density(Distribution):
    """An arbitrary density of `variable`: at each value of the rest, ≥ 0 and of integral 1."""

    def __init__(
        self,
        name: str,
        variable: Operand,
        *,
        given: Sequence[Operand] = (),
        parameters: Sequence[Operand] = (),
        latex: str | None = None,
    ) -> None:
        bound = as_symbol(variable)
        others = tuple(map(as_symbol, [*given, *parameters]))
        if len({bound, *others}) <= len(others):
            raise InputError(f"the density {name} names one of its arguments twice")
        label, space = Variable(name, latex=latex, space=self._of(bound, *others)), bound.data.sort
        signature = Signature(label, (0,) * (1 + len(others)), len(parameters), len(given), space)
        super().__init__(bound, abstract_law(Term("apply", (bound, *others), signature)))

    def _of(self, *variables: Term) -> str:
        """What tells p(x) from p(z), which authors write for two densities."""
        return " ".join(x.data.name for x in variables)

    def __call__(self, x: Operand, given: Sequence[Operand] | None = None) -> Term:
        """The density at `x`. `given` has other values for the variables after the bar."""
        signature, others = self.term.data[0].density.data, self.term.args
        if given is not None:
            if len(given) != signature.conditions:
                raise InputError(f"{self.term} is conditioned on {signature.conditions} value(s)")
            others = (*map(as_term, given), *others[signature.conditions :])
        return Term("apply", (as_term(x), *others), signature)

    def is_positive(self) -> Term:
        """The hypothesis that its support is the whole space, whatever the parameters."""
        return reduce(ForAll, (*self.term.args, self.variable), self(self.variable) > 0)

    def is_smooth_in(self, *variables: Operand, order: int = 1) -> Term:
        """The assumption that it is `order` times continuously differentiable in `variables`."""
        return smooth(self(self.variable), list(variables), order)


class NamedDensity(Density):
    """One that its name and the sorts of its arguments identify, whatever those are called."""

    def _of(self, *variables: Term) -> str:
        return ""


def variable_for(distribution: Term, taken: frozenset[Term]) -> Term:
    """A new variable to integrate a `distribution` term over."""
    return fresh(distribution.data[0].variable, taken | distribution.free)
