"""An author's formula as MathML, with its signs marked and with places for a line to break."""

import re
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from derive.display.mathml import converted, markup, restyled
from derive.documents.syntax.vocabulary import TOKENS
from derive.report.dialect import plain_tex

_LONG_RUN = 12  # elements, after which a line may break even in a bracket
_BREAKS = set("=<>≤≥≠≈∝∼≡≔⇒⟹⇔⟺+−")
_FIRST_FLAG, _FLAGS = 0xE000, re.compile("[\ue000-\ue0ff]")  # characters for private use


def authored(source: str, display: bool, signs: Sequence[tuple[int, str]] = ()) -> str:
    """An author's TeX, which is converted and never run. Raises `ValueError` if it is malformed.

    `signs` gives a class to the sign that starts at each of these places.
    """
    source = _FLAGS.sub(" ", source)
    flagged = {chr(_FIRST_FLAG + n): sign for n, sign in enumerate(dict(signs).items()) if n < 256}
    for flag, (place, _) in sorted(flagged.items(), key=lambda pair: pair[1], reverse=True):
        source = source[:place] + flag + source[place:]
    try:
        tex = plain_tex(source)
        if not tex.strip():
            return ""
        root = converted(tex, display)
        classes = {flag: name for flag, (_, name) in flagged.items()}
        for node in list(root.iter()) if classes else ():
            _classify(node, classes)
        for node in root.iter():
            _resolve(node)
        return "<wbr>".join(markup(piece) for piece in _broken(restyled(root)))
    except Exception as error:  # the converter's errors have no common base
        raise ValueError("it cannot be typeset") from error


def _classify(parent: Element, classes: Mapping[str, str]) -> None:
    """Pass the class that each flag stands for to the sign after it."""
    parent.text = parent.text and (parent.text if parent.text in classes else _unflagged(parent))
    children = list(parent)
    for node, after in zip(children, [*children[1:], None], strict=False):
        if node.text and node.text in classes:
            if after is not None:
                after.set("class", classes[node.text])
            if parent.tag in ("mrow", "mtd", "mstyle"):
                parent.remove(node)
            node.text = ""


def _unflagged(node: Element) -> str:
    return _FLAGS.sub("", node.text or "")


def _broken(root: Element) -> Iterator[Element]:
    """Cut before each relation, sum and wide space that is not in a short bracket."""
    row, depth = Element("mrow"), 0
    rows = [row]
    for node in root[0]:
        is_sign = node.tag == "mo" and node.text in _BREAKS and node.get("form") != "prefix"
        if is_sign:
            node.set("form", "infix")
        may_break = len(row) > (_LONG_RUN if depth > 0 else 0)
        if may_break and (is_sign or node.get("width") in ("1em", "2em")):
            rows.append(row := Element("mrow"))
        if is_sign and not len(row):
            row.append(Element("mi"))  # so that the sign keeps its spaces
        depth += (node.text in ("(", "[", "{")) - (node.text in (")", "]", "}"))
        row.append(node)
    for row in rows:
        piece = Element("math", root.attrib)
        piece.append(row)
        yield piece


def _resolve(node: Element) -> None:
    """Set a command that the converter left as it was, if the reader knows it."""
    if node.tag in ("mi", "mo") and (node.text or "").startswith("\\"):
        kind, meaning = TOKENS.get(node.text or "", ("", ""))
        if kind in ("open", "close", "bar"):
            node.tag, node.text = "mo", {"<": "⟨", ">": "⟩"}.get(meaning, meaning)
        elif kind in ("function", "mark"):
            node.text = "…" if meaning == "dots" else meaning
