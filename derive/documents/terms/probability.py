"""Expectations, variances, probabilities, entropies and divergences."""

from contextlib import suppress

from derive.documents.names.choices import EVENTS
from derive.documents.names.densities import (
    call_of,
    is_divergence,
    is_information,
    is_regular,
    law_script,
    use_of,
    variables_of,
)
from derive.documents.names.forms import applied, called
from derive.documents.names.laws import law_parts
from derive.documents.names.randomness import MOMENTS, bodies_of
from derive.documents.names.statistics import is_marked
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import letter, lowered, made, mentions, names_in, nodes_in
from derive.documents.terms.arithmetic import read_condition
from derive.documents.terms.averaging import (
    Laws,
    NoLawError,
    bases_of,
    by_chance,
    given_others,
    has_moving_law,
    named_laws,
    script_items,
    under,
    under_unknown_law,
)
from derive.documents.terms.calls import definition_of
from derive.documents.terms.densities import distribution, laws_of, read_density
from derive.documents.terms.linearity import mean_of, variance_of
from derive.documents.terms.scope import Scope, UnknownError, shown_as
from derive.errors import InputError
from derive.language.binding import subterms
from derive.language.functions import Piecewise, log, sqrt
from derive.language.logic import all_of, finite
from derive.language.probability import KL, Cov, CrossEntropy, E, Entropy, Var
from derive.language.terms import ONE, Term


def read_statistic(scope: Scope, node: Node) -> Term | None:
    """None if it is no expectation, nor anything built from one."""
    is_inner = bodies_of(node) or is_divergence(node) or is_information(node)
    if is_inner and node.kind == "call" and is_marked(node.head):
        raise UnknownError("it may be an estimate, or be taken under another law")
    if is_inner and (known := scope.conditioned):  # it averages over all values of X once more
        bound = {name: value for name, value in scope.bound.items() if name not in known}
        with scope.changed(bound=bound, conditioned=frozenset()):
            return scope.read(node)
    if bodies := bodies_of(node):
        return _finite(scope, _averaged(scope, node, bodies))
    if (spelled_out := _spelled_out(scope, node)) is not None:
        return scope.read(spelled_out)
    if is_divergence(node):
        return scope.in_page_base(_finite(scope, _divergence(scope, *node.inside.children)))
    if node.kind == "call" and node.head.stem.text in ("H", "h", "I"):
        term = _entropy(scope, node)
        return None if term is None else _finite(scope, term)
    return None


def _spelled_out(scope: Scope, node: Node) -> Node | None:
    """F_X(x) is Pr(X ≤ x), and M_X(t) is E[exp(tX)]."""
    if node.kind != "call" or node.head.kind != "sub" or node.inside.kind == "list":
        return None
    (function, variable), point = node.head.children, node.inside
    if variable not in scope.page.random or scope.sizes(variable) or definition_of(scope, node):
        return None
    has_law = function.text == "F" and named_laws(scope, {variable: None})
    if has_law and not mentions(point, variable):
        return called(Node("word", "Pr"), made("relation", "<=", variable, point))
    if function.text == "M" and scope.has("topic generating", node.head):
        return called(Node("word", "E"), applied("exp", made("product", "", point, variable)))
    return None


def _finite(scope: Scope, term: Term) -> Term:
    is_abstract = any(part.op == "apply" for part in subterms(term))
    if is_abstract and scope.has("topic finite", EMPTY):
        scope.assume(finite(term))
    return term


def _averaged(scope: Scope, node: Node, bodies: list[Node]) -> Term:
    name = node.head.stem.text if node.kind == "call" else "E"

    def build(laws: Laws) -> Term:
        if name in ("P", "Pr"):
            event = all_of(read_condition(scope, body) for body in bodies)
            return E(laws, Piecewise((ONE, event), (0, True)))
        values = [scope.read(body) for body in bodies]
        if name == "E":
            return mean_of(laws, values[0])
        if len(values) == 1 and MOMENTS[name] != "Corr":
            return variance_of(laws, values[0])
        if len(values) != 2 or MOMENTS[name] == "Var":
            raise UnknownError(f"{name} has the wrong number of arguments")
        scale = sqrt(Var(laws, values[0]) * Var(laws, values[1])) if name == "Corr" else None
        return Cov(laws, *values) if scale is None else Cov(laws, *values) / scale

    script, body = law_script(node), made("list", ",", *bodies)
    inside = node.inside if node.kind == "call" else EMPTY
    given = inside.children[1] if inside.kind == "list" and inside.text in "|;" else EMPTY
    if name in ("P", "Pr"):
        named = named_laws(scope, bases_of(scope, body))
        is_density = node.head in scope.page.densities.heads and not named
        is_density &= is_regular(variables_of(use_of(node)))
        if is_density and (density := read_density(scope, node)) is not None:
            return density
        is_unknown = given != EMPTY or script != EMPTY or not (named or _as_indicator(scope))
        if has_moving_law(scope, body) and (is_unknown or not scope.knows_laws()):
            return under_unknown_law(scope, script, given, body, build)
        if is_unknown or (named and not scope.knows_laws()):
            raise UnknownError("it is a probability under an unknown law")
        if named and inside.text == "=" and list(named) == [inside.children[0]]:
            law = laws_of(scope, made("relation", "sim", *named.popitem()), EMPTY)[0][1]
            if law.data[0].variable.data.kind == "integer":
                return Term("density", (law, scope.read(inside.children[1])))
    is_plain = script == EMPTY or script.text == "|" or script in names_in(body)
    if is_plain and (term := given_others(scope, given, body, build)) is not None:
        return shown_as(node, term)
    if script == EMPTY and (conditional := _conditional_density(scope, given, body)):
        script, given = conditional, EMPTY
    if script == EMPTY and given == EMPTY:
        return by_chance(scope, body, build)
    if given == EMPTY:
        try:
            return under(scope, script_items(script), body, [], build)
        except NoLawError:
            keys = bases_of(scope, body)
            if set(script.items()) == set(keys) and named_laws(scope, keys):
                return by_chance(scope, body, build)
    return shown_as(node, under_unknown_law(scope, script, given, body, build))


