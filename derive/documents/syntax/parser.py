"""Tokens to a tree, by recursive descent. Every token is consumed, or the operand is unread."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from derive.documents.syntax.nodes import Node, UnreadError
from derive.documents.syntax.tokens import CLOSERS, MAX_NESTING, OPENERS, Token
from derive.documents.syntax.trees import with_children

_SEPARATORS = ("‖", "|", ";", ":", ",")  # loosest first
_BRACKETS = {"()", "[]", "{}", "<>", "||", "‖‖", "⌊⌋", "⌈⌉"}
_LEAVES = ("number", "letter", "word", "function", "big", "mark")
_STARTERS = {*_LEAVES, "accent", "fraction", "binomial", "root", "open", "{", "begin"}


def parse(tokens: Sequence[Token], start: int) -> Node:
    """`start` is where the operand stands, should it be empty."""
    parser = _Parser(tokens, tokens[-1].end if tokens else start)
    try:
        if error := next((token for token in tokens if token.kind == "error"), None):
            raise UnreadError(error.text, error.start)
        node = parser.items()
        if parser.next.kind != "stop":
            raise parser.surprise()
    except UnreadError as error:
        return Node("unread", error.cause, (), error.start, tokens[-1].end)
    except RecursionError:
        return Node("unread", "it is nested too deeply", (), tokens[0].start, tokens[-1].end)
    return node


class _Parser:
    def __init__(self, tokens: Sequence[Token], end: int) -> None:
        self.tokens, self.place, self.depth = [*tokens, Token("stop", "", end, end)], 0, 0
        self.bars: list[str] = []  # those open since the last bracket

    @property
    def next(self) -> Token:
        return self.tokens[self.place]

    def take(self) -> Token:
        if self.next.kind == "stop":
            raise self.surprise()
        self.place += 1
        return self.tokens[self.place - 1]

    def surprise(self) -> UnreadError:
        token = self.next
        if token.kind == "stop":
            return UnreadError("it ends too soon; is a bracket or a term missing?", token.start)
        return UnreadError(f"did not expect `{token.text or token.kind}` here", token.start)

    def node(self, kind: str, text: str, children: Sequence[Node], start: int) -> Node:
        end = self.tokens[self.place - 1].end if self.place else start
        return Node(kind, text, tuple(children), start, max(start, end))

    # Lists and sums

    def items(self) -> Node:
        found, separators = [self.relations()], []
        while (separator := self._separator()) is not None:
            separators.append(separator)
            found.append(self.relations())
        return _nested(found, separators)

    def _separator(self) -> str | None:
        if self.next.kind == "comma":
            return self.take().text
        if self.next.kind == "bar" and not self.bars:
            return self._take_bar()
        return None

    def relations(self) -> Node:
        operands, signs = [self.terms()], []
        while self.next.kind == "relation":
            signs.append(self.take().text)
            operands.append(self.terms())
        if not signs:
            return operands[0]
        return self.node("relation", " ".join(signs), operands, operands[0].start)

    def terms(self) -> Node:
        start, found = self.next.start, []
        if self.next.kind != "sign":
            found.append(self.product())
        while self.next.kind == "sign":
            found.append(self.signed(self.product))
        return found[0] if len(found) == 1 else self.node("sum", "", found, start)

    def signed(self, operand: Callable[[], Node]) -> Node:
        sign = self.take()
        inner = self.signed(operand) if self.next.kind == "sign" else operand()
        if inner.kind != "empty":
            return self.node("signed", sign.text, [inner], sign.start)
        if self.depth == 0:
            raise self.surprise()
        return self.node("mark", sign.text, [], sign.start)

    def product(self) -> Node:
        start, factors = self.next.start, list[Node]()
        while True:
            token = self.next
            if token.kind in ("operator", "star"):
                factors += self._operator(follows=bool(factors))
            elif token.kind == "bar" and factors and self._evaluates():
                self.take()
                inner = self._joined(factors, start)
                factors = [self.scripts(self.node("evaluated", "", [inner], start))]
            elif self._starts_factor(follows=bool(factors)):
                factors.append(self.factor())
            else:
                return self._joined(factors, start)

    def factor(self) -> Node:
        node = self.scripts(self.atom())
        if node.kind != "number":
            return node
        ahead = self.tokens[self.place : self.place + 8]
        if ahead[0].kind == "number":
            raise UnreadError("two numbers stand side by side; is a sign missing?", node.start)
        is_barred = ahead[0].kind == "accent" and "number" in (t.kind for t in ahead[1:3])
        if is_barred or ("." in node.text and ahead[0].text == "dots"):
            raise UnreadError("a decimal that repeats or breaks off is not read", node.start)
        shape = " ".join("n" if token.text.isdigit() else token.kind for token in ahead)
        if node.text.isdigit() and re.fullmatch(r"fraction { n } { n } (?![_^])\S+", shape):
            return self.node("mixed", "", [node, self.atom()], node.start)
        return node

    def _joined(self, factors: list[Node], start: int) -> Node:
        if len(factors) == 1:
            return factors[0]
        return self.node("product" if factors else "empty", "", factors, start)

    def _operator(self, follows: bool) -> list[Node]:
        token = self.take()
        has_right = self.next.kind == "sign" or self._starts_factor(follows=False)
        if not (follows and has_right):
            if self.depth == 0:
                raise UnreadError(f"`{token.text}` lacks an operand", token.start)
            return [self.node("mark", token.text, [], token.start)]
        operator = self.node("operator", token.text.replace("*", "cdot"), [], token.start)
        if self.next.kind == "sign":
            factor = self.signed(self.factor)
            if operator.text != "cdot" or factor.kind != "signed":
                return [operator, factor]
            # In a · −log x, the sign must not come between the function and its argument.
            sign = with_children(factor, Node("number", "1", (), factor.start, factor.end))
            return [operator, sign, operator, factor.children[0]]
        return [operator, self.factor()]

    # Bars

    def _bar(self, place: int) -> tuple[str, int]:
        """The bar at this place, and how many tokens it takes: || is ‖, unless it ends a |."""
        is_double = self.tokens[place + 1].note == "doubled" and self.bars[-1:] != ["|"]
        return ("‖", 2) if is_double else (self.tokens[place].text, 1)

    def _take_bar(self) -> str:
        text, width = self._bar(self.place)
        self.place += width
        return text

    def _bars_left(self) -> int:
        """How many bars like the next one stand before the enclosing bracket closes."""
        wanted, count, level, place = self._bar(self.place)[0], 0, 0, self.place
        while level >= 0 and (token := self.tokens[place]).kind != "stop" and count < 64:
            level += (token.kind in OPENERS) - (token.kind in CLOSERS)
            text, width = self._bar(place) if token.kind == "bar" else ("", 1)
            if level == 0 and token.kind in ("&", "row", "relation", "comma"):
                break
            count += level == 0 and text == wanted
            place += width
        return count

    def _evaluates(self) -> bool:
        following = self.tokens[self.place + 1].kind
        return not self.bars and self.next.text == "|" and following in ("_", "^")

    def _starts_factor(self, follows: bool) -> bool:
        if self.next.kind != "bar":
            return self.next.kind in _STARTERS or self.next.kind == "text"
        if not follows:
            return self._bars_left() > 1
        return self.bars[-1:] != [self._bar(self.place)[0]] and self._bars_left() % 2 == 0

    # Factors

    def scripts(self, base: Node) -> Node:
        """A subscript comes first, wherever it stands: x'_i and x_i' print alike."""
        found: list[tuple[str, str, list[Node]]] = []
        while self.next.kind in ("_", "^", "postfix"):
            token = self.take()
            if token.kind == "postfix":
                found.append(("postfix", token.text, []))
            elif (script := self.argument()).kind != "empty":
                kind = "sub" if token.kind == "_" else "sup"
                is_first = kind == "sub" and all(k != "sub" and "!" not in t for k, t, _ in found)
                found.insert(0 if is_first else len(found), (kind, "", [script]))
            if len(found) > MAX_NESTING:
                raise UnreadError(f"it has more than {MAX_NESTING} scripts", base.start)
        for kind, text, scripts in found:
            base = self.node(kind, text, [base, *scripts], base.start)
        return base

    def argument(self) -> Node:
        match self.tokens[self.place : self.place + 3]:
            case [Token("{"), Token("sign" | "star" | "operator" | "relation") as sign, Token("}")]:
                self.place += 3
                return Node("mark", sign.text, (), sign.start, sign.end)
        return self.atom()

    def _inside(self, read: Callable[[], Node]) -> Node:
        if self.depth > MAX_NESTING:
            raise UnreadError(f"it is nested more than {MAX_NESTING} deep", self.next.start)
        outer, self.bars, self.depth = self.bars, [], self.depth + 1
        node = read()
        self.bars, self.depth = outer, self.depth - 1
        return node

    def atom(self) -> Node:
        token = self.next
        if token.kind in _LEAVES or token.kind == "text":
            kind = "word" if token.kind == "text" else token.kind
            node = self.node(kind, self.take().text, [], token.start)
            for style in reversed(token.styles):
                node = self.node("styled", style, [node], token.start)
            return node
        if token.kind == "{":
            return self._inside(self._group)
        if token.kind == "begin":
            return self._inside(self._table)
        if token.kind in ("open", "bar"):
            bar = self._take_bar() if token.kind == "bar" else ""
            return self._inside(lambda: self._bracket(token, bar))
        if token.kind not in _STARTERS:
            raise self.surprise()
        self.take()
        return self._inside(lambda: self._command(token))

    def _command(self, token: Token) -> Node:
        if token.kind == "root":
            index = self.atom().children if self.next.text == "[" else ()
            return self.node("root", "", [self.argument(), *index], token.start)
        inner = self.argument()
        if token.kind in ("fraction", "binomial"):
            return self.node(token.kind, "", [inner, self.argument()], token.start)
        return self.node("accent", token.text, [inner], token.start)

    def _group(self) -> Node:
        start = self.take().start
        inner = self.items()
        if self.next.kind == "infix":
            name, parts = self.take().text, [inner, self.items()]
            inner = self.node("binomial" if name == "choose" else "fraction", "", parts, start)
            if name == "atop":
                rows = [self.node("row", "", [part], part.start) for part in parts]
                inner = self.node("table", "stack", rows, start)
        if self.next.kind != "}":
            raise self.surprise()
        self.take()
        return inner

    def _bracket(self, opening: Token, bar: str) -> Node:
        self.bars = [bar] if bar else []
        left = bar or self.take().text
        inner = self.items()
        if self.next.kind == "bar" and bar:
            pair = left + self._take_bar()
        elif self.next.kind == "close":
            pair = left + self.take().text
        else:
            raise self.surprise()
        is_interval = pair in ("(]", "[)") and inner.kind == "list"
        if pair not in _BRACKETS and not is_interval:
            raise UnreadError(f"`{left}` is closed by `{pair[len(left) :]}`", opening.start)
        return self.node("bracket", pair, [inner], opening.start)

    def _table(self) -> Node:
        opening, rows, cells = self.take(), [], []
        while True:
            cells.append(self._cell())
            if self.next.kind not in ("&", "row", "end"):
                raise self.surprise()
            if (ending := self.take().kind) != "&":
                if any(cell.kind != "empty" for cell in cells):
                    rows.append(self.node("row", "", cells, cells[0].start))
                cells = []
            if ending == "end":
                written = opening.text.replace("subarray", "stack")
                name = next((k for k in ("cases", "vmatrix", "stack") if k in written), "matrix")
                table = self.node("table", name, rows, opening.start)
                is_norm = "Vmatrix" in opening.text
                return self.node("bracket", "‖‖", [table], opening.start) if is_norm else table

    def _cell(self) -> Node:
        """Without the commas and full stops that set it in a sentence."""
        cell = self.items()
        if self.next.kind == ".":
            self.take()
        while cell.kind == "list" and any(item.kind == "empty" for item in cell.children):
            kept = tuple(item for item in cell.children if item.kind != "empty")
            cell = with_children(cell, *kept) if len(kept) > 1 else (*kept, Node("empty"))[0]
        return cell


def _nested(items: list[Node], separators: list[str]) -> Node:
    if not separators:
        return items[0]
    loosest = min(separators, key=_SEPARATORS.index)
    if loosest in "|‖" and "empty" in (items[0].kind, items[-1].kind):
        raise UnreadError(f"`{loosest}` has nothing on one side", items[0].start)
    cuts = [-1, *(i for i, s in enumerate(separators) if s == loosest), len(separators)]
    parts = (_nested(items[a + 1 : b + 1], separators[a + 1 : b]) for a, b in pairwise(cuts))
    return Node("list", loosest, tuple(parts), items[0].start, items[-1].end)
