"""Column profiling: the summary statistics that suit a column's attribute type."""

import numpy as np
import pyarrow.compute as pc

from workbench.compute.distribution import Distribution
from workbench.compute.facets import on_axis
from workbench.compute.sorting import sort_order
from workbench.table.column import Column
from workbench.wording import figure, shortened

Lines = list[tuple[str, str]]


def statistics(column: Column) -> Lines:
    """List a mode for any column, a median for ordered values, and a mean for measured ones."""
    counts = np.where(column.distinct_missing, 0, column.counts)
    filled, attribute = int(counts.sum()), column.meaning.attribute
    lines = [
        ("Values", f"{filled:,}"),
        ("Gaps", _with_share(len(column) - filled, len(column))),
        ("Different values", f"{np.count_nonzero(counts):,}"),
    ]
    if not filled:
        return lines
    if counts.max() > 1:
        lines.append(("Commonest", shortened(column.distinct[int(counts.argmax())].as_py(), 22)))
        lines.append(("…in rows", _with_share(int(counts.max()), filled)))
    if attribute == "ordinal":
        return lines + _ordered(column, filled)
    if attribute in ("interval", "ratio") and column.meaning.type != "text":
        return lines + _measured(column)
    lengths = pc.min_max(pc.utf8_length(column.distinct.filter(counts > 0))).as_py()
    return [*lines, ("Characters", "{min:,} to {max:,}".format(**lengths))]


def axis_text(column: Column, value: float) -> str:
    """Format a value that `on_axis` gave, for display."""
    if column.meaning.type == "date":
        return str(np.datetime64(int(np.floor(value)), "D"))
    return figure(value)


def _ordered(column: Column, filled: int) -> Lines:
    ends = sort_order(column)[[0, (filled - 1) // 2, filled - 1]]
    texts = (shortened(text, 22) for text in column.text_at(ends).to_pylist())
    return list(zip(("Lowest", "Median", "Highest"), texts, strict=True))


def _measured(column: Column) -> Lines:
    numbers = Distribution.of_counts(on_axis(column), column.counts)
    if not numbers.size:
        return []
    lower, upper = numbers.quartiles()
    places = {
        "Minimum": numbers.minimum,
        "Lower quartile": lower,
        "Median": numbers.median,
        "Upper quartile": upper,
        "Maximum": numbers.maximum,
        "Mean": numbers.mean,
    }
    lines = [(name, axis_text(column, value)) for name, value in places.items()]
    lines.append(
        ("Deviation", figure(numbers.deviation) + " days" * (column.meaning.type == "date"))
    )
    if column.meaning.attribute == "ratio" and numbers.mean:
        lines.append(("Deviation / mean", f"{numbers.deviation / numbers.mean:.1%}"))
    return lines


def _with_share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if count else "0"