def _conditional_density(scope: Scope, given: Node, body: Node) -> Node | None:
    """E[x | y] is under p(x | y), where the section has that."""
    p, conditions = letter("p"), tuple(given.items())
    uses = [u for u in scope.page.densities.uses.get(p, ()) if conditions and u[1] == conditions]
    uses = [use for use in uses if all(mentions(body, name) for name in use[0])]
    return call_of(p, uses[0]) if len(uses) == 1 else None


def _as_indicator(scope: Scope) -> bool:
    return not scope.choices.prefers(EVENTS, "", "a probability is the mean of an indicator")


def _divergence(scope: Scope, first: Node, second: Node) -> Term:
    with suppress(InputError):
        one, other = (laws_of(scope, side, EMPTY) for side in _paired(scope, first, second))
        if len(one) == len(other) == 1:
            return KL(distribution(scope, *one[0]), distribution(scope, *other[0]))
    if first.kind != "call" or second.is_name or (law_parts(second) or (0, 0))[1] is None:
        raise UnknownError("it does not say which variables the laws are of")
    ratio = applied("ln", made("fraction", "", first, second))
    return under(scope, [first], ratio, [], lambda laws: E(laws, scope.read(ratio)))


def _paired(scope: Scope, first: Node, second: Node) -> list[Node]:
    """Bare names of densities get the variable that they share."""
    written = scope.page.densities.written
    sides = [side for side in (first, second) if not law_parts(side)]
    lefts = [{use[0] for _, use in written(side)} for side in sides if side.is_name]
    lefts += [{use_of(side)[0]} for side in sides if side.kind == "call"]
    shared = set.intersection(*lefts) if lefts else set()
    if len(shared) != 1:
        return [first, second]
    names = made("list", ",", *shared.pop())
    return [made("relation", "sim", names, s) if s.is_name else s for s in (first, second)]


def _entropy(scope: Scope, node: Node) -> Term | None:
    head, items = node.children[0], node.inside.arguments
    if definition_of(scope, node):
        return None
    is_doubtful = scope.has("own", head) or head.below.text == "alpha" or is_marked(head)
    if is_doubtful and not scope.choices.guess_meaning(f"{spelled(head)} is Shannon's entropy"):
        return None
    densities = scope.page.densities.heads
    heads = (i.uncalled for i in items if not law_parts(i))
    are_laws = all(head in densities for head in heads)
    named = named_laws(scope, {items[0]: None}) if len(items) == 1 and items[0].is_name else None
    if named and scope.has("draw", items[0]) and head.stem.text != "I":
        items, are_laws = [made("relation", "sim", items[0], named[items[0]])], True
    if are_laws and 0 < len(items) <= 2 and head.stem.text != "I":
        sides = _paired(scope, *items) if items[1:] else items
        laws = [[distribution(scope, *pair) for pair in laws_of(scope, s, EMPTY)] for s in sides]
        nats = CrossEntropy(laws[0][0], laws[1][0]) if laws[1:] else Entropy(laws[0])
        return _in_units(scope, nats)
    return _in_units(scope, _information(scope, node)) if is_information(node) else None


def _in_units(scope: Scope, nats: Term) -> Term:
    if scope.has("topic nats", EMPTY):
        return nats
    if (scaled := scope.in_page_base(nats)) is not nats:
        return scaled
    is_said = scope.has("topic bits", EMPTY)
    is_bits = is_said or "log_2" in map(spelled, nodes_in(scope.view.trees, "sub"))
    ways = "entropy is in nats", "entropy is in bits"
    is_nats = scope.choices.prefers("units", *ways, usually=not is_said, is_fair=is_bits)
    return nats if is_nats else nats / log(2)


def _information(scope: Scope, node: Node) -> Term:
    """H(X | Y) or I(X; Y | Z), under the one joint density p."""
    p, inside = letter("p"), node.children[1]
    main, *rest = inside.children if inside.text == "|" else (inside,)
    given = tuple(lowered(item) for part in rest for item in part.arguments)
    names = tuple(map(lowered, main.arguments))
    body = call_of(p, (names, given))
    if node.children[0].stem.text == "I":
        if len(main.children) != 2:
            raise UnknownError("mutual information is between two variables")
        parts = [call_of(p, (tuple(map(lowered, side.items())), given)) for side in main.children]
        body = made("fraction", "", made("product", "", *parts), body)
    held = tuple(item for part in rest for item in part.arguments if not item.is_capital)
    whole = call_of(p, ((*(name for name in given if name not in held), *names), held))
    logged = applied("ln", body)
    term = -under(scope, [whole], logged, [], lambda laws: E(laws, scope.read(logged)))
    return shown_as(node, term)
