"""Turning a variable's codes into cells, by its value labels and its declared missing values."""

import string
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from workbench.io.statistics.dates import Program, temporal
from workbench.io.type_unification import Values, whole_if_possible
from workbench.table.arrays import Array, Mask, as_nullable_text, as_text, overlaid, texts
from workbench.table.text import tidied
from workbench.wording import listed

_LABELS_DESCRIBED = 20


@dataclass(frozen=True)
class Variable:
    """What a file says of one of its columns."""

    program: Program
    label: str
    # ReadStat's name for how it is stored, such as "string" or "float".
    storage: str
    display: str
    is_ordinal: bool
    # The keys are codes. In a numeric variable, a letter is one of the missing values .a to .z.
    value_labels: Mapping[Any, str]
    # These are SPSS's, each from its lowest code to its highest.
    missing_ranges: Sequence[tuple[Any, Any]]


@dataclass(frozen=True)
class Decoded:
    values: Values
    is_numeric: bool
    description: str
    missing: list[str] = field(default_factory=list)
    levels: list[str] = field(default_factory=list)
    shows_labels: bool = False


def decoded(series: pd.Series, variable: Variable, wants_labels: bool | None) -> Decoded:
    """Unless `wants_labels` decides, a variable shows its labels only if every valid code has one.
    So an age whose 99 is labelled as refused stays a number."""
    is_text, labels = variable.storage == "string", variable.value_labels
    if not labels and not variable.missing_ranges and (is_text or series.dtype != object):
        values = _plain(series, variable)
        return Decoded(values, _is_numeric(values), variable.label)
    positions, distinct = pd.factorize(series)
    codes = pd.Series(distinct, dtype=object)
    is_tag = codes.isin([] if is_text else list(string.ascii_letters + "_")).to_numpy()
    plain = codes.mask(is_tag) if is_text else codes.mask(is_tag).astype(float)
    is_missing: Mask = is_tag | (codes == "").to_numpy()
    for lowest, highest in variable.missing_ranges:
        is_missing |= plain.between(lowest, highest).to_numpy()
    values = _plain(plain, variable)
    is_numeric = _is_numeric(values)
    if is_tag.any():
        tags = texts([f".{tag}" for tag in codes[is_tag]])
        cells = overlaid(as_nullable_text(values.cells), is_tag, tags)
        values = Values(cells, has_written_fractions=True)
    is_labelled = codes.isin(list(labels)).to_numpy()
    is_whole = (is_labelled | is_missing).all() and (is_labelled & ~is_missing).any()
    shows_labels = bool(is_labelled.any() and (is_whole if wants_labels is None else wants_labels))
    description = variable.label
    if shows_labels:
        shown = _shown(codes[is_labelled], variable)
        cells = overlaid(as_nullable_text(values.cells), is_labelled, shown)
        values = Values(cells, is_declared_text=True)
    elif labels:
        key = (f"{_written(code, variable)} = {label}" for code, label in labels.items())
        description = f"{description} ({listed(key, _LABELS_DESCRIBED)})".lstrip()
    text = tidied(as_text(values.cells))
    levels = []
    if variable.is_ordinal and shows_labels:
        levels = text.take(plain[~is_missing].sort_values().index.to_numpy()).to_pylist()
    rows = values.cells.take(pa.array(positions, mask=positions < 0))
    missing = [mark for mark in text.filter(is_missing).to_pylist() if mark]
    return Decoded(
        replace(values, cells=rows), is_numeric, description, missing, levels, shows_labels
    )


def _is_numeric(values: Values) -> bool:
    return values.cells.type in (pa.int64(), pa.float64())


def _plain(series: pd.Series, variable: Variable) -> Values:
    if variable.storage == "string":
        return Values(pa.array(series, pa.string(), from_pandas=True), is_declared_text=True)
    numbers = series.to_numpy(float)
    if (times := temporal(numbers, variable.program, variable.display)) is not None:
        return Values(times)
    values = whole_if_possible(Values(pa.array(numbers, from_pandas=True)))
    if variable.storage == "float" and values.cells.type == pa.float64():
        # Stata's usual type has seven digits, and its 5.1 is not 5.099999904632568.
        return Values(values.cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64()))
    return values


def _shown(codes: pd.Series, variable: Variable) -> Array:
    """Return the codes' labels. Codes that share a label, or have a blank one, stay apart."""
    labels = variable.value_labels
    uses = Counter(map(str.strip, labels.values()))
    return texts(
        [
            label if uses[label.strip()] == 1 and label.strip() else f"{label} ({written})".lstrip()
            for label, written in ((labels[code], _written(code, variable)) for code in codes)
        ]
    )


def _written(code: Any, variable: Variable) -> str:
    if isinstance(code, str):
        return code if variable.storage == "string" else f".{code}"
    return f"{code:.15g}"
