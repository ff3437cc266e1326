"""Notation that stands for a longer formula in the page's own densities, written out."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from derive.documents.names.blocks import by_blocks
from derive.documents.names.chain_rule import by_chain_rule, by_entries, with_row_gradients
from derive.documents.names.choices import Choices
from derive.documents.names.densities import call_of, is_information, is_regular, law_script, use_of
from derive.documents.names.forms import (
    INVERSE,
    PRIME,
    bracketed,
    called,
    callee,
    mean_under,
    number,
    over,
    plus,
    rebuilt,
)
from derive.documents.names.indices import listed_range, range_of
from derive.documents.names.instances import with_instances
from derive.documents.names.joints import (
    factorised,
    marginalised,
    with_all_parameters,
    with_first_apart,
)
from derive.documents.names.laws import UNIFORM, law_parts
from derive.documents.names.randomness import bodies_of
from derive.documents.names.sections import Names
from derive.documents.names.shifts import is_later
from derive.documents.syntax.nodes import DOTS, EMPTY, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    index_of,
    joined,
    letter,
    lowered,
    made,
    mentions,
    names_in,
    nodes_in,
    ungrouped,
    weights_of,
    with_children,
)

_MOST_LAWS = 3


def written_out(
    trees: Sequence[Node], names: Names, at: int, choices: Choices, is_step: bool = True
) -> list[Node]:
    """The sides of a step explain each other, but those of a premise are taken as they stand."""
    of_densities = (factorised, with_first_apart, marginalised, with_all_parameters)
    of_slopes = (by_chain_rule, by_entries, with_row_gradients)
    stages = (_in_one_font, by_blocks, with_instances, *of_densities, *of_slopes)
    for stage in stages if is_step else ():
        trees = stage(trees, names, at, choices)
    writer = _Writer(names, at, choices, trees)
    return [writer.of(tree) for tree in trees]


def _in_one_font(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    """The μ_1 of a row is the 𝛍_1 of the row before, and the T under a sum is its body's 𝐓."""
    if not (bolds := {node.stem for node in nodes_in(trees, "styled") if node.text == "mathbf"}):
        return list(trees)
    sides, values = [set(all_names(tree)) for tree in trees], {}
    for name in (name for name in all_names(*trees) if name.stem in bolds):
        bold = name.replaced({name.stem: made("styled", "mathbf", name.stem)})
        is_swapped = all((name in side) != (bold in side) for side in sides)
        is_swapped &= not sides[0] >= {name} <= sides[1] and any(name in side for side in sides)
        is_swapped &= any(bold in side for side in sides) and name not in names.survey.indices
        is_idle = any(
            index_of(sign) == name and mentions(body, bold) and name not in all_names(body)
            for sign, body in (node.children for node in nodes_in(trees, "over"))
        )
        is_swapped &= not (names.formulas_for(name, at) or name in names.integers)
        if (is_idle or is_swapped) and choices.guess_meaning(f"{spelled(name)} is {spelled(bold)}"):
            values[name] = bold

    def put(node: Node) -> Node:
        return values.get(node, node) if node.is_name else rebuilt(node, [*map(put, node.children)])

    return [put(tree) if values else tree for tree in trees]


def _unprimed(name: Node) -> Node:
    return name.children[0] if name.children[1:] == (PRIME,) else name


def _stands_for(capital: Node, variable: Node) -> bool:
    """As X does for x, and S_{t+1} for s or s′."""
    is_timed = capital.kind == "sub" and variable.kind != "sub"
    return lowered(capital.children[0] if is_timed else capital) == _unprimed(variable)


def _marginal(factors: list[Node], name: Node) -> Node | None:
    """What p(z) p(x | z) sums to over z, with any further conditions that both have."""
    if len(factors) != 2 or factors[0].children[0] != factors[1].children[0]:
        return None
    for prior, (left, right) in (map(use_of, pair) for pair in (factors, factors[::-1])):
        if prior[0] == (name,) and name not in left and {*right} == {name, *prior[1]}:
            return call_of(factors[0].children[0], (left, prior[1]))
    return None


