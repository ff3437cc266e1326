"""LaTeX to MathML that browsers set well and that can hold no other markup."""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.documents.syntax.vocabulary import TOKENS
from derive.report.dialect import plain_tex
from derive.report.maths import pieces

_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan", "det", "max", "min", "sinh", "cosh", "tanh"}
_FUNCTIONS |= {"arg"}
_WITH_LIMITS = {"∑", "∏", "lim", "max", "min", "sup", "inf", "argmax", "argmin"}
_OPERATORS = {"~": "∼", "−": "−"} | {sign: sign for sign in "±;:≔≕⟹⟺⟨⟩×·≤≥≠≈∈‖"}
_UPRIGHT = set("ΓΔΘΛΞΠΣΥΦΨΩ")
_TIGHT = set("∇∂/‖|×")
_CLOSING = set(")]}|!⌋⌉")
_THIN = "0.167em"
_LONG_RUN = 12  # elements, after which a line may break even in a bracket
_BREAKS = set("=<>≤≥≠≈∝∼≡≔⇒⟹⇔⟺+−")
_BRACKETS = set("()[]{}⟨⟩⌊⌋⌈⌉")
_FENCES = _BRACKETS | set("|‖∣∥/")
# An author's \\href, \\style and \\color set others.
_ATTRIBUTES = {"accent", "columnalign", "displaystyle", "fence", "form", "largeop", "linethickness"}
_ATTRIBUTES |= {"lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation"}
_ATTRIBUTES |= {"rspace", "scriptlevel", "stretchy", "width"}
_VALUE = re.compile(r"[a-z-]+|\d(\.\d+)?(em|px)?")
_FIRST_FLAG, _FLAGS = 0xE000, re.compile("[\ue000-\ue0ff]")  # characters for private use


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: bool) -> str:
    """One element for each piece, as browsers break lines between elements but not within one."""
    parts = [piece.latex for piece in pieces(latex, display)]
    # The empty group makes a leading sign binary.
    return "<wbr>".join(
        _element("{}" * bool(index) + part, display) for index, part in enumerate(parts)
    )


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
        root = _tree(tex, display, {flag: name for flag, (_, name) in flagged.items()})
        return "<wbr>".join(_markup(piece) for piece in _broken(root))
    except Exception as error:  # the converter's errors have no common base
        raise ValueError("it cannot be typeset") from error


def _element(latex: str, display: bool) -> str:
    return _markup(_tree(latex, display, {}))


def _markup(root: Element) -> str:
    # The converter's own serialiser undoes escaping, so that a `<` in a name would open a tag.
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _tree(latex: str, display: bool, classes: Mapping[str, str]) -> Element:
    root = convert_to_element(_upright(latex), display="block" if display else "inline")
    for node in root.iter():
        node.text = node.text and html.unescape(node.text)
        node.attrib = {
            key: value
            for key, value in node.attrib.items()
            if key in _ATTRIBUTES and _VALUE.fullmatch(value)
        }
    root.attrib = {"displaystyle": "true"} if display else {}
    for node in list(root.iter()) if classes else ():
        _classify(node, classes)
    for node in root.iter():
        _resolve(node)
        _restyle(node)
        _negate(node)
        _place_scripts(node)
        _mend(node)
    for node in root.iter():
        if node.tag in ("mrow", "mtd"):
            _space(node)
    return root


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
    if node.tag in ("mi", "mo") and re.fullmatch(r"\\([A-Za-z]+|[{}|])", node.text or ""):
        kind, meaning = TOKENS.get(node.text or "", ("", ""))
        if kind in ("open", "close", "bar"):
            node.tag, node.text = "mo", {"<": "⟨", ">": "⟩"}.get(meaning, meaning)
        elif kind in ("function", "mark"):
            node.text = "…" if meaning == "dots" else meaning
        else:
            node.tag, node.attrib = "mtext", {"class": "macro"}


def _negate(row: Element) -> None:
    """Browsers do not draw the stroke that the converter makes of \\not."""
    for stroke, sign in pairwise(list(row)):
        if stroke.tag == "mpadded" and "".join(stroke.itertext()) == "⧸" and sign.text:
            sign.text = unicodedata.normalize("NFC", sign.text + "\u0338")
            stroke.clear()


