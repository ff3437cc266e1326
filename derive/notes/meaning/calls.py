"""Functions: the standard ones, those that the page defines, and unknown ones."""

from collections.abc import Callable

from derive.language import functions, matrices
from derive.language.calculus import Derivative, kronecker
from derive.language.terms import ONE, Term, Variable, call
from derive.notes.meaning.arithmetic import read_condition
from derive.notes.meaning.declarations import Said, function_key
from derive.notes.meaning.nodes import (
    DOTS,
    EMPTY,
    SLOT,
    arguments_of,
    is_capital,
    is_name,
    is_square,
    items_of,
    label_of,
    made,
    mentions,
    replaced,
    scripts_of,
    spelled,
    stem,
)
from derive.notes.meaning.scope import Scope, UnknownError, shown_as
from derive.notes.syntax import Node

_PRIME = Node("mark", "prime")
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "sinh": "asinh", "tanh": "atanh"}


def _sigmoid(x: Term) -> Term:
    return 1 / (1 + functions.exp(-x))


_STANDARD: dict[str, Callable[..., Term]] = {
    **{
        name: getattr(functions, name) for name in (*_INVERSES, "cosh", "exp", "log", "erf", "erfc")
    },
    **{f"arc{name}": getattr(functions, inverse) for name, inverse in _INVERSES.items()},
    "ln": functions.log,
    "cot": lambda x: functions.cos(x) / functions.sin(x),
    "sec": lambda x: 1 / functions.cos(x),
    "csc": lambda x: 1 / functions.sin(x),
    "coth": lambda x: functions.cosh(x) / functions.sinh(x),
    "sech": lambda x: 1 / functions.cosh(x),
    "artanh": functions.atanh,
    "sgn": functions.sign,
    "sign": functions.sign,
    "sigmoid": _sigmoid,
    "logit": lambda x: functions.log(x / (1 - x)),
    "softplus": lambda x: functions.log(1 + functions.exp(x)),
    "relu": lambda x: functions.Max(x, 0),
    "tr": matrices.trace,
    "det": matrices.det,
    "logdet": lambda x: functions.log(matrices.det(x)),
    "diag": matrices.diag,
}
# Letters that name a standard function if the page has the word, or gives them no other meaning.
_LETTERS: dict[tuple[str, int], tuple[str, Callable[..., Term]]] = {
    ("Gamma", 1): ("the gamma function", functions.gamma),
    ("B", 2): ("the beta function", functions.beta_function),
    ("psi", 1): ("the digamma function", functions.digamma),
    ("sigma", 1): ("the logistic function", _sigmoid),
    ("Phi", 1): (
        "the standard normal distribution function",
        lambda x: (1 + functions.erf(x / functions.sqrt(2))) / 2,
    ),
}
_WORDS = {"psi": "digamma|[Gg]amma", "sigma": "sigmoid|logistic", "Phi": "[Nn]ormal|Gaussian"}


def read_applied(scope: Scope, node: Node) -> Term:
    function, below, above = scripts_of(node.children[0])
    name, items = function.text, items_of(node.children[1])
    if DOTS in items or not items:
        raise UnknownError("its arguments are not all written out")
    arguments = [scope.read(item) for item in items]
    if above == made("signed", "-", Node("number", "1")) and name in _INVERSES:
        return call(_INVERSES[name], *arguments[:1])
    if name in ("max", "min") and len(arguments) > 1:
        value = call(name, *arguments)
    elif name in _STANDARD and len(arguments) == 1 and (below == EMPTY or name == "log"):
        value = _STANDARD[name](arguments[0])
    else:
        raise UnknownError(f"derive does not know this use of {name}")
    if below != EMPTY:
        value = value / functions.log(scope.read(below))
    return value if above == EMPTY else value ** scope.read(above)


def read_call(scope: Scope, node: Node) -> Term:
    head, inside = node.children
    order = 0
    while head.kind == "label" and head.children[1] == _PRIME:
        head, order = head.children[0], order + 1
    if head.kind == "sup" and head.children[1].kind == "number":
        return scope.read(made("call", "", head.children[0], inside)) ** scope.read(
            head.children[1]
        )
    if inside.kind == "relation" and stem(head).text in ("1", "I"):
        return functions.Piecewise((ONE, read_condition(scope, inside)), (0, True))
    items = arguments_of(inside)
    if any(item.kind in ("relation", "mark") for item in items) or not items:
        raise UnknownError("its arguments are no values")
    if not order:
        return _value(scope, head, inside, None)
    if len(items) > 1:
        raise UnknownError("a prime on a function of several variables")
    point = scope.read(inside)
    said = definition_of(scope, made("call", "", head, inside))
    name = said.subject.children[1] if said else Node("letter", "t")
    variable = scope.variable(name if is_name(name) else Node("letter", "t"), "real")
    term = _value(scope, head, inside, variable)
    if term.op == "apply" and term.args == (variable,):
        return scope.applied(term.data.label, [point], term in scope.opaque, order)
    for _ in range(order - 1):
        term = Derivative(term, variable)
    return Derivative(term, variable, at=point)


