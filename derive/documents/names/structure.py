"""What applies to what: the scope of functions, sums, integrals and derivatives in a product.

It gives a tree with these kinds besides, and with no operator left in a product:

kind        text            children
call                        a name, perhaps with primes or a power; what its brackets hold
apply                       a function such as log, with its scripts; the argument
over        "sum", "lim"    the sign with its scripts; the body
integral                    the sign with its scripts; the body; what follows the d
derivative  "d", "partial"  the body; the variable; the order
label                       a name; a superscript that is part of it
transpose                   the matrix
binary      "odot", ...     left, right
"""

from derive.documents.names.applying import at_point
from derive.documents.names.choices import Choices
from derive.documents.names.differentials import (
    Run,
    closing_differential,
    derivative_parts,
    is_differential,
    with_whole_integrands,
)
from derive.documents.names.dots import sum_without_dots, without_dots
from derive.documents.names.forms import INVERSE, PRIME, bracketed, called
from derive.documents.names.laws import UNIFORM
from derive.documents.names.statistics import ENERGY, call_to
from derive.documents.names.usage import Usage
from derive.documents.syntax.nodes import CHAIN, EMPTY, SLOT, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    all_names,
    is_slope_of_name,
    joined,
    letter,
    lowered,
    made,
    mentions,
    variables_under,
    with_children,
)

_TIMES = ("cdot", "times")
OPTIMA = ("max", "min", "sup", "inf", "argmax", "argmin", "arg")
_TRANSPOSES = (Node("word", "T"), Node("mark", "top"), Node("word", "t"), letter("T"))
_TAGS = ("new", "old", "true", "opt", "prev", "next", "init", "ref", "best", "test", "train", "out")
_WORD_FUNCTIONS = {"trace": "tr", "Trace": "tr", "logdet": "logdet", "diag": "diag"}


