"""The parts of a formula in its author's own TeX, and new parts in plain TeX.

What is written here is only a proposal, which `fixes` has checked before it is offered.
"""

import re
from collections.abc import Sequence

from derive.documents.document import Maths
from derive.documents.outline import statements_in
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import is_name, nodes_in, ungrouped
from derive.frontends.lsp.rows import Rows, Span
from derive.language.names import COMMANDS

_ENCLOSING = ("bracket", "fraction", "binomial", "root", "styled", "accent", "table")
_SCRIPTED = ("sub", "sup")
_SCRIPT = re.compile(r"\s*(\^\s*(\{([^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+(\{\w\})?|\w)|')")
_SIGNS = {"<=": r"\le", ">=": r"\ge", "pm": r"\pm", "mp": r"\mp"}
_SEPARATORS = {",": ", ", "|": r" \mid ", "‖": r" \| "}
_BRACKETS = {"{": r"\{", "}": r"\}", "‖": r"\|", "<": r"\langle ", ">": r"\rangle"}
_CHARACTERS = {"−": "-", "≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "ᵀ": r"^\top ", "²": "^2"}


class Spelling:
    def __init__(self, rows: Rows, maths: Maths, sides: Sequence[Node] = ()) -> None:
        self._rows, self._maths = rows, maths
        operands = (tree for one in statements_in(maths.text) for tree in one.operands)
        self._parsed = [node for node in nodes_in(operands) if node.end]
        self._written = {node: node for node in reversed(nodes_in(sides)) if node.end}

    def span(self, node: Node) -> Span | None:
        """None for the x_i of x_i^2 too, whose scripts may stand in either order."""
        is_inner = node.kind == "sub" and any(
            one.kind in ("sup", "postfix") and (one.start, one.end) == (node.start, node.end)
            for one in self._parsed
        )
        if is_inner or not node.end:
            return None
        return self._rows.span(self._maths, *self._extent(node))

    def of(self, node: Node, old: Node | None = None) -> str:
        """What `old` holds is taken from there, and not from another place in the step."""
        within = (one for one in old.walk() if one == node and one.end) if old else iter(())
        own = next(within, self._written.get(node))
        if own is not None and own.kind != "number" and (span := self.span(own)):
            return self._rows.text(span)
        parts = [self.of(child, old) for child in node.children]
        match node.kind:
            case "sign":
                return _SIGNS.get(node.text, node.text)
            case "signed":
                return f"{_SIGNS.get(node.text, node.text)} {parts[0]}"
            case "sum":
                return " ".join([re.sub(r"^([+-]) ", r"\1", parts[0]), *parts[1:]])
            case "product":
                rest = (rf" \cdot {part}" if part[:1].isdigit() else part for part in parts[1:])
                gap = "" if max(map(len, parts)) == 1 else " "
                return gap.join([parts[0], *rest]).replace("  ", " ")
            case "fraction" | "root":
                bare = (self.of(ungrouped(child), old) for child in node.children)
                command = r"\frac" if node.kind == "fraction" else r"\sqrt"
                return command + "".join(f"{{{part}}}" for part in bare)
            case "sub" | "sup" | "label":
                script = parts[1] if len(parts[1]) == 1 else f"{{{parts[1]}}}"
                return f"{parts[0]}{'_' if node.kind == 'sub' else '^'}{script}"
            case "transpose":
                return rf"{parts[0]}^\top"
            case "bracket":
                opener, closer = (_BRACKETS.get(one, one) for one in node.text)
                return opener + parts[0] + closer
            case "call":
                return f"{parts[0]}({parts[1]})"
            case "apply":
                return f"{parts[0]}({self.of(ungrouped(node.children[1]), old)})"
            case "list":
                return _SEPARATORS.get(node.text, node.text).join(parts)
            case "integral":
                return rf"{parts[0]} {parts[1]} \, d{''.join(parts[2:])}"
            case "derivative" if node.text == "nabla":
                return rf"\nabla_{{{parts[1]}}} {parts[0]}"
            case "derivative":
                sign = "d" if node.text == "d" else r"\partial "
                return rf"\frac{{{sign}}}{{{sign}{parts[1]}}} {parts[0]}"
            case "styled" | "accent":
                return f"\\{node.text}{{{parts[0]}}}"
            case "word":
                return rf"\mathrm{{{node.text}}}"
            case "function" if node.text.startswith("arg"):
                return rf"\arg\{node.text[3:]}"
            case "letter" | "mark" | "function" | "big" if len(node.text) > 1:
                return f"\\{node.text}"
        return " ".join(parts) or node.text

    def of_words(self, words: str) -> str:
        """A formula in a message, such as σ > 0."""
        names = {spelled(node): node for node in reversed(self._parsed) if is_name(node)}
        longest = (re.escape(name) for name in sorted(names, key=len, reverse=True))
        pattern = "|".join([*(rf"(?<![A-Za-z]){one}(?![A-Za-z])" for one in longest), "."])

        def tex(found: re.Match[str]) -> str:
            if found[0] in names:
                return f"{self.of(names[found[0]], names[found[0]])}\0"
            command = f"\\{COMMANDS[found[0]]}\0" if found[0] in COMMANDS else found[0]
            return _CHARACTERS.get(found[0], command)

        text = re.sub(r"\0(?=[A-Za-z])", " ", re.sub(pattern, tex, words))
        return " ".join(text.replace("\0", "").split())

    def _extent(self, node: Node) -> tuple[int, int]:
        """Once names are applied, a node spans only its children, and not the marks round them."""
        extents = [(node.start, node.end), *(self._extent(c) for c in node.children if c.end)]
        start, end = min(one[0] for one in extents), max(one[1] for one in extents)
        inner = [self._extent(node.children[0])] if node.kind == "transpose" else []
        if inner == [(start, end)] and (script := _SCRIPT.match(self._maths.text, end)):
            end = script.end()
        if node.kind == "derivative" and node.text != "nabla":
            at = node.children[1].start
            holders = [n for n in self._parsed if n.kind == "fraction" and n.start < at < n.end]
            for fraction in holders[-1:]:
                start, end = min(start, fraction.start), max(end, fraction.end)
        for other in reversed(self._parsed):  # the innermost first
            if other.kind in (*_ENCLOSING, *_SCRIPTED):
                is_entered = start < other.start < end < other.end
                is_left = other.start < start < other.end < end
                is_split = other.kind in _SCRIPTED and start == other.start
                is_split = is_split and other.children[1].start < end < other.end
                if (is_entered and other.kind in _ENCLOSING) or is_left or is_split:
                    start, end = min(start, other.start), max(end, other.end)
        return start, end
