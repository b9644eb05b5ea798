"""Registries of steps, checks and readers: our own, and those that other packages declare.

A declaration registers itself when its module is imported. The modules are imported at the first
look-up: ours, and those of the entry-point group `workbench`. No name in a file causes an import.
"""

from __future__ import annotations

import importlib
import logging
import pkgutil
import threading
from collections.abc import Collection, Iterator, Mapping, ValuesView
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from workbench.errors import CancelledError, WorkbenchError
from workbench.wording import quoted

T = TypeVar("T")

_registries: list[Registry[Any]] = []
_loading = threading.RLock()
_attempted: set[str] = set()
_faults: dict[str, str] = {}


class AbsentPackageError(WorkbenchError):
    """A project or a recipe is sound, but needs a package that is not here."""


class Registry(Mapping[str, T]):
    """Declarations of one kind by their ids. It is live, so a late one is seen at once."""

    def __init__(self, noun: str, *folders: str, reserved: Collection[str] = ()) -> None:
        """Our own declarations are in `folders`. Nothing may take a `reserved` id."""
        self._noun, self._folders, self._reserved = noun, folders, reserved
        self._entries: dict[str, tuple[T, str]] = {}
        _registries.append(self)

    def add(self, item: T, module: str, *ids: str) -> None:
        """Register what `module` declares, under ids that must all be free."""
        if package := package_of(module):
            # Ours come first, whichever module was imported first.
            import_all(*self._folders)
        for id in ids:
            if id in self._entries or id in self._reserved:
                owner = self._entries[id][1] if id in self._entries else ""
                raise WorkbenchError(
                    f"{module} cannot declare a {self._noun} as {quoted(id)}, "
                    f"which is already taken by {owner or 'Workbench'}."
                )
        # A new dictionary each time lets other threads go on reading the old one.
        self._entries = self._entries | dict.fromkeys(ids, (item, package))

    def package(self, id: str) -> str:
        """The package that declares it, which is empty for our own."""
        return self._entries[id][1]

    def __getitem__(self, id: str) -> T:
        return self._loaded()[id][0]

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaded())

    def values(self) -> ValuesView[T]:
        """A mapping's own would look for extensions again at each item."""
        return {id: item for id, (item, _) in self._loaded().items()}.values()

    def __len__(self) -> int:
        return len(self._loaded())

    def _loaded(self) -> dict[str, tuple[T, str]]:
        import_all(*self._folders)
        load_extensions()
        return self._entries

    def _remove(self, package: str) -> None:
        self._entries = {id: entry for id, entry in self._entries.items() if entry[1] != package}


def load_extensions() -> None:
    """Import each installed extension once. Nothing of a package that fails stays registered."""
    with _loading:
        for module, package in _extension_modules().items():
            if module in _attempted or package in _faults:
                continue
            _attempted.add(module)
            try:
                importlib.import_module(module)
            except (Exception, SystemExit) as error:
                _faults[package] = _cause(error)
                logging.getLogger("workbench").warning(load_failures()[-1])
                for registry in _registries:
                    registry._remove(package)


def load_registries() -> None:
    """Do now the importing that the first look-ups would do."""
    for registry in _registries:
        registry._loaded()


def load_failures() -> list[str]:
    return [f"The package {name} could not be loaded. {why}" for name, why in _faults.items()]


def loaded_extensions() -> set[str]:
    load_extensions()
    return set(_extension_modules().values()) - set(_faults)


@cache
def package_of(module: str) -> str:
    """The name by which to install the package that a module belongs to. It is empty for ours."""
    root = module.partition(".")[0]
    if root == "workbench":
        return ""
    modules = _extension_modules()
    related = (package for name, package in modules.items() if name.partition(".")[0] == root)
    return modules.get(module) or next(related, root)


def absence_of(package: str, needed_by: str) -> AbsentPackageError:
    """The error for something that a file says comes from `package`, and that is not registered."""
    if package in _faults:
        why = f"which could not be loaded. {_faults[package]}"
    elif package in _extension_modules().values():
        why = "whose installed version does not have it."
    else:
        why = "which is not installed. Install it, and start Workbench again."
    return AbsentPackageError(f"{needed_by} comes from the package {quoted(package)}, {why}")


@contextmanager
def blaming(package: str) -> Iterator[None]:
    """Turn a crash in another package's code into an error that names the package."""
    try:
        yield
    except Exception as error:
        if not package or isinstance(error, WorkbenchError | CancelledError | MemoryError):
            raise
        raise WorkbenchError(f"the package {package} failed. {_cause(error)}") from error


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, WorkbenchError) else f"{type(error).__name__}: {error}"


@cache
def _extension_modules() -> dict[str, str]:
    """The package of each module that an entry point names, sorted so that every process agrees."""
    # Imported here so that the welcome screen does not wait for it.
    from importlib.metadata import entry_points

    points = sorted(entry_points(group="workbench"), key=lambda point: point.value)
    return {point.module: point.dist.name if point.dist else point.name for point in points}


@cache
def import_all(*folders: str) -> None:
    """Import every module under these folders, so that none has to be listed."""
    for name in folders:
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            importlib.import_module(module.name)
