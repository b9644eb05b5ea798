"""Using the window as a person does: with clicks and keys, and by waiting for it."""

import time

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLineEdit, QToolButton

from tests.support import cells

LEFT = Qt.MouseButton.LeftButton


def _menus_in(menu):
    yield menu
    for action in menu.actions():
        if action.menu():
            yield from _menus_in(action.menu())


class Driver:
    def __init__(self, window):
        self.window = window

    @property
    def space(self):
        return self.window.current.workspace

    @property
    def document(self):
        return self.space.document

    @property
    def grid(self):
        return self.space.grid

    @property
    def dialog(self):
        return [d for d in self.window.findChildren(QDialog) if d.isVisible()][-1]

    def pump(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.001)

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            self.pump()

    def settle(self):
        """Wait until nothing is left to do."""

        def is_idle():
            self.pump()
            step = self.window.current and self.space.step
            building = self.window.current and self.space.panels.is_building
            return not (self.window.jobs.jobs or building or (step and step.is_waiting))

        self.wait_until(is_idle)
        # No window manager is there to hand the keyboard over.
        front = QApplication.activeModalWidget() or self.window
        if front.isVisible() and not front.isActiveWindow():
            front.activateWindow()
            self.wait_until(front.isActiveWindow)
        self.wait_until(is_idle)

    def open(self, path):
        self.window.open_file(path)
        self.settle()

    def click(self, widget, point=None):
        assert widget.isVisible()
        assert widget.isEnabled()
        QTest.mouseClick(widget, LEFT, pos=point or widget.rect().center())
        self.settle()

    def click_button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        self.click(next(b for b in reversed(buttons) if b.isVisible() and b.text() == text))

    def press(self, keys):
        """Such as "Ctrl+Z", sent to whatever has the focus."""
        QTest.keySequence(QApplication.focusWidget() or self.window, keys)
        self.settle()

    def type(self, text, into=None):
        field = into or QApplication.focusWidget()
        if isinstance(field, QLineEdit):
            field.setFocus()
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        self.settle()

    def choose(self, editor, text):
        """Pick from a drop-down list with the arrow keys."""
        box = editor.box
        wanted = box.findText(text)
        assert wanted >= 0, text
        while box.currentIndex() != wanted:
            QTest.keyClick(box, Qt.Key.Key_Down if box.currentIndex() < wanted else Qt.Key.Key_Up)
        self.settle()

    def menu(self, title, text):
        menu = next(a.menu() for a in self.window.menuBar().actions() if a.text() == f"&{title}")
        menu = next(
            inner for inner in _menus_in(menu) if text in [a.text() for a in inner.actions()]
        )
        menu.popup(self.window.pos())
        chosen = next(action for action in menu.actions() if action.text() == text)
        assert chosen.isEnabled()
        self.click(menu, menu.actionGeometry(chosen).center())

    def tool(self, text):
        tools = self.window.current.commands.toolbar.findChildren(QToolButton)
        self.click(next(tool for tool in tools if tool.text() == text))

    def tab(self, tabs, text):
        number = [tabs.tabText(n) for n in range(tabs.count())].index(text)
        self.click(tabs.tabBar(), tabs.tabBar().tabRect(number).center())

    def click_item(self, items, title, detail=""):
        item = next(i for i in items.items if title in i.title and detail in i.detail)
        index = items.index_of(item.key)
        items.scrollTo(index)
        self.click(items.viewport(), items.visualRect(index).center())

    def index(self, row_id, name):
        sheet = self.grid.sheet
        column = [column.name for column in sheet.columns].index(name)
        return self.grid.model().index(int(sheet.rows.positions([row_id])[0]), column)

    def look(self, row_id, name):
        index = self.index(row_id, name)
        return self.grid.sheet_model.look(index.row(), index.column())

    def click_cell(self, row_id, name):
        self.grid.scrollTo(index := self.index(row_id, name))
        self.grid.setFocus()
        self.click(self.grid.viewport(), self.grid.visualRect(index).center())

    def click_header(self, name):
        header, column = self.grid.column_header, self.index(self.shown_rows[0], name).column()
        middle = header.sectionViewportPosition(column) + header.sectionSize(column) / 2
        self.click(header.viewport(), QPointF(middle, 12).toPoint())

    def click_plot(self, plot, x, y):
        point = plot.view.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))
        self.click(plot.view.viewport(), point)

    def pick_file(self, path):
        """Answer the file dialog that is open."""
        field = self.dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    @property
    def shown_rows(self):
        return self.grid.sheet.rows.ids.tolist()

    def column(self, name):
        return cells(self.document.table, name)
