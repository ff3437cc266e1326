"""A joint density, whose marginals and conditionals follow from it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations

from derive.errors import InputError
from derive.language.abstract import Margin, Signature, smooth
from derive.language.distributions import Distribution, abstract_law
from derive.language.logic import ForAll, all_of
from derive.language.probability import KL, E, Statistic
from derive.language.symbols import as_symbol
from derive.language.terms import Operand, Term, Variable, as_term

MAX_VARIABLES = 6


class Joint:
    """An arbitrary density of several variables, all of whose marginals are finite.

    With `p = Joint("p", x, z)`, the terms `p(x, z)`, `p(x)` and `p(z, given=x)` are its densities
    and `p.law(z, given=x)` is a distribution for `E` and `KL`.
    """

    def __init__(
        self,
        name: str,
        *variables: Operand,
        parameters: Sequence[Operand] = (),
        latex: str | None = None,
    ) -> None:
        self.label = Variable(name, latex=latex)
        self.variables = tuple(map(as_symbol, variables))
        self.parameters = tuple(map(as_symbol, parameters))
        if not 2 <= len(variables) <= MAX_VARIABLES:
            raise InputError(f"a joint density has from 2 to {MAX_VARIABLES} variables")
        if len({*self.variables, *self.parameters}) < len(variables) + len(parameters):
            raise InputError(f"the density {name} names one of its arguments twice")

    def __call__(
        self, *variables: Operand, given: Operand = (), at: Mapping[Term, Operand] | None = None
    ) -> Term:
        """The density of `variables`. `at` has values for any of them, such as `{z: zs[l]}`."""
        conditions = list(given) if isinstance(given, list | tuple) else [given]
        symbols = [as_term(variable) for variable in (*variables, *conditions)]
        if not variables or len(set(symbols) & set(self.variables)) < len(symbols):
            listed = ", ".join(map(str, self.variables))
            raise InputError(
                f"{self.label.name} takes some of {listed}, each once; use at= for values"
            )
        members = tuple(map(self.variables.index, symbols))
        sorts = tuple(variable.data.sort for variable in self.variables)
        arguments = [as_term((at or {}).get(s, s)) for s in (*symbols, *self.parameters)]
        signature = Signature(
            self.label,
            (0,) * len(arguments),
            len(self.parameters),
            len(conditions),
            sorts[members[0]] if len(variables) == 1 else None,
            Margin(sorts, members),
        )
        return Term("apply", tuple(arguments), signature)

    def law(self, variable: Operand, given: Operand = ()) -> Distribution:
        """The marginal or conditional distribution of one variable."""
        density = self(variable, given=given)
        return Distribution(density.args[0], abstract_law(density))

    def information(self, one: Operand, other: Operand) -> Term:
        """The mutual information I(one; other) = E_{p(one)}[KL(p(other | one) ‖ p(other))]."""
        meaning = E(self.law(one), KL(self.law(other, given=one), self.law(other)))
        names = (as_symbol(one).data, as_symbol(other).data)
        return Term("statistic", (meaning,), Statistic("I", labels=names))

    def _marginals(self) -> Iterator[Term]:
        for count in range(len(self.variables), 0, -1):
            yield from (self(*chosen) for chosen in combinations(self.variables, count))

    def is_positive(self) -> Term:
        """The hypothesis that it is positive everywhere, and so are its marginals."""
        return all_of(reduce(ForAll, density.args, density > 0) for density in self._marginals())

    def is_smooth_in(self, *parameters: Operand, order: int = 1) -> Term:
        """The hypothesis that it and its marginals are smooth in these parameters."""
        return all_of(smooth(density, list(parameters), order) for density in self._marginals())
