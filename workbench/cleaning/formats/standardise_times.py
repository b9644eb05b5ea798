"""The step that writes all of a column's times of day in one format."""

from typing import Annotated, Literal, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench.compute.cache import cached_per_column
from workbench.declarations import ChoiceLabels
from workbench.engine.step import RewriteStep
from workbench.table.arrays import NO_TEXT, Array, Ints, Mask, joined, same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import TimeParts, parse_times, split_at_clock, write_times

Clock = Literal["21:30", "9:30 PM", "9:30 pm", "9:30 p.m.", "9:30PM", "9:30pm"]


def style_of(clock: str) -> str:
    """Return the suffix with which this clock format marks the morning, such as " AM"."""
    return clock.lstrip("0123456789:").replace("p", "a").replace("P", "A")


@cached_per_column
def times_in(column: Column) -> tuple[TimeParts, Ints]:
    """Parse the column's different times, and give each distinct value's index among them."""
    text = column.distinct_tidy
    if column.meaning.type == "date":
        text = pc.utf8_ltrim(column.date_parts.clock, "T, ")
    clocks = Cells.of(text)
    return parse_times(clocks.values), clocks.codes


def ambiguous_times(times: TimeParts) -> Mask:
    """Mark the times that could be a.m. or p.m., like a bare 7:30 among 12-hour times."""
    bare = times.valid & same(times.style, "")
    early = bare & (times.hour >= 1) & (times.hour <= 12)
    twelve_hour = (times.valid & ~bare).sum() > bare.sum()
    return np.asarray(early & (twelve_hour and (bare & ~early).sum() * 3 < bare.sum()))


class StandardiseTimes(RewriteStep):
    """Write every time of day on one clock. Impossible and ambiguous times stay as they are."""

    id = "standardise_times"
    title = "Standardise times"
    icon = "clock-outline"
    menu = ("Clean", "Values")

    clock: Annotated[Clock, ChoiceLabels({clock: clock for clock in get_args(Clock)})] = Field(
        "21:30", title="Write as", description="Seconds are kept wherever they are given."
    )

    def rewrite(self, column: Column) -> Array:
        times, codes = times_in(column)
        written = write_times(times, style_of(self.clock))
        right = same(times.style, style_of(self.clock))
        written = pc.if_else(pa.array(right | ambiguous_times(times)), NO_TEXT, written).take(codes)
        if column.meaning.type != "date":
            return written
        return joined(split_at_clock(column.distinct_tidy)[0], " ", written)

    def describe(self) -> str:
        return f"Wrote the times in {self._subject} as {self.clock}"
