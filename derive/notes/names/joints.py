"""Densities of many variables at once, in terms of the members that the rest of the step has."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.notes.names.choices import Choices
from derive.notes.names.densities import call_of, is_regular, law_script, use_of
from derive.notes.names.indices import range_of
from derive.notes.names.ranks import averaged
from derive.notes.names.roles import function_key
from derive.notes.names.sections import Names
from derive.notes.names.shifts import is_later
from derive.notes.spelling import spelled
from derive.notes.syntax import Node
from derive.notes.trees import (
    DOTS,
    UNIT,
    all_names,
    index_of,
    is_group,
    is_name,
    items_of,
    joined,
    made,
    mentions,
    replaced,
    scripts_of,
    stem,
    variables_under,
    with_children,
)

_DATA = ("D", "d")
Ends = tuple[Node, Node] | None


class _Sample(NamedTuple):
    """A sum or a product, and the densities in it of one member each."""

    sign: Node
    calls: list[Node]
    members: dict[str, Node]  # by their letters


def _letter(name: Node) -> str:
    return stem(name).text.lower()


def _densities(tree: Node, names: Names) -> list[Node]:
    calls = (n for n in tree.walk() if n.kind == "call" and n.children[0] in names.densities.heads)
    return list(dict.fromkeys(calls))


def _span(item: Node) -> Ends:
    """The 1 and T of x_{1:T}."""
    script = scripts_of(item)[1]
    is_span = is_name(item) and script.text == ":" and len(script.children) == 2
    return (script.children[0], script.children[1]) if is_span else None


def factorised(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """p(X | θ) is Π p(x_i | θ) for independent data, and p(x_{1:T}) is Π p(x_t | x_{<t})."""
    done = list(trees)
    for place, other in enumerate(trees[::-1]):
        for sample in filter(None, (_sample(node, names) for node in other.walk())):
            for joint in _densities(done[place], names):
                formulas = names.context.at("function", function_key(joint), at)
                is_given = any(s.subject == joint and s.entry.index != at for s in formulas)
                if joint not in other.walk() and not is_given:
                    product = _product(joint, sample, names, choices)
                    done[place] = replaced(done[place], {joint: product} if product else {})
    return done


def _sample(node: Node, names: Names) -> _Sample | None:
    if node.kind != "over" or node.text not in ("sum", "prod"):
        return None
    sign, calls = node.children[0], _densities(node.children[1], names)
    indices = [i for v in variables_under(sign) for i in all_names(v)[1:] or [v]][:1]
    items = (item for call in calls for side in use_of(call) for item in side)
    named = (item.children[1] if item.text == "=" else item for item in items)
    members = {
        _letter(name): name
        for name in named
        if is_name(name) and indices and names.survey.split(name)[1] == indices
    }
    return _Sample(sign, calls, members) if members else None


def _as_members(items: Sequence[Node], sample: _Sample) -> tuple[list[Node], list[Node]] | None:
    """The member for each whole, and the other items. None if their ranges differ."""
    members, others, items = list[Node](), list[Node](), list(items)
    while items:
        item, ends = items.pop(0), None
        wholes, (base, _, _) = [item], scripts_of(item)
        if items[1:] and DOTS in items[:2]:  # x_1, …, x_n
            *_, last = listed = items[: items.index(DOTS) + 2]
            ends, items = (scripts_of(item)[1], scripts_of(last)[1]), items[len(listed) :]
        elif base.text == "{}" and base is not item:  # {x_n, z_n}_{n=1}^N
            wholes, ends = items_of(base.children[0]), range_of(item)
        elif item.kind in ("sub", "label") and not (ends := _span(item)):
            wholes = []
        found = [sample.members.get(_letter(whole)) for whole in wholes if is_name(whole)]
        if found and None not in found and ends in (None, range_of(sample.sign)):
            members += filter(None, found)
        elif ends or not all_names(item) or item in sample.members.values():
            return None
        else:
            others.append(item)
    return members, others


def _product(joint: Node, sample: _Sample, names: Names, choices: Choices) -> Node | None:
    head, sides = joint.children[0], [_as_members(side, sample) for side in use_of(joint)]
    calls = [call for call in sample.calls if call.children[0] == head]
    if sides[0] is None or sides[1] is None or not calls:
        return None
    (members, rest), (known, given) = sides[0], sides[1]
    factor = call_of(head, (tuple(members), (*known, *rest, *given))) if members else calls[0]
    if not members:  # p(D | θ), where D holds whatever the step's one density has
        shared = [i for i in use_of(factor)[1] if i not in sample.members.values()]
        if calls[1:] or [stem(one).text for one in rest] not in ([*d] for d in _DATA):
            return None
        if shared != given:
            return None
        members, rest = [i.children[1] if i.text == "=" else i for i in use_of(factor)[0]], []
    if not all(map(is_name, members)):
        return None
    chained = (call for call in calls if _is_chain_rule(call, factor, sample.sign))
    if exact := next(chained, None):
        factor = exact
    elif _may_depend(members, names) or not choices.guess_meaning(
        f"the {', '.join(map(spelled, members))} are independent"
    ):
        return None
    sign = replaced(sample.sign, {stem(sample.sign): Node("big", "prod")})
    prior = [call_of(head, (tuple(rest), tuple(given)))] * bool(rest)
    return made("bracket", "()", joined([*prior, made("over", "prod", sign, factor)]))


def _is_chain_rule(call: Node, factor: Node, sign: Node) -> bool:
    """Whether it is that factor, given all earlier members too."""
    (left, right), (own, given), index = use_of(call), use_of(factor), index_of(sign)
    past = [item for item in right if item not in given]
    is_whole = (range_of(sign) or (UNIT,))[0] == UNIT and set(given) <= set(right)
    if left != own or len(left) != 1 or len(past) != 1 or not is_whole:
        return False
    before = made("sum", "", index, made("signed", "-", UNIT))
    is_before = spelled(scripts_of(past[0])[1]).strip() == f"< {spelled(index)}"
    return _letter(past[0]) == _letter(left[0]) and (is_before or _span(past[0]) == (UNIT, before))


def _may_depend(members: Sequence[Node], names: Names) -> bool:
    """Whether the section conditions one of them on another."""
    letters = set(map(_letter, members))
    uses = (use for uses in names.densities.uses.values() for use in uses)
    return any(letters & set(map(_letter, a)) & set(map(_letter, b)) for a, b in uses) or any(
        "denied" in names.context.kinds.get(names.survey.key(member), ()) for member in members
    )


def marginalised(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """Under E_{q(x_{1:T})}, each term has the law of the members that it uses."""
    means = [n for tree in trees for n in tree.walk() if n.kind == "call" and averaged(n)]
    laws = {mean: law for mean in means if (law := law_script(mean)).kind == "call"}
    paths = {m: use_of(law)[0] for m, law in laws.items() if any(map(_span, use_of(law)[0]))}
    heads = {law.children[0] for mean, law in laws.items() if mean not in paths}
    values = {
        mean: made("bracket", "()", _spread(mean, mean.children[1], names, at))
        for mean, left in paths.items()
        if laws[mean].children[0] in heads and len(left) == 1 and mean.children[1].kind != "list"
        if not all(mean in tree.walk() for tree in trees)
    }
    return [replaced(tree, values) if values else tree for tree in trees]


def _spread(mean: Node, body: Node, names: Names, at: int) -> Node:
    law = law_script(mean)
    [path], given = use_of(law)

    def is_drawn(name: Node) -> bool:
        return stem(name) == stem(path) and name not in given

    if body.kind in ("sum", "signed") or is_group(body):
        return with_children(body, *(_spread(mean, term, names, at) for term in body.children))
    if (body.kind, body.text) == ("over", "sum") and not any(
        map(is_drawn, all_names(*body.children[:1]))
    ):
        return with_children(body, body.children[0], _spread(mean, body.children[1], names, at))
    members = [name for name in all_names(body) if is_drawn(name)]
    hidden = (
        s for name in all_names(body) for s in names.context.at("value", names.survey.key(name), at)
    )
    is_plain = all(
        name.kind == "sub" and not _span(name) and mentions(body, name) for name in members
    )
    is_plain &= all(mentions(body, i) for name in members for i in all_names(name)[1:])
    is_plain &= all(scripts_of(name)[1].kind != "relation" for name in members)
    if is_plain and members and not any(map(is_drawn, all_names(*(s.value for s in hidden)))):
        members = sorted(members, key=lambda one: -sum(is_later(one, m) for m in members))
        marginal = call_of(law.children[0], (tuple(members), given))
        return made("call", "", replaced(mean.children[0], {law: marginal}), body)
    return made("call", "", mean.children[0], body)


def with_all_parameters(
    trees: Sequence[Node], names: Names, at: int, choices: Choices
) -> list[Node]:
    """Beside p(x, y; φ, μ), the factor p(y; φ) leaves out only what it does not depend on."""
    calls = [call for tree in trees for call in _densities(tree, names) if is_regular(use_of(call))]
    if not calls[1:] or any(node.kind == "derivative" for tree in trees for node in tree.walk()):
        return list(trees)
    drawn = set(map(stem, names.densities.drawn))

    def parameters(call: Node) -> list[Node]:
        items = use_of(call)[1]
        return [n for n in items if stem(n) not in drawn and not names.survey.is_running(n)]

    def variables(call: Node) -> tuple[Node, object]:
        left, right = use_of(call)
        return call.children[0], (left, [n for n in right if n not in parameters(call)])

    full = max(calls, key=lambda call: len(parameters(call)))
    values = {}
    for call in calls:
        head, (left, right), every = call.children[0], use_of(call), parameters(full)
        lost = [name for name in every if name not in right]
        is_part = head == full.children[0] and set() < set(parameters(call)) < set(every)
        if is_part and sum(variables(other) == variables(call) for other in calls) == 1:
            words = f"{spelled(call)} does not depend on {', '.join(map(spelled, lost))}"
            if choices.guess_meaning(words):
                values[call] = call_of(
                    head, (left, (*(n for n in right if n not in every), *every))
                )
    return [replaced(tree, values) if values else tree for tree in trees]
