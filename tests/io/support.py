"""Reading and writing without a project."""

import io

import openpyxl
import pytest

from tests.support import contents
from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.io.reading import read_data


def read(data, name="table.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return read_data(data, name, ReadOptions.from_parameters(options))


def rows_of(source):
    """The names, and then each row's text."""
    names, _, columns = contents(getattr(source, "table", source))
    return [names, *map(list, zip(*columns, strict=True))]


def remarks_of(source):
    found = {}
    for remark in source.table.remarks:
        found.setdefault(remark.kind, []).extend(remark.rows)
    return found


def refusal(data, name="table.csv", **options):
    with pytest.raises(WorkbenchError) as error:
        read(data, name, **options)
    return str(error.value)


def workbook(prepare=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if prepare:
        prepare(book)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
