"""A project's lookup tables: the sources that its steps join, look up in or append."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.history import editing
from workbench.history.history import Draft, History
from workbench.history.revision import Entry
from workbench.io.reading import read_file
from workbench.io.rereading import read_like
from workbench.recipes.renamed_columns import overlap
from workbench.transform.joins.second_table import StoredTable, by_title, tables_of, with_tables
from workbench.wording import listed, quoted


def lookups_in(entries: Iterable[Entry]) -> dict[str, StoredTable]:
    return by_title(table for entry in entries for table in tables_of(entry.step).values())


def lookup_named(title: str, lookups: dict[str, StoredTable]) -> StoredTable:
    if title not in lookups:
        known = f" There are: {listed(map(quoted, lookups), 12)}." if lookups else ""
        raise WorkbenchError(f"The project has no lookup table named {quoted(title)}.{known}")
    return lookups[title]


def read_again(old: StoredTable, path: Path) -> StoredTable:
    """Read a later version of a lookup table in the way that this one was read."""
    return StoredTable.of(read_like(old.table, old.reading, partial(read_file, path)))


def is_version_of(old: StoredTable, new: StoredTable) -> bool:
    """Whether a table has the other's columns and some of its values.

    A file that the user did not choose must pass this. It may have been saved over with something
    else, and a project from a stranger must not be able to pick up any file that it names.
    """
    pairs = [(c, new.table[c.name]) for c in old.table.columns if c.name in new.table]
    return len(pairs) == len(old.table.columns) and any(starmap(overlap, pairs))


def preview_refreshed(history: History, title: str, path: Path | None) -> Draft:
    """Put a later version of a lookup table in every step that uses it, and rerun what follows."""
    entries = history.current.entries
    old = lookup_named(title, lookups_in(entries))
    if not (place := path or old.path):
        raise WorkbenchError(f"The project does not know where {title} is kept. Choose its file.")
    new = read_again(old, place)
    if not path and not is_version_of(old, new):
        raise WorkbenchError(
            f"{place} no longer looks like {title}. To use it all the same, choose it as the file."
        )
    if (new, new.path) == (old, old.path):
        return history.draft()
    steps = (with_tables(entry.step, {old: new}) for entry in entries)
    pairs = zip(entries, steps, strict=True)
    return editing.with_entries(
        history, [e if s is e.step else replace(e, step=s) for e, s in pairs]
    )
