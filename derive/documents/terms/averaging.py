"""The laws that an expectation is taken under: stated, declared for its variables, or unknown."""

from collections.abc import Callable, Collection, Sequence

from derive.documents.names.choices import LAWS, ReconsiderError
from derive.documents.names.context import Said
from derive.documents.names.densities import use_of
from derive.documents.names.forms import signs_in
from derive.documents.names.laws import law_parts
from derive.documents.names.randomness import DECLARING, USUALLY_RANDOM, bodies_of
from derive.documents.syntax.nodes import DOTS, EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    is_name,
    letter,
    lowered,
    made,
    mentions,
    names_in,
    nodes_in,
    raised,
    squared,
    variables_under,
)
from derive.documents.terms.densities import distribution, laws_of
from derive.documents.terms.facts import drawn, named_law
from derive.documents.terms.scope import Average, Scope, UnknownError, holes_for
from derive.errors import InputError
from derive.language.binding import fresh
from derive.language.distributions import Distribution, NamedDensity
from derive.language.functions import sqrt
from derive.language.logic import Eq, ForAll, finite
from derive.language.probability import E, Var
from derive.language.random_variables import (
    CHANCE,
    OUTCOME,
    RandomSequence,
    conditioned_on,
    independent,
    random_variable,
)
from derive.language.symbols import integer, point
from derive.language.terms import Term

DRAW = point("ω")  # from a law that is not known
Laws = list[Distribution]
Build = Callable[[Laws], Term]  # reads the bodies, once the variables are bound


class NoLawError(UnknownError):
    """The subscript of an expectation is no law that derive can state."""


def script_items(script: Node) -> list[Node]:
    """Of "z ~ q, x ~ p", of "x, z ~ p" or of "q(z) p(x)"."""
    items, waiting = list[Node](), list[Node]()
    for item in script.items() if script.kind != "product" else script.children:
        if item.kind == "relation" and waiting:
            subjects = made("list", ",", *waiting, item.children[0])
            item, waiting = made("relation", item.text, subjects, item.children[-1]), []
        (waiting if item.is_name else items).append(item)
    # A law that is conditioned on another's variable is the inner one.
    return sorted(items + waiting, key=lambda item: sum(node.text == "|" for node in item.walk()))


def under(scope: Scope, items: Sequence[Node], body: Node, laws: Laws, build: Build) -> Term:
    if not items:
        return build(laws)
    try:
        found = {n: distribution(scope, n, law) for n, law in laws_of(scope, items[0], body)}
    except InputError as error:
        raise NoLawError(str(error)) from None
    values = {name: law.variable for name, law in found.items()}
    roots = {name.children[0]: sqrt(value) for name, value in values.items() if name.is_square}
    for root in roots:
        is_bare = mentions(body.replaced({squared(root): EMPTY}), root)
        if is_bare and not scope.choices.guess(f"{spelled(root)} ≥ 0"):
            raise UnknownError("only its square has a law")
    held = frozenset(all_names(items[0]))
    with scope.binding(values | roots, *(Average(v, (n,), held=held) for n, v in values.items())):
        return under(scope, items[1:], body, [*laws, *found.values()], build)


def bases_of(scope: Scope, body: Node, seen: frozenset[Node] = frozenset()) -> dict[Node, None]:
    """The random names in it, without indices, once definitions have been followed."""
    found = dict[Node, None]()
    for name in dict.fromkeys(names_in(body)):
        key, said = scope.survey.key(name), scope.definition(name)
        law = scope.context.latest("draw", key, scope.at)
        inner: dict[Node, None] = {}
        if said and key not in seen and len(seen) < 6 and not bodies_of(said.value):
            is_derived = not law or law.entry.index <= said.entry.index + 1 or law.role == "claim"
            inner = bases_of(scope, said.value, seen | {key}) if is_derived else {}
        if inner and key not in inner:
            found |= inner
        elif key in scope.page.random and (name not in scope.bound or name.is_capital):
            found[key] = None
    return found


def _own_law(scope: Scope, key: Node) -> Said | None:
    """Unless its parameters are random too."""
    said = drawn(scope, key, raised(key))
    names = list(names_in(said.value if said else EMPTY))
    for name in names:  # it grows, by their definitions
        if (meaning := scope.definition(name)) and not bodies_of(meaning.value):
            names += [one for one in dict.fromkeys(names_in(meaning.value)) if one not in names]
    keys = map(scope.survey.key, names)
    return said if all(DECLARING.isdisjoint(scope.context.kinds.get(k, ())) for k in keys) else None


def _groups(scope: Scope, keys: Collection[Node]) -> list[Said]:
    found = (said for key in keys for said in scope.sayings("independent", key))
    return list({said.value: said for said in found}.values())


def named_laws(scope: Scope, keys: Collection[Node]) -> dict[Node, Node] | None:
    """Their laws, if those settle the joint law."""
    laws = {}
    for key in keys:
        if (said := _own_law(scope, key)) is None or key in scope.survey.families:
            return None
        laws[said.subject if said.subject.is_square else key] = said.value
    groups = (said for said in _groups(scope, keys) if set(keys) <= set(said.value.children))
    return laws if len(laws) == 1 or (laws and any(map(scope.relies_on, groups))) else None


