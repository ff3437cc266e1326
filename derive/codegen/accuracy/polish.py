"""Whole-term rewrites that take several steps at once."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, reduce

from derive.codegen.accuracy.algebra import (
    OPAQUE,
    Monomial,
    collected,
    expanded,
    factored,
    factors_of,
    from_factors,
    from_terms,
    raised,
    terms_of,
    tidy,
    times,
    without,
)
from derive.codegen.accuracy.operations import GAMMAS, expm1, log1p, replaced
from derive.codegen.accuracy.rules import IDENTITIES, in_range, split_log
from derive.language.functions import loggamma
from derive.language.terms import Term, call, half, total

_ONE = Fraction(1)


def open_parts(term: Term) -> list[Term]:
    """The subterms that a rewrite may change, outermost first."""
    found = [term]
    for part in found:
        if part.op not in OPAQUE:
            inner = dict.fromkeys(arg for arg in part.args if arg.args and arg.free)
            found += [arg for arg in inner if arg not in found]
    return [part for part in found if part.op not in OPAQUE]


def everywhere(term: Term, change: Callable[[Term], Term]) -> Term:
    """Children first, and tidy after each change."""
    if term.op in OPAQUE or not term.args or not term.free:
        return term
    return tidy(
        change(tidy(Term(term.op, tuple(everywhere(x, change) for x in term.args), term.data)))
    )


@lru_cache(maxsize=1 << 14)
def polished(term: Term) -> Term:
    """With `expm1`, `log1p`, `logaddexp`, `hypot` and `loggamma` wherever they plainly fit."""
    if term.op in OPAQUE or not term.args or not term.free:
        return term
    if term.op == "log" and (better := _log(term.args[0])) is not None:
        return better
    if term.op == "pow" and term.args[1] is half and term.args[0].op == "add":
        roots = [raised(part, Fraction(1, 2)) for part in terms_of(term.args[0]) if part[0] > 0]
        sides = [polished(_unsigned(root)) for root in roots]
        has_square = any(e % 2 == 0 for _, powers in terms_of(term.args[0]) for _, e in powers)
        if len(sides) == len(term.args[0].args) and has_square:
            return reduce(lambda a, b: call("hypot", a, b), sides)
    term = _with_expm1(terms_of(term)) if term.op == "add" else term
    return Term(term.op, tuple(map(polished, term.args)), term.data)


def _unsigned(root: Monomial) -> Term:
    return from_factors(
        (root[0], tuple((b.args[0] if b.op == "abs" and e % 1 == 0 else b, e) for b, e in root[1]))
    )


def _log(u: Term) -> Term | None:
    if u.op == "gamma":
        return loggamma(polished(u.args[0]))
    if u.op != "add":
        scale, powers = factors_of(u)
        is_steep = any(base.op in ("exp", "gamma") for base, _ in powers)
        is_split = is_steep and scale > 0 and (split := tidy(split_log(u))).op != "log"
        return polished(split) if is_split else None
    parts = terms_of(u)
    is_exp = [all(base.op == "exp" or not base.free for base, _ in powers) for _, powers in parts]
    if all(is_exp) and all(scale > 0 for scale, _ in parts):
        logs = [polished(tidy(split_log(from_factors(part)))) for part in parts]
        return reduce(lambda a, b: call("logaddexp", a, b), logs)
    if (_ONE, ()) in parts:
        return log1p(polished(tidy(u - 1)))
    return None


def _with_expm1(parts: tuple[Monomial, ...]) -> Term:
    for scale, powers in parts:
        for base, _ in powers:
            partner = without((-scale, powers), base)
            if base.op == "exp" and partner in parts:
                joined = times((scale, partner[1]), (_ONE, ((expm1(base.args[0]), _ONE),)))
                rest = [part for part in parts if part not in (partner, (scale, powers))]
                return _with_expm1(collected([joined, *rest]))
    return from_terms(parts)


def strategies(term: Term) -> Iterator[Term]:
    """One identity at every place at once, and the forms for a large variable."""
    parts = open_parts(term)
    for op in dict.fromkeys(part.op for part in parts if part.op in IDENTITIES):
        forms = {part: IDENTITIES[op](*part.args) for part in parts if part.op == op}
        for choice in range(max(map(len, forms.values()))):
            changed = tidy(replaced(term, {x: own[choice] for x, own in forms.items() if own}))
            yield changed
            yield everywhere(changed, _as_one_quotient)
    if any(part.op in GAMMAS for part in parts):
        asymptotic = everywhere(everywhere(term, _in_logs), _by_stirling)
        for symbol in sorted(term.free, key=hash):
            yield _for_large(asymptotic, symbol)


def _as_one_quotient(term: Term) -> Term:
    if term.op == "log":
        return split_log(term.args[0])
    return from_factors(factored(terms_of(term))) if term.op == "add" else term


def _in_logs(term: Term) -> Term:
    if term.op == "log":
        return split_log(term.args[0])
    return IDENTITIES[term.op](*term.args)[0] if term.op in GAMMAS[:4] else term


def _by_stirling(term: Term) -> Term:
    forms = IDENTITIES[term.op](*term.args) if term.op in GAMMAS[4:] else []
    return forms[0] if forms else term


def _for_large(term: Term, symbol: Term) -> Term:
    """Each log of a sum as the log of its leading term and a `log1p`; then the leaders cancel."""

    def change(part: Term) -> Term:
        if part.op == "log":
            parts = terms_of(part.args[0])
            leader = max(parts, key=lambda one: dict(one[1]).get(symbol, 0))
            if dict(leader[1]).get(symbol, 0) > 0 and leader[0] > 0:
                rest = total([from_factors(times(one, raised(leader, -_ONE))) for one in parts])
                return split_log(from_factors(leader)) + log1p(rest - 1)
        return _by_function(expanded(part)) if part.op == "add" else part

    return everywhere(term, change)


def _by_function(parts: tuple[Monomial, ...]) -> Term:
    """The terms that share a log as one product."""
    groups: dict[Term | None, list[Monomial]] = {}
    for part in parts:
        logs = [base for base, _ in part[1] if base.op in ("log", "log1p") and base.free]
        groups.setdefault(logs[0] if logs else None, []).append(part)
    sums = [
        from_terms(own)
        if key is None
        else key * tidy(from_terms(collected(times(one, (_ONE, ((key, -_ONE),))) for one in own)))
        for key, own in groups.items()
    ]
    return total(sums)


def about_tangents(term: Term, remainder: Callable[[str, Term], Term]) -> Iterator[Term]:
    """Each log and exp as its tangent and a remainder. The tangents then cancel symbolically.

    `remainder` gives an accurate log(1 + u) - u or exp(u) - 1 - u.
    """
    parts = terms_of(term)
    bases = [base for one in expanded(term) for base, e in one[1] if e == 1 and base.free]
    functions = [base for base in dict.fromkeys(bases) if base.op in ("log", "exp")]
    if len(parts) < 2 or not 0 < len(functions) <= 3:
        return
    tangents, rests = {}, {}
    for function in functions:
        u = function.args[0]
        u = from_factors(factored(terms_of(u - 1))) if function.op == "log" else u
        tangents[function] = u if function.op == "log" else 1 + u
        rests[function] = remainder(function.op, u)
    head = factored(expanded(replaced(term, tangents)))

    def weight(function: Term) -> Term:
        own = [without(one, function) for one in expanded(term) if (function, _ONE) in one[1]]
        return from_factors(factored(own))

    rest = total([weight(function) * rests[function] for function in functions])
    for first in [from_factors(head), *list(in_range(from_factors(head)))[-1:]]:
        yield tidy(first + rest)


def groupings(term: Term) -> Iterator[list[Term]]:
    """A sum's terms in groups that have the same variables; a constant joins each group in turn."""
    parts = [piece for part in terms_of(term) for piece in _apart(part)]
    groups: dict[frozenset[Term], list[Monomial]] = {}
    for part in collected(parts):
        groups.setdefault(from_factors(part).free, []).append(part)
    constant = groups.pop(frozenset(), [])
    if len(groups) < 2:
        return
    hosts = [key for key, own in groups.items() if len(own) > 1 or _has_function(own[0])]
    for host in hosts[:3] if constant and hosts else [next(iter(groups))]:
        yield [from_terms(own + constant * (key == host)) for key, own in groups.items()]


def _has_function(monomial: Monomial) -> bool:
    return any(base.op not in ("symbol", "add") and base.free for base, _ in monomial[1])


def _apart(monomial: Monomial) -> list[Monomial]:
    """A product with one sum among its factors, spread over that sum unless it is a difference."""
    sums = [base for base, exponent in monomial[1] if base.op == "add" and exponent == 1]
    if len(sums) != 1 or any(own < 0 for own, _ in terms_of(sums[0])):
        return [monomial]
    return [times(without(monomial, sums[0]), part) for part in terms_of(sums[0])]
