"""Adding Workbench to this user's applications menu on Linux. It does not use Qt."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

import platformdirs

from workbench.errors import WorkbenchError
from workbench.shipped import resource

# Each shipped file's place in the user's data folder.
_PLACES = {
    "desktop/workbench.desktop": "applications/workbench.desktop",
    "desktop/workbench.xml": "mime/packages/workbench.xml",
    "icons/workbench.svg": "icons/hicolor/scalable/apps/workbench.svg",
}
_INDEXERS = {"update-mime-database": "mime", "update-desktop-database": "applications"}


def is_installed() -> bool:
    """An entry that starts another copy of Workbench does not count."""
    try:
        return all(path.read_bytes() == content for path, content in _files().items())
    except OSError:
        return False


def set_installed(is_wanted: bool) -> None:
    try:
        for path, content in _files().items():
            if is_wanted:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            else:
                path.unlink(missing_ok=True)
    except OSError as error:
        raise WorkbenchError(f"Cannot change {error.filename}: {error.strerror}.") from error
    for program, folder in _INDEXERS.items():
        # Without them the entry still shows, but files do not offer to open with it.
        if shutil.which(program):
            command = [program, str(platformdirs.user_data_path() / folder)]
            subprocess.run(command, capture_output=True, check=False)


def _files() -> dict[Path, bytes]:
    # The entry escapes twice: as an argument of a command, and then as any text.
    argument = '"' + re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%") + '"'
    # A bundle is its own program. -P keeps Python from importing code beside the opened file.
    command = argument if getattr(sys, "frozen", False) else f"{argument} -P -m workbench"
    values = {"program": _as_text(sys.executable), "command": _as_text(command)}
    return {
        platformdirs.user_data_path() / place: Template(resource(name).read_text("utf-8"))
        .substitute(values)
        .encode(errors="surrogateescape")
        for name, place in _PLACES.items()
    }


def _as_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace("\n", "\\n")
