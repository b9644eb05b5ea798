"""Writing an xlsx workbook.

XlsxWriter makes the workbook with its header and styles. The rows and their texts are put into it
here, since a call per cell takes minutes on a large table and rounds numbers to 16 digits.
"""

import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, BinaryIO, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.threads import map_row_batches
from workbench.errors import WorkbenchError
from workbench.io.source import Source
from workbench.io.workbooks.cells import round_significant
from workbench.io.workbooks.survey import column_letters
from workbench.table.arrays import (
    Array,
    Floats,
    Ints,
    as_text,
    concatenated_bytes,
    in_slices,
    joined,
    matches,
    overlaid,
    texts,
    to_floats,
    to_mask,
)
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed, quoted

MAX_ROWS = 1_048_575
MAX_COLUMNS = 16_384
LONGEST_TEXT = 32_767
MAX_DIGITS = 15
AUTHOR, DATA_SHEET, KEY_SHEET = "Workbench", "Data", "Key"

_STRINGS = "xl/sharedStrings.xml"
_STRINGS_AT_ONCE = 10_000
_TICKS_PER_DAY = {"s": 86_400, "ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
# Spreadsheets count days from 1900, and disagree about those before this one, 1 March.
_FIRST_DAY, _UNIX_EPOCH, _LAST_DAY = 61, 25_569, 2_958_465
_NOT_IN_XML = [*range(0x9), *range(0xB, 0x20), 0xFFFE, 0xFFFF]
_AS_SPACES = dict.fromkeys(_NOT_IN_XML, " ")


@dataclass(frozen=True)
class CellMarks:
    """Colours and notes for cells. Columns are given by position, and tones count from 1."""

    # Each tone's name and colour. A second sheet shows them, with the remarks.
    key: Mapping[str, str] = field(default_factory=dict)
    remarks: Sequence[str] = ()
    # For each column that has colours, the tone of each row, or 0 for none.
    tones: Mapping[int, Ints] = field(default_factory=dict)
    header_tones: Mapping[int, int] = field(default_factory=dict)
    # The keys are a row and a column position. Row 0 is the header.
    notes: Mapping[tuple[int, int], str] = field(default_factory=dict)


class OutputSheet(NamedTuple):
    name: str
    table: Table
    # Each column's distinct values in its output type.
    distinct: Sequence[Array]
    marks: CellMarks = CellMarks()


def check_fits(table: Table) -> None:
    sizes = ((len(table), MAX_ROWS, "rows"), (len(table.columns), MAX_COLUMNS, "columns"))
    for count, most, what in sizes:
        if count > most:
            raise _refusal(f"it has {count:,} {what}, and a sheet holds {most:,}")
    for column in table.columns:
        if _is_too_long(column.name):
            raise _refusal(f"the name {quoted(column.name)} is too long for a cell")
        lengths = pc.binary_length(column.distinct).to_numpy()
        for code in np.flatnonzero(lengths > LONGEST_TEXT).tolist():
            if _is_too_long(column.distinct[code].as_py()):
                row = table.rows.ids[(column.codes == code).argmax()]
                raise _refusal(
                    f"{quoted(column.name)} in row {row} is longer than the "
                    f"{LONGEST_TEXT:,} characters that a cell holds"
                )


def xlsx_objection(values: Array) -> str:
    kind = values.type
    exact = values if pa.types.is_integer(kind) or pa.types.is_decimal(kind) else texts([])
    if pa.types.is_floating(kind):
        sizes = abs(to_floats(values))
        if np.isinf(sizes).any():
            return "a spreadsheet has no infinity"
        # In this range the digits past the fifteenth are cents, units or the end of an id.
        exact = values.filter((sizes >= 1e13) & (sizes < 1e19))
    if _has_long_numbers(exact):
        return f"a spreadsheet keeps only {MAX_DIGITS} digits of a number"
    if pa.types.is_timestamp(kind) and kind.tz:
        return "a spreadsheet has no time zones"
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        days = _days(values)
        if (days < _FIRST_DAY).any() or (days >= _LAST_DAY + 1).any():
            return "a spreadsheet has dates only from March 1900 to the year 9999"
    if pa.types.is_duration(kind) and (_days(values) < 0).any():
        return "a spreadsheet has no negative durations"
    if pa.types.is_temporal(kind) and matches(as_text(values), r"\.\d{3}\d*[1-9]").any():
        return "a spreadsheet keeps time only to the millisecond"
    return ""


def xlsx_notes(table: Table, distinct: Sequence[Array]) -> list[str]:
    """Warn of the columns with more digits than a spreadsheet shows."""
    names = []
    for column, values in zip(table.columns, distinct, strict=True):
        if values.type == pa.float64():
            numbers = to_floats(values)
            suspects = values.filter(round_significant(numbers, MAX_DIGITS) != numbers)
            names += [quoted(column.name)] * _has_long_numbers(suspects[:1_000])
    shown = f"with every digit, of which a spreadsheet shows only the first {MAX_DIGITS}"
    return [f"{listed(names, 8)} went out {shown}."] if names else []


def write_xlsx(
    file: BinaryIO,
    table: Table,
    distinct: Sequence[Array],
    source: Source,
    marks: CellMarks | None = None,
    further: Sequence[OutputSheet] = (),
) -> None:
    """Write a workbook. `distinct` holds each column's distinct values in its output type."""
    sheets = [OutputSheet(DATA_SHEET, table, distinct, marks or CellMarks()), *further]
    with progress.part(0, 0.1):
        template = zipfile.ZipFile(_template(sheets, source.number_formats))
    own_strings = template.read(_STRINGS).decode()
    strings: list[Array] = []
    parts: dict[str, tuple[Iterator[bytes | memoryview], int]] = {}
    # Each column's shared strings follow the previous column's, after the template's own.
    first = len(ElementTree.fromstring(own_strings))
    for number, sheet in enumerate(sheets, start=1):
        own_sheet, ends = template.read(name := f"xl/worksheets/sheet{number}.xml").decode(), []
        for values, style in zip(sheet.distinct, _styles(own_sheet).values(), strict=True):
            is_text = values.type == pa.string()
            strings.append(_xml_text(values.fill_null("")) if is_text else texts([]))
            ends.append(_cell_ends(values, style, first))
            first += len(strings[-1])
        xml = _sheet_xml(own_sheet, sheet.table, ends, sheet.marks)
        parts[name] = xml, _sheet_bytes(sheet.table, ends)
    string_bytes = sum(s.nbytes + 40 * len(s) for s in strings)
    parts[_STRINGS] = _strings_xml(own_strings, strings), string_bytes
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in template.namelist():
            pieces, size = parts.get(name) or ([template.read(name)], 0)
            # Not every spreadsheet reads zip64, so it is used only where it has to be.
            with archive.open(name, "w", force_zip64=size > zipfile.ZIP64_LIMIT * 0.9) as part:
                part.writelines(pieces)


def _sheet_bytes(table: Table, ends: Sequence[Array]) -> int:
    """Bound the sheet's size, assuming the longest address and tags for every cell and row."""
    lengths = (pc.binary_length(end).fill_null(0).to_numpy() + 16 for end in ends)
    cells = sum(
        int(each @ column.counts) for each, column in zip(lengths, table.columns, strict=True)
    )
    return cells + 25 * len(table)


def _sheet_xml(
    template: str, table: Table, ends: Sequence[Array], marks: CellMarks
) -> Iterator[bytes | memoryview]:
    letters = [column_letters(place) for place in range(len(table.columns))]
    # The template is XlsxWriter's own, so its tags are spelt just so. The rest passes unchanged.
    before, after = template.split("</sheetData>")
    before, end_of_header, _ = before.partition("</row>")
    start, _, rest = before.partition("<dimension ")
    extent = f'<dimension ref="A1:{letters[-1]}{len(table) + 1}"/>'
    styles = _styles(template)
    coloured = {
        cell.get("r"): f' s="{cell.get("s")}"'
        for cell in ElementTree.fromstring(template).iterfind(".//{*}c")
    }
    palettes = {
        place: texts([None, *(coloured[f"{letters[place]}{n + 2}"] for n in range(len(marks.key)))])
        for place in marks.tones
    }

    def xml(rows: slice) -> memoryview:
        numbers = pa.array(np.arange(rows.start, min(rows.stop, len(table))) + 2).cast(pa.string())
        cells = []
        for place, column in enumerate(table.columns):
            end = ends[place].take(column.codes[rows])
            if place in palettes:
                end = _restyled(end, styles[place], palettes[place], marks.tones[place][rows])
            cells.append(joined(f'<c r="{letters[place]}', numbers, end).fill_null(""))
        return concatenated_bytes(joined('<row r="', numbers, '">', *cells, "</row>"))

    yield (start + extent + rest.partition(">")[2] + end_of_header).encode()
    yield from map_row_batches(table, xml)
    yield f"</sheetData>{after}".encode()


def _strings_xml(template: str, strings: Sequence[Array]) -> Iterator[bytes | memoryview]:
    """Yield the shared strings part, without the optional counts in its first tag."""
    head, _, rest = template.partition(" count=")
    yield f"{head}>{rest.partition('>')[2].removesuffix('</sst>')}".encode()
    for values in strings:
        for text in in_slices(values, _STRINGS_AT_ONCE):
            progress.report()
            yield concatenated_bytes(joined('<si><t xml:space="preserve">', text, "</t></si>"))
    yield b"</sst>"


def _refusal(cause: str) -> WorkbenchError:
    return WorkbenchError(f"The table does not fit xlsx: {cause}. Export it as CSV or Parquet.")


def _has_long_numbers(numbers: Array) -> bool:
    digits = pc.replace_substring_regex(as_text(numbers), r"[eE].*|\.0*$|(\.\d*[1-9])0*$", r"\1")
    return bool(matches(digits, rf"[1-9](\.?\d){{{MAX_DIGITS}}}").any())


def _is_too_long(text: str) -> bool:
    return len(text.encode("utf-16-le")) > 2 * LONGEST_TEXT


def _restyled(ends: Array, style: str, palette: Array, tones: Ints) -> Array:
    """Give the cells that have a tone its style. An empty cell takes it too."""
    rest = pc.utf8_slice_codeunits(ends.filter(tones > 0), len(style) + 1).fill_null("/>")
    return overlaid(ends, tones > 0, joined('"', palette.take(tones[tones > 0]), rest))


def _template(sheets: Sequence[OutputSheet], formats: Mapping[str, str]) -> io.BytesIO:
    """Make the workbook without data. Rows under the header are a sample of each tone's style."""
    import xlsxwriter

    content, marks = io.BytesIO(), sheets[0].marks
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"author": AUTHOR})
        fills = [{}, *({"bg_color": colour} for colour in marks.key.values())]

        @cache
        def style(number_format: str, tone: int, bold: bool = False) -> object:
            return book.add_format({"num_format": number_format, "bold": bold} | fills[tone])

        for sheet in sheets:
            name = _sheet_name(sheet.name, book.sheetnames)
            _lay_out(book.add_worksheet(name), sheet, formats, style)
        if marks.key:
            key = book.add_worksheet(KEY_SHEET)
            key.set_column(0, 0, 24)
            for row, text in enumerate([*marks.key, "", *marks.remarks]):
                key.write_string(row, 0, text, style("General", (row + 1) * (row < len(marks.key))))
    return content


