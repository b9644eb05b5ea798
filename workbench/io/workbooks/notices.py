"""Telling the user of formulas without results, and of hidden rows and columns."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from workbench.io.workbooks.workbook import Worksheet
from workbench.table.arrays import Ints, Mask
from workbench.wording import counted, listed, quoted

_RECALCULATE = "Recalculate the workbook in a spreadsheet and save it again"


def sheet_notices(
    sheet: Worksheet, title: str, area: tuple[slice, slice], rows: Ints, columns: Mapping[str, int]
) -> Iterator[str]:
    """Yield warnings for the `area` that was read. `rows` and `columns` are sheet positions."""
    where, survey = f"in the sheet {quoted(title)}", sheet.survey
    if count := int(sheet.uncalculated[area].sum()):
        yield (
            f"Formulas that were saved without their results were read as empty: "
            f"{counted(count, 'cell')} {where}. {_RECALCULATE} to get them."
        )
    if count := int(sheet.doubtful[area].sum()):
        yield (
            f"Formulas that give 0 may never have been calculated: "
            f"{counted(count, 'cell')} {where}. {_RECALCULATE} to be sure."
        )
    if len(hidden := rows[_within(rows, survey.hidden_rows)] + 1):
        numbers = listed(f"row {row}" for row in hidden.tolist())
        yield f"The table includes {counted(len(hidden), 'hidden row')} {where}: {numbers}."
    is_hidden = _within(np.array(list(columns.values()), int), survey.hidden_columns)
    if names := [quoted(name) for name, each in zip(columns, is_hidden, strict=True) if each]:
        yield f"The table includes {counted(len(names), 'hidden column')} {where}: {listed(names)}."


def _within(places: Ints, spans: Sequence[range]) -> Mask:
    inside = np.zeros(places.max(initial=0) + 1, bool)
    for span in spans:
        inside[span.start : span.stop] = True
    return inside[places]
