"""Densities and laws: named, defined by the page, or abstract."""

from collections.abc import Sequence
from dataclasses import replace

from derive.language.binding import subterms
from derive.language.distributions import Density, Distribution
from derive.language.joint import MAX_VARIABLES, Joint
from derive.language.logic import conjuncts
from derive.language.terms import Term, Variable
from derive.notes.meaning.calls import definition_of
from derive.notes.meaning.density_uses import Use, is_regular, use_of
from derive.notes.meaning.facts import named_law
from derive.notes.meaning.laws import is_law, law_parts
from derive.notes.meaning.nodes import (
    is_capital,
    is_name,
    items_of,
    label_of,
    made,
    mentions,
    names_in,
    raised,
    spelled,
    stem,
)
from derive.notes.meaning.scope import Scope, UnknownError
from derive.notes.syntax import Node

_FEW_VARIABLES = 3  # up to here, every marginal is said to be positive
_ALL_POSITIVE = r"(?<!non-)positive (probability )?densit|densities are (\w+ )?positive"


def read_density(scope: Scope, call: Node) -> Term | None:
    """None if the call is no density, or one that the page gives a formula for."""
    head = call.children[0]
    if parts := law_parts(call):
        if parts[1] is None or not scope.knows_laws():
            return None
        return Term("density", (named_law(scope, parts[0], parts[2]), scope.read(parts[1])))
    if head not in scope.page.densities.heads or definition_of(scope, call):
        return None
    left, right = use = use_of(call)
    if len(left) == 1 and (law := _declared_law(scope, head, use)) is not None:
        return Term("density", (law, scope.read(left[0])))
    if any(item.kind == "relation" for item in (*left, *right)):
        return None
    return _abstract(scope, head, use)


def _declared_law(scope: Scope, head: Node, use: Use) -> Term | None:
    """From q = N(μ, σ²); or for f_X and p(x), from X ~ N(μ, σ²)."""
    laws = scope.page.said.laws
    said = laws.latest(head, scope.index)
    if said is not None and said.is_draw and head in scope.page.usage.values:
        said = None  # the p of p ~ Beta(a, b) is a number, and not the p of p(y)
    if said is None and head.kind == "sub" and is_capital(head.children[1]):
        said = laws.latest(head.children[1], scope.index)
    elif said is None and stem(head).text in ("p", "P", "Pr") and head.kind != "sub" and use[0]:
        key = scope.page.survey.key(use[0][0])
        said = laws.latest(key, scope.index) or laws.latest(raised(key), scope.index)
        # It is that law only if it is conditioned on just the parameters that are variables too.
        variables = scope.page.densities.variables(head)
        if said is None or {v for v in variables if mentions(said.value, v)} != set(use[1]):
            return None
        if key != use[0][0] and said.subject != use[0][0]:
            return None
    parts = law_parts(said.value) if said else None
    if parts is None or not scope.knows_laws():
        return None
    return named_law(scope, parts[0], parts[2])


def _template(scope: Scope, name: Node) -> Term:
    page = scope.page
    if page.shapes.sizes(name):
        return scope.point_for(name)
    if page.is_point(name):
        return scope.symbol(name, "point")
    return scope.symbol(name, "integer" if name in page.survey.ranges else "real")


def _parameters(scope: Scope, head: Node) -> list[Node]:
    """The θ of p_θ, if anything on the page varies it."""
    script = head.children[1] if head.kind == "sub" else Node("empty")
    return [name for name in items_of(script) if name in scope.page.survey.varied]