def _sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """Excel allows 31 characters, bars a few, ignores case, and keeps `History` for itself."""
    name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)[:31].strip(" '") or "Sheet"
    used = {"history", *map(str.lower, taken)}
    names = (f"{name[:27]} {n}" if n > 1 else name for n in itertools.count(1))
    return next(each for each in names if each.lower() not in used)


def _lay_out(
    worksheet: Any, sheet: OutputSheet, formats: Mapping[str, str], style: Callable[..., object]
) -> None:
    marks = sheet.marks
    for place, column in enumerate(progress.track(sheet.table.columns)):
        longest = pc.max(pc.utf8_length(column.distinct[:1_000])).as_py() or 0
        shown = cell_format(column, sheet.distinct[place], formats.get(column.id))
        # A number that is too wide for its column shows as ####.
        longest += 8 * (column.id in formats)
        width = min(50, max(8, longest, len(column.name))) + 2
        worksheet.set_column(place, place, width, style(shown, 0))
        heading = style("@", marks.header_tones.get(place, 0), bold=True)
        worksheet.write_string(0, place, column.name, heading)
        for tone in range(1, len(marks.key) + 1) if place in marks.tones else ():
            worksheet.write_blank(tone, place, None, style(shown, tone))
    worksheet.freeze_panes(1, 0)
    for (row, place), note in marks.notes.items():
        size = {"width": 300, "height": 40 + 18 * (len(note) // 42 + note.count("\n"))}
        worksheet.write_comment(row, place, note.translate(_AS_SPACES), size)


def _styles(sheet: str) -> dict[int, str]:
    """Read the style attribute of each column's cells, by the column's position."""
    styles: dict[int, str] = {}
    for span in ElementTree.fromstring(sheet).iterfind("{*}cols/{*}col"):
        places = range(int(span.attrib["min"]) - 1, int(span.attrib["max"]))
        styles |= dict.fromkeys(places, f' s="{span.get("style")}"' * ("style" in span.attrib))
    return styles


def cell_format(column: Column, values: Array, own: str | None) -> str:
    """Choose the number format for a column's output type. `own` is the source's format."""
    kind = values.type
    if kind == pa.string():
        # The text format keeps a cell as text even when it is edited.
        return "@"
    if pa.types.is_date(kind):
        return "yyyy-mm-dd"
    if pa.types.is_temporal(kind):
        seconds = "ss.000" if matches(as_text(values), r"\.").any() else "ss"
        hours = "yyyy-mm-dd hh" if pa.types.is_timestamp(kind) else "hh"
        return f"{'[h]' if pa.types.is_duration(kind) else hours}:mm:{seconds}"
    if own and kind != pa.bool_() and not (column.meaning.unit or column.meaning.rescaled):
        return own
    # General would show 123456789012 as 1.23457E+11.
    digits = "0" if pa.types.is_integer(kind) else "General"
    prefix, suffix = (
        f'"{unit}"' if unit and '"' not in unit else ""
        for unit in (column.meaning.prefix, column.meaning.suffix)
    )
    return prefix + digits + suffix


def _cell_ends(values: Array, style: str, first_string: int) -> Array:
    """Write the part of each value's XML element after its address; null for an empty cell."""
    kind = values.type
    if kind == pa.string():
        places = first_string + np.arange(len(values))
        numbers = pa.array(places, mask=to_mask(values.is_null())).cast(pa.string())
        return joined(f'"{style} t="s"><v>', numbers, "</v></c>")
    if kind == pa.bool_():
        return joined(f'"{style} t="b"><v>', values.cast(pa.int8()).cast(pa.string()), "</v></c>")
    numbers = pa.array(_days(values), from_pandas=True) if pa.types.is_temporal(kind) else values
    return joined(f'"{style}><v>', numbers.cast(pa.string()), "</v></c>")


def _days(values: Array) -> Floats:
    """Convert dates, times and durations to a spreadsheet's serial days."""
    if pa.types.is_date(values.type):
        values = values.cast(pa.timestamp("ms"))
    ticks = values.view(pa.int32() if values.type.bit_width == 32 else pa.int64())
    days = to_floats(ticks) / _TICKS_PER_DAY[values.type.unit]
    return days + _UNIX_EPOCH if pa.types.is_timestamp(values.type) else days


def _xml_text(text: Array) -> Array:
    special = matches(text, r"[&<>\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x")
    if not special.any():
        return text
    escaped = text.filter(special)
    # Text that looks like one of the escapes below has its own underscore escaped.
    escaped = pc.replace_substring_regex(escaped, "_(x[[:xdigit:]]{4})", r"_x005F_\1")
    entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    for character, escape in (entities | {chr(n): f"_x{n:04X}_" for n in _NOT_IN_XML}).items():
        escaped = pc.replace_substring(escaped, character, escape)
    return overlaid(text, special, escaped)