def by_chance(scope: Scope, body: Node, build: Build) -> Term:
    keys = bases_of(scope, body)
    subjects = [said.subject for key in keys if (said := _own_law(scope, key))]
    held = frozenset(_law_names(scope, keys))
    singles = (name for name in subjects if not scope.survey.split(name)[1])
    if any(name not in scope.survey.families for name in singles) and scope.knows_laws():
        if (laws := named_laws(scope, keys)) is None:
            raise ReconsiderError(LAWS)
        items = [made("relation", "sim", key, law) for key, law in laws.items()]

        def guessing(found: Laws) -> Term:
            """A further name that is random has no known joint law with these."""
            with scope.binding({}, Average(OUTCOME, held=held)):
                term = build(found)
            if OUTCOME in term.free - scope.bound_symbols:
                raise ReconsiderError(LAWS)
            return term

        return under(scope, items, body, [], guessing)
    if has_moving_law(scope, body):
        return under_unknown_law(scope, EMPTY, EMPTY, body, build)
    _describe(scope, keys)
    with scope.binding({}, Average(OUTCOME, (), frozenset(keys), held - set(keys))):
        return build([CHANCE])


def has_moving_law(scope: Scope, body: Node) -> bool:
    """Whether its law depends on the variable of a derivative or an integral round it."""
    return not scope.bound.keys().isdisjoint(_parameters(scope, bases_of(scope, body)))


def _law_names(scope: Scope, keys: Collection[Node]) -> list[Node]:
    kinds = ("draw", "law", "mean", "variance", "depends")
    written = [s.value for key in keys for kind in kinds for s in scope.sayings(kind, key)]
    names = all_names(*written)
    return [*names, *all_names(*(said.value for said in map(scope.definition, names) if said))]


def _parameters(scope: Scope, keys: Collection[Node]) -> list[Node]:
    """The names that their laws depend on, and that are bound here or differentiated by."""
    moving = scope.view.moving | (scope.bound.keys() - scope.survey.indices - set(keys))
    return [name for name in _law_names(scope, keys) if name in moving]


def _source(scope: Scope, key: Node) -> Term | RandomSequence:
    is_family = key in scope.survey.families
    label = scope.symbol(key, "real", indices=int(is_family)).data
    return (RandomSequence if is_family else random_variable)(label.name, label.latex)


def _describe(scope: Scope, keys: Collection[Node]) -> None:
    """What the page's laws say of means and variances, and which variables are independent."""

    def is_plain(key: Node) -> bool:
        is_short = len(scope.survey.families.get(key, [])) <= 1
        return is_short and key in scope.page.random and not scope.sizes(key)

    for said in _groups(scope, [key for key in keys if is_plain(key)]):
        members = list(filter(is_plain, said.value.children))
        is_group = members[1:] or members[0] in scope.survey.families
        if is_group and _is_of_all(scope, said) and scope.relies_on(said):
            scope.facts[independent(*(_source(scope, key) for key in members))] = None
    for key in filter(is_plain, keys):
        law, indices = _own_law(scope, key), scope.survey.families.get(key, [])
        written = scope.survey.split(law.subject)[1] if law else []
        places = dict.fromkeys([*indices, *filter(is_name, written)], integer("i"))
        with scope.changed(averages=[]), scope.binding(places):
            moments = _moments(scope, key, law)
        source = _source(scope, key)
        value = source if isinstance(source, Term) else source[integer("i")]
        for word, moment in moments.items():
            fact = Eq(E(value) if word == "mean" else Var(value), moment)
            for part in (finite(fact.args[0]), fact):
                scope.facts[ForAll(part, integer("i")) if indices else part] = None


def _is_of_all(scope: Scope, said: Said) -> bool:
    """ "X_t and ε_t are independent" may say nothing of X_{t+1}."""
    keys, written = said.value.children, (one.operands[0] for one in said.entry.sentence.entries)
    families = [key for key in keys if key in scope.survey.families]
    if not keys[1:] or not families or DOTS in nodes_in(written):
        return True
    members = " and ".join(spelled(scope.survey.member(key)) for key in keys)
    return scope.choices.guess(f"all the {members} are independent of one another")


def _moments(scope: Scope, key: Node, said: Said | None) -> dict[str, Term]:
    """The mean and the variance, as far as the page's words or the variable's law give them."""
    if said is None or said.subject.is_square:
        stated = {word: scope.said(word, key) for word in ("mean", "variance")}
        return {w: scope.read(s.value) for w, s in stated.items() if s and not bodies_of(s.value)}
    law = distribution(scope, letter("x"), named_law(scope, said.value))
    if (law_parts(said.value) or [""])[0] == "normal":
        return dict(zip(("mean", "variance"), law.term.args, strict=True))
    return {"mean": E(law, law.variable), "variance": Var(law, law.variable)}


