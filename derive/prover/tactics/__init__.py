"""Ways to look for a proof. Importing a module enters its tactics in the search."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
