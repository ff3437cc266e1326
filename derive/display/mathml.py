"""LaTeX to MathML that browsers set well and that can hold no other markup."""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from derive.display.maths import pieces

_FUNCTIONS = {"log", "ln", "exp", "sin", "cos", "tan", "det", "max", "min", "sinh", "cosh", "tanh"}
_FUNCTIONS |= {"arg"}
_WITH_LIMITS = {"∑", "∏", "lim", "max", "min", "sup", "inf", "argmax", "argmin"}
_OPERATORS = {"~": "∼", "−": "−"} | {sign: sign for sign in "±;:≔≕⟹⟺⟨⟩×·≤≥≠≈∈‖"}
_UPRIGHT = set("ΓΔΘΛΞΠΣΥΦΨΩ")
_TIGHT = set("∇∂/‖|×")
_CLOSING = set(")]}|!⌋⌉")
_THIN = "0.167em"
_BRACKETS = set("()[]{}⟨⟩⌊⌋⌈⌉")
_FENCES = _BRACKETS | set("|‖∣∥/")
# An author's \\href, \\style and \\color set others.
_ATTRIBUTES = {"accent", "columnalign", "displaystyle", "fence", "form", "largeop", "linethickness"}
_ATTRIBUTES |= {"lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation"}
_ATTRIBUTES |= {"rspace", "scriptlevel", "stretchy", "width"}
_VALUE = re.compile(r"[a-z-]+|\d(\.\d+)?(em|px)?")


@lru_cache(maxsize=4096)
def to_mathml(latex: str, display: bool) -> str:
    """One element for each piece, as browsers break lines between elements but not within one."""
    parts = [piece.latex for piece in pieces(latex, display)]
    # The empty group makes a leading sign binary.
    return "<wbr>".join(
        markup(restyled(converted("{}" * bool(index) + part, display)))
        for index, part in enumerate(parts)
    )


def markup(root: Element) -> str:
    # The converter's own serialiser undoes escaping, so that a `<` in a name would open a tag.
    return tostring(root, encoding="unicode", short_empty_elements=False)


def converted(latex: str, display: bool) -> Element:
    """The converter's tree, with only the attributes that are safe."""
    root = convert_to_element(_upright(latex), display="block" if display else "inline")
    for node in root.iter():
        node.text = node.text and html.unescape(node.text)
        node.attrib = {
            key: value
            for key, value in node.attrib.items()
            if key in _ATTRIBUTES and _VALUE.fullmatch(value)
        }
    root.attrib = {"displaystyle": "true"} if display else {}
    return root


def restyled(root: Element) -> Element:
    """The same tree, changed wherever browsers would not set it as TeX does."""
    for node in root.iter():
        _mark_unknown(node)
        _restyle(node)
        _negate(node)
        _place_scripts(node)
        _mend(node)
    for node in root.iter():
        if node.tag in ("mrow", "mtd"):
            _space(node)
    return root


def _mark_unknown(node: Element) -> None:
    """A command that the converter left as it was is shown as a macro."""
    if node.tag in ("mi", "mo") and re.fullmatch(r"\\([A-Za-z]+|[{}|])", node.text or ""):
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
    elif "minsize" in node[0].attrib:  # Chromium does not enlarge a bracket that bears a script
        base = Element("mrow")
        base.extend([node[0], Element("mi")])
        node[0] = base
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
    if not (node.text or "").strip(".") and "fence" in node.attrib:
        node.text, node.attrib = "", node.attrib | {"lspace": "0", "rspace": "0"}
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
        is_name = node.tag == "mo" and re.fullmatch("[A-Za-z]{2,}", node.text or "")
        if is_name or (node.text in _FUNCTIONS and node.tag == "mi"):
            is_bracketed = after is not None and "".join(after.itertext()).startswith("(")
            node.tag = "mo"
            node.set("lspace", _THIN if follows_operand else "0")
            node.set("rspace", "0" if is_bracketed else _THIN)
        elif node.text == "−" and not follows_operand:
            node.set("form", "prefix")
