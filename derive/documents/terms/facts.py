"""The page's declarations about the names in a reading, as facts."""

from collections.abc import Iterator
from contextlib import suppress

from derive.documents.names.context import Said
from derive.documents.names.indices import UNSTATED, wholes_of
from derive.documents.names.laws import law_of, law_parts
from derive.documents.names.roles import function_key
from derive.documents.syntax.nodes import DOTS, EMPTY, Node, UnreadError
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import all_names, made, names_in
from derive.documents.terms.arithmetic import read_condition
from derive.documents.terms.conventions import add_conventions
from derive.documents.terms.scope import Scope, UnknownError
from derive.errors import InputError
from derive.language.abstract import Function
from derive.language.binding import subterms
from derive.language.calculus import Sum
from derive.language.logic import Eq, ForAll, conjuncts, is_integer, relation, within
from derive.language.matrices import PROPERTIES, diag, has_property, identity
from derive.language.symbols import SIGNS, integer
from derive.language.terms import ONE, TRUE, ZERO, Term, Variable
from derive.language.unfold import fill
from derive.language.vectors import convex, lipschitz_gradient

_MOST_NAMES = 200
_PLAIN = ("symbol", "number", "relation", "property", "is_integer", "pow", "definite")
_ZERO = Node("number", "0")
# For each family that has two: its usual parameters, the others, and the topic that says so.
_PARAMETERS = {
    "gamma": ("a rate", "a scale", "rate", "scale"),
    "exponential": ("a rate", "a scale", "rate", "scale"),
    "geometric": ("a count of trials", "a count of failures", "trials", "failures"),
}


def add_facts(scope: Scope) -> None:
    """Facts may bring in further names, whose facts are added in turn."""
    done: set[Node] = set()
    while (pending := [key for key in scope.used if key not in done]) and len(done) < _MOST_NAMES:
        for key in pending:
            done.add(key)
            for source in (_conditions, _qualities, _shares, _laws, _deviation, add_conventions):
                with suppress(InputError, UnreadError):
                    source(scope, key)


def _deviation(scope: Scope, key: Node) -> None:
    """σ or σ_1 is positive, but not the covariance σ_xy."""
    script = key.below
    is_paired = script.kind in ("product", "list") or len(script.text) == 2
    is_said = any(scope.has(kind, key) for kind in ("general", "negative", "positive"))
    bounds = (said.value for said in scope.sayings("condition", key))
    is_said |= any(key in bound.children for bound in bounds)
    is_said |= key in scope.page.usage.called and key not in scope.page.usage.values
    if key.stem.text == "sigma" and not (is_paired or is_said or scope.sizes(key)):
        member = scope.survey.member(key)
        if scope.choices.guess(f"{spelled(member)} > 0"):
            _state(scope, made("relation", ">", member, _ZERO))


def _conditions(scope: Scope, key: Node) -> None:
    """A later sentence about the same names replaces an earlier one."""
    latest: dict[frozenset[Node], Said] = {}
    for said in scope.sayings("condition", key):
        keys = frozenset(map(scope.survey.key, names_in(said.subject)))
        is_current = all(said in scope.sayings("condition", one) for one in keys)
        is_latest = latest.setdefault(keys, said).entry.sentence is said.entry.sentence
        if is_current and (is_latest or said.entry.maths.is_declaration):
            try:
                _state(scope, said.value, said)
            except (InputError, UnreadError):
                scope.unstated.append(said)


def _state(scope: Scope, condition: Node, said: Said | None = None) -> None:
    """One about x_i, or about x_1, …, x_n, holds for the whole family."""
    survey, values = scope.survey, dict[Node, Term]()
    is_listed = said and DOTS in said.entry.operands[0].walk()
    for side in condition.children[: 1 if condition.text == "in" else 2]:
        name = side.unsquared
        key, indices = survey.split(name) if name.is_name else (name, [])
        if indices and is_listed and key in survey.families:
            condition = condition.replaced({name: survey.member(key)})
            indices = survey.families[key]
        if len(indices) == 1 and indices[0].kind == "sum" and len(all_names(condition)) == 2:
            condition = condition.replaced({indices[0]: indices[0].children[0]})
        running = {i: integer(spelled(i)) for i in all_names(*indices) if i in survey.indices}
        values = (values or running) if not values or not running or values == running else {}
    with scope.binding(values):
        fact = condition_of(scope, condition)
    if fact is TRUE and said and not said.is_sure(scope.at):  # x ∈ ℝ leaves nothing to guess
        return
    for part in conjuncts(fact) if fact is not None and (not said or scope.relies_on(said)) else ():
        for variable in values.values():
            part = ForAll(part, variable) if variable in part.free else part
        scope.facts[part] = None


