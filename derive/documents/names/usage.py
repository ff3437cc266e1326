"""Which names a page calls, and which it uses as values."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import pairwise

from derive.documents.names.choices import Choices
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, is_name, letter, names_in, nodes_in, weights_of

_FUNCTION_LETTERS = {*"fghFGLJ", "phi", "varphi", "psi", "Phi", "ell", "Gamma", "sigma"}
_LAYERS = {*"wWabhzUV", "delta"}
_COUNTS = {"n", "N"}
_OF_MEANS = ("E", "int", "p", "P", "Pr", "f")
_OPERATOR_LETTERS = {*"EHhDVP"}


def _is_head(node: Node) -> bool:
    return node.unscripted.is_name or node.stem == Node("number", "1") != node.unscripted


def _is_plain(argument: Node) -> bool:
    """Nobody brackets this to multiply by it."""
    argument = argument.children[0] if argument.text == "'" else argument
    is_named = argument.is_name or (argument.kind == "sup" and argument.children[1].is_group)
    return is_named or argument.kind in ("list", "relation")


def is_point(argument: Node) -> bool:
    """After a prime or a derivative, a number in brackets is no factor either."""
    return _is_plain(argument) or argument.kind == "number"


def _is_log_of_law(node: Node) -> bool:
    match node.children:
        case Node("function", "ln" | "log"), head, Node("bracket", "()", (inside,)):
            return head.stem.text == "N" and len(inside.arguments) == 2
    return False


def _is_joint(node: Node) -> bool:
    is_density = node.kind == "sub" and node.children[0].text in ("f", "p")
    script = node.children[1] if is_density else node
    return is_density and script.text == "," and all(one.is_capital for one in script.children)


def _arguments_of_energy(factors: Sequence[Node]) -> set[Node]:
    """The names in round brackets after a plain E."""
    calls = (b for e, b in pairwise(factors) if e.unscripted == letter("E") and b.text == "()")
    listed = (bracket.children[0].arguments for bracket in calls)
    return next((set(names) for names in listed if all(map(is_name, names))), set())


def _has_energy(node: Node) -> bool:
    """As exp(−βE(x)) has."""
    is_exponential = node.children[:1] in ((letter("e"),), (Node("function", "exp"),))
    negated = (one.children[0] for one in nodes_in([node] * is_exponential, "signed"))
    names = (name for one in negated for name in _arguments_of_energy(one.factors))
    return any(not name.is_capital for name in names)


def _is_unraised(name: Node, node: Node) -> bool:
    """Whether the name stands there with no superscript, so that it can have powers."""
    is_raised = node.kind == "sup" and node.children[0] == name
    return node == name or any(_is_unraised(name, child) for child in node.children[is_raised:])


class Usage:
    def __init__(self, operands: Iterable[Node], functions: Iterable[Node] = ()) -> None:
        self.functions = set(functions)  # said to be so
        self.described: set[Node] = set()  # in any words, which may mean a function
        self.called: set[Node] = set()
        self.calls: set[tuple[Node, Node]] = set()  # each head with a plain argument
        self.near: set[Node] = set()  # the values of the statement in hand
        self.values: set[Node] = set()
        self.layered: set[Node] = set()  # nobody writes w¹ or w^l for a power
        self.unraised: set[Node] = set()  # those of them that the statement in hand has alone too
        self.has_lognormal = False  # written ln N(μ, σ²)
        self.has_energy = False  # E(x) is a function's value
        self.starred: set[Node] = set()  # beside x*, x⁰ is the first iterate
        self.joints: set[Node] = set()  # the f of f_{X,Y}, of which f_X is a marginal
        for operand in operands:
            self.joints |= {node.children[0] for node in operand.walk() if _is_joint(node)}
            self.has_lognormal |= _is_log_of_law(operand)
            if letter("E") in operand.names():
                self.has_energy |= any(map(_has_energy, operand.walk()))
            self.starred |= {n.children[0] for n in operand.walk() if n.above.text == "*"}
            if not operand.is_name:  # alone, a function is as likely to be meant
                self._look(operand)

    def within(self, operands: Sequence[Node]) -> "Usage":
        view = copy(self)
        view.unraised = {n for n in self.layered if any(_is_unraised(n, one) for one in operands)}
        view.near = Usage(operands).values
        return view

    def hear_of(self, node: Node, is_of_layers: bool) -> None:
        """A name in prose: "the inputs x¹ and x²", or "z² is the output of the second layer"."""
        if node.kind == "sup" and node.children[0].is_name and node.children[1].kind == "number":
            base, script = node.children
            is_first = script.text == "1" and not base.is_capital and base.text != "ell"
            if is_first or (is_of_layers and base.stem.text in _LAYERS):
                self.layered.add(base)

    def hear_equation(self, subject: Node, value: Node) -> None:
        """No mean of x is a formula in x itself, but for that of a constant."""
        names = _arguments_of_energy(subject.factors) if len(subject.factors) == 2 else set()
        signs = (part for part in nodes_in([value], "sub") if part.stem.kind == "big")
        is_mean = any(part.text in _OF_MEANS for part in value.walk()) or value in names
        if not is_mean and names.isdisjoint(all_names(*signs)):
            self.has_energy |= not names.isdisjoint(names_in(value))

    def _look(self, node: Node) -> None:
        if node.is_name:
            self.values.add(node)
            return
        is_layer = node.kind == "sup" and node.children[1].text in ("1", "l", "ell")
        if is_layer and node.stem.text in _LAYERS and node.children[0].is_name:
            self.layered.add(node.children[0])
        is_marked = node.kind == "sub" or (node.kind == "sup" and node.children[1].text == "T")
        children = node.children[:1] if is_marked else node.children
        for child, following in zip(children, [*children[1:], None], strict=False):
            bracket = following.unscripted if following and node.kind == "product" else child
            if not (bracket.is_group and _is_head(child)):
                if node.kind != "list" or not child.is_name:
                    self._look(child)
            elif _is_plain(bracket.children[0]) and child.kind != "sup":
                self.called.add(child.children[0] if child.kind == "postfix" else child)
                self.calls.add((child, bracket.children[0]))

    def is_call(self, head: Node, bracket: Node, choices: Choices) -> bool:
        """Whether `head` is applied to the bracket that follows it, or multiplies it."""
        if not _is_head(head):
            return False
        inner, core = bracket.children[0], head.stem
        if inner.kind in ("list", "relation") or head.has_style("mathbb", "mathcal"):
            return True
        if head.kind in ("sup", "postfix"):  # f'(x), f⁻¹(x) and f²(x), but not σ²(a + b)
            base = head.children[0]
            if head.text == "'" and is_point(inner):
                return True
            tag = "".join(part.text for part in head.children[-1].factors)
            is_usual = core.text in ("f", "g", "h", "pi", "p", "q")
            if tag in ("*", "new", "old") and (base in self.called or is_usual):
                return True
            if _is_plain(inner) and head.children[-1].is_name and head.children[-1].text != "T":
                return bracket.text == "()"  # v^π(s)
            is_known = base in self.called or core.text in _FUNCTION_LETTERS or core.kind == "word"
            values = self.near if base in self.called and _is_plain(inner) else self.values
            return is_known and base not in values and self.is_call(base, bracket, choices)
        if any(part.kind == "postfix" for part in head.walk()):
            return True
        if head in self.functions and head not in self.near and bracket.text == "()":
            return True
        is_value, is_called = head in self.values, head in self.called or head in self.functions
        # The σ of σ(a − b) may be a function here, though it is a number elsewhere.
        is_called |= is_value and head not in self.near and core.text in _FUNCTION_LETTERS
        if core.kind == "word" or (core.text in _OPERATOR_LETTERS and not is_value):
            if is_called or not is_value or core.text in ("E", "Var"):
                return True
        elif bracket.text != "()":
            return not is_value and core.text in _FUNCTION_LETTERS and is_called
        if _is_plain(inner) and (not is_value or (is_called and core.text not in _COUNTS)):
            return True
        if is_value and head.is_capital and inner.text in ("0", "1"):  # Y(1), an outcome
            return True
        if is_value and (not is_called or core.text in _COUNTS or head in inner.walk()):
            return False
        if not is_value and (is_called or core.text in ("Gamma", "psi") or inner.kind == "number"):
            return True
        if not is_value and (core.text in _FUNCTION_LETTERS or weights_of(head)):
            return True
        if not is_value and head not in self.described:
            return False
        name = spelled(head)
        return choices.prefers(
            f"call {name}",
            f"{name}(…) is a function's value",
            f"{name}(…) is a product",
            usually=head not in self.near - self.functions
            or core.text in _FUNCTION_LETTERS - {"sigma", "L"},
        )
