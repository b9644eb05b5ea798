"""The guards with which other programs keep a spreadsheet from converting a cell."""

import re
from collections.abc import Iterator

import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, example, value_check
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.engine.fix import Restating
from workbench.engine.step import RewriteStep
from workbench.table.arrays import NO_TEXT, Array, matches, may_hold, overlaid, to_mask
from workbench.table.column import Column
from workbench.table.inference.types import infer_meaning
from workbench.table.table import Table
from workbench.transform.columns import RenameColumn

# An apostrophe also starts '90s and '07, and one before a formula is there for safety.
_GUARDED = r"""^(="[^"]*"|'[-+][\d.,(][\d.,() -]*%?|'0\d{2,}|'\d{5,})$"""


class RemoveGuards(RewriteStep):
    """Remove what another program wrote to keep a spreadsheet from changing a cell: ="00417"
    becomes 00417, and '-47.10 becomes -47.10."""

    id = "remove_guards"
    title = "Remove spreadsheet guards"
    icon = "format-quote-open"
    menu = ("Clean", "Values")
    search_terms = ("leading apostrophe", "equals quotes")

    def rewrite(self, column: Column) -> Array:
        text = column.distinct_tidy
        guarded = matches(text, _GUARDED)
        bare = pc.replace_substring_regex(text.filter(guarded), """^="(.*)"$|^'(.*)$""", r"\1\2")
        return pc.if_else(guarded, overlaid(text, guarded, bare), NO_TEXT)

    def settled(self, column: Column, before: Column) -> Column:
        """The guards may have hidden that the column holds numbers or dates."""
        own = column.meaning
        if own.type != "text" or own.declared or column.cells is before.cells:
            return column
        found = infer_meaning(column.name, column.cells, None)
        if found.type == "text":
            return column
        kept = own.model_dump(include={"description", "not_applicable", "role"})
        return column.with_meaning(**dict(found) | kept)

    def describe(self) -> str:
        return f"Removed the spreadsheet guards in {self._subject}"


@value_check("format")
def spreadsheet_guards(column: Column) -> Iterator[Problem]:
    if not column.cells.is_text or column.is_plain_numbers or not may_hold(column.distinct, b"='"):
        return
    step = RemoveGuards(columns=(column.name,))
    bare = step.rewrite(column)
    guarded = to_mask(bare.is_valid())
    reason = (
        f"Another program wrote {example(column, guarded)} so that a spreadsheet would leave it "
        "alone. The guard is no part of the value."
    )
    yield Problem("format", "likely", "Spreadsheet guards", reason, guarded, bare, Restating(step))


@table_check("format")
def guarded_names(table: Table) -> Iterator[Finding]:
    reason = "A program that guards every cell wrote the header so too."
    for column in table.columns:
        found = re.fullmatch(r'="(\w([^"]*\S)?)"', column.name)
        if found and found[1] not in table:
            fix = Restating(RenameColumn(column=column.name, name=found[1]))
            problem = Problem("format", "likely", "Guarded name", reason, fix=fix, shared=True)
            yield from problem.findings(table, column)
