"""Sums and products over an index, and limits."""

from functools import reduce

from derive.documents.names.forms import signs_in
from derive.documents.names.indices import UNSTATED, range_of
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, index_of, is_name, made, parts_under
from derive.documents.terms.arithmetic import read_condition, read_indicator
from derive.documents.terms.integrals import is_space_of, support_of
from derive.documents.terms.scope import Average, Scope, UnknownError, symbol_named
from derive.language.binding import fresh, subterms
from derive.language.calculus import Integral, Limit, Product, Sum
from derive.language.functions import Max, Min, Piecewise
from derive.language.logic import ForAll, all_of
from derive.language.symbols import integer
from derive.language.terms import ONE, TRUE, ZERO, Term, Variable, infinity_sign, product, total

CONVERGENCE = "its series converge absolutely"


def is_abstract_series(term: Term) -> bool:
    if term.op != "sum" or not infinity_sign(term.args[3]):
        return False
    return any(part.op == "index" and term.args[1] in part.free for part in subterms(term.args[0]))


def read_over(scope: Scope, node: Node) -> Term:
    sign, body = node.children
    if node.text == "lim":
        return _limit(scope, sign.below, body)
    if scope.survey.is_over_an_index(node):
        name = index_of(sign)
        lower, upper = map(scope.read, range_of(sign) or _usual_range(scope, name, body))
        scope.assume(upper >= lower)
        with scope.binding({name: (index := scope.variable(name, "integer"))}):
            return (Max if node.text == "max" else Min)(scope.read(body), (index, lower, upper))
    if node.text not in ("sum", "prod"):
        raise UnknownError(f"derive does not know {node.text}")
    names = index_of(sign).items()
    below = parts_under(sign)[0]
    *others, last = below.items() or [EMPTY]
    if last.text == "in" and last.children[1].kind != "bracket":  # (x, y) ∈ D, or x_i, y_i ∈ D
        first = last.children[0]
        members = [*others, *(first.children[0] if first.is_group else first).items()]
        is_tuple = first.is_group or all(member.kind in ("sub", "label") for member in members)
        if members[1:] and is_tuple and all(map(is_name, members)):
            return _over_a_set(scope, node, members, last.children[1], len(members))
    if len(names) == 1 and names[0].kind == "product":
        names = list(names[0].children)
    if not names:
        free = (part for part in body.walk() if part.text in ("i", "j", "k"))
        names = [part for part in dict.fromkeys(free) if part not in scope.bound][:1]
    if not names or not all(map(is_name, names)):
        raise UnknownError("the sum has no plain index")
    return _repeated(scope, node, names)


def _repeated(scope: Scope, node: Node, names: list[Node]) -> Term:
    sign, body = node.children
    if not names:
        return _restricted(scope, node)
    name, parts = names[0], _parts(sign)
    below = next((part for part in parts if part.kind == "relation"), parts_under(sign)[0])
    limits, build = range_of(sign), Sum if node.text == "sum" else Product
    is_member = below.kind == "relation" and below.text == "in"
    if not limits and is_member and below.children[1].text == "{}":
        values = []
        for item in below.children[1].children[0].items():
            with scope.binding({name: scope.read(item)}):
                values.append(_restricted(scope, node))
        return total(values) if node.text == "sum" else product(values)
    if node.text == "sum" and scope.view.is_point(name) and _is_whole(scope, name, sign):
        point = scope.variable(name, "point")
        with scope.binding({name: point}, Average(point, (name,))):
            return Integral(_repeated(scope, node, names[1:]), point)
    is_bare = not limits and not names[1:] and below == name
    if is_bare and (ends := support_of(scope, name, ONE, integer("k"))):
        index = scope.variable(name, "integer")
        with scope.binding({name: index}):
            return build(_restricted(scope, node), (index, *ends))
    if not limits and (is_member or not _is_subscript(made("list", ",", body, sign), name)):
        return _over_a_set(scope, node, names, below.children[1] if is_member else name)
    above = sign.above
    limits = limits or (None if above == EMPTY else (Node("number", "1"), above))
    first, last = map(scope.read, limits or _usual_range(scope, name, body))
    _assume_ordered(scope, first, last)
    index = scope.variable(name, "integer")
    with scope.binding({name: index}):
        whole = build(_repeated(scope, node, names[1:]), (index, first, last))
    if is_abstract_series(whole):
        scope.assume(TRUE, CONVERGENCE, True)
    return whole


def _is_whole(scope: Scope, name: Node, sign: Node) -> bool:
    """Whether a sum runs over all values of a density's variable, as Σ_x and Σ_{x ∈ 𝒳} do."""
    below = parts_under(sign)[0]
    if limits := range_of(sign):
        ends = "…".join(map(spelled, limits))
        is_usual = limits == scope.survey.ranges.get(name) and limits[1].is_name
        return is_usual and scope.choices.guess(f"{spelled(name)} takes just the values {ends}")
    for part in (part for part in below.items() if part.kind == "relation"):
        if part.text != "in" or not is_space_of(name, part.children[1]):
            return False
    return sign.above == EMPTY and below.kind != "table"


