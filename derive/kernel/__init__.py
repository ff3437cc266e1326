"""The only code that can accept a proof. It does not search, and uses no clock and no floats."""

import importlib
import pkgutil

from derive.kernel.verify import Theorem, verify

__all__ = ["Theorem", "verify"]

# Each module enters its rules in tables, by name. The order of the imports does not matter.
for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)
