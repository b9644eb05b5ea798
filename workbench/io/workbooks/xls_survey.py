"""Scanning an xls file for number formats and hidden cells."""

import io

from workbench import progress
from workbench.io.workbooks.number_formats import GENERAL
from workbench.io.workbooks.survey import PasswordError, Survey


def survey_xls(data: bytes) -> dict[str, Survey]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=_workbook_stream(data),
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise PasswordError from error
        raise
    codes = {
        place: book.format_map[style.format_key].format_str or GENERAL
        for place, style in enumerate(book.xf_list)
    }
    surveys = {}
    for title in book.sheet_names():
        sheet = book.sheet_by_name(title)
        survey = surveys[title] = Survey(bool(book.datemode), book.user_name.strip())
        survey.hidden_rows = [range(n, n + 1) for n, r in sheet.rowinfo_map.items() if r.hidden]
        survey.hidden_columns = [range(n, n + 1) for n, c in sheet.colinfo_map.items() if c.hidden]
        survey.merges = [(top, left, low, right) for top, low, left, right in sheet.merged_cells]
        for row in range(sheet.nrows):
            progress.report()
            for column, kind in enumerate(sheet.row_types(row)):
                if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    code = codes.get(sheet.cell_xf_index(row, column), GENERAL)
                    survey.add(row, column, code)
                    survey.correct_early(row, column, code, sheet.cell_value(row, column))
                elif kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    survey.add(row, column)
        book.unload_sheet(title)
    return surveys


def _workbook_stream(data: bytes) -> bytes:
    """Extract the stream from the OLE container. xlrd could, but hangs on some damaged ones."""
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(data)) as container:
        # An xlsx file with a password is an OLE container, and not a zip archive.
        if container.exists("EncryptedPackage"):
            raise PasswordError
        name = "Workbook" if container.exists("Workbook") else "Book"
        return bytes(container.openstream(name).read())
