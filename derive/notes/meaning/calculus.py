"""Sums, products, integrals, derivatives, limits and evaluated brackets."""

from collections.abc import Callable, Sequence

from derive.language.binding import fresh, subterms
from derive.language.calculus import Derivative, Grad, Integral, Limit, Product, Sum
from derive.language.functions import Piecewise, sqrt
from derive.language.logic import ForAll, all_of
from derive.language.symbols import integer
from derive.language.terms import ONE, ZERO, Term, Variable, infinity_sign, oo, product, total
from derive.language.unfold import fill
from derive.notes.meaning.arithmetic import read_condition
from derive.notes.meaning.facts import named_law
from derive.notes.meaning.laws import is_law, law_parts
from derive.notes.meaning.nodes import (
    EMPTY,
    arguments_of,
    index_of,
    is_name,
    is_square,
    items_of,
    label_of,
    names_in,
    raised,
    scripts_of,
    spelled,
    stem,
    ungrouped,
)
from derive.notes.meaning.randomness import bodies_of
from derive.notes.meaning.scope import Scope, UnknownError, shown_as
from derive.notes.meaning.survey import range_of
from derive.notes.syntax import Node

_HIGHEST_ORDER = 6
_USUAL_VARIABLES = "xtzyuvws"


def read_over(scope: Scope, node: Node) -> Term:
    sign, body = node.children
    if node.text == "lim":
        return _limit(scope, scripts_of(sign)[1], body)
    if node.text not in ("sum", "prod"):
        raise UnknownError(f"derive does not know {node.text}")
    names = items_of(index_of(sign))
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
    name, below = names[0], scripts_of(sign)[1]
    limits, build = range_of(sign), Sum if node.text == "sum" else Product
    is_member = below.kind == "relation" and below.text == "in"
    if not limits and is_member and below.children[1].text == "{}":
        values = []
        for item in items_of(below.children[1].children[0]):
            with scope.binding({name: scope.read(item)}):
                values.append(scope.read(body))
        return total(values) if node.text == "sum" else product(values)
    if not limits and node.text == "sum" and scope.page.is_point(name):
        point = scope.variable(name, "point")
        with scope.binding({name: point}):
            return Integral(_repeated(scope, node, names[1:]), point)
    if not limits and not names[1:] and (ends := _support(scope, name, ONE, integer("k"))):
        index = scope.variable(name, "integer")
        with scope.binding({name: index}):
            return build(_restricted(scope, node), (index, *ends))
    if not limits and (is_member or not _is_subscript(body, name)):
        return _over_a_set(scope, node, names, below.children[1] if is_member else name)
    above = scripts_of(sign)[2]
    limits = limits or (None if above == EMPTY else (Node("number", "1"), above))
    first, last = map(scope.read, limits or _usual_range(scope, name, body))
    _assume_ordered(scope, first, last)
    index = scope.variable(name, "integer")
    with scope.binding({name: index}):
        return build(_repeated(scope, node, names[1:]), (index, first, last))


def _is_subscript(body: Node, name: Node) -> bool:
    scripts = (node.children[1] for node in body.walk() if node.kind in ("sub", "label"))
    return any(name in script.walk() for script in scripts) or name.text in ("i", "j", "k")


def _usual_range(scope: Scope, name: Node, body: Node) -> tuple[Node, Node]:
    """That of the families which the index runs through, or else one of unknown length."""
    survey = scope.page.survey
    for key, indices in (survey.split(part) for part in body.walk() if is_name(part)):
        for index, first in zip(indices, survey.families.get(key, []), strict=False):
            if index == name and first in survey.ranges:
                return survey.ranges[first]
    return survey.ranges.get(name, (Node("number", "1"), Node("size", "count")))


def _restricted(scope: Scope, node: Node) -> Term:
    """The body, where a condition such as j ≠ i holds."""
    below = scripts_of(node.children[0])[1]
    is_stack = below.kind == "table"
    parts = [row.children[0] for row in below.children] if is_stack else items_of(below)
    if range_of(node.children[0]):
        parts = parts[1:]
    conditions = [p for p in parts if p.kind == "relation" and p.text not in ("in", "=")]
    body = scope.read(node.children[1])
    if not conditions:
        return body
    holds = all_of(read_condition(scope, condition) for condition in conditions)
    return Piecewise((body, holds), (ZERO if node.text == "sum" else ONE, True))


def _over_a_set(scope: Scope, node: Node, names: list[Node], space: Node) -> Term:
    """Over the members of an unknown finite set."""
    label = spelled(space) if space != names[0] else f"{spelled(space)} values"
    if any(part in scope.bound for part in space.walk() if part != names[0]):
        raise UnknownError("the set depends on a bound variable")
    is_index = _is_subscript(node.children[1], names[0])
    members = Term("symbol", (), Variable(label, "integer" if is_index else "real", indices=1))
    size, index = integer(f"#{label}"), scope.variable(names[0], "integer")
    scope.opaque |= {members, size}
    scope.assume(size >= 1, f"a sum over {label} has finitely many terms")
    with scope.binding({names[0]: members[index]}):
        body = _repeated(scope, node, names[1:])
    return (Sum if node.text == "sum" else Product)(body, (index, 1, size))


