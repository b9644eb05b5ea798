"""The steps in force. Any of them can be changed, switched off, moved, deleted or annotated."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QToolButton

from workbench.gui.state.change_views import StepChangeView
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import frame, hbox, local_action, styled, vbox
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import EmptyState, TextPrompt
from workbench.history.revision import Entry
from workbench.project.project import Project


@panel("Steps", "below", "format-list-numbered", 10)
class StepsPanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._chosen: int | None = None
        self._items: dict[tuple[Entry, int], Item] = {}
        self.list = ItemList("Steps")
        self.list.chosen.connect(self._choose)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.selectionModel().currentChanged.connect(self._follow_keyboard)
        self._empty = EmptyState("", "No steps yet", "Each step is listed here, to change later.")
        self.buttons: dict[str, QToolButton] = {}
        self._switch = self._action("Switch off", "toggle-switch-outline", "O", self._toggle)
        self._action("Change…", "pencil-outline", "E", display.edit_requested.emit)
        self._action("Move up", "arrow-up", "Ctrl+Up", partial(self._move, -1))
        self._action("Move down", "arrow-down", "Ctrl+Down", partial(self._move, 1))
        self._action("Add a note…", "comment-text-outline", "N", self._ask_for_note)
        self._action(
            "Delete", "delete-outline", "Delete", lambda e: self._edit(lambda p: p.delete_step(e))
        )
        self._footer = frame(
            hbox(..., *self.buttons.values(), ..., spacing=6, margins=(6, 2)), "footer"
        )
        styled(self, "panel").setLayout(vbox(self.list, self._empty, self._footer, spacing=0))
        self._document.changed.connect(self._refresh)
        self._refresh()

    @property
    def _entries(self) -> Sequence[Entry]:
        return self._document.snapshot.revision.entries

    @property
    def _entry(self) -> Entry | None:
        return next((entry for entry in self._entries if entry.id == self._chosen), None)

    def _action(
        self, text: str, icon_name: str, key: str, run: Callable[[Entry], object]
    ) -> QAction:
        made = local_action(
            self.list, text, lambda: self._entry and run(self._entry), icon_name, key
        )
        self.buttons[text] = QToolButton()
        self.buttons[text].setDefaultAction(made)
        return made

    def _refresh(self) -> None:
        number, items = 0, {}
        for entry in self._entries:
            number += entry.is_on
            items[entry, number] = self._items.get((entry, number)) or _item(entry, number)
        self._items, chosen = items, self._chosen
        self.list.show_items(list(items.values()))
        self.list.setCurrentIndex(self.list.index_of(chosen))
        self._select(chosen)
        for part, is_shown in ((self.list, items), (self._footer, items), (self._empty, not items)):
            part.setVisible(bool(is_shown))

    def _select(self, id: int | None) -> None:
        self._chosen = id
        self.list.show_items(self.list.items, id)
        entry = self._entry
        for each in self.list.actions():
            each.setEnabled(entry is not None)
        self._switch.setText("Switch off" if entry is None or entry.is_on else "Switch on")
        self._switch.setToolTip(f"{self._switch.text()} (O)")

    def _follow_keyboard(self) -> None:
        if (index := self.list.currentIndex()).isValid():
            self._select(self._entries[index.row()].id)

    def _choose(self, id: int) -> None:
        self._select(id)
        if (entry := self._entry) and entry.is_on:
            self._display.compare(StepChangeView(self._document.snapshot.revision, entry))

    def _edit(self, work: Callable[[Project], list[str]]) -> None:
        def tell(notes: list[str]) -> None:
            if notes:
                self._display.said.emit("\n".join(notes[:3]), "warning")

        self._document.act("Replaying the later steps", work, tell)

    def _toggle(self, entry: Entry) -> None:
        self._edit(lambda project: project.switch_step(entry, not entry.is_on))

    def _move(self, by: int, entry: Entry) -> None:
        if 0 <= (place := self._entries.index(entry) + by) < len(self._entries):
            self._edit(lambda project: project.move_step(entry, place))

    def _ask_for_note(self, entry: Entry) -> None:
        def keep(note: str) -> None:
            self._document.act("Adding the note", lambda project: project.note_step(entry, note))

        hint = f"{entry}. The note goes into the ledger and the report."
        TextPrompt(self, "Note on this step", hint, entry.note, keep).open()


def _item(entry: Entry, number: int) -> Item:
    sentence, help = entry.step.describe(), "\n".join(filter(None, (entry.reason, entry.note)))
    if entry.fault:
        return Item(entry.id, sentence, f"No longer fits: {entry.fault}", "alert-outline", "bad")
    if not entry.is_on:
        return Item(entry.id, sentence, "Switched off", entry.step.icon, help=help, is_dimmed=True)
    detail = " · ".join(filter(None, (entry.effect.describe(), entry.note)))
    return Item(entry.id, f"{number}. {sentence}", detail, entry.step.icon, help=help)
