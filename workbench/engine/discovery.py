"""Importing the modules that declare steps and checks, so that none has to be listed."""

import importlib
import pkgutil
from functools import cache

SUBJECTS = ("workbench.transform", "workbench.cleaning", "workbench.prepare")


@cache
def import_subjects() -> None:
    for name in SUBJECTS:
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
