"""The catalogue's results as functions of arrays: `from derive.formulas import kl_normal`.

Each is emitted on first use, from the last line of its chain. `derive all` proves those chains.
"""

from functools import cache as _cache

from derive import codegen as _codegen
from derive.catalogue import CATALOGUE as _CATALOGUE

_FORMULAS = {
    formula.name: formula for derivation in _CATALOGUE.values() for formula in derivation.formulas
}
__all__ = list(_FORMULAS)


@_cache
def __getattr__(name: str) -> _codegen.Emitted:
    if name not in _FORMULAS:
        raise AttributeError(f"no formula is named {name!r}; choose from {', '.join(_FORMULAS)}")
    return _codegen.emit_formula(_FORMULAS[name])


def __dir__() -> list[str]:
    return list(_FORMULAS)