def _place_scripts(node: Element) -> None:
    """The limits of a sum or a maximum go under it, and a prime is already raised in the font."""
    if node.tag not in ("msub", "msup", "msubsup") or len(node) < 2:
        return
    primes = "".join(node[-1].itertext())
    if node.tag != "msup" and node[0].text in _WITH_LIMITS:
        node.tag, node[0].tag = "munder" if node.tag == "msub" else "munderover", "mo"
        node[0].attrib |= {"movablelimits": "true", "lspace": "0", "rspace": _THIN}
    elif node.tag != "msub" and primes and not primes.strip("′″‴"):
        primed, prime = Element("mrow"), Element("mo", lspace="0", rspace="0")
        prime.text = primes
        primed.extend([node[0], prime])
        node.tag, node[:] = "mrow" if node.tag == "msup" else "msub", [primed, *node[1:-1]]


def _restyle(node: Element) -> None:
    """MathML Core knows only the variant `normal`. Unicode has a letter for each of the others."""
    variant = node.get("mathvariant", "normal")
    if variant != "normal":
        del node.attrib["mathvariant"]
        node.text = node.text and "".join(_styled(letter, variant) for letter in node.text)


def _styled(letter: str, variant: str) -> str:
    name = unicodedata.name(letter, "").replace("LUNATE ", "").removeprefix("MATHEMATICAL ")
    name = re.sub("(LATIN|GREEK|LETTER) ", "", name)
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # Digits and script letters have no bold italic, and capital Greek is upright in TeX.
    styles = ["BOLD"] * (letter in _UPRIGHT and "BOLD" in style) + [style, style.split()[0]]
    for one in styles:
        for prefix in (f"MATHEMATICAL {one}", one.replace("FRAKTUR", "BLACK-LETTER")):
            with suppress(KeyError):
                return unicodedata.lookup(f"{prefix} {name}")
    return letter


def _upright(latex: str) -> str:
    """The converter sets a single roman letter, such as the d of dx, in italics."""
    return re.sub(r"\\mathrm(\{[A-Za-z]\})", r"\\text\1", latex)


def _mend(node: Element) -> None:
    """Set a sign as TeX does, where the converter does not."""
    if node.tag == "mi" and node.text in _OPERATORS:
        node.tag, node.text = "mo", _OPERATORS[node.text]
    if node.tag == "mo" and node.text in _BRACKETS:  # or one in mid-row is spaced as a relation
        node.attrib |= {"lspace": "0", "rspace": "0"}
    if node.tag in ("mrow", "mtd"):
        _fit_fences(node)
    if node.text == "." and "fence" in node.attrib:
        node.text = ""
    elif node.tag == "mover" and node[-1].text == "―":  # Chromium does not stretch this bar
        node.remove(node[-1])
        node.tag, node.attrib = "mrow", {"style": "border-top: 1px solid; padding-top: .1em"}
    elif node.tag == "mi" and node.text in _UPRIGHT:
        node.set("mathvariant", "normal")
    elif node.tag == "mo" and node.text in _TIGHT:
        node.attrib |= {"lspace": "0", "rspace": "0"}
    elif node.tag == "mspace" and node.get("width", "").startswith("negative"):
        node.set("width", "0")


def _fit_fences(row: Element) -> None:
    """Only the brackets of a matrix grow unasked, and with that matrix alone."""
    for place in reversed(range(1, len(row) - 1)):
        three = row[place - 1 : place + 2]
        is_fenced = all(end.text in _FENCES and not end.attrib for end in three[::2])
        if len(row) > 3 and len(three) == 3 and three[1].tag == "mtable" and is_fenced:
            row[place - 1 : place + 2] = [fenced := Element("mrow")]
            fenced.extend(three)
    if len(row) != 3 or row[1].tag != "mtable":
        for node in row:
            if node.text in _FENCES and not {"minsize", "stretchy"} & set(node.attrib):
                node.set("stretchy", node.get("fence", "false"))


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
