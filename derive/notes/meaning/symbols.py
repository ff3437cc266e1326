"""What a name stands for."""

from dataclasses import replace

from derive.language.functions import exp
from derive.language.logic import within
from derive.language.matrices import identity, ones, zeros
from derive.language.terms import ONE, Term, Variable, pi
from derive.notes.meaning.conventions import assume_covariance
from derive.notes.meaning.nodes import (
    SLOT,
    has_style,
    is_name,
    label_of,
    letter,
    names_in,
    replaced,
    spelled,
    stem,
    weights_of,
)
from derive.notes.meaning.ranks import SCALAR, is_filled, is_identity
from derive.notes.meaning.scope import Scope, UnknownError, shown_as, tabulated
from derive.notes.meaning.shapes import ONE as UNIT
from derive.notes.meaning.wording import is_solution
from derive.notes.syntax import Node


def read_name(scope: Scope, name: Node) -> Term:
    page = scope.page
    if (constant := _constant(scope, name)) is not None:
        return constant
    if page.is_point(name):
        return scope.symbol(name, "point")
    key, indices = page.survey.split(name)
    if key in scope.random:
        return random_member(scope, name, scope.random[key], indices)
    if (expansion := _through_definition(scope, name, indices)) is not None:
        return expansion
    if variables := _depended_on(scope, name):
        return scope.applied(label_of(name), [scope.read(variable) for variable in variables])
    if not indices and not page.survey.varied.isdisjoint(weights_of(name)):
        return scope.arbitrary(name)
    if has_style(name, "bar") and any(stem(name) == stem(m) for m in scope.varied_members):
        return scope.arbitrary(name)
    # The x of μ_x only says whose mean it is, but W_t varies with t.
    scripts = (part for part in name.walk() if part != stem(name) and part in scope.bound)
    if not indices and any(part in page.survey.indices or part.text == "t" for part in scripts):
        return scope.arbitrary(name)
    scope.used[key] = None
    if indices:
        return _indexed(scope, name, key, indices)
    if has_style(name, "mathbb") or stem(name).text in ("const", "const."):
        raise UnknownError("it names no number")
    if (sizes := page.shapes.sizes(name)) and key not in page.shapes.declared:
        kind = "a column vector" if sizes[1] == UNIT else "a matrix"
        scope.choices.note(f"{spelled(name)} is {kind}")
    return scope.symbol(name)


def random_member(scope: Scope, name: Node, source: Term, indices: list[Node]) -> Term:
    """`source` is the random function at the outcome alone; it gains the indices of an entry."""
    places = tuple(map(scope.read, indices))

    def entry(*at: Term) -> Term:
        arguments = (*source.args, *places, *at)
        term = Term("apply", arguments, replace(source.data, orders=(0,) * len(arguments)))
        if source in scope.opaque or at:
            scope.opaque.add(term)
        return term

    sizes = scope.sizes(name)
    return tabulated(label_of(name), sizes, entry) if sizes else entry()


def _constant(scope: Scope, name: Node) -> Term | None:
    page = scope.page
    if is_identity(name) and (sizes := scope.sizes(name)):
        return identity(sizes[0])
    is_declared = name in page.said.about or name in page.survey.bound
    if name == letter("pi") and not (is_declared or page.is_pi_a_share):
        return pi
    if name == Node("word", "e"):
        return exp(ONE)
    if name == letter("e") and not (is_declared or name in page.said.values or scope.sizes(name)):
        is_euler = scope.choices.prefers("e", "e is Euler's number", "e is a variable")
        return exp(ONE) if is_euler else None
    return None


def read_filled(scope: Scope, node: Node) -> Term:
    sizes = scope.sizes(node) if is_filled(node) else None
    if sizes is None or stem(node).text not in ("0", "1"):
        raise UnknownError("it is no vector of zeros or of ones")
    if stem(node).text == "0":
        return zeros(*sizes)
    return ones(sizes[0]) if sizes[1] is ONE else ones(sizes[0]) @ ones(sizes[1]).T


