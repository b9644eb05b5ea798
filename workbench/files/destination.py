"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedRandom
from pathlib import Path

from workbench.errors import WorkbenchError


@contextmanager
def replacing(path: Path) -> Iterator[BufferedRandom]:
    """Write beside `path`, and move the result into place only if all of it was written."""
    target = path.resolve()
    partial = target.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb+") as file:
            if target.is_file():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def is_same_file(left: Path, right: Path) -> bool:
    """Through links and letter case too, and for files that do not exist yet."""
    with suppress(OSError):
        return left.samefile(right)
    return left.resolve() == right.resolve()
