"""Reading and writing the versioned JSON files that hold rules and recipes."""

import json
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.atomic_write import replacing, require_extension
from workbench.io.reading import read_bytes


def read_document(path: Path, holds: str, newest_format: int) -> dict[str, Any]:
    """Read a JSON object that has a format number and a list under the key `holds`."""
    try:
        document = json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise WorkbenchError(f"{path.name} is not valid JSON: {error}.") from error
    version = document.get("format", 1) if isinstance(document, dict) else None
    if isinstance(version, int) and version > newest_format:
        raise WorkbenchError(f"{path.name} was saved by a newer version of Workbench.")
    if not isinstance(version, int) or not isinstance(document.get(holds), list):
        raise WorkbenchError(f'{path.name} should look like {{"format": 1, "{holds}": [...]}}.')
    return dict(document)


def write_document(path: Path, document: dict[str, Any]) -> None:
    require_extension(path, ".json")
    with replacing(path) as file:
        file.write(encoded(json.dumps(document, indent=2, ensure_ascii=False) + "\n"))


def encoded(text: str) -> bytes:
    """Encode text that may quote a file's name, whose bytes need not be valid Unicode."""
    return text.encode(errors="backslashreplace")
