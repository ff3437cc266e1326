"""Lemmas as data. Importing a module enters its statements in `STATEMENTS`."""

import importlib
import pkgutil

from derive.theories.statements import STATEMENTS, Lambda, Statement

__all__ = ["STATEMENTS", "Lambda", "Statement"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
