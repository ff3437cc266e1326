"""The slopes of a loss in the names that lead to it, and how they are pulled back."""

from derive.documents.names.chain_rule import formula_of, outputs_of, sources_of
from derive.documents.names.forms import bracketed
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, is_slope_of_name, nodes_in
from derive.documents.terms.arithmetic import multiplied
from derive.documents.terms.scope import HIDDEN, Scope, UnknownError, symbol_named
from derive.language.binding import fresh, transform
from derive.language.calculus import Grad
from derive.language.matrices import trace
from derive.language.terms import ONE, Term


def read_adjoint(scope: Scope, slope: Node) -> Term | None:
    """∂L/∂u as an arbitrary value of the shape of u. None if it is to be worked out."""
    output, u, _ = slope.children
    if not is_slope_of_name(slope):
        return None
    if output not in outputs_of(scope.view.trees, scope.page, scope.at, scope.choices):
        return None
    formula = formula_of(output, scope.page, scope.at)
    is_plain = formula and u in all_names(formula) and all(n.kind != "call" for n in formula.walk())
    if formula and is_plain and _is_immediate(scope, output, formula, u):
        return None
    (loss, own), (key, indices) = map(scope.survey.split, (output, u))
    places, sizes = tuple(map(scope.read, (*own, *indices))), scope.sizes(u)
    symbol = symbol_named(f"∂{spelled(loss)}/∂{spelled(key)}", sizes, indices=len(places))
    scope.opaque.add(symbol)
    return symbol[places] if places else symbol


def _is_immediate(scope: Scope, u: Node, formula: Node, v: Node) -> bool:
    """Whether v reaches u by no other name. The earlier member in a recurrence is held fixed."""
    key = scope.survey.key
    others = (name for name in all_names(formula) if key(name) not in (key(u), key(v)))
    return all(key(v) not in sources_of(name, scope.page, scope.at) for name in others)


def read_chain(scope: Scope, node: Node) -> Term:
    """∂L/∂u ∂u/∂v is summed over the entries of u, whichever way its factors are laid out."""
    first, *links = node.children
    if not all(map(is_slope_of_name, node.children)) or scope.sizes(first.children[0]):
        return multiplied([scope.read(factor) for factor in node.children])
    slope = scope.read(first)
    for earlier, link in zip(node.children, links, strict=False):
        is_linked = earlier.children[1] == link.children[0]
        if slope.shape and is_linked:
            slope = _pulled_back(scope, slope, *link.children[:2])
        else:
            slope = multiplied([slope, scope.read(link)])
    return slope


def _through_others(scope: Scope, u: Node, formula: Node, v: Node) -> Node:
    """With the names that lead to v written out, but for those that have a slope of their own."""
    slopes = filter(is_slope_of_name, nodes_in(scope.view.trees))
    kept = {scope.survey.key(name) for slope in slopes for name in slope.children[:2]}
    for name in all_names(formula):
        sources, key = sources_of(name, scope.page, scope.at), scope.survey.key(name)
        inner = formula_of(name, scope.page, scope.at)
        said = scope.definition(name)
        is_between = key not in kept and key not in sources and scope.survey.key(v) in sources
        if is_between and inner and said and scope.relies_on(said):
            formula = formula.replaced({name: bracketed(_through_others(scope, name, inner, v))})
    return formula


def _pulled_back(scope: Scope, slope: Term, u: Node, v: Node) -> Term:
    formula = formula_of(u, scope.page, scope.at)
    said, formula = scope.definition(u), formula and _through_others(scope, u, formula, v)
    if not (formula and said and _is_immediate(scope, u, formula, v) and scope.relies_on(said)):
        raise UnknownError("the page does not say how it depends on the variable")
    point, value = scope.read(v), scope.read(formula)
    x = fresh(symbol_named("ξ", point.shape, space=HIDDEN), value.free | slope.free)
    moved = transform(value, lambda part: x if part is point else part)
    is_elsewhere = any(name != v and v in name.walk() for name in all_names(formula))
    if moved is value or is_elsewhere:
        raise UnknownError("the page does not say how it depends on the variable")
    inner = slope.T @ moved
    return Grad(inner if slope.shape and slope.shape[1] is ONE else trace(inner), x, at=point)
