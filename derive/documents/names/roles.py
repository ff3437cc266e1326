"""Which statements declare, define, assume or claim, and so what each adds to the context."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product

from derive.documents.names.context import Context, Role, Said
from derive.documents.names.extents import domain_of
from derive.documents.names.forms import INVERSE, PRIME, called, callee
from derive.documents.names.indices import Survey
from derive.documents.names.laws import is_law, is_placeholder, is_statistic
from derive.documents.names.ranks import is_identity
from derive.documents.outline import Entry
from derive.documents.prose import Hints, Reach
from derive.documents.syntax.nodes import DOTS, EMPTY, SLOT, UNIT, Node
from derive.documents.syntax.trees import (
    EQUALITIES,
    ORDERINGS,
    all_names,
    is_name,
    is_restricted_set,
    letter,
    lowered,
    made,
    mentions,
    names_in,
    nodes_in,
    subjects_of,
)

_DECLARING = ("in", "notin", "sim", "subset", "subseteq", "succ", "succeq", "perp")
_STANDARD = ("Gamma", "erf", "erfc", "sigmoid", "logit", "softplus")
_SQUARED = ("sigma", "tau", "chi", "s", "S", "R")  # whose squares have meanings of their own
Link = tuple[int, int]  # an entry's index, and the number of one of its signs


def is_range(entry: Entry) -> bool:
    """i = 1, …, n."""
    is_listed = entry.signs == ["="] and DOTS in entry.operands[1].items()
    return is_listed and entry.operands[0].is_name


def only_declares(entry: Entry, operands: Sequence[Node], hints: Hints) -> bool:
    """As `x ∈ ℝ` and `0 < p < 1` do. They hold no step."""
    signs = set(entry.signs)
    if entry.maths.is_declaration or (signs and (signs <= set(_DECLARING) or is_range(entry))):
        return True
    if entry.signs[-1:] == ["sim"] and operands[0].text == "|":  # x | y = 1 ~ N(μ, Σ)
        return True
    if not set() < signs <= {*ORDERINGS, *_DECLARING} or entry.continues or "=>" in hints.follows:
        return False
    items = [item for operand in operands for item in operand.items() if item != DOTS]
    named = [item for item in items if any(names_in(item)) and item.kind != "styled"]
    is_bound = all(
        one.is_name or (one.is_square and one.stem.text == "sigma") or callee(one) in ("p", "q")
        for one in named
    )
    is_bound |= hints.is_marked and any(map(is_name, named)) and not nodes_in(operands, "call")
    return bool(named) and is_bound and not hints.is_concluded and not hints.is_asserted


def function_key(call: Node) -> Node:
    """Densities are told apart by their arguments, and other functions by how many they take."""
    name, items = call.head.stem.text, call.inside.arguments
    if is_of_path(call) or (name.lower() in ("p", "q", "pr") and items[1:]):
        return call
    if name in ("H", "h", "I", "p", "P") and any(item.is_capital for item in items):
        return call  # H(X) says nothing of H(Y)
    return made("call", str(len(items)), call.head)


def is_of_path(call: Node) -> bool:
    """p(x_{1:T}), which a page gives as a product of other densities by the same name."""
    return callee(call) in ("p", "q") and any(x.below.text == ":" for x in call.inside.arguments)


def _is_template(call: Node) -> bool:
    """f(x, y), where f is not an operator such as E, and each argument is a different name."""
    if call.kind != "call" or not (head := call.head).is_name:
        return False
    if is_law(call) or is_statistic(head) or head.stem.text in _STANDARD:
        return False
    arguments = call.inside.arguments
    is_plain = all(argument.is_name or argument.is_square for argument in arguments)
    is_derivative = PRIME in head.walk() and call.inside.text != "|"
    return is_plain and not is_derivative and 0 < len(arguments) == len(set(arguments))


def _is_inverse(call: Node) -> bool:
    return call.kind == "call" and call.head.children[1:] == (INVERSE,)


def _is_information(call: Node) -> bool:
    """H(X), I(X; Y) and H(p, q) mean something before the page says so."""
    name, items = callee(call), call.inside.arguments
    is_of_laws = all(item.is_capital or item.text in ("p", "q") for item in items)
    return is_of_laws and (name in ("H", "h") or (name in ("I", "D") and len(items) > 1))


def _is_made_of(value: Node, subject: Node) -> bool:
    """The n of n = Σ n_k is a name of its own, and no part of its members."""
    body = value
    while (body.kind, body.text) == ("over", "sum"):
        body = body.children[1]
    is_total = body is not value and body.kind == "sub" and body.children[0] == subject
    return mentions(value.replaced({body: EMPTY}) if is_total else value, subject)


class Roles:
    """It takes a section's statements in order. `settled` gains the role of each link."""

    def __init__(self, context: Context, survey: Survey, settled: dict[Link, Role]) -> None:
        self._context, self._survey, self._settled = context, survey, settled
        self._used: set[Node] = set()  # in an equation, so no longer new
        self._mentioned: set[Node] = set()
        self._placeholders: dict[Node, Node] = {}  # each with the first name for it

    def add(
        self,
        entry: Entry,
        operands: Sequence[Node],
        hints: Hints,
        is_own: bool,
        glosses: Iterable[Sequence[Node]],
    ) -> None:
        signs = entry.signs
        if signs[-1:] == ["sim"]:
            self._add_draw(entry, operands, hints)
        if signs == ["perp"]:
            for pair in product(*map(subjects_of, operands)):
                group = made("list", ",", *map(self._survey.key, pair))
                for key in group.children:
                    self._context.add(key, Said("independent", entry, hints.reach, key, group))
        if signs[-1:] == ["sim"] and operands[0].text == "|":
            if is_law(law := operands[-1]):  # y | x ~ N(wx, σ²) gives p(y | x)
                density = called(letter("p"), operands[0])
                self._context.add(letter("p"), Said("pattern", entry, hints.reach, density, law))
            return
        if only_declares(entry, operands, hints) and not (signs == ["="] and not is_range(entry)):
            self._add_conditions(entry, operands, hints)
        elif signs:
            self._add_equations(entry, operands, hints)
            is_member = signs[-1] == "in" or (signs[0] == "in" and set(signs[1:]) <= {*EQUALITIES})
            if is_member and subjects_of(operands[0]):  # W = AB ∈ ℝⁿ, or y ∈ 𝒴 = {0, 1}
                member = made("relation", "in", operands[0], operands[-1])
                self._add_condition(entry, member, hints.reach)
        for body, label in glosses:
            self._add_gloss(entry, body, label, operands)
        if is_own:
            keys = set(filter(None, map(self._key, nodes_in(operands))))
            self._mentioned |= keys
            self._used |= keys if set(signs) & {*EQUALITIES, "sim", "propto"} else set()

    def _key(self, node: Node) -> Node | None:
        """Of a name that an equation could define."""
        if node.is_name or node.is_square:
            return self._survey.key(node)
        return function_key(node) if _is_template(node) else None

    def _add_gloss(self, entry: Entry, body: Node, label: Node, operands: Sequence[Node]) -> None:
        """What a brace calls a part of a formula. It may be a mere tag, so it is only a guess."""
        is_value = label.kind == "relation" and label.text == "=" and label.children[0] == EMPTY
        is_named = label.kind in ("transpose", "call") or label.is_name
        is_named &= any(label in tree.walk() for tree in operands) and label not in body.walk()
        if DOTS in body.walk() or not (is_value or is_named):
            return
        subject, value = (body, label.children[1]) if is_value else (label, body)
        kind = "value" if subject.is_name else "equation"
        said = Said(kind, entry, Reach(entry.index, entry.index, entry.index + 1), subject, value)
        self._file(said, all_names(subject)[: 1 if is_named else None])

    def _file(self, said: Said, names: Iterable[Node]) -> None:
        for key in dict.fromkeys(map(self._survey.key, names)):
            self._context.add(key, said)

    def _add_draw(self, entry: Entry, operands: Sequence[Node], hints: Hints) -> None:
        """In "P: x ~ N(0, 1)" it is the law of P and its density p, and x has others too."""
        title = entry.previous.operands[0] if entry.previous else operands[0]
        is_titled = not entry.statement.is_new_row and title.text in ("P", "Q")
        if is_titled and entry.previous and not entry.previous.signs:
            for name in (title, lowered(title)):
                self._context.add(name, Said("law", entry, hints.reach, name, operands[-1]))
            return
        role: Role = "claim" if hints.is_concluded or hints.is_asserted else "assumption"
        ends = 0, len(operands) - 1
        for name in subjects_of(operands[0]):
            self._file(Said("draw", entry, hints.reach, name, operands[-1], role, ends), [name])

    def _add_conditions(self, entry: Entry, operands: Sequence[Node], hints: Hints) -> None:
        reach = hints.reach
        if not hints.is_marked and set(entry.signs) & set(ORDERINGS):
            reach = reach.ending(reach.since)
            if "!=" in entry.signs or (entry.previous and not entry.statement.is_new_row):
                reach = reach.ending(reach.since, entry.sentence.paragraph.end)
        for sign, (left, right) in zip(entry.signs, pairwise(operands), strict=True):
            if is_range(entry):
                sign, right = "in", made("bracket", "{}", right)
            others = right.items() if sign in ORDERINGS else [right]
            for pair in product(left.items(), others) if sign not in ("sim", "perp") else ():
                if DOTS not in pair:
                    self._add_condition(entry, made("relation", sign, *pair), reach)

    def _add_condition(self, entry: Entry, condition: Node, reach: Reach) -> None:
        one, other = condition.children
        spoken = one if condition.text == "in" else condition
        sides = [one] if condition.text == "in" else [one, other]
        calls = [side.head for side in sides if side.kind == "call"]
        is_everywhere = one.kind != "call" or not domain_of(entry, one.inside.arguments)
        if calls and condition.text == ">" and other.text == "0" and is_everywhere:
            self._context.add(calls[0], Said("positive", entry, reach, calls[0]))
        if one.kind == "call" and condition.text == "in" and is_restricted_set(other):
            self._context.add(calls[0], Said("qualified", entry, reach, calls[0]))
        if not calls:
            self._file(Said("condition", entry, reach, spoken, condition), names_in(spoken))

    def _add_equations(self, entry: Entry, operands: Sequence[Node], hints: Hints) -> None:
        signs = entry.signs
        run = next((n for n, sign in enumerate(signs) if sign not in EQUALITIES), len(signs))
        # A constraint, as in "where ‖u‖ = ‖v‖ = 1".
        is_constant = operands[-1].kind == "number" or is_identity(operands[-1])
        has_names, is_inline = bool(all_names(*operands)), not entry.maths.is_display
        is_constraint = (is_constant or not run) and has_names and is_inline
        is_marked = hints.is_naming and entry.statement.is_new_row and not hints.is_solved
        is_supposed = (hints.is_supposed or (is_marked and is_constraint)) and has_names
        add = partial(self._add_equation, entry, operands, hints)
        is_shared = is_supposed and (is_constraint or not run)
        role: Role = "claim"
        for link, sign in enumerate(signs):
            ends, is_last = (link, link + 1), link == len(signs) - 1
            if sign not in (*EQUALITIES, *ORDERINGS):
                continue
            is_opening = (link == 0 and not entry.continues) or (role == "definition" and link == 1)
            is_marked = is_last and sign in ("=:", ":=", "equiv") and self._is_new(operands[-1])
            if sign == "=:" or (is_marked and (link > 0 or not self._key(operands[0]))):
                role, ends = "definition", ends[::-1]
            elif is_opening and sign in EQUALITIES and self._defines(entry, operands, link, hints):
                role = "definition"
            elif (is_supposed and not hints.is_asserted and (is_shared or link == 0)) or (
                is_opening and link == 0 and self._is_update(entry, operands, hints)
            ):
                role = "assumption"
            elif signs[:link] == ["leftarrow"] and self._is_recurrent(operands[2], operands[1]):
                role = "assumption"  # x ← x_{t+1} = x_t − αg
            else:
                role = "solution" if hints.is_solved and link == 0 else "claim"
            role = self._settled.setdefault((entry.index, link), role)
            is_undone = link == 1 and operands[0].is_name and _is_inverse(operands[1])  # X = g⁻¹(Y)
            is_bound = sign in ORDERINGS and is_inline
            if role != "claim" or link == 0 or is_bound or (is_undone and is_last):
                add(ends, role)
            elif is_last and operands[0].kind == "derivative" and operands[-1].text == "0":
                add(ends, "solution")  # it is set to 0
            if is_last and sign == "=" and self._is_new(operands[-1]) and role == "claim":
                add(ends[::-1], role)
        orders = {sign[0] for sign in signs if sign not in EQUALITIES}
        if len(signs) > 1 and orders in ({"<"}, {">"}) and set(signs) <= {*EQUALITIES, *ORDERINGS}:
            add((0, len(signs)), "claim")
        if run > 1 and not is_shared:
            add((0, run), "solution" if hints.is_solved else "claim")

    def _is_new(self, node: Node) -> bool:
        return (key := self._key(node)) is not None and key not in self._used

    def _defines(self, entry: Entry, operands: Sequence[Node], link: int, hints: Hints) -> bool:
        subject, value = operands[link : link + 2]
        if (key := self._key(subject)) is None or self._holds(value, subject, entry.index):
            return False
        if entry.signs[link] == ":=" or (hints.is_supposed and hints.is_naming and not link):
            return True
        if subject.kind == "call" and _is_information(subject):
            return False
        if subject.is_square and not hints.is_naming and subject.stem.text not in _SQUARED:
            return False
        base = subject.children[0] if subject.kind == "label" else subject
        meanings = [("function" if subject.kind == "call" else "value", key), ("law", key)]
        meanings += [("value", base)] if subject.children[1:] == (PRIME,) else []
        if hints.is_asserted or hints.is_solved or hints.is_supposed or hints.is_derived:
            return False
        if subject.kind == "call" and (inside := subject.children[1]).text == ",":  # P(b, a)
            swapped = called(subject.children[0], made("list", ",", *inside.children[::-1]))
            meanings.append(("function", function_key(swapped)))
        earlier = [s for kind, name in meanings for s in self._context.at(kind, name, entry.index)]
        is_explained = hints.is_naming and hints.explains < entry.index and all_names(value)
        if earlier and is_explained and not entry.maths.is_display:  # "where s = a + b", once more
            return True
        if earlier:  # o_2 is new after o_1, but not after o_i
            members = [subject, *(said.subject for said in earlier)]
            places = [self._survey.split(member)[1] for member in members]
            is_numbered = all(own and all(i.kind == "number" for i in own) for own in places)
            return is_numbered and subject not in members[1:] and not hints.is_concluded
        if not hints.is_naming and self._is_worked_out(subject, value, entry.index):
            return False
        is_known = key in self._used or (hints.is_concluded and key in self._mentioned)
        return hints.is_naming or not is_known

    def _is_worked_out(self, subject: Node, value: Node, at: int) -> bool:
        """As x̄ = 2, f*(y) = y² and λ_max(A) = 5 are, once x, f and A are given."""
        head, inside = subject.children if subject.kind == "call" else (subject, EMPTY)
        sources = [name for name in inside.arguments if name.is_capital]
        is_made = head.text == "bar" or head.children[1:] == (Node("mark", "*"),)
        is_by = head.kind == "sub" and set(head.children[1].factors) <= {*map(letter, "xyzt")}
        if is_made or is_by:
            base = head.children[0]
            members = [made("sub", "", base, script) for script in (UNIT, SLOT)]
            sources += [base, *members * is_made]
        sources = [one for one in sources if one != head and one.stem not in value.walk()]
        keys = [("value", self._survey.key(one)) for one in sources if not is_by]
        keys += [("function", made("call", count, one)) for one in sources for count in "12"]
        scripts = all_names(head)[1:]
        is_of_sum = head.kind == "sub" and head.children[1].kind == "sum"
        is_of_sum &= len(scripts) > 1 and all(one.is_capital for one in scripts)
        is_of_law = callee(subject) in ("M", "F") and value.kind != "call"
        keys += [("draw", name) for name in scripts if is_of_law]
        return is_of_sum or any(self._context.at(kind, key, at) for kind, key in keys)

    def _holds(self, value: Node, subject: Node, at: int, depth: int = 4) -> bool:
        """Whether a value holds its own subject, if only through definitions."""
        if subject.kind == "call":
            calls = nodes_in([value], "call")
            is_held = any(call.head == subject.head for call in calls)
            inner = (self._context.latest("function", function_key(call), at) for call in calls)
        else:
            subject = subject.unsquared
            is_held = _is_made_of(value, subject) or self._is_recurrent(value, subject)
            keys = map(self._survey.key, set(names_in(value)))
            inner = (self._context.latest("value", key, at) for key in keys)
        return is_held or any(
            self._holds(s.value, subject, at, depth - 1) for s in inner if s and depth
        )

    def _is_implicit(self, call: Node, value: Node, role: Role, at: int) -> bool:
        is_held = call in value.walk() if is_of_path(call) else self._holds(value, call, at)
        return is_held or (_is_information(call) and role == "claim")

    def _is_recurrent(self, value: Node, subject: Node) -> bool:
        key, indices = self._survey.split(subject)
        members = (self._survey.split(name) for name in all_names(value))
        others = (index for other, own in members if other == key for index in own)
        return any(map(all_names, indices)) and any(any(names_in(index)) for index in others)

    def _is_update(self, entry: Entry, operands: Sequence[Node], hints: Hints) -> bool:
        """θ := θ − ηg, or the first recurrence for a family."""
        subject, value = operands[:2]
        if not subject.is_name or hints.is_solved or hints.is_asserted:
            return False
        if mentions(value, subject):
            return entry.signs[0] == ":=" or (entry.signs == ["="] and "update" in hints.topics)
        is_first = not self._context.at("value", self._survey.key(subject), entry.index)
        return entry.signs[0] in EQUALITIES and is_first and self._is_recurrent(value, subject)

    def _add_equation(
        self,
        entry: Entry,
        operands: Sequence[Node],
        hints: Hints,
        ends: tuple[int, int],
        role: Role,
    ) -> None:
        subject, value = (operands[end] for end in ends)
        signs = entry.signs[min(ends) : max(ends)]
        sign, key = max(signs, key=lambda one: (one in "<>", one in ORDERINGS)), self._key(subject)
        if any(part.kind in ("unread", "empty") for part in (subject, value)):
            return
        is_fresh = is_placeholder(value) and not is_law(value)
        if is_fresh and self._placeholders.setdefault(value, subject) != subject:
            return  # f = O(n) and g = O(n) may differ
        is_number = not all_names(value)
        reach = hints.reach if role == "assumption" or is_number else hints.lasts
        if is_number and key and not hints.is_supposed:  # a worked example soon moves on
            is_marked = hints.is_naming or hints.is_aside or entry.maths.is_display
            reach = reach.ending(entry.sentence.paragraph.end if is_marked else entry.sentence.end)
        if role not in ("definition", "assumption") and reach.since == entry.index:
            reach = reach._replace(since=entry.index + 1)
        keys, kind = [key] if key else [], "function" if subject.kind == "call" else "value"
        is_implicit = kind == "function" and self._is_implicit(subject, value, role, entry.index)
        if key and kind == "value" and _is_made_of(value, subject):
            return  # an assignment, or an equation to solve
        if key and kind == "value" and is_law(value):
            kind = "law"
        elif not key or sign in ORDERINGS or subject.is_square or is_implicit:
            named = all_names(subject) or all_names(value)
            keys, kind = list(dict.fromkeys(map(self._survey.key, named))), "equation"
        relation = sign if sign in ORDERINGS else "="
        said = Said(kind, entry, reach, subject, value, role, ends, relation)
        for one in keys:
            self._context.add(one, said)
        if subject.kind == "call" and said.relation == "=" and role != "solution":
            head = subject.head
            is_open = head.stem.text in ("p", "q", "P") or not (key or hints.is_supposed)
            if is_open and head not in all_names(value) and not is_statistic(head):
                self._context.add(head, replace(said, kind="pattern"))
        if (
            key
            and kind in ("value", "function")
            and ends == (0, 1)
            and hints.explains < reach.since
        ):
            early = Reach(hints.explains, hints.explains, min(reach.since, entry.index))
            self._context.add(key, replace(said, reach=early, role="assumption"))
        for label in entry.statement.labels:
            self._context.add(Node("tag", label), replace(said, kind="label", reach=Reach(0)))
