"""Steps that split a column, extract from it, and merge several columns."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.compute.cache import cached_per_table
from workbench.compute.column_kinds import sample_of
from workbench.compute.excerpts import values_noted
from workbench.declarations import ChoiceLabels, ColumnName, ColumnNames, OnlyWhen, Purpose
from workbench.engine.deriving_step import DerivingStep, NewName, per_value
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, texts, to_mask
from workbench.table.cells import Cells
from workbench.table.search import SEPARATOR_NAMES, as_pattern, captured, replaced
from workbench.table.table import Table
from workbench.table.text import composed
from workbench.wording import counted, listed, quoted

MAX_PIECES = 100

_JOINERS = {" ": "A space", ", ": "A comma and a space", "-": "A hyphen", "": "Nothing"}
# These are in the order of how likely each is to be the separator.
_LIKELY_MARKS = ("|", "~", ";", "\t", " - ", ",", "/", ":", "@", " ", "-", "_")
_PATTERNS = {
    r"-?\d+(?:[.,]\d+)*": "A number",
    r"\b(?:1[6-9]|20)\d\d\b": "A year",
    r"\(([^()]*)\)": "What is in brackets",
    r"[^\W\d_]+": "The first word",
    r"([^\W\d_]+)[\W\d_]*$": "The last word",
    r"[\pL\d._%+-]+@[\pL\d-]+(?:\.[\pL\d-]+)+": "An email address",
}
# These go around each match of a pattern. Unicode sets them aside, so no text holds them.
_BEFORE, _AFTER = "\ufdd3", "\ufdd4"

NewNames = Annotated[
    tuple[str, ...],
    Field(title="Names of the new columns", description="Any left out are numbered."),
]


class SplitColumn(DerivingStep):
    """Cut each value into pieces, with a new column for each. Nothing is lost: whatever is left
    over stays in the last piece."""

    id = "split_column"
    title = "Split a column"
    icon = "arrow-split-vertical"
    menu = ("Clean", "Columns")
    search_terms = ("text to columns", "TEXTSPLIT", "split into several columns")

    column: ColumnName = Field(title="Column", description="The column to split.")
    by: Annotated[
        Literal["separator", "pattern", "length"],
        ChoiceLabels({"separator": "A mark", "pattern": "A pattern", "length": "A fixed length"}),
    ] = Field("separator", title="Cut at", description="Spaces around each piece are dropped.")
    separator: Annotated[
        str, ChoiceLabels(SEPARATOR_NAMES), OnlyWhen("by", ("separator", "pattern"))
    ] = Field(",", title="Separator", description="Choose one or type your own.", min_length=1)
    length: Annotated[int, OnlyWhen("by", ("length",))] = Field(
        1, title="Length", description="The number of characters in each piece.", ge=1, le=10_000
    )
    from_end: Annotated[bool, OnlyWhen("by", ("separator",))] = Field(
        False,
        title="Start from the end",
        description="What is left over then stays in the first piece: “Anna Maria”, “Rossi”.",
    )
    pieces: int = Field(
        2, title="Pieces", description="How many columns to make.", ge=2, le=MAX_PIECES
    )
    names: NewNames = ()
    keep: bool = Field(
        True, title="Keep the old column", description="Otherwise the pieces take its place."
    )

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        if given.get("column", "") not in table:
            return {}
        text = sample_of(table[given["column"]])
        for mark in _LIKELY_MARKS:
            cuts = np.asarray(pc.count_substring(text, mark))
            if np.count_nonzero(cuts) > len(cuts) / 4:
                pieces = int(np.median(cuts[cuts > 0])) + 1
                return {"separator": mark, "pieces": min(pieces, MAX_PIECES)}
        return {}

    def used_up(self) -> Collection[str]:
        return () if self.keep else self.reads()

    def derived(self, table: Table) -> dict[str, Cells]:
        column = table[self.column]
        pieces = self._cut(self._text(table), max(self.pieces, len(self.names)))
        names = _names_for(len(pieces), self.names, self.column, table)
        trimmed = (per_value(column, pc.utf8_trim_whitespace(piece)) for piece in pieces)
        return dict(zip(names, trimmed, strict=True))

    def notes(self, table: Table) -> list[str]:
        if self.by == "length":
            return []
        column, wanted = table[self.column], max(self.pieces, len(self.names))
        if self.by == "pattern":
            lengths = pc.add(pc.count_substring(self._text(table), _BEFORE), 1)
        else:
            lengths = pc.list_value_length(self._lists(self._text(table), wanted))
        found = np.asarray(lengths.fill_null(0))
        return [
            *values_noted(column, found > wanted, "with more pieces"),
            *values_noted(column, (found > 0) & (found < wanted), "with fewer pieces"),
        ]

    def describe(self) -> str:
        where = {
            "separator": f"at {quoted(self.separator)}",
            "pattern": f"at the pattern {quoted(self.separator)}",
            "length": f"after each run of {counted(self.length, 'character')}",
        }[self.by]
        into = listed(self.names) if len(self.names) >= self.pieces else f"{self.pieces} columns"
        return f"Split {self.column} {where} into {into}"

    @cached_per_table
    def _text(self, table: Table) -> Array:
        """Return the distinct values, with any pattern's matches marked in them."""
        text = table[self.column].distinct_or_null
        if self.by != "pattern":
            encoding_matters = self.by == "length" or not self.separator.isascii()
            return composed(text) if encoding_matters else text
        marked = replaced(text, as_pattern(self.separator, True), rf"{_BEFORE}\0{_AFTER}")
        if to_mask(pc.match_substring(marked, _BEFORE + _AFTER)).any():
            raise WorkbenchError("The pattern must cover at least one character to cut at.")
        return marked

    def _cut(self, text: Array, count: int) -> list[Array]:
        if self.by == "length":
            starts = [number * self.length for number in range(count)]
            spans = zip(starts, [*starts[1:], None], strict=True)
            return [pc.utf8_slice_codeunits(text, start, stop) for start, stop in spans]
        lists = self._lists(text, count - 1)
        lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
        starts, flat = np.cumsum(lengths) - lengths, lists.flatten()
        pieces = [flat.take(pa.array(starts + n, mask=lengths <= n)) for n in range(count)]
        for mark in (_BEFORE, _AFTER) if self.by == "pattern" else ():
            pieces[-1] = pc.replace_substring(pieces[-1], mark, "")
        return pieces

    def _lists(self, text: Array, cuts: int) -> Array:
        if self.by == "pattern":
            return pc.split_pattern_regex(text, f"{_BEFORE}[^{_AFTER}]*{_AFTER}", max_splits=cuts)
        if self.separator == " ":
            text = pc.utf8_trim_whitespace(text)
            return pc.utf8_split_whitespace(text, max_splits=cuts, reverse=self.from_end)
        separator = composed(texts([self.separator]))[0].as_py()
        return pc.split_pattern(text, separator, max_splits=cuts, reverse=self.from_end)