def _over_its_condition(mean: Node) -> Node | None:
    """E_Y[E[X | Y]] needs no subscript, as all that it averages is a function of Y."""
    script, body = law_script(mean), mean.inside
    inner = [n for n in body.walk() if bodies_of(n) and n.children[1].text == "|"]
    outside = {n for n in names_in(body.replaced(dict.fromkeys(inner, EMPTY))) if n.is_capital}
    given = {name for n in inner for name in n.children[1].children[1].items()}
    if not inner or not script.is_capital or given | outside != {script}:
        return None
    return called(mean.head.scripts[0], body)


def _jensen_shannon(call: Node) -> Node | None:
    name = "".join(part.text for part in call.head.walk() if not part.children)
    sides = call.inside.arguments
    if name not in ("JS", "JSD", "DJS") or [side.kind for side in sides] != ["call"] * 2:
        return None
    middle = made("fraction", "", plus(*sides), number(2))
    halves = (called(Node("word", "KL"), made("list", "‖", side, middle)) for side in sides)
    return made("fraction", "", plus(*halves), number(2))


class _Writer:
    def __init__(self, names: Names, at: int, choices: Choices, trees: Sequence[Node]) -> None:
        self._names, self._at, self._choices = names, at, choices
        self._densities, self._calls = names.densities, names.densities.calls_in(*trees)
        self._is_differentiated = bool(nodes_in(trees, "derivative"))

    def of(self, node: Node) -> Node:
        if node.is_name:
            return node
        if callee(node) == "E":
            node = self._under_densities(node) or self._with_parameters(node) or node
            node = self._over_indices(node) or _over_its_condition(node) or node
        elif node.kind == "call":
            node = self._cancelled(node) or _jensen_shannon(node) or node
            if node in self._calls:
                node = (
                    self._by_bayes(node) or self._by_cases(node) or self._by_its_prior(node) or node
                )
        elif (node.kind, node.text) == ("over", "sum"):
            node = self._over_its_variable(node) or node
        return rebuilt(node, [self.of(child) for child in node.children])

    def _under_densities(self, mean: Node) -> Node | None:
        """E[R_{t+1} + v(S_{t+1}) | S_t = s], under π(a | s) and p(s′, r | s, a)."""
        script, inside = law_script(mean), mean.inside
        body, *rest = inside.children if inside.text == "|" else (inside,)
        conditions = [item for part in rest for item in part.items()]
        outside = body.replaced(dict.fromkeys(filter(is_information, body.walk()), EMPTY))
        capitals = [name for name in dict.fromkeys(names_in(outside)) if name.is_capital]
        if script.kind == "call" and not conditions:  # E_{p(x)}[f(X)]
            own = {n: lowered(n) for n in capitals if lowered(n) in use_of(script)[0]}
            is_clash = any(mentions(body, small) for small in own.values())
            return None if is_clash or not own else mean.replaced(own)
        if any(one.text != "=" or not one.children[0].is_name for one in conditions):
            return None
        known = {one.children[0]: one.children[1] for one in conditions}
        is_named = script.is_name and script.is_capital  # E_X[f(x)]
        if not (script == EMPTY or is_named or script in self._densities.heads):
            return None
        if is_named and letter("p") in self._densities.heads:
            self._calls = [*self._calls, call_of(letter("p"), ((lowered(script),), ()))]
        drawn = [script] if is_named else [name for name in capitals if name not in known]
        names = {name: self._variable(name, [*known, *drawn]) for name in (*known, *drawn)}
        variables = [names[name] for name in drawn]
        if not drawn or None in names.values() or len(set(names.values())) < len(names):
            return None
        values = {names[name] or name: value for name, value in known.items()}
        laws = self._laws([name for name in variables if name], values)
        bound = [name for law in laws for name in use_of(law)[0]]
        is_clash = any(mentions(inside, name) for name in bound if not is_named)
        policies = {law.children[0] for law in laws if law.children[0].stem.text.lower() != "p"}
        meant = {script, *(head for head, _ in self._densities.written(script))}  # π may be π_θ
        is_clash |= not (script == EMPTY or is_named or policies <= meant)
        if not laws or is_clash or (is_named and capitals not in ([], drawn)):
            return None
        is_plain = not known and not laws[1:] and all(name.kind == "letter" for name in drawn)
        words = f"{', '.join(map(spelled, drawn))} ∼ {' '.join(map(spelled, laws))}"
        if not is_plain and not self._choices.guess_meaning(words):
            return None
        body = body.replaced({name: names[name] or name for name in drawn} | known)
        for law in laws:
            body = mean_under(law, body)
        return body

    def _over_indices(self, mean: Node) -> Node | None:
        """E_{n ∼ Unif{1, …, N}}[ℓ_n] is the mean of the N terms."""
        script, body = law_script(mean), mean.inside
        if script.text != "sim" or script.children[1].kind != "call" or body.kind == "list":
            return None
        index, (family, inside) = script.children[0], script.children[1].children
        is_listed = inside.text == "[]" or DOTS in inside.walk()
        ends = [UNIT, *inside.children] if inside.text == "[]" else ungrouped(inside).items()
        ends = inside.children[0].items() if inside.text == "{}" else ends
        first, last = listed_range(made("list", ",", *ends)) or (ends + [EMPTY] * 2)[:2]
        is_index = is_listed or index in self._names.survey.indices
        is_range = last not in (EMPTY, DOTS) and (is_listed or len(ends) == 2)
        if family.stem.text not in UNIFORM or not is_index or not is_range:
            return None
        words = f"{spelled(index)} takes the whole values {spelled(first)}…{spelled(last)}"
        if not is_listed and not self._choices.guess_meaning(words):
            return None
        return made(
            "fraction", "", *(over("sum", index, (first, last), one) for one in (body, UNIT))
        )

    def _variable(self, capital: Node, beside: Sequence[Node]) -> Node | None:
        used = (name for call in self._calls for side in use_of(call) for name in side)
        found = [one for one in used if _stands_for(capital, one)]
        is_next = any(is_later(capital, other) for other in beside)
        apt = [one for one in found if (one != _unprimed(one)) == is_next]
        return next(iter(apt or ([] if is_next else found)), None)

    def _laws(self, wanted: list[Node], values: dict[Node, Node]) -> list[Node]:
        """Densities of the step, the innermost first, that draw these from the given values."""
        laws: list[Node] = []
        drawn: set[Node] = set()
        for name in wanted:  # it grows
            if name in drawn:
                continue
            fitting = (c for c in self._calls if name in use_of(c)[0] and is_regular(use_of(c)))
            options = [c for c in fitting if {*drawn, *values}.isdisjoint(use_of(c)[0])]
            if not options or len(laws) == _MOST_LAWS:
                return []
            law = max(options, key=lambda call: len(set(wanted) & set(use_of(call)[0])))
            left, right = use_of(law)
            drawn |= set(left)
            wanted += [n for n in right if n not in values and n not in self._densities.weights]
            laws.append(law)
        laws.sort(key=lambda law: -len(drawn & set(use_of(law)[1])))
        is_ordered = all(
            set(use_of(inner)[0]).isdisjoint(use_of(outer)[1])
            for inner, outer in combinations(laws, 2)
        )
        heeded = {name for law in laws for name in use_of(law)[1]}
        if not is_ordered or not heeded >= values.keys():
            return []
        return [with_children(n, n.children[0], n.children[1].replaced(values)) for n in laws]

    def _cancelled(self, call: Node) -> Node | None:
        """F(F⁻¹(y)) is y."""
        head, inner = call.children
        if inner.children[:1] != (made("sup", "", head, INVERSE),):
            return None
        is_undone = inner.kind == "call" and self._choices.guess(f"{spelled(head)} is invertible")
        return bracketed(inner.inside) if is_undone else None

    def _by_bayes(self, call: Node) -> Node | None:
        """q(x_{t-1} | x_t, x_0), in a step that has q(x_t | x_{t-1}) for q(x_t | x_{t-1}, x_0)."""
        head, (left, right) = call.head, use_of(call)
        if (len(left), len(right)) != (1, 2):
            return None
        for later, origin in (right, right[::-1]):
            forwards = call_of(head, ((later,), left))
            exact = call_of(head, ((later,), (*left, origin)))
            if forwards in self._calls and exact not in self._calls and is_later(later, left[0]):
                if not self._choices.guess_meaning(f"{spelled(exact)} = {spelled(forwards)}"):
                    return None
                above = joined([forwards, call_of(head, (left, (origin,)))])
                return made("fraction", "", above, call_of(head, ((later,), (origin,))))
        return None

    def _with_parameters(self, mean: Node) -> Node | None:
        """The q(z) under E, in a step that otherwise writes q(z | x) or q(z; λ)."""
        law = law_script(mean)
        if law not in self._calls or use_of(law)[1] or law.children[0].stem.text != "q":
            return None
        alike = {c for c in self._calls if c.children[0] == law.children[0]}
        alike = {c for c in alike if use_of(c)[0] == use_of(law)[0]}
        if len(alike) != 2 or law in mean.inside.walk():
            return None
        [full] = alike - {law}
        if not self._choices.guess_meaning(f"{spelled(law)} is short for {spelled(full)}"):
            return None
        return with_children(mean, mean.head.replaced({law: full}), mean.inside)

    def _by_cases(self, call: Node) -> Node | None:
        """p(x), in a step that has p(x | y = 0) and p(x | y = 1)."""
        head, (left, right) = call.head, use_of(call)
        cases: dict[Node, dict[Node, Node]] = defaultdict(dict)
        for other in (c for c in self._calls if c.children[0] == head and use_of(c)[0] == left):
            events = [item for item in use_of(other)[1] if item not in right]
            if len(events) == 1 and events[0].text == "=" and not all_names(events[0].children[1]):
                weight = call_of(head, ((events[0],), right))
                cases[events[0].children[0]][events[0].children[1]] = joined([other, weight])
        for name, terms in cases.items():
            if len(terms) > 1 and self._takes(
                name, list(terms), ", ".join(sorted(map(spelled, terms)))
            ):
                return bracketed(plus(*terms.values()))
        return None

    def _takes(self, name: Node, values: Sequence[Node], shown: str) -> bool:
        """The guess that it takes just these. Not if the page gives it other values, or a law."""
        key, context = self._names.survey.key(name), self._names.context
        sets = [said.value.children[1] for said in context.at("condition", key, self._at)]
        items = [one.children[0] for one in sets if one.text == "{}"]
        listed = [set(listed_range(one) or one.items()) for one in items]
        laws = [law_parts(said.value) for said in context.at("draw", key, self._at)]
        is_binary = {value.text for value in values} == {"0", "1"}
        is_lawful = all(law is None or (law[0] == "bernoulli" and is_binary) for law in laws)
        is_possible = is_lawful and listed == [set(values)] * len(sets)
        words = f"{spelled(name)} takes just the values {shown}"
        return is_possible and self._choices.guess_meaning(words)

    def _by_its_prior(self, call: Node) -> Node | None:
        """p_θ(x, z), on a page whose prior p(z) has no θ."""
        if not weights_of(head := call.head):
            return None
        (left, right), plain = use_of(call), head.children[0]
        for x, z in (left, left[::-1]) if len(left) == 2 and not right else ():
            uses = self._densities.uses
            is_model = ((z,), ()) in uses.get(plain, ()) and ((z,), ()) not in uses.get(head, ())
            parts = [call_of(head, ((x,), (z,))), call_of(plain, ((z,), ()))]
            if is_model and parts[0] in self._calls and self._is_differentiated:
                words = f"{spelled(call)} = {spelled(joined(parts))}"
                return bracketed(joined(parts)) if self._choices.guess_meaning(words) else None
        return None

    def _over_its_variable(self, whole: Node) -> Node | None:
        """Σ_{k=1}^K p(x, z = k) is Σ_z p(x, z)."""
        sign, body = whole.children
        index, limits = index_of(sign), range_of(sign)
        items = (i for call in self._calls if call in body.walk() for i in sum(use_of(call), ()))
        events = {item for item in items if item.text == "=" and item.children[1] == index}
        if len(events) != 1 or not (limits or sign.below == index):
            return None
        [event] = events
        name, rest = event.children[0], body.replaced({event: EMPTY})
        new = body.replaced({event: name})
        if not name.is_name or mentions(new, index) or mentions(rest, name):
            return None
        if limits and not self._takes(name, limits, "…".join(map(spelled, limits))):
            return None
        parts = [part for part in new.factors if part in self._densities.calls_in(new)]
        if parts == new.factors and (marginal := _marginal(parts, name)):
            return marginal
        return with_children(whole, made("sub", "", sign.stem, name), new)
