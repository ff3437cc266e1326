"""The chain rule along the page's definitions, as backpropagation writes it."""

from collections.abc import Sequence

from derive.documents.names.choices import Choices
from derive.documents.names.forms import all_replaced, bracketed, over, plus
from derive.documents.names.instances import at_member
from derive.documents.names.ranks import COLUMN, ROW, SCALAR
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import CHAIN, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    is_name,
    is_slope_of_name,
    letter,
    made,
    mentions,
    nodes_in,
)

_DEEPEST = 6  # definitions between a name and one that it depends on


def formula_of(name: Node, names: Names, at: int) -> Node | None:
    """What the page defines that very member as."""
    given = (s for s in names.formulas_for(name, at) if s.role in ("definition", "assumption"))
    return next((value for said in given for value in at_member(said, name, names)), None)


def sources_of(name: Node, names: Names, at: int) -> set[Node]:
    """The keys of all that it is defined by, however indirectly."""
    found, layer = set[Node](), {names.survey.key(name)}
    for _ in range(_DEEPEST):
        sayings = (said for key in layer for said in names.context.at("value", key, at)[-1:])
        layer = set(map(names.survey.key, all_names(*(said.value for said in sayings)))) - found
        found |= layer
    return found


def outputs_of(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> set[Node]:
    """The losses whose slopes in defined names are taken as given, and are not worked out."""
    slopes = _slopes(trees, names, at)
    variables = {slope.children[1] for slope in slopes}
    outputs = {
        body
        for body, variable, _ in (slope.children for slope in slopes)
        if body not in variables and names.shapes.ranks.of(body) == SCALAR
        if formula_of(variable, names, at)
    }
    chained = all_names(*(node for node in nodes_in(trees) if node.text == CHAIN))
    is_usual = any(not formula_of(output, names, at) for output in outputs)
    is_usual |= any(names.shapes.ranks.of(name) != SCALAR for name in chained)
    return outputs if outputs and choices.prefers("adjoints", "", "", usually=is_usual) else set()


def _slopes(trees: Sequence[Node], names: Names, at: int) -> list[Node]:
    """Those of the step, and those that its names stand for, as δ_j does."""
    own = list(filter(is_slope_of_name, nodes_in(trees)))
    meant = (formula_of(name, names, at) for name in (all_names(*trees) if own else ()))
    return list(dict.fromkeys([*own, *filter(is_slope_of_name, filter(None, meant))]))


def by_chain_rule(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """∂L/∂v is the sum of ∂L/∂u ∂u/∂v over the names u that are defined by v."""
    if not (outputs := outputs_of(trees, names, at, choices)):
        return list(trees)
    slopes, key = _slopes(trees, names, at), names.survey.key
    named = dict.fromkeys(name for slope in slopes for name in slope.children[:2])
    values = {}
    for slope in (one for one in slopes if one.children[0] in outputs):
        output, v, _ = slope.children
        nexts = [u for u in named if u not in (v, output) and _members(u, v, names, at)]
        if not names.survey.split(v)[1] and not nexts:  # by way of names that the step lacks
            nexts = [u for u in named if u != output and v in sources_of(u, names, at)]
        between = {source for u in nexts for source in sources_of(u, names, at) - {key(u)}}
        if any(key(u) in between and key(u) != key(v) for u in nexts):
            continue  # the slope of the later one would count the path through the earlier again
        nexts = list({(key(u), key(u) == key(v) and u): u for u in nexts}.values())
        defined = (said.subject for _, said in names.context if said.kind == "value")
        others = {
            key(u)
            for u in defined
            if _members(u, v, names, at) and not is_slope_of_name(formula_of(u, names, at) or u)
        } - {*map(key, nexts), *between}
        if formula_of(output, names, at):
            others &= {key(output), *sources_of(output, names, at)}
        words = f"{spelled(output)} depends on {spelled(v)} only through"
        words += f" {', '.join(map(spelled, nexts))}"
        told = names.context.at("depends", key(output), at)
        is_direct = any("directly" in names.page.hints[s.entry.index].topics for s in told)
        if nexts and not others and not is_direct and choices.guess_meaning(words):
            values[slope] = bracketed(plus(*(_through(slope, u, names, at) for u in nexts)))
    return all_replaced(trees, values)


def _members(u: Node, v: Node, names: Names, at: int) -> list[Node]:
    """The names in the formula for u that may be v."""
    formula, split = formula_of(u, names, at), names.survey.split

    def may_be(name: Node) -> bool:
        pairs = zip(split(name)[1], split(v)[1], strict=False)
        is_alike = all(a == b or (a.is_name and b.is_name) for a, b in pairs)
        return is_alike and split(name)[0] == split(v)[0]

    return list(filter(may_be, all_names(formula or UNIT)))


def _through(slope: Node, u: Node, names: Names, at: int) -> Node:
    """Summed over each index of u, unless v alone picks the one member that depends on it."""
    (output, v, _), split = slope.children, names.survey.split
    members, summed = _members(u, v, names, at), list[Node]()
    for index in filter(is_name, split(u)[1]):
        is_picked = index in split(v)[1] and all(
            split(member)[1][split(v)[1].index(index)] == index for member in members
        )
        if not is_picked:
            spare = (one for one in map(letter, "kjim") if not mentions(v, one))
            summed.append(next(spare) if mentions(v, index) else index)
            u = u.replaced({index: summed[-1]})
    links = (made("derivative", slope.text, a, b, UNIT) for a, b in ((output, u), (u, v)))
    term = made("product", CHAIN, *links)
    for index in summed:
        term = over("sum", index, names.survey.ranges.get(index), term)
    return term


def with_row_gradients(
    trees: Sequence[Node], names: Names, at: int, choices: Choices
) -> list[Node]:
    """∂f/∂θ is a row, where it is equated with one."""
    ranks = names.shapes.ranks
    slopes = [
        node
        for node in nodes_in(trees, "derivative")
        if node.text != "nabla" and node.children[2] == UNIT
        if (ranks.of(node.children[0]), ranks.of(node.children[1])) == (SCALAR, COLUMN)
    ]
    if not slopes or set(map(ranks.of, trees)) != {ROW, COLUMN}:
        return list(trees)
    if not choices.guess_meaning(f"a derivative by {spelled(slopes[0].children[1])} is a row"):
        return list(trees)
    column = next(tree for tree in trees if ranks.of(tree) == COLUMN)
    is_sloped = any(slope in column.walk() for slope in slopes)
    turned = made("transpose", "", bracketed(column))
    return [turned if tree is column and is_sloped else tree for tree in trees]


def by_entries(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """∂f/∂θ_j is an entry of ∇_θ f, where f is written in terms of the whole θ."""
    survey, ranks, values = names.survey, names.shapes.ranks, {}
    for slope in nodes_in(trees, "derivative"):
        body, entry, order = slope.children
        if entry.kind != "sub" or survey.split(entry)[1] != [entry.children[1]] or order != UNIT:
            return list(trees)
        (whole, index), key, written = entry.children, survey.key(entry), all_names(body)
        is_entry = ranks.of(whole) == COLUMN or made("transpose", "", whole) in body.walk()
        is_entry &= ranks.of(entry) == SCALAR or not entry.has_style("mathbf", "vec")
        if not is_entry or whole not in written or key in map(survey.key, written):
            return list(trees)
        gradient = bracketed(made("derivative", "nabla", body, whole, UNIT))
        place = plus(index, UNIT) if survey.is_from_zero(key) else index
        values[slope] = made("sub", "", gradient, place)
    return all_replaced(trees, values)
