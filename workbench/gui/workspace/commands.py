"""The menus and keys of an open project."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from workbench.engine.step import STEPS, Menu
from workbench.gui.grid.headers import type_icon, type_label
from workbench.gui.state.change_views import ChangedCellsView, RemovedRowsView
from workbench.gui.state.display import CellRef, Sort
from workbench.gui.theme import icon
from workbench.gui.tools import declared
from workbench.gui.widgets.builders import action, local_action, tooltip
from workbench.gui.workspace.clipboard import copy_cells, paste_cells
from workbench.gui.workspace.command_palette import Command, CommandPalette
from workbench.gui.workspace.review_actions import ReviewActions
from workbench.gui.workspace.toolbar import Toolbar
from workbench.gui.workspace.workspace import Workspace
from workbench.transform.rows import DeleteRows

_KEYS = QKeySequence.StandardKey
# The sections of the menus of steps, in order, with their icons.
_SECTIONS = {
    "Values": "playlist-edit",
    "Names and codes": "earth",
    "Gaps": "circle-off-outline",
    "New columns": "function-variant",
    "Rows": "filter-outline",
    "Columns": "view-column-outline",
    "Lists": "format-list-bulleted",
    "Combine": "table-row-plus-after",
    "Reshape": "sigma",
    "Privacy": "incognito",
    "Time": "history",
    "Numbers": "chart-histogram",
    "Categories": "numeric",
}

Entries = Iterable[QAction | QMenu]


class Commands(QObject):
    def __init__(
        self, workspace: Workspace, file_actions: Iterable[QAction], export: Callable[[], object]
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._document = workspace, workspace.document
        self._display, self._grid = workspace.display, workspace.grid
        self.undo = action(self, "Undo", self._document.undo, "undo", _KEYS.Undo)
        self.redo = action(self, "Redo", self._document.redo, "redo", _KEYS.Redo, "Ctrl+Shift+Z")
        self.reviewing = ReviewActions(workspace.review, workspace.grid)
        self._search_terms: dict[QAction, tuple[str, ...]] = {}
        self.tools = self._declared_tools()
        self.steps = {
            step: action(self, f"{step.title}…", partial(workspace.start_step, step), step.icon)
            for step in STEPS.values()
            if step.menu
        }
        self._search_terms |= {made: step.search_terms for step, made in self.steps.items()}
        self._selection_actions = self._make_selection_actions()
        self._column_actions = self._make_column_actions()
        self._step_menus = {"Clean": self._sections("Clean"), "Prepare": self._sections("Prepare")}
        palette = action(self, "Find a command…", self.open_palette, "flash-outline", "Ctrl+K")
        palette.setIconText("Commands")
        find = action(self, "Search the table", self._start_search, "magnify", _KEYS.Find)
        moves = [self.undo, self.redo]
        edits = (moves, self._selection_actions, self.tools["Edit"], [find, palette])
        reviews = (self.tools["Review"], self.reviewing.moves, self.reviewing.cell_actions)
        self.menus = {
            "Edit": self._menu("&Edit", *edits),
            "Review": self._menu("&Review", *reviews),
            **{
                name: self._menu(f"&{name}", self.tools[name], sections)
                for name, sections in self._step_menus.items()
            },
        }
        self.view_actions = self._make_view_actions()
        self.toolbar = Toolbar(self._display, (file_actions, moves), self.menus, palette, export)
        self.export = self.toolbar.export
        workspace.addToolBar(self.toolbar)
        workspace.addAction(action(self, "Cancel", self._escape, "", "Esc"))
        # The menus reach the grid even while another table is in front of it.
        for on_grid in self._grid.actions():
            on_grid.triggered.connect(workspace.tables.show_cleaned)
        self._grid.cell_menu_requested.connect(self._show_cell_menu)
        self._grid.column_menu_requested.connect(self._show_column_menu)
        self._document.changed.connect(self._refresh)
        self._refresh()

    def open_palette(self) -> None:
        window, display = self._workspace.window(), self._display
        bar = window.findChild(QMenuBar)
        commands = list(self._commands_in(bar.actions() if bar else [], ""))
        for step in self.steps:
            for title, preset in step.presets.items():
                start = partial(self._workspace.start_step, step, preset=preset)
                commands.append(Command(f"{title}…", step.title, step.icon, "", start))
        for column in self._document.table.columns:
            go = partial(display.go_to, CellRef(display.cell.row, column.id))
            detail = f"Go to this column ({type_label(column)})"
            commands.append(Command(column.name, detail, type_icon(column), "", go))
        CommandPalette(window, commands).open()

    def _start_search(self) -> None:
        self.toolbar.search.setFocus()
        self.toolbar.search.selectAll()

    def _commands_in(self, actions: Iterable[QAction], where: str) -> Iterator[Command]:
        helps = {made: step.about for step, made in self.steps.items()}
        for each in actions:
            title = each.text().replace("&", "")
            if isinstance(menu := each.menu(), QMenu):
                yield from self._commands_in(menu.actions(), where or title)
            elif each.isEnabled() and not each.isSeparator():
                keys = each.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                yield Command(
                    title,
                    helps.get(each) or where,
                    each.property("icon_name") or "",
                    keys,
                    each.trigger,
                    self._search_terms.get(each, ()),
                )

    def _declared_tools(self) -> dict[str, list[QAction]]:
        panels, tools = declared()
        by_menu: dict[str, list[QAction]] = defaultdict(list)
        for panel in panels:
            reveal = partial(self._workspace.reveal, panel.title)
            menu = panel.menu or ("Prepare" if panel.side == "right" else "Panels")
            by_menu[menu].append(action(self, panel.title, reveal, panel.icon))
        for tool in tools:
            run = partial(tool.run, self._display, self._workspace)
            keys = [tool.shortcut] if tool.shortcut else []
            by_menu[tool.menu].append(made := action(self, tool.title, run, tool.icon, *keys))
            self._search_terms[made] = tool.search_terms
        return by_menu

    def _make_selection_actions(self) -> list[QAction]:
        grid, document = self._grid, self._document
        copy, paste = partial(copy_cells, grid, document), partial(paste_cells, grid, document)
        return [
            local_action(grid, "Copy", copy, "content-copy", _KEYS.Copy),
            local_action(grid, "Paste", paste, "content-paste", _KEYS.Paste),
            local_action(grid, "Delete rows", self._delete_rows, "table-row-remove", "Ctrl+-"),
        ]

    def _make_column_actions(self) -> list[QAction]:
        display = self._display

        def on_column(text: str, icon_name: str, run: Callable[[str], object]) -> QAction:
            return action(self, text, lambda: display.column and run(display.column.id), icon_name)

        def explore(column: str) -> None:
            self._workspace.reveal("Columns")
            display.column_requested.emit(column)

        def sort(descending: bool, column: str) -> None:
            display.set_sort(Sort(column, descending))

        def hide(_: str) -> None:
            columns, numbers = self._grid.sheet.columns, self._grid.selected_column_numbers()
            display.set_hidden(display.hidden | {columns[number].id for number in numbers})

        facet = on_column("Filter by this column…", "filter-outline", explore)
        self._search_terms[facet] = ("text facet", "numeric facet", "AutoFilter", "merge values")
        return [
            facet,
            on_column("Show in ascending order", "arrow-up", partial(sort, False)),
            on_column("Show in descending order", "arrow-down", partial(sort, True)),
            on_column("Freeze or thaw the column", "pin-outline", display.toggle_frozen),
            on_column("Hide the column", "eye-off-outline", hide),
        ]

    def _make_view_actions(self) -> list[QAction]:
        display = self._display
        docks = [dock.toggleViewAction() for dock in self._workspace.docks.by_side.values()]
        show_changed = partial(display.compare, ChangedCellsView())
        show_removed = partial(display.compare, RemovedRowsView())
        changes = [
            action(self, "Changed cells", show_changed, "compare-horizontal"),
            action(self, "Removed rows", show_removed, "table-row-remove"),
        ]
        unhide = action(self, "Show all columns", partial(display.set_hidden, set()), "eye-outline")
        sizing = self._workspace.docks.enlarge_action, self._workspace.docks.save_action
        panels = self._menu("Panels", self.tools["Panels"], docks)
        return self._menu(
            "", changes, [*self._column_actions, unhide], self.tools["View"], [panels, *sizing]
        ).actions()

    def _sections(self, menu: Menu) -> list[QMenu]:
        by_section: dict[str, list[QAction]] = defaultdict(list)
        for step, made in self.steps.items():
            if step.menu and step.menu[0] == menu:
                by_section[step.menu[1]].append(made)
        sections = []
        for title in sorted(by_section, key=lambda title: (*_SECTIONS, title).index(title)):
            sections.append(self._menu(title, sorted(by_section[title], key=QAction.text)))
            sections[-1].setIcon(icon(_SECTIONS.get(title, "puzzle-outline")))
        return sections

    def _menu(self, title: str, *groups: Entries) -> QMenu:
        menu = QMenu(title, self._workspace)
        for group in groups:
            menu.addSeparator()
            menu.addActions([e.menuAction() if isinstance(e, QMenu) else e for e in group])
        return menu

    def _refresh(self) -> None:
        snapshot = self._document.snapshot
        self.undo.setEnabled(snapshot.can_undo)
        self.redo.setEnabled(snapshot.can_redo)
        self.undo.setToolTip(
            tooltip(f"Undo: {snapshot.revision.label}" * snapshot.can_undo or "Undo")
        )

    def _escape(self) -> None:
        if self._workspace.step or self._document.preview:
            self._workspace.cancel_step()
        elif self._workspace.docks.enlarged:
            self._workspace.docks.enlarge(None)
        elif self._display.comparison:
            self._display.compare(None)
        else:
            self._display.clear_filters()
        self._grid.setFocus()

    def _delete_rows(self) -> None:
        if self._grid.sheet.before is None and len(rows := self._grid.selected_rows()):
            self._document.act("Deleting rows", lambda p: p.apply(DeleteRows(rows=rows.tolist())))

    def _show_cell_menu(self, where: QPoint) -> None:
        self._pop_up(
            where,
            [decision for decision in self.reviewing.cell_actions if decision.isEnabled()],
            self._selection_actions,
            self.tools["Edit"],
            [self.menus["Clean"], self.menus["Prepare"]],
        )

    def _show_column_menu(self, where: QPoint) -> None:
        self._pop_up(
            where, self._column_actions, self._step_menus["Clean"], [self.menus["Prepare"]]
        )

    def _pop_up(self, where: QPoint, *groups: Entries) -> None:
        menu = self._menu("", *groups)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(where)