def condition_of(scope: Scope, condition: Node) -> Term | None:
    """None for a set that derive does not know."""
    subject, other = condition.children[0], condition.children[-1]
    if condition.text in ("succ", "succeq") and other.text == "0":
        quality = "positive_definite" if condition.text == "succ" else "positive_semidefinite"
        return has_property(scope.read(subject), quality)
    if condition.text != "in" or other.kind == "bracket":
        return read_condition(scope, condition)
    space, below, above = other.scripts
    scripts = [one for one in (below, above) if not all_names(one)]  # the + of p + 1 is no sign
    marks = " ".join(part.text for script in scripts for part in script.walk()).split()
    value, name = scope.read(subject), space.stem.text
    if name == "S" and value.shape and (space.text == "mathbb" or above != EMPTY):
        kinds = ("symmetric", "positive_semidefinite", "positive_definite")
        return has_property(value, kinds[min(marks.count("+"), 2)])
    if name == "N" and space.text == "mathbb":
        scope.choices.note("" if "0" in marks else "ℕ starts at 1")
        return value >= (0 if "0" in marks and ">" not in marks else 1)
    is_from_zero = below.kind != "relation" or below.children[-1].text == "0"
    if name in ("R", "Z") and {">", ">=", "+"} & set(marks) and is_from_zero:
        return relation(value, ">=" if ">=" in marks or ("0" in marks and "+" in marks) else ">", 0)
    is_whole = space.text == "mathbb" and below == EMPTY and above.kind != "mark"
    return TRUE if is_whole and name == "R" else None


def _qualities(scope: Scope, key: Node) -> None:
    if key not in scope.context.kinds:
        return
    if not scope.sizes(key):
        for word in ("positive", "nonnegative", "negative"):
            if scope.said(word, key):
                _state(scope, made("relation", SIGNS[word], scope.survey.member(key), _ZERO))
        for word, rest in (("even", 0), ("odd", 1)):
            if scope.said(word, key):
                scope.assume(is_integer((scope.symbol(key) - rest) / 2))
        return
    value = scope.symbol(key)
    for quality in (word for word in PROPERTIES if scope.said(word, key)):
        scope.assume(has_property(value, quality))
    if value.shape and value.shape[0] is value.shape[1] and scope.said("orthogonal", key):
        scope.assume(Eq(value.T @ value, identity(value.shape[0])))
    if value.shape and value.shape[0] is value.shape[1] and scope.said("diagonal", key):
        entries = Term("symbol", (value.shape[0], ONE), Variable(f"diag({value})", "matrix"))
        scope.assume(Eq(value, diag(entries)))


def _shares(scope: Scope, key: Node) -> None:
    """The entries of a one-hot vector, or of a probability vector, sum to 1."""
    indices = scope.survey.families.get(key, [])
    owners = (key, *wholes_of(key)) if len(indices) == 1 else ()
    sayings = (scope.said(kind, owner) for kind in ("one_hot", "shares") for owner in owners)
    if said := next(filter(None, sayings), None):
        member, k = scope.survey.member(key), integer("k")
        first, last = map(scope.read, scope.survey.ranges.get(indices[0], UNSTATED))
        with scope.binding({indices[0]: k}):
            entry = scope.read(member)
        each = Eq(entry**2, entry) if said.kind == "one_hot" else entry >= 0
        scope.assume(Eq(Sum(entry, (k, first, last)), 1))
        scope.assume(ForAll(each, (k, first, last)))


def curvature_of(scope: Scope, call: Node) -> Iterator[Term]:
    """From "f is convex", "f is μ-strongly convex" and "f is L-smooth"."""
    head, inside = call.children
    if inside.kind == "list" or not head.is_name or function_key(call) in scope.context.kinds:
        return
    label, size = label_of(head), (scope.sizes(inside) or (ONE,))[0]
    function = Function(label.name, label.latex)
    if said := scope.said("lipschitz", head):
        yield from conjuncts(lipschitz_gradient(function, size, scope.read(said.value)))
    if said := scope.said("strongly_convex", head) or scope.said("convex", head):
        strength = ZERO if said.value == EMPTY else scope.read(said.value)
        yield from conjuncts(convex(function, size, strength))


