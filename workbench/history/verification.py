"""Verification of an exported table against what the source and the ledger give."""

import io
import re
from collections.abc import Hashable, Iterable, Iterator
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.history.ledger_replay import DisagreementError, contrasted
from workbench.io.json_text import STARTS_NESTED, canonical_json
from workbench.io.raw_grid import column_names
from workbench.io.read_back import ExportedTable
from workbench.io.source import Source
from workbench.io.workbooks.number_formats import BUILT_IN, GENERAL, number_format
from workbench.io.workbooks.xlsx_survey import part_names
from workbench.io.workbooks.xlsx_writer import cell_format
from workbench.io.writing import WRITABLE_FORMATS
from workbench.table.arrays import Array, Chunks, Ints, as_text, matches, same
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.typed import typed
from workbench.wording import counted, listed, quoted

# Formats spell one moment, or one number, in several ways.
_MOMENT_SPELLING = (
    (r"^(\d{4}-\d\d-\d\d)T", r"\1 "),
    (r"(:\d\d(?:\.\d+)?[-+]\d\d):(\d\d)$", r"\1\2"),
    (r"(:\d\d\.\d*[1-9])0+", r"\1"),
    (r" 00:00:00$", ""),
)
_NUMBER_SPELLING = ((r"^(-?\d+\.\d*[1-9])0+$", r"\1"), (r"^(-?\d+)\.0+$", r"\1"), (r"^-0$", "0"))
_OVERLAYS = re.compile(r"xl/(comments|drawings/|media/|threadedcomments/)")
_PLAIN = {"0": GENERAL, "49": "@"}


def compare(expected: Table, output: ExportedTable) -> None:
    """Raise `DisagreementError` for the first difference, reading row by row."""
    suffix = output.suffix
    if output.ragged is not None:
        raise DisagreementError(
            f"A line of the output has too many or too few cells: {quoted(output.ragged)}."
        )
    is_json = WRITABLE_FORMATS[suffix].is_json
    if is_json and not output.names and not len(expected):
        return
    if output.has_objects and sorted(output.names) == sorted(expected.names):
        expected = expected.only(output.names)
    _compare_names(column_names(expected.names)[0] if is_json else expected.names, output)
    height = len(output.columns[0])
    columns = output.columns
    if suffix == ".xlsx" and height < len(expected):
        # A sheet does not show the empty rows at its end.
        short = len(expected) - height
        if all(column.missing[height:].all() for column in expected.columns):
            columns = [pa.chunked_array([*c.chunks, pa.nulls(short, c.type)]) for c in columns]
            height = len(expected)
    shared, has_types = min(height, len(expected)), bool(WRITABLE_FORMATS[suffix].write_typed)
    pairs = list(zip(expected.columns, columns, strict=True))
    first: tuple[int, str] | None = None
    for column, cells in progress.track(pairs):
        positions, given, written = _closest(column, cells[:shared], has_types)
        if len(positions) and (first is None or positions[0] < first[0]):
            place = int(positions[0])
            found, wanted = contrasted(written[place].as_py(), given[place].as_py())
            where = f"Row {place + 1:,} of the output (id {expected.rows.ids[place]})"
            what = f"has {found} in {quoted(column.name)}, where source and ledger give {wanted}"
            first = place, f"{where} {what}."
    sentences = [first[1]] if first else []
    if height != len(expected):
        sentences.append(
            f"The output has {counted(height, 'row')}; source and ledger give {len(expected):,}."
        )
    if sentences:
        raise DisagreementError(" ".join(sentences))


def _compare_names(names: list[str], output: ExportedTable) -> None:
    for place, (name, found) in enumerate(zip(names, output.names, strict=False), start=1):
        if name != found:
            raise DisagreementError(
                f"Column {place} of the output is {quoted(found)}, "
                f"where source and ledger give {quoted(name)}."
            )
    if len(names) != len(output.names):
        raise DisagreementError(
            f"The output has {counted(len(output.names), 'column')}; "
            f"source and ledger give {len(names):,}."
        )


def _closest(column: Column, cells: Chunks, has_types: bool) -> tuple[Ints, Array, Array]:
    """Find the encoding with the fewest mismatches. A single one must fit the whole column.

    Return the mismatches' positions, the expected text and the text that was found.
    """
    closest = None
    for distinct, found in _encodings(column, cells.combine_chunks(), has_types):
        expected = distinct.take(column.codes[: len(found)])
        positions = np.flatnonzero(~same(expected, found))
        if closest is None or len(positions) < len(closest[0]):
            closest = positions, expected, found
        if not len(positions):
            break
    assert closest is not None
    return closest


def _encodings(column: Column, cells: Array, has_types: bool) -> Iterator[tuple[Array, Array]]:
    """Yield each way that the distinct values may have been written, with the text to match."""
    found = as_text(cells)
    yield column.distinct, found
    if not has_types:
        return
    marks = column.distinct_missing & ~same(column.distinct_tidy, "")
    converted = as_text(typed(column).distinct)
    without_gaps = pc.if_else(column.distinct_missing, "", column.distinct)
    yield converted, found
    yield without_gaps, found
    yield pc.if_else(marks, "", column.distinct), found
    if matches(column.distinct, STARTS_NESTED).any():
        encoded = found.dictionary_encode()
        respelt = canonical_json(encoded.dictionary).take(encoded.indices)
        yield canonical_json(without_gaps), respelt
    is_moment = column.meaning.type == "date" or pa.types.is_temporal(cells.type)
    if is_moment or column.meaning.type == "number":
        spelling = _MOMENT_SPELLING if is_moment else _NUMBER_SPELLING
        encoded = found.dictionary_encode()
        respelt = _respelt(encoded.dictionary, spelling).take(encoded.indices)
        yield _respelt(converted, spelling), respelt
        yield _respelt(without_gaps, spelling), respelt


def _respelt(values: Array, spelling: Iterable[tuple[str, str]]) -> Array:
    for pattern, replacement in spelling:
        values = pc.replace_substring_regex(values, pattern, replacement)
    return values


def compare_sheet(expected: Table, output: ExportedTable, source: Source) -> None:
    """Raise `DisagreementError` if a reader of an xlsx output would see another table."""
    if not (book := output.book):
        return
    titles, survey, archive = book.titles, book.survey, ZipFile(io.BytesIO(book.data))
    parts = part_names(archive)
    if len(titles) > 1:
        raise DisagreementError(
            f"The output has the sheets {listed(map(quoted, titles))}; an export has only one."
        )
    if "xl/workbook.xml" not in parts:
        raise DisagreementError("The output is another kind of workbook than its name says.")
    if any(map(_OVERLAYS.match, parts)):
        raise DisagreementError("The output has notes or pictures; an export has none.")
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
