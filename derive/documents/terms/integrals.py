"""Integrals over stated, usual or unknown ranges; antiderivatives; evaluated brackets."""

from collections.abc import Container, Sequence

from derive.documents.names.laws import is_law
from derive.documents.names.randomness import bodies_of
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import nodes_in, raised
from derive.documents.terms.derivatives import point_of, variable_in
from derive.documents.terms.facts import drawn, ends_of, named_law
from derive.documents.terms.scope import Average, Scope, UnknownError, shown_as
from derive.language.binding import fresh, subterms
from derive.language.calculus import Derivative, Integral, Limit
from derive.language.terms import ONE, ZERO, Term, Variable, infinity_sign, oo

_SCALING = ("neg", "div", "named", "sum", "integral")  # zero where their first argument is


def read_integral(scope: Scope, node: Node) -> Term:
    sign, body, differential = node.children
    _, below, above = sign.scripts
    if differential == scope.indefinite and sign.kind == "big":
        return _antiderivative(scope, node)
    is_process = differential.is_capital or above.text in ("t", "T")
    if is_process and differential.below.text in ("s", "t", "u", "tau") and above != EMPTY:
        raise UnknownError("its limits are those of the time in a process")
    name = differential if differential.is_name else variable_in(scope, differential, sign)
    sizes = scope.sizes(name)
    is_abstract = sizes and (sizes[1] is not ONE or _is_argument(body, name))
    is_point = (scope.view.is_point(name) or is_abstract) and above == EMPTY
    variable = scope.variable(name, "point" if is_point else None if sizes else "real")
    with scope.binding({name: variable}, Average(variable, (name,))):
        integrand = scope.read(body)
        if name != differential:
            integrand = integrand * Derivative(scope.read(differential), variable)
    if above != EMPTY:
        lower = below.children[1] if below.kind == "relation" else below
        return Integral(integrand, (variable, _end(scope, lower), _end(scope, above)))
    is_usual = below == EMPTY or is_space_of(name, below)  # ∫, ∫_x or ∫_𝒳
    is_real = variable.data.kind == "real"
    if is_usual and is_real and (ends := support_of(scope, name, integrand, variable)):
        return Integral(integrand, (variable, *ends))
    is_dense = not is_real or _has_density(integrand, variable)
    half = _half_line(below)
    if (is_dense and is_usual) or (_is_real_space(below) and _is_unmarked(below)):
        return Integral(integrand, variable)
    if half and is_real:
        return Integral(integrand, (variable, *half))
    return _over_unknown_range(scope, integrand, variable, name, below)


def is_space_of(name: Node, space: Node) -> bool:
    """As 𝒳 and Ω hold every x. With a script, such as that of 𝒳₀ or 𝒳*, it is only a region."""
    is_named = space.stem.text.lower() in ("omega", name.stem.text.lower())
    return space == name or (is_named and _is_unmarked(space))


def _is_unmarked(space: Node) -> bool:
    """But for a dimension."""
    core, below, above = space.scripts
    is_sized = above.kind != "mark" and above.stem.text not in ("c", "C", "complement")
    return below == EMPTY and core.kind in ("letter", "styled", "word") and is_sized


def _is_real_space(space: Node) -> bool:
    """A plain R or 𝓡 is a region, unless it has a dimension."""
    is_styled = space.has_style("mathbb", "mathbf") or space.stem.kind == "word"
    return space.stem.text == "R" and (is_styled or space.above != EMPTY)


def _half_line(space: Node) -> tuple[Term, Term] | None:
    marks = {part.text for script in space.children[1:] for part in script.walk()} - {"", "0"}
    if space.stem.text != "R" or space.children[:1] != (space.unscripted,) or not marks:
        return None
    if marks <= {"+", ">", ">="}:
        return ZERO, oo
    return (-oo, ZERO) if marks <= {"-", "<", "<="} else None


def support_of(scope: Scope, name: Node, body: Term, variable: Term) -> tuple[Term, Term] | None:
    """That of a named density in the body, or of the law that the page gives the variable."""
    laws = [p.args[0] for p in subterms(body) if p.op == "density" and p.args[1] is variable]
    laws = [law for law in laws if variable not in law.free]
    if not laws and not _has_density(body, variable) and (said := drawn(scope, name, raised(name))):
        laws = [named_law(scope, said.value)]
    if not laws or laws[0].data[0].variable.data.kind != variable.data.kind:
        return None
    supports = list(dict.fromkeys(map(ends_of, laws)))
    covering = (ends for ends in supports if _is_confined(body, variable, ends))
    return next(covering, None) if supports[1:] else supports[0]


def _is_confined(term: Term, variable: Term, ends: tuple[Term, Term]) -> bool:
    """To this support, as a product is by one factor, but a mixture only by all its parts."""
    if term.op == "density":
        return term.args[1] is variable and ends_of(term.args[0]) == ends
    parts = term.args if term.op in ("add", "mul") else term.args[: term.op in _SCALING]
    found = (_is_confined(part, variable, ends) for part in parts)
    return all(found) if term.op == "add" else any(found)


