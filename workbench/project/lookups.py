"""A project's lookup tables: the sources that its steps and its reference rules use."""

from dataclasses import replace
from itertools import starmap
from typing import Any

from workbench.cleaning.rules.reference_rule import with_references
from workbench.errors import WorkbenchError
from workbench.history import editing
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.io.databases.address import is_address
from workbench.io.options import ReadOptions
from workbench.io.reading import Origin, fetch
from workbench.io.rereading import read_like
from workbench.io.source import Source
from workbench.recipes.recipe import lookups_of
from workbench.recipes.renamed_columns import overlap
from workbench.transform.joins.second_table import StoredTable, with_tables
from workbench.wording import listed, quoted


def lookups_in(revision: Revision) -> dict[str, StoredTable]:
    return lookups_of((entry.step for entry in revision.entries), revision.rules)


def lookup_named(title: str, lookups: dict[str, StoredTable]) -> StoredTable:
    if title not in lookups:
        known = f" There are: {listed(map(quoted, lookups), 12)}." if lookups else ""
        named = "by an address" if is_address(title) else quoted(title)
        raise WorkbenchError(f"The project has no lookup table named {named}.{known}")
    return lookups[title]


def read_again(old: StoredTable, place: Origin, **reading: Any) -> StoredTable:
    """Read a later version of a lookup table as this one was read, but for any given options."""

    def read(options: ReadOptions) -> Source:
        return fetch(place, options).read(options)

    options = ReadOptions.from_parameters(dict(old.reading) | reading)
    return StoredTable.of(read(options) if reading else read_like(old.table, options, read))


def notices_of(table: StoredTable | Source, earlier: StoredTable | None = None) -> list[str]:
    """Say what was in doubt when a second table was read, unless it was in the earlier one too."""
    known = earlier.doubts if earlier else ()
    return [f"{table.name}: {doubt}" for doubt in table.doubts if doubt not in known]


def is_version_of(old: StoredTable, new: StoredTable) -> bool:
    """Whether a table has the other's columns and some of its values.

    A file that the user did not choose must pass this. It may have been saved over with something
    else, and a project from a stranger must not be able to pick up any file that it names.
    """
    pairs = [(c, new.table[c.name]) for c in old.table.columns if c.name in new.table]
    return len(pairs) == len(old.table.columns) and any(starmap(overlap, pairs))


def refresh_lookup(history: History, title: str, path: Origin | None, **reading: Any) -> list[str]:
    """Put a later version of a lookup table wherever it is used, and rerun the steps that follow.
    Return a sentence for each that no longer fits, and for each new doubt about the reading."""
    revision = history.current
    old = lookup_named(title, lookups_in(revision))
    if not (place := path or old.path):
        raise WorkbenchError(
            f"The project does not know where {title} is kept. Give its file or its address."
        )
    new = read_again(old, place, **reading)
    if not path and not is_version_of(old, new):
        raise WorkbenchError(
            f"{place} no longer looks like {title}. To use it all the same, choose it as the file."
        )
    if (new, new.path) == (old, old.path):
        return []
    pairs = [(entry, with_tables(entry.step, {old: new})) for entry in revision.entries]
    if any(step is not entry.step for entry, step in pairs):
        entries = [e if step is e.step else replace(e, step=step) for e, step in pairs]
        draft = editing.with_entries(history, entries)
        history.commit(draft, f"Refreshed {title}")
        return [*notices_of(new, old), *draft.notes]
    if (rules := with_references(revision.rules, {old: new})) != revision.rules:
        history.commit(history.draft(), f"Refreshed {title}", new.size, rules)
    return notices_of(new, old)
