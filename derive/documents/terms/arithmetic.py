"""Sums, products, powers and brackets, of numbers and of matrices."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from operator import matmul

from derive.documents.names.forms import INVERSE, signs_in
from derive.documents.names.indices import listed_range
from derive.documents.syntax.nodes import DOTS, EMPTY, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import (
    ORDERINGS,
    joined,
    letter,
    made,
    names_in,
    nodes_in,
    parts_under,
    ungrouped,
)
from derive.documents.terms.scope import Scope, UnknownError
from derive.errors import ShapeError
from derive.language import functions, matrices
from derive.language.binding import contains
from derive.language.calculus import Sum
from derive.language.logic import all_of, any_of, is_integer, relation
from derive.language.symbols import integer
from derive.language.terms import FALSE, ONE, TRUE, ZERO, Term, Variable, oo, product, total

_LONGEST_NUMBER = 4000
_EUCLIDEAN = ("", "2", "F", "ℓ_2", "Fro")  # under a norm
_OF_NUMBERS = ("number", "integer", "positive", "negative", "nonnegative", "condition")


def read_number(scope: Scope, node: Node) -> Term:
    if len(node.text) > _LONGEST_NUMBER:
        raise UnknownError("the number is too long")
    return _number(node.text)


@lru_cache(maxsize=256)
def _number(text: str) -> Term:
    is_decimal = len(text.partition(".")[2]) > 1  # and so it prints as it was written
    return Term("decimal" if is_decimal else "number", (), Fraction(text))


def read_mark(scope: Scope, node: Node) -> Term:
    if node.text != "infty":
        raise UnknownError(f"{node.text} has no value")
    return oo


def read_signed(scope: Scope, node: Node) -> Term:
    value = scope.read(node.children[0])
    if node.text in ("pm", "mp"):
        sign = Term("symbol", (), integer("±").data)
        scope.assume(relation(sign**2, "=", 1))
        value = sign * value
    return -value if node.text in ("-", "mp") else value


def read_sum(scope: Scope, node: Node) -> Term:
    terms = [scope.read(term) for term in node.children]
    if any(term.shape for term in terms):
        terms = [term for term in terms if term is not ZERO and term is not -ZERO]
        if any(term.free and not term.shape for term in terms):
            raise ShapeError("it adds a number to a vector or a matrix")
    return total(terms)


def multiplied(factors: Sequence[Term]) -> Term:
    """Scalars commute, and so does a row times a column; matrices keep their order."""
    scalars, stack = [], list[Term]()
    for factor in factors:
        rows = [p for p, earlier in enumerate(stack) if earlier.shape and earlier.shape[0] is ONE]
        if factor.shape is None:
            scalars.append(factor)
        elif rows and factor.shape[1] is ONE:
            scalars.append(reduce(matmul, [*stack[rows[-1] :], factor]))
            del stack[rows[-1] :]
        else:
            stack.append(factor)
    return product([*scalars, reduce(matmul, stack)] if stack else scalars)


def read_product(scope: Scope, node: Node) -> Term:
    factors = [scope.read(factor) for factor in node.children]
    shaped = [factor for factor in factors if factor.shape]
    if len(shaped) == 2 and node.text and all(one.shape and one.shape[1] is ONE for one in shaped):
        if node.text == "times":
            raise UnknownError("derive does not know the cross product")
        return product([*(one for one in factors if not one.shape), shaped[0].T @ shaped[1]])
    for name in node.children if not shaped and _may_be_dot_product(scope, node) else ():
        if not scope.choices.guess(f"{spelled(name)} is a number"):
            raise UnknownError("it may be a dot product")
    return multiplied(factors)


def _may_be_dot_product(scope: Scope, node: Node) -> bool:
    """(x·y) or |x·y|, where words that derive does not know say what x and y are."""
    keys = [scope.survey.key(factor) for factor in node.children if factor.is_name]
    if node.text != "cdot" or not len(keys) == len(node.children) == 2:
        return False
    is_alone = any(one.children == (node,) for one in nodes_in(scope.view.trees, "bracket"))
    is_number = any(scope.has(kind, key) for key in keys for kind in _OF_NUMBERS)
    return is_alone and not is_number and all(scope.has("described", key) for key in keys)


def read_mixed(scope: Scope, node: Node) -> Term:
    whole, part = map(scope.read, node.children)
    ways = "a whole number before a fraction is added to it", "it multiplies the fraction"
    return whole + part if scope.choices.prefers("mixed", *ways) else whole * part


def read_fraction(scope: Scope, node: Node) -> Term:
    return scope.read(node.children[0]) / scope.read(node.children[1])


def read_root(scope: Scope, node: Node) -> Term:
    radicand, *index = map(scope.read, node.children)
    if index and index[0].op == "number" and index[0].data % 2 == 1 and radicand.op == "neg":
        return -(radicand.args[0] ** (1 / index[0]))
    return radicand ** (1 / index[0]) if index else functions.sqrt(radicand)


def read_binomial(scope: Scope, node: Node) -> Term:
    if node.children[1].kind == "list":
        raise UnknownError("a multinomial coefficient")
    return functions.binomial(*map(scope.read, node.children))


def read_postfix(scope: Scope, node: Node) -> Term:
    value = scope.read(node.children[0])
    if node.text == "'":
        if value.shape:
            return value.T
        names = [name for name in dict.fromkeys(names_in(node)) if name.text not in ("e", "pi")]
        if len(names) != 1 or names[0].text not in ("x", "t", "z"):
            raise UnknownError("it does not say which variable the prime differentiates by")
        return scope.read(made("derivative", "d", *node.children, *names, UNIT))
    if node.text == "!!":
        return scope.applied(Variable("double factorial"), [value])
    return functions.factorial(value) if node.text == "!" else value / 100


def read_transpose(scope: Scope, node: Node) -> Term:
    value = scope.read(node.children[0])
    _require_shape(scope, node.children[0], value)
    return value.T


def _require_shape(scope: Scope, node: Node, value: Term) -> None:
    """What is written as a vector must not pass for a number."""
    is_declared = scope.survey.key(ungrouped(node)) in scope.view.shapes.declared
    is_declared &= not scope.view.is_entrywise
    if not value.shape and value.free and not is_declared and not contains(value, "matmul"):
        raise (ShapeError if scope.may_refit else UnknownError)("its shape is not known")


def read_binary(scope: Scope, node: Node) -> Term:
    left, right = map(scope.read, node.children)
    if node.text == "odot" or (node.text == "circ" and left.shape):
        return matrices.hadamard(left, right)
    raise UnknownError(f"derive does not know {node.text}")


def read_power(scope: Scope, node: Node) -> Term:
    base, script = node.children
    if script.kind == "mark" or (script.kind == "accent" and script.text in ("underline", "bar")):
        raise UnknownError("the superscript is no exponent")
    if script.text == "()" and not script.children[0].children and base.stem != letter("e"):
        raise UnknownError("the superscript may be no exponent")
    is_variable = base in scope.bound or (script.text == "2" and scope.has("value", base))
    if base == letter("e") and base in scope.page.spoken_of:  # the page speaks of it
        is_variable = is_variable or bool(scope.read(base).free)
    if base in (letter("e"), Node("word", "e")) and not is_variable:
        return functions.exp(scope.read(script))
    if (entry := _entry_of_inverse(scope, base, script)) is not None:
        return entry
    norm, kind, _ = base.scripts
    if norm.text == "‖‖" and script.text == "2" and spelled(kind) in _EUCLIDEAN:
        _require_shape(scope, norm.children[0], inside := scope.read(norm.children[0]))
        return _squared_norm(inside, kind)
    value, exponent = scope.read(base), scope.read(script)
    if value.shape and ONE not in value.shape and exponent.op == "neg":
        inverse = matrices.inverse(value)
        return inverse if exponent is -ONE else inverse ** exponent.args[0]
    return value**exponent


def _entry_of_inverse(scope: Scope, base: Node, script: Node) -> Term | None:
    """The Σ⁻¹_ij of a quadratic form."""
    if base.kind != "sub" or script != INVERSE or scope.sizes(base):
        return None
    (whole, _), places = base.children, scope.survey.split(base)[1]
    ways = (f"{spelled(whole)}⁻¹ with two indices is {w}" for w in ("its entry", "a reciprocal"))
    if len(places) != 2 or not whole.is_capital:
        return None
    if not scope.choices.prefers("inverse", *ways, is_fair=False):
        return None
    if not scope.sizes(whole):
        raise UnknownError("it is an entry of an unknown inverse")
    return matrices.inverse(scope.read(whole))[tuple(map(scope.read, places))]


def _squared_norm(value: Term, kind: Node) -> Term:
    if value.shape and ONE not in value.shape and not kind.text.startswith("F"):
        raise UnknownError("derive knows only the Frobenius norm of a matrix")
    return matrices.squared_norm(value)


def read_bracket(scope: Scope, node: Node, kind: Node = EMPTY) -> Term:
    inner = node.children[0]
    if node.text == "<>" and len(pair := inner.items()) == 2:
        left, right = map(scope.read, pair)
        if left.shape and right.shape:
            return matrices.trace(left.T @ right)
        are_numbers = not left.shape and not right.shape and not scope.view.is_entrywise
        if are_numbers and scope.choices.guess(f"{spelled(node)} is a product of numbers"):
            return left * right
    if node.text == "[]" and inner.kind == "relation":  # Iverson's bracket
        return read_indicator(scope, inner)
    if node.text == "||" and _is_summed_over(scope, inner):
        return integer(spelled(node))  # the size of the set
    if inner.kind in ("list", "relation", "empty") or node.text in ("<>", "(]", "[)"):
        raise UnknownError("the bracket holds no single value")
    value = scope.read(inner)
    if node.is_group:
        return value
    if node.text in ("⌊⌋", "⌈⌉"):
        return functions.floor(value) if node.text == "⌊⌋" else functions.ceiling(value)
    if node.text == "||" and inner.has_style("mathcal") and inner.is_name:
        raise UnknownError("it is the size of a set")
    if node.text == "||" and (value.shape is None or ONE not in value.shape):
        return matrices.det(value) if value.shape else abs(value)
    _require_shape(scope, inner, value)
    if kind.text == "1" and value.shape and value.shape[1] is ONE:
        i = integer("ι")
        return Sum(abs(value[i]), (i, 1, value.shape[0]))
    if spelled(kind) not in _EUCLIDEAN:
        raise UnknownError("derive does not know this norm")
    return functions.sqrt(_squared_norm(value, kind))


def _is_summed_over(scope: Scope, space: Node) -> bool:
    ranges = (parts_under(sign)[0] for sign in signs_in(*scope.view.trees))
    return any(one.text == "in" and one.children[1:] == (space,) for one in ranges)


def read_indicator(scope: Scope, event: Node) -> Term:
    """Of an event that derive cannot state, it knows only that this is 0 or 1."""
    try:
        holds = read_condition(scope, event)
    except UnknownError:
        holds = scope.arbitrary(event) > 0
    return functions.Piecewise((ONE, holds), (0, True))


def read_table(scope: Scope, node: Node) -> Term:
    if DOTS in node.walk() or node.text == "stack" or not node.children:
        raise UnknownError("the table has dots")
    if node.text == "cases":
        cases = (_case(scope, row) for row in node.children)
        return functions.Piecewise(*sorted(cases, key=lambda case: case[1] is TRUE))
    rows = [[scope.read(cell) for cell in row.children] for row in node.children]
    whole = matrices.Matrix(rows)
    return matrices.det(whole) if node.text == "vmatrix" else whole


def _case(scope: Scope, row: Node) -> tuple[Term, Term]:
    cells = [item for cell in row.children for item in cell.items()]
    if len(cells) < 2:
        raise UnknownError("a case has no condition")
    return scope.read(cells[0]), all_of(_worded_condition(scope, cell) for cell in cells[1:])


def _worded_condition(scope: Scope, cell: Node) -> Term:
    words = {node.text.strip(" ,.") for node in cell.walk() if node.kind == "word"}
    if words & {"otherwise", "else", "elsewhere"} and cell.kind != "relation":
        return TRUE
    if cell.kind != "relation" or words - {"if", "for", "when"}:
        raise UnknownError("a case has a condition in words")
    first = joined([part for part in cell.children[0].factors if part.stem.kind != "word"])
    return read_condition(scope, Node("relation", cell.text, (first, *cell.children[1:])))


def read_condition(scope: Scope, node: Node) -> Term:
    """A chain of comparisons, or membership of an interval or a listed set."""
    if node.kind != "relation":
        raise UnknownError("it is no condition")
    parts = []
    for sign, left, right in zip(node.text.split(), node.children, node.children[1:], strict=False):
        if sign in (*ORDERINGS, "="):
            parts.append(_compared(scope.read(left), sign, scope.read(right)))
        elif sign in ("in", "notin") and right.kind == "bracket":
            member = _membership(scope, scope.read(left), right)
            parts.append(member if sign == "in" else ~member)
        else:
            raise UnknownError(f"derive does not know the condition {sign}")
    return all_of(parts)


def _compared(left: Term, sign: str, right: Term) -> Term:
    is_infinite = {left, right} & {oo, -oo}
    is_inside = (left is -oo or right is oo) == ("<" in sign) or sign == "!="
    if is_infinite and sign != "=":
        return TRUE if is_inside else FALSE
    return relation(left, sign, right)


def _membership(scope: Scope, value: Term, space: Node) -> Term:
    items = space.children[0].items()
    if space.text == "{}" and (space.children[0].kind, space.children[0].text) == ("signed", "pm"):
        size = scope.read(space.children[0].children[0])
        return any_of(relation(value, "=", one) for one in (-size, size))
    if space.text == "{}" and DOTS not in items and space.children[0].text in (",", *"0123456789"):
        return any_of(relation(value, "=", scope.read(item)) for item in items)
    if space.text == "{}" and DOTS in items[1:]:
        if (ends := listed_range(space.children[0])) is None:
            raise UnknownError("derive does not know this set")
        first, last = map(scope.read, ends)
        is_whole = is_integer(value) if value.op == "symbol" and value.data.kind == "real" else TRUE
        return all_of([_compared(first, "<=", value), _compared(value, "<=", last), is_whole])
    if len(items) != 2 or space.text not in ("()", "[]", "(]", "[)"):
        raise UnknownError("derive does not know this set")
    below, above = ("<" if end in "()" else "<=" for end in space.text)
    lower, upper = map(scope.read, items)
    return all_of([_compared(lower, below, value), _compared(value, above, upper)])
