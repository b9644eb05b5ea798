"""The `batch` subcommand."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from workbench.cli import printing
from workbench.cli.common import explaining_errors
from workbench.cli.reading_flags import with_reading_flags


class Format(StrEnum):
    csv = "csv"
    parquet = "parquet"


@with_reading_flags
def batch(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="The steps.", readable=False)],
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Taken as one table.", readable=False)
    ],
    *,
    reading: dict[str, Any],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Tables go to FOLDER/data/.")
    ],
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask cluster that shares the files and FOLDER."),
    ] = None,
    to: Annotated[
        Format | None, typer.Option(help="The parts' format, if not the first input's.")
    ] = None,
    part_size: Annotated[
        float, typer.Option(metavar="MB", min=0.001, help="How much of a file makes one part.")
    ] = 32,
    exact: Annotated[
        bool, typer.Option("--exact", help="Put no apostrophe before formulas in CSV files.")
    ] = False,
) -> None:
    """Replay a recipe over many files, or one that is larger than memory."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from workbench.batch.running import run_batch

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with explaining_errors(), Progress(*columns, console=Console(stderr=True)) as bars:

        def show(title: str, done: int, total: int) -> None:
            if not done:
                bars.add_task(title, total=total)
            bars.update(bars.task_ids[-1], completed=done)

        result = run_batch(
            recipe,
            inputs,
            output,
            scheduler,
            to=to.value if to else None,
            part_bytes=int(part_size * 1e6),
            exact=exact,
            reading=reading,
            watcher=show,
        )
    printing.steps(result.steps)
    printing.notes(result.notes)
    for name in ("data", "ledgers", "summaries", "report.html"):
        if (output / name).exists():
            printing.wrote(output / name)
