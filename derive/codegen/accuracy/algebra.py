"""Sums and products taken apart and put together again. Nothing here is trusted."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from derive.codegen.accuracy.operations import constant_of
from derive.language.terms import ONE, ZERO, Term, half, number, product, total

Powers: TypeAlias = tuple[tuple[Term, Fraction], ...]
Monomial: TypeAlias = tuple[Fraction, Powers]  # a coefficient, and bases with their exponents

OPAQUE = frozenset({"solved", "kept", "scaled", "series", "piecewise"})
_ONE, _MOST_TERMS, _HIGHEST_POWER = Fraction(1), 32, 4
_INVERSES = {("log", "exp"), ("exp", "log"), ("log1p", "expm1"), ("expm1", "log1p")}
_AT_ZERO = dict.fromkeys(("log1p", "expm1", "sin", "sinh", "tanh", "atan", "erf"), ZERO)
_cached = lru_cache(maxsize=1 << 14)


def literal(value: Fraction | int) -> Term:
    return number(value) if value >= 0 else -number(-value)


@_cached
def tidy(term: Term) -> Term:
    """Like terms and like factors combined, in one standard order."""
    if term.op in ("add", "neg", "mul", "div", "pow", "decimal"):
        return from_terms(terms_of(term))
    if term.op in OPAQUE or not term.args:
        return term
    args = tuple(map(tidy, term.args))
    if (term.op, args[0].op) in _INVERSES:
        return args[0].args[0]
    if args[0] is ZERO and term.op in (*_AT_ZERO, "exp"):
        return _AT_ZERO.get(term.op, ONE)
    if term.op == "exp" and len(inner := terms_of(args[0])) == 1:
        [(scale, powers)] = inner
        if len(powers) == 1 and powers[0][0].op == "log" and powers[0][1] == 1:
            return tidy(powers[0][0].args[0] ** literal(scale))
    return ZERO if term.op == "log" and args[0] is ONE else Term(term.op, args, term.data)


@_cached
def terms_of(term: Term) -> tuple[Monomial, ...]:
    if term.op == "add":
        return collected(part for arg in term.args for part in terms_of(arg))
    return _spread(factors_of(term))


def _spread(monomial: Monomial) -> tuple[Monomial, ...]:
    """A number times a sum is a sum."""
    scale, powers = monomial
    if len(powers) == 1 and powers[0][0].op == "add" and powers[0][1] == 1:
        return tuple((scale * own, rest) for own, rest in terms_of(powers[0][0]))
    return (monomial,) if scale else ()


def collected(monomials: Iterable[Monomial]) -> tuple[Monomial, ...]:
    sums: dict[Powers, Fraction] = {}
    for monomial in monomials:
        for scale, powers in _spread(monomial):
            sums[powers] = sums[powers] + scale if powers in sums else scale
    found = [(scale, powers) for powers, scale in sums.items() if scale]
    return tuple(sorted(found, key=lambda one: (not one[1], [_order(p) for p in one[1]])))


def _order(power: tuple[Term, Fraction]) -> tuple[bool, int, int, Fraction]:
    base = power[0]
    return bool(base.free), base.depth, hash(base), -power[1]


@_cached
def factors_of(term: Term) -> Monomial:
    if (value := constant_of(term)) is not None:
        return value, ()
    match term.op:
        case "neg":
            return times((-_ONE, ()), factors_of(term.args[0]))
        case "mul":
            return times(*map(factors_of, term.args))
        case "div":
            return times(factors_of(term.args[0]), raised(factors_of(term.args[1]), -_ONE))
        case "pow" if (exponent := constant_of(tidy(term.args[1]))) is not None:
            return raised(factors_of(term.args[0]), exponent)
        case "pow":
            return _ONE, ((Term("pow", tuple(map(tidy, term.args))), _ONE),)
    plain = tidy(term)
    return (_ONE, ((plain, _ONE),)) if plain.op == term.op else factors_of(plain)


def times(*monomials: Monomial) -> Monomial:
    scale, powers = _ONE, dict[Term, Fraction]()
    for own, listed in monomials:
        scale *= own
        for base, exponent in listed:
            powers[base] = powers[base] + exponent if base in powers else exponent
    exps = [base for base in powers if base.op == "exp"]
    if len(exps) > 1 or (exps and powers[exps[0]] != 1):
        inner = total([literal(powers.pop(base)) * base.args[0] for base in exps])
        return times((scale, tuple(powers.items())), factors_of(Term("exp", (inner,))))
    for base, exponent in list(powers.items()):
        if exponent.denominator > 1 or not exponent:
            continue
        if base.op in ("number", "mul", "div", "neg") or (base.op == "abs" and exponent % 2 == 0):
            inner = base.args[0] if base.op == "abs" else base  # a root that is whole again
            if inner is not ZERO and abs(exponent) <= 64:
                del powers[base]
                return times((scale, tuple(powers.items())), raised(factors_of(inner), exponent))
    return scale, tuple(sorted((pair for pair in powers.items() if pair[1]), key=_order))


def raised(monomial: Monomial, exponent: Fraction) -> Monomial:
    """Only what cannot be negative leaves a root."""
    scale, powers = monomial
    if not scale:
        return (scale, ()) if exponent > 0 else times((_ONE, ((ZERO, exponent),)))
    if exponent.denominator == 1 and abs(exponent) <= 64:
        return times((scale**exponent.numerator, tuple((b, e * exponent) for b, e in powers)))
    free = [(b, e) for b, e in powers if b.op == "exp" or e.denominator > 1 or e % 2 == 0]
    rest = from_factors((scale, tuple(pair for pair in powers if pair not in free)))
    outside = [(abs(b) if e % 2 == 0 and b.op != "abs" else b, e * exponent) for b, e in free]
    return times((_ONE, (*outside, *[(rest, exponent)] * (rest is not ONE))))


def without(monomial: Monomial, *bases: Term) -> Monomial:
    return monomial[0], tuple(pair for pair in monomial[1] if pair[0] not in bases)


def power(base: Term, exponent: Fraction) -> Term:
    return base if exponent == 1 else base ** (half if exponent == 0.5 else number(exponent))


@_cached
def from_factors(monomial: Monomial) -> Term:
    scale, powers = monomial
    if not powers:
        return literal(scale)
    above = [power(base, exponent) for base, exponent in powers if exponent > 0]
    below = [power(base, -exponent) for base, exponent in powers if exponent < 0]
    above = [number(abs(scale.numerator))] * (abs(scale.numerator) != 1) + above
    below = [number(scale.denominator)] * (scale.denominator != 1) + below
    whole = product(above) / product(below) if below else product(above)
    return -whole if scale < 0 else whole


def from_terms(monomials: Iterable[Monomial]) -> Term:
    return total([from_factors(one) for one in sorted(monomials, key=lambda one: one[0] < 0)])


@_cached
def expanded(term: Term) -> tuple[Monomial, ...]:
    """Products of sums multiplied out, as far as the result stays short."""
    return collected(part for monomial in terms_of(term) for part in multiplied_out(monomial))


def multiplied_out(monomial: Monomial) -> tuple[Monomial, ...]:
    scale, powers = monomial
    sums = [(b, e) for b, e in powers if b.op == "add" and e in range(1, _HIGHEST_POWER + 1)]
    found: tuple[Monomial, ...] = ((scale, tuple(pair for pair in powers if pair not in sums)),)
    for base, exponent in sums:
        for _ in range(int(exponent)):
            if len(found) * len(expanded(base)) > _MOST_TERMS:
                return (monomial,)
            found = collected(times(a, b) for a in found for b in expanded(base))
    return found


def over_one_denominator(monomials: Iterable[Monomial]) -> tuple[tuple[Monomial, ...], Monomial]:
    """The numerator's terms, multiplied out, and the reciprocal of the denominator."""
    listed, lowest = list(monomials), dict[Term, Fraction]()
    for _, powers in listed:
        for base, exponent in powers:
            lowest[base] = min(lowest.get(base, Fraction(0)), exponent)
    reciprocal = times((_ONE, tuple(lowest.items())))
    cleared = collected(times(one, raised(reciprocal, -_ONE)) for one in listed)
    return collected(part for one in cleared for part in multiplied_out(one)), reciprocal


