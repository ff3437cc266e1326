"""The options of an audit, checked before any of the user's code runs."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from derive.auditing.calling import Shape
from derive.auditing.libraries import FORMATS, LIBRARIES, Library, candidates, is_installed
from derive.errors import InputError

_MOST_AXES, _MOST_ENTRIES = 6, 2**20


@dataclass(frozen=True)
class Options:
    settings: Mapping[str, Any]
    output: int | str | None
    shape: Shape | None
    dtypes: Sequence[str]
    library: str | None
    samples: int | None
    constants: Sequence[str]
    mapping: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.settings, Mapping):
            raise InputError(f"settings is a dict of names and values, not {self.settings!r}")
        if not isinstance(self.mapping, Mapping) or any(type(x) is not str for x in self.mapping):
            raise InputError(f"mapping is a dict from the formula's names, not {self.mapping!r}")
        shape = () if self.shape is None else self.shape
        if not isinstance(shape, tuple) or not all(type(n) is int and n > 0 for n in shape):
            raise InputError(f"a shape is a list of positive integers, not {shape!r}")
        if len(shape) > _MOST_AXES or math.prod(shape) > _MOST_ENTRIES:
            raise InputError(f"a shape has at most {_MOST_AXES} axes and {_MOST_ENTRIES:,} entries")
        if not isinstance(self.dtypes, Sequence):
            raise InputError(f"dtypes is a list of names, not {self.dtypes!r}")
        if not isinstance(self.constants, Sequence):
            raise InputError(f"constants is a list of names, not {self.constants!r}")
        for dtype in self.dtypes:
            require_among("dtype", dtype, FORMATS)
        if self.library is not None:
            require_among("library", self.library, LIBRARIES)
            if not is_installed(self.library):
                raise InputError(f"{self.library} is not installed")
        if self.samples is not None and (
            type(self.samples) is not int or not 0 < self.samples <= 2**31
        ):
            raise InputError(f"samples is an integer from 1 to 2^31, not {self.samples!r}")

    def libraries(self, function: Callable[..., Any]) -> Iterable[Library]:
        return [LIBRARIES[self.library]] if self.library else candidates(function)

    def dtypes_in(self, library: Library) -> list[str]:
        if lacking := [dtype for dtype in self.dtypes if dtype not in library.dtypes]:
            raise InputError(f"{library.title} has no {lacking[0]}")
        return [dtype for dtype in library.dtypes if dtype in self.dtypes or not self.dtypes]


def require_among(what: str, name: Any, choices: Iterable[str]) -> None:
    if name not in list(choices):
        raise InputError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")
