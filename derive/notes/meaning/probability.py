"""Expectations, variances, probabilities, entropies and divergences."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.language.binding import fresh, subterms
from derive.language.distributions import Density, Distribution
from derive.language.functions import Piecewise, log, sqrt
from derive.language.logic import Eq, ForAll, all_of, finite
from derive.language.probability import KL, Cov, CrossEntropy, E, Entropy, Var
from derive.language.random_variables import (
    CHANCE,
    OUTCOME,
    RandomSequence,
    independent,
    random_variable,
)
from derive.language.symbols import integer
from derive.language.terms import ONE, Term, Variable
from derive.notes.meaning.arithmetic import read_condition
from derive.notes.meaning.calls import definition_of
from derive.notes.meaning.choices import EVENTS, LAWS, ReconsiderError
from derive.notes.meaning.densities import call_of, distribution, laws_of
from derive.notes.meaning.density_uses import is_divergence, is_information, law_script, use_of
from derive.notes.meaning.facts import named_law
from derive.notes.meaning.laws import law_parts
from derive.notes.meaning.nodes import (
    EMPTY,
    arguments_of,
    is_capital,
    is_name,
    items_of,
    letter,
    lowered,
    made,
    mentions,
    names_in,
    raised,
    spelled,
    stem,
)
from derive.notes.meaning.randomness import MOMENTS, bodies_of
from derive.notes.meaning.scope import Scope, UnknownError, shown_as
from derive.notes.meaning.symbols import random_member
from derive.notes.syntax import Node

Laws = list[Distribution]
Build = Callable[[Laws], Term]  # reads the bodies, once the variables are bound


def read_statistic(scope: Scope, node: Node) -> Term | None:
    """None if it is no expectation, nor anything built from one."""
    if bodies := bodies_of(node):
        return _finite(scope, _averaged(scope, node, bodies))
    if (spelled_out := _spelled_out(scope, node)) is not None:
        return scope.read(spelled_out)
    if is_divergence(node):
        return _finite(scope, _divergence(scope, *node.children[1].children))
    if node.kind == "call" and stem(node.children[0]).text in ("H", "h", "I"):
        term = _entropy(scope, node)
        return None if term is None else _finite(scope, term)
    return None


def _spelled_out(scope: Scope, node: Node) -> Node | None:
    """F_X(x) is Pr(X ≤ x), and M_X(t) is E[exp(tX)]."""
    if node.kind != "call" or node.children[0].kind != "sub" or node.children[1].kind == "list":
        return None
    (function, variable), point = node.children[0].children, node.children[1]
    if (
        variable not in scope.page.randomness.names
        or scope.page.shapes.sizes(variable)
        or definition_of(scope, node)
    ):
        return None
    if (
        function.text == "F"
        and _named_laws(scope, {variable: None})
        and not mentions(point, variable)
    ):
        return made("call", "", Node("word", "Pr"), made("relation", "<=", variable, point))
    if function.text == "M" and re.search(r"moment[- ]generating", scope.page.words):
        power = made("apply", "", Node("function", "exp"), made("product", "", point, variable))
        return made("call", "", Node("word", "E"), power)
    return None


def _finite(scope: Scope, term: Term) -> Term:
    is_abstract = any(part.op == "apply" for part in subterms(term))
    if is_abstract and re.search(
        r"(?<!not )\bfinite\b(?! set| number| sum)|有限", scope.page.words
    ):
        scope.assume(finite(term))
    return term


def _averaged(scope: Scope, node: Node, bodies: list[Node]) -> Term:
    name = stem(node.children[0]).text if node.kind == "call" else "E"

    def build(laws: Laws) -> Term:
        if name in ("P", "Pr"):
            event = all_of(read_condition(scope, body) for body in bodies)
            return E(laws, Piecewise((ONE, event), (0, True)))
        values = [scope.read(body) for body in bodies]
        if name == "E":
            return E(laws, values[0])
        if len(values) == 1 and MOMENTS[name] != "Corr":
            return Var(laws, values[0])
        if len(values) != 2 or MOMENTS[name] == "Var":
            raise UnknownError(f"{name} has the wrong number of arguments")
        scale = sqrt(Var(laws, values[0]) * Var(laws, values[1])) if name == "Corr" else None
        return Cov(laws, *values) if scale is None else Cov(laws, *values) / scale

    script, body = law_script(node), made("list", ",", *bodies)
    inside = node.children[1] if node.kind == "call" else EMPTY
    given = inside.children[1] if inside.kind == "list" and inside.text == "|" else EMPTY
    if name in ("P", "Pr"):
        named = _named_laws(scope, _bases(scope, body))
        if given != EMPTY or script != EMPTY or not (named or _as_indicator(scope)):
            raise UnknownError("it is a probability under an unknown law")
        if (
            named
            and inside.text == "="
            and list(named) == [inside.children[0]]
            and scope.knows_laws()
        ):
            law = laws_of(scope, made("relation", "sim", *named.popitem()), EMPTY)[0][1]
            if law.data[0].variable.data.kind == "integer":
                return Term("density", (law, scope.read(inside.children[1])))
        elif named and not scope.knows_laws():
            raise UnknownError("it is a probability under an unknown law")
    if script == EMPTY and given == EMPTY:
        return _by_chance(scope, body, build)
    if given == EMPTY:
        try:
            return _under(scope, _script_items(script), body, [], build)
        except _NoLawError:
            if set(items_of(script)) >= set(_bases(scope, body)) != set():
                return _by_chance(scope, body, build)
    return _under_unknown_law(scope, script, given, body, build)


def _as_indicator(scope: Scope) -> bool:
    return not scope.choices.prefers(EVENTS, "", "a probability is the mean of an indicator")


class _NoLawError(UnknownError):
    """The subscript of an expectation is no law that derive can state."""


def _script_items(script: Node) -> list[Node]:
    """Of "z ~ q, x ~ p", of "x, z ~ p" or of "q(z) p(x)"."""
    items, waiting = [], list[Node]()
    for item in items_of(script) if script.kind != "product" else script.children:
        if item.kind == "relation" and waiting:
            item = made(
                "relation",
                item.text,
                made("list", ",", *waiting, item.children[0]),
                item.children[-1],
            )
            waiting = []
        (waiting if is_name(item) else items).append(item)
    items += waiting
    # A law that is conditioned on another's variable is the inner one.
    return sorted(items, key=lambda item: sum(node.text == "|" for node in item.walk()))


def _under(scope: Scope, items: Sequence[Node], body: Node, laws: Laws, build: Build) -> Term:
    if not items:
        return build(laws)
    try:
        found = [
            (name, distribution(scope, name, law)) for name, law in laws_of(scope, items[0], body)
        ]
    except InputError as error:
        raise _NoLawError(str(error)) from None
    with scope.binding({name: scope.at_point(name, law.variable) for name, law in found}):
        return _under(scope, items[1:], body, [*laws, *(law for _, law in found)], build)


def _bases(scope: Scope, body: Node, seen: frozenset[Node] = frozenset()) -> dict[Node, None]:
    """The random names in it, without indices, once definitions have been followed."""
    page, found = scope.page, dict[Node, None]()
    for name in dict.fromkeys(names_in(body)):
        key, said = page.survey.key(name), scope.definition(name)
        law = page.said.laws.latest(key, scope.index)
        is_derived = (
            said and (law is None or law.index <= said.index + 1) and not bodies_of(said.value)
        )
        inner = (
            _bases(scope, said.value, seen | {key})
            if said and is_derived and key not in seen and len(seen) < 6
            else {}
        )
        if inner and key not in inner:
            found |= inner
        elif key in page.randomness.names:
            found[key] = None
    return found


def _named_laws(scope: Scope, keys: dict[Node, None]) -> dict[Node, Node] | None:
    """Their laws, if those settle the joint law."""
    page, laws = scope.page, {}
    for key in keys:
        said = page.said.laws.latest(key, scope.index) or page.said.laws.latest(
            raised(key), scope.index
        )
        if said is None or not law_parts(said.value) or key in page.survey.families:
            return None
        if any(page.survey.key(name) in page.randomness.declared for name in names_in(said.value)):
            return None
        laws[key] = said.value
    return laws if len(laws) == 1 or (laws and page.said.are_independent(set(laws))) else None


def _by_chance(scope: Scope, body: Node, build: Build) -> Term:
    keys = _bases(scope, body)
    known = [key for key in keys if _named_laws(scope, {key: None})]
    if known and scope.knows_laws():
        if (laws := _named_laws(scope, keys)) is None:
            raise ReconsiderError(LAWS)
        items = [made("relation", "sim", key, law) for key, law in laws.items()]
        return _under(scope, items, body, [], build)
    _describe(scope, keys)
    return _with_randoms(scope, keys, CHANCE, build)


def _with_randoms(scope: Scope, keys: dict[Node, None], chance: Distribution, build: Build) -> Term:
    sources = {key: _random(scope, key, chance.variable) for key in keys}
    families = {key: term for key, term in sources.items() if key in scope.page.survey.families}
    values = {k: random_member(scope, k, t, []) for k, t in sources.items() if k not in families}
    outer, scope.random = scope.random, scope.random | families
    try:
        with scope.binding(values):
            return build([chance])
    finally:
        scope.random = outer


def _source(scope: Scope, key: Node) -> Term | RandomSequence:
    is_family = key in scope.page.survey.families
    label = scope.symbol(key, "real", indices=int(is_family)).data
    return (RandomSequence if is_family else random_variable)(label.name, label.latex)


def _random(scope: Scope, key: Node, outcome: Term) -> Term:
    """A function of the outcome, as yet without indices."""
    page, source = scope.page, _source(scope, key)
    signature = source.data if isinstance(source, Term) else source.signature
    term = Term("apply", (outcome,), replace(signature, orders=(0,)))
    is_declared = key in page.randomness.declared
    scope.choices.note("" if is_declared else f"{spelled(page.survey.member(key))} is random")
    is_guessed = not is_declared and (key.kind == "accent" or not is_capital(key))
    if key in page.said.laws or key in page.said.values or is_guessed:
        scope.opaque.add(term)
    return term


def _describe(scope: Scope, keys: dict[Node, None]) -> None:
    """What the page's laws say of means and variances, and which variables are independent."""
    page = scope.page
    plain = [key for key in keys if not page.shapes.sizes(key)]
    plain = [key for key in plain if len(page.survey.families.get(key, [])) <= 1]
    for group in page.said.independent.values():
        members = [key for key in sorted(group, key=spelled) if key in page.randomness.names]
        members = [
            key
            for key in members
            if not page.shapes.sizes(key) and len(page.survey.families.get(key, [])) <= 1
        ]
        if set(members) & set(plain) and (members[1:] or members[0] in page.survey.families):
            scope.facts[independent(*(_source(scope, key) for key in members))] = None
    for key in plain:
        said = page.said.laws.latest(key, scope.index)
        written = page.survey.split(said.subject)[1] if said else []
        indices = page.survey.families.get(key, [])
        places = dict.fromkeys([*indices, *filter(is_name, written)], integer("i"))
        with scope.binding(places):
            moments = _moments(scope, key)
        source = _source(scope, key)
        value = source if isinstance(source, Term) else source[integer("i")]
        for word, moment in moments.items():
            fact = Eq(E(value) if word == "mean" else Var(value), moment)
            scope.facts[ForAll(fact, integer("i")) if indices else fact] = None


