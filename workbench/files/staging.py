"""Writing several files so that all of them appear, or none."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from workbench.errors import WorkbenchError


@contextmanager
def together(paths: Collection[Path]) -> Iterator[dict[Path, Path]]:
    """Gives a draft of the same name for each path. If the block ends well they all move into
    place; otherwise whatever was at the paths stays."""
    with ExitStack() as folders:
        drafts = {}
        for path in paths:
            with _naming(path):
                if path.is_dir():
                    raise WorkbenchError(f"Cannot write {path}: it is a folder.")
                folder = tempfile.TemporaryDirectory(
                    ".partial", ".", path.resolve().parent, ignore_cleanup_errors=True
                )
                drafts[path] = Path(folders.enter_context(folder)) / path.name
        try:
            yield drafts
        except WorkbenchError as error:
            message = str(error)
            for path, draft in drafts.items():
                message = message.replace(str(draft), str(path))
            raise WorkbenchError(message) from error
        _move_in(drafts)


def _move_in(drafts: dict[Path, Path]) -> None:
    """The old files step aside before any new one comes, so that old and new never mix."""
    with ExitStack() as undo:
        for path, draft in drafts.items():
            with _naming(path):
                if (target := path.resolve()).is_file():
                    shutil.copymode(target, draft)
                    aside = draft.with_name("old" if draft.name != "old" else "older")
                    target.replace(aside)
                    undo.callback(aside.replace, target)
        for path, draft in drafts.items():
            with _naming(path):
                target = draft.replace(path.resolve())
                undo.callback(os.unlink, target)
        undo.pop_all()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.") from error