def _assume_ordered(scope: Scope, first: Term, last: Term) -> None:
    if infinity_sign(first) or infinity_sign(last) or not last.free | first.free:
        return
    if last.op == "index" and first is ONE:
        places = [integer(f"k_{place}") for place in range(len(last.args) - 1)]
        fact = last.args[0][tuple(places)] >= 1
        for place in places:
            fact = ForAll(fact, place)
        scope.facts[fact] = None
    else:
        is_plain = first in (ZERO, ONE) and last.op == "symbol"
        scope.assume(last >= first if is_plain else last >= first - 1)


def _limit(scope: Scope, below: Node, body: Node) -> Term:
    if below.kind != "relation" or len(below.children) != 2 or not is_name(below.children[0]):
        raise UnknownError("the limit has no plain variable")
    name, target = below.children
    side = {"downarrow": "+", "uparrow": "-"}.get(below.text, "+-")
    if target.kind in ("sup", "label") and target.children[1].text in ("+", "-"):
        target, side = target.children[0], target.children[1].text
    end = scope.read(target)
    variable = scope.variable(name, None if infinity_sign(end) else "real")
    with scope.binding({name: variable}):
        return Limit(scope.read(body), variable, end, side)


def read_integral(scope: Scope, node: Node) -> Term:
    sign, body, differential = node.children
    _, below, above = scripts_of(sign)
    if differential == scope.indefinite and sign.kind == "big":
        return _antiderivative(scope, node)
    name = differential if is_name(differential) else _variable_in(scope, differential, sign)
    if scope.page.is_point(name) and above == EMPTY:
        variable = scope.variable(name, "point")
    elif (sizes := scope.sizes(name)) and (sizes[1] is not ONE or _is_argument(body, name)):
        variable = scope.point_for(name)
    else:
        variable = scope.variable(name, None if scope.page.shapes.sizes(name) else "real")
    with scope.binding({name: scope.at_point(name, variable)}):
        integrand = scope.read(body)
        if name != differential:
            integrand = integrand * Derivative(scope.read(differential), variable)
    if above != EMPTY:
        lower = below.children[1] if below.kind == "relation" else below
        return Integral(integrand, (variable, _end(scope, lower), _end(scope, above)))
    is_whole = stem(below).text == "R" and not any(n.text == "+" for n in below.walk())
    if (
        not is_whole
        and variable.data.kind == "real"
        and (ends := _support(scope, name, integrand, variable))
    ):
        return Integral(integrand, (variable, *ends))
    if variable.data.kind == "point" or is_whole or _has_density(integrand, variable):
        return Integral(integrand, variable)
    if stem(below).text == "R" and not variable.shape:
        return Integral(integrand, (variable, 0, oo))
    if variable.shape:
        scope.choices.note(f"{spelled(name)} runs over the whole space")
        return Integral(integrand, variable)
    return _over_unknown_range(scope, integrand, variable, name, below)


def _support(scope: Scope, name: Node, body: Term, variable: Term) -> tuple[Term, Term] | None:
    """That of a named density in the body, or of the law that the page gives the variable."""
    laws = [p.args[0] for p in subterms(body) if p.op == "density" and p.args[1] is variable]
    laws = [law for law in laws if variable not in law.free]
    timeline = scope.page.said.laws
    said = timeline.latest(name, scope.index) or timeline.latest(raised(name), scope.index)
    if not laws and said and (parts := law_parts(said.value)) and not _has_density(body, variable):
        laws = [named_law(scope, parts[0], parts[2])]
    if not laws or laws[0].data[0].variable.data.kind != variable.data.kind:
        return None
    lower, upper = (fill(end, laws[0]) for end in laws[0].data[0].support)
    return lower, upper


def _is_argument(body: Node, name: Node) -> bool:
    calls = (node for node in body.walk() if node.kind == "call" and not is_law(node))
    return any(name in arguments_of(call.children[1]) for call in calls)