def under_unknown_law(scope: Scope, script: Node, given: Node, body: Node, build: Build) -> Term:
    """Still linear. Whatever the subscript or the page may mean to be random is taken to be."""
    survey, conditions = scope.survey, given.items(",;")
    exact = (item for item in conditions if item.kind != "relation" or item.text == "=")
    held = [item.children[0] if item.kind == "relation" else item for item in exact]
    stated = [name for item in script_items(script) for name in _variables_of(scope, item)]
    names = list(dict.fromkeys(names_in(body)))
    usual = [name for name in names if _is_usually_random(scope, name)]
    stated += [lowered(n) for n in stated if n.is_capital and mentions(body, lowered(n))]
    keys = set(map(survey.key, stated)) or {*bases_of(scope, body), *map(survey.key, usual)}
    keys = keys or {survey.key(n) for n in names if script != EMPTY and n not in script.walk()}
    keys |= {survey.key(n) for n in names if any(part in stated for part in all_names(n)[1:])}
    # The q under E is the page's q_φ, and the z under it has the law that the page gives it.
    meant = [head for head in scope.page.densities.uses if head.stem == script]
    spoken = [*all_names(script, given, *meant), *_parameters(scope, [*keys, script])]
    outside = [name for name in dict.fromkeys(spoken) if name not in stated]
    outside = [name for name in outside if scope.may_move(name) or scope.drivers(name)]
    values = [scope.read(item.children[-1]) for item in conditions if item.text == "="]
    values = [value for value in values if not value.shape] + [scope.moving(n) for n in outside]
    counts = (sign.above for sign in signs_in(script))
    values += [scope.read(count) for count in counts if count != EMPTY]  # k draws have another law
    moved = (sorted(v.free & scope.bound_symbols, key=repr) if v.shape else [] for v in values)
    values = [one for own, value in zip(moved, values, strict=True) for one in own or [value]]
    if any(value.shape for value in values):
        raise UnknownError("the law depends on a matrix that varies")
    outcome = fresh(DRAW, scope.bound_symbols)
    told = [one.children[0] if _is_a_value(scope, one) else one for one in conditions]
    parts = [script] * (script != EMPTY) + [made("list", ",", *told)] * bool(told)
    scope.note_label(whole := made("list", "|", *parts))
    name = spelled(whole) or "P"
    template = NamedDensity(f"law({name})", DRAW, given=holes_for(values))
    law = Distribution(outcome, Term("distribution", tuple(values), template.term.data))
    scope.opaque.add(template(DRAW))
    fixed = frozenset([*held, *all_names(script)]) - set(stated)
    known = {
        item.children[0]: scope.read(item.children[1])
        for item in conditions
        if item.text == "=" and item.children[0].is_name and _is_free_in(body, item.children[0])
    }
    bound = {name: term for name, term in scope.bound.items() if name not in stated} | known
    average = Average(outcome, tuple(stated), frozenset(keys), fixed)
    with scope.changed(bound=bound, conditioned=frozenset(known)), scope.binding({}, average):
        return build([law])


def _is_a_value(scope: Scope, condition: Node) -> bool:
    """As Y = y is, for a number y. Any other condition is part of its law's name."""
    return condition.text == "=" and not scope.read(condition.children[-1]).shape


def _is_usually_random(scope: Scope, name: Node) -> bool:
    said, key = scope.definition(name), scope.survey.key
    is_usual = name.stem.text.lower() in USUALLY_RANDOM
    is_usual = is_usual or (name.is_capital and not scope.sizes(name))
    is_starred = spelled(name).endswith(("*", "⋆"))
    is_fixed = name in scope.bound or is_starred or key(name) in scope.page.integers
    return is_usual and not is_fixed and (not said or key(name) in map(key, all_names(said.value)))


def _is_free_in(body: Node, name: Node) -> bool:
    """Not if a sum in it runs over the name's index."""
    return all(set(all_names(name)).isdisjoint(variables_under(sign)) for sign in signs_in(body))


def given_others(scope: Scope, given: Node, body: Node, build: Build) -> Term | None:
    """E[X | Y] as a random variable, inside an expectation that makes Y one."""
    is_inside = bool(scope.averages) and scope.averages[-1].variable is OUTCOME
    known = [scope.read(item) for item in given.items() if is_inside and item.is_name]
    is_random = all(one.op == "apply" and one.data.is_random for one in known)
    if not known or len(known) < len(given.items()) or not is_random:
        return None
    return build([conditioned_on(known)])


def _variables_of(scope: Scope, item: Node) -> list[Node]:
    densities = scope.page.densities
    if item.kind == "relation":
        draws = item.children[0]  # of z_1 … z_k, the k only says how many there are
        return list(names_in(draws.children[1] if draws.kind == "over" else draws))
    if item.kind == "call":
        is_family = item.children[0] not in densities.heads and not use_of(item)[1]
        return [] if is_family else [name for part in use_of(item)[0] for name in names_in(part)]
    if uses := densities.written(item):
        return [name for _, use in uses for name in use[0]]
    is_law = item.stem.text.lower() in ("p", "q", "pi", "theta", "phi", "varphi", "mu", "b", "d")
    is_time = item in scope.bound and item in scope.survey.indices  # Σ_t E_t[X]
    return [] if is_law or is_time else list(names_in(item))