def _moments(scope: Scope, key: Node) -> dict[str, Term]:
    """The mean and the variance, as far as the page's words or the variable's law give them."""
    page = scope.page
    said = page.said.laws.latest(key, scope.index)
    if said is None or not (parts := law_parts(said.value)):
        return {word: scope.read(value) for word, value in page.said.moments.get(key, {}).items()}
    if any(page.survey.key(name) in page.randomness.declared for name in names_in(said.value)):
        return {}
    law = distribution(scope, letter("x"), named_law(scope, parts[0], parts[2]))
    if parts[0] == "normal":
        return dict(zip(("mean", "variance"), law.term.args, strict=True))
    return {"mean": E(law, law.variable), "variance": Var(law, law.variable)}


def _under_unknown_law(scope: Scope, script: Node, given: Node, body: Node, build: Build) -> Term:
    """Still linear. Whatever the subscript or the page may mean to be random is taken to be."""
    page = scope.page
    conditions = [
        item.children[-1] if item.kind == "relation" else item for item in items_of(given)
    ]
    held = [item.children[0] if item.kind == "relation" else item for item in items_of(given)]
    items = _script_items(script)
    stated = [name for item in items for name in _variables_of(scope, item)]
    usual = [n for n in names_in(body) if stem(n).text.lower() in ("x", "y", "z", "epsilon", "w")]
    keys = dict.fromkeys(map(page.survey.key, stated)) or _bases(scope, body) | dict.fromkeys(
        map(page.survey.key, usual)
    )
    keys = keys or dict.fromkeys(map(page.survey.key, names_in(body)))
    keys = {key: None for key in keys if key not in held}
    outside = [
        n for n in dict.fromkeys(script.walk()) if n in scope.bound or n in page.survey.varied
    ]
    values = [scope.read(n) for n in (*conditions, *outside) if page.survey.key(n) not in keys]
    if any(value.shape and not value.free.isdisjoint(scope.bound_symbols) for value in values):
        raise UnknownError("the law depends on a matrix that varies")
    values = [value for value in values if not value.shape]
    outcome = fresh(OUTCOME, scope.bound_symbols) if OUTCOME in scope.bound_symbols else OUTCOME
    holes = [Term("symbol", (), Variable(f"given_{place}")) for place in range(len(values))]
    name = f"P[{spelled(script)}{'|' * bool(held)}{','.join(map(spelled, held))}]"
    chance = Density(name, OUTCOME, given=holes)
    law = Distribution(outcome, Term("distribution", tuple(values), chance.term.data))
    term = _with_randoms(scope, keys, law, build)
    scope.opaque |= {part for part in subterms(term) if part.op == "apply" and part.data.is_random}
    return term


