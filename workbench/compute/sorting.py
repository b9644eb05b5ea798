"""Sorting rows by value: as numbers, as dates, by declared levels or alphabetically."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, joined, matches, not_ascii, overlaid
from workbench.table.column import Column
from workbench.table.keys import index_among
from workbench.table.text import case_folded

# Letters with a stroke and ligatures, which Unicode does not take apart.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe"}


def sort_order(column: Column, descending: bool = False) -> Ints:
    """Return row positions, stably sorted. Unreadable values come last either way, then gaps."""
    order = distinct_order(column, descending)
    # numpy sorts 16-bit keys by radix, ten times as fast as wider ones.
    rank = np.empty(len(order), np.uint16 if len(order) <= 2**16 else np.int32)
    rank[order] = np.arange(len(order))
    return np.argsort(rank[column.codes], kind="stable")


def distinct_order(column: Column, descending: bool = False) -> Ints:
    if column.meaning.levels:
        value = index_among(column.distinct, column.meaning.levels)
    elif column.meaning.type == "number":
        value = pa.array(column.distinct_numbers, from_pandas=True)
    elif column.meaning.type == "date":
        value = pa.array(column.distinct_nominal_moments, from_pandas=True)
    else:
        value = alphabetical(column.distinct_tidy)
    direction = "descending" if descending else "ascending"
    keys = pa.table({"gap": column.distinct_missing, "value": value, "text": column.distinct})
    order = pc.sort_indices(keys, [("gap", "ascending"), ("value", direction), ("text", direction)])
    return np.asarray(order, np.int32)


def alphabetical(text: Array) -> Array:
    """Make a collation key that ignores case, and accents except in ties: Émile precedes Eva."""
    if not (accented := not_ascii(text)).any():
        return pc.ascii_lower(text)
    apart = pc.utf8_normalize(case_folded(text.filter(accented)), "NFD")
    # The Cyrillic short i is a letter of its own, so it keeps its breve.
    bare = pc.replace_substring(apart, "и\u0306", "й")
    bare = pc.replace_substring_regex(bare, "[\u0300-\u036f]", "")
    if matches(bare, f"[{''.join(_PLAIN)}]").any():
        for letter, plain in _PLAIN.items():
            bare = pc.replace_substring(bare, letter, plain)
    return overlaid(pc.ascii_lower(text), accented, joined(bare, "\0", apart))