class Structure:
    def __init__(self, usage: Usage, choices: Choices) -> None:
        self.usage, self.choices = usage, choices
        self._done: dict[int, tuple[Node, Node]] = {}  # each scope that is tried looks again

    def of(self, node: Node) -> Node:
        if id(node) not in self._done:
            self._done[id(node)] = node, self._structured(node)
        return self._done[id(node)][1]

    def _structured(self, node: Node) -> Node:
        if node.kind in ("call", "apply"):
            return node
        if node.kind == "product":
            return self._product(list(node.children))
        if node.kind == "fraction" and derivative_parts(node):
            return self._product([node])
        if node.kind == "sum":
            terms = _with_signed_bodies(node.children)
            if not terms[1:]:
                return self.of(terms[0])
            return self._sum(with_whole_integrands(with_children(node, *terms)))
        node = with_children(node, *map(self.of, node.children))
        if node.kind == "relation" and node.text == "sim":  # z ~ q(· | x)
            return node.replaced({SLOT: node.children[0]})
        if node.kind == "accent" and node.children[0].kind in ("sub", "sup", "label"):
            base, script = (inner := node.children[0]).children
            is_variance = base.stem.text in ("sigma", "s", "tau") and node.text != "bar"
            if base.is_name and (inner.kind != "sup" or is_variance):
                return with_children(inner, self.of(with_children(node, base)), script)
        if node.kind == "sub" and node.children[0].children[1:] == (PRIME,):  # f'_X is f_X'
            inner = self.of(with_children(node, node.children[0].children[0], node.children[1]))
            return made("label", "", inner, PRIME)
        root = node.children[0] if node.kind == "sub" else EMPTY
        if root.kind == "root" and len(root.children) == 1 and root.children[0].is_name:
            return with_children(root, with_children(node, *root.children, node.children[1]))
        if node.kind == "postfix" and node.text == "'" and node.children[0].is_name:
            return made("label", "", node.children[0], PRIME)
        return self._raised(*node.children) if node.kind == "sup" else node

    def _raised(self, base: Node, script: Node) -> Node:
        if base.stem.kind in ("big", "function"):
            return made("sup", "", base, script)
        is_entry = base.kind == "sub" and base.children[0].is_group and base.below.children[1:]
        if is_entry and (script == INVERSE or script in _TRANSPOSES):  # (XᵀX)⁻¹_jj
            return made("sub", "", bracketed(self._raised(base.children[0], script)), base.below)
        if script in _TRANSPOSES and self._is_transposed(base, script):
            return made("transpose", "", base)
        if script.kind == "signed" and script.text == "-" and script.children[0] in _TRANSPOSES[:2]:
            return made("transpose", "", made("sup", "", base, INVERSE))
        if (word := "".join(one.text for one in script.factors)) in _TAGS:
            script = Node("word", word, (), script.start, script.end)
        first, *rest = script.factors
        is_first = script.text == "0" and base in self.usage.starred
        if is_first or (base in self.usage.layered and self._is_layer(base, script)):
            return made("label", "", base, script)
        if base.is_name and base != letter("e") and self._is_label(first):
            named = made("label", "", base, first)
            if not rest or rest[0] in _TRANSPOSES or rest[0].kind == "number":
                return self._raised(named, joined(rest)) if rest else named
        return made("sup", "", base, script)

    def _is_transposed(self, base: Node, script: Node) -> bool:
        if script.kind != "letter":
            return True
        if base.kind == "number" or base == letter("e"):
            return False
        if script not in self.usage.values or base.is_capital or base.has_style("mathbf"):
            return True
        is_rate = base.stem.text in ("gamma", "rho", "lambda", "alpha")
        return self.choices.prefers("T", "^T transposes", "^T is a power", usually=not is_rate)

    def _is_layer(self, base: Node, script: Node) -> bool:
        first = script.children[0] if script.kind == "sum" else script
        is_count = first.kind == "number" or first.text in ("l", "ell", "L")
        ways = "a superscript is a label", "a superscript is a power"
        is_usual = base not in self.usage.unraised
        return is_count and self.choices.prefers("layer", *ways, usually=is_usual, is_fair=False)

    def _is_label(self, script: Node) -> bool:
        if script.kind != "bracket" or script.text not in ("()", "[]"):
            is_mark = script.kind == "mark" and script.text != "infty"
            return is_mark or (script.kind == "word" and script not in _TRANSPOSES)
        inner = script.children[0]
        if inner.kind == "sum" and inner.children[-1].children[:1] == (UNIT,):
            is_step = inner.children[0].text in ("t", "i", "l", "ell", "k")
            words = "a superscript in brackets is"
            return self.choices.prefers(
                "label", f"{words} a label", f"{words} a power", usually=is_step
            )
        return inner.is_name or inner.kind in ("number", "list")

    def _sum(self, node: Node) -> Node:
        """A sum sign reaches over later terms that hold its index."""
        if node.kind != "sum":
            return self.of(node)
        terms = [self.of(term) for term in node.children]
        for place in reversed(range(len(terms) - 1)):
            terms[place:] = _absorbing(terms[place], terms[place + 1 :])
        terms = sum_without_dots(terms)
        return with_children(node, *terms) if len(terms) > 1 else terms[0]

    def _product(self, run: Run) -> Node:
        done: Run = []
        sign = ""  # between two vectors, a dot and a cross differ
        while run:
            if run[0].kind != "operator":
                unit, run = self._unit(run)
                done.append(unit)
            elif run[0].text in _TIMES or len(run) == 1:
                sign, run = max(sign, run[0].text), run[1:]
            elif run[0].text == "/":
                below, run = self._divisor(run[1:], done)
                done = [made("fraction", "", joined(done), below)]
            else:
                return made("binary", run[0].text, joined(done), self._product(run[1:]))
        done = _with_chains(without_dots("prod", done))
        if done[1:] and done[-1].text in ("bits", "nats") and not all_names(*done[:-1]):
            done.pop()
        return made("product", sign, *done) if done[1:] else joined(done)

    def _divisor(self, run: Run, above: Run) -> tuple[Node, Run]:
        first, rest = self._unit(run)
        more, after = self._adjacent(rest)
        words = "after a slash, the divisor is"
        is_half = first.kind == "number" and [n.kind for n in above] == ["number"]
        if more and self.choices.prefers(
            f"slash {spelled(joined([first, *more]))}",
            f"{words} the whole product",
            f"{words} one factor",
            usually=not is_half,
        ):
            return joined([first, *more]), after
        return first, rest

    def _adjacent(self, run: Run) -> tuple[Run, Run]:
        """The plain factors that stand side by side at the start."""
        units = []
        while run and run[0].stem.kind not in ("operator", "function", "big"):
            if derivative_parts(run[0]) or run[0].stem.text in ("E", "Var"):
                break
            unit, run = self._unit(run)
            units.append(unit)
        return units, run

    def _unit(self, run: Run) -> tuple[Node, Run]:
        """The first factor with all that it applies to, and the rest."""
        first, rest = run[0], run[1:]
        core = first.unscripted
        if rest and (applied := at_point(first, rest[0].unscripted, self.usage, self.choices)):
            return self._rescripted(rest[0], self._inside_calls(applied)), rest[1:]
        if parts := derivative_parts(first):
            return self._derivative(*parts, rest)
        if core.kind == "word" and core.text in _WORD_FUNCTIONS and first == core:
            first = core = Node("function", _WORD_FUNCTIONS[core.text], (), core.start, core.end)
        if first == Node("function", "arg") and rest[1:] and rest[0].stem.text in ("max", "min"):
            whole = Node("function", f"arg{rest[0].stem.text}")
            return self._unit([rest[0].replaced({rest[0].stem: whole}), *rest[1:]])
        if not rest or rest[0].kind == "operator":
            return self.of(first), rest
        if first in (letter("Delta"), Node("word", "d")) and rest[0].unscripted.is_name:
            core = rest[0].stem  # the two are one name
            word = Node("word", spelled(first) + spelled(core), (), first.start, core.end)
            return self._unit([rest[0].replaced({core: word}), *rest[1:]])
        if core.kind == "big":
            return self._big(first, rest)
        if core.kind == "function" and core.text == "Pr":
            first = first.replaced({core: Node("word", "Pr", (), core.start, core.end)})
        elif core.kind == "function":
            return self._function(first, rest)
        bracket = rest[0].unscripted
        is_mean = first.stem.text == "E" and (
            first.has_style("mathbb") or first.stem.kind == "word" or _has_law(first)
        )
        is_call = bracket.is_group and (is_mean or self.usage.is_call(first, bracket, self.choices))
        if is_call and first.stem.text == "E" and self._is_averaged_whole(rest):
            is_mean = True
        elif is_call:
            is_set = bracket.text == "{}" and first.stem.text in UNIFORM
            inside = self.of(bracket if is_set else bracket.children[0])
            if first.stem.text in ("p", "P", "Pr", "H"):
                inside = _without_capitals(inside)
            if first.stem in self.usage.joints and _is_named_for(first, inside):
                return self._rescripted(rest[0], called(letter("p"), inside)), rest[1:]
            if first.text == "prod" and len(chain := _with_chains(inside.items())) == 1:
                return chain[0], rest[1:]
            if self.usage.has_energy and core == letter("E") and bracket.text == "()":
                first = first.replaced({core: ENERGY})
            return self._rescripted(rest[0], call_to(self.of(first), inside)), rest[1:]
        if is_mean:
            body, rest = self._unit(rest)
            more, rest = self._adjacent(rest)
            return call_to(self.of(first), joined([body, *more])), rest
        return self.of(first), rest

    def _inside_calls(self, node: Node) -> Node:
        if node.kind != "call":
            return self.of(node)
        return called(node.head, self._inside_calls(node.inside))

    def _is_averaged_whole(self, rest: Run) -> bool:
        """Statisticians write E(X − μ)² and E(X − μ)(Y − ν) for the means of the products."""
        bracket, script = rest[0].unscripted, rest[0].above
        following = rest[1].unscripted if rest[1:] else EMPTY
        is_product = following.is_group and following.text == bracket.text
        is_power = script.kind == "number" or (script.kind == "letter" and script.text != "T")
        if bracket.children[0].kind != "sum" or not (is_product or is_power):
            return False
        ways = "E applies to the whole power or product", "E applies to its bracket alone"
        return self.choices.prefers(f"mean {spelled(bracket)}", *ways, usually=bracket.text == "()")

    def _rescripted(self, scripted: Node, core: Node) -> Node:
        """The scripts of a bracket, put on `core`."""
        if scripted.kind not in ("sub", "sup", "postfix"):
            return core
        base = self._rescripted(scripted.children[0], core)
        scripts = [self.of(script) for script in scripted.children[1:]]
        if scripted.kind == "sup":
            return self._raised(base, scripts[0])
        return made(scripted.kind, scripted.text, base, *scripts)

    def _function(self, head: Node, rest: Run) -> tuple[Node, Run]:
        name, bracket = head.stem.text, rest[0].unscripted
        if name in OPTIMA and (head.below != EMPTY or name.startswith("arg")):
            return made("over", name, self.of(head), self._product(rest)), []
        is_log = name in ("log", "ln")
        if is_log and self.usage.has_lognormal and rest[1:] and spelled(rest[0]) == "𝓝":
            return self._unit([Node("word", "LogNormal", (), head.start, rest[0].end), *rest[1:]])
        if bracket.is_group:
            is_inside = is_log and rest[0].kind == "postfix"
            if is_log and rest[0].kind == "sup":
                is_inside = self.choices.prefers(
                    f"power {spelled(rest[0])}",
                    "log(x)^n is the logarithm of a power",
                    "log(x)^n is a power of the logarithm",
                    usually=rest[0].children[1].text != "2",
                )
            if not is_inside:
                applied = made("apply", "", self.of(head), self.of(bracket.children[0]))
                return self._rescripted(rest[0], applied), rest[1:]
        argument, rest = self._unit(rest)
        more, after = self._adjacent(rest)
        if is_log and after[1:] and self._takes_next(name, joined([argument, *more]), after[0]):
            last, after = self._unit(after)
            return made("apply", "", self.of(head), joined([argument, *more, last])), after
        if after[1:] and after[0].text == "/" and after[1].stem.kind != "function":
            below, after = self._unit(after[1:])
            wide = made("fraction", "", joined([argument, *more]), below)
        else:
            wide = joined([argument, *more])
        if wide != argument and self.choices.prefers(
            f"scope {spelled(wide)}",
            f"{name} applies to all of {spelled(wide)}",
            f"{name} applies to {spelled(argument)} alone",
            usually=(is_bare := argument.kind not in ("fraction", "call", "bracket")),
            is_fair=not is_bare,
        ):
            argument, rest = wide, after
        return made("apply", "", self.of(head), argument), rest

    def _takes_next(self, name: str, argument: Node, following: Node) -> bool:
        """log (1/Z) exp(−E) and log (1/k) Σ w are mostly logs of products, unlike log (a/b) Σ w."""
        is_kernel = following.stem.text in ("exp", "prod")
        if not is_kernel and following.stem.text not in ("sum", "int"):
            return False
        return self.choices.prefers(
            f"kernel {spelled(argument)}",
            f"{name} applies to the whole product after it",
            f"{name} applies to {spelled(argument)} alone",
            usually=is_kernel or (argument.kind == "fraction" and argument.children[0] == UNIT),
        )

    def _big(self, head: Node, rest: Run) -> tuple[Node, Run]:
        name, (_, below, above) = head.stem.text, head.scripts
        if name in ("nabla", "partial"):
            return self._derivative(name, [], [(below, UNIT if above == EMPTY else above)], rest)
        if name in ("int", "iint", "iiint"):
            return self._integral(head, rest)
        if name in ("sum", "prod") and _binds_each(items := below.items()):  # Σ_{i=1, j=1}
            signs = [head.replaced({below: item}) for item in items]
            return self._big(signs[0], [*signs[1:], *rest])
        sign, units = self.of(head), self._product(rest).factors
        indices = variables_under(sign)
        holding = (p + 1 for p, unit in enumerate(units) if any(mentions(unit, i) for i in indices))
        end = max(holding, default=1)
        if name != "prod" or end == len(units):
            return made("over", name, sign, joined(units)), []
        is_repeated = units[end].kind == "over"
        if is_repeated or self.choices.prefers(
            f"scope {spelled(joined(units))}",
            "Π ends at the last factor that holds its index",
            "Π takes every factor after it",
        ):
            return joined([made("over", name, sign, joined(units[:end])), *units[end:]]), []
        return made("over", name, sign, joined(units)), []

    def _integral(self, head: Node, rest: Run) -> tuple[Node, Run]:
        if head.stem.text != "int" and head.kind != "big":
            return made("over", "iint", self.of(head), self._product(rest)), []
        if head.stem.text != "int":
            single = Node("big", "int", (), head.start, head.end)
            return self._unit([single] * (len(head.stem.text) - 2) + rest)
        body, variable, rest = closing_differential(rest)
        inner = self._product(body) if body else UNIT
        return made("integral", "", self.of(head), inner, self.of(joined(variable))), rest

    def _derivative(
        self, style: str, body: Run, variables: list[tuple[Node, Node]], rest: Run
    ) -> tuple[Node, Run]:
        if body or not rest:
            inner = self._product(body)
        else:
            rest = rest[rest[0].kind == "operator" :]
            inner, after = self._unit(rest)
            stops = (p for p, n in enumerate(after) if derivative_parts(n) or is_differential(n))
            end = next(stops, len(after))
            is_named = inner.kind in ("call", "apply", "transpose") or inner.is_name
            is_named &= all(inner.stem != variable.stem for variable, _ in variables)
            is_closed = rest[0].is_group or (style == "nabla" and is_named)
            # To read d/dx u v as u′v would only make a well-known slip true.
            if any(n.kind != "operator" for n in after[:end]) and (
                not (is_closed or after[0].kind == "operator")
                or self.choices.prefers(
                    f"derivative {spelled(inner)}",
                    "the derivative applies to the whole product after it",
                    f"the derivative applies to {spelled(inner)} alone",
                    usually=not is_closed,
                    is_fair=is_closed,
                )
            ):
                inner, after = self._product(rest[: len(rest) - len(after) + end]), after[end:]
            rest = after
        is_of_call = inner.kind in ("transpose", "sup") and inner.children[0].kind == "call"
        if style == "nabla" and is_of_call and self._is_outside(inner, variables[0]):  # ∇f(x)ᵀ
            whole = self._derivative(style, [inner.children[0]], variables, [])[0]
            return made(inner.kind, "", whole, *inner.children[1:]), rest
        for variable, order in reversed(variables):
            if variable == EMPTY and inner.kind == "call" and inner.children[1].kind != "list":
                variable = inner.children[1]
            inner = made("derivative", style, inner, self.of(variable), self.of(order))
        return inner, rest

    def _is_outside(self, power: Node, by: tuple[Node, Node]) -> bool:
        """Whether the script of ∇f(x)ᵀ, ∇²f(x)⁻¹ or ∇f(x)² is on the gradient."""
        if power.kind == "transpose" or (power.above == INVERSE and by[1] != UNIT):
            return True
        ways = "the power is of the gradient", "the gradient is of the power"
        return by[0] == EMPTY and self.choices.prefers("gradient", *ways)


