"""Checking that a workbook shows its table and nothing else. Its values are compared elsewhere."""

import io
import re
from collections.abc import Hashable, Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from workbench.history.ledger_replay import DisagreementError
from workbench.io.read_back import ExportedTable
from workbench.io.source import Source
from workbench.io.workbooks.number_formats import BUILT_IN, GENERAL, number_format
from workbench.io.workbooks.workbook import Workbook
from workbench.io.workbooks.xlsx_survey import XlsxSurveyor, part_names
from workbench.io.workbooks.xlsx_writer import cell_format
from workbench.table.arrays import Chunks
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed, quoted

_OVERLAYS = re.compile(r"xl/(comments|drawings/|media/|threadedcomments/)")
_PLAIN = {"0": GENERAL, "49": "@"}


def compare_sheet(expected: Table, output: ExportedTable, data: bytes, source: Source) -> None:
    """Raise `DisagreementError` if a reader of the xlsx file would see another table."""
    titles, archive = Workbook(data).all_sheets, ZipFile(io.BytesIO(data))
    parts = part_names(archive)
    if len(titles) > 1:
        raise DisagreementError(
            f"The output has the sheets {listed(map(quoted, titles))}; an export has only one."
        )
    if "xl/workbook.xml" not in parts:
        raise DisagreementError("The output is another kind of workbook than its name says.")
    if any(map(_OVERLAYS.match, parts)):
        raise DisagreementError("The output has notes or pictures; an export has none.")
    survey = XlsxSurveyor(archive, parts["xl/workbook.xml"]).survey(titles[0])
    for spans, size, what in zip(
        (survey.hidden_rows, survey.hidden_columns), survey.extent, ("Row", "Column"), strict=True
    ):
        if hidden := [span.start for span in spans if span.start < size]:
            raise DisagreementError(f"{what} {min(hidden) + 1:,} of the output's sheet is hidden.")

    codes, usual = list(survey.codes), set(map(_look, _PLAIN.values()))
    for place, (column, cells) in enumerate(zip(expected.columns, output.columns, strict=True)):
        formats = list(_formats(column, cells, source))
        usual |= (looks := set(map(_look, formats)))
        is_other = np.array([bool(code) and _look(code) not in looks for code in codes])
        used = survey.formats[1:, place] if place < survey.extent[1] else np.empty(0, int)
        if len(rows := np.flatnonzero(is_other[used])):
            raise DisagreementError(
                f"Row {rows[0] + 1:,} of the output (id {expected.rows.ids[rows[0]]}) shows "
                f"{quoted(column.name)} in the format {quoted(codes[used[rows[0]]])}, where "
                f"source and ledger give {quoted(formats[0])}."
            )
    # Text, too, can be dressed up by a format, and any cell by a conditional one.
    styles = archive.read(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else b"<none/>"
    for code in _all_formats(ElementTree.fromstring(styles)):
        if _look(code) not in usual:
            raise DisagreementError(f"The output has the format {quoted(code)}; no column should.")


def _formats(column: Column, cells: Chunks, source: Source) -> Iterator[str]:
    """Yield each format that the column could have, as a sheet does not tell 12 from 12.0."""
    kinds = [pa.float64(), pa.int64(), pa.date32(), pa.timestamp("ms"), pa.time32("ms")]
    if pa.types.is_date(cells.type):
        kinds = [pa.timestamp("ms")]
    elif pa.types.is_integer(cells.type):
        kinds = [pa.float64()]
    elif cells.null_count < len(cells):
        kinds = []
    own = source.number_formats.get(column.id)
    for values in (cells.combine_chunks(), *(pa.nulls(0, kind) for kind in kinds)):
        yield cell_format(column, values, own)


def _all_formats(styles: ElementTree.Element) -> Iterator[str]:
    codes = {str(number): code for number, code in BUILT_IN.items()} | _PLAIN
    for each in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[each.get("numFmtId", "")] = each.get("formatCode", "")
    for style in styles.iterfind("{*}cellXfs/{*}xf"):
        number = style.get("numFmtId", "0")
        yield codes.get(number, f"number {number}")
    for each in styles.iterfind("{*}dxfs/{*}dxf/{*}numFmt"):
        yield each.get("formatCode", "")


def _look(code: str) -> Hashable:
    """Reduce a format to what it shows, however a spreadsheet respelt it on saving."""
    sections = number_format(code).sections
    if number_format(code).is_temporal:
        return re.sub(r'[\\"]', "", code).lower()
    return tuple((section.signs, section.texts, section.condition) for section in sections)
