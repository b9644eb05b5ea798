"""Recognising missing-value markers, such as N/A, and telling them from real values."""

import re

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, among, concatenated_bytes, matches
from workbench.table.cells import Cells
from workbench.table.meaning import Meaning, ValueType
from workbench.table.text import tidied

# These always mean missing, unless the column also has related values.
CERTAIN_MARKERS = (
    *("n/a", "#n/a", "null", "(null)", "<null>", "<na>", "\\n", "?", "??", "???", "(blank)"),
    *("not available", "#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!"),
)
# In a column of words, these may be real answers.
AMBIGUOUS_MARKERS = (
    *("na", "n.a.", "nan", "-", "--", "---", "–", "—", "unknown", "missing", "empty", "blank"),
    *("undefined", "tbd", "no data", "not known", "not recorded", "not applicable"),
)
ALL_MARKERS = (
    *CERTAIN_MARKERS,
    *AMBIGUOUS_MARKERS,
    *("nat", "none", "nil", ".", "..", "...", "n.a", "unk", "0000-00-00", "00/00/0000"),
)
# In a column of numbers, these are also ways to write zero.
ZERO_MARKERS = ("none", "nil", "-", "--", "–", "—")
# Beside any of these related values, a marker is one more real value.
_RELATED_VALUES = {
    "na": (
        *("europe", "asia", "africa", "oceania", "south america", "latin america", "asia pacific"),
        *("eu", "emea", "apac", "latam", "americas", "middle east", "antarctica"),
        *("k", "ca", "mg", "cl", "fe", "zn"),
    ),
    "null": ("string", "boolean", "object", "array", "void", "alternative", "wild type", "wt"),
    "not available": ("available",),
    "not applicable": ("applicable",),
    "not known": ("known",),
    "not recorded": ("recorded",),
}
_NAMES_OF_PLACES = re.compile("(?i)continent|region|market|territory")
_SIGN = r"^[-+!.,;:*=#%&/?±–—]{1,3}$"
_LONGEST = max(map(len, ALL_MARKERS)) + 2


def markers_in(cells: Cells, kind: ValueType) -> tuple[str, ...]:
    """Return the missing-value markers in a column, as they are written."""
    if kind != "text":
        return spellings_of(cells, ALL_MARKERS)
    # Nan is a name, but these two are what programs write.
    printed = {"NaN", "nan"} & set(spellings_of(cells, ("nan",)))
    marks = {*spellings_of(cells, CERTAIN_MARKERS), *printed}
    return tuple(sorted(mark for mark in marks if not may_be_a_value(cells, mark)))


def spellings_of(cells: Cells, marks: tuple[str, ...]) -> tuple[str, ...]:
    if not cells.is_text:
        return ()
    present = cells.cached("marks", lambda: _marks_present(cells.text))
    return tuple(mark for mark in present if mark.lower() in marks)


def _marks_present(text: Array) -> list[str]:
    lengths = np.asarray(pc.binary_length(text))
    content = np.frombuffer(concatenated_bytes(text), np.uint8)
    possible = (lengths > 0) & (lengths <= _LONGEST)
    # No mark has a digit but 0. A look at the last two bytes rules out most numbers and codes.
    ends = np.cumsum(lengths, dtype=np.int32)
    for back in (1, 2):
        at = np.flatnonzero(possible & (lengths >= back))
        byte = content[ends[at] - back]
        possible[at] = (byte < ord("1")) | (byte > ord("9"))
    if not possible.any():
        return []
    short = tidied(text.filter(possible))
    marks = short.filter(among(pc.ascii_lower(short), ALL_MARKERS))
    return sorted(marks.unique().to_pylist())


def may_be_a_value(cells: Cells, mark: str) -> bool:
    """Whether a marker may be data: NA is Namibia beside BE and FR, and a region beside Asia."""
    return cells.cached(("may be a value", mark), lambda: _has_related_values(cells.text, mark))


def _has_related_values(text: Array, mark: str) -> bool:
    short = text.filter(pc.less_equal(pc.binary_length(text), _LONGEST))
    if re.fullmatch(_SIGN, mark):
        signs = short.filter(pc.less_equal(pc.binary_length(short), 3))
        return bool((matches(signs, _SIGN) & ~among(signs, ALL_MARKERS)).any())
    others = text.slice(0, 500)
    others = others.filter(~among(pc.ascii_lower(others), ("", *ALL_MARKERS)))
    # A long list of names may hold any word by chance.
    if (
        len(text) <= 500
        and among(pc.ascii_lower(short), _RELATED_VALUES.get(mark.lower(), ())).any()
    ):
        return True
    if not mark.isalpha():
        return False
    if mark == "Null":
        return bool(matches(others, r"^\p{Lu}\p{Ll}+$").sum() > max(20, len(others) / 2))
    if len(mark) > 2 and mark != "nan":
        return False
    shape = "[a-z]{3}" if mark == "nan" else "[A-Z]{2,5}" if mark.isupper() else "[A-Z]?[a-z]{1,2}"
    answers = among(pc.ascii_lower(others), ("yes", "no", "true", "false", "male"))
    return bool(np.sum(matches(others, rf"^\s*{shape}\s*$") & ~answers) * 2 > len(others))


def with_shared_markers(
    names: list[str], cells: list[Cells], meanings: list[Meaning]
) -> list[Meaning]:
    """Extend the markers that a file uses in some columns to its text columns.

    A file that writes NA for a missing number means the same by it among words. So does one that
    has it in several columns of words, and has no empty cell.
    """

    def free_marks(name: str, column: Cells, marks: set[str]) -> set[str]:
        present = marks & set(spellings_of(column, ALL_MARKERS))
        if _NAMES_OF_PLACES.search(name):
            present -= {"NA", "na", "N.A."}
        return {mark for mark in present if not may_be_a_value(column, mark)}

    used = {mark for m in meanings if m.type != "text" for mark in m.missing}
    used &= {"NA", "na", "n.a.", "N.A.", "-", "--", "."}
    with_na = [c for name, c in zip(names, cells, strict=True) if free_marks(name, c, {"NA"})]
    if len(with_na) > 1 and not any(map(_has_empty, cells)):
        used.add("NA")
    return [
        m.changed(missing=tuple(sorted({*m.missing, *free_marks(name, c, used)})))
        if m.type == "text" and used
        else m
        for name, c, m in zip(names, cells, meanings, strict=True)
    ]


def _has_empty(cells: Cells) -> bool:
    return bool(pc.min(pc.binary_length(cells.text)).as_py() == 0)
