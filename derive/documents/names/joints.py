"""Densities of many variables at once, in terms of the members that the rest of the step has."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.names.chain_rule import sources_of
from derive.documents.names.choices import LAWS, Choices
from derive.documents.names.densities import call_of, is_regular, law_script, span_of, use_of
from derive.documents.names.forms import all_replaced, bracketed, called, minus, place_of
from derive.documents.names.indices import listed_range, range_of
from derive.documents.names.ranks import averaged
from derive.documents.names.sections import Names
from derive.documents.names.shifts import is_later
from derive.documents.prose.hints import topics_of
from derive.documents.syntax.nodes import DOTS, EMPTY, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    index_of,
    is_name,
    joined,
    made,
    mentions,
    nodes_in,
    ungrouped,
    variables_under,
    with_children,
)

_DATA = ("D", "d")
_COUNTS = ("N", "n", "M", "m", "T")


class _Sample(NamedTuple):
    """A sum or a product, and the densities in it of one member each."""

    sign: Node
    calls: list[Node]
    members: dict[str, Node]  # by their letters


def _letter(name: Node) -> str:
    """With its accents, as ŷ is not y."""
    accents = (part.text for part in name.unscripted.walk() if part.kind == "accent")
    return " ".join([name.stem.text.lower(), *(one for one in accents if one != "vec")])


def factorised(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """p(X | θ) is Π p(x_i | θ) for independent data, and p(x_{1:T}) is Π p(x_t | x_{<t})."""
    done = list(trees)
    for place, other in enumerate(trees[::-1]):
        for sample in filter(None, (_sample(node, names) for node in other.walk())):
            for joint in names.densities.calls_in(done[place]):
                formulas = names.formulas_for(joint, at)
                is_given = any(s.subject == joint and s.entry.index != at for s in formulas)
                if joint not in other.walk() and not is_given:
                    product = _product(joint, sample, names, choices)
                    done[place] = done[place].replaced({joint: product} if product else {})
    return done


def _sample(node: Node, names: Names) -> _Sample | None:
    if node.kind != "over" or node.text not in ("sum", "prod"):
        return None
    sign, calls = node.children[0], names.densities.calls_in(node.children[1])
    indices = [i for v in variables_under(sign) for i in all_names(v)[1:] or [v]][:1]
    named = (place_of(item) for call in calls for side in use_of(call) for item in side)
    members = {
        _letter(name): name
        for name in named
        if name.is_name and indices and names.survey.split(name)[1] == indices
    }
    return _Sample(sign, calls, members) if members else None


class _Parts(NamedTuple):
    members: list[Node]  # one for each whole
    others: list[Node]
    unsized: list[Node]  # the wholes that do not show their range


def _parts(items: Sequence[Node], sample: _Sample) -> _Parts | None:
    """None if a whole has another range than the sample."""
    parts, items = _Parts([], [], []), list(items)
    while items:
        item, ends = items.pop(0), None
        wholes, (base, _, _) = [item], item.scripts
        if items[1:] and DOTS in items[:2] and items[-1] != DOTS:  # x_1, …, x_n
            listed = [item, *items[: items.index(DOTS) + 2]]
            scripts = (one if one == DOTS else _script(one) for one in listed)
            ends = listed_range(made("list", ",", *scripts)) or (DOTS, DOTS)
            items = items[len(listed) - 1 :]
        elif base.text == "{}" and base is not item:  # {x_n, z_n}_{n=1}^N
            wholes, ends = base.children[0].items(), range_of(item)
        elif item.kind in ("sub", "label") and not (ends := span_of(item)):
            wholes = []
        found = [sample.members.get(_letter(whole)) for whole in wholes if whole.is_name]
        if found and None not in found and ends in (None, range_of(sample.sign)):
            parts.members.extend(filter(None, found))
            parts.unsized.extend([item] * (ends is None))
        elif ends or not all_names(item) or item in sample.members.values():
            return None
        else:
            parts.others.append(item)
    return parts


def _script(member: Node) -> Node:
    return ungrouped(member.children[-1]) if member.kind in ("sub", "label") else member


def _product(joint: Node, sample: _Sample, names: Names, choices: Choices) -> Node | None:
    head, (left, right) = joint.children[0], (_parts(side, sample) for side in use_of(joint))
    calls = [call for call in sample.calls if call.head == head]
    if left is None or right is None or not calls:
        return None
    members, rest, unsized = left
    given = (*right.members, *rest, *right.others)
    factor = call_of(head, (tuple(members), given)) if members else calls[0]
    if not members:  # p(D | θ), where D holds whatever the step's one density has
        shared = [i for i in use_of(factor)[1] if i not in sample.members.values()]
        if calls[1:] or len(rest) != 1 or rest[0].stem.text not in _DATA or shared != right.others:
            return None
        members = list(map(place_of, use_of(factor)[0]))
        rest, unsized = [], rest
    if not all(map(is_name, members)) or (unsized and not _is_whole(sample, unsized, names)):
        return None
    listed = ", ".join(map(spelled, members))
    conditions = call_of(head, (tuple(members), (*rest, *use_of(joint)[1])))
    if exact := next((c for c in calls if _is_chain_rule(c, conditions, sample.sign)), None):
        factor = exact
        if unsized and not choices.guess_meaning(f"{spelled(unsized[0])} holds just the {listed}"):
            return None
    else:
        own = ", ".join(map(spelled, right.members))
        words = f"the {listed} are independent" + (
            own and f", and each depends only on its own {own}"
        )
        if _may_depend(members, names) or not choices.guess_meaning(words):
            return None
    sign = sample.sign.replaced({sample.sign.stem: Node("big", "prod")})
    prior = [call_of(head, (tuple(rest), tuple(right.others)))] * bool(rest)
    return bracketed(joined([*prior, made("over", "prod", sign, factor)]))


def _is_whole(sample: _Sample, wholes: Sequence[Node], names: Names) -> bool:
    """Whether the sum may run through all the data, as far as the section shows their number."""
    survey, (first, last) = names.survey, range_of(sample.sign) or (UNIT, EMPTY)
    members = (name for name in names.nodes if name.kind in ("sub", "label"))
    ends = {_script(name) for name in members if _letter(name) in sample.members}
    ends = {end for end in ends if end.kind == "letter" and end.text in _COUNTS} - survey.indices
    ends |= {limits[1] for limits in [survey.ranges.get(index_of(sample.sign))] if limits}
    is_single = any(
        whole.kind == "letter" and not whole.is_capital and "value" not in kinds
        for whole in wholes
        if {"described", "let"} & (kinds := names.context.kinds.get(whole, set()))
    )
    is_full = first == UNIT and (last == EMPTY or (last.is_name and ends <= {last}))
    return is_full and not is_single


def _is_chain_rule(call: Node, factor: Node, sign: Node) -> bool:
    """Whether it is that factor, given all earlier members too."""
    (left, right), (own, given), index = use_of(call), use_of(factor), index_of(sign)
    past = [item for item in right if item not in given]
    is_whole = (range_of(sign) or (UNIT,))[0] == UNIT and set(given) <= set(right)
    if left != own or len(left) != 1 or len(past) != 1 or not is_whole:
        return False
    is_before = spelled(past[0].below).strip() == f"< {spelled(index)}"
    is_before |= span_of(past[0]) == (UNIT, minus(index, UNIT))
    return _letter(past[0]) == _letter(left[0]) and is_before


def _may_depend(members: Sequence[Node], names: Names) -> bool:
    """Whether the section says, or shows, that one of them depends on another."""
    letters = set(map(_letter, members))
    uses = (use for uses in names.densities.uses.values() for use in uses)
    kinds = {kind for one in members for kind in names.context.kinds.get(names.survey.key(one), ())}
    is_said = any("dependent" in names.page.hints[entry.index].topics for entry in names.own)
    is_said |= any("dependent" in topics_of(entry.lead_in) for entry in names.own)
    end = names.own[-1].index
    is_recurrent = any(names.survey.key(one) in sources_of(one, names, end) for one in members)
    is_chained = any(letters & set(map(_letter, a)) & set(map(_letter, b)) for a, b in uses)
    return is_said or is_recurrent or is_chained or "denied" in kinds


def with_first_apart(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """Beside p(x_0) and x_{1:T}, the density p(x_{0:T}) is p(x_0, x_{1:T})."""
    calls, values = names.densities.calls_in(*trees), {}
    for call in calls:
        head, (_, given) = call.head, use_of(call)
        for first, rest in names.densities.apart(head, use_of(call)):
            has_marginal = call_of(head, ((first,), given)) in calls
            if has_marginal and choices.prefers(LAWS, "", "", usually=False):
                values[call] = call_of(head, ((first, rest), given))
    return all_replaced(trees, values)


def marginalised(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """Under E_{q(x_{1:T})}, each term has the law of the members that it uses."""
    means = filter(averaged, nodes_in(trees, "call"))
    laws = {mean: law for mean in means if (law := law_script(mean)).kind == "call"}
    paths = {m: use_of(law)[0] for m, law in laws.items() if any(map(span_of, use_of(law)[0]))}
    heads = {law.children[0] for mean, law in laws.items() if mean not in paths}
    values = {
        mean: bracketed(_spread(mean, mean.children[1], names, at))
        for mean, left in paths.items()
        if laws[mean].children[0] in heads and len(left) == 1 and mean.children[1].kind != "list"
        if not all(mean in tree.walk() for tree in trees)
    }
    return all_replaced(trees, values)


def _spread(mean: Node, body: Node, names: Names, at: int) -> Node:
    law = law_script(mean)
    [path], given = use_of(law)

    def is_drawn(name: Node) -> bool:
        is_before = _script(name).text == "0" and (span_of(path) or [EMPTY])[0] == UNIT
        return name.stem == path.stem and name not in given and not is_before

    if body.kind in ("sum", "signed") or body.is_group:
        return with_children(body, *(_spread(mean, term, names, at) for term in body.children))
    is_sum = (body.kind, body.text) == ("over", "sum")
    if is_sum and not any(map(is_drawn, all_names(body.children[0]))):
        return with_children(body, body.children[0], _spread(mean, body.children[1], names, at))
    members = [name for name in all_names(body) if is_drawn(name)]
    hidden = [source for name in all_names(body) for source in sources_of(name, names, at)]
    for said in (s for call in nodes_in([body], "call") for s in names.formulas_for(call, at)):
        hidden += set(all_names(said.value)) - set(all_names(said.subject))
    is_plain = all(n.kind == "sub" and not span_of(n) and mentions(body, n) for n in members)
    is_plain &= all(mentions(body, i) for name in members for i in all_names(name)[1:])
    is_plain &= all(name.below.kind != "relation" for name in members)
    if is_plain and members and not any(map(is_drawn, hidden)):
        members = sorted(members, key=lambda one: -sum(is_later(one, m) for m in members))
        marginal = call_of(law.children[0], (tuple(members), given))
        return called(mean.head.replaced({law: marginal}), body)
    return called(mean.head, body)


def with_all_parameters(
    trees: Sequence[Node], names: Names, at: int, choices: Choices
) -> list[Node]:
    """Beside p(x, y; φ, μ), the factor p(y; φ) leaves out only what it does not depend on."""
    written = (call for tree in trees for call in names.densities.calls_in(tree))
    calls = [call for call in written if is_regular(use_of(call))]
    if not calls[1:] or nodes_in(trees, "derivative"):
        return list(trees)
    drawn = {one.stem for one in names.densities.drawn}

    def parameters(call: Node) -> list[Node]:
        items = use_of(call)[1]
        return [n for n in items if n.stem not in drawn and not names.survey.is_running(n)]

    def variables(call: Node) -> tuple[Node, object]:
        left, right = use_of(call)
        return call.head, (left, [n for n in right if n not in parameters(call)])

    full = max(calls, key=lambda call: len(parameters(call)))
    values = {}
    for call in calls:
        head, (left, right), every = call.head, use_of(call), parameters(full)
        lost = [name for name in every if name not in right]
        is_part = head == full.children[0] and set() < set(parameters(call)) < set(every)
        if is_part and sum(variables(other) == variables(call) for other in calls) == 1:
            words = f"{spelled(call)} does not depend on {', '.join(map(spelled, lost))}"
            if choices.guess_meaning(words):
                others = (name for name in right if name not in every)
                values[call] = call_of(head, (left, (*others, *every)))
    return all_replaced(trees, values)
