"""The menus, the toolbar and the keys of an open project."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby

from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.gui.display import Sort
from workbench.gui.review_actions import ReviewActions
from workbench.gui.theme import icon
from workbench.gui.tools import declared
from workbench.gui.widgets.plain import action, button, tooltip
from workbench.gui.workspace import Workspace
from workbench.steps.catalogue import STEPS
from workbench.steps.rows import DeleteRows
from workbench.steps.step import Menu, Step

_KEYS = QKeySequence.StandardKey
_SECTIONS = ("Values", "Gaps", "Rows", "Columns", "Numbers")


class Commands(QObject):
    def __init__(
        self, workspace: Workspace, file_actions: Iterable[QAction], export: Callable[[], object]
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._document = workspace, workspace.document
        document, grid, review = workspace.document, workspace.grid, workspace.review
        self.undo = action(self, "Undo", document.undo, "undo", _KEYS.Undo)
        self.redo = action(
            self, "Redo", document.redo, "redo", _KEYS.Redo, "Ctrl+Shift+Z", "Ctrl+Y"
        )
        self.delete_rows = self._grid_action(
            "Delete rows", self._delete_rows, "table-row-remove", "Ctrl+-"
        )
        self.reviewing = ReviewActions(review, grid)
        self.cell_actions, moves = self.reviewing.cell_actions, self.reviewing.moves
        workspace.addAction(action(self, "Cancel", self._escape, "", "Esc"))
        self.steps = {
            step: action(self, f"{step.title}…", partial(workspace.start_step, step), step.icon)
            for step in STEPS.values()
            if step.menu
        }
        panels, tools = declared()
        self.tools: dict[str, list[QAction]] = defaultdict(list)
        for each in panels:
            reveal = action(self, each.title, partial(workspace.reveal, each.title), each.icon)
            self.tools[each.menu or "View"].append(reveal)
        for one in tools:
            run = partial(one.run, workspace.display, workspace)
            self.tools[one.menu].append(
                action(self, one.title, run, one.icon, *filter(None, [one.shortcut]))
            )
        edits = ([self.undo, self.redo], self.cell_actions, [self.delete_rows], moves)
        self.menus = {
            "Edit": self._menu("&Edit", *edits, self.tools["Edit"]),
            "Clean": self._menu("&Clean", self.tools["Clean"], *self._step_sections("Clean")),
            "Prepare": self._menu(
                "&Prepare", self.tools["Prepare"], *self._step_sections("Prepare")
            ),
        }
        self.panel_actions = [dock.toggleViewAction() for dock in workspace.docks.values()]
        self.export = button("Export…", export, "primary", "tray-arrow-up")
        self.toolbar = self._toolbar(file_actions)
        workspace.addToolBar(self.toolbar)

        for widget, show in (
            (grid, self._show_cell_menu),
            (grid.column_header, self._show_column_menu),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(show)
        for signal in (document.changed, review.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _grid_action(self, text: str, run: Callable[[], object], sign: str, key: str) -> QAction:
        """Its key works only in the grid, so that it never takes a letter from a text field."""
        made = action(self, text, run, sign, key)
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._workspace.grid.addAction(made)
        return made

    def _step_sections(self, menu: Menu) -> list[list[QAction]]:
        def section(step: type[Step]) -> int:
            return (*_SECTIONS, step.menu[1]).index(step.menu[1]) if step.menu else 0

        steps = sorted((s for s in self.steps if s.menu and s.menu[0] == menu), key=section)
        return [[self.steps[step] for step in alike] for _, alike in groupby(steps, section)]

    def _menu(self, title: str, *sections: Iterable[QAction]) -> QMenu:
        menu = QMenu(title, self._workspace)
        for section in sections:
            menu.addSeparator()
            menu.addActions(list(section))
        return menu

    def _toolbar(self, file_actions: Iterable[QAction]) -> QToolBar:
        bar = QToolBar("Toolbar", self._workspace, movable=False)
        bar.setObjectName("Toolbar")
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for group in (file_actions, (self.undo, self.redo)):
            bar.addActions(list(group))
            bar.addSeparator()
        for name, sign in (("Clean", "broom"), ("Prepare", "chart-bell-curve")):
            opener = QToolButton(toolButtonStyle=bar.toolButtonStyle())
            opener.setText(name)
            opener.setIcon(icon(sign))
            opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            opener.setMenu(self.menus[name])
            bar.addWidget(opener)
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(space)
        bar.addWidget(self.export)
        return bar

    def _refresh(self) -> None:
        snapshot, review = self._document.snapshot, self._workspace.review
        self.undo.setEnabled(snapshot.can_undo)
        self.redo.setEnabled(snapshot.can_redo)
        self.undo.setToolTip(
            tooltip(f"Undo: {snapshot.revision.label}" * snapshot.can_undo or "Undo")
        )
        self.delete_rows.setEnabled(review.text is not None and self._document.preview is None)

    def _escape(self) -> None:
        workspace = self._workspace
        if workspace.step or self._document.preview:
            workspace.cancel_step()
        else:
            workspace.display.clear_filters()

    def _delete_rows(self) -> None:
        if len(rows := self._workspace.grid.selected_rows()):
            self._document.act("Deleting rows", lambda p: p.apply(DeleteRows(rows=rows.tolist())))

    def _show_cell_menu(self, point: QPoint) -> None:
        where = self._workspace.grid.viewport().mapToGlobal(point)
        self._pop_up(where, self.cell_actions, [self.delete_rows])

    def _show_column_menu(self, point: QPoint) -> None:
        grid, display = self._workspace.grid, self._workspace.display
        grid.select_column_at(point)
        if (column := display.column) is None:
            return
        sorts = [
            action(self, name, partial(display.set_sort, Sort(column.id, descending)), sign)
            for name, sign, descending in (
                ("Sort ascending", "arrow-up", False),
                ("Sort descending", "arrow-down", True),
            )
        ]
        suited = {made for step, made in self.steps.items() if not step.refusal(column)}
        sections = self._step_sections("Clean") + self._step_sections("Prepare")
        steps = ([made for made in section if made in suited] for section in sections)
        menu = self._pop_up(grid.column_header.mapToGlobal(point), sorts, *steps)
        for made in sorts:
            made.setParent(menu)

    def _pop_up(self, where: QPoint, *sections: Iterable[QAction]) -> QMenu:
        menu = self._menu("", *sections)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(where)
        return menu