def _binds_each(items: Run) -> bool:
    names = [item.children[0] for item in items if item.text in ("=", "in")]
    is_plain = all(name.is_name and name.kind != "sub" for name in names)
    return is_plain and 1 < len(items) == len(set(names))


def _is_named_for(head: Node, inside: Node) -> bool:
    """As f_{X,Y}(x, y) is for its arguments."""
    capitals = head.children[1].items() if head.kind == "sub" else []
    return [*map(lowered, capitals)] == inside.items() != capitals


def _with_chains(factors: Run) -> Run:
    """∂L/∂u ∂u/∂v as one factor."""
    done: Run = []
    for factor in factors:
        links = list(done[-1].children) if done and done[-1].text == CHAIN else done[-1:]
        is_chain = links and is_slope_of_name(links[-1]) and is_slope_of_name(factor)
        if is_chain and links[-1].children[1] == factor.children[0]:
            done[-1] = made("product", CHAIN, *links, factor)
        else:
            done.append(factor)
    return done


def _has_law(head: Node) -> bool:
    return any(part.kind in ("relation", "bracket") for part in head.below.walk())


def _with_signed_bodies(terms: tuple[Node, ...]) -> Run:
    """In Σ −x or ∫ −x dx, the sign is the body's own."""
    done: Run = []
    for term in terms:
        last = done[-1].unsigned if done else EMPTY
        is_open = last.factors[-1].stem.text in ("sum", "int", "lim", *OPTIMA)
        if term.kind != "signed" or not is_open:
            done.append(term)
            continue
        sign = bracketed(with_children(term, UNIT))
        whole = joined([*last.factors, sign, *term.children[0].factors])
        done[-1] = with_children(done[-1], whole) if done[-1].kind == "signed" else whole
    return done


