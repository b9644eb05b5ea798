"""Inferring a column's role and its attribute type, such as nominal or ratio."""

import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, matches, to_mask
from workbench.table.column_names import CODE_WORDS, KEY_WORDS, name_words
from workbench.table.meaning import Meaning


def with_role(meaning: Meaning, name: str, text: Array, counts: Ints) -> Meaning:
    words = name_words(name) or [""]
    whole = words[-1] in KEY_WORDS | CODE_WORDS and not matches(text, r"\d[.,]\d").any()
    if words[-1] in KEY_WORDS and whole and meaning.type != "date":
        is_key = words[-1] != "index" or (len(text) == counts.sum() and len(words) == 1)
        if is_key:
            return meaning.changed(role="identifier", attribute="nominal")
    if meaning.type == "text":
        return meaning.changed(attribute="symmetric_binary") if len(text) == 2 else meaning
    if meaning.type == "date":
        return meaning
    if words[-1] in CODE_WORDS and whole:
        return meaning
    if set(text.slice(0, 3).to_pylist()) == {"0", "1"}:
        return meaning.changed(attribute="symmetric_binary")
    signed = counts[to_mask(pc.starts_with(text, "-"))].sum() > 0.05 * counts.sum()
    return meaning.changed(attribute="interval" if signed or "year" in words else "ratio")
