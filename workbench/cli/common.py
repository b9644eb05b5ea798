"""What the subcommands have in common."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli import BAD_INPUT, printing
from workbench.errors import WorkbenchError
from workbench.io.atomic_write import is_same_file
from workbench.io.databases.address import is_address

if TYPE_CHECKING:
    from workbench.project.project import Project

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OLD=NEW", help="The new name of a renamed column."),
]


class Level(StrEnum):
    sure = "sure"
    likely = "likely"
    possible = "possible"


def open_project(files: str | list[str], reading: dict[str, Any], quiet: bool = False) -> Project:
    from workbench.project.project import Project

    project = Project.open(
        files[0] if isinstance(files, list) and len(files) == 1 else files, **reading
    )
    # A subcommand never changes its input, even if that is a project file.
    project.detach()
    if not quiet:
        printing.source(project.source)
        printing.notes(project.notices)
    return project


def reading_of(file: str, other: str, reading: dict[str, Any]) -> dict[str, Any]:
    """Of two sources that share the reading flags, only a database gets its table or query."""
    from workbench.io.databases.address import is_address
    from workbench.io.databases.sqlite import is_sqlite

    own, others = (is_address(each) or is_sqlite(Path(each)) for each in (file, other))
    is_for_the_other = others and not own and not other.lower().endswith(".wbp")
    return reading | {"table": None, "query": None} if is_for_the_other else reading


@contextmanager
def explaining_errors() -> Iterator[None]:
    try:
        yield
    except (WorkbenchError, MemoryError) as error:
        printing.error(str(error) if isinstance(error, WorkbenchError) else "Not enough memory.")
        raise typer.Exit(BAD_INPUT) from error


def pairs_in(given: list[str] | None, flag: str) -> dict[str, str]:
    if odd := [pair for pair in given or () if "=" not in pair]:
        shown = "that address" if is_address(odd[0]) else odd[0]
        raise WorkbenchError(f"{flag} takes two names with = between them, unlike {shown}.")
    return {pair.partition("=")[0]: pair.partition("=")[2] for pair in given or ()}


@contextmanager
def proposing_columns(may_be_gone: bool = False) -> Iterator[None]:
    """Add to an error about missing columns the flags that would settle it."""
    from workbench.recipes.requirements import MissingColumnsError

    try:
        yield
    except MissingColumnsError as error:
        pairs = (f"--column {shlex.quote(f'{old}={new}')}" for old, new in error.proposal.items())
        advice = f"If so, add {' '.join(pairs)}" if error.proposal else "Name it: --column OLD=NEW"
        gone = " For a column that is gone, give --column OLD= alone." * may_be_gone
        raise WorkbenchError(f"{error} {advice} and run it again.{gone}") from error


def require_different(*paths: Path | None) -> None:
    for first, second in combinations(filter(None, paths), 2):
        if is_same_file(first, second):
            raise WorkbenchError(
                f"{second} is named twice, so it would be overwritten. Choose another name, "
                "or allow the cleaned table to replace its source with --replace-source."
            )
