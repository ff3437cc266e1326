"""An integrand read as a product of powers, logs and one exponential."""

from dataclasses import dataclass, field

from derive.kernel.algebra.factors import canonical, exponent_of, is_zero
from derive.kernel.algebra.poly import Monomial, Poly, constant, read, single, to_term
from derive.kernel.scope import Scope
from derive.language.terms import Term


@dataclass
class Shape:
    """∏ base**power · ∏ log(base)**count · exp(exponent), where every base is positive."""

    powers: dict[Poly, Poly] = field(default_factory=dict)
    logs: dict[Poly, int] = field(default_factory=dict)
    exponent: dict[Monomial, Poly] = field(default_factory=dict)  # coefficients, none of them 0
    sign: int = 1

    def multiply(self, base: Poly, power: Poly) -> None:
        self.powers[base] = self.powers.get(base, constant(0)) + power


def shape_of(inside: Scope, monomial: Monomial, x: Term) -> Shape | None:
    """For a product of atoms that all depend on x."""
    shape, powers = Shape(), dict(monomial)
    for atom in single(monomial).atoms:
        power = powers[atom]
        if atom.op == "log" and power > 0:
            shape.logs[read(atom.args[0])] = int(power)
        elif atom is x or atom.op in ("group", "radicand"):
            base = read(x if atom is x else atom.args[0])
            if atom.op != "radicand" and inside.has_sign(base, "<"):
                base, shape.sign = -base, -shape.sign if power % 2 else shape.sign
            shape.multiply(base, constant(power))
        elif atom.op != "exp":
            return None
    for moving, coefficient in exponent_of(monomial).split(x).items():
        if (inner := to_term(single(moving))).op == "log":
            shape.multiply(read(inner.args[0]), coefficient)
        elif not is_zero(coefficient):
            shape.exponent[moving] = canonical(coefficient)
    return shape if all(inside.has_sign(base, ">") for base in shape.powers) else None


def degree_of(inside: Scope, monomial: Monomial, x: Term) -> Poly | None:
    """c, if the product is x**c."""
    shape, base = shape_of(inside, monomial, x), read(x)
    if shape is None or shape.logs or shape.exponent or shape.sign < 0:
        return None
    return shape.powers[base] if shape.powers.keys() == {base} else None
