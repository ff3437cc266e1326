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
_LONGEST_WORD = 18


def escape(text: str) -> str:
    """Characters beyond ASCII stay as they are; `declarations` tells pdfTeX how to set them."""
    # NUL marks where a word too long for a column may break.
    text = re.sub(rf"(\S{{{_LONGEST_WORD}}})(?=\S{{4}})", "\\1\0", text.replace("\0", ""))
    text = re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_ESCAPES))  # no ligatures
    text = re.sub(" (?=[=≤≥≠] )", "~", text)  # no line starts with a relation sign
    return text.replace("\0", r"\allowbreak{}")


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


def _as_maths(character: str) -> str:
    if character in _MATHS:
        return _MATHS[character]
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).split(" ")[0])
    plain = unicodedata.normalize("NFKC", character)
    if script and (plain in _MATHS or plain.isascii()):
        return f"{{}}{script}{{{_MATHS.get(plain, plain)}}}"
    return ""
