"""Proposals for another form of one node. Some hold only in part of the domain, or nowhere:
measured error picks among them, and the kernel has the last word."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, permutations

from derive.codegen.accuracy.algebra import (
    Monomial,
    collected,
    expanded,
    factored,
    factors_of,
    from_factors,
    from_terms,
    literal,
    over_one_denominator,
    power,
    raised,
    terms_of,
    tidy,
    times,
    without,
)
from derive.codegen.accuracy.operations import expm1, kept, log1p, replaced, scaled
from derive.language.binding import subterms
from derive.language.functions import (
    asinh,
    atan,
    atanh,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    gamma,
    log,
    loggamma,
    sin,
    sinh,
    sqrt,
    tanh,
)
from derive.language.terms import ONE, Term, call, half, pi, product, total

_ONE = Fraction(1)
_WITH_A_ZERO = ("log", "log1p", "loggamma", "polygamma", "min", "max")  # not to be divided by
_MOST_PAIRED = 6  # terms of a sum, for every pair of them to be tried

# Other ways to write a function: about its value at 0 or at infinity, or in simpler ones.
IDENTITIES: dict[str, Callable[..., list[Term]]] = {
    "exp": lambda u: [1 + expm1(u)],
    "sin": lambda u: [sin(v) for v in _reflections(u, pi)],
    "cos": lambda u: [1 - 2 * sin(u / 2) ** 2, *map(sin, _reflections(u, pi / 2))],
    "tan": lambda u: [sin(u) / cos(u), *(sin(u) / sin(v) for v in _reflections(u, pi / 2))],
    "cosh": lambda u: [1 + 2 * sinh(u / 2) ** 2, (exp(u) + exp(-u)) / 2, sinh(u) / tanh(u)],
    "sinh": lambda u: [(exp(u) - exp(-u)) / 2],
    "tanh": lambda u: [
        1 - 2 * exp(-2 * u) / (1 + exp(-2 * u)),
        2 * exp(2 * u) / (1 + exp(2 * u)) - 1,
        sinh(u) / cosh(u),
    ],
    "atan": lambda u: [pi / 2 - atan(1 / u), -pi / 2 - atan(1 / u)],
    "acos": lambda u: [2 * call("asin", sqrt((1 - u) / 2))],
    "acosh": lambda u: [2 * asinh(sqrt((u - 1) / 2))],
    "atanh": lambda u: [(log(1 + u) - log(1 - u)) / 2],
    "erf": lambda u: [1 - erfc(u), erfc(-u) - 1, 1 - _tail(u), _tail(-u) - 1],
    "erfc": lambda u: [1 - erf(u), 2 - erfc(-u), _tail(u)],
    "gamma": lambda u: [exp(loggamma(u)), gamma(u + 1) / u],
    "factorial": lambda u: [exp(loggamma(u + 1))],
    "beta": lambda a, b: [exp(loggamma(a) + loggamma(b) - loggamma(a + b))],
    "binomial": lambda n, k: [exp(loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1))],
    "loggamma": lambda u: [stirling(u), loggamma(u + 1) - log(u)],
    "polygamma": lambda n, u: [log(u) - 1 / (2 * u) - call("digamma_tail", u)] * (n.data == 0),
    "abs": lambda u: [u, -u],
    "pow": lambda a, b: [exp(b * log(a)), 1 + expm1(b * log(a))] * bool(b.free),
}


def _reflections(u: Term, angle: Term) -> list[Term]:
    """Angles with the sine of `angle` - u, in which a multiple of π may cancel exactly."""
    others = [angle - u, pi - angle + u] if pi in subterms(u) else []
    return [from_factors(factored(expanded(other))) for other in others]


def _tail(u: Term) -> Term:
    return call("erfcx", u) * exp(-(u**2))


def stirling(u: Term) -> Term:
    return (u - half) * log(u) - u + log(2 * pi) / 2 + call("loggamma_tail", u)


@lru_cache(maxsize=1 << 13)
def alternatives(term: Term) -> tuple[Term, ...]:
    """Other forms of a tidy term, which differ at its top node."""
    found = IDENTITIES[term.op](*term.args) if term.op in IDENTITIES else []
    if term.op == "add":
        found += _of_sum(terms_of(term))
    elif term.op in ("log", "log1p"):
        found += _of_log(term.args[0] if term.op == "log" else tidy(1 + term.args[0]))
    elif term.op in ("mul", "div", "pow"):
        found += _of_product(term, factors_of(term))
    found += _into_extremes(term)
    return tuple(other for other in dict.fromkeys(map(tidy, found)) if other is not term)


def _into_extremes(term: Term) -> Iterator[Term]:
    """An increasing function of a minimum or a maximum is one again."""
    if term.op in ("log", "mul", "div"):
        for base, _ in factors_of(term.args[0] if term.op == "log" else term)[1]:
            if base.op in ("min", "max"):
                yield Term(base.op, tuple(replaced(term, {base: arg}) for arg in base.args))


def _of_sum(parts: tuple[Monomial, ...]) -> Iterator[Term]:
    yield from_terms(expanded(from_terms(parts)))
    yield from_factors(factored(parts))
    if len(parts) > _MOST_PAIRED:
        return
    for part in parts:
        bases = [base for base, _ in part[1] if base.free]
        if bases and not any(base.op in _WITH_A_ZERO for base in bases):
            yield from_factors((_ONE, part[1])) * _divided(parts, (_ONE, part[1]))
    for pair in combinations(parts, 2):
        rest = from_terms(part for part in parts if part not in pair)
        yield from (joined + rest for joined in _of_pair(*pair))
        if len(parts) > 2:
            yield kept(from_terms(pair)) + rest
            yield from_factors(factored(pair)) + rest
    for part in parts:
        if any(exponent.denominator == 2 for _, exponent in part[1]):
            a, b = from_factors(part), from_terms(other for other in parts if other != part)
            yield from_terms(expanded(a**2 - b**2)) / (a - b)


def _divided(parts: tuple[Monomial, ...], divisor: Monomial) -> Term:
    return from_terms(collected(times(part, raised(divisor, -_ONE)) for part in parts))


def _of_pair(first: Monomial, second: Monomial) -> Iterator[Term]:
    """Two terms as one, so that what they share cancels exactly."""
    shared = tuple(pair for pair in first[1] if pair in second[1])
    unit = from_factors((first[0], shared))
    a, b = (tuple(p for p in one[1] if p not in shared) for one in (first, second))
    ratio = second[0] / first[0]
    if shared:
        yield unit * (from_factors((_ONE, a)) + from_factors((ratio, b)))
    u, v = from_factors((_ONE, a)), from_factors((_ONE, b))
    for logarithm, other, scale, sign in ((u, v, ratio, _ONE), (v, u, 1 / ratio, ratio)):
        if (inside := _logged(logarithm)) is not None:
            whole = inside * exp(
                literal(scale) * (log(w) if (w := _logged(other)) is not None else other)
            )
            yield unit * literal(sign) * log(whole)
            yield unit * literal(sign) * log(from_terms(expanded(whole)))
    if ratio != -1:
        return
    if len(a) == len(b) == 1 and a[0][1] == b[0][1] != 1:
        (x, exponent), (y, _) = a[0], b[0]
        yield unit * v * expm1(literal(exponent) * log(x / y))
    if len(a) + len(b) == 1 and (lone := (a or b)[0])[1] != 1:
        yield (unit if a else -unit) * expm1(literal(lone[1]) * log(lone[0]))
    if u.op == v.op and u.op in _DIFFERENCES:
        yield from (unit * form for form in _DIFFERENCES[u.op](u.args[0], v.args[0]))


def _logged(term: Term) -> Term | None:
    return term.args[0] if term.op == "log" else 1 + term.args[0] if term.op == "log1p" else None


_DIFFERENCES: dict[str, Callable[[Term, Term], list[Term]]] = {
    "exp": lambda a, b: [
        exp(b) * expm1(a - b),
        -exp(a) * expm1(b - a),
        2 * exp((a + b) / 2) * sinh((a - b) / 2),
    ],
    "sin": lambda a, b: [2 * cos((a + b) / 2) * sin((a - b) / 2)],
    "cos": lambda a, b: [-2 * sin((a + b) / 2) * sin((a - b) / 2)],
    "tan": lambda a, b: [sin(a - b) / (cos(a) * cos(b))],
    "atan": lambda a, b: [atan((a - b) / (1 + a * b))],
    "tanh": lambda a, b: [sinh(a - b) / (cosh(a) * cosh(b))],
}


def _of_log(u: Term) -> Iterator[Term]:
    for sign, inside in ((1, u), (-1, tidy(1 / u))):
        above, reciprocal = over_one_denominator(terms_of(inside - 1))
        yield sign * log1p(from_terms(above) * from_factors(reciprocal))
    yield log1p(u - 1)
    yield log1p(from_factors(factored(terms_of(u - 1))))
    above, reciprocal = over_one_denominator(terms_of(u - 1))
    if reciprocal[1]:
        yield 2 * atanh(from_terms(above) / from_terms(over_one_denominator(terms_of(u + 1))[0]))
    if u.op != "add":
        yield split_log(u)
        return
    yield split_log(from_factors(factored(parts := terms_of(u))))
    if len(parts) == 2 and all(any(b.op == "exp" for b, _ in powers) for _, powers in parts):
        yield call("logaddexp", *(split_log(from_factors(part)) for part in parts))
    for part in parts[:_MOST_PAIRED]:
        if part[0] > 0:
            yield split_log(from_factors(part)) + log1p(_divided(parts, part) - 1)
        if len(parts) == 2 and len(part[1]) == 1 and part[1][0][1] == Fraction(1, 2):
            other = from_terms(one for one in parts if one != part)
            if tidy(from_factors(part) ** 2 - other**2) is ONE:
                yield asinh(other)


def split_log(u: Term) -> Term:
    """The log of a product as a sum. A sign goes to the first sum among the factors."""
    scale, powers = factors_of(u)
    logs = [log(literal(abs(scale)))] if scale else []
    for base, exponent in powers:
        if scale < 0 and exponent % 2 == 1 and base.op in ("add", "expm1", "symbol", "log"):
            base, scale = -base, -scale
        elif exponent % 2 == 0 and base.op == "symbol":
            base = abs(base)
        logs.append(literal(exponent) * log(base))
    return total(logs) if scale > 0 else log(u)


def _of_product(term: Term, monomial: Monomial) -> Iterator[Term]:
    scale, powers = monomial
    yield from_terms(expanded(term))
    if any(base.op in ("exp", "gamma", "pow") for base, _ in powers) and len(powers) > 1:
        yield literal(scale) * exp(split_log(from_factors((_ONE, powers))))
    for exponent in dict.fromkeys(abs(e) for _, e in powers if abs(e) != 1):
        alike = tuple((base, e / exponent) for base, e in powers if abs(e) == exponent)
        rest = from_factors((scale, tuple(p for p in powers if abs(p[1]) != exponent)))
        if len(alike) > 1:
            yield rest * power(kept(from_factors((_ONE, alike))), exponent)
    for base, exponent in powers:
        rest = from_factors(without(monomial, base))
        if exponent.denominator > 1 and base.op in ("mul", "div"):
            own, inner = factors_of(base)
            roots = [b ** literal(e * exponent) for b, e in inner]
            yield rest * product([literal(own) ** literal(exponent), *roots])
        if exponent.denominator & (exponent.denominator - 1):
            # Rounding the exponent would cost |log base| ulps, so its first bits go apart.
            head = Fraction(round(exponent * 2**20), 2**20)
            yield rest * kept(base ** Term("decimal", (), head)) * base ** literal(exponent - head)
    for (top, e), (bottom, f) in permutations(powers, 2):
        if top.op == bottom.op == "add" and e == -f == 1:
            rest = from_factors(without(monomial, top, bottom))
            yield rest * (1 + tidy(top - bottom) / bottom)
            if len(parts := terms_of(bottom)) == 2:
                a, b = map(from_factors, parts)
                if a.op == b.op == "exp" or ONE in (a, b):
                    for sign in (1, -1):
                        if tidy(top - sign * (a - b)).op == "number":
                            yield sign * rest * tanh(split_log(a / b) / 2)


def in_range(term: Term) -> Iterator[Term]:
    """A product in orders, or with a scaling, that may avoid overflow and underflow on the way."""
    scale, powers = factors_of(term)
    if sum(abs(e) for _, e in powers) > 10:
        return
    if len(powers) == 1 and powers[0][0].op == "exp" and 1 / 2**20 < abs(scale) < 1:
        # A whole number comes out of a large exponent exactly.
        shift = literal(math.ceil(-math.log(abs(scale))))
        yield kept(literal(scale) * exp(shift) * exp(powers[0][0].args[0] - shift))
    for pieces in (1, 2, 4) if any(base.op == "exp" for base, _ in powers) else (1,):
        sides: tuple[list[Term], list[Term]] = ([], [])
        for base, exponent in powers:
            whole, rest = divmod(abs(exponent), 1)
            own = (
                [exp(tidy(base.args[0] / pieces))] * pieces if base.op == "exp" else [base] * whole
            )
            sides[exponent < 0].extend(own + [power(base, rest)] * bool(rest))
        above, below = sides
        if len(above) + len(below) + (abs(scale) != 1) < 3 and not (
            len(below) == 1 and above and abs(scale) != 1
        ):
            continue
        first = tidy(literal(scale) * product(above[:1]))
        chain = product([first, *above[1:]])
        for divisor in below:
            chain = Term("div", (kept(chain) if chain.free and chain.args else chain, divisor))
        yield kept(chain if below else product([kept(first), *above[1:]]))
        yield scaled([literal(scale)] * (scale != 1 or not above) + above, below)
