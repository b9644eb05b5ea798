"""The step that converts a column's numbers to one unit."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.engine.step import ColumnsStep, Learned
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, overlaid
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.table.units import (
    Unit,
    converted,
    is_same_unit,
    known_unit,
    unit_before_remark,
    unit_in_name,
    unit_of,
    without_float_noise,
)
from workbench.wording import quoted


class ConvertUnits(ColumnsStep):
    """Make plain numbers in one unit, and put the unit in the column's name. Numbers in units
    that do not convert, such as another currency, stay as they are."""

    id = "convert_units"
    title = "Convert units"
    icon = "scale-balance"
    menu = ("Clean", "Values")

    unit: str = Field(
        title="Convert to", description="Such as kg, cm, °C, % or fraction.", min_length=1
    )
    assume: str | None = Field(
        None,
        title="Bare numbers are in",
        description="If left empty: the unit in the column's name, or else its usual one.",
    )
    drop_remarks: bool = Field(
        False, title="Drop words after the unit", description="Read “12 oz can” as 12 oz."
    )
    rename: bool = Field(
        True, title="Put the unit in the name", description="So that mass becomes mass_kg."
    )

    def apply(self, table: Table, learned: Learned) -> Table:
        for column in progress.track(self.chosen(table)):
            plain = column.rewritten(self.rewrite(column))
            if plain is not column and column.meaning.type != "number":
                plain = plain.with_meaning(type="number", attribute="ratio")
            plain = plain.with_meaning(thousands="", prefix="", suffix="")
            if (name := self.name_for(column)) != column.name:
                plain = plain.renamed(table.free_name(name))
            table = table.replacing(plain)
        return table

    def rewrite(self, column: Column) -> Array:
        if column.meaning.decimal is None:
            raise WorkbenchError(f"Choose the decimal mark of {quoted(column.name)} first.")
        parts, target = column.number_parts, unit_of(self.unit)
        spellings, codes = parts.units
        sources = [self._bare_unit(column), *map(self._unit_written, spellings[1:])]
        usual = unit_before_remark(column.meaning.unit) or unit_of(column.meaning.unit)
        if column.meaning.unit and usual.dimension != target.dimension:
            raise WorkbenchError(
                f"{quoted(column.name)} is in {column.meaning.unit}, "
                f"which does not convert to {self.unit}."
            )
        numbers = parts.is_number & ~column.distinct_missing
        written = pa.repeat(NO_TEXT, len(codes))
        for source in {unit for unit in sources if unit.dimension == target.dimension}:
            chosen = numbers & np.array([unit == source for unit in sources])[codes]
            digits = without_float_noise(parts.plain.filter(chosen))
            written = overlaid(written, chosen, converted(digits, source, target))
        return pc.replace_substring(written, ".", column.meaning.decimal)

    def name_for(self, column: Column) -> str:
        target, words = unit_of(self.unit), name_words(column.name)
        named = unit_in_name(words)
        said = (known_unit(word.strip("()[]")) for word in column.name.split()[1:])
        if not self.rename or target.tag in words or target in (named, *said):
            return column.name
        if named is None or named.dimension != target.dimension:
            return f"{column.name}_{target.tag}"
        if is_same_unit(named, target):
            return column.name
        start = column.name.lower().rindex(words[-1])
        return column.name[:start] + target.tag + column.name[start + len(words[-1]) :]

    def describe(self) -> str:
        return f"Wrote {self._subject} as plain numbers in {self.unit}"

    def assumed_unit(self, name: str, meaning: Meaning) -> str:
        return self._named_unit(name) or self.assume or meaning.unit or self.unit

    def with_unit(self, text: str, meaning: Meaning) -> str:
        is_same = unit_of(self.unit) == unit_of(meaning.unit)
        return f"{meaning.prefix}{text}{meaning.suffix}" if is_same else f"{text} {self.unit}"

    def _named_unit(self, name: str) -> str:
        named = unit_in_name(name_words(name))
        fits = self.assume is None and named and named.dimension == unit_of(self.unit).dimension
        return name_words(name)[-1] if fits else ""

    def _bare_unit(self, column: Column) -> Unit:
        if named := self._named_unit(column.name):
            return unit_of(named)
        target = unit_of(self.unit)
        spellings = column.number_parts.units[0][1:]
        others = [s for s in spellings if not is_same_unit(self._unit_written(s), target)]
        unsaid = (
            self.assume is None and not column.meaning.unit and column.number_parts.is_bare.any()
        )
        if unsaid and any(self._unit_written(s).dimension == target.dimension for s in others):
            raise WorkbenchError(f"Say what unit the bare numbers in {quoted(column.name)} are in.")
        return self._unit_written(self.assumed_unit(column.name, column.meaning))

    def _unit_written(self, spelling: str) -> Unit:
        return (self.drop_remarks and unit_before_remark(spelling)) or unit_of(spelling)
