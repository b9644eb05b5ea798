"""Find and fix what is wrong with a table, and account for every change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.version import VERSION

if TYPE_CHECKING:
    import pandas as pd

    from workbench.io.reading import Origin
    from workbench.project.project import Project

__version__ = VERSION
__all__ = ["WorkbenchError", "__version__", "open"]


def open(source: Origin | pd.DataFrame, **reading: Any) -> Project:
    """Open a file, a folder, a glob, a list of files, a database or a DataFrame as a project.

    Keywords override how it is read, and name a database's `table` or `query`.
    """
    # Imported here so that the welcome screen and `--help` do not wait for Arrow.
    from workbench.project.project import Project

    return Project.open(source, **reading)
