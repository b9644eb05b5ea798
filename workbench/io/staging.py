"""Atomic writing of several files: all of them appear, or none."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.atomic_write import (
    copy_permissions,
    explaining_failure,
    sync_folder,
    temporary_sibling,
    writable_target,
)

# On Windows, files made in a private folder stay private when they are moved to a shared one.
_FOLDER_MODE = 0o777 if os.name == "nt" else 0o700


@contextmanager
def together(paths: Collection[Path]) -> Iterator[dict[Path, Path]]:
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