def _absorbing(term: Node, later: Run) -> Run:
    """The term and those after it, once the sum sign that it ends with has taken its own."""
    if term.kind == "signed" or (term.kind == "product" and term.children):
        last, *rest = _absorbing(term.children[-1], later)
        return [with_children(term, *term.children[:-1], last), *rest]
    if term.kind == "derivative":
        body, *rest = _absorbing(term.children[0], later)
        return [with_children(term, body, *term.children[1:]), *rest]
    if term.kind != "over" or term.text not in ("sum", *OPTIMA) or term.children[1].is_group:
        return [term, *later]
    body, *later = _absorbing(term.children[1], later)
    indices = variables_under(term.children[0])
    holding = (p + 1 for p, n in enumerate(later) if any(mentions(n, i) for i in indices))
    count = max(holding, default=0)
    count = len(later) if term.text.startswith("arg") else count
    whole = made("sum", "", body, *later[:count]) if count else body
    return [with_children(term, term.children[0], whole), *later[count:]]


def _without_capitals(node: Node) -> Node:
    """Pr(X = x | Y = y) is Pr(x | y)."""
    if node.kind == "list":
        return with_children(node, *map(_without_capitals, node.children))
    is_event = node.text == "=" and node.children[0].is_capital
    return node.children[1] if is_event and lowered(node.children[0]) == node.children[1] else node
