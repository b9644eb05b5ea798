"""Refusing to write over a workbook that holds more than the one sheet that would replace it."""

from pathlib import Path
from zipfile import is_zipfile

from workbench.errors import WorkbenchError
from workbench.io.workbooks.survey import PasswordError
from workbench.io.workbooks.workbook import Workbook
from workbench.io.workbooks.xlsx_writer import AUTHOR, DATA_SHEET, KEY_SHEET
from workbench.wording import listed, quoted


def require_no_other_sheets(path: Path) -> None:
    """Refuse to replace this existing file if it is a workbook with sheets that would be lost."""
    try:
        book = Workbook(path.read_bytes())
    except PasswordError as error:
        raise _refusal(path, "it has a password, and any other sheets would be lost") from error
    except WorkbenchError as error:
        if is_zipfile(path):
            raise _refusal(path, "it cannot be read, and any other sheets would be lost") from error
        # A file that is not a workbook has no sheets to lose.
        return
    is_own = book.all_sheets == (DATA_SHEET, KEY_SHEET) and book.author == AUTHOR
    if len(book.all_sheets) > 1 and not is_own:
        raise _refusal(path, f"its sheets {listed(map(quoted, book.all_sheets))} would be lost")


def _refusal(path: Path, cause: str) -> WorkbenchError:
    return WorkbenchError(f"Cannot replace {path}: {cause}. Choose another name.")
