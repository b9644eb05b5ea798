"""The subcommand `diff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import FAILED, printing
from workbench.cli.common import (
    AsJson,
    explaining_errors,
    open_project,
    reading_of,
    require_different,
)
from workbench.cli.reading_flags import with_reading_flags

if TYPE_CHECKING:
    from workbench.transform.table_diff import TableDiff


@with_reading_flags
def diff(
    old: Annotated[str, typer.Argument(help="A table or a project.")],
    new: Annotated[str, typer.Argument(help="A later version of it.")],
    *,
    reading: dict[str, Any],
    key: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column of the key. Without it, a key is found."),
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Compare the text, so that 2.5 is not 2.50.")
    ] = False,
    changes: Annotated[Path | None, typer.Option(help="Write a line per difference.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the rows added, removed and changed. Exit with 1 if the tables differ."""
    from workbench.io.writing import write_listing
    from workbench.transform.table_diff import CHANGES_SCHEMA

    with explaining_errors():
        require_different(Path(old), changes)
        require_different(Path(new), changes)
        before = open_project(old, reading_of(old, new, reading), quiet=as_json)
        after = open_project(new, reading_of(new, old, reading), quiet=as_json)
        found = after.diff(before, key or None, exact)
        if changes:
            write_listing(changes, CHANGES_SCHEMA, found.lines())
    if as_json:
        printing.document(_summary(found) | {"notes": [*before.notices, *after.notices]})
    else:
        printing.differences(found)
        if changes:
            printing.wrote(changes)
    if found:
        raise typer.Exit(FAILED)


def _summary(found: TableDiff) -> dict[str, Any]:
    counts = "rows_added", "rows_removed", "rows_changed", "cells_changed", "cells_rewritten"
    columns = "columns_added", "columns_removed", "columns_renamed"
    by_column = {name: len(positions) for name, positions in found.changed.items()}
    summary = {name: getattr(found, name) for name in ("key", *counts, *columns)}
    return summary | {"cells_by_column": by_column}
