"""The checks for stray whitespace, mojibake, homoglyphs and footnote marks."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.flagging import Problem, example, rows_filled, rows_holding, value_check
from workbench.cleaning.formats.indentation import has_layout
from workbench.cleaning.formats.standardise_text import MendText, Trim
from workbench.compute.column_kinds import holds_verbatim, is_prose, verbatim_among
from workbench.engine.fix import Replacing, Restating
from workbench.table.arrays import is_ascii, matches, may_hold, overlaid, same, to_mask
from workbench.table.column import Column
from workbench.table.text import beyond_ascii, composed, mended
from workbench.transform.edits import FindReplace

# Greek μ and Ω are normal beside Latin letters, whereas these homoglyphs only pass for them.
_HOMOGLYPH = r"[\p{Cyrillic}ΑΒΕΖΗΙΚΜΝΟΡΤΥΧο]"
_MIXED_ALPHABETS = rf"[A-Za-z]{_HOMOGLYPH}|{_HOMOGLYPH}[A-Za-z]|[a-z][^\PL\p{{Latin}}μµʻʼ][a-z]"
_LOOSE_ACCENT = r"(^|[ A-Za-z])[\x{2d2}-\x{36f}]"
_TRAILING_MARKS = r"\s*[*†‡]+$"
# What occurs in more than this share of a column is its style, and no error.
RARE_SHARE = 0.15


@value_check("format")
def spaces(column: Column) -> Iterator[Problem]:
    if not column.cells.is_text or column.distinct_tidy is column.distinct:
        return
    untidy = ~same(column.distinct, column.distinct_tidy)
    trim = Trim(columns=(column.name,))
    reason = "It has stray spaces or invisible characters, so it matches no tidy copy of itself."
    stray = partial(Problem, "format", "sure", "Stray spaces", reason)
    if (indented := has_layout(column, untidy)).any():
        reason = "Its spaces seem to lay it out, as in an outline or in code, so they may be meant."
        yield Problem("format", "possible", "Indented text", reason, indented, offer=trim)
        yield stray(untidy & ~indented, column.distinct_tidy, Restating)
    else:
        yield stray(untidy, column.distinct_tidy, Restating(trim), cause="spaces")


@value_check("format")
def garbled_characters(column: Column) -> Iterator[Problem]:
    if column.meaning.type != "text" or not column.cells.is_text:
        return
    text = column.distinct
    if (whole := mended(text)) is not text and not holds_verbatim(column):
        garbled = ~same(text, whole)
        coded = matches(text.filter(garbled), r"&#?\w+;")
        causes = ["was read in the wrong encoding"] * (not coded.all())
        causes += ["still has HTML codes"] * bool(coded.any())
        reason = f"It {', or '.join(causes)}, and can be restored."
        title, fix = "Garbled characters", Restating(MendText(columns=(column.name,)))
        yield Problem("format", "likely", title, reason, garbled, whole, fix, shared=True)
    if (whole := composed(text)) is not text:
        apart = ~same(text, whole)
        apart[apart] = to_mask(pc.is_in(whole.filter(apart), text))
        apart &= ~verbatim_among(column, apart)
        title = "Accents stored in two ways"
        reason = (
            "Its accents are stored apart from their letters, so it differs from its look-alikes."
        )
        yield Problem("format", "likely", title, reason, apart, whole, Restating, shared=True)
    stray = beyond_ascii(text, _LOOSE_ACCENT)
    if stray.any():
        stray[stray] = matches(pc.utf8_normalize(text.filter(stray), "NFC"), _LOOSE_ACCENT)
    if rows_holding(column, stray) <= max(1, RARE_SHARE * rows_filled(column)):
        reason = "It has an accent or a mark that belongs to no letter."
        yield Problem("format", "likely", "Stray accents", reason, stray, shared=True)
    if not (odd := beyond_ascii(text, f"\ufffd|{_MIXED_ALPHABETS}")).any():
        return
    lost = odd & to_mask(pc.match_substring(text, "\ufffd"))
    reason = "The sign \ufffd stands where an earlier program lost a character."
    offer = FindReplace(columns=(column.name,), find="\ufffd")
    yield Problem("format", "likely", "Lost characters", reason, lost, offer=offer, shared=True)
    if rows_holding(column, odd & ~lost) <= max(1, RARE_SHARE * rows_filled(column)):
        reason = (
            "One word mixes Latin letters with those of another alphabet, which is hard to see."
        )
        yield Problem("format", "likely", "Mixed alphabets", reason, odd & ~lost, shared=True)


@value_check("format")
def footnote_marks(column: Column) -> Iterator[Problem]:
    if not column.cells.is_text or column.is_plain_numbers:
        return
    text = column.distinct_tidy
    if is_ascii(text) and not may_hold(text, b"*"):
        return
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
        reason = (
            f"{example(column, marked)} ends in a mark that {filled - count:,} other rows lack."
        )
        shared = "It ends in a mark such as *, which the rest of its column lacks."
        title, right = "Footnote marks", overlaid(text, marked, bare)
        yield Problem("format", "likely", title, reason, marked, right, Replacing, shared=shared)
