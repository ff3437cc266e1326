"""The one rule that applies a lemma of `derive.theories`."""

from collections.abc import Mapping
from functools import partial

from derive.errors import InputError
from derive.kernel.instances import may_stand_for
from derive.kernel.proofs import RejectedError
from derive.kernel.rules import RULES, Goal, require
from derive.language.binding import fresh, substitute
from derive.language.functions import provided
from derive.language.logic import all_of, finite, is_integer
from derive.language.sorts import check_sorts
from derive.language.terms import BINDERS, Term
from derive.language.unfold import unfold
from derive.theories import STATEMENTS, Lambda


@RULES.on("theorem")
def _theorem(goal: Goal, name: str, *pairs: tuple[str, Term | Lambda]) -> list[Goal]:
    """Show the hypotheses at these values of the lemma's variables, and gain its conclusion.

    A `Lambda` need not be defined everywhere. The lemma holds of any extension of it, and an
    instance that is defined reads only the values that the two share.
    """
    require(name in STATEMENTS, f"there is no lemma named {name!r}")
    statement, scope, values = STATEMENTS[name], goal.scope, dict(pairs)
    functions = {key: value for key, value in values.items() if isinstance(value, Lambda)}
    symbols = {x: v for x in statement.symbols if isinstance(v := values.get(x.data.name), Term)}
    require(len(symbols) == len(statement.symbols), "a variable has no value")
    terms = [*symbols.values(), *(function.body for function in functions.values())]
    at = partial(_instance, symbols, functions, frozenset().union(*(t.free for t in terms)))
    try:
        for x, value in symbols.items():
            check_sorts(value if value.shape else -value)
            variable = Term("symbol", tuple(map(at, x.args)), x.data)
            require(may_stand_for(scope, value, variable), f"`{value}` is out of range")
        conclusion = at(unfold(statement.conclusion))
        needed = all_of([*(at(unfold(fact)) for fact in statement.hypotheses), finite(conclusion)])
        check_sorts(needed)
    except InputError as error:
        raise RejectedError(str(error)) from error
    scope.uses(statement.lemma)
    is_bound = conclusion.op == "relation" and conclusion.data != "="
    gained = scope.noting(conclusion) if is_bound else scope.assume(conclusion)
    return [Goal(scope, needed), Goal(gained, goal.formula)]


def _instance(
    symbols: Mapping[Term, Term],
    functions: Mapping[str, Lambda],
    taken: frozenset[Term],
    term: Term,
) -> Term:
    """Bound variables are renamed to none of `taken`, so that they capture nothing."""
    at = partial(_instance, symbols, functions, taken)
    if term.op == "symbol":
        require(term in symbols, f"the family `{term}` is used whole")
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
        require(is_plain and parameter.shape == argument.shape, f"`{parameter}` does not fit")
    check_sorts(-function.body)
    value = substitute(function.body, dict(zip(function.parameters, arguments, strict=True)))
    risky = [x for x in arguments if x.op != "symbol" or (is_family and x.data.kind != "integer")]
    demands = all_of(map(is_integer if is_family else finite, risky))
    return provided(value, demands) if risky else value
