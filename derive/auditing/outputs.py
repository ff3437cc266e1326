"""Which part is audited, of a function that returns several."""

from collections.abc import Mapping
from typing import Any

from derive.auditing.findings import listed
from derive.errors import InputError


class NoSuchOutputError(InputError):
    """Unlike the function's own exceptions, it ends the audit."""


class Output:
    """`key` is the user's choice. Without one: a part named like the formula, or else the first."""

    def __init__(self, key: int | str | None, formula: str) -> None:
        self._key = None if key is None else str(key)
        self._word = formula.rpartition(":")[2].partition("_")[0].lower()
        self.note = ""  # the choice in words, once a call has called for one

    def of(self, result: Any) -> Any:
        if isinstance(result, Mapping):
            names, parts = list(result), list(result.values())
        elif isinstance(result, tuple) or (isinstance(result, list) and self._key is not None):
            names, parts = list(getattr(result, "_fields", range(len(result)))), list(result)
        else:
            names, parts = [], []
        names = list(map(str, names))
        if (place := self._chosen(names)) is None:
            if self._key is None:
                return result
            choices = f"choose from {', '.join(names)}" if names else "it has one"
            raise NoSuchOutputError(f"the function has no output {self._key!r}; {choices}")
        self.note = f"Of its outputs {listed(names)}, only {names[place]} is audited."
        self.note += " Choose another with --output." if self._key is None else ""
        return parts[place]

    def _chosen(self, names: list[str]) -> int | None:
        if self._key is None:
            alike = (i for i, name in enumerate(names) if name.lower().startswith(self._word))
            return next(alike, 0) if names else None
        if self._key in names:
            return names.index(self._key)
        places = {str(place): place % len(names) for place in range(-len(names), len(names))}
        return places.get(self._key)
