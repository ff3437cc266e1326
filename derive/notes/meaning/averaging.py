"""The laws that an expectation is taken under: stated, declared for its variables, or unknown."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from derive.errors import InputError
from derive.language.binding import fresh, subterms
from derive.language.distributions import Density, Distribution
from derive.language.functions import sqrt
from derive.language.logic import Eq, ForAll
from derive.language.probability import E, Var
from derive.language.random_variables import (
    CHANCE,
    OUTCOME,
    RandomSequence,
    independent,
    random_variable,
)
from derive.language.symbols import integer
from derive.language.terms import Term, Variable
from derive.notes.meaning.choices import LAWS, ReconsiderError
from derive.notes.meaning.densities import distribution, laws_of
from derive.notes.meaning.density_uses import use_of
from derive.notes.meaning.facts import named_law
from derive.notes.meaning.laws import law_parts
from derive.notes.meaning.nodes import (
    EMPTY,
    is_capital,
    is_name,
    is_square,
    items_of,
    letter,
    made,
    mentions,
    names_in,
    raised,
    replaced,
    spelled,
    squared,
    stem,
)
from derive.notes.meaning.randomness import bodies_of
from derive.notes.meaning.scope import Scope, UnknownError
from derive.notes.meaning.symbols import random_member
from derive.notes.syntax import Node

Laws = list[Distribution]
Build = Callable[[Laws], Term]  # reads the bodies, once the variables are bound


class NoLawError(UnknownError):
    """The subscript of an expectation is no law that derive can state."""


def script_items(script: Node) -> list[Node]:
    """Of "z ~ q, x ~ p", of "x, z ~ p" or of "q(z) p(x)"."""
    items, waiting = list[Node](), list[Node]()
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


def under(scope: Scope, items: Sequence[Node], body: Node, laws: Laws, build: Build) -> Term:
    if not items:
        return build(laws)
    try:
        found = [
            (name, distribution(scope, name, law)) for name, law in laws_of(scope, items[0], body)
        ]
    except InputError as error:
        raise NoLawError(str(error)) from None
    values = {name: scope.at_point(name, law.variable) for name, law in found}
    roots = {name.children[0]: sqrt(value) for name, value in values.items() if is_square(name)}
    for root in roots:
        if stem(root).text != "sigma" and mentions(replaced(body, {squared(root): EMPTY}), root):
            scope.choices.provisos[f"{spelled(root)} ≥ 0"] = None
    with scope.binding(values | roots):
        return under(scope, items[1:], body, [*laws, *(law for _, law in found)], build)


def bases_of(scope: Scope, body: Node, seen: frozenset[Node] = frozenset()) -> dict[Node, None]:
    """The random names in it, without indices, once definitions have been followed."""
    page, found = scope.page, dict[Node, None]()
    for name in dict.fromkeys(names_in(body)):
        key, said = page.survey.key(name), scope.definition(name)
        law = page.said.laws.latest(key, scope.index)
        is_derived = (
            said and (law is None or law.index <= said.index + 1) and not bodies_of(said.value)
        )
        inner = (
            bases_of(scope, said.value, seen | {key})
            if said and is_derived and key not in seen and len(seen) < 6
            else {}
        )
        if inner and key not in inner:
            found |= inner
        elif key in page.randomness.names:
            found[key] = None
    return found


def named_laws(scope: Scope, keys: dict[Node, None]) -> dict[Node, Node] | None:
    """Their laws, if those settle the joint law."""
    page, laws = scope.page, {}
    for key in keys:
        subjects = (key, raised(key), squared(key))
        said = next(filter(None, (page.said.laws.latest(s, scope.index) for s in subjects)), None)
        if said is None or not law_parts(said.value) or key in page.survey.families:
            return None
        if any(page.survey.key(name) in page.randomness.declared for name in names_in(said.value)):
            return None
        laws[said.subject if is_square(said.subject) else key] = said.value
    return laws if len(laws) == 1 or (laws and page.said.are_independent(set(laws))) else None


def by_chance(scope: Scope, body: Node, build: Build) -> Term:
    keys = bases_of(scope, body)
    known = [key for key in keys if named_laws(scope, {key: None})]
    if known and scope.knows_laws():
        if (laws := named_laws(scope, keys)) is None:
            raise ReconsiderError(LAWS)
        items = [made("relation", "sim", key, law) for key, law in laws.items()]
        return under(scope, items, body, [], build)
    if has_moving_law(scope, body):
        return under_unknown_law(scope, EMPTY, EMPTY, body, build)
    _describe(scope, keys)
    return _with_randoms(scope, keys, CHANCE, build)


def has_moving_law(scope: Scope, body: Node) -> bool:
    """Whether its law depends on the variable of a derivative or an integral round it."""
    return not scope.bound.keys().isdisjoint(_parameters(scope, bases_of(scope, body)))


def _parameters(scope: Scope, keys: Collection[Node]) -> list[Node]:
    """The names that their laws depend on, and that are bound here or differentiated by."""
    page = scope.page
    laws = (page.said.laws.latest(key, scope.index) for key in keys)
    written = [law.value for law in laws if law]
    written += [value for key in keys for value in page.said.moments.get(key, {}).values()]
    names = [part for value in written for part in value.walk() if is_name(part)]
    definitions = [said.value for said in map(scope.definition, names) if said]
    parts = (part for value in (*written, *definitions) for part in value.walk())
    moving = page.survey.varied | (scope.bound.keys() - page.survey.indices - set(keys))
    return [part for part in dict.fromkeys(parts) if part in moving]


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
    has_law = key in page.said.laws or squared(key) in page.said.laws
    if has_law or key in page.said.values or is_guessed:
        scope.opaque.add(term)
    return term


def _describe(scope: Scope, keys: dict[Node, None]) -> None:
    """What the page's laws say of means and variances, and which variables are independent."""
    page = scope.page
    plain = [key for key in keys if not page.shapes.sizes(key)]
    plain = [key for key in plain if len(page.survey.families.get(key, [])) <= 1]
    for group in page.said.independent:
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