def _is_subscript(body: Node, name: Node) -> bool:
    scripts = (node.children[1] for node in body.walk() if node.kind in ("sub", "label"))
    return any(name in script.walk() for script in scripts) or name.text in ("i", "j", "k")


def _usual_range(scope: Scope, name: Node, body: Node) -> tuple[Node, Node]:
    """Its own in the step, that of the families it runs through, or one of unknown length."""
    survey = scope.survey
    signs = signs_in(*scope.view.trees)
    if limits := next(filter(None, (range_of(s) for s in signs if index_of(s) == name)), None):
        return limits
    for key, indices in (survey.split(part) for part in body.walk() if part.is_name):
        for index, first in zip(indices, survey.families.get(key, []), strict=False):
            if index == name and first in survey.ranges:
                return survey.ranges[first]
    return survey.ranges.get(name, UNSTATED)


def _parts(sign: Node) -> list[Node]:
    below = parts_under(sign)[0]
    return [row.children[0] for row in below.children] if below.kind == "table" else below.items()


def _restricted(scope: Scope, node: Node) -> Term:
    """The body, where a condition such as j ≠ i holds."""
    below, stated = parts_under(node.children[0])
    parts, is_stack = _parts(node.children[0]), below.kind == "table"
    first = next((n for n, part in enumerate(parts) if part.kind == "relation"), len(parts))
    conditions = parts[min(first, 1) if is_stack else first :]
    if conditions and (range_of(node.children[0]) or conditions[0].text in ("in", "=")):
        conditions = conditions[1:]  # it gives the range, and none of the others may be lost
    body = scope.read(node.children[1])
    if stated and node.text == "sum":
        body = product([*(read_indicator(scope, one) for one in stated), body])
    else:
        conditions += stated
    if not conditions:
        return body
    holds = all_of(read_condition(scope, condition) for condition in conditions)
    return Piecewise((body, holds), (ZERO if node.text == "sum" else ONE, True))


def _over_a_set(scope: Scope, node: Node, names: list[Node], space: Node, width: int = 1) -> Term:
    """Over the members of an unknown finite set, which are tuples of the first `width` names."""
    label = spelled(space) if space != names[0] else f"{spelled(space)} values"
    moving = {*scope.bound, *scope.view.moving} - {names[0]}
    if scope.varied_members or not moving.isdisjoint(space.walk()):
        raise UnknownError("the set depends on a variable")
    scope.labelled |= set(all_names(space)) - {names[0]}
    size, index = integer(f"|{label}|"), fresh(integer("ι′"), scope.bound_symbols)
    scope.opaque.add(size)
    scope.assume(size >= 1, f"{spelled(space)} has finitely many values", True)
    values = dict.fromkeys((i for name in names[:width] for i in all_names(name)[1:]), index)
    for place, name in enumerate(names[:width], 1):
        own = f"({label}{f'.{place}' * (width > 1)})"
        values[name] = _member(scope, name, own, index, _is_subscript(node.children[1], name))
    with scope.binding(values):
        body = _repeated(scope, node, names[width:])
    return (Sum if node.text == "sum" else Product)(body, (index, 1, size))


def _member(scope: Scope, name: Node, label: str, index: Term, is_index: bool) -> Term:
    sizes = None if is_index else scope.sizes(name)
    whole = Term("symbol", (), Variable(label, "integer", indices=1))
    family = whole if is_index else symbol_named(label, sizes, indices=1)
    scope.opaque.add(family)
    return family[index]


def _assume_ordered(scope: Scope, first: Term, last: Term) -> None:
    if infinity_sign(first) or infinity_sign(last) or not last.free | first.free:
        return
    if last.op == "index" and first is ONE:
        places = [integer(f"k_{place}") for place in range(len(last.args) - 1)]
        fact = last.args[0][tuple(places)] >= 1
        scope.facts[reduce(ForAll, places, fact)] = None
    else:
        is_plain = first in (ZERO, ONE) and last.op == "symbol"
        scope.assume(last >= first if is_plain else last >= first - 1)


def _limit(scope: Scope, below: Node, body: Node) -> Term:
    if below.kind != "relation" or len(below.children) != 2 or not below.children[0].is_name:
        raise UnknownError("the limit has no plain variable")
    name, target = below.children
    side = {"downarrow": "+", "uparrow": "-"}.get(below.text, "+-")
    if target.kind in ("sup", "label") and target.children[1].text in ("+", "-"):
        target, side = target.children[0], target.children[1].text
    end = scope.read(target)
    variable = scope.variable(name, None if infinity_sign(end) else "real")
    with scope.binding({name: variable}):
        return Limit(scope.read(body), variable, end, side)
