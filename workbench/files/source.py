"""A table as it was read, and where it came from."""

from dataclasses import dataclass
from pathlib import Path

from workbench.files.options import ReadOptions
from workbench.table.table import Table


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    name: str
    # Of the file's bytes; empty for a DataFrame.
    sha256: str = ""
    size: int = 0
    path: Path | None = None
    # The options in force, with nothing left to detection.
    options: ReadOptions = ReadOptions()
    # How it was read, as short phrases: "UTF-8", "separated by commas".
    account: tuple[str, ...] = ()
