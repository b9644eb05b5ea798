"""The command that carries a project over to the next delivery of its source."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import FAILED, gate, printing
from workbench.cli.common import (
    Columns,
    Level,
    explaining_errors,
    pairs_in,
    proposing_columns,
    require_different,
)
from workbench.cli.reading_flags import with_reading_flags
from workbench.errors import WorkbenchError
from workbench.project.companions import COMPANIONS


@with_reading_flags
def refresh(
    project: Annotated[Path, typer.Argument(help="The earlier project.", readable=False)],
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="The new delivery.")],
    *,
    reading: dict[str, Any],
    save: Annotated[Path | None, typer.Option(help="Write the new project, as .wbp.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write its table.")] = None,
    beside: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="NAME", help=f"Also write, beside the table: {', '.join(COMPANIONS)}."
        ),
    ] = None,
    columns: Columns = None,
    lookups: Annotated[
        list[str] | None,
        typer.Option("--lookup", metavar="NAME=FILE", help="Where a lookup table is now."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column that may differ in the same record."),
    ] = None,
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column that must not, though it would be ignored."),
    ] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Relearn the steps' values.")] = False,
    fail_on: Annotated[
        Level | None,
        typer.Option(help="Write no table, and exit with 1, if a problem is this certain."),
    ] = None,
) -> None:
    """Carry a project's work over to next month's file. The project itself does not change."""
    from workbench.project.project import Project

    with explaining_errors():
        require_different(project, Path(files[0]), save, output)
        if project.suffix.lower() != ".wbp":
            raise WorkbenchError(f"Name the project first, and {project.name} is not a .wbp file.")
        if beside and not output:
            raise WorkbenchError("--with needs --output, to put the files beside.")
        earlier = Project.open(project)
        printing.notes(earlier.notices)
        names = {old: new or None for old, new in pairs_in(columns, "--column").items()}
        with proposing_columns(may_be_gone=True):
            origin = files[0] if len(files) == 1 else files
            moved = pairs_in(lookups, "--lookup")
            ignored = dict.fromkeys(ignore or (), True) | dict.fromkeys(compare or (), False)
            later = earlier.refresh(origin, names, moved, refit, ignored, **reading)
        printing.source(later.source)
        printing.steps(later.steps)
        printing.notes(later.notices)
        found = later.check()
        printing.findings(found, later.table)
        if save:
            later.save(save)
            printing.wrote(save)
        why = gate.failure(found, later.table, fail_on.value) if fail_on else ""
        if later.refreshed and later.refreshed.failures:
            why = "Failed: a step could not run."
        if why:
            printing.error(why + " No table was written." * bool(output))
            raise typer.Exit(FAILED)
        if output:
            printing.exported(later.export_all(output, beside or []), later.table)
