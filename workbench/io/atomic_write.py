"""Atomic writes: a file, or a set of files, appears whole or not at all."""

import os
import secrets
import shutil
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedRandom
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.wording import listed

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
# Windows will not replace or move an open file, and says "access denied" or "sharing violation".
_HELD_ON_WINDOWS = (5, 32)
# On Windows, files made in a private folder stay private when they are moved to a shared one.
_FOLDER_MODE = 0o777 if os.name == "nt" else 0o700


@contextmanager
def replacing(path: Path) -> Iterator[BufferedRandom]:
    """Write beside `path`, and move the result into place only if all of it was written."""
    target = writable_target(path)
    partial = temporary_sibling(target)
    try:
        with explaining_failure(path):
            with partial.open("xb+") as file:
                copy_permissions(target, partial)
                yield file
                file.flush()
                _sync(file.fileno())
            partial.replace(target)
            sync_folder(target.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def sync_folder(folder: Path) -> None:
    """Flush a folder, because a rename is durable only once its folder is on disk."""
    # Windows cannot open a folder, and some shares cannot sync one.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, fsync leaves the data in the drive's cache. Not every file system offers more.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def writable_target(path: Path) -> Path:
    """Resolve a path, and refuse to overwrite a device, a read-only file or other tables."""
    target = path.resolve()
    with explaining_failure(path), suppress(FileNotFoundError):
        mode = target.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe, not a file"
            raise WorkbenchError(f"Cannot write {path}: it is {kind}.")
        if not mode & _WRITABLE:
            raise WorkbenchError(f"Cannot write {path}: it is read-only.")
        if path.suffix.lower() == ".xlsx":
            # Imported here so that `--help` does not wait for Arrow.
            from workbench.io.workbooks.overwriting import require_no_other_sheets

            require_no_other_sheets(path)
        if path.suffix.lower() == ".sqlite":
            from workbench.io.databases.sqlite_writer import require_no_other_tables

            require_no_other_tables(path)
    return target


def require_extension(path: Path, *endings: str) -> None:
    """Refuse a file name with the extension of another format. One with no extension passes."""
    if path.suffix and path.suffix.lower() not in endings:
        raise WorkbenchError(f"Cannot write {path.name}: end it in {listed(endings, 9, 'or')}.")


def temporary_sibling(target: Path) -> Path:
    return target.parent / f".{secrets.token_hex(6)}.partial"


def copy_permissions(old: Path, new: Path) -> None:
    # There may be no old file, and memory sticks and shares often refuse to set permissions.
    with suppress(OSError):
        shutil.copymode(old, new)


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_held = getattr(error, "winerror", None) in _HELD_ON_WINDOWS
        advice = " If another program has it open, close it there." * is_held
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.{advice}") from error


def is_same_file(left: Path, right: Path) -> bool:
    """Whether two paths name one file, allowing for links, letter case and absent files."""
    with suppress(OSError):
        return left.samefile(right)
    return left.resolve() == right.resolve()


@contextmanager
def staged_files(paths: Collection[Path]) -> Iterator[dict[Path, Path]]:
    """Yield a temporary path of the same name for each path.

    If the block succeeds they all move into place; otherwise whatever was at the paths stays.
    """
    with ExitStack() as folders:
        drafts = {}
        for path in paths:
            folder = temporary_sibling(writable_target(path))
            with explaining_failure(path):
                folder.mkdir(_FOLDER_MODE)
            folders.callback(shutil.rmtree, folder, ignore_errors=True)
            drafts[path] = folder / path.name
        try:
            yield drafts
        except WorkbenchError as error:
            message = str(error)
            for path, draft in drafts.items():
                message = message.replace(str(draft), str(path))
            raise WorkbenchError(message) from error
        _move_in(drafts)


def _move_in(drafts: dict[Path, Path]) -> None:
    """Move all the old files aside before the new ones in, so that old and new never mix."""
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with explaining_failure(path):
                if (target := path.resolve()).is_file():
                    copy_permissions(target, draft)
                    aside = draft.with_name("old" if draft.name != "old" else "older")
                    target.replace(aside)
                    undo.callback(aside.replace, target)
        for path, draft in drafts.items():
            with explaining_failure(path):
                target = draft.replace(path.resolve())
                undo.callback(os.unlink, target)
        undo.pop_all()
    for folder in {path.resolve().parent for path in drafts}:
        sync_folder(folder)
