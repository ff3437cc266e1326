"""The rules for each operator. Importing a module enters them in `derive.kernel.tables`."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