def _over_unknown_range(
    scope: Scope, integrand: Term, variable: Term, name: Node, below: Node
) -> Term:
    text = spelled(name)
    if below == EMPTY and any(
        part.op == "pow" and part.args[0] is ONE - variable for part in subterms(integrand)
    ):
        scope.choices.note(f"{text} runs from 0 to 1")
        return Integral(integrand, (variable, 0, 1))
    if below == EMPTY and any(part.op == "exp" for part in subterms(integrand)):
        ways = f"{text} runs over the real line", f"{text} runs over the positive numbers"
        is_logged = any(p.op in ("pow", "log") and p.args[0] is variable and p.args[-1].free
                        for p in subterms(integrand))  # fmt: skip
        way = scope.choices.choose(f"range {text}", *(ways[::-1] if is_logged else ways), "")
        if way < 2:
            return Integral(integrand, (variable, 0 if way != is_logged else -oo, oo))
    label = Variable(f"1[{spelled(below) or f'range of {text}'}]")
    others = [scope.bound[part] for part in dict.fromkeys(below.walk()) if part in scope.bound]
    return Integral(integrand * scope.applied(label, [variable, *others]), variable)


def _has_density(integrand: Term, variable: Term) -> bool:
    """Then its support settles the range."""
    return any(
        (part.op == "density" and variable in part.args[1].free)
        or (part.op == "apply" and part.data.is_density and variable in part.free)
        for part in subterms(integrand)
    )


def _end(scope: Scope, node: Node) -> Term:
    """(∞ − μ)/σ is ∞, for a positive σ."""
    end = scope.read(node)
    sign = _infinite(end)
    return end if not sign else oo if sign > 0 else -oo


def _infinite(term: Term) -> int:
    if term.op in ("add", "mul", "div", "neg"):
        sign = sum(map(_infinite, term.args[:1] if term.op == "div" else term.args))
        return -sign if term.op == "neg" else sign
    return int(term is oo)


def _variable_in(scope: Scope, body: Node, ends: Node) -> Node:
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


def read_evaluated(scope: Scope, body: Node, below: Node, above: Node) -> Term:
    """[F]_a^b, or F|_{x=a}."""
    ends = [end for end in (above, below) if end != EMPTY]
    named = [end.children[0] for end in ends if end.kind == "relation" and end.text == "="]
    ends = [end.children[-1] if end.kind == "relation" else end for end in ends]
    if len(ends) == 1 and not named:
        raise UnknownError("it does not say which variable is meant")
    name = named[0] if named else _variable_in(scope, body, Node("list", ",", tuple(ends)))
    values = []
    for end in (_end(scope, end) for end in ends):
        variable = scope.variable(name, "real") if infinity_sign(end) else end
        with scope.binding({name: variable}):
            value = scope.read(body)
        values.append(Limit(value, variable, end) if infinity_sign(end) else value)
    return values[0] - values[1] if values[1:] else values[0]


def read_derivative(scope: Scope, node: Node) -> Term:
    body, name, order = node.children
    if not order.text.isdigit() or not 0 < int(order.text[:3]) <= _HIGHEST_ORDER or body == EMPTY:
        raise UnknownError("the order of the derivative is no small number")
    if name == EMPTY:
        inner = ungrouped(body)
        name = inner.children[1] if inner.kind == "call" else _variable_in(scope, body, EMPTY)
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
    point = _point(scope, name)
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


def _point(scope: Scope, name: Node) -> Term:
    """Where the derivative is taken: at the variable's own value, whatever defines it."""
    if name in scope.bound or is_square(name):
        return scope.read(name)
    scope.used[name] = None
    return scope.symbol(name)


def indefinite_variable(trees: Sequence[Node], is_density: Callable[[Node], bool]) -> Node | None:
    """The x of an ∫ … dx without limits, if the statement also has x outside it."""
    for node in (node for tree in trees for node in tree.walk() if node.kind == "integral"):
        sign, body, name = node.children
        is_weighted = any(part.kind == "call" and is_density(part) for part in body.walk())
        if sign.kind == "big" and name.kind == "letter" and not is_weighted:
            values = [tree for tree in trees if not bodies_of(tree) and tree.kind != "call"]
            if any(_stands_free(tree, name) for tree in values):
                return name
    return None


def _stands_free(node: Node, name: Node) -> bool:
    if node.kind in ("integral", "over", "sub", "evaluated") or bodies_of(node):
        return False
    return node == name or any(_stands_free(child, name) for child in node.children)


def read_slope(scope: Scope, node: Node, name: Node) -> Term:
    """The derivative of one side of an equation between antiderivatives."""
    scope.choices.note(f"the sides are compared up to a constant, by derivatives in {name.text}")
    point = _point(scope, name)
    scope.indefinite, variable = name, fresh(point, point.free)
    with scope.binding({name: variable}):
        return Derivative(scope.read(node), variable, at=point)


def _antiderivative(scope: Scope, node: Node) -> Term:
    """Its tangent, which is all that a derivative sees."""
    _, body, name = node.children
    variable, point = scope.bound[name], scope.symbol(name)
    with scope.binding({name: point}):
        slope = scope.read(body)
    height = Term("symbol", (), Variable(f"∫ {spelled(body)} d{spelled(name)}"))
    return shown_as(height.data, height + slope * (variable - point))