class Extract(DerivingStep):
    """Copy part of each value into a new column, such as the number in “about 40 beds”."""

    id = "extract"
    title = "Extract part of a value"
    icon = "text-search"
    menu = ("Clean", "New columns")
    search_terms = ("LEFT", "RIGHT", "MID", "substring", "regex")

    column: ColumnName = Field(title="Column", description="The column to look in.")
    pattern: Annotated[str, ChoiceLabels(_PATTERNS)] = Field(
        title="Take",
        description="Choose, or type a regular expression. Each pair of brackets gives a column.",
        min_length=1,
    )
    names: NewNames = ()

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"pattern": next(iter(_PATTERNS))}

    def derived(self, table: Table) -> dict[str, Cells]:
        column = table[self.column]
        parts = self._parts(table)
        if len(self.names) > len(parts):
            raise WorkbenchError(
                f"There are {len(self.names)} names, and the pattern gives "
                f"{counted(len(parts), 'column')}."
            )
        names = _names_for(len(parts), self.names, self.column, table)
        return {name: per_value(column, part) for name, part in zip(names, parts, strict=True)}

    def notes(self, table: Table) -> list[str]:
        column = table[self.column]
        unmatched = to_mask(self._parts(table)[0].is_null()) & ~column.distinct_missing
        return values_noted(column, unmatched, "with nothing to take")

    def describe(self) -> str:
        what = _PATTERNS.get(self.pattern, "").lower() or f"the pattern {quoted(self.pattern)}"
        into = f" into {listed(self.names)}" if self.names else ""
        return f"Extracted {what} from {self.column}{into}"

    @cached_per_table
    def _parts(self, table: Table) -> list[Array]:
        return captured(table[self.column].distinct_or_null, self.pattern)


class MergeColumns(DerivingStep):
    """Make one column out of several. Gaps are skipped."""

    id = "merge_columns"
    title = "Merge columns"
    icon = "call-merge"
    menu = ("Clean", "Columns")
    search_terms = ("CONCATENATE", "TEXTJOIN", "join columns", "combine")

    columns: Annotated[ColumnNames, Purpose("columns")] = Field(
        title="Columns", description="In the order that you choose them."
    )
    take: Annotated[
        Literal["all", "first"],
        ChoiceLabels({"all": "All values, joined", "first": "The first that is not a gap"}),
    ] = Field("all", title="Take", description="What each row of the new column holds.")
    separator: Annotated[str, ChoiceLabels(_JOINERS), OnlyWhen("take", ("all",))] = Field(
        " ", title="Put between", description="Choose one or type your own."
    )
    name: NewName = None
    keep: bool = Field(
        True, title="Keep the old columns", description="Otherwise the new one takes their place."
    )

    @property
    def is_columnwise(self) -> bool:
        return False

    def used_up(self) -> Collection[str]:
        return () if self.keep else self.columns

    def derived(self, table: Table) -> dict[str, Cells]:
        columns = table.only(self.columns).columns
        if len(columns) < 2:
            raise WorkbenchError("Choose at least two columns.")
        merged, *others = (column.distinct_or_null.take(column.codes) for column in columns)
        for other in progress.track(others):
            both = [pc.binary_join_element_wise(merged, other, self.separator)]
            merged = pc.coalesce(*both * (self.take == "all"), merged, other)
        name = self.name or table.free_name("_".join(self.columns[:3]))
        return {name: Cells.of(merged.fill_null(""))}

    def notes(self, table: Table) -> list[str]:
        several = sum(~table[name].missing * 1 for name in self.columns)
        if self.take == "first" and (count := int(np.count_nonzero(np.asarray(several) > 1))):
            return [f"{counted(count, 'row')} with more than one value; the first is taken."]
        return []

    def describe(self) -> str:
        first = ", taking the first value" * (self.take == "first")
        return f"Merged {listed(self.columns)} into {self.name or 'one column'}{first}"


def _names_for(count: int, given: tuple[str, ...], stem: str, table: Table) -> list[str]:
    numbered = (table.free_name(f"{stem}_{n}") for n in range(len(given) + 1, count + 1))
    names = [*given, *numbered]
    if len(set(names)) < len(names):
        raise WorkbenchError("Each new column needs a name of its own.")
    return names
