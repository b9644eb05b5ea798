"""Find and fix what is wrong with a table, and account for every change."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from workbench import steps
from workbench.errors import ReadinessWarning, UnseenValuesWarning, WorkbenchError
from workbench.version import VERSION

if TYPE_CHECKING:
    from os import PathLike

    import pandas as pd

    from workbench.io.reading import Origin
    from workbench.project.project import Project
    from workbench.recipes.recipe import Recipe

__version__ = VERSION
__all__ = [
    "ReadinessWarning",
    "UnseenValuesWarning",
    "WorkbenchError",
    "__version__",
    "open",
    "read_recipe",
    "show",
    "steps",
]


def open(source: Origin | pd.DataFrame, **reading: Any) -> Project:
    """Open a file, a folder, a glob, a list of files, a database or a DataFrame as a project.

    Keywords override how it is read, and name a database's `table` or `query`.
    """
    # Imported here so that the welcome screen and `--help` do not wait for Arrow.
    from workbench.project.project import Project

    return Project.open(source, **reading)


def read_recipe(path: str | PathLike[str]) -> Recipe:
    """Read a saved recipe, which a project can replay."""
    from workbench.recipes.recipe import Recipe

    return Recipe.given(path)


def show(
    source: Project | Origin | pd.DataFrame | None = None, wait: bool = False, **reading: Any
) -> Project:
    """Open the window on a project, or on anything that `open` takes, and return the project.

    Code in a file waits until the window is closed. A cell of IPython or Jupyter goes on at once,
    unless told to `wait`, and the window and the project stay in step. With no `source`, return
    the project of the window that is open.
    """
    from workbench.gui import embedding
    from workbench.project.project import Project

    if source is not None and not isinstance(source, Project):
        source = Project.open(source, **reading)
    elif reading:
        raise WorkbenchError("Reading options are for a file, and a project is read already.")
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    is_in_cell = shell is not None and sys._getframe(1).f_globals is shell.user_global_ns
    # `ipython script.py` runs the file as if it were a cell, and then ends.
    goes_on = is_in_cell and not wait and getattr(shell and shell.parent, "interact", True)
    return embedding.show(source, shell if goes_on else None)
