"""Making workbooks of each kind, down to what the usual libraries cannot write.

A sheet is given as {(row, column): cell}. A cell is text, a number, or (number, format code).
"""

import io
import zipfile
from itertools import groupby
from struct import pack

import xlsxwriter


def cells_of(*rows):
    return {
        (top, left): cell
        for top, row in enumerate(rows)
        for left, cell in enumerate(row)
        if cell is not None
    }


def zipped(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return content.getvalue()


def with_xml(data, change, name="xl/worksheets/sheet1.xml"):
    """An xlsx file, with the text of one part changed."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return zipped(parts | {name: change(parts[name].decode())})


def xlsx(cells, hidden_rows=(), hidden_columns=(), is_1904=False, more=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "date_1904": is_1904}) as book:
        sheet = book.add_worksheet("Data")
        styles = {code: book.add_format({"num_format": code}) for code in _codes(cells)}
        for (row, column), cell in cells.items():
            value, code = _split(cell)
            sheet.write(row, column, value, styles[code])
        for row in hidden_rows:
            sheet.set_row(row, options={"hidden": True})
        for column in hidden_columns:
            sheet.set_column(column, column, options={"hidden": True})
        if more:
            more(book, sheet)
    return content.getvalue()


def xls(cells, hidden_rows=(), hidden_columns=(), is_1904=False, has_password=False, user="Ana"):
    def record(kind, data=b""):
        return pack("<HH", kind, len(data)) + data

    def text(words, length="H"):
        return pack(f"<{length}B", len(words), 1) + words.encode("utf-16-le")

    def start(kind):
        return record(0x809, pack("<HHHHII", 0x600, kind, 0, 1997, 0, 6))

    codes = _codes(cells)
    book = start(5) + record(0x2F, pack("<HHH", 0, 1, 2)) * has_password
    book += record(0x42, pack("<H", 1200)) + record(0x22, pack("<H", is_1904))
    book += record(0x5C, text(user).ljust(112))
    book += b"".join(record(0x41E, pack("<H", 200 + n) + text(c)) for n, c in enumerate(codes))
    book += b"".join(record(0xE0, pack("<HH16x", 0, 200 + n)) for n in range(len(codes)))
    name = text("Data", "B")
    book += record(0x85, pack("<IH", len(book) + 14 + len(name), 0) + name) + record(0xA)
    book += start(0x10)
    book += b"".join(record(0x7D, pack("<6H", n, n, 0, 0, 1, 0)) for n in hidden_columns)
    book += b"".join(record(0x208, pack("<6HI", n, 0, 9, 0, 0, 0, 0x20)) for n in hidden_rows)
    for place, cell in sorted(cells.items()):
        value, code = _split(cell)
        head = pack("<3H", *place, codes.index(code))
        is_text = isinstance(value, str)
        book += (
            record(0x204, head + text(value)) if is_text else record(0x203, head + _float(value))
        )
    return container("Workbook", book + record(0xA))


def container(name, stream):
    """A compound file, as xls and encrypted xlsx files are, with one stream of up to 60 KB."""
    count, end = max(8, -(-len(stream) // 512)), -2

    def entry(words, kind, child, first, size):
        title = f"{words}\0".encode("utf-16-le")
        return pack("<64sHBBiii36xiQ", title, len(title), kind, 1, -1, -1, child, first, size)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack("<16x5H6x", 62, 3, 0xFFFE, 9, 6)
    header += pack("<10i", 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    chain = pack(f"<{count + 2}i", -3, end, *range(3, count + 2), end)
    folder = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, -1, 2, count * 512)
    sectors = header.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return sectors + stream.ljust(count * 512, b"\0")


def xlsb(cells, hidden_rows=(), hidden_columns=(), is_1904=False):
    def record(kind, data=b""):
        numbers = ([n] if n < 128 else [n & 127 | 128, n >> 7] for n in (kind, len(data)))
        return b"".join(map(bytes, numbers)) + data

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    codes = _codes(cells)
    styles = record(615, pack("<I", len(codes)))
    styles += b"".join(record(44, pack("<H", 200 + n) + text(c)) for n, c in enumerate(codes))
    styles += record(616) + record(617, pack("<I", len(codes)))
    styles += b"".join(record(47, pack("<HH12x", 0, 200 + n)) for n in range(len(codes)))
    book = record(131) + record(153, pack("<III", is_1904, 0, 0)) + record(143)
    book += record(156, pack("<II", 0, 1) + text("rId1") + text("Data")) + record(144)
    sheet = record(129) + record(148, pack("<4I", 0, 1, 0, 1)) + record(390)
    sheet += b"".join(record(60, pack("<4IH", n, n, 0, 0, 1)) for n in hidden_columns)
    sheet += record(391) + record(145)
    for row, its in groupby(sorted(cells.items()), lambda cell: cell[0][0]):
        sheet += record(0, pack("<IIHBBBI", row, 0, 300, 0, 16 * (row in hidden_rows), 0, 0))
        for (_, column), cell in its:
            value, code = _split(cell)
            head = pack("<II", column, codes.index(code))
            if isinstance(value, str):
                sheet += record(6, head + text(value))
            elif isinstance(value, int):
                sheet += record(2, head + pack("<i", value << 2 | 2))
            else:
                sheet += record(5, head + _float(value))
    schemas = "http://schemas.openxmlformats.org"
    links = (
        f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="rId1" '
        f'Type="{schemas}/officeDocument/2006/relationships/{{}}" Target="{{}}"/></Relationships>'
    )
    return zipped(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": links.format("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": book + record(157, bytes(26)) + record(132),
            "xl/_rels/workbook.bin.rels": links.format("worksheet", "worksheets/sheet1.bin"),
            "xl/styles.bin": styles + record(618),
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )


def ods(rows, styles="", columns="", manifest=""):
    """Of the XML of its rows, number styles and columns."""
    names = {name: name for name in ("office", "table", "text", "style", "manifest")}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in (names | {"number": "datastyle"}).items()
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}>{manifest}</manifest:manifest>",
            "content.xml": f"<office:document-content {spaces}><office:automatic-styles>{styles}"
            "</office:automatic-styles><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{columns}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def ods_row(*cells, attributes=""):
    """A cell is text, or the attributes of its element."""
    xml = "".join(
        f"<table:table-cell {cell}/>"
        if "=" in cell
        else f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
        "</table:table-cell>"
        for cell in cells
    )
    return f"<table:table-row {attributes}>{xml}</table:table-row>"


def _split(cell):
    return cell if isinstance(cell, tuple) else (cell, "General")


def _codes(cells):
    return list(dict.fromkeys(["General", *(_split(cell)[1] for cell in cells.values())]))


def _float(number):
    return pack("<d", number)