def _abstract(scope: Scope, head: Node, use: Use) -> Term:
    uses = scope.page.densities
    owner, known = uses.owners.get(head, head), uses.all_uses(head)
    parameters, is_joint = _parameters(scope, owner), uses.is_joint(head)
    label = label_of(
        owner.children[0]
        if parameters and len(items_of(owner.children[1])) == len(parameters)
        else owner
    )
    alike = [one for one in known if tuple(map(len, one)) == tuple(map(len, use))]
    is_part = is_joint and is_regular(use) and set(use[0] + use[1]) <= set(uses.variables(head))
    pattern = use if is_part else alike[0] if alike else None
    values = [_argument(scope, item) for item in (*use[0], *use[1], *parameters)]
    is_unclear = pattern is None or (is_joint and pattern != use and len(alike) > 1)
    if pattern is None or is_unclear or any(value.shape for value in values):
        shown = ",".join(map(spelled, use[0] if is_regular(use) else ())) + "|" * bool(use[1])
        shown += ",".join(map(spelled, use[1] if is_regular(use) else ()))
        return scope.applied(Variable(f"{label.name}[{shown or len(use[0])}]"), values)
    left, right = ([_template(scope, name) for name in side] for side in pattern)
    extra = [scope.symbol(name, "real") for name in parameters if name not in pattern[1]]
    values = values[: len(left) + len(right) + len(extra)]
    source: Joint | Density
    if is_joint and len(members := _members(scope, head, pattern)) > 1:
        source = Joint(label.name, *members, parameters=extra, latex=label.latex)
        signature = source(*left, given=right).data
    elif len(left) == 1:
        source = Density(label.name, left[0], given=right, parameters=extra, latex=label.latex)
        signature = source(left[0]).data
    else:
        raise UnknownError("the density has too many variables")
    term = Term("apply", tuple(values), signature)
    _assume_regular(
        scope, source, head, pattern, [v for v in (*extra, *right, *left) if _is_varied(scope, v)]
    )
    if _is_more_than_arbitrary(scope, head, use):
        scope.opaque.add(term)
    return term


def _argument(scope: Scope, item: Node) -> Term:
    if not (is_name(item) and scope.page.shapes.sizes(item)):
        return scope.read(item)
    value, point = scope.read(item), scope.point_for(item)
    is_steady = value.free.isdisjoint(scope.bound_symbols) and not scope.page.survey.is_running(
        item
    )
    return point if is_steady or point in value.free or value is point else value


def _is_varied(scope: Scope, symbol: Term) -> bool:
    return any(scope.symbol(name, "real") is symbol for name in scope.page.survey.varied)


def _members(scope: Scope, head: Node, use: Use) -> list[Term]:
    names = scope.page.densities.variables(head)
    if len(names) > MAX_VARIABLES:  # then a statement's densities share a joint of their own
        calls = (n for tree in scope.trees for n in tree.walk() if n.children[:1] == (head,))
        near = {
            item for call in calls if call.kind == "call" for side in use_of(call) for item in side
        }
        names = [name for name in names if name in near or name in use[0] + use[1]]
    if len(names) > MAX_VARIABLES:
        names = [name for name in names if name in use[0] + use[1]]
    return [_template(scope, name) for name in names]


def _assume_regular(
    scope: Scope, source: Joint | Density, head: Node, use: Use, varied: list[Term]
) -> None:
    page, name = scope.page, spelled(head)
    is_positive = "positive" in page.said.qualities.get(head, ()) or page.says(_ALL_POSITIVE)
    positive = conjuncts(source.is_positive())
    if isinstance(source, Joint) and len(source.variables) > _FEW_VARIABLES:
        wanted = [{_template(scope, name) for name in side} for side in (use[0] + use[1], use[1])]
        positive = [
            f
            for f in positive
            if {p.args[1] for p in subterms(f) if p.op == "forall"} - set(source.parameters)
            in wanted
        ]
    scope.facts |= dict.fromkeys(positive)
    if not is_positive:
        scope.choices.note(f"the density {name} is positive")
    if isinstance(source, Joint):
        varied = [symbol for symbol in varied if symbol in source.parameters]
    if varied:
        scope.facts |= dict.fromkeys(conjuncts(source.is_smooth_in(*varied, order=2)))
        scope.choices.note(f"the density {name} is smooth")


def _is_more_than_arbitrary(scope: Scope, head: Node, use: Use) -> bool:
    """Whether the page knows more of it than that it is a density."""
    page, names = scope.page, (*use[0], *use[1])
    if not is_regular(use) or any(map(page.survey.is_running, names)):
        return True
    owners = [
        *names,
        *map(raised, names),
        head,
        *items_of(head.children[-1] if head.children else head),
    ]
    is_defined = head in page.said.defined_heads
    is_many = len(page.densities.variables(head)) > MAX_VARIABLES
    return is_defined or is_many or any(page.said.key(name) in page.said.laws for name in owners)


