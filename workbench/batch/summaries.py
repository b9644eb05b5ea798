"""Working out a recipe's summaries from the parts of a cleaned table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.batch.partition_ledger import StepLedger
from workbench.batch.partitions import Partition, PlacedRows, merged
from workbench.batch.shuffle import run_aggregate
from workbench.batch.stages import Task
from workbench.batch.workers import Workers
from workbench.engine.partitioning import Aggregating
from workbench.errors import WorkbenchError
from workbench.history.revision import Summary
from workbench.io.source import Source
from workbench.io.source_schema import Schema
from workbench.io.writing import write_table
from workbench.project.companions import summary_words
from workbench.recipes.recipe import RecipeStep
from workbench.wording import quoted


def write_summaries(
    summaries: Sequence[Summary],
    parts: Sequence[Partition],
    work: Path,
    source: Source,
    exact: bool,
    workers: Workers,
) -> Iterator[str]:
    """Write each summary as a CSV file, and yield a sentence on any that cannot be made."""
    for summary, word in zip(summaries, summary_words(summaries), strict=True):
        # A summary changes nothing, so its ledger stays among the scratch files.
        task = Task(work / "steps", 0, StepLedger(work / "rows", 0, "", exact))
        try:
            if not isinstance(summary.step.partitioning(), Aggregating):
                raise WorkbenchError("It needs the whole table at once.")
            made, _ = run_aggregate(task.holding(RecipeStep(summary.step)), parts, workers)
        except WorkbenchError as error:
            yield f"The summary {quoted(summary.name)} was not made. {error}"
            continue
        pieces = [PlacedRows(part.load(), np.full(part.rows, n)) for n, part in enumerate(made)]
        table = merged(pieces).table
        (work / "summaries").mkdir(exist_ok=True)
        like = replace(source, table=table, schema=Schema())
        write_table(table, work / "summaries" / f"{word}.csv", like, exact)
