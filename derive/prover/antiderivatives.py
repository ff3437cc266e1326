"""Guesses at an antiderivative. The kernel differentiates each one back."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from derive.kernel.algebra.factors import canonical, inverse
from derive.kernel.algebra.poly import Poly, constant, of, rank, read, scaled, single, to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.calculus.leibniz import is_concrete
from derive.kernel.scope import Scope
from derive.kernel.verify import plain
from derive.language.binding import contains, free_symbols, substitute, subterms, transform
from derive.language.functions import atan, log, sqrt
from derive.language.terms import BINDERS, Term, number, total
from derive.prover.asking_sympy import suggestion

_WAVES = ("exp", "sin", "cos")
_MAX_SIZE = 24  # of an integrand that SymPy is asked about, in distinct subterms


def antiderivatives(inside: Scope, body: Term, x: Term) -> Iterator[Term]:
    if body.op == "derivative" and body.args[2] is x:
        yield substitute(body.args[0], {body.args[1]: x})
    poly = inside.value(body)
    if not is_concrete(to_term(poly), x):
        yield from _by_parts(poly, x)
        return
    for method in (_by_chain_rule, _over_quadratic):
        if (guess := method(inside, poly, x)) is not None:
            yield guess
            return
    if _seems_hopeless(poly, x):
        return
    for form in dict.fromkeys([plain(body), plain(to_term(poly))]):
        if not contains(form, "apply", "index", *BINDERS) and len([*subterms(form)]) <= _MAX_SIZE:
            positive = frozenset(s for s in free_symbols(form) if inside.holds(s > 0))
            if (guess := _from_sympy(form, x, positive)) is not None:
                yield guess


def _seems_hopeless(poly: Poly, x: Term) -> bool:
    """Mixtures such as eˣ/x and x/(eˣ - 1), on which SymPy spends seconds and finds nothing."""

    def kinds(term: Term) -> set[str]:
        if x not in term.free:
            return set()
        if term is x or term.op in _WAVES:
            return {"power" if term is x else "wave"}
        return set().union(*map(kinds, term.args))

    for monomial in poly.split(x):
        found = kinds(to_term(single(monomial)))
        below = [a for a, power in monomial if a.op != "exp" and (power < 0 or a.op == "radicand")]
        logs = [a for a, _ in monomial if a.op == "log"]
        waves = [read(a.args[0]) for a, _ in monomial if a.op in _WAVES]
        is_curved = any(max(wave.coefficients(x) or [2]) > 1 for wave in waves)
        if (len(found) == 2 or is_curved) and (below or logs):
            return True
        if any("wave" in kinds(a) for a in logs) and len(monomial) == 1:
            return True
    return contains(to_term(poly), "erf", "gamma", "polygamma")


def _by_parts(poly: Poly, x: Term) -> Iterator[Term]:
    """From w·f′ + …, where f′ is the highest derivative of an abstract function, guess w·f."""
    slopes = [atom for atom in poly.atoms if atom.op == "apply" and any(atom.data.orders)]
    for atom in sorted(slopes, key=lambda atom: -sum(atom.data.orders)):
        if x not in atom.args or not atom.data.orders[place := atom.args.index(x)]:
            continue
        orders = tuple(order - (k == place) for k, order in enumerate(atom.data.orders))
        lower = Term("apply", atom.args, replace(atom.data, orders=orders))
        yield total(
            [
                to_term(single(monomial) * of(atom, -1) * of(lower) * value)
                / (dict(monomial).get(lower, 0) + 1)
                for monomial, value in poly.terms.items()
                if dict(monomial).get(atom) == 1 and dict(monomial).get(lower) != -1
            ]
        )


def by_raising_powers(poly: Poly, x: Term) -> Term | None:
    """From xⁿ·g + …, with g an error function, guess xⁿ⁺¹·g/(n + 1) + …, to integrate by parts."""
    parts = []
    for monomial, coefficient in poly.split(x).items():
        degree = dict(monomial).get(x, 0)
        if degree < 0 or any(atom is not x and atom.op != "erf" for atom, _ in monomial):
            continue
        parts.append(to_term(single(monomial) * coefficient) * x / (degree + 1))
    return total(parts) if contains(total(parts), "erf") else None


def _by_chain_rule(inside: Scope, poly: Poly, x: Term) -> Term | None:
    """c·gᵏ·g′, for a factor g."""
    parts = poly.split(x)
    for atom, power in sorted(*parts, key=lambda pair: rank(pair[0])) if len(parts) == 1 else ():
        inner = atom.args[0] if atom.op in ("group", "radicand") else atom
        if atom.op == "exp":
            continue
        guess = log(abs(inner)) if power == -1 else inner ** number(power + 1)
        slope = derivative(guess, x)
        if not inside.gaps(slope) and (value := inside.value(slope)):
            ratio = canonical(poly * inverse(value))
            if x not in ratio.free:
                return to_term(ratio) * guess
    return None


def _over_quadratic(inside: Scope, poly: Poly, x: Term) -> Term | None:
    """(p·x + q)/(a·x² + b·x + c), with no real pole. SymPy cannot see why there is none."""
    groups = [atom for atom in poly.atoms if atom.op == "group" and x in atom.free]
    if len(groups) != 1:
        return None
    numerator = scaled(poly, {groups[0]: 1}).coefficients(x)
    below = read(groups[0].args[0]).coefficients(x)
    if not numerator or not below or max(numerator) > 1 or max(below) != 2:
        return None
    q, p = (to_term(numerator.get(k, constant(0))) for k in range(2))
    c, b, a = (to_term(below.get(k, constant(0))) for k in range(3))
    if not inside.holds(4 * a * c > b**2):
        return None
    root = sqrt(4 * a * c - b**2)
    angle = (2 * q - p * b / a) * atan((2 * a * x + b) / root) / root
    return angle + p * log(abs(groups[0].args[0])) / (2 * a)


@lru_cache(maxsize=256)
def _from_sympy(body: Term, x: Term, positive: frozenset[Term]) -> Term | None:
    if x not in body.free or (guess := suggestion(_integrated, body, x, positive)) is None:
        return None
    return transform(guess, lambda part: log(abs(part.args[0])) if part.op == "log" else part)


def _integrated(integrand: Any, x: Any) -> Any:
    import sympy
    from sympy.integrals.manualintegrate import manualintegrate
    from sympy.integrals.rationaltools import ratint

    u = sympy.Dummy("u", positive=True)
    rates = [wave.args[0].diff(x) for wave in integrand.atoms(sympy.exp)]
    rate = next((k for k in sympy.ordered(rates) if k != 0 and not k.has(x)), None)
    in_u = rate and (integrand.subs(x, sympy.log(u) / rate) / (rate * u))
    if integrand.is_rational_function(x):
        return ratint(integrand, x, real=True)
    if in_u and in_u.is_rational_function(u):
        return ratint(in_u, u, real=True).subs(u, sympy.exp(rate * x))
    return manualintegrate(integrand, x)
