"""A tree to a term."""

from collections.abc import Callable

from derive.documents.names.choices import SIZES, ReconsiderError
from derive.documents.names.ranks import is_filled, keeps_shape
from derive.documents.syntax.nodes import CHAIN, EMPTY, Node, UnreadError
from derive.documents.syntax.spelling import label_of
from derive.documents.syntax.trees import names_in, ungrouped
from derive.documents.terms import (
    adjoints,
    arithmetic,
    calculus,
    calls,
    densities,
    derivatives,
    integrals,
    probability,
    symbols,
)
from derive.documents.terms.scope import Scope, UnknownError
from derive.errors import InputError, ShapeError, TooLargeError
from derive.language.symbols import integer
from derive.language.terms import Term

_RULES: dict[str, Callable[[Scope, Node], Term]] = {
    "number": arithmetic.read_number,
    "mark": arithmetic.read_mark,
    "signed": arithmetic.read_signed,
    "sum": arithmetic.read_sum,
    "product": arithmetic.read_product,
    "fraction": arithmetic.read_fraction,
    "root": arithmetic.read_root,
    "binomial": arithmetic.read_binomial,
    "postfix": arithmetic.read_postfix,
    "transpose": arithmetic.read_transpose,
    "binary": arithmetic.read_binary,
    "sup": arithmetic.read_power,
    "bracket": arithmetic.read_bracket,
    "table": arithmetic.read_table,
    "over": calculus.read_over,
    "integral": integrals.read_integral,
    "derivative": derivatives.read_derivative,
    "apply": calls.read_applied,
    "call": calls.read_call,
    "mixed": arithmetic.read_mixed,
    "size": lambda scope, node: integer(node.text),
}
# These stand for something else each time, so whatever holds one is unknown as a whole.
_PLACEHOLDERS = ("mark", "empty", "operator", "big", "function")


class MisfitError(UnreadError):
    """The shapes that the page declares do not fit, so the formula is defined nowhere."""


class Reader(Scope):
    def read(self, node: Node) -> Term:
        # Two I's may differ in size, so the place counts too.
        state = *self.bound.items(), *self.averages, *self.expanding, self.bound_symbols
        key = node, node.start, *state
        if (term := self.known.get(key)) is None:
            term = self.known[key] = self._read(node)
        return term

    def _read(self, node: Node) -> Term:
        if node in self.bound:
            value = self.bound[node]
            if value.op != "symbol" or value.data.kind != "point":
                return value
            return self.value_at(node, lambda *at: self.applied(label_of(node), [value, *at]))
        if node.kind == "unread":
            raise UnreadError(node.text, node.start)
        try:
            return self._meaning(node)
        except TooLargeError as error:
            raise UnreadError(str(error), node.start) from None
        except ShapeError as error:
            if self.may_refit:
                raise ReconsiderError(SIZES) from None
            if self._is_fully_declared(node):
                raise MisfitError(str(error), node.start) from None
            return self.arbitrary(node)
        except InputError:
            is_signed_leaf = node.kind == "signed" and not node.children[0].children
            if node.kind in _PLACEHOLDERS or is_signed_leaf:
                raise
            return self.arbitrary(node)

    def drivers(self, name: Node) -> list[Term]:
        return symbols.drivers_of(self, name)

    def _is_fully_declared(self, node: Node) -> bool:
        shapes = self.view.shapes
        is_algebra = all(part.kind not in ("call", "table", "binary") for part in node.walk())
        names = [name for name in names_in(node) if shapes.sizes(name)]
        is_declared = all(self.survey.key(name) in shapes.declared for name in names)
        return node.kind in ("product", "sum") and is_algebra and bool(names) and is_declared

    def _meaning(self, node: Node) -> Term:
        if node.is_name:
            delta = calls.read_delta(self, node) if node.kind == "sub" else None
            return symbols.read_name(self, node) if delta is None else delta
        if (term := probability.read_statistic(self, node)) is not None:
            return term
        if node.kind == "call" and (term := densities.read_density(self, node)) is not None:
            return term
        if node.kind == "derivative" and (term := adjoints.read_adjoint(self, node)) is not None:
            return term
        if (node.kind, node.text) == ("product", CHAIN):
            return adjoints.read_chain(self, node)
        if node.kind == "sub" and node.stem.text == "1":
            event = ungrouped(node.children[1])
            if event.kind == "relation":
                return arithmetic.read_indicator(self, event)
        if is_filled(node):
            return symbols.read_filled(self, node)
        base, below, above = node.scripts
        has_ends = below != EMPTY and (above != EMPTY or below.kind == "relation")
        if has_ends and (base.kind == "evaluated" or base.text == "[]"):
            return integrals.read_evaluated(self, base.children[0], below, above)
        if node.kind == "sub" and base.text == "‖‖":
            return arithmetic.read_bracket(self, base, below)
        may_be_entry = node.kind == "sub" and (base.is_group or keeps_shape(base))
        if may_be_entry and (whole := self.read(base)).shape:
            places = below.children if below.kind == "product" else below.items()
            return symbols.entry_of(self, whole, EMPTY, list(map(self.read, places)))
        if node.kind not in _RULES:
            raise UnknownError("it has no value that derive knows")
        return _RULES[node.kind](self, node)
