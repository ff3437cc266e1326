"""Lemmas as data. The kernel's use of each, its LaTeX and its numeric test come from one record."""

import importlib
import pkgutil

from derive.theories.statements import AXIOMS, STATEMENTS, TABLE, Entry, Lambda, Statement

__all__ = ["AXIOMS", "STATEMENTS", "TABLE", "Entry", "Lambda", "Statement"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