def _through_definition(scope: Scope, name: Node, indices: list[Node]) -> Term | None:
    """A name whose definition holds a bound variable is no constant."""
    said = scope.definition(name)
    if said is None or not scope.varies(name):
        return None
    key, own = scope.page.survey.split(said.subject)
    survey = scope.page.survey
    if said.subject != name and not all(index in survey.indices for index in own):
        return None
    outer = scope.bound
    scope.bound = {n: t for n, t in outer.items() if n not in survey.indices or not own}
    try:
        is_constant = not scope.varies(said.value, frozenset({name}))
    finally:
        scope.bound = outer
    if is_constant or (said.index == scope.index and not scope.expanding and not scope.random):
        return None
    is_differentiated = not survey.varied.isdisjoint(scope.bound)
    if is_differentiated and is_solution(scope.page.entries[said.index]):
        return None
    # Data are given, though a model such as y_i = μ + ε_i writes them in terms of a parameter.
    is_noisy = not scope.page.randomness.declared.isdisjoint(map(survey.key, names_in(said.value)))
    is_data = is_differentiated and is_noisy and key in survey.families
    if (name in survey.varied or is_data) and name not in survey.depends:
        text = spelled(name)
        if not scope.choices.prefers("held", f"{text} varies as defined", f"{text} is held fixed"):
            if not is_data:  # a forgotten chain rule looks just the same
                scope.choices.provisos[f"{text} is held fixed"] = None
            return None
    values = {old: scope.read(new) for old, new in zip(own, indices, strict=True) if old != new}
    return shown_as(label_of(name), scope.expanded(said, key, values))


def _depended_on(scope: Scope, name: Node) -> list[Node]:
    """From dy/dx, for a y that the page does not define."""
    if scope.definition(name) or scope.page.shapes.sizes(name):
        return []
    key = scope.page.survey.key(name)
    variables = scope.page.survey.depends.get(name, {}) if key not in scope.expanding else {}
    return [v for v in variables if name not in scope.page.survey.depends.get(v, {})]


def _indexed(scope: Scope, name: Node, key: Node, indices: list[Node]) -> Term:
    page, places = scope.page, [scope.read(index) for index in indices]
    first_use = page.survey.families.get(key, indices)
    limits = [page.survey.ranges.get(index) for index in first_use]
    for index, place, ends in zip(indices, places, limits, strict=True):
        if ends and is_name(index) and index not in scope.bound and index != ends[1]:
            others = {a: b for a, b in zip(first_use, indices, strict=True) if a != b}
            lower, upper = (scope.read(replaced(end, others)) for end in ends)
            if place not in lower.free | upper.free:
                scope.assume(within(place, lower, upper, "<="))
    sizes = scope.sizes(name)
    if sizes and sizes[1] is not ONE and all(index.kind == "number" for index in indices):
        member = scope.symbol(name)
        assume_covariance(scope, key, member)
        return member
    if sizes:
        return _column(scope, key, sizes, places, limits[0])
    whole = name.children[0]
    is_entry = key.kind == "sub" and set(key.children[1].children or [SLOT]) == {SLOT}
    if is_entry and not any(page.survey.key(varied) == key for varied in page.survey.varied):
        rank = page.shapes.ranks.of(whole)
        if rank != SCALAR and sum(rank) == len(places):
            return scope.read(whole)[tuple(places)]
    return scope.symbol(key, indices=len(places))[tuple(places)]


def _column(
    scope: Scope,
    key: Node,
    sizes: tuple[Term, Term],
    places: list[Term],
    limits: tuple[Node, Node] | None,
) -> Term:
    """A family of vectors is the columns of one matrix."""
    if sizes[1] is not ONE or len(places) > 1 or not limits or limits[0] != UNIT:
        family = scope.symbol(key, "real", indices=len(places) + 1 + (sizes[1] is not ONE))
        label = Variable(f"{family.data.name}_{','.join(map(repr, places))}")
        return tabulated(label, sizes, lambda *at: family[(*places, *at)])
    count = scope.read(limits[1])
    columns = Term("symbol", (sizes[0], count), Variable(f"[{spelled(key)}]", "matrix"))
    return shown_as(
        Variable(spelled(replaced(key, {SLOT: letter(repr(places[0]))}))), columns[:, places[0]]
    )
