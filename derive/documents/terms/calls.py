"""Functions: the standard ones, those that the page defines, and unknown ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial, reduce

from flint import fmpq

from derive.documents.names.choices import FORMULAS
from derive.documents.names.context import Said
from derive.documents.names.extents import domain_of
from derive.documents.names.forms import INVERSE, PRIME, called
from derive.documents.names.laws import is_law, law_parts
from derive.documents.names.ranks import STOPS
from derive.documents.names.roles import function_key
from derive.documents.names.shifts import at_other_steps
from derive.documents.syntax.nodes import DOTS, EMPTY, SLOT, Node, UnreadError
from derive.documents.syntax.spelling import label_of, spelled
from derive.documents.syntax.trees import (
    all_names,
    is_name,
    made,
    mentions,
    nodes_in,
    squared,
    ungrouped,
    weights_of,
)
from derive.documents.terms.arithmetic import read_condition, read_indicator
from derive.documents.terms.dependence import implied_weights
from derive.documents.terms.scope import Scope, UnknownError, holes_for, shown_as, tabulated
from derive.errors import InputError
from derive.evaluation.balls import satisfies, sign_of
from derive.language import activations, functions, matrices
from derive.language.calculus import Derivative, kronecker
from derive.language.logic import ForAll
from derive.language.operators import OPERATORS
from derive.language.symbols import real
from derive.language.terms import TRUE, Term, Variable, call
from derive.language.unfold import unfold

_ELEMENTARY = [op for op, one in OPERATORS.items() if one.arity == 1 and one.latex[1:].isalpha()]
STANDARD: dict[str, Callable[..., Term]] = {
    **{OPERATORS[op].latex[1:]: partial(call, op) for op in _ELEMENTARY if op != "gamma"},
    **{op: partial(call, op) for op in ("erf", "erfc")},
    **{name: getattr(activations, name) for name in ("sigmoid", "logit", "softplus", "relu")},
    **{name: getattr(activations, name) for name in ("softmax", "logsumexp")},
    **dict.fromkeys(STOPS, functions.stop_gradient),
    "logsoftmax": activations.log_softmax,
    "lse": activations.logsumexp,
    "ln": functions.log,
    "log2": lambda x: functions.log(x) / functions.log(2),
    "log10": lambda x: functions.log(x) / functions.log(10),
    "cot": lambda x: functions.cos(x) / functions.sin(x),
    "sec": lambda x: 1 / functions.cos(x),
    "csc": lambda x: 1 / functions.sin(x),
    "coth": lambda x: functions.cosh(x) / functions.sinh(x),
    "sech": lambda x: 1 / functions.cosh(x),
    "artanh": functions.atanh,
    "sgn": functions.sign,
    "sign": functions.sign,
    "tr": matrices.trace,
    "det": matrices.det,
    "logdet": lambda x: functions.log(matrices.det(x)),
    "diag": matrices.diag,
}
# Letters that name a standard function. That is a guess, unless their sentence has the word.
_LETTERS: dict[tuple[str, int], tuple[str, Callable[..., Term]]] = {
    ("Gamma", 1): ("the gamma function", functions.gamma),
    ("B", 2): ("the beta function", functions.beta_function),
    ("psi", 1): ("the digamma function", functions.digamma),
    ("sigma", 1): ("the logistic function", activations.sigmoid),
    ("Phi", 1): (
        "the standard normal distribution function",
        lambda x: (1 + functions.erf(x / functions.sqrt(2))) / 2,
    ),
}
_TOPICS = {"psi": "digamma", "sigma": "sigmoid", "Phi": "normal"}


def read_applied(scope: Scope, node: Node) -> Term:
    function, below, above = node.children[0].scripts
    name, items = function.text, node.children[1].items()
    if DOTS in items or not items or above.is_group:
        raise UnknownError("its arguments are not all written out, or it is iterated")
    arguments = [scope.read(item) for item in items]
    if above == INVERSE and name not in ("det", "tr"):
        if f"a{name}" not in OPERATORS:
            raise UnknownError(f"derive does not know the inverse of {name}")
        return call(f"a{name}", *arguments[:1])
    if name == "diag" and not arguments[0].shape and arguments[0].free:
        raise UnknownError("the shape of what it takes is not known")
    if name in ("max", "min") and len(arguments) > 1:
        value = call(name, *arguments)
    elif name in STANDARD and len(arguments) == 1 and (below == EMPTY or name == "log"):
        value = STANDARD[name](arguments[0])
    else:
        raise UnknownError(f"derive does not know this use of {name}")
    if below != EMPTY:
        value = value / functions.log(scope.read(below))
    elif name == "log":
        value = scope.in_page_base(value)
    return value if above == EMPTY else value ** scope.read(above)


def read_call(scope: Scope, node: Node) -> Term:
    head, inside = node.children
    order = 0
    if (parts := law_parts(node)) and parts[1] is None:
        raise UnknownError("it stands for a draw from a law")
    if head.stem.kind in ("bracket", "fraction"):
        raise UnknownError("derive does not know the function that this makes")
    while head.kind == "label" and head.children[1] == PRIME:
        head, order = head.children[0], order + 1
    if head.kind == "sup" and head.children[1] == INVERSE and not order:
        plain = called(head.children[0], inside)
        if _is_sigmoid(scope, plain):
            return shown_as(node, STANDARD["logit"](scope.read(inside)))
    if head.kind == "sup" and head.children[1].kind == "number":
        function, power = head.children
        return scope.read(called(function, inside)) ** scope.read(power)
    if inside.kind == "relation" and head.stem.text in ("1", "I"):
        return read_indicator(scope, inside)
    if head.stem.text == "1" and ungrouped(head.below).kind == "relation":
        return scope.read(head) * scope.read(inside)
    if _is_of_a_set(head) and not definition_of(scope, node):
        is_sure = head.stem.text == "1" or head.has_style("mathbb")
        if is_sure or scope.choices.guess_meaning(f"{spelled(head)} is an indicator"):
            return read_indicator(scope, made("relation", "in", inside, head.below))
    items = inside.arguments
    if any(item.kind in ("relation", "mark") for item in items) or not items:
        raise UnknownError("its arguments are no values")
    if not order:
        return value_of(scope, head, inside, None)
    if len(items) > 1:
        raise UnknownError("a prime on a function of several variables")
    point = scope.read(inside)
    said = definition_of(scope, called(head, inside))
    name = said.subject.children[1] if said else Node("letter", "t")
    variable = scope.variable(name if name.is_name else Node("letter", "t"), "real")
    if not point.shape:
        return _slope(scope, value_of(scope, head, inside, variable), variable, point, order)
    if not _is_entrywise(scope, head):
        raise UnknownError("a prime on a function of a vector")
    term = value_of(scope, head, inside, variable)
    return tabulated(node, point.shape, lambda *at: _slope(scope, term, variable, point[at], order))


def _is_of_a_set(head: Node) -> bool:
    """As 𝟙_A and I_[0, 1] are, but not the Fisher information I_N."""
    is_set = head.below.kind == "bracket" or head.below.stem.text in ("A", "B", "C", "S")
    is_plain = head.stem.text == "1" and head.below.is_capital and not head.has_style("mathbf")
    return head.kind == "sub" and (is_plain or (is_set and head.stem.text in ("1", "I")))


def _is_entrywise(scope: Scope, head: Node) -> bool:
    """As the φ of δ ⊙ φ′(z) is."""
    products = nodes_in(scope.view.trees, "binary")
    primed = made("label", "", head, PRIME)
    is_meant = any(primed in all_names(product) for product in products)
    is_meant &= not scope.has("topic mixing", head)
    return is_meant and scope.choices.guess(f"{spelled(head)} applies to each entry")


def _slope(scope: Scope, term: Term, variable: Term, point: Term, order: int) -> Term:
    if term.op == "apply" and term.args == (variable,):
        return scope.applied(term.data.label, [point], term in scope.opaque, order)
    for _ in range(order - 1):
        term = Derivative(term, variable)
    return Derivative(term, variable, at=point)


def _is_sigmoid(scope: Scope, call: Node) -> bool:
    if said := definition_of(scope, call):
        t = real("t")
        forms = unfold(activations.sigmoid(t)), 1 / (functions.exp(-t) + 1)
        return unfold(_defined(scope, said, call, t)) in forms
    return _standard(scope, call.head, 1) is activations.sigmoid


def definition_of(scope: Scope, node: Node) -> Said | None:
    key, head = function_key(node), node.children[0]
    densities = scope.page.densities
    found = scope.sayings("function", key) or at_other_steps(scope.page, node, scope.at)
    for said in () if key in scope.expanding else scope.page.usable(found):
        parameters, items = (call.inside.arguments for call in (said.subject, node))
        changed = [p for p, item in zip(parameters, items, strict=True) if p != item]
        if not all(mentions(said.value, p.unsquared) for p in changed):
            continue
        if any(item.kind == "relation" for item in items) or said.role == "solution":
            continue
        if changed and head.stem.text.lower() in ("p", "q") and densities.is_joint(head):
            continue
        if (head in densities.heads or is_law(said.value)) and not scope.knows_laws():
            return None
        is_closed = not scope.varies(said.value.replaced(dict.fromkeys(parameters, EMPTY)))
        is_formula = is_closed and said.role == "definition" and head not in densities.heads
        if is_formula and not scope.choices.prefers(FORMULAS, "", ""):
            return None
        if _is_in_domain(scope, said, parameters, items) and scope.relies_on(said):
            return said
    return None


def _is_in_domain(scope: Scope, said: Said, parameters: list[Node], items: list[Node]) -> bool:
    """ "f(x) = x for x ≥ 0" says nothing of f(−2), and of f(y) only by a guess."""
    places = dict(zip(parameters, items, strict=True))
    for bound in domain_of(said.entry, parameters):
        here = bound.replaced(places)
        if here == bound and not any(name in scope.bound for name in all_names(bound)):
            continue
        if not all_names(here):
            with suppress(InputError, UnreadError):
                if _is_true(read_condition(scope, here)):
                    continue
            return False
        words = f"{spelled(said.subject.children[0])} is taken only where {spelled(bound)}"
        if not scope.choices.guess(words):
            return False
    return True


def _is_true(fact: Term) -> bool:
    """Of comparisons between numbers."""
    if fact.op in ("and", "or"):
        return (all if fact.op == "and" else any)(map(_is_true, fact.args))
    if fact.op != "relation" or fact.free:
        return fact is TRUE
    sign = sign_of(unfold(fact.args[0] - fact.args[1]))
    return sign is not None and satisfies(fmpq(sign), fact.data)


def value_of(scope: Scope, head: Node, inside: Node, at: Term | None) -> Term:
    """At the arguments as written, or else with `at` for the only one."""
    node, items = called(head, inside), inside.arguments
    if said := definition_of(scope, node):
        return _defined(scope, said, node, at)
    if function := _standard(scope, head, len(items)):
        arguments = [scope.read(item) for item in items] if at is None else [at]
        value = function(*arguments)
        return value if at is not None or value.op in ("gamma", "beta") else shown_as(node, value)
    if at is None and head.kind == "sub" and head.children[1] in scope.survey.indices:
        whole = called(head.children[0], inside)  # r_i(θ) is an entry of r(θ)
        if any(whole.children[0] in all_names(t) for t in scope.view.trees) and scope.sizes(whole):
            return scope.read(whole)[scope.read(head.children[1])]
    scope.used[head] = None
    scripts = [p for p in all_names(head)[1:] if not p.is_capital or p in scope.bound]
    varying = [p for p in scripts if scope.may_move(p) or p in weights_of(head) or scope.drivers(p)]
    varying += [p for p in scripts if p in scope.survey.indices and p not in varying]
    slotted = head.replaced(dict.fromkeys(varying, SLOT))
    label = Variable(spelled(slotted)) if varying else label_of(head)
    arguments = list(map(scope.argument, items)) if at is None else [at]
    arguments += map(scope.argument, varying)
    if at is None:  # L(x) under ∂/∂θ depends on θ, if the page ever differentiates it so
        others = [*scope.survey.depends.get(node, ())]
        others += [v for s in scope.sayings("depends", head) for v in all_names(s.value)]
        others += dict.fromkeys(implied_weights(scope, head))
        arguments += [scope.argument(name) for name in others if name not in node.walk()]
    if head.has_style("hat") or scope.has("random", head):  # an estimator varies with its data
        arguments += [average.variable for average in scope.averages if average.held is not None]
    if inside.kind == "list" and inside.text == "|":
        label = Variable(f"{label.name}(·|·)", space=str(len(inside.children[0].arguments)))
    has_capital = any(item.is_name and item.text.isupper() for item in items)
    is_free = head.text in ("f", "g", "h") and not has_capital
    is_free &= function_key(node) not in scope.context.kinds or scope.has("general", head)
    if len(arguments) == 1 and scope.sizes(inside) and _is_entrywise(scope, head):
        [x] = arguments
        if not x.shape:
            return scope.applied(label, [x])
        return tabulated(node, x.shape, lambda *i: scope.applied(label, [x[i]]))
    if scope.sizes(node):
        return scope.value_at(node, lambda *places: scope.applied(label, [*arguments, *places]))
    term = scope.applied(label, arguments, is_opaque=not is_free)
    heads = (call.head for call in nodes_in(scope.view.trees, "call"))
    if head.stem.text == "sigma" and squared(head) in heads and not scope.has("general", head):
        positive = always_positive(Term("apply", holes_for(arguments), term.data))
        scope.assume(positive, f"{spelled(head)} is positive")
    return term if len(arguments) == len(items) else shown_as(node, term)


@lru_cache(maxsize=256)
def always_positive(application: Term) -> Term:
    return reduce(ForAll, application.args, application > 0)


def _standard(scope: Scope, head: Node, count: int) -> Callable[..., Term] | None:
    function = _by_custom(scope, head, count)
    is_doubtful = function is not None and scope.has("variant", head)
    words = f"{spelled(head)} has its usual meaning"
    return None if is_doubtful and not scope.choices.guess_meaning(words) else function


def _by_custom(scope: Scope, head: Node, count: int) -> Callable[..., Term] | None:
    if head.kind == "word" and head.text != "B":
        name = re.sub("[^a-z0-9]", "", head.text.lower())
        if (name, count) == ("clip", 3):
            return activations.clip
        return STANDARD.get(name) if count == 1 else None
    words, function = _LETTERS.get((head.text, count), ("", None))
    if scope.has("own", head) or (head.text == "sigma" and not scope.knows_laws()):
        return None
    topic = _TOPICS.get(head.text)
    if function is None or topic is None or scope.has(f"topic {topic}", head):
        return function
    if scope.has("described", head) and head.text != "Phi":
        return None
    return function if scope.choices.guess_meaning(f"{spelled(head)} is {words}") else None


def _defined(scope: Scope, said: Said, node: Node, at: Term | None) -> Term:
    parameters, items = said.subject.inside.arguments, node.inside.arguments
    values: dict[Node, Term] = {}
    for parameter, item in zip(parameters, items, strict=True):
        if parameter == item and at is None:
            continue
        values[parameter] = value = scope.read(item) if at is None else at
        if at is None and scope.view.is_point(item) and scope.view.is_point(parameter):
            values[parameter] = scope.argument(item)
        if parameter.is_square:
            root = functions.sqrt(value) if not item.is_square else scope.read(item.children[0])
            values[parameter.children[0]] = root
        elif any(p.kind in ("sub", "accent") and p.stem == parameter and p not in parameters
                 and scope.survey.split(p)[1] for p in said.value.walk()):  # fmt: skip
            raise UnknownError("the definition takes its argument apart")
    words = f"{said.words} at every argument"
    is_fixed_point = [said.value] == parameters and said.value in scope.page.spoken_of
    is_one = is_fixed_point or all(map(_is_one_point, parameters))
    if values and is_one and not scope.choices.guess(words):
        raise UnknownError("the page gives its value at one point only")
    meaning = scope.expanded(said, function_key(node), values)
    return shown_as(node, meaning)


def _is_one_point(name: Node) -> bool:
    """As x*, x₀, θ̂ and s_T are."""
    marks = (script.text for script in name.children[1:])
    is_accented = name.kind == "accent" and name.text != "vec"
    return is_accented or any(mark in ("*", "0", "T", "infty", "pi") for mark in marks)


def read_delta(scope: Scope, node: Node) -> Term | None:
    """Kronecker's δ_ij, unless the page has another meaning for it."""
    key, indices = scope.survey.split(node)
    script = node.below
    pair = list(script.children) if script.kind in ("product", "list") else []
    if node.stem.text != "delta" or node.children[0].kind != "letter" or len(pair) != 2:
        return None
    is_declared = any(scope.has(kind, key) for kind in ("value", "condition", "own"))
    if is_declared or not (indices or all(map(is_name, pair))):
        return None
    if not scope.choices.prefers("delta", "δ is Kronecker's delta", "δ is a family", is_fair=False):
        return None
    return kronecker(*map(scope.read, pair))