def under_unknown_law(scope: Scope, script: Node, given: Node, body: Node, build: Build) -> Term:
    """Still linear. Whatever the subscript or the page may mean to be random is taken to be."""
    page = scope.page
    conditions = [
        item.children[-1] if item.kind == "relation" else item for item in items_of(given)
    ]
    held = [item.children[0] if item.kind == "relation" else item for item in items_of(given)]
    items = script_items(script)
    stated = [name for item in items for name in _variables_of(scope, item)]
    usual = [n for n in names_in(body) if stem(n).text.lower() in ("x", "y", "z", "epsilon", "w")]
    keys = dict.fromkeys(map(page.survey.key, stated)) or bases_of(scope, body) | dict.fromkeys(
        map(page.survey.key, usual)
    )
    keys = keys or dict.fromkeys(map(page.survey.key, names_in(body)))
    keys = {key: None for key in keys if key not in held}
    # The q under E is the page's q_φ, and the z under it has the law that the page gives it.
    meant = [head for head in page.densities.uses if stem(head) == script]
    spoken = [n for node in (script, *meant) for n in node.walk()]
    spoken += _parameters(scope, [*keys, script])
    outside = [n for n in dict.fromkeys(spoken) if n in scope.bound or n in page.survey.varied]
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
    scope.opaque.add(chance(OUTCOME))
    return term


def _variables_of(scope: Scope, item: Node) -> list[Node]:
    if item.kind == "relation":
        return list(names_in(item.children[0]))
    if item.kind == "call" and item.children[0] in scope.page.densities.heads:
        return [name for part in use_of(item)[0] for name in names_in(part)]
    if item in scope.page.densities.uses:
        return [name for use in scope.page.densities.uses[item] for name in use[0]]
    return [item] if stem(item).text.lower() in ("x", "y", "z", "epsilon") else []
