"""Reading a later version of a file in the way that the earlier one was read."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.io.source import Source
from workbench.table.table import Table
from workbench.wording import listed, quoted


def read_like(
    earlier: Table, options: ReadOptions, read: Callable[[ReadOptions], Source]
) -> Source:
    """Read with the earlier options, unless only another reading finds most of the earlier columns,
    as when a sheet is named after its month or the file now has another separator."""
    names = _folded_names(earlier)

    def fits(source: Source) -> bool:
        return 2 * len(names & _folded_names(source.table)) > len(names)

    def alternative() -> Source | None:
        # One sheet is no stand-in for several that were stacked.
        if len(options.sheets or ()) > 1:
            return None
        afresh = ReadOptions(header=options.header, decimal=options.decimal)
        for looser in dict.fromkeys([options.changed(sheets=None, member=None), afresh]):
            found = list(filter(fits, _each_sheet(looser, read)))
            if len(found) > 1:
                sheets = (quoted(name) for each in found for name in each.resolved.sheets or ())
                raise WorkbenchError(
                    f"In {found[0].name}, the sheets {listed(sheets)} have the earlier columns. "
                    "Say which to read."
                )
            if found:
                return found[0]
        return None

    try:
        as_before = read(options)
    except WorkbenchError:
        if other := alternative():
            return other
        raise
    return as_before if fits(as_before) else alternative() or as_before


def _each_sheet(options: ReadOptions, read: Callable[[ReadOptions], Source]) -> Iterator[Source]:
    with suppress(WorkbenchError):
        yield (first := read(options))
        for name in first.sheets:
            if (name,) != first.resolved.sheets:
                with suppress(WorkbenchError):
                    yield read(options.changed(sheets=(name,)))


def _folded_names(table: Table) -> set[str]:
    return {name.strip().casefold() for name in table.names}
