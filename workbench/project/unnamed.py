"""Projects that have no name yet. They live in the user's data folder until saved or discarded."""

import secrets
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from workbench.errors import WorkbenchError


def data_folder(name: str) -> Path:
    """Return a folder in the user's data folder that only this user can enter."""
    folder = platformdirs.user_data_path("workbench", appauthor=False) / name
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot keep work in {folder}: {error.strerror}.") from error
    return folder


def new_unnamed_path() -> Path:
    return data_folder("unnamed") / f"{secrets.token_hex(8)}.wbp"


def unnamed_paths() -> list[Path]:
    """List the unnamed projects, newest first."""
    return sorted(data_folder("unnamed").glob("*.wbp"), key=lambda path: -path.stat().st_mtime)


@lru_cache
def is_unnamed(path: Path) -> bool:
    folder = platformdirs.user_data_path("workbench", appauthor=False) / "unnamed"
    return path.resolve().parent == folder.resolve()


def discard_leftovers() -> None:
    """Delete the half-written copies that a crash left. A recent one may still be being written."""
    for path in data_folder("unnamed").glob(".*.partial"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > 3600:
                path.unlink()


def discard(path: Path) -> None:
    for file in (path, Path(f"{path}-journal")):
        file.unlink(missing_ok=True)
