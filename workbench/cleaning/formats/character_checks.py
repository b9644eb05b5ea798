"""The checks for stray whitespace, mojibake, homoglyphs and footnote marks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, example, rows_filled, rows_holding
from workbench.cleaning.formats.indentation import has_layout
from workbench.cleaning.formats.standardise_text import MendText, Trim
from workbench.compute.column_kinds import holds_verbatim, is_prose, verbatim_among
from workbench.engine.check import column_check
from workbench.engine.finding import Finding
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import matches, overlaid, same, to_mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.text import beyond_ascii, composed, mended
from workbench.transform.find_replace import FindReplace

# Greek μ and Ω are normal beside Latin letters, whereas these homoglyphs only pass for them.
_HOMOGLYPH = r"[\p{Cyrillic}ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο]"
_MIXED_ALPHABETS = rf"[A-Za-z]{_HOMOGLYPH}|{_HOMOGLYPH}[A-Za-z]|[a-z][^\PL\p{{Latin}}μµʻʼ][a-z]"
_LOOSE_ACCENT = r"(^|[ A-Za-z])[\x{2d2}-\x{36f}]"
_TRAILING_MARKS = r"\s*[*†‡]+$"
# What occurs in more than this share of a column is its style, and no error.
RARE_SHARE = 0.15


@column_check("format")
def spaces(table: Table, column: Column) -> Iterator[Finding]:
    if not column.cells.is_text or column.distinct_tidy is column.distinct:
        return
    untidy = ~same(column.distinct, column.distinct_tidy)
    trim = Trim(columns=(column.name,))
    reason = "It has stray spaces or invisible characters, so it matches no tidy copy of itself."
    stray = Problem("format", "sure", "Stray spaces", reason)
    if (indented := has_layout(column, untidy)).any():
        reason = "Its spaces seem to lay it out, as in an outline or in code, so they may be meant."
        problem = Problem("format", "possible", "Indented text", reason)
        yield from problem.in_values(table, column, indented, offer=trim)
        yield from stray.in_values(
            table, column, untidy & ~indented, column.distinct_tidy, Restating
        )
    else:
        found = stray.in_values(table, column, untidy, column.distinct_tidy, Restating(trim))
        yield from (replace(finding, shared_cause="spaces") for finding in found)


@column_check("format")
def garbled_characters(table: Table, column: Column) -> Iterator[Finding]:
    if column.meaning.type != "text" or not column.cells.is_text:
        return
    text = column.distinct
    if (whole := mended(text)) is not text and not holds_verbatim(column):
        garbled = ~same(text, whole)
        coded = matches(text.filter(garbled), r"&#?\w+;")
        causes = ["was read in the wrong encoding"] * (not coded.all())
        causes += ["still has HTML codes"] * bool(coded.any())
        reason = f"It {', or '.join(causes)}, and can be restored."
        yield from Problem("format", "likely", "Garbled characters", reason, reason).in_values(
            table, column, garbled, whole, Restating(MendText(columns=(column.name,)))
        )
    yield from _decomposed_accents(table, column)
    stray = beyond_ascii(text, _LOOSE_ACCENT)
    if stray.any():
        stray[stray] = matches(pc.utf8_normalize(text.filter(stray), "NFC"), _LOOSE_ACCENT)
    if rows_holding(column, stray) <= max(1, RARE_SHARE * rows_filled(column)):
        reason = "It has an accent or a mark that belongs to no letter."
        problem = Problem("format", "likely", "Stray accents", reason, reason)
        yield from problem.in_values(table, column, stray)
    if not (odd := beyond_ascii(text, f"\ufffd|{_MIXED_ALPHABETS}")).any():
        return
    lost = odd & to_mask(pc.match_substring(text, "\ufffd"))
    reason = "The sign \ufffd stands where an earlier program lost a character."
    yield from Problem("format", "likely", "Lost characters", reason, reason).in_values(
        table, column, lost, offer=FindReplace(columns=(column.name,), find="\ufffd")
    )
    if rows_holding(column, odd & ~lost) <= max(1, RARE_SHARE * rows_filled(column)):
        reason = (
            "One word mixes Latin letters with those of another alphabet, which is hard to see."
        )
        problem = Problem("format", "likely", "Mixed alphabets", reason, reason)
        yield from problem.in_values(table, column, odd & ~lost)


def _decomposed_accents(table: Table, column: Column) -> list[Finding]:
    text = column.distinct
    if (whole := composed(text)) is text:
        return []
    apart = ~same(text, whole)
    apart[apart] = to_mask(pc.is_in(whole.filter(apart), text))
    reason = "Its accents are stored apart from their letters, so it differs from its look-alikes."
    return Problem("format", "likely", "Accents stored in two ways", reason, reason).in_values(
        table, column, apart & ~verbatim_among(column, apart), whole, Restating
    )


@column_check("format")
def footnote_marks(table: Table, column: Column) -> Iterator[Finding]:
    if not column.cells.is_text or column.is_plain_numbers:
        return
    text = column.distinct_tidy
    marked = np.logical_or.reduce([to_mask(pc.ends_with(text, mark)) for mark in "*†‡"])
    if not marked.any() or is_prose(column):
        return
    # A* and 4* are grades, and a value with a star elsewhere is masked or a formula.
    graded = r"|^\d?[A-Z]?\*$" if column.meaning.type == "text" else ""
    marked[marked] = ~matches(text.filter(marked), rf"\*[^*]|^[*†‡]+${graded}")
    marked &= ~verbatim_among(column, marked)
    count, filled = rows_holding(column, marked), rows_filled(column)
    if count <= max(1, RARE_SHARE * filled):
        bare = pc.replace_substring_regex(text.filter(marked), _TRAILING_MARKS, "")
        yield from Problem(
            "format",
            "likely",
            "Footnote marks",
            f"{example(column, marked)} ends in a mark that {filled - count:,} other rows lack.",
            "It ends in a mark such as *, which the rest of its column lacks.",
        ).in_values(table, column, marked, overlaid(text, marked, bare), Replacing)
