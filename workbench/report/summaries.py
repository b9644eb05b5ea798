"""The summaries as the report shows them."""

from dataclasses import dataclass

import numpy as np

from workbench.history.summaries import WorkedOut

MAX_ROWS, MAX_COLUMNS = 60, 12


@dataclass(frozen=True)
class SummaryAccount:
    name: str
    sentence: str
    # Why it shows no rows, or only some.
    remark: str = ""
    # Each column's name, and whether it holds numbers.
    headings: tuple[tuple[str, bool], ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, result: WorkedOut, shows_values: bool) -> "SummaryAccount":
        name, sentence, table = result.summary.name, result.summary.step.describe(), result.table
        if table is None:
            why = result.fault * shows_values
            return cls(name, sentence, f"It no longer fits the table. {why}")
        if not shows_values:
            return cls(name, sentence, f"Its {table.describe_size()} are withheld.")
        columns, first = table.columns[:MAX_COLUMNS], np.arange(min(len(table), MAX_ROWS))
        is_cut = len(table) > MAX_ROWS or len(table.columns) > MAX_COLUMNS
        return cls(
            name,
            sentence,
            f"This is the start of its {table.describe_size()}. The export has them all." * is_cut,
            tuple((column.name, column.meaning.type == "number") for column in columns),
            tuple(zip(*(column.text_at(first).to_pylist() for column in columns), strict=True)),
        )
