"""Derivatives, and the variable of notation that does not name one."""

from derive.language.calculus import Derivative, Grad
from derive.language.functions import sqrt
from derive.language.terms import Term
from derive.notes.meaning.nodes import (
    EMPTY,
    is_name,
    is_square,
    label_of,
    names_in,
    spelled,
    ungrouped,
)
from derive.notes.meaning.scope import Scope, UnknownError
from derive.notes.syntax import Node

_HIGHEST_ORDER = 6
_USUAL_VARIABLES = "xtzyuvws"


def variable_in(scope: Scope, body: Node, ends: Node) -> Node:
    """The variable of a bracket that does not name it: one that is not among its ends."""
    names = [name for name in dict.fromkeys(names_in(body)) if name.text not in ("e", "pi")]
    outside = [name for name in names if name not in ends.walk()]
    for pool in (outside, names):
        likely = [name for name in pool if name in scope.page.survey.bound]
        likely = likely or [name for name in pool if name.text and name.text in _USUAL_VARIABLES]
        if likely := likely or (pool if len(pool) == 1 else []):
            ways = [f"the variable is {spelled(name)}" for name in likely[:2]]
            return likely[scope.choices.choose("variable", *ways)]
    raise UnknownError("it does not say which variable is meant")


def read_derivative(scope: Scope, node: Node) -> Term:
    body, name, order = node.children
    if not order.text.isdigit() or not 0 < int(order.text[:3]) <= _HIGHEST_ORDER or body == EMPTY:
        raise UnknownError("the order of the derivative is no small number")
    if is_name(body) and not scope.definition(body):  # ∇L, after L(w) = …
        defined = [said for _, said in scope.page.said.functions.all() if said.since <= scope.index]
        body = next((s.subject for s in reversed(defined) if s.subject.children[0] == body), body)
    if name == EMPTY:
        inner = ungrouped(body)
        name = inner.children[1] if inner.kind == "call" else variable_in(scope, body, EMPTY)
    if not is_name(name) and not is_square(name):
        raise UnknownError("the derivative is not by a plain variable")
    differentiate = Grad if node.text == "nabla" else Derivative
    if is_name(name) and name not in scope.bound and scope.page.survey.split(name)[1]:
        member = scope.read(name)
        with scope.binding({name: member}):
            term = scope.read(body)
        for _ in range(int(order.text)):
            term = differentiate(term, member)
        return term
    variable, values = _varied(scope, name)
    point = point_of(scope, name)
    with scope.binding(values):
        term = scope.read(body)
    if variable not in term.free and is_name(ungrouped(body)):
        raise UnknownError("the page does not say how it depends on the variable")
    for _ in range(int(order.text) - 1):
        term = differentiate(term, variable)
    return differentiate(term, variable, at=point)


def _varied(scope: Scope, name: Node) -> tuple[Term, dict[Node, Term]]:
    if not is_square(name):
        variable = scope.variable(name, None if scope.page.shapes.sizes(name) else "real")
        return variable, {name: variable}
    variable = Term("symbol", (), label_of(name))
    scope.choices.note(f"{spelled(name)} is a variable of its own")
    return variable, {name: variable, name.children[0]: sqrt(variable)}


def point_of(scope: Scope, name: Node) -> Term:
    """Where the derivative is taken: at the variable's own value, whatever defines it."""
    if name in scope.bound or is_square(name):
        return scope.read(name)
    scope.used[name] = None
    return scope.symbol(name)
