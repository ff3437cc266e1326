"""Derivatives, and the variable of notation that does not name one."""

from collections.abc import Callable

from derive.documents.names.randomness import bodies_of
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import all_names, made, mentions, names_in, nodes_in, ungrouped
from derive.documents.terms.calls import value_of
from derive.documents.terms.dependence import is_held, may_be_computed
from derive.documents.terms.scope import HIDDEN, Scope, UnknownError, shown_as, symbol_named
from derive.language.binding import fresh
from derive.language.calculus import Derivative, Grad
from derive.language.functions import sqrt
from derive.language.terms import Term, Variable
from derive.language.vectors import Hessian, Jacobian

_HIGHEST_ORDER = 6
_USUAL_VARIABLES = (*"xtzyuvws", "theta")


def variable_in(scope: Scope, body: Node, ends: Node) -> Node:
    """The variable of notation that does not name it: one that is no index, and not an end."""
    names = [name for name in dict.fromkeys(names_in(body)) if name.text not in ("e", "pi")]
    names += [name for name in all_names(body) if name in scope.survey.varied and name not in names]
    names = [n for n in names if n not in scope.survey.indices and n not in scope.page.integers]
    names = [n for n in names if not scope.survey.is_running(n) and mentions(body, n)]
    for pool in ([name for name in names if name not in ends.walk()], names):
        likely = [name for name in pool if name in scope.survey.bound]
        likely = likely or [name for name in pool if name.stem.text in _USUAL_VARIABLES]
        if likely := likely or (pool if len(pool) == 1 else []):
            ways = [f"the variable is {spelled(name)}" for name in likely[:3]]
            way = scope.choices.choose("variable", *ways)
            if len(names) == 1 or scope.choices.guess(ways[way]):
                return likely[way]
    raise UnknownError("it does not say which variable is meant")


def read_derivative(scope: Scope, node: Node) -> Term:
    body, name, order = node.children
    if not order.text.isdigit() or not 0 < int(order.text[:3]) <= _HIGHEST_ORDER or body == EMPTY:
        raise UnknownError("the order of the derivative is no small number")
    if body.is_name and not scope.definition(body):  # ∇L, after L(w) = …
        keys = (Node("call", str(count), (body,)) for count in (1, 2, 3))
        defined = (scope.context.latest("function", key, scope.at) for key in keys)
        body = next((said.subject for said in defined if said), body)
    if name == EMPTY:
        name = _unwritten_variable(scope, body)
    is_argument = node.text == "nabla" and body.kind == "call" and body.inside == name
    is_plain = name.is_name and not scope.survey.split(name)[1] and not scope.sizes(name)
    if is_argument and not is_plain and body.head not in scope.page.densities.heads:
        return _gradient(scope, body, int(order.text))
    if name.kind == "call" and _stands_apart(body, name):  # ∂ℓ(f(x))/∂f(x)
        point = scope.read(name)
        x = fresh(symbol_named("ξ", point.shape, space=HIDDEN), scope.bound_symbols)
        with scope.binding({name: x}):
            term = scope.read(body)
        if x in term.free:
            return _derivative(scope, Grad, term, x, point, int(order.text))
    if name.text in ("i", "j", "k") and name not in names_in(body) and nodes_in([body], "sub"):
        raise UnknownError("∂_j is by an entry, and does not say of what")
    if not name.is_name and not name.is_square:
        raise UnknownError("the derivative is not by a plain variable")
    scope.view.varied.add(name.unsquared)
    differentiate = Grad if node.text == "nabla" else Derivative
    if name.is_name and name not in scope.bound and scope.survey.split(name)[1]:
        member = scope.read(name)
        with scope.binding({Node("member", "", (name,)): member}):
            term = scope.read(body)
        for _ in range(int(order.text)):
            term = differentiate(term, member)
        return term
    _require_constants(scope, body, name)
    variable, values = _varied(scope, name)
    point = point_of(scope, name)
    with scope.binding(values):
        term = scope.read(body)
    is_akin = any(other.stem == name.stem for other in all_names(body) if other.kind == "sub")
    is_akin &= name.kind != "sub" and not name.is_square
    is_akin &= node.text == "nabla"
    if variable not in term.free and (is_akin or ungrouped(body).is_name):
        raise UnknownError("the page does not say how it depends on the variable")
    return _derivative(scope, differentiate, term, variable, point, int(order.text))


