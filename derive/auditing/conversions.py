"""A name of the formula as an expression in the function's parameters, such as `exp(logp)`."""

import ast
import operator
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from derive.auditing.targets import Target
from derive.errors import InputError
from derive.language.activations import sigmoid, softplus
from derive.language.binding import substitute, transform
from derive.language.functions import exp, log, sqrt
from derive.language.symbols import indexed, real
from derive.language.terms import Term, as_term

_LONGEST = 200  # characters
_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "sigmoid": sigmoid,
    "softplus": softplus,
}
_OPERATORS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def is_expression(text: object) -> bool:
    return isinstance(text, str) and any(sign in text for sign in "(+-*/")


def converted(target: Target, texts: Mapping[Term, str], parameters: Collection[str]) -> Target:
    """The parameters in the texts become arguments, in place of those that they give."""
    new: dict[str, Term] = {}

    def value(old: Term, *places: Term) -> Term:
        def leaf(name: str) -> Term:
            symbol = indexed(name, indices=len(places)) if places else real(name)
            if name not in parameters or new.setdefault(name, symbol) is not symbol:
                raise InputError(f"--map cannot use {name} for {old}; it takes parameters")
            return symbol[places] if places else symbol

        return _parsed(texts[old], leaf)

    def entry(part: Term) -> Term:
        return value(*part.args) if part.op == "index" and part.args[0] in texts else part

    scalars = {x: value(x) for x in texts if not x.shape and not x.data.indices}
    result, *facts = (
        transform(substitute(term, scalars), entry) for term in (target.value, *target.facts)
    )
    for whole in (x for x in texts if x in result.free and x not in new.values()):
        raise InputError(f"--map takes no expression for {whole}, which is used as a whole array")
    kept = [x for x in target.arguments if x not in texts]
    for clash in (x for x in kept if x.data.name in new and x is not new[x.data.name]):
        raise InputError(f"--map cannot use {clash}, which is also a name of {target.name}")
    arguments = tuple(dict.fromkeys([*kept, *new.values()]))
    return replace(target, arguments=arguments, value=result, facts=tuple(facts))


def _parsed(text: str, leaf: Callable[[str], Term]) -> Term:
    """It is parsed, and never run."""
    refusal = InputError(
        f"--map cannot read {text[:_LONGEST]!r}; "
        f"it takes parameters, numbers, + - * / ** and {', '.join(_FUNCTIONS)}"
    )

    def term(node: ast.expr) -> Term:
        match node:
            case ast.Name(name):
                return leaf(name)
            case ast.Constant(int() | float() as number):
                return as_term(number)
            case ast.UnaryOp(ast.USub(), operand):
                return -term(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](term(left), term(right))
            case ast.Call(ast.Name(name), [operand], []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](term(operand))
        raise refusal

    if len(text) > _LONGEST:
        raise refusal
    try:
        return term(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError:
        raise refusal from None
