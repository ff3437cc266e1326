"""The lemmas of `derive.theories` at given values, and the two rules that apply them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeAlias

from derive.kernel.instances import may_stand_for
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.language.binding import contains, fresh, substitute
from derive.language.functions import provided
from derive.language.logic import all_of, finite, is_integer
from derive.language.sorts import check_sorts
from derive.language.terms import BINDERS, Term
from derive.language.unfold import unfold
from derive.theories import STATEMENTS, Lambda, Statement

Value: TypeAlias = tuple[str, Term | Lambda]  # of the variable that has this name


@RULES.on("theorem")
def _theorem(goal: Goal, name: str, *values: Value) -> list[Goal]:
    """Show the hypotheses at these values of the lemma's variables, and gain its conclusion."""
    needed, conclusion = _applied_to(goal, name, values)
    is_bound = conclusion.op == "relation" and conclusion.data != "="
    gained = goal.scope.noting(conclusion) if is_bound else goal.scope.assume(conclusion)
    return [Goal(goal.scope, needed), Goal(gained, goal.formula)]


@RULES.on("lemma")
def _lemma(goal: Goal, name: str, *values: Value) -> list[Goal]:
    """The same for hypotheses that need no proof of their own, and a conclusion meant for z3."""
    needed, conclusion = _applied_to(goal, name, values)
    goal.establish(needed)
    return [Goal(goal.scope.noting(conclusion), goal.formula)]


def _applied_to(goal: Goal, name: str, values: Iterable[Value]) -> tuple[Term, Term]:
    """What must be shown, and what then follows."""
    require(name in STATEMENTS, "there is no lemma named {!r}", name)
    statement, scope = STATEMENTS[name], goal.scope
    at = substitution(statement, values)
    for x in statement.symbols:
        variable = Term("symbol", tuple(map(at, x.args)), x.data)
        require(may_stand_for(scope, at(x), variable), "`{}` is out of range", at(x))
    conclusion = at(unfold(statement.conclusion))
    needed = all_of([*(at(unfold(fact)) for fact in statement.hypotheses), finite(conclusion)])
    check_sorts(needed)
    scope.uses(statement)
    return needed, conclusion


def substitution(statement: Statement, pairs: Iterable[Value]) -> Callable[[Term], Term]:
    """Puts the values in a part of the statement.

    A `Lambda` need not be defined everywhere. The lemma holds of any extension of it, and an
    instance that is defined reads only the values that the two share.
    """
    values = dict(pairs)
    functions = {key: value for key, value in values.items() if isinstance(value, Lambda)}
    symbols = {x: v for x in statement.symbols if isinstance(v := values.get(x.data.name), Term)}
    require(len(symbols) == len(statement.symbols), "a variable has no value")
    for value in symbols.values():
        check_sorts(value if value.shape else -value)
    terms = [*symbols.values(), *(function.body for function in functions.values())]
    return partial(_instance, symbols, functions, frozenset().union(*(t.free for t in terms)))


def _instance(
    symbols: Mapping[Term, Term],
    functions: Mapping[str, Lambda],
    taken: frozenset[Term],
    term: Term,
) -> Term:
    """Bound variables are renamed to none of `taken`, so that they capture nothing."""
    if not contains(term, "apply", "index", *BINDERS) and not any(x.args for x in term.free):
        require(term.free <= symbols.keys(), "a family is used whole")
        return substitute(term, symbols)
    at = partial(_instance, symbols, functions, taken)
    if term.op == "symbol":
        require(term in symbols, "the family `{}` is used whole", term)
        return symbols[term]
    if term.op in BINDERS:
        body, old, *rest = term.args
        new = fresh(Term("symbol", tuple(map(at, old.args)), old.data), taken)
        inner = _instance({**symbols, old: new}, functions, taken | {new}, body)
        return Term(term.op, (inner, new, *map(at, rest)), term.data)
    if term.op == "apply":
        return _applied(functions.get(term.data.label.name), list(map(at, term.args)), False)
    if term.op == "index" and term.args[0] not in symbols:
        return _applied(functions.get(term.args[0].data.name), list(map(at, term.args[1:])), True)
    return Term(term.op, tuple(map(at, term.args)), term.data)


def _applied(function: Lambda | None, arguments: list[Term], is_family: bool) -> Term:
    """Defined only where the arguments are, though the body may ignore them."""
    if function is None or function.body.shape or len(function.parameters) != len(arguments):
        raise RejectedError("a function has no value that fits")
    for parameter, argument in zip(function.parameters, arguments, strict=True):
        is_plain = parameter.op == "symbol" and not parameter.data.indices
        require(is_plain and parameter.shape == argument.shape, "`{}` does not fit", parameter)
    check_sorts(-function.body)
    value = substitute(function.body, dict(zip(function.parameters, arguments, strict=True)))
    risky = [x for x in arguments if x.op != "symbol" or (is_family and x.data.kind != "integer")]
    demands = all_of(map(is_integer if is_family else finite, risky))
    return provided(value, demands) if risky else value