def factored(monomials: Iterable[Monomial]) -> Monomial:
    """A sum as a quotient of products of irreducible sums."""
    above, reciprocal = over_one_denominator(monomials)
    rows = [(scale, _whole_powers(powers)) for scale, powers in above]
    atoms = list(dict.fromkeys(atom for _, row in rows for atom in row))
    if not atoms or len(atoms) > 8 or any(e > 12 for _, row in rows for e in row.values()):
        return times(factors_of(from_terms(above)), reciprocal)
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)))
    poly = ring.from_dict(
        {tuple(row.get(x, 0) for x in atoms): fmpq(c.numerator, c.denominator) for c, row in rows}
    )
    content, irreducibles = poly.factor()
    found = [reciprocal, (_fraction(content), ())]
    for irreducible, count in irreducibles:
        parts = []
        for exponents, scale in irreducible.terms():
            powers = [x ** int(e) for x, e in zip(atoms, exponents, strict=True) if e]
            parts.append(product([literal(_fraction(scale)), *powers]))
        found.append(raised(factors_of(total(parts)), Fraction(count)))
    return times(*found)


def _whole_powers(powers: Powers) -> Mapping[Term, int]:
    return dict(
        (base, int(e)) if e > 0 and e.denominator == 1 else (base ** literal(e), 1)
        for base, e in powers
    )


def _fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
