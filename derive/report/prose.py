"""An author's plain text, which never becomes markup."""

import re
from collections.abc import Callable

# A letter that stands alone, but not in "it's" or "e.g.", and not an article or "I" before a word.
# After an equals sign, two letters are a product.
_VARIABLE = re.compile(
    r"(?<![A-Za-zÀ-ɏ_'’.\\<&/])(?![aAI] (?!and |or |is )[^\W_]|[aAI] \()[A-Za-z]"
    r"(?![A-Za-zÀ-ɏ_'’]|\.[A-Za-z])(?:\*(?![\w(*]))?"
    r"|(?<=[^\W_]/)[A-Za-z](?!\w)"
    r"|(?<== )(?!ln)[a-z]{2}(?![A-Za-z])"
)


def printable(text: str) -> str:
    """One line, without control characters."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def with_variables(text: str, word: Callable[[str], str], variable: Callable[[str], str]) -> str:
    """Typeset prose so that the b of "only b moves" looks like the b of the formulas.

    `variable` receives LaTeX.
    """
    parts = re.split(f"({_VARIABLE.pattern})", printable(text))
    return "".join(
        variable(part.replace("*", r"^{\star}")) if index % 2 else word(part)
        for index, part in enumerate(parts)
    )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
