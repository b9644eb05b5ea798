"""The steps that trim whitespace, change letter case and repair mojibake."""

from typing import Annotated

import pyarrow.compute as pc
from pydantic import Field

from workbench.declarations import ChoiceLabels
from workbench.engine.step import RewriteStep
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.column import Column
from workbench.table.text import Case, mended, recased, tidied

_CASES = {
    "title": "Title Case",
    "sentence": "Sentence case",
    "lower": "lower case",
    "upper": "UPPER CASE",
}
_VerbatimToo = Annotated[
    bool,
    Field(
        title="Also inside code and links",
        description="Rewrite JSON, code, markup, paths and links too. Their meaning may change.",
    ),
]


class Trim(RewriteStep):
    """Remove spaces around values, and invisible characters within them."""

    id = "trim"
    title = "Trim spaces"
    icon = "content-cut"
    menu = ("Clean", "Values")
    search_terms = ("strip", "collapse whitespace")

    inside: bool = Field(
        True,
        title="Also between words",
        description="Turn runs of spaces, tabs and no-break spaces into one space.",
    )
    verbatim_too: _VerbatimToo = False

    def rewrite(self, column: Column) -> Array:
        if self.inside and not self.verbatim_too:
            return column.distinct_tidy
        return tidied(column.distinct, self.inside, self.verbatim_too)

    def describe(self) -> str:
        return f"Trimmed spaces in {self._subject}"


class Recase(RewriteStep):
    """Write every value in one letter case. Title Case keeps McAllen, IBM and van as they are."""

    id = "recase"
    title = "Change letter case"
    icon = "format-letter-case"
    menu = ("Clean", "Values")
    search_terms = ("uppercase", "lowercase", "PROPER", "titlecase", "capitalise")

    case: Annotated[Case, ChoiceLabels(_CASES)] = Field(
        "title", title="Case", description="The letter case to write."
    )

    def rewrite(self, column: Column) -> Array:
        # A recased N/A would no longer be known as a gap.
        marks = column.distinct_missing if column.meaning.missing else False
        return pc.if_else(marks, NO_TEXT, recased(column.distinct, self.case))

    def describe(self) -> str:
        return f"Wrote {self._subject} in {self.case} case"


class MendText(RewriteStep):
    """Restore characters that were read in the wrong encoding (RÃ©my) or left as HTML (&amp;)."""

    id = "mend_text"
    title = "Mend garbled characters"
    icon = "alphabetical-variant"
    menu = ("Clean", "Values")
    search_terms = ("encoding", "mojibake", "unescape HTML entities")

    verbatim_too: _VerbatimToo = False

    def rewrite(self, column: Column) -> Array:
        return mended(column.distinct, self.verbatim_too)

    def describe(self) -> str:
        return f"Mended garbled characters in {self._subject}"
