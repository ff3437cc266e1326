"""Formulas: assumptions, conditions and goals.

A formula is read from left to right, so `(x > 0) & (log(x) < 1)` is defined everywhere.
"""

from collections.abc import Iterable
from dataclasses import replace

from derive.errors import InputError
from derive.language.binding import substitute
from derive.language.symbols import as_symbol
from derive.language.terms import FALSE, TRUE, Kind, Operand, Term, as_term, call, infinity_sign

FORMULAS = frozenset(
    {"truth", "relation", "and", "or", "not", "implies", "forall"}
    | {"is_integer", "finite", "smooth", "dominated", "normalised", "mutually_independent"}
    | {"property", "same", "definite"}
)
# The signs of lhs - rhs that each relation allows.
ALLOWED_SIGNS = {
    "=": frozenset({0}),
    "!=": frozenset({-1, 1}),
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    ">": frozenset({1}),
    ">=": frozenset({0, 1}),
}
NEGATED = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def as_formula(value: Operand) -> Term:
    term = as_term(value)
    if term.op not in FORMULAS:
        raise InputError(f"`{term}` is a value, not a condition such as x > 0")
    return term


def relation(lhs: Operand, sign: str, rhs: Operand) -> Term:
    return Term("relation", (as_term(lhs), as_term(rhs)), sign)


def Eq(lhs: Operand, rhs: Operand) -> Term:
    """The condition lhs = rhs, which Python's `==` cannot build."""
    return relation(lhs, "=", rhs)


def Ne(lhs: Operand, rhs: Operand) -> Term:
    """The condition lhs ≠ rhs, which Python's `!=` cannot build."""
    return relation(lhs, "!=", rhs)


def between(lower: Operand, x: Operand, upper: Operand) -> Term:
    """The condition lower < x < upper."""
    return relation(lower, "<", x) & relation(x, "<", upper)


def all_of(formulas: Iterable[Term]) -> Term:
    parts = tuple(formula for formula in formulas if formula is not TRUE)
    return Term("and", parts) if len(parts) > 1 else parts[0] if parts else TRUE


def any_of(formulas: Iterable[Term]) -> Term:
    parts = tuple(formula for formula in formulas if formula is not FALSE)
    return Term("or", parts) if len(parts) > 1 else parts[0] if parts else FALSE


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [leaf for part in formula.args for leaf in conjuncts(part)]
    return [] if formula is TRUE else [formula]


def implies(premise: Term, conclusion: Term) -> Term:
    return conclusion if premise is TRUE else Term("implies", (premise, conclusion))


def Implies(premise: Operand, conclusion: Operand) -> Term:
    """The condition that `conclusion` holds wherever `premise` does."""
    return implies(as_formula(premise), as_formula(conclusion))


def negate(formula: Term) -> Term:
    """The opposite of a formula, defined at the same points."""
    match formula:
        case Term("truth"):
            return FALSE if formula is TRUE else TRUE
        case Term("relation", args, sign):
            return Term("relation", args, NEGATED[sign])
        case Term("not", (inner,)):
            return inner
        case Term("and", parts):
            return any_of(map(negate, parts))
        case Term("or", parts):
            return all_of(map(negate, parts))
        case Term("implies", (premise, conclusion)):
            return all_of([premise, negate(conclusion)])
    return ~formula


def within(x: Term, lower: Term, upper: Term, sign: str) -> Term:
    """lower `sign` x `sign` upper, leaving out an end that is infinite on its own side."""
    ends = [] if infinity_sign(lower) < 0 else [relation(lower, sign, x)]
    return all_of(ends if infinity_sign(upper) > 0 else [*ends, relation(x, sign, upper)])


def rebind(body: Term, variable: Term, kind: Kind) -> tuple[Term, Term]:
    """Make a bound variable range over `kind`, whatever it was declared to be."""
    if variable.data.kind == kind:
        return body, variable
    copy = Term("symbol", variable.args, replace(variable.data, kind=kind, serial=1, space=""))
    while copy in body.free:
        copy = Term("symbol", copy.args, replace(copy.data, serial=copy.data.serial + 1))
    return substitute(body, {variable: copy}), copy


def ForAll(condition: Operand, over: Operand) -> Term:
    """The statement that `condition` holds for each value of a symbol, or of (i, first, last)."""
    from derive.language.claims import declarations

    if not isinstance(over, tuple):
        symbol = as_symbol(over)
        declared = all_of(fact for fact in declarations(symbol) if symbol in fact.free)
        return Term("forall", (implies(declared, as_formula(condition)), symbol))
    body, index = rebind(as_formula(condition), as_symbol(over[0]), "integer")
    first, last = map(as_term, over[1:])
    if index in first.free | last.free:
        raise InputError(f"the bounds on `{index}` mention `{index}` itself")
    return Term("forall", (implies(within(index, first, last, "<="), body), index))


def is_integer(value: Operand) -> Term:
    return call("is_integer", value)


def finite(value: Operand) -> Term:
    """The assumption that `value` is defined: its integrals and series converge absolutely."""
    return call("finite", value)