def laws_of(scope: Scope, node: Node, body: Node) -> list[tuple[Node, Term]]:
    """The variables that q, q(z | x), z ~ q or N(0, 1) speaks of, each with its law."""
    names: Sequence[Node] = ()
    if node.kind == "relation" and node.text == "sim":
        names, node = items_of(node.children[0]) or (), node.children[-1]
        names = items_of(names[0].children[0]) if names and names[0].kind == "bracket" else names
    if parts := law_parts(node):
        name = next(iter(names), parts[1]) or _likely_variable(scope, node, body)
        return [(name, named_law(scope, parts[0], parts[2]))]
    if is_name(node):
        node = _with_arguments(scope, node, names, body)
    if node.kind != "call":
        raise UnknownError("it is no law")
    head, (left, right) = node.children[0], use_of(node)
    if not is_regular((left, ())):
        raise UnknownError("the law's variable is no name")
    if len(left) == 1 and (law := _own_law(scope, node)) is not None:
        return [(left[0], law)]
    return [
        (name, _conditional(scope, head, name, left[:place], right))
        for place, name in enumerate(left)
    ]


def _own_law(scope: Scope, call: Node) -> Term | None:
    said = definition_of(scope, call)
    if said is None:
        return _declared_law(scope, call.children[0], use_of(call))
    parts = law_parts(said.value)
    if parts is None or not scope.knows_laws() or use_of(said.subject)[1] != use_of(call)[1]:
        raise UnknownError("the page gives a formula for the density")
    return named_law(scope, parts[0], parts[2])


def _conditional(
    scope: Scope, head: Node, name: Node, earlier: Sequence[Node], given: Sequence[Node]
) -> Term:
    """The law of one variable, given those before it."""
    use = ((name,), (*earlier, *given))
    with scope.binding({one: _template(scope, one) for one in (*earlier, name)}):
        density = _abstract(scope, head, use)
    if density.op != "apply" or density.data.density_on is None:
        raise UnknownError("derive has no abstract laws of vectors")
    holes = [
        value if value.op == "symbol" and density.args.count(value) == 1
        else Term("symbol", (), Variable(f"given_{place}"))
        for place, value in enumerate(density.args)
    ]  # fmt: skip
    template = Density(density.data.label.name, holes[0], given=holes[1:]).term.data[0]
    law = type(template)(
        density.data.label, holes[0], tuple(holes[1:]), Term("apply", tuple(holes), density.data),
        template.support, template.requires,
    )  # fmt: skip
    return Term("distribution", density.args[1:], (law, density.data.label))


def _with_arguments(scope: Scope, head: Node, names: Sequence[Node], body: Node) -> Node:
    """q(z | x), for a bare q."""
    uses = list(scope.page.densities.uses.get(head, ()))
    calls = [use_of(n) for n in body.walk() if n.kind == "call" and n.children[0] == head]
    fitting = [use for use in uses if not names or list(use[0]) == list(names)]
    if len(fitting) > 1:
        fitting = [use for use in fitting if use in calls][:1] or fitting
    if len(fitting) > 1 and not scope.page.densities.is_joint(head):
        fitting = [use for use in fitting if use[0][0] in body.walk()][:1] or fitting[:1]
    if not uses and (said := scope.page.said.laws.latest(head, scope.index)) and is_law(said.value):
        fitting = [(tuple(names) or (_likely_variable(scope, said.value, body),), ())]
    if len(fitting) != 1:
        raise UnknownError("it does not say which variable is averaged over")
    return call_of(head, fitting[0])


def call_of(head: Node, use: Use) -> Node:
    sides = [side[0] if len(side) == 1 else made("list", ",", *side) for side in use if side]
    return made("call", "", head, sides[0] if len(sides) == 1 else made("list", "|", *sides))


def _likely_variable(scope: Scope, law: Node, body: Node) -> Node:
    """For a law that does not name its variable."""
    names = [name for name in dict.fromkeys(names_in(body)) if name not in names_in(law)]
    laws, mean = scope.page.said.laws, next(names_in(law), law)
    for likely in (
        [name for name in names if (said := laws.latest(name, scope.index)) and said.value == law],
        [name for name in names if name == stem(mean)],
        [name for name in names if stem(name).text in ("x", "z", "epsilon", "X", "Z", "w")],
    ):
        if len(likely) == 1:
            scope.choices.note(f"{spelled(likely[0])} is the variable of {spelled(law)}")
            return likely[0]
    if body.kind == "empty":
        return Node("letter", "x")
    raise UnknownError("it does not say which variable is averaged over")


def distribution(scope: Scope, name: Node, law: Term) -> Distribution:
    """With a variable to bind for the name."""
    template = law.data[0].variable
    if template.shape:
        return Distribution(
            Term("symbol", template.shape, replace(label_of(name), kind="matrix")), law
        )
    if scope.page.shapes.sizes(name) and template.data.kind == "point":
        return Distribution(scope.point_for(name), law)
    return Distribution(scope.variable(name, template.data.kind), law)