def _require_constants(scope: Scope, body: Node, variable: Node) -> None:
    """A term without the variable drops out. If it holds a model's output, that is a guess."""
    inner = ungrouped(body)
    terms = inner.children if inner.kind == "sum" else (inner,)
    for name in names_in(made("list", ",", *(t for t in terms if not mentions(t, variable)))):
        is_open = may_be_computed(scope, name) and name not in scope.survey.depends
        if is_open and not is_held(scope, name, variable):
            raise UnknownError("the page does not say how it depends on the variable")


def _unwritten_variable(scope: Scope, body: Node) -> Node:
    """Of ∇ without a subscript: the argument, or the one that the rest of its chain names."""
    chain = scope.page.trees.get(scope.page.page.entries[scope.at], ())
    named = {slope.children[1] for slope in nodes_in(chain, "derivative")}
    named = {one for one in named if one.is_name and mentions(body, one)}
    if (inner := ungrouped(body)).kind == "call":
        return inner.children[1]
    if (name := named.pop() if len(named) == 1 else variable_in(scope, body, EMPTY)) == body:
        raise UnknownError("it does not say where the gradient is taken")
    return name


def _stands_apart(body: Node, call: Node) -> bool:
    """Not if a sum or an integral runs over its argument, or it is called elsewhere too."""
    rest = body.replaced({call: EMPTY})
    is_bound = any(node.kind in ("over", "integral") or bodies_of(node) for node in body.walk())
    return not is_bound and call.head not in all_names(rest)


def _gradient(scope: Scope, call: Node, order: int) -> Term:
    """∇f(u) is the gradient of f itself, whatever u is made of."""
    head, inside = call.children
    if inside.kind == "list" or not head.is_name:
        raise UnknownError("it does not say which argument the gradient is in")
    point = scope.read(inside)
    variable = symbol_named("ξ", point.shape, space=HIDDEN)
    variable = fresh(variable, scope.bound_symbols) if variable in scope.bound_symbols else variable
    with scope.binding({Node("empty", "argument"): variable}):
        term = value_of(scope, head, inside, variable)
    slope = _derivative(scope, Grad, term, variable, point, order)
    return shown_as(Variable(f"∇{'²' * (order == 2)}{spelled(call)}"), slope)


def _derivative(
    scope: Scope, differentiate: Callable[..., Term], term: Term, x: Term, at: Term, order: int
) -> Term:
    if x.shape and term.shape and order == 1:
        ways = (f"a Jacobian has a {side} for each output" for side in ("row", "column"))
        jacobian = Jacobian(term, x, at)
        return jacobian if scope.choices.prefers("layout", *ways) else jacobian.T
    if x.shape and order == 2:
        return Hessian(term, x, at)
    for _ in range(order - 1):
        term = differentiate(term, x)
    return differentiate(term, x, at=at)


def _varied(scope: Scope, name: Node) -> tuple[Term, dict[Node, Term]]:
    if not name.is_square:
        variable = scope.variable(name, None if scope.sizes(name) else "real")
        return variable, {name: variable}
    variable = Term("symbol", (), label_of(name))
    scope.choices.note(f"{spelled(name)} is a variable of its own")
    return variable, {name: variable, name.children[0]: sqrt(variable)}


def point_of(scope: Scope, name: Node) -> Term:
    """Where the derivative is taken: at the variable's own value, whatever defines it."""
    if name in scope.bound or name.is_square or scope.varies(name):
        return scope.read(name)
    scope.used[name] = None
    return scope.symbol(name)
