"""Checking that a source, a ledger and an output agree."""

from dataclasses import dataclass
from pathlib import Path

from workbench import progress
from workbench.history.ledger_replay import (
    DisagreementError,
    read_ledger,
    reading_options,
    replay_ledger,
    without_apostrophes,
)
from workbench.history.verification import compare, compare_sheet
from workbench.io.delimited.writer import with_guard
from workbench.io.options import PLAIN_LAYOUT
from workbench.io.read_back import ExportedTable, read_output
from workbench.io.source import Source
from workbench.project.part_files import parts_for
from workbench.project.project import Project
from workbench.project.project_file import PathName
from workbench.table.table import Table
from workbench.wording import counted


@dataclass(frozen=True)
class Verification:
    """A verification is truthy if the three files agree."""

    agrees: bool
    # What was confirmed, or the first difference.
    message: str
    source_sha256: str
    output_sha256: str

    def __bool__(self) -> bool:
        return self.agrees


def verify(source: PathName, ledger: PathName, output: PathName) -> Verification:
    """Apply the ledger's lines to the source and compare the result with the output, cell by
    cell. Ledger and output may be a batch's folders, and the output may be a training or a
    test file. What cannot be read raises `WorkbenchError`.
    """
    as_written = read_ledger(Path(ledger))
    lines = without_apostrophes(as_written)
    with progress.part(0, 0.4):
        origin = Project.open(source, **reading_options(lines)).source
        if origin.exact_options != origin.asked:
            # A ledger names any layout that was found, so this one is from before they were.
            origin = Project.open(source, **PLAIN_LAYOUT | reading_options(lines)).source
        table = read_output(Path(output), origin)
    differences = []
    # An exact ledger has no guarding apostrophes and does not say so, so try both readings.
    for reading in (lines,) if lines.equals(as_written) else (lines, as_written):
        try:
            with progress.part(0.4, 1):
                what, result = _matching(
                    replay_ledger(origin.table, reading), table, Path(output), origin
                )
        except DisagreementError as error:
            differences.append(str(error))
            continue
        message = (
            f"{origin.name} and {counted(len(lines), 'ledger line')} give exactly "
            f"{Path(output).name}{what}: {result.describe_size()}."
        )
        return Verification(True, message, origin.sha256, table.sha256)
    return Verification(False, differences[0], origin.sha256, table.sha256)


def _matching(
    result: Table, output: ExportedTable, path: Path, source: Source
) -> tuple[str, Table]:
    """Find whether the output is the whole result or a part. Return words for that, and it."""
    tables = {"": result}
    if set(output.names) != set(result.names) and (parts := parts_for(path, result)):
        tables = {f", the {kind} file": part for kind, part in parts.items()}
        if output.suffix in (".csv", ".tsv"):
            # The ledger has no lines for the apostrophes in these files.
            tables |= {
                f"{what} with formulas guarded": with_guard(t)[0] for what, t in tables.items()
            }
    height = len(output.columns[0]) if output.columns else 0
    differences = []
    for what, table in sorted(tables.items(), key=lambda each: abs(len(each[1]) - height)):
        try:
            compare(table, output)
            compare_sheet(table, output, source)
        except DisagreementError as error:
            differences.append(error)
        else:
            return what, table
    raise differences[0]
