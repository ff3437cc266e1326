"""Bounds on an integrand that hold for all values of a parameter near a point."""

from dataclasses import dataclass

from derive.kernel.algebra.factors import exponent_of
from derive.kernel.algebra.poly import Monomial, Poly, read, single, to_term
from derive.kernel.calculus.derivatives import derivative_at
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope
from derive.kernel.signs.conditions import sign_in
from derive.language.binding import substitute
from derive.language.functions import exp
from derive.language.terms import ONE, Term, number, product, total

_BOUNDED = frozenset({"sin", "cos", "atan", "erf", "erfc", "tanh", "sign"})


@dataclass(frozen=True)
class Majorant:
    """Each bound is free of the parameter, and holds up to a factor that is free of x."""

    scope: Scope
    inside: Scope  # with the parameter near `at`, and x in its range
    x: Term
    parameter: Term
    at: Term

    def of(self, poly: Poly) -> Term:
        """Raises `RejectedError` if it finds none."""
        parts = poly.split(self.x)
        for coefficient in parts.values():
            self._settled(coefficient)
        return total([self._product(monomial) for monomial in parts])

    def _settled(self, coefficient: Poly) -> Term:
        """The value at the point, where it must be continuous."""
        term = to_term(coefficient)
        if self.scope.gaps(derivative_at(term, self.parameter, self.at)):
            raise RejectedError("`{}` may not be continuous", term)
        return substitute(term, {self.parameter: self.at})

    def _product(self, monomial: Monomial) -> Term:
        fixed = frozenset(pair for pair in monomial if self.parameter not in pair[0].free)
        powers = dict(monomial - fixed)
        factors = [self._exponential(exponent_of(monomial))]
        for atom in single(monomial).atoms:
            if atom.op != "exp" and atom in powers:
                power = powers[atom]
                factors.append(self._atom(atom, power > 0) ** number(max(power, -power)))
        rest = frozenset(pair for pair in fixed if pair[0].op != "exp")
        return product([abs(to_term(single(rest))), *factors])

    def _exponential(self, exponent: Poly) -> Term:
        """Near the point, each coefficient is within any chosen margin of its value there."""
        parts = []
        for moving, coefficient in exponent.split(self.x).items():
            statistic, value = to_term(single(moving)), self._settled(coefficient)
            if self.parameter in statistic.free:
                raise RejectedError("`{}` mixes the variable and the parameter", statistic)
            parts.append(value * statistic)
            if self.parameter in coefficient.free:
                side = sign_in(self.scope, self.scope.value(value))
                parts.append((side * value / 2 if side else ONE) * abs(statistic))
        return exp(total(parts))

    def _atom(self, atom: Term, is_above: bool) -> Term:
        """A bound on the atom, or on its reciprocal."""
        if atom.op in _BOUNDED and is_above:
            return ONE
        if atom.op in ("group", "radicand", "abs"):
            base = read(atom.args[0])
            return self.of(base) if is_above else self._reciprocal(base)
        if atom.op == "log" and is_above:
            return self.of(read(atom.args[0])) + self._reciprocal(read(atom.args[0]))
        raise RejectedError("no bound on `{}` is known", atom)

    def _reciprocal(self, poly: Poly) -> Term:
        """A sum of parts that are not negative is at least any one of them."""
        for moving, coefficient in poly.split(self.x).items():
            part, rest = single(moving), poly - single(moving) * coefficient
            if not (self.inside.has_sign(part, ">") and self.inside.has_sign(rest, ">=")):
                continue
            if self.scope.holds(self._settled(coefficient) > 0):
                if self.parameter not in part.free:
                    return 1 / to_term(part)
                if all(atom.op == "exp" for atom, _ in moving):
                    return self._exponential(-exponent_of(moving))
        raise RejectedError("`{}` is not known to stay away from 0", to_term(poly))