def _variables_of(scope: Scope, item: Node) -> list[Node]:
    if item.kind == "relation":
        return list(names_in(item.children[0]))
    if item.kind == "call" and not law_parts(item):
        return [name for part in use_of(item)[0] for name in names_in(part)]
    if item in scope.page.densities.uses:
        return [name for use in scope.page.densities.uses[item] for name in use[0]]
    return [item] if stem(item).text.lower() in ("x", "y", "z", "epsilon") else []


def _divergence(scope: Scope, first: Node, second: Node) -> Term:
    one, other = (laws_of(scope, side, EMPTY) for side in _paired(scope, first, second))
    if len(one) == len(other) == 1:
        return KL(distribution(scope, *one[0]), distribution(scope, *other[0]))
    if first.kind != "call" or second.kind != "call":
        raise UnknownError("it does not say which variables the laws are of")
    ratio = made("apply", "", Node("function", "log"), made("fraction", "", first, second))
    return _under(scope, [first], ratio, [], lambda laws: E(laws, scope.read(ratio)))


def _paired(scope: Scope, first: Node, second: Node) -> list[Node]:
    """Bare names of densities get the variable that they share."""
    uses = scope.page.densities.uses
    lefts = [{use[0] for use in uses.get(side, ())} if is_name(side) else {use_of(side)[0]}
             for side in (first, second) if not law_parts(side) and (is_name(side) or side.kind == "call")]  # fmt: skip
    shared = set.intersection(*lefts) if lefts else set()
    if len(shared) != 1:
        return [first, second]
    names = made("list", ",", *shared.pop())
    return [made("relation", "sim", names, s) if is_name(s) else s for s in (first, second)]


