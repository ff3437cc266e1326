"""A claim: two sides, a relation and a context."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from itertools import chain

from derive.errors import InputError
from derive.language.binding import free_symbols, substitute, subterms
from derive.language.logic import FORMULAS, ForAll, as_formula, is_integer, relation, within
from derive.language.matrices import PROPERTIES, has_property
from derive.language.matrix_meaning import has_matrices
from derive.language.random_variables import require_chance, surely
from derive.language.symbols import SIGNS, integer
from derive.language.terms import BINDERS, FALSE, TRUE, Operand, Term, as_term

RELATIONS = ("=", "<=", "<", ">=", ">")
_SPELLINGS = {"==": "=", "≤": "<=", "≥": ">="}


@dataclass(frozen=True)
class Claim:
    """True when, at every value that the facts allow, both sides are defined and it holds."""

    lhs: Term
    relation: str
    rhs: Term
    given: tuple[Term, ...] = ()

    @staticmethod
    def of(lhs: Operand, sign: str, rhs: Operand, given: Iterable[Operand] = ()) -> Claim:
        sign = _SPELLINGS.get(sign, sign) if isinstance(sign, str) else repr(sign)
        if sign not in RELATIONS:
            raise InputError(f"unknown relation {sign!r}; choose from {', '.join(RELATIONS)}")
        left, right = as_value(lhs), as_value(rhs)
        relation(left, sign, right)  # refuses shapes that do not fit
        facts = as_assumptions(given)
        _check_names(left, right, *facts)
        require_chance(left, right, *facts)
        return Claim(left, sign, right, facts)

    @property
    def formula(self) -> Term:
        return relation(self.lhs, self.relation, self.rhs)

    @property
    def facts(self) -> tuple[Term, ...]:
        """What the free symbols were declared to be, and then the assumptions."""
        return facts_about((self.formula,), self.given)


@lru_cache(maxsize=256)
def facts_about(terms: tuple[Term, ...], given: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys([*declarations(*terms, *given), *given]))


def as_value(value: Operand) -> Term:
    term = as_term(value)
    if term.op in FORMULAS:
        raise InputError(f"`{term}` is a condition, but each side of a claim is a value")
    return term


def as_assumptions(given: Iterable[Operand]) -> tuple[Term, ...]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str | Term) else [given]
    listed = list(listed)
    if any(fact is True for fact in listed):
        message = "an assumption is just True: Python decides `a != b` at once (write Ne(a, b))"
        warnings.warn(message, stacklevel=4)
    facts = tuple(surely(as_formula(fact)) for fact in listed)
    if FALSE in facts:
        raise InputError(
            "an assumption is plainly False: it contradicts a symbol's declaration, "
            "or it is `a == b`, which Python decides at once (write Eq(a, b))"
        )
    for fact in facts:
        _refuse_stopped_function(fact)
    return tuple(fact for fact in facts if fact is not TRUE)


def _refuse_stopped_function(fact: Term) -> None:
    """f(x) = stop_gradient(x) for all x makes f the identity, which its author cannot mean."""
    for general in (part for part in subterms(fact) if part.op == "forall"):
        body, x = general.args
        for equation in (part for part in subterms(body) if part.op == "relation"):
            ops = {part.op for part in subterms(equation) if x in part.free}
            is_about_values = ops.isdisjoint({"derivative", "partial"})
            if x.data.kind != "integer" and is_about_values and {"stop_gradient", "apply"} <= ops:
                raise InputError(
                    f"`{equation}` gives the values of a function, which lose the stop_gradient; "
                    "write the function with `define`"
                )


def declarations(*terms: Term) -> list[Term]:
    """The facts that the free symbols of `terms` carry."""
    assumed = dict.fromkeys(fact for x in free_symbols(*terms) for fact in _assumed(x))
    facts = [*_size_facts(terms), *assumed]
    for symbol in free_symbols(*terms, *assumed):
        facts += [_declared(symbol, quality) for quality in symbol.data.declared]
        if symbol.data.bounds:
            lower, upper = symbol.data.bounds
            facts += [*declarations(lower, upper), within(symbol, lower, upper, "<=")]
    return facts


def _assumed(symbol: Term) -> list[Term]:
    facts = symbol.data.assumed
    own = {x: Term("symbol", (), replace(x.data, assumed=facts)) for x in free_symbols(*facts)}
    return [substitute(fact, own) for fact in facts]


def _check_names(*terms: Term) -> None:
    """SymPy takes x and a positive x for two symbols, but they would print, and be read, as one."""
    seen: dict[tuple[str, int, int], Term] = {}
    for symbol in free_symbols(*terms):
        data = symbol.data
        if seen.setdefault((data.name, data.indices, data.serial), symbol) is not symbol:
            raise InputError(f"two symbols are named {data.name}, but declared differently")
    for family in (symbol.data.name for symbol in seen.values() if symbol.data.is_parsed):
        for name in (name for name, indices, _ in seen if name.startswith(f"{family}_")):
            raise InputError(
                f"{name} was parsed as a name of its own, beside the family {family}; "
                "parse them in one formula"
            )


@lru_cache(maxsize=1 << 12)
def _free_sizes(term: Term) -> tuple[Term, ...]:
    """The sizes that use no bound variable, though a free symbol may share its name."""
    inner = list(map(_free_sizes, term.args))
    if term.op in BINDERS:
        inner[0] = tuple(size for size in inner[0] if term.args[1] not in size.free)
    return tuple(dict.fromkeys(chain(term.shape or (), *inner)))


def _size_facts(terms: tuple[Term, ...]) -> list[Term]:
    """The size of a matrix is a positive integer."""
    facts = []
    for size in dict.fromkeys(chain(*map(_free_sizes, filter(has_matrices, terms)))):
        if size.free:
            is_plain = size.op == "symbol" and size.data.kind == "integer"
            facts += [size >= 1] if is_plain else [is_integer(size), size >= 1]
    return facts


def _declared(symbol: Term, quality: str) -> Term:
    if quality in PROPERTIES:
        return has_property(symbol, quality)
    if symbol.shape and quality == "nonzero":
        return abs(symbol) > 0
    indices = [integer(name) for name in "ijklmn"[: symbol.data.indices]]
    member = symbol[tuple(indices)] if indices else symbol
    if quality in SIGNS:
        fact = relation(member, SIGNS[quality], 0)
    else:
        fact = is_integer(member / 2 if quality == "even" else (member - 1) / 2)
    return reduce(ForAll, reversed(indices), fact)
