"""Find and fix what is wrong with a table, and account for every change."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.version import VERSION

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd

    from workbench.project.project import Project

__version__ = VERSION
__all__ = ["WorkbenchError", "__version__", "open"]


def open(source: str | PathLike[str] | pd.DataFrame, **reading: Any) -> Project:
    """Open a file or a DataFrame as a project. Keywords override how a file is read."""
    # Imported here so that the welcome screen and `--help` do not wait for Arrow.
    from workbench.project.project import Project

    return Project.open(source, **reading)