def _laws(scope: Scope, key: Node) -> None:
    """A law speaks of the range of its variable, and of its parameters."""
    for kind, owner in scope.page.laws_about.get(key, ()):
        said = scope.context.latest(kind, owner, scope.at)
        if said is None or not law_parts(said.value):
            continue
        is_hedged = scope.page.page.hints[said.entry.index].is_hedged
        if not (said.is_sure(scope.at) or (is_hedged and scope.relies_on(said))):
            continue
        law = named_law(scope, said.value)
        if kind == "draw" and owner == key and (indices := scope.survey.split(said.subject)[1]):
            _in_support(scope, said.subject, indices, law)
        if said.subject == key and kind == "draw" and key not in scope.page.densities.uses:
            value, is_discrete = scope.read(key), law.data[0].variable.data.kind == "integer"
            if not value.shape:
                scope.assume(within(value, *ends_of(law), "<=" if is_discrete else "<"))


def _in_support(scope: Scope, member: Node, indices: list[Node], law: Term) -> None:
    if len(indices) == 1 and indices[0].is_name and not scope.sizes(member):
        with scope.binding({indices[0]: (k := integer("k"))}):
            value = scope.read(member)
        for part in conjuncts(in_support(value, law)) if value.op == "index" else ():
            scope.assume(TRUE if scope.symbol(indices[0]) in part.free - {k} else ForAll(part, k))


def ends_of(law: Term) -> tuple[Term, Term]:
    """Those of its support."""
    lower, upper = law.data[0].support
    return fill(lower, law), fill(upper, law)


def in_support(value: Term, law: Term) -> Term:
    if law.data[0].variable.data.kind != "integer":
        return within(value, *ends_of(law), "<")
    return within(value, *ends_of(law), "<=") & is_integer(value)


def named_law(scope: Scope, node: Node) -> Term:
    """The `distribution` term. Its parameters are taken to be valid."""
    parts = law_parts(node)
    assert parts is not None
    family, _, parameters = parts
    is_other, key = False, scope.survey.key(node.children[0])
    topics = {kind[6:] for kind in scope.context.kinds.get(key, ()) if scope.has(kind, key)}
    if family in _PARAMETERS:
        *ways, usual, other = _PARAMETERS[family]
        if (usual in topics) == (other in topics):
            ways = [f"the {family} law takes {way}" for way in ways]
            is_other = _by_convention(scope, family, ways, bool(topics & {"by_mean", "spread"}))
        else:
            is_other = other in topics
    elif family == "normal" and "spread" in topics and parameters[-1].kind == "number":
        ways = [f"a normal law takes its {word}" for word in ("variance", "standard deviation")]
        is_other = _by_convention(scope, family, ways, is_doubtful=True)
    elif family == "laplace" and topics & {"spread", "rate"}:
        _by_convention(scope, family, ["the Laplace law takes a scale"], is_doubtful=True)
    values = [scope.read(parameter) for parameter in parameters]
    if family == "normal" and (spread := parameters[-1]).is_name and not values[-1].shape:
        is_spoken_of = "spread" in topics or scope.has("topic spread", scope.survey.key(spread))
        if is_spoken_of and not scope.has("topic variance", scope.survey.key(spread)):
            label = Variable(f"the variance at {spelled(spread)}")
            values[-1] = abs(scope.applied(label, values[-1:]))
    law = law_of(family, tuple(values), is_other).term
    if family == "normal" and parameters[-1].is_square:
        deviation = parameters[-1].children[0]
        if not scope.has("condition", scope.survey.key(deviation)):
            scope.assume(scope.read(deviation) > 0, f"{spelled(deviation)} > 0")
    for fact in conjuncts(fill(law.data[0].requires, law)):
        if fact.free and all(part.op in _PLAIN for part in subterms(fact)):
            scope.assume(fact)
    return law


def _by_convention(scope: Scope, family: str, ways: list[str], is_doubtful: bool) -> bool:
    """Whether to take the second way. The first is a guess if words may speak of the parameter."""
    is_other = scope.choices.choose(family, *ways, is_fair=False) == 1
    if is_doubtful and not is_other and not scope.choices.guess(ways[0]):
        raise UnknownError("the page may mean another parameter")
    return is_other


def drawn(scope: Scope, *names: Node) -> Said | None:
    """The named law that the page gives the first of these that has one."""
    for name in names:
        said = scope.context.latest("draw", scope.survey.key(name), scope.at)
        if said and law_parts(said.value) and _covers(scope, said) and scope.relies_on(said):
            return said
    return None


def _covers(scope: Scope, draw: Said) -> bool:
    """The law of x_0 or x_T is not that of the step's other members."""
    survey, listed = scope.survey, draw.entry.operands[0]
    key, indices = survey.split(draw.subject)
    if not indices or DOTS in listed.walk() or not survey.indices.isdisjoint(all_names(*indices)):
        return True
    members = (name for name in all_names(*scope.view.trees) if survey.key(name) == key)
    return all(name in listed.walk() for name in members)
