"""LaTeX to MathML that browsers set well and that can hold no other markup."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.report.maths import pieces

_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan", "det", "max", "min", "sinh", "cosh", "tanh"}
_OPERATORS = {"~": "∼", "±": "±", ";": ";"}
_UPRIGHT = set("ΓΔΘΛΞΠΣΥΦΨΩ")
_TIGHT = set("∇∂/‖|×")
_CLOSING = set(")]}|!⌋⌉")
_THIN = "0.167em"


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: bool) -> str:
    """One element for each piece, as browsers break lines between elements but not within one."""
    parts = [piece.latex for piece in pieces(latex, display)]
    # The empty group makes a leading sign binary.
    return "<wbr>".join(
        _element("{}" * bool(index) + part, display) for index, part in enumerate(parts)
    )


def _element(latex: str, display: bool) -> str:
    # The converter's own serialiser undoes escaping, so that a `<` in a name would open a tag.
    root = convert_to_element(_upright(latex), display="block" if display else "inline")
    root.attrib = {"displaystyle": "true"} if display else {}
    for node in root.iter():
        node.text = node.text and html.unescape(node.text)
    for node in root.iter():
        _mend(node)
        if node.tag == "mrow":
            _space(node)
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _upright(latex: str) -> str:
    """The converter sets a single roman letter, such as the d of dx, in italics."""
    return re.sub(r"\\mathrm(\{[A-Za-z]\})", r"\\text\1", latex)


def _mend(node: Element) -> None:
    """Set a sign as TeX does, where the converter does not."""
    if node.text == "." and "fence" in node.attrib:
        node.text = ""
    elif node.tag == "mi" and node.text in _OPERATORS:
        node.tag, node.text = "mo", _OPERATORS[node.text]
    elif node.tag == "mover" and node[-1].text == "―":  # Chromium does not stretch this bar
        node.remove(node[-1])
        node.tag, node.attrib = "mrow", {"style": "border-top: 1px solid; padding-top: .1em"}
    elif node.tag == "mi" and node.text in _UPRIGHT:
        node.set("mathvariant", "normal")
    elif node.tag == "mo" and node.text in _TIGHT:
        node.attrib |= {"lspace": "0", "rspace": "0"}
    elif node.tag == "mspace" and node.get("width", "").startswith("negative"):
        node.set("width", "0")


def _space(row: Element) -> None:
    """Part `log` from its neighbours, and join a leading minus to what it negates."""
    nodes = [node for node in row if node.get("width") != "0"]
    for before, node, after in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
        follows_operand = before is not None and (before.tag != "mo" or before.text in _CLOSING)
        if node.text in _FUNCTIONS and node.tag in ("mi", "mo"):
            is_bracketed = after is not None and "".join(after.itertext()).startswith("(")
            node.tag = "mo"
            node.set("lspace", _THIN if follows_operand else "0")
            node.set("rspace", "0" if is_bracketed else _THIN)
        elif node.text == "−" and not follows_operand:
            node.set("form", "prefix")