def definition_of(scope: Scope, node: Node) -> Said | None:
    key = function_key(node)
    said = scope.page.said.functions.latest(key, scope.index)
    if said is None or key in scope.expanding:
        return None
    parameters = arguments_of(said.subject.children[1])
    changed = [p for p, a in zip(parameters, arguments_of(node.children[1]), strict=True) if p != a]
    if not all(mentions(said.value, p.children[0] if is_square(p) else p) for p in changed):
        return None
    is_density = stem(node.children[0]).text.lower() in ("p", "q")
    if is_density and said.subject != node and scope.page.has_several_uses(node.children[0]):
        return None
    is_own = said.index == scope.index
    return said if is_own or not scope.page.is_density(node) or scope.knows_laws() else None


def _value(scope: Scope, head: Node, inside: Node, at: Term | None) -> Term:
    """At the arguments as written, or else with `at` for the only one."""
    node, items = made("call", "", head, inside), arguments_of(inside)
    if said := definition_of(scope, node):
        return _defined(scope, said, node, at)
    if scope.page.shapes.sizes(node) and stem(head).text not in ("sigma", "relu", "ReLU"):
        raise UnknownError("it is an unknown matrix")
    arguments = [scope.read(item) for item in items] if at is None else [at]
    name = head.text.lower() if head.kind == "word" else ""
    if name in _STANDARD and len(arguments) == 1:
        return _STANDARD[name](arguments[0])
    words, function = _LETTERS.get((head.text, len(arguments)), ("", None))
    is_meant = function is not None and scope.page.says(_WORDS.get(head.text, ""))
    if function and (is_meant or not scope.choices.prefers(f"standard {head.text}", "", "")):
        scope.choices.note(f"{spelled(head)} is {words}")
        return function(*arguments)
    scope.used[head] = None
    scripts = [part for script in head.children[1:] for part in script.walk() if is_name(part)]
    varying = [p for p in scripts if p in scope.bound or p in scope.page.survey.bound]
    varying = [part for part in varying if not is_capital(part)]
    is_free = head.text in ("f", "g", "h") and all(map(is_value, items))
    label = (
        label_of(head)
        if not varying
        else Variable(spelled(replaced(head, dict.fromkeys(varying, SLOT))))
    )
    arguments += [scope.read(part) for part in dict.fromkeys(varying)]
    if not varying and at is None:
        arguments += _hidden_arguments(scope, node)
    if inside.kind == "list" and inside.text == "|":
        label = Variable(f"{label.name}[{len(arguments_of(inside.children[0]))}|]")
    is_free = is_free and function_key(node) not in scope.page.said.functions
    return scope.applied(label, arguments, is_opaque=not is_free)


def is_value(node: Node) -> bool:
    return not (is_name(node) and node.text.isupper())


def _hidden_arguments(scope: Scope, node: Node) -> list[Term]:
    """L(x) under ∂/∂θ depends on θ, if the page ever differentiates it so."""
    variables = scope.page.survey.depends.get(node, {})
    return [scope.read(name) for name in variables if name not in node.walk()]


def _defined(scope: Scope, said: Said, node: Node, at: Term | None) -> Term:
    parameters, items = arguments_of(said.subject.children[1]), arguments_of(node.children[1])
    values: dict[Node, Term] = {}
    for parameter, item in zip(parameters, items, strict=True):
        if parameter == item and at is None:
            continue
        values[parameter] = scope.read(item) if at is None else at
        if is_square(parameter):
            root = scope.read(item.children[0]) if is_square(item) else None
            values[parameter.children[0]] = (
                functions.sqrt(values[parameter]) if root is None else root
            )
        elif any(p.kind in ("sub", "accent") and stem(p) == parameter and p not in parameters
                 and scope.page.survey.split(p)[1] for p in said.value.walk()):  # fmt: skip
            raise UnknownError("the definition takes its argument apart")
    meaning = scope.expanded(said, function_key(node), values)
    shown = [values[p] if p in values else scope.read(p) for p in parameters]
    shown = [term for term in shown if term.free <= meaning.free]
    if not shown or node.children[1].text in ("|", ";"):
        return shown_as(Variable(spelled(node)), meaning)
    return shown_as(label_of(node.children[0]), meaning, *shown)


def read_delta(scope: Scope, node: Node) -> Term | None:
    """Kronecker's δ_ij, unless the page has another meaning for it."""
    key, indices = scope.page.survey.split(node)
    script = scripts_of(node)[1]
    pair = list(script.children) if script.kind in ("product", "list") else []
    if stem(node).text != "delta" or node.children[0].kind != "letter" or len(pair) != 2:
        return None
    is_declared = key in scope.page.said.values or key in scope.page.said.about
    if is_declared or not (indices or all(map(is_name, pair))):
        return None
    if not scope.choices.prefers("delta", "δ is Kronecker's delta", "δ is a family of numbers"):
        return None
    return kronecker(*map(scope.read, pair))
