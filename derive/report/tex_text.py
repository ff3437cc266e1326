"""Plain text in LaTeX. Whatever it holds, it prints and does nothing else."""

import re
import unicodedata

from derive.language.names import COMMANDS

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}$%#&_"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\ensuremath{<}", ">": r"\ensuremath{>}", "`": r"\textasciigrave{}"}
    | {"[": "{[}", "]": "{]}", '"': r"\textquotedbl{}"}
)
_MORE_SIGNS = (
    "∫int ∑sum ∏prod √surd ‖| ∥| ≈approx ≡equiv ∝propto ∉notin ⊂subset ⊆subseteq ∪cup ∩cap "
    "∀forall ∃exists ⇒Rightarrow ⇔Leftrightarrow ↦mapsto ⊗otimes ⊙odot ⊕oplus ∧wedge ∨vee "
    "⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ≪ll ≫gg ∅emptyset ⋅cdot ⋯cdots ∓mp µmu "
    "≻succ ⪰succeq ✓checkmark"
)
_MATHS = (
    {sign: "\\" + name for sign, name in COMMANDS.items()}
    | {entry[0]: "\\" + entry[1:] for entry in _MORE_SIGNS.split()}
    | {"−": "-", "′": r"{}^{\prime}", "ᵀ": r"{}^{\top}", "½": r"\tfrac{1}{2}"}
    | {sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℚℂ𝔼ℙ", "RNZQCEP", strict=True)}
)
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot", "\u20d7": "vec"}
_ACCENTS |= {"\u0308": "ddot", "\u030c": "check", "\u0306": "breve", "\u0332": "underline"}
_ACCENTED = re.compile(rf"([^\W_]?)\0?([{''.join(_ACCENTS)}])")
_ALPHABETS = {"SCRIPT": "mathcal", "DOUBLE-STRUCK": "mathbb", "FRAKTUR": "mathfrak"}
_LONGEST_WORD = 18


def escape(text: str) -> str:
    """Characters beyond ASCII stay as they are; `declarations` tells pdfTeX how to set them."""
    # NUL marks where a word too long for a column may break.
    text = re.sub(rf"(\S{{{_LONGEST_WORD}}})(?=\S{{4}})", "\\1\0", text.replace("\0", ""))
    text = re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # no ligatures
    text = re.sub(" (?=[=≤≥≠] )", "~", text)  # no line starts with a relation sign
    return _ACCENTED.sub(_accented, text).replace("\0", r"\allowbreak{}")


def declarations(document: str) -> str:
    """A line of preamble for each character beyond ASCII, so that none can stop the build."""
    lines = []
    for character in sorted(c for c in set(document) if not c.isascii()):
        code = f"{ord(character):04X}"
        if maths := _as_maths(character):
            lines.append(rf"\DeclareUnicodeCharacter{{{code}}}{{\sign{{{maths}}}{{{code}}}}}")
        else:
            copied = character.encode("utf-16-be").hex().upper()
            lines.append(rf"\unlessknown{{{character}}}{{{code}}}{{{copied}}}")
    return "\n".join(lines)


def _accented(found: re.Match[str]) -> str:
    """Unicode puts an accent after its letter, and TeX before it."""
    letter = _as_maths(found[1]) if found[1] else ""
    letter = letter or rf"\text{{{found[1]}}}"
    return rf"\ensuremath{{\{_ACCENTS[found[2]]}{{{letter}}}}}"


def _as_maths(character: str) -> str:
    if character in _MATHS:
        return _MATHS[character]
    kind, *codes = unicodedata.decomposition(character).split(" ")
    # NFKC would go on, and make a bold ϵ an ε.
    plain = chr(int(codes[0], 16)) if kind == "<font>" else unicodedata.normalize("NFKC", character)
    if plain not in _MATHS and not plain.isascii():
        return ""
    maths = _MATHS.get(plain, plain)
    if script := {"<super>": "^", "<sub>": "_"}.get(kind):
        return f"{{}}{script}{{{maths}}}"
    if kind != "<font>":
        return ""
    words = unicodedata.name(character).split()
    is_capital = plain.isascii() and plain.isupper()  # all that these alphabets have
    fonts = [font for word, font in _ALPHABETS.items() if word in words and is_capital]
    fonts += ["boldsymbol"] * ("BOLD" in words)
    fonts += ["mathbf"] * ("DOUBLE-STRUCK" in words)
    return rf"\{fonts[0]}{{{maths}}}" if fonts else maths
