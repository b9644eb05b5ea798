"""Copying cells, and pasting over them, as tab-separated text."""

import csv
import io

import numpy as np
from PySide6.QtWidgets import QApplication

from workbench.errors import WorkbenchError
from workbench.gui.grid.grid import Grid
from workbench.gui.grid.view import SheetView
from workbench.gui.state.document import Document
from workbench.gui.state.sheet import Sheet
from workbench.history.history import Draft
from workbench.io.delimited.writer import csv_fields, csv_lines
from workbench.io.formula_guard import escaped, unescaped
from workbench.project.project import Project
from workbench.table.arrays import Array, Ints, same, texts
from workbench.table.column import Column
from workbench.transform.edits import CorrectCells
from workbench.wording import counted

MAX_CELLS = 2_000_000


def copy_cells(grid: SheetView, document: Document) -> None:
    sheet, ids, numbers = grid.sheet, grid.selected_rows(), grid.selected_column_numbers()
    if len(ids):
        columns = [sheet.columns[number].id for number in numbers]
        put = QApplication.clipboard().setText
        document.jobs.run("clipboard", "Copying", lambda: _as_text(sheet, ids, columns), put)


def paste_cells(grid: Grid, document: Document) -> None:
    """One value fills the selection. A block goes down and right from the selection's corner."""
    sheet, ids, numbers = grid.sheet, grid.selected_rows(), grid.selected_column_numbers()
    text = QApplication.clipboard().text()
    if not text or not len(ids) or sheet.before is not None:
        return

    def preview(project: Project) -> Draft:
        return project.preview(*_corrections(text, sheet, ids, numbers), reason="Pasted by hand.")

    document.start_preview(preview, "Pasted from the clipboard")


def _as_text(sheet: Sheet, ids: Ints, columns: list[str]) -> str:
    _refuse_too_many(len(ids) * len(columns))
    cells = [sheet.texts(column, ids).fill_null("") for column in columns]
    if len(ids) == len(columns) == 1:
        return str(cells[0][0].as_py())
    return str(csv_lines([csv_fields(escaped(text), "\t") for text in cells], "\t"), "utf-8")


def _corrections(text: str, sheet: Sheet, ids: Ints, numbers: list[int]) -> list[CorrectCells]:
    _refuse_too_many(text.count("\t") + text.count("\n"))
    try:
        block = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:
        block = [line.split("\t") for line in text.splitlines()]
    height, width = len(block), max(1, *map(len, block))
    if height == width == 1:
        _refuse_too_many(len(ids) * len(numbers))
        value = text.rstrip("\r\n")
        return [
            _correction(sheet, sheet.columns[n], ids, texts([value] * len(ids))) for n in numbers
        ]
    top, left = int(sheet.rows.find(ids[:1])[0]), numbers[0]
    ids, columns = sheet.rows.ids[top : top + height], sheet.columns[left : left + width]
    if (len(ids), len(columns)) != (height, width):
        size = f"{counted(height, 'row')} and {counted(width, 'column')}"
        raise WorkbenchError(f"The clipboard holds {size}, which do not fit from this cell.")
    pasted = zip(*(line + [""] * (width - len(line)) for line in block), strict=True)
    return [
        _correction(sheet, column, ids, unescaped(texts(values)))
        for column, values in zip(columns, pasted, strict=True)
    ]


def _correction(sheet: Sheet, column: Column, ids: Ints, after: Array) -> CorrectCells:
    before = sheet.texts(column.id, ids)
    differs = ~same(before, after)
    return CorrectCells(
        column=column.name,
        rows=np.compress(differs, ids).tolist(),
        before=before.filter(differs).to_pylist(),
        after=after.filter(differs).to_pylist(),
    )


def _refuse_too_many(cells: int) -> None:
    if cells > MAX_CELLS:
        raise WorkbenchError(
            f"The clipboard takes up to {MAX_CELLS:,} cells. Export or append more."
        )