def _is_argument(body: Node, name: Node) -> bool:
    calls = (node for node in body.walk() if node.kind == "call" and not is_law(node))
    return any(name in call.inside.arguments for call in calls)


def _over_unknown_range(
    scope: Scope, integrand: Term, variable: Term, name: Node, below: Node
) -> Term:
    text = spelled(name)
    is_share = any(p.op == "pow" and p.args[0] is ONE - variable for p in subterms(integrand))
    if below == EMPTY and is_share and scope.choices.guess(f"{text} runs from 0 to 1"):
        return Integral(integrand, (variable, 0, 1))
    if below == EMPTY and any(part.op == "exp" for part in subterms(integrand)):
        ways = f"{text} runs over the real line", f"{text} runs over the positive numbers"
        is_logged = any(p.op in ("pow", "log") and p.args[0] is variable and p.args[-1].free
                        for p in subterms(integrand))  # fmt: skip
        way = scope.choices.choose(f"range {text}", *(ways[::-1] if is_logged else ways))
        if scope.choices.guess(ways[way != is_logged]):
            return Integral(integrand, (variable, 0 if way != is_logged else -oo, oo))
    label = Variable(f"𝟙[{spelled(below) or f'the range of {text}'}]")
    moving = {*scope.bound, *scope.view.moving} - {name}
    others = [scope.argument(part) for part in dict.fromkeys(below.walk()) if part in moving]
    scope.labelled |= set(below.names()) - moving - {name}
    return Integral(integrand * scope.applied(label, [variable, *others]), variable)


def _has_density(integrand: Term, variable: Term) -> bool:
    """Then its support settles the range."""
    return any(
        (part.op == "density" and variable in part.args[1].free)
        or (part.op == "apply" and part.data.is_density and variable in integrand.free)
        for part in subterms(integrand)
    )


def _end(scope: Scope, node: Node) -> Term:
    """(∞ − μ)/σ is ∞, for a positive σ."""
    end = scope.read(node)
    sign = _infinite(end)
    return end if not sign else oo if sign > 0 else -oo


def _infinite(term: Term) -> int:
    if term.op in ("add", "mul", "div", "neg"):
        sign = sum(map(_infinite, term.args[:1] if term.op == "div" else term.args))
        return -sign if term.op == "neg" else sign
    return int(term is oo)


def read_evaluated(scope: Scope, body: Node, below: Node, above: Node) -> Term:
    """[F]_a^b, or F|_{x=a}."""
    ends = [end for end in (above, below) if end != EMPTY]
    named = [end.children[0] for end in ends if end.kind == "relation" and end.text == "="]
    ends = [end.children[-1] if end.kind == "relation" else end for end in ends]
    if len(ends) == 1 and not named:
        raise UnknownError("it does not say which variable is meant")
    name = named[0] if named else variable_in(scope, body, Node("list", ",", tuple(ends)))
    values = []
    for end in (_end(scope, end) for end in ends):
        variable = scope.variable(name, "real") if infinity_sign(end) else end
        with scope.binding({name: variable}, is_substitution=variable is end):
            value = scope.read(body)
        values.append(Limit(value, variable, end) if infinity_sign(end) else value)
    return values[0] - values[1] if values[1:] else values[0]


def indefinite_variable(trees: Sequence[Node], densities: Container[Node]) -> Node | None:
    """The x of an ∫ … dx without limits, if the statement also has x outside it."""
    for node in nodes_in(trees, "integral"):
        sign, body, name = node.children
        calls = (part for part in body.walk() if part.kind == "call")
        is_weighted = any(is_law(call) or call.head in densities for call in calls)
        if sign.kind == "big" and name.kind == "letter" and not is_weighted:
            values = [tree for tree in trees if not bodies_of(tree) and tree.kind != "call"]
            if any(_stands_free(tree, name) for tree in values):
                return name
    return None


def _stands_free(node: Node, name: Node) -> bool:
    if node.kind in ("integral", "over", "sub", "evaluated") or bodies_of(node):
        return False
    return node == name or any(_stands_free(child, name) for child in node.children)


def read_slope(scope: Scope, node: Node, name: Node) -> Term:
    """The derivative of one side of an equation between antiderivatives."""
    scope.choices.note(f"the sides are compared up to a constant, by derivatives in {name.text}")
    point = point_of(scope, name)
    scope.indefinite, variable = name, fresh(point, point.free)
    with scope.binding({name: variable}):
        return Derivative(scope.read(node), variable, at=point)


def _antiderivative(scope: Scope, node: Node) -> Term:
    """Its tangent, which is all that a derivative sees."""
    _, body, name = node.children
    variable, point = scope.bound[name], scope.symbol(name)
    with scope.binding({name: point}):
        slope = scope.read(body)
    height = Term("symbol", (), Variable(f"∫ {spelled(body)} d{spelled(name)}"))
    return shown_as(height.data, height + slope * (variable - point))
