"""Reading, and editing, a cell that is too long for the grid."""

from PySide6.QtWidgets import QWidget

from workbench.gui.state.display import Display
from workbench.gui.tools import tool
from workbench.gui.widgets.messages import TextPrompt
from workbench.table.row_ids import row_label
from workbench.transform.edits import EditCell
from workbench.wording import counted


@tool("View the whole cell…", "Edit", "text-box-outline", "F3")
def view_cell(display: Display, parent: QWidget) -> None:
    row, column, text = display.cell.row, display.column, display.cell_text
    if row is None or column is None or text is None:
        return

    def keep(new: str) -> None:
        display.document.apply(EditCell(row=row, column=column.name, before=text, after=new))

    title = f"Row {row_label(row)}, {column.name}"
    prompt = TextPrompt(parent, title, counted(len(text), "character"), text, keep)
    prompt.prefer_size(680, 440)
    prompt.open()