def _entropy(scope: Scope, node: Node) -> Term | None:
    head, items = node.children[0], arguments_of(node.children[1])
    densities = scope.page.densities.heads
    are_laws = all(
        law_parts(i) or (i.children[0] if i.kind == "call" else i) in densities for i in items
    )
    named = _named_laws(scope, {items[0]: None}) if len(items) == 1 and is_name(items[0]) else None
    if named and items[0] in scope.page.said.laws and stem(head).text != "I":
        items, are_laws = [made("relation", "sim", items[0], named[items[0]])], True
    elif definition_of(scope, node):
        return None
    if are_laws and 0 < len(items) <= 2 and stem(head).text != "I":
        sides = _paired(scope, *items) if items[1:] else items
        laws = [[distribution(scope, *pair) for pair in laws_of(scope, s, EMPTY)] for s in sides]
        return _in_units(
            scope, CrossEntropy(laws[0][0], laws[1][0]) if laws[1:] else Entropy(laws[0])
        )
    return _in_units(scope, _information(scope, node)) if is_information(node) else None


def _in_units(scope: Scope, nats: Term) -> Term:
    if not scope.page.mentions_bits:
        return nats
    is_nats = scope.choices.prefers("units", "entropy is in nats", "entropy is in bits")
    return nats if is_nats else nats / log(2)


def _information(scope: Scope, node: Node) -> Term:
    """H(X | Y) or I(X; Y | Z), under the one joint density p."""
    p, inside = letter("p"), node.children[1]
    main, *rest = inside.children if inside.text == "|" else (inside,)
    given = tuple(lowered(item) for part in rest for item in arguments_of(part))
    names = tuple(map(lowered, arguments_of(main)))
    body = call_of(p, (names, given))
    if stem(node.children[0]).text == "I":
        if len(main.children) != 2:
            raise UnknownError("mutual information is between two variables")
        parts = [call_of(p, (tuple(map(lowered, items_of(side))), given)) for side in main.children]
        body = made("fraction", "", made("product", "", *parts), body)
    whole = call_of(p, (given + names, ()))
    logged = made("apply", "", Node("function", "log"), body)
    term = -_under(scope, [whole], logged, [], lambda laws: E(laws, scope.read(logged)))
    return shown_as(Variable(spelled(node)), term)
