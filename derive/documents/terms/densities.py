"""Densities and laws: named, defined by the page, or abstract."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, compress

from derive.documents.names.choices import JOINTS
from derive.documents.names.densities import Use, call_of, is_regular, use_of, variables_of
from derive.documents.names.forms import place_of
from derive.documents.names.laws import is_law, law_parts
from derive.documents.names.roles import function_key
from derive.documents.names.statistics import is_marked
from derive.documents.syntax.nodes import EMPTY, SLOT, Node
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import all_names, mentions, names_in, raised
from derive.documents.terms.calls import always_positive, definition_of
from derive.documents.terms.facts import drawn, named_law
from derive.documents.terms.scope import Scope, UnknownError, holes_for, shown_as, symbol_named
from derive.language.abstract import smooth
from derive.language.distributions import Distribution, NamedDensity
from derive.language.joint import MAX_VARIABLES, Joint
from derive.language.terms import Term, Variable

_FEW_VARIABLES = 3  # up to here, every marginal is said to be positive
_USUAL_VARIABLES = ("x", "z", "epsilon", "varepsilon", "w")


def read_density(scope: Scope, call: Node) -> Term | None:
    """None if the call is no density, or one that the page gives a formula for."""
    head, densities = call.head, scope.page.densities
    if parts := law_parts(call):
        if parts[1] is None or not scope.knows_laws():
            return None
        return Term("density", (named_law(scope, call), scope.read(parts[1])))
    if head not in densities.heads or definition_of(scope, call) or scope.has("unnormalised", head):
        return None
    use = use_of(call)
    if len(use[0]) == 1 and (law := _declared_law(scope, head, use)) is not None:
        return Term("density", (law, scope.read(place_of(use[0][0]))))
    if any(item.kind in ("relation", "mark") for side in variables_of(use) for item in side):
        return None
    if head.stem not in densities.sure:
        if not scope.choices.guess(words := f"{spelled(head)} is a density"):
            return None
        scope.regularity.add(words)
    return _abstract(scope, head, use)


def _declared_law(scope: Scope, head: Node, use: Use) -> Term | None:
    """From q = N(μ, σ²); or for f_X and p(x), from X ~ N(μ, σ²)."""
    said, (left, right) = scope.said("law", head), variables_of(use)
    if said is None and head not in scope.page.usage.values:
        said = drawn(scope, head)
    if said is None and (is_marked(head) or any(item.kind == "relation" for item in right)):
        return None  # an estimate of it, or its law given an event
    if said is None and head.kind == "sub" and head.children[1].is_capital:
        said = drawn(scope, head.children[1]) if head.children[1].is_name else None
    elif said is None and head.stem.text in ("p", "P", "Pr") and head.kind != "sub" and left:
        said = drawn(scope, left[0], raised(left[0])) if left[0].is_name else None
        # It is that law only if it is conditioned on just the parameters that are variables too.
        variables = {v for one in scope.page.densities.uses.get(head, ()) for v in one[0] + one[1]}
        if said is None or {v for v in variables if mentions(said.value, v)} != set(use[1]):
            return None
        if said.subject not in (left[0], raised(left[0])) or right != use[1]:
            return None
    if said is None or not is_law(said.value) or not scope.knows_laws():
        return None
    return named_law(scope, said.value)


def _template(scope: Scope, name: Node) -> Term:
    is_point = scope.view.is_point(name) or scope.sizes(name)
    is_whole = name in scope.survey.ranges and name not in scope.view.varied
    return scope.symbol(name, "point" if is_point else "integer" if is_whole else "real")


def _abstract(scope: Scope, head: Node, written: Use) -> Term:
    densities = scope.page.densities
    owner, use, weights = densities.split(head, variables_of(written))
    given = zip(written[1], variables_of(written)[1], strict=True)
    places = list(map(place_of, (*written[0], *(item for item, name in given if name in use[1]))))
    values = list(map(scope.argument, places))
    is_joint = densities.is_joint(owner)
    members = _members(scope, owner, use) if is_joint else [*use[0], *use[1]]
    weights = weights or _implied_weights(scope, owner, use)
    # The law of z_n may differ with n, as may q_n itself.
    indices = (index for member in members for index in scope.survey.split(member)[1])
    running = all_names(*owner.children[1:], *indices)
    running = [n for n in running if scope.may_move(n) and n not in members and not n.is_capital]
    extra = [*map(scope.moving, weights), *map(scope.argument, running)]
    free = (place for place in places if place.is_name and place not in scope.bound)
    is_moved = any(scope.varies(name) and scope.drivers(name) for name in free)
    is_plain = is_moved or any(value.shape for value in (*values, *extra)) or not use[0]
    is_plain |= is_joint and not (is_regular(use) and set(use[0] + use[1]) <= set(members))
    is_running = any(map(scope.survey.is_running, places))
    if is_plain or (is_running and not scope.choices.prefers(JOINTS, "", "")):
        call = call_of(head, written)
        return _function(scope, call, owner, use, [*values, *extra[: len(weights)]])
    label = label_of(owner.replaced(dict.fromkeys(running, SLOT)))
    scope.note_label(owner)
    variables, parameters = holes_for(values), holes_for(extra, max(len(values), MAX_VARIABLES) + 1)
    source: Joint | NamedDensity
    if is_joint and len(members) > 1:
        templates = {name: _template(scope, name) for name in members}
        source = Joint(label.name, *templates.values(), parameters=parameters, latex=label.latex)
        variables = tuple(templates[name] for name in use[0] + use[1])
        signature = source(*variables[: len(use[0])], given=variables[len(use[0]) :]).data
    elif len(use[0]) == 1:
        name = use[0][0] if use[0][0].is_name else EMPTY
        is_point = scope.view.is_point(name) and variables[0].data.kind == "point"
        own, others = _template(scope, name) if is_point else symbol_named("u_1"), variables[1:]
        variables = own, *others
        source = NamedDensity(
            label.name, own, given=others, parameters=parameters, latex=label.latex
        )
        signature = source(variables[0]).data
    else:
        raise UnknownError("the density has too many variables")
    term = Term("apply", (*values, *extra), signature)
    moved = list(compress((*variables, *parameters), map(scope.is_varied, term.args)))
    _assume_regular(scope, source, head, [variables, variables[len(use[0]) :]], moved)
    if _is_more_than_arbitrary(scope, head, written):
        scope.opaque.add(term)
    return term


def _implied_weights(scope: Scope, owner: Node, use: Use) -> list[Node]:
    """p(z) beside p_θ(x | z) is a part of the same joint, unless θ varies."""
    densities = scope.page.densities
    parts = [densities.split(c.children[0], variables_of(use_of(c))) for c in scope.view.calls]
    weighted = [(part, weights) for own, part, weights in parts if own == owner and weights]
    if len({tuple(weights) for _, weights in weighted}) != 1 or not densities.is_joint(owner):
        return []
    weights = weighted[0][1]
    if any(part == use for part, _ in weighted) or not scope.view.varied.isdisjoint(weights):
        return []
    if scope.view.moving.isdisjoint(weights):
        return weights
    words = f"{spelled(call_of(owner, use))} is part of the model with {spelled(weights[0])}"
    return weights if scope.choices.guess_meaning(words) else []


def _members(scope: Scope, owner: Node, use: Use) -> list[Node]:
    """Those of the whole section if they are few, and else those of the step."""
    parts = scope.page.densities.parts.get(owner, ())
    names = list(dict.fromkeys(name for part in parts for name in part[0] + part[1]))
    own = {*scope.view.members(owner), *use[0], *use[1]}
    near = [name for name in names if name in own]
    is_few = len(names) <= _FEW_VARIABLES + 1 and not any(map(scope.survey.is_running, names))
    if is_few:
        return names
    return near if len(near) <= MAX_VARIABLES else [*use[0], *use[1]][:MAX_VARIABLES]


def _function(scope: Scope, call: Node, owner: Node, use: Use, values: list[Term]) -> Term:
    """Only a positive function, which is the same for p(x_t | x_{t-1}) and p(x_1 | x_0)."""
    left, right = (tuple(scope.survey.key(n) if n.is_name else SLOT for n in side) for side in use)
    indices = [i for name in use[0] + use[1] if name.is_name for i in scope.survey.split(name)[1]]
    running = [name for name in all_names(*owner.children[1:]) if scope.may_move(name)]
    pattern = call_of(owner.replaced(dict.fromkeys(running, SLOT)), (left, right))
    scope.note_label(owner)
    arguments = [*values, *map(scope.argument, (*indices, *running))]
    term = scope.applied(Variable(spelled(pattern)), arguments)
    positive = always_positive(Term("apply", holes_for(term.args), term.data))
    scope.assume(positive, _positivity(scope, call.head), True)
    return shown_as(call, term)


def _positivity(scope: Scope, head: Node) -> str:
    """The guess, unless the page says so."""
    is_said = scope.said("positive", head) or scope.has("topic densities", EMPTY)
    return "" if is_said else f"{spelled(head)} is positive"


def _assume_regular(
    scope: Scope,
    source: Joint | NamedDensity,
    head: Node,
    wanted: list[tuple[Term, ...]],
    varied: list[Term],
) -> None:
    """Of a joint density: the marginals that this part is a quotient of, or all if they are few."""
    if isinstance(source, Joint):
        varied = [symbol for symbol in varied if symbol in source.parameters]
        names, is_few = source.variables, len(source.variables) <= _FEW_VARIABLES
        chosen = [c for size in (3, 2, 1) for c in combinations(names, size)] if is_few else wanted
        parts = [source(*(name for name in names if name in some)) for some in chosen if some]
    else:
        parts = [source(source.variable)]
    guess = _positivity(scope, head)
    for part in parts:
        scope.assume(always_positive(part), guess, True)
        if varied:
            scope.assume(smooth(part, varied, 2), f"{spelled(head)} is smooth", True)


def _is_more_than_arbitrary(scope: Scope, head: Node, use: Use) -> bool:
    """Whether the page may know more of it than that it is a density."""
    names = (*use[0], *use[1])
    if not is_regular(use) or any(map(scope.survey.is_running, names)):
        return True
    owners = [*names, *map(raised, names), *all_names(head)]
    kinds = {kind for n in owners for kind in scope.context.kinds.get(scope.survey.key(n), ())}
    calls = (call_of(head, one) for one in scope.page.densities.uses.get(head, ()))
    is_defined = any(function_key(call) in scope.context.kinds for call in calls)
    return is_defined or bool(kinds & {"draw", "law", "topic independent"})


def laws_of(scope: Scope, node: Node, body: Node) -> list[tuple[Node, Term]]:
    """The variables that q, q(z | x), z ~ q or N(0, 1) speaks of, each with its law."""
    names: Sequence[Node] = ()
    if node.kind == "relation" and node.text == "sim":
        names, node = node.children[0].items() or (), node.children[-1]
        names = names[0].children[0].items() if names and names[0].kind == "bracket" else names
    if parts := law_parts(node):
        name = next(iter(names), parts[1]) or _likely_variable(scope, node, body)
        return [(name, named_law(scope, node))]
    if node.is_name:
        node = _with_arguments(scope, node, names, body)
    if node.kind != "call" or node.children[0] not in scope.page.densities.heads:
        raise UnknownError("it is no law")
    head, (left, right) = node.children[0], use_of(node)
    if not is_regular((left, ())) or (names and set(names) != set(left)):
        raise UnknownError("the law's variable is no name")
    if len(left) == 1 and (law := _own_law(scope, node)) is not None:
        return [(left[0], law)]
    return [(n, _conditional(scope, head, n, left[:place], right)) for place, n in enumerate(left)]


def _own_law(scope: Scope, call: Node) -> Term | None:
    said = definition_of(scope, call)
    if said is None:
        return _declared_law(scope, call.head, use_of(call))
    if not is_law(said.value) or use_of(said.subject)[1] != use_of(call)[1]:
        raise UnknownError("the page gives a formula for the density")
    return named_law(scope, said.value)


def _conditional(
    scope: Scope, head: Node, name: Node, earlier: Sequence[Node], given: Sequence[Node]
) -> Term:
    """The law of one variable, given those before it."""
    with scope.binding({one: _template(scope, one) for one in (*earlier, name)}):
        density = _abstract(scope, head, ((name,), (*earlier, *given)))
    if density.op != "apply" or density.data.density_on is None:
        raise UnknownError("derive has no abstract laws of vectors")
    holes = [
        value if value.op == "symbol" and density.args.count(value) == 1 else hole
        for value, hole in zip(density.args, holes_for(density.args), strict=True)
    ]
    label = density.data.label
    template = NamedDensity(label.name, holes[0], given=holes[1:]).term.data[0]
    law = replace(template, name=label, density=Term("apply", tuple(holes), density.data))
    return Term("distribution", density.args[1:], (law, label))


def _with_arguments(scope: Scope, head: Node, names: Sequence[Node], body: Node) -> Node:
    """q(z | x), for a bare q."""
    uses = scope.page.densities.written(head)
    trees = (body, *scope.view.trees, *scope.page.trees.get(scope.page.page.entries[scope.at], ()))
    near = [(c.head, use_of(c)) for tree in trees for c in tree.walk() if c.kind == "call"]
    fitting = [one for one in uses if not names or list(one[1][0]) == list(names)]
    if len(fitting) > 1:
        fitting = [one for one in near if one in fitting][:1] or fitting
    if len(fitting) > 1 and not scope.page.densities.is_joint(head):
        fitting = [one for one in fitting if one[1][0][0] in body.walk()][:1] or fitting[:1]
    said = None if uses else scope.said("law", head) or drawn(scope, head)
    if said and is_law(said.value):
        fitting = [(head, (tuple(names) or (_likely_variable(scope, said.value, body),), ()))]
    if len(fitting) != 1:
        raise UnknownError("it does not say which variable is averaged over")
    return call_of(*fitting[0])


def _likely_variable(scope: Scope, law: Node, body: Node) -> Node:
    """For a law that does not name its variable."""
    names = [name for name in dict.fromkeys(names_in(body)) if name not in names_in(law)]
    mean = next(names_in(law), law)
    for likely in (
        [name for name in names if (said := drawn(scope, name)) and said.value == law],
        [name for name in names if name == mean.stem],
        [name for name in names if name.stem.text.lower() in _USUAL_VARIABLES],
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
        variable = Term("symbol", template.shape, replace(label_of(name), kind="matrix"))
        return Distribution(variable, law)
    return Distribution(scope.variable(name, template.data.kind), law)
